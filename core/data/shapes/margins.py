"""Rows under the header that are no patients: units, labels, keys, totals and footnotes."""

import re

from core.data.quantities.unit_names import as_unit
from core.data.shapes.excerpt import Excerpt, FoldedRow, filled
from core.data.words import DASH, MISSING

_UNIT_MARK = re.compile(r"[/°(\[]|^(-+|units?|n|count|score|points|days?|h|s|bpm|岁|лет)$")
TOTAL = re.compile(
    r"((grand )?totals?|sum|mean|average|median|sd|se|std\.?( ?dev)?|min(imum)?|max(imum)?|count"
    r"|合计|总计|平均|итого|всего|среднее|jumlah)\b ?(\(.*\)|± ?sd|n ?=.*|%)?:?"
)
_REMARK = re.compile(r"[*#†`©]|.*:|\S+ \S+ \S")
_KEY_HEADING = re.compile(
    r"(key|legend|cod(es?|ing|ebook)|notes?|abbreviations|备注|注|keterangan):?"
)
_KEY_ENTRY = re.compile(r".*\w ?= ?\w.*|-?\d+ ?[:-] ?[^\W\d].*")


def is_units_row(excerpt: Excerpt) -> bool:
    """Whether the first row holds units in the number columns and no data anywhere."""
    cells = [(at, cell) for at, cell in enumerate(excerpt.rows[0]) if cell not in MISSING | {DASH}]
    cells = cells or [(at, cell) for at, cell in enumerate(excerpt.rows[0]) if set(cell) == {DASH}]
    units = sum(excerpt.is_numeric(at) and _may_be_unit(cell) for at, cell in cells)
    is_data = any(excerpt.is_value(at, cell) for at, cell in cells)
    return not is_data and units > 0 and 2 * units >= len(cells)


def is_labels_row(excerpt: Excerpt) -> bool:
    """Whether the first row has a text of its own in each column, unlike all the rows below."""
    cells = {at: cell for at, cell in enumerate(excerpt.rows[0]) if cell not in MISSING}
    if len(excerpt.rows) < 4 or 2 * len(cells) <= excerpt.width:
        return False
    if any(excerpt.is_value(*cell) for cell in cells.items()):
        return False
    # One "pending" among numbers is a patient, and so is a rare level or two.
    in_numbers = {cell for at, cell in cells.items() if excerpt.is_numeric(at)}
    in_levels = {
        cell for at, cell in cells.items() if 2 * len(excerpt.columns[at]) <= len(excerpt.rows)
    }
    is_distinct = len(set(cells.values())) >= 0.8 * len(cells)
    return is_distinct and len(in_numbers | in_levels) >= (2 if in_numbers else 3)


def rows_below(excerpt: Excerpt, empty: list[int]) -> list[int]:
    """The last rows, while they hold a key, a remark or a total."""
    start = _start_of_key(excerpt)
    if 1 < start < len(excerpt.rows) and _is_heading(excerpt, excerpt.rows[start - 1]):
        start -= 1
    while start > 1 and _is_footnote(excerpt, start - 1, empty):
        start -= 1
    return excerpt.numbers[start:]


def _may_be_unit(cell: str) -> bool:
    """ "beats/min" and "(mm)" may be, but "Age (years)" is a label."""
    return bool(
        as_unit(cell) or (_UNIT_MARK.search(cell) and not re.match(r"\w{2,}.* [(\[]", cell))
    )


def _start_of_key(excerpt: Excerpt) -> int:
    """Where a key to the codes begins, or else the end of the excerpt."""
    start = len(excerpt.rows)
    has_values = False
    for place in range(len(excerpt.rows) - 1, 0, -1):
        row = excerpt.rows[place]
        cells = {at: cell for at, cell in enumerate(row) if cell}
        if cells and all(_KEY_HEADING.fullmatch(cell) for cell in cells.values()):
            if not excerpt.share_of_values(row):
                start, has_values = place, False
        elif excerpt.share_of_values(row):
            # Under a heading, a key may hold a code and its meaning in cells of their own.
            if filled(row) >= excerpt.width or filled(row) > max(3, excerpt.width / 2):
                break
            has_values = True
        elif not has_values and _is_key_row(excerpt, row):
            start = place
    return start


def _is_heading(excerpt: Excerpt, row: FoldedRow) -> bool:
    return 2 * filled(row) <= excerpt.width and not excerpt.share_of_values(row)


def _is_key_row(excerpt: Excerpt, row: FoldedRow) -> bool:
    entries = [at for at, cell in enumerate(row) if _KEY_ENTRY.fullmatch(cell)]
    # A column of such entries is data, as are identifiers such as 12-AB.
    return any(
        2 * sum(bool(_KEY_ENTRY.fullmatch(cell)) for cell in excerpt.columns[at].elements())
        < len(excerpt.rows)
        for at in entries
    )


def _is_footnote(excerpt: Excerpt, place: int, empty: list[int]) -> bool:
    row = excerpt.rows[place]
    at, first = next(((at, cell) for at, cell in enumerate(row) if cell), (0, "```"))
    if excerpt.is_value(at, first):
        return False
    rest = [(p, cell) for p, cell in enumerate(row) if p > at and cell not in MISSING]
    if TOTAL.fullmatch(first) and all(re.match(r"[-\d]", cell) for _, cell in rest):
        return True
    is_sparse = excerpt.width > 1 and (filled(row) == 1 or 2 * filled(row) <= excerpt.width)
    if not is_sparse or any(excerpt.is_value(*cell) for cell in rest):
        return False
    # A long identifier is not a remark: its column is full of the like.
    remarks = sum(bool(_REMARK.match(cell)) for cell in excerpt.columns[at])
    if _REMARK.match(first) and remarks <= len(excerpt.rows) / 2:
        return True
    stands_apart = " " in first or excerpt.numbers[place] - 1 in empty
    return excerpt.is_numeric(at) and first not in MISSING and stands_apart
