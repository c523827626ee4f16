"""The outcome, derived from the carotid ultrasound where the table does not give it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.data.options import ColumnOptions, Kind
from core.data.quantities.measures import Measured
from core.data.quantities.terms import terms
from core.data.table import Column
from core.data.words import NO, YES, fold
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import count, listing, quote, rows_named

OUTCOME = "subclinical atherosclerosis"
PARTS = [name for name, term in terms("atherosclerosis").items() if term.group == "Outcome"]
THICK_MM = 0.9
_DECIMALS = 4  # far finer than any ultrasound, and far coarser than single precision's error


def with_outcome(found: Measured, name: str) -> Measured:
    """Fill the outcome's blanks. What the table gives stays."""
    table = found.table
    parts = [
        table[c] for c, term in found.terms.items() if term in PARTS and table[c].values.count()
    ]
    index = table.index
    own = table[name] if name in table.names else None
    given = _as_flags(own) if own else pd.Series(np.nan, index)
    if not parts or given is None or given.notna().all():
        return found
    table.require_answers(part.name for part in parts)

    findings = pd.concat([_finding(found, part) for part in parts], axis="columns")
    # An incomplete scan can only ever prove a yes, so keeping those would inflate the prevalence.
    derived = findings.max(axis="columns", skipna=False)
    is_incomplete = given.isna() & derived.isna() & findings.notna().any(axis="columns")
    codes = given.fillna(derived).fillna(-1).astype(int)
    values = pd.Series(pd.Categorical.from_codes(codes, pd.Index(["no", "yes"])), index, name=name)
    outcome = Column(name=name, kind=Kind.YES_NO, values=values, options=ColumnOptions())

    text = (
        f"Derived {quote(name)} in {count(derived[given.isna()].count(), 'row')} from "
        f"{listing(quote(part.name) for part in parts)}: yes for a thickness over {THICK_MM} mm "
        "or a plaque."
    )
    notes = [Note(Topic.UNITS, text)]
    if is_incomplete.any():
        text = (
            f"The ultrasound is incomplete in {count(is_incomplete.sum(), 'row')}, so the outcome "
            "is unknown there, whatever the known parts show."
        )
        notes.append(Note(Topic.PATIENTS, text))
    if len(differing := index[(given - derived).abs() == 1]):
        text = f"{quote(name)} contradicts the ultrasound in {rows_named(differing)}, and was kept."
        notes.append(Note(Topic.DECISION, text))
    return replace(
        found,
        table=table.with_columns(outcome),
        terms=found.terms | {name: OUTCOME},
        all_notes=(*found.all_notes, *notes),
    )


def _finding(found: Measured, part: Column) -> pd.Series:
    """1 where this part shows disease, 0 where it does not, and NaN where it is unknown."""
    if part.name in found.conversions:
        is_thick = part.values.round(_DECIMALS) > THICK_MM
        return is_thick.astype(float).where(part.values.notna())
    if "plaque" in found.terms[part.name] and (flags := _as_flags(part)) is not None:
        return flags
    raise InputError(
        f"The outcome cannot be derived from {quote(part.name)}. It takes a thickness in a known "
        "unit, or plaque as yes or no."
    )


def _as_flags(column: Column) -> pd.Series | None:
    """None if the column holds more than yes and no."""
    words = column.values.dropna().astype(str).map(fold)
    if not set(words) <= YES | NO:
        return None
    return words.isin(YES).astype(float).reindex(column.values.index)
