"""The counting and scoring under every search: what would each further parent gain?

Each row is a vector of zeros and ones, with a column for every state of every node. Adding up the
rows in one cell of a family's table therefore counts that cell against all candidates at once.
Cells are counted and scored one at a time, so memory does not grow with the table.

A candidate is judged on the rows where it, the child and the parents are known. Further columns
mark where each node is known, and give the score without the candidate on those same rows.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import lgamma, prod
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from core.networks.compiled import compiled, inner

MAX_TABLE_CELLS = 2**20  # room for the paper's largest case: 18 yes-no parents of three classes
TIE = 1e-8  # gains that differ by less are equal, whatever the order of summation
_TABULATED = 512  # counts below this are scored from a table
# NumPy's integers, since Numba compiles a function anew for each plain constant that it is given.
_CELL, _COMBINATION = np.arange(2)


class _Prior(NamedTuple):
    """Dirichlet pseudo-counts, for a cell and for a parent combination, by a column's width."""

    pseudo_counts: np.ndarray  # (2, widths)
    log_rising: np.ndarray  # (2, widths, count): ln Γ(pseudo-count + count) - ln Γ(pseudo-count)


class _Arrays(NamedTuple):
    codes: np.ndarray  # (nodes, rows)
    n_states: np.ndarray  # (nodes,)
    indicators: np.ndarray  # (rows + 1, columns): the last row is zeros, and ends every list
    indicator_words: np.ndarray  # the same memory, eight columns to a word
    first_column: np.ndarray  # (nodes,): of the node's states
    known_column: np.ndarray  # (nodes,)
    width_index: np.ndarray  # (columns,): which of the prior's widths applies
    # Room to work in.
    cell_of_row: np.ndarray  # (rows,)
    last_row: np.ndarray  # (cells,): with ``previous_row``, a linked list of each cell's rows
    previous_row: np.ndarray  # (rows + 1,)
    tally: np.ndarray  # (columns,)
    tally_words: np.ndarray
    counts: np.ndarray  # (2, columns): in one cell, and in one parent combination
    scores: np.ndarray  # (columns,)
    gains: np.ndarray  # (nodes,)


