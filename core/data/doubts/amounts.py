"""Numbers that may be no amounts: a code for missing, or the codes of a category."""

from typing import cast

import numpy as np
import pandas as pd

from core.data.cells.missing_codes import NO_CODE
from core.data.cells.names import words_of
from core.data.doubts.doubt import Answer, Doubt, rank_lead
from core.data.options import Kind
from core.data.quantities.vocabulary import analytes
from core.data.table import Column
from core.execution.deferred import scipy
from core.messages.wording import listing, quote

_MOST_CODES, _MOST_GRADES = 30, 9
_BY_CHANCE = 1e-4
_LEAP = 50  # as from site 103 to site 201: one such gap is enough
_NAMES_A_KIND = {
    *("race", "ethnicity", "ethnic", "country", "region", "religion", "marital", "occupation"),
    *("site", "siteid", "centre", "center", "hospital", "clinic", "ward", "inst", "surgeon"),
    *("type", "subtype", "code", "id", "category", "arm", "cause", "location", "etiology"),
}


def missing_code(column: Column, rows: pd.Index) -> Doubt | None:
    """``rows`` are those in which the column's value is used."""
    if NO_CODE in column.options.missing:
        return None
    numbers = (column.as_read or column).values
    noted = (cast(tuple[str, ...], note.values.get("missing", ())) for note in column.notes)
    sizes = {code: int((numbers.loc[rows] == float(code)).sum()) for own in noted for code in own}
    codes, name = [code for code, size in sizes.items() if size], column.name
    if not codes:
        return None

    def declaring(meaning: str, more: list[str]) -> Answer:
        flags = tuple(("missing", f"{name}={code}") for code in more)
        return Answer(meaning, flags, reading={"missing": (*column.options.missing, *more)})

    others = numbers[~numbers.isin([float(code) for code in codes])]
    text = (
        f"{quote(name)} is {listing(codes)} in {sum(sizes.values()):,} of the rows, and otherwise "
        f"from {others.min():g} to {others.max():g}. Does that mean missing?"
    )
    return Doubt(name, text, (declaring("yes, missing", codes), declaring("no, real", [NO_CODE])))


def coded_category(column: Column, values: pd.Series, y: pd.Series) -> Doubt | None:
    if column.options.kind or column.unit or column.kind is not Kind.NUMBER:
        return None
    if values.iloc[:1000].nunique() > _MOST_CODES:
        return None
    sizes = values.value_counts().sort_index()
    codes = sizes.index.to_numpy()
    if not 3 <= len(codes) <= min(_MOST_CODES, sizes.sum() / 5) or (codes % 1).any():
        return None
    words = words_of(column.name)
    head = words[0] if "of" in words else words[-1] if words else ""
    if analytes(column.name) or not (
        head in _NAMES_A_KIND or _is_off_a_line(values, y) or _skips(sizes, values, y)
    ):
        return None
    shown = listing((f"{code:g}" for code in codes), most=6)
    return Doubt(
        column.name,
        f"{quote(column.name)} holds {shown}. Are these codes of groups, or is a higher one more?",
        (
            Answer.of_kind("codes of groups", column.name, Kind.CATEGORY),
            Answer.of_kind("higher is more", column.name, Kind.NUMBER),
        ),
    )


def _is_off_a_line(values: pd.Series, y: pd.Series) -> bool:
    """Whether the risk goes both up and down from code to code, beyond chance."""
    counts = pd.crosstab(values, y)
    # Grades and counts start at zero, and codes at one.
    if counts.shape[1] != 2 or not 3 <= len(counts) <= _MOST_GRADES or values.min() < 1:
        return False
    rows, risks = counts.sum(axis=1), counts.iloc[:, 1] / counts.sum(axis=1)
    overall = counts.iloc[:, 1].sum() / rows.sum()
    fits = (
        scipy.optimize.isotonic_regression(risks, weights=rows, increasing=up).x
        for up in (True, False)
    )
    misfit = min(rows @ (risks - fit) ** 2 for fit in fits) / (overall * (1 - overall))
    return bool(scipy.stats.chi2.sf(misfit, len(counts) - 2) < _BY_CHANCE)


def _skips(sizes: pd.Series, values: pd.Series, y: pd.Series) -> bool:
    """Sites are numbered 701, 703, 710. Amounts leave gaps only where they are rare or rounded.

    A score may skip values too, but then the outcome goes with it.
    """
    codes = sizes.index.to_numpy().astype(np.int64)
    is_common = (sizes >= max(4, sizes.sum() / 60)).to_numpy()
    gaps = np.diff(codes)[is_common[1:] & is_common[:-1]]
    is_rounded = (
        np.gcd.reduce(np.diff(codes)) > 1 or sizes[codes % 5 == 0].sum() > 0.6 * sizes.sum()
    )
    if is_rounded or not ((gaps > 1).sum() >= 2 or (gaps >= _LEAP).any()):
        return False
    return abs(rank_lead(values, y == y.mode()[0])[1]) < 3
