"""What the grid shows for each column, and what an edit does to the desk."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import Any

import numpy as np

from core.analysis.model_settings import ModelSettings
from core.data import Column, Kind, Role, Roles
from core.data.cells.recoding import cuts_text, parse_cuts
from core.data.labels import labels_of, readable_levels, unit_of
from core.data.sizes import absurd_size
from core.data.words import trim
from core.messages.errors import InputError
from core.messages.wording import count, listing, percent, quote, rounded, shorten
from core.ui.page import StudyPage

CHOSEN_KINDS = (Kind.NUMBER, Kind.YES_NO, Kind.CATEGORY, Kind.IDENTIFIER, Kind.DATE, Kind.TEXT)
REFUSAL = "variables.refusal"
_FEW_NUMBERS = 12  # up to this many may be codes, which can be named
_WIDEST_VALUES = 38  # characters: in more, the column runs off a small laptop's screen


class Aspect(StrEnum):
    USE = "use"
    ROLE = "role"
    LABEL = "label"
    KIND = "kind"
    UNIT = "unit"
    CUTS = "cuts"
    MISSING = "missing"
    GROUP = "group"
    TERM = "term"
    LEVEL_NAMES = "level_names"
    ORDER = "order"


Edit = tuple[str, Aspect, Any]  # a column, and what one of its cells is to hold


def rows_of(page: StudyPage) -> dict[str, dict[str, object]]:
    """Column -> its cells."""
    table = page.upload.table
    roles = _roles_so_far(page)
    terms: dict[str, str] = {}
    with suppress(InputError):
        terms = page.settings().terms_in(table, page.study.key)
    cohort = page.cohort_if_any()
    measured = cohort.measured if cohort else None
    columns = {column.name: column for column in measured.table.columns} if measured else {}
    columns |= {column.name: column for column in table.columns}
    labels = labels_of(table.columns)
    rows = {}
    for name, (role, _) in roles.items():
        row: dict[str, object] = dict.fromkeys(Aspect, "")
        row |= {"blank": "", "values": "derived", "bars": [], "has_levels": False}
        if column := columns.get(name):
            row |= _cells(column)
            row |= page.desk.remembered(
                f"variables.summary.{name}", column, partial(_summary, column)
            )
        if measured and name in measured.conversions:
            row[Aspect.UNIT] = row[Aspect.UNIT] or measured.conversions[name].unit
        rows[name] = row | {
            Aspect.USE: role in (Role.PREDICTOR, Role.OUTCOME),
            Aspect.ROLE: role.value,
            Aspect.LABEL: cohort.label(name, unit=False) if cohort else labels.get(name, name),
            Aspect.TERM: terms.get(name, ""),
        }
    return rows


def change_columns(page: StudyPage, edits: Iterable[Edit], place: str = REFUSAL) -> None:
    """Make those that can be made. The reason for any other is kept for ``place`` to show."""
    desk, options = page.desk, page.upload.options
    roles = _roles_so_far(page)
    desk.view.pop(place, None)
    for name, aspect, value in edits:
        with desk.noting_refusal(place):
            if aspect in (Aspect.USE, Aspect.ROLE):
                _set_role(page, name, roles[name][0], _as_role(aspect, value))
            elif name not in page.upload.table.names:
                raise InputError(f"{quote(name)} is derived, so only its use can be changed.")
            elif aspect is Aspect.TERM:
                others = {c: t for c, t in desk.choices.get("terms", {}).items() if t != value}
                desk.choices["terms"] = others | {name: value or ""}
            else:
                options = options.with_column(name, **_options(page, name, aspect, value))
    page.read_with(options)


def reset_columns(page: StudyPage, names: Iterable[str]) -> None:
    """Forget all that the user has said of these columns, answers to questions included."""
    choices, options, names = page.desk.choices, page.upload.options, set(names)
    for setting in ("roles", "terms"):
        choices[setting] = {n: v for n, v in choices.get(setting, {}).items() if n not in names}
    kept = {name: own for name, own in options.columns.items() if name not in names}
    page.read_with(replace(options, columns=kept))


def _roles_so_far(page: StudyPage) -> Roles:
    """While the study cannot assign them, the grid must still offer a way out."""
    with suppress(InputError):
        return page.roles()
    settings = page.settings()
    chosen = settings.roles | {settings.outcome: Role.OUTCOME}
    return {n: (chosen.get(n, Role.PREDICTOR), "") for n in page.upload.table.names}


def _set_role(page: StudyPage, name: str, current: Role, wanted: Role) -> None:
    if Role.OUTCOME in (current, wanted):
        raise InputError("The outcome is chosen above, and always used.")
    settings = page.settings()
    if isinstance(settings, ModelSettings) and name in settings.serving():
        raise InputError(f"{quote(name)} is used to test the model, so it cannot be a predictor.")
    page.desk.choices["roles"] = settings.roles | {name: wanted}


def _options(page: StudyPage, name: str, aspect: Aspect, value: Any) -> dict[str, object]:
    column = page.upload.table[name]
    is_number = (column.as_read or column).kind is Kind.NUMBER
    if aspect in (Aspect.LEVEL_NAMES, Aspect.ORDER):
        return {aspect.value: value}
    text = trim(value or "")
    if aspect in (Aspect.CUTS, Aspect.UNIT) and text and not is_number:
        raise InputError(f"{quote(name)} is not read as a number. Change its kind first.")
    match aspect:
        case Aspect.KIND if text and text not in CHOSEN_KINDS:
            raise InputError(f"Only its cells can make a column {text}.")
        case Aspect.KIND:
            return {"kind": Kind(text) if text else None, "cuts": ()}
        case Aspect.CUTS:
            return {"cuts": parse_cuts(text), "level_names": {}, "order": ()}
        case Aspect.MISSING:
            return {"missing": _codes(text)}
        case Aspect.UNIT:
            return {"unit": text or None}
    return {aspect.value: text}


def as_shown(aspect: Aspect, typed: str | None) -> object:
    """What a cell holds once this has been typed into it, if that is accepted."""
    if aspect is Aspect.USE:
        return bool(typed)
    text = trim(typed or "")
    if aspect is Aspect.CUTS:
        with suppress(InputError):
            return cuts_text(parse_cuts(text))
    return ", ".join(_codes(text)) if aspect is Aspect.MISSING else text


def _as_role(aspect: Aspect, value: str) -> Role:
    if aspect is Aspect.ROLE:
        return Role(value)
    return Role.PREDICTOR if value else Role.LEFT_OUT


def _codes(text: str) -> tuple[str, ...]:
    codes = re.split(r";|,(?!0+\b)", text)  # the comma in 999,0 is a decimal mark
    return tuple(filter(None, map(str.strip, codes)))


def _cells(column: Column) -> dict[str, str]:
    read = column.as_read or column
    return {
        Aspect.KIND: read.kind.value,
        Aspect.UNIT: column.options.unit or unit_of(read) or "",
        Aspect.CUTS: cuts_text(column.options.cuts),
        Aspect.MISSING: ", ".join(column.options.missing),
        Aspect.GROUP: column.options.group,
    }


def _brief(value: float) -> str:
    """Three digits, or all of a whole part, such as a year's."""
    return rounded(value, max(3, len(f"{abs(value):.0f}")))


