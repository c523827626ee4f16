"""The row of column names, and the names that it gives."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from core.data.shapes import redcap
from core.data.shapes.excerpt import Excerpt, FoldedRow, filled
from core.data.shapes.grid import is_blank
from core.data.words import NO, YES, fold, tidy
from core.messages.errors import InputError
from core.messages.wording import listing, quote


@dataclass(frozen=True)
class Header:
    names: list[str]  # by position, and blank where a column has none
    labels: dict[int, str]  # a name with its group's, where the name alone is enough
    joins_two_rows: bool = False


def find_header_row(excerpt: Excerpt) -> int:
    """The row with the most distinct names, among those above the first row of data."""
    candidates: dict[int, FoldedRow] = {}
    for number, row in zip(excerpt.numbers, excerpt.rows, strict=True):
        names = [cell for cell in row if cell]
        if 2 * len(names) > excerpt.width and excerpt.share_of_values(row) > 0.5:
            if any(2 * filled(above) >= excerpt.width for above in candidates.values()):
                break
            if excerpt.share_of_values(row) < 1 and _is_a_scale(names):
                return number
            if filled(row) > 2 or excerpt.width <= 2:
                break
        elif names and not names[0].startswith(("```", "sep=")):
            candidates[number] = row

    def merit(number: int) -> float:
        row = candidates[number]
        return len(set(row) - {""}) * (1 - excerpt.share_of_values(row) / 2)

    best = max(candidates, key=merit, default=None)
    if best is not None and _is_upper_row(candidates[best], candidates.get(best + 1), excerpt):
        return best + 1
    if (
        best is None
        or 2 * filled(candidates[best]) < excerpt.width
        or set(candidates[best]) <= YES | NO
    ):
        raise InputError(
            f"No row of column names was found above the data in row {number}. Add one, or give "
            "the number of the row that holds them.",
            "The option is --header-row.",
        )
    return best


def read_header(cells: pd.DataFrame, row: int, spans: Mapping[tuple[int, int], int]) -> Header:
    """Under a row of groups, names that repeat are joined to their group's with a space."""
    names = [tidy(cell) for cell in cells.loc[row]]
    upper = [tidy(cell) for cell in cells.loc[row - 1]] if row - 1 in cells.index else []
    repeated = _repeated(names)
    if filled(upper) < (1 if repeated else 2):
        return Header(names, {})
    widths = {at: width for (number, at), width in spans.items() if number == row - 1}
    groups = _groups(upper, names, widths)
    own = [name or above for name, above in zip(names, upper, strict=True)]
    joined = [
        f"{group} {name}" if group and name and group != name else name
        for group, name in zip(groups, own, strict=True)
    ]
    if repeated and not _repeated(joined):
        return Header(joined, {}, joins_two_rows=True)
    return Header(
        own, {at: joined[at] for at in range(len(own)) if widths and joined[at] != own[at]}
    )


def name_columns(body: pd.DataFrame, header: list[str]) -> dict[str, int]:
    """Each kept column's position by name. A column of values without a name gets one."""
    letters = [xl_col_to_name(position) for position in range(len(header))]
    statuses = [at for at, name in enumerate(header) if fold(name) == redcap.REPEATED_NAME]
    names = {
        position: name or f"column {letters[position]}"
        for position, name in enumerate(header)
        if name or not is_blank(body[position]).all()
    }
    if len(statuses) > 1:
        names |= {at: f"{header[at]} (column {letters[at]})" for at in statuses}
    for key, times in Counter(map(fold, names.values())).items():
        if times > 1:
            twins = [position for position, name in names.items() if fold(name) == key]
            raise InputError(
                f"The name {quote(names[twins[0]])} heads columns "
                f"{listing(letters[at] for at in twins)}. Give each column a name of its own."
            )
    return {name: position for position, name in names.items()}


def _is_upper_row(upper: FoldedRow, lower: FoldedRow | None, excerpt: Excerpt) -> bool:
    """Whether it names groups of columns, and the row below it the columns themselves."""
    if lower is None or excerpt.share_of_values(lower):
        return False
    pairs = [pair for pair in zip(upper, lower, strict=True) if any(pair)]
    fills_gaps = any(below and not above for above, below in pairs)
    has_gaps = any(above and not below for above, below in pairs)
    tells_apart = bool(_repeated(upper)) and len(set(pairs)) == len(pairs)
    return (fills_gaps and (has_gaps or bool(_repeated(lower)))) or tells_apart


def _repeated(names: Iterable[str]) -> set[str]:
    times = Counter(map(fold, names))
    return {key for key, n in times.items() if n > 1} - {"", redcap.REPEATED_NAME}


def _groups(upper: list[str], names: list[str], widths: Mapping[int, int]) -> list[str]:
    """Each column's group. Unless merged cells say, a group reaches to the next one."""
    starts = [at for at, group in enumerate(upper) if group]
    repeated = _repeated(names)
    # Nothing marks the end of the last group, but the names that it shares with the others.
    shared = [at for at, name in enumerate(names) if fold(name) in repeated]
    ends = [*starts[1:], max([starts[-1], *shared]) + 1]
    groups = [""] * len(names)
    for start, end in zip(starts, ends, strict=True):
        for at in range(start, min(start + widths.get(start, 1), len(names)) if widths else end):
            groups[at] = upper[start]
    return groups


def _is_a_scale(names: list[str]) -> bool:
    """Signs may be headed 1, 2, 3, and a spectrum by its positions. No patient's values run so."""
    steps = np.diff([float(name) for name in names if re.fullmatch(r"\d+(\.\d+)?", name)])
    is_long = len(steps) >= 19 and (all(steps > 0) or all(steps < 0))
    return is_long or (len(steps) > 0 and all(steps == 1))
