"""A column of levels: a category, or text that is only kept."""

import numpy as np
import pandas as pd

from core.data import words
from core.data.cells.drafts import Draft, with_losses
from core.data.cells.kinds import has_plus
from core.data.cells.scales import as_scale, by_name, in_order
from core.data.cells.spellings import Spellings
from core.data.options import Kind
from core.data.table import Column
from core.messages.notes import Note, Topic
from core.messages.wording import listing, quote

_LONGEST_ANSWER = 24  # characters


def read_levels(draft: Draft, column: Spellings) -> Column:
    given = {words.fold(level): level for level in draft.options.levels}
    dash_is_level = words.DASH in given or (not given and has_plus(column))
    present = column.known | column.none | (column.dash & dash_is_level)
    notes: list[Note] = []
    if given:
        # A model's level stays one, even if it could be a word for missing.
        declared = {words.fold(code) for code in draft.options.missing}
        present |= column.among(set(given) - declared)
        labels = pd.Index(given.values(), dtype="str")
        codes = np.where(present, pd.Index(list(given)).get_indexer(pd.Index(column.keys)), -1)
    else:
        kept = present & ~_remarks(draft, column, present)
        labels, codes, notes = _find_levels(
            column, kept, draft.levels if draft.kind is Kind.CATEGORY else None
        )
    values = pd.Categorical.from_codes(codes[column.codes], labels)
    result = draft.column(pd.Series(values, column.rows), notes)
    expected = "a known level" if given else "a short answer"
    return with_losses(result, column, ~present, present & (codes < 0), expected)


def _remarks(draft: Draft, column: Spellings, present: np.ndarray) -> np.ndarray:
    """One patient's free text among short answers. As a level it would be a button on a form."""
    options, is_repeated = draft.options, present & (column.counts > 1)
    is_settled = options.kind or options.strays == "levels" or draft.levels
    if draft.kind is not Kind.CATEGORY or is_settled or not is_repeated.any():
        return np.zeros_like(present)
    lengths = column.shown.str.len().to_numpy()
    return present & (lengths > max(_LONGEST_ANSWER, 2 * lengths[is_repeated].max()))


def _find_levels(
    column: Spellings, present: np.ndarray, declared: tuple[str, ...] | None
) -> tuple[pd.Index, np.ndarray, list[Note]]:
    """The levels, each spelling's level, and a note. Only a category's are put in order."""
    codes, keys = pd.factorize(column.keys.where(present))
    if len(keys) == present.sum() and declared is None:
        return pd.Index(column.shown[present].array), codes, []
    spelt = pd.DataFrame({"code": codes, "shown": column.shown, "n": column.counts})[present]
    spelt = spelt.groupby(["code", "shown"], as_index=False)[["n"]].sum()
    spelt = spelt.sort_values(["code", "n"], ascending=[True, False], kind="stable")
    is_rarer = spelt["code"].duplicated()  # each level takes its commonest spelling
    labels = pd.Index(spelt["shown"][~is_rarer].array)
    if declared is None:
        return labels, codes, []
    order = labels.get_indexer(_ordered(list(labels), declared))
    merged = [
        f"{quote(rare.shown)} as {quote(labels[rare.code])}"
        for rare in spelt[is_rarer].itertuples()
    ]
    note = Note(Topic.SPELLING, "spellings of one level were merged.", f"read {listing(merged)}.")
    return labels[order], np.append(np.argsort(order), -1)[codes], [note] if merged else []


def _ordered(levels: list[str], declared: tuple[str, ...]) -> list[str]:
    """As the file declares them, unless that is by the alphabet, which programs do unasked."""
    if not declared:
        return in_order(levels)
    keys = list(map(words.fold, declared))
    is_alphabetical = list(declared) == sorted(declared) or keys == sorted(keys)
    scale = as_scale(levels) if is_alphabetical else None
    # "Better, same, worse" is in order too, from its other end.
    if scale and (len(scale) == 2 or list(map(words.fold, scale[::-1])) != keys):
        return scale
    place = {key: at for at, key in enumerate(keys)}
    return sorted(levels, key=lambda level: (place.get(words.fold(level), 0), by_name(level)))
