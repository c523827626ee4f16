"""Blood pressure written as 120/80 -> two columns."""

import re
from dataclasses import replace
from statistics import median

import pandas as pd

from core.data.cells.spellings import Spellings
from core.data.options import ReadOptions
from core.data.shapes.grid import Heading
from core.data.shapes.layout import OpenedFile
from core.data.words import DASH, MISSING, find_name, fold
from core.messages.notes import Note, Topic
from core.messages.wording import listing, quote

_READING = re.compile(r"(\d{2,3}) ?[/\\] ?(\d{1,3})(?: ?mm ?hg)?")
_SAMPLE_CELLS = 300


def split_pressures(file: OpenedFile, options: ReadOptions) -> OpenedFile:
    sample = file.body.iloc[:: max(1, len(file.body) // _SAMPLE_CELLS)]
    for name in [name for name, cells in sample.items() if _are_pressures(cells.tolist())]:
        parts = [f"{name} systolic", f"{name} diastolic"]
        if any(find_name(part, file.body) for part in parts):
            continue
        codes = options.for_columns(file.names, strict=False).of(name).missing
        body = file.body.copy(deep=False)
        for part, cells in zip(parts[::-1], _halves(body[name], codes)[::-1], strict=True):
            body.insert(body.columns.get_loc(name) + 1, part, cells)
        whole = file.headings[name]
        heading = Heading(unit="mmHg", part_of=name, question=whole.question, origin=whole.origin)
        headings = {**file.headings, **dict.fromkeys(parts, heading)}
        text = f"Split {quote(name)} into {listing(map(quote, parts))}."
        note = Note(Topic.UNITS, text, routine=True)
        file = replace(file, body=body, headings=headings, notes=(*file.notes, note))
    return file


def _are_pressures(cells: list[str]) -> bool:
    """Acuity (20/40), scores (28/30) and dates (12/05) are written so too, with other values."""
    if not re.search(r"\d ?[/\\／] ?\d", "\n".join(cells)):
        return False
    known = [key for key in map(fold, cells) if key not in MISSING and key != DASH]
    readings = [(int(m[1]), int(m[2])) for key in known if (m := _READING.fullmatch(key))]
    if not readings or len(readings) < 0.6 * len(known):
        return False
    systolic, diastolic = zip(*readings, strict=True)
    falling = sum(high > low for high, low in readings)
    return (
        falling >= 0.8 * len(readings) and 50 <= median(systolic) <= 260 and median(diastolic) >= 25
    )


def _halves(cells: pd.Series, missing_codes: tuple[str, ...]) -> list[pd.Series]:
    """A lone number is systolic, as in "80/palp". Other text goes to both, to be asked about."""
    column = Spellings(cells, missing_codes)
    text = column.plain.mask(column.missing, "").str.replace(r" ?mm ?hg$", "", regex=True)
    halves = text.str.extract(r"^([\d.]+) ?(?:[/\\] ?(.*))?$")
    is_split = halves[0].notna()
    return [
        halves[at].fillna("").where(is_split, text).take(column.codes).set_axis(cells.index)
        for at in (0, 1)
    ]