def _summary(column: Column) -> dict[str, object]:
    values = column.values.dropna()
    summary: dict[str, object] = {
        "blank": percent(column.missing / len(column.values)) if column.missing else "",
        "has_levels": column.as_read is not None or column.kind in (Kind.YES_NO, Kind.CATEGORY),
    }
    if values.empty:
        return summary | {"values": ""}
    if absurd_size(column):
        return summary | {"values": f"{values.min():.6g} to {values.max():.6g}"}
    if column.kind is Kind.NUMBER:
        low, median, high = np.percentile(values, [0, 50, 100])
        return summary | {
            "values": "{} to {}, median {}".format(*map(_brief, (low, high, median))),
            "bars": np.histogram((values - low) / ((high - low) or 1), 12, (0, 1))[0].tolist(),
            "has_levels": values.iloc[:1000].nunique() <= _FEW_NUMBERS,
        }
    if column.kind not in (Kind.YES_NO, Kind.CATEGORY, Kind.CONSTANT):
        return summary | {"values": count(values.nunique(), "different value")}
    sizes = values.value_counts(sort=False).iloc[:200]
    names = [shorten(level, 24) for level in readable_levels(map(str, sizes.index)).values()]
    counted = listing(f"{name} ({size:,})" for name, size in zip(names, sizes, strict=True))
    ways = [counted, *(listing(names, most=most) for most in range(_FEW_NUMBERS, 0, -1))]
    text = next((way for way in ways if len(way) <= _WIDEST_VALUES), ways[-1])
    return summary | {"values": text, "bars": sizes.iloc[:20].tolist()}
