"""What the grid shows for each column, and what an edit does to the desk."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from typing import Any

import numpy as np

from core.data import Cohort, Column, Kind, ReadOptions, Role, Roles
from core.data.cells.recoding import cuts_text, parse_cuts
from core.data.labels import labels_of, unit_of
from core.data.reader import redescribed
from core.data.sizes import absurd_size
from core.data.words import trim
from core.messages.errors import InputError
from core.messages.wording import count, listing, percent, quote, shorten
from core.ui import loading
from core.ui.memory import remembered
from core.ui.page import StudyPage

KINDS = (Kind.NUMBER, Kind.YES_NO, Kind.CATEGORY, Kind.IDENTIFIER, Kind.DATE, Kind.TEXT)
_FEW_NUMBERS = 12  # up to this many may be codes, which can be named


class Field(StrEnum):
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


Edit = tuple[str, Field, Any]  # a column, and what one of its cells is to hold


@dataclass(frozen=True)
class Sheet:
    page: StudyPage

    def roles(self) -> Roles:
        """Also of the columns that the study derives. Raises ``InputError`` as the study does."""
        page = self.page
        inputs = page.upload.table, page.settings()
        assign = page.study.method.assign_roles
        return remembered(page.desk.view, "variables.roles", inputs, lambda: assign(*inputs))

    def rows(self) -> dict[str, dict[str, Any]]:
        """Column -> its cells."""
        page, table = self.page, self.page.upload.table
        roles = self._roles_so_far()
        terms: dict[str, str] = {}
        cohort: Cohort | None = None
        with suppress(InputError):
            terms = page.settings().terms_in(table, page.study.key)
            cohort = page.cohort()
        measured = cohort.measured if cohort else None
        columns = {column.name: column for column in measured.table.columns} if measured else {}
        columns |= {column.name: column for column in table.columns}
        labels = labels_of(table.columns)
        summaries = page.desk.view.setdefault("variables.summaries", {})
        rows = {}
        for name, (role, _) in roles.items():
            row: dict[str, Any] = dict.fromkeys(Field, "")
            row |= {"blank": "", "values": "derived", "bars": [], "has_levels": False}
            if column := columns.get(name):
                row |= _cells(column)
                row |= remembered(summaries, name, column, partial(_summary, column))
            if measured and name in measured.conversions:
                row[Field.UNIT] = row[Field.UNIT] or measured.conversions[name].unit
            rows[name] = row | {
                Field.USE: role in (Role.PREDICTOR, Role.OUTCOME),
                Field.ROLE: role.value,
                Field.LABEL: cohort.label(name, unit=False) if cohort else labels.get(name, name),
                Field.TERM: terms.get(name, ""),
            }
        return rows

    def change(self, edits: Iterable[Edit]) -> None:
        """Make those that can be made. The reason for any other is kept for the page to show."""
        desk, options = self.page.desk, self.page.upload.options
        roles = self._roles_so_far()
        desk.view.pop("variables.refusal", None)
        for name, field, value in edits:
            try:
                if field in (Field.USE, Field.ROLE):
                    self._set_role(name, roles[name][0], _as_role(field, value))
                elif name not in self.page.upload.table.names:
                    raise InputError(f"{quote(name)} is derived, so only its use can be changed.")
                elif field is Field.TERM:
                    others = {c: t for c, t in desk.choices.get("terms", {}).items() if t != value}
                    desk.choices["terms"] = others | {name: value or ""}
                else:
                    options = options.with_column(name, **self._options(name, field, value))
            except InputError as error:
                desk.view["variables.refusal"] = str(error)
        self.read_with(options)

    def reset(self, names: Iterable[str]) -> None:
        """Forget all that the user has said of these columns, answers to questions included."""
        choices, options, names = self.page.desk.choices, self.page.upload.options, set(names)
        for setting in ("roles", "terms"):
            choices[setting] = {n: v for n, v in choices.get(setting, {}).items() if n not in names}
        kept = {name: own for name, own in options.columns.items() if name not in names}
        self.read_with(replace(options, columns=kept))

    def read_with(self, options: ReadOptions) -> None:
        desk, file = self.page.desk, self.page.upload
        if options == file.options:
            return
        outcome = self.page.settings().outcome
        before, after = vars(file.options.of(outcome)), vars(options.of(outcome))
        if any(before[key] != after[key] for key in (Field.KIND, Field.CUTS, Field.LEVEL_NAMES)):
            desk.choices.pop("event", None)  # it names a class
        if "read" not in desk.jobs and (table := redescribed(file.table, file.options, options)):
            desk.upload = replace(file, options=options, table=table)
        else:
            loading.load(desk, file.name, file.data, options)

    def _roles_so_far(self) -> Roles:
        """While the study cannot assign them, the grid must still offer a way out."""
        with suppress(InputError):
            return self.roles()
        settings = self.page.settings()
        chosen = settings.roles | {settings.outcome: Role.OUTCOME}
        return {n: (chosen.get(n, Role.PREDICTOR), "") for n in self.page.upload.table.names}

    def _set_role(self, name: str, current: Role, wanted: Role) -> None:
        if Role.OUTCOME in (current, wanted):
            raise InputError("The outcome is chosen above, and always used.")
        settings = self.page.settings()
        tests_with = {*getattr(settings, "compare_with", ()), getattr(settings, "hold_out_by", "")}
        if name in tests_with:
            raise InputError(f"{quote(name)} serves the test, so it cannot be used by the model.")
        self.page.desk.choices["roles"] = settings.roles | {name: wanted}

    def _options(self, name: str, field: Field, value: Any) -> dict[str, Any]:
        column = self.page.upload.table[name]
        is_number = (column.as_read or column).kind is Kind.NUMBER
        if field in (Field.LEVEL_NAMES, Field.ORDER):
            return {field.value: value}
        text = trim(value or "")
        if field in (Field.CUTS, Field.UNIT) and text and not is_number:
            raise InputError(f"{quote(name)} is not read as a number. Change its kind first.")
        match field:
            case Field.KIND if text and text not in KINDS:
                raise InputError(f"Only its cells can make a column {text}.")
            case Field.KIND:
                return {"kind": Kind(text) if text else None, "cuts": ()}
            case Field.CUTS:
                return {"cuts": parse_cuts(text), "level_names": {}, "order": ()}
            case Field.MISSING:
                return {"missing": _codes(text)}
            case Field.UNIT:
                return {"unit": text or None}
        return {field.value: text}


def as_shown(field: Field, typed: Any) -> Any:
    """What a cell holds once this has been typed into it, if that is accepted."""
    if field is Field.USE:
        return bool(typed)
    text = trim(typed or "")
    if field is Field.CUTS:
        with suppress(InputError):
            return cuts_text(parse_cuts(text))
    return ", ".join(_codes(text)) if field is Field.MISSING else text


def _as_role(field: Field, value: Any) -> Role:
    if field is Field.ROLE:
        return Role(value)
    return Role.PREDICTOR if value else Role.LEFT_OUT


def _codes(text: str) -> tuple[str, ...]:
    codes = re.split(r";|,(?!0+\b)", text)  # the comma in 999,0 is a decimal mark
    return tuple(filter(None, map(str.strip, codes)))


def _cells(column: Column) -> dict[Any, Any]:
    read = column.as_read or column
    return {
        Field.KIND: read.kind.value,
        Field.UNIT: column.options.unit or unit_of(read) or "",
        Field.CUTS: cuts_text(column.options.cuts),
        Field.MISSING: ", ".join(column.options.missing),
        Field.GROUP: column.options.group,
    }


def _summary(column: Column) -> dict[str, Any]:
    values = column.values.dropna()
    summary: dict[str, Any] = {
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
            "values": f"{low:.6g} to {high:.6g}, median {median:.6g}",
            "bars": np.histogram((values - low) / ((high - low) or 1), 12, (0, 1))[0].tolist(),
            "has_levels": values.iloc[:1000].nunique() <= _FEW_NUMBERS,
        }
    if column.kind not in (Kind.YES_NO, Kind.CATEGORY, Kind.CONSTANT):
        return summary | {"values": count(values.nunique(), "different value")}
    sizes = values.value_counts(sort=False).iloc[:200]
    levels = (f"{shorten(level, 24)} ({size:,})" for level, size in sizes.items())
    return summary | {"values": listing(levels, most=4), "bars": sizes.iloc[:20].tolist()}
