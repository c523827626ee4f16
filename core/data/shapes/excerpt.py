"""A few rows of a grid, which tell what each column usually holds."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

import pandas as pd

from core.data.words import MISSING, fold

EXCERPT_ROWS = 60
_NUMERIC = re.compile(r"[<>≤≥=+\s-]*[.,]?\d[\d\s.,:/'-]*(e[+-]?\d+)?%?")

FoldedRow = tuple[str, ...]


class Excerpt:
    """Its cells are folded."""

    def __init__(self, cells: pd.DataFrame) -> None:
        self.numbers = list(cells.index)
        rows = cells.to_numpy().tolist()
        folded = {cell: fold(cell) for cell in set(chain(*rows))}
        self.rows = [tuple(folded[cell] for cell in row) for row in rows]
        self.columns = [Counter(column) for column in zip(*set(self.rows), strict=True)]
        self.width = max(map(filled, self.rows))

    def is_value(self, position: int, cell: str) -> bool:
        """Whether a cell reads as data rather than as a name or a remark."""
        return bool(_NUMERIC.fullmatch(cell)) or self.columns[position][cell] > 1

    def is_numeric(self, position: int) -> bool:
        cells = [cell for cell in self.columns[position].elements() if cell not in MISSING]
        return 2 * sum(bool(_NUMERIC.fullmatch(cell)) for cell in cells) > len(cells)

    def share_of_values(self, row: FoldedRow) -> float:
        values = [self.is_value(at, cell) for at, cell in enumerate(row) if cell]
        return sum(values) / len(values) if values else 0


def filled(row: Iterable[str]) -> int:
    return sum(map(bool, row))