class Scorer:
    """Scores families on one table. ``codes`` is (rows, nodes), with -1 where unknown."""

    def __init__(self, codes: np.ndarray, n_states: Sequence[int]) -> None:
        rows, nodes = codes.shape
        self.n_states = [int(states) for states in n_states]
        sizes = np.array(self.n_states)
        first_column = np.cumsum(sizes) - sizes
        by_node = np.ascontiguousarray(codes.T, np.int16)
        # The nodes without blanks share one column of ones.
        has_blanks = (by_node < 0).any(axis=1)
        ones = sizes.sum()
        known_column = ones + np.where(has_blanks, np.cumsum(has_blanks), 0)
        columns = -(-(ones + 1 + has_blanks.sum()) // 8) * 8  # whole words
        self._widths = tuple(sorted({1, *self.n_states}))
        width_index = np.zeros(columns, np.uint32)
        width_index[:ones] = np.repeat(np.searchsorted(self._widths, sizes), sizes)
        indicators = np.zeros((rows + 1, columns), np.uint8)
        tally = np.zeros(columns, np.uint8)
        self._arrays = _Arrays(
            codes=by_node,
            n_states=sizes,
            indicators=indicators,
            indicator_words=indicators.view(np.uint64),
            first_column=first_column,
            known_column=known_column,
            width_index=width_index,
            cell_of_row=np.empty(rows, np.int32),
            last_row=np.empty(MAX_TABLE_CELLS, np.uint32),
            previous_row=np.full(rows + 1, rows, np.uint32),
            tally=tally,
            tally_words=tally.view(np.uint64),
            counts=np.zeros((2, columns), np.uint32),
            scores=np.empty(columns),
            gains=np.empty(nodes),
        )
        _mark_states(self._arrays)
        self._family = np.empty(nodes, np.int64)

    def bdeu_gains(self, child: int, parents: Sequence[int], sample_size: float) -> np.ndarray:
        """What each node would add to the child's BDeu score."""
        combinations = prod(self.n_states[parent] for parent in parents)
        prior = _bdeu_prior(self.n_states[child], combinations, self._widths, sample_size)
        self._family[: len(parents) + 1] = (child, *parents)
        _score_candidates(self._arrays, prior, self._family, len(parents) + 1)
        return self._arrays.gains.copy()

    def k2_parents(
        self,
        child: int,
        required: Sequence[int],
        candidates: np.ndarray,
        max_parents: int,
        max_cells: int,
    ) -> tuple[int, ...]:
        """``required``, then the best candidate while one raises the Cooper–Herskovits score."""
        prior = _k2_prior(self.n_states[child], len(self._widths))
        self._family[: len(required) + 1] = (child, *required)
        members = _grow(
            self._arrays, prior, self._family, len(required) + 1, candidates, max_parents, max_cells
        )
        return tuple(self._family[1:members].tolist())


@lru_cache(maxsize=64)
def _k2_prior(child_states: int, widths: int) -> _Prior:
    return _tabulate(np.repeat([[1.0], [child_states]], widths, axis=1))


@lru_cache(maxsize=256)
def _bdeu_prior(
    child_states: int, combinations: int, widths: tuple[int, ...], sample_size: float
) -> _Prior:
    return _tabulate(sample_size / np.outer([combinations * child_states, combinations], widths))


def _tabulate(pseudo_counts: np.ndarray) -> _Prior:
    start = pseudo_counts[..., None]
    return _Prior(pseudo_counts, gammaln(start + np.arange(_TABULATED)) - gammaln(start))


@compiled
def _mark_states(arrays: _Arrays) -> None:
    for row in range(len(arrays.cell_of_row)):
        for node in range(len(arrays.codes)):
            state = arrays.codes[node, row]
            if state >= 0:
                arrays.indicators[row, arrays.first_column[node] + state] = 1
                arrays.indicators[row, arrays.known_column[node]] = 1


@inner
def _list_rows_by_cell(arrays: _Arrays, family: np.ndarray, members: int) -> int:
    """Returns the number of cells. The child, ``family[0]``, varies fastest among them."""
    cell_of_row = arrays.cell_of_row
    for row in range(len(cell_of_row)):
        cell_of_row[row] = 0
    cells = 1
    for member in range(members):
        node = family[member]
        for row in range(len(cell_of_row)):
            state = arrays.codes[node, row]
            # A blank takes the row below zero, further than the other members can bring it back.
            cell_of_row[row] += state * cells if state >= 0 else -MAX_TABLE_CELLS
        cells *= arrays.n_states[node]
    for cell in range(cells):
        arrays.last_row[cell] = len(cell_of_row)
    for row in range(len(cell_of_row)):
        cell = cell_of_row[row]
        if cell >= 0:
            arrays.previous_row[row] = arrays.last_row[cell]
            arrays.last_row[cell] = row
    return cells


@inner
def _score_counts(arrays: _Arrays, prior: _Prior, level: np.integer, sign: float) -> None:
    for column in range(len(arrays.scores)):
        count = arrays.counts[level, column]
        width = arrays.width_index[column]
        if count < _TABULATED:
            term = prior.log_rising[level, width, count]
        else:
            pseudo_count = prior.pseudo_counts[level, width]
            term = lgamma(pseudo_count + count) - lgamma(pseudo_count)
        arrays.scores[column] += sign * term
        arrays.counts[level, column] = 0


@inner
def _count_cell(arrays: _Arrays, row: int) -> None:
    """Add up the list of rows that starts at ``row``."""
    words = arrays.indicator_words
    previous_row = arrays.previous_row
    end = len(arrays.cell_of_row)
    while row != end:
        # Bytes add eight to a word, four rows at a time. 63 × 4 rows cannot overflow one.
        for _ in range(63):
            second = previous_row[row]
            third = previous_row[second]
            fourth = previous_row[third]
            for word in range(len(arrays.tally_words)):
                arrays.tally_words[word] += (
                    words[row, word]
                    + words[second, word]
                    + words[third, word]
                    + words[fourth, word]
                )
            row = previous_row[fourth]
            if row == end:
                break
        for column in range(len(arrays.tally)):
            arrays.counts[_CELL, column] += arrays.tally[column]
            arrays.counts[_COMBINATION, column] += arrays.tally[column]
            arrays.tally[column] = 0


@compiled
def _score_candidates(arrays: _Arrays, prior: _Prior, family: np.ndarray, members: int) -> None:
    """Fill ``arrays.gains``. A family's score sums its cells' terms, less its combinations'."""
    for column in range(len(arrays.scores)):
        arrays.scores[column] = 0
    child_states = arrays.n_states[family[0]]
    for first_cell in range(0, _list_rows_by_cell(arrays, family, members), child_states):
        is_seen = False
        for cell in range(first_cell, first_cell + child_states):
            if arrays.last_row[cell] != len(arrays.cell_of_row):
                is_seen = True
                _count_cell(arrays, arrays.last_row[cell])
                _score_counts(arrays, prior, _CELL, 1.0)
        if is_seen:
            _score_counts(arrays, prior, _COMBINATION, -1.0)
    for node in range(len(arrays.gains)):
        gain = -arrays.scores[arrays.known_column[node]]
        for state in range(arrays.n_states[node]):
            gain += arrays.scores[arrays.first_column[node] + state]
        arrays.gains[node] = gain
    for member in range(members):
        arrays.gains[family[member]] = 0


@compiled
def _grow(
    arrays: _Arrays,
    prior: _Prior,
    family: np.ndarray,
    members: int,
    candidates: np.ndarray,
    max_parents: int,
    max_cells: int,
) -> int:
    """Extend ``family`` in place, and return its new length. Ties go to the first candidate."""
    cells = 1
    for member in range(members):
        cells *= arrays.n_states[family[member]]
    while members <= max_parents:
        best = -1
        best_gain = 0.0
        is_scored = False
        for candidate in candidates:
            if cells * arrays.n_states[candidate] > max_cells:
                continue
            if not is_scored:
                _score_candidates(arrays, prior, family, members)
                is_scored = True
            if arrays.gains[candidate] > best_gain + TIE:
                best = candidate
                best_gain = arrays.gains[candidate]
        if best < 0:
            break
        family[members] = best
        members += 1
        cells *= arrays.n_states[best]
    return members
