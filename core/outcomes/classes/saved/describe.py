"""A finished run -> the model that is saved."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from core.data import Cohort, Column, ColumnOptions, Kind
from core.data.cells.recoding import unnamed_levels
from core.data.labels import label_of
from core.data.quantities.column_units import UNKNOWN, stated_unit
from core.data.quantities.measures import Measured
from core.data.quantities.vocabulary import terms as vocabulary
from core.data.rare import pool_of
from core.evaluation.held_out import BASE_RATE, HeldOut
from core.learners.polynomial.model import levels_of
from core.messages.ranges import round_below
from core.outcomes.classes.saved.overlap import class_means
from core.outcomes.classes.saved.thresholds import Thresholds
from core.storage.format import Profile, Profiles, Recoding, SavedModel, Use, Variable

_PERCENTILES = (10, 25, 50, 75, 90)
_FEWEST_FOR_PERCENTILES = 10  # with fewer, they would be the patients' own values


def describe_variable(
    values: pd.Series,
    source: Column | None,
    term: str = "",
    unit: str = "",
    file_unit: str | None = None,
) -> Variable:
    reading = source.options if source else ColumnOptions()
    is_number = values.dtype == float
    levels = () if is_number else tuple(values.cat.categories)
    recoding = _describe_recoding(source, values.index) if source and levels else None
    is_read_as_yes_no = recoding.kind == "yes-no" if recoding else levels == ("no", "yes")
    return Variable(
        name=values.name,
        kind="number" if is_number else "yes-no" if levels == ("no", "yes") else "category",
        levels=levels,
        range=(values.min(), values.max()) if is_number and values.count() else None,
        # Bands are matched by name alone: under another, the number may be in another unit.
        term="" if reading.cuts and not is_number else term,
        unit=unit,
        file_unit=file_unit,
        stated_unit=stated_unit(source) if source and is_number else None,
        median=_median(values, digits=2 if file_unit is None else 3) if is_number else None,
        least=round_below(values.min()) if is_number and values.min() > 0 else None,
        is_unit_unknown=reading.unit == UNKNOWN,
        missing_codes=reading.missing,
        blank_means_no=is_read_as_yes_no and reading.blanks == "absent",
        label=label_of(source) if source and (reading.label or reading.cuts or not term) else "",
        group=reading.group,
        recoding=recoding,
    )


def _median(values: pd.Series, digits: int) -> float | None:
    return float(f"{values.median():.{digits}g}") if values.count() else None


def _describe_recoding(source: Column, rows: pd.Index) -> Recoding | None:
    """Of the rows that were used: a level that only the others have is no part of the model."""
    read = source.as_read
    if read is None or read.values is source.values:
        return None
    pairs = pd.DataFrame({"old": unnamed_levels(read), "new": source.values})
    pairs = pairs[pairs.index.isin(rows)].drop_duplicates()
    names = dict(pairs.dropna().sort_values("old").to_numpy().tolist())
    if read.kind is Kind.CATEGORY and all(old == new for old, new in names.items()):
        return None  # only ordered
    kinds: dict[Kind, Any] = {Kind.NUMBER: "number", Kind.YES_NO: "yes-no"}
    return Recoding(
        kind=kinds.get(read.kind, "category"),
        cuts=read.options.cuts if read.kind is Kind.NUMBER else (),
        unit=stated_unit(read),
        names=names,
    )


def _pooled(variable: Variable, recorded: pd.Series) -> Variable:
    """Without the names of its rare levels. The level that they joined is still read as its own."""
    now = {level: level for level in variable.levels}
    now |= {level: pool_of(level) for level in recorded.cat.categories if pool_of(level) in now}
    recoding = variable.recoding or Recoding(kind="category", names={old: old for old in now})
    names = {old: now[new] for old, new in recoding.names.items() if new in now}
    recoding = recoding.model_copy(update={"names": names})
    return variable.model_copy(update={"recoding": recoding, "had_rare_levels": True})


def describe_classifier(
    cohort: Cohort,
    held_out: HeldOut,
    as_used: str,
    *,
    study: str,
    terms: Mapping[str, str],
    measured: Measured | None,
    **fields: Any,
) -> SavedModel:
    """``as_used`` names the held-out model that a form's user would get."""
    file_units = measured.file_units if measured else {}

    def describe(values: pd.Series) -> Variable:
        column = values.name
        term, file_unit = terms.get(column, ""), file_units.get(column)
        unit = "" if file_unit is None else vocabulary(study)[term].unit
        variable = describe_variable(values, cohort.sources.get(column), term, unit, file_unit)
        recorded = cohort.as_recorded.get(column, values)
        return variable if recorded.dtype == values.dtype else _pooled(variable, recorded)

    return SavedModel(
        study=study,
        simulated=cohort.simulated,
        outcome=describe(cohort.y),
        variables=tuple(describe(values) for _, values in cohort.X.items()),
        criteria=cohort.criteria,
        event=cohort.event,
        merged=dict(cohort.merged),
        recorded_flags=dict(cohort.recorded_flags),
        inapplicable=dict(cohort.inapplicable),
        consistent=tuple(sorted(measured.consistent)) if measured else (),
        class_means=class_means(
            cohort.X.drop(columns=list(cohort.inapplicable)), cohort.y, cohort.patients
        ),
        **describe_test(cohort, held_out, as_used),
        **fields,
    )


def describe_test(cohort: Cohort, held_out: HeldOut, as_used: str) -> dict[str, Any]:
    """The fields of a saved classifier that tell of its patients and its held-out results."""
    patients = pd.Series(cohort.patients, cohort.y.index)
    is_part = len(held_out.y) < len(cohort.y)
    return {
        "table_sha256": cohort.sha256,
        "rows": len(cohort.y),
        "patients": patients.nunique(),
        "class_counts": tuple(cohort.y.value_counts(sort=False).tolist()),
        "class_patients": tuple(patients.groupby(cohort.y, observed=False).nunique().tolist()),
        "held_out": held_out.scores(),
        "use": Use(
            loss_against_base_rate=held_out.difference(as_used, BASE_RATE),
            found=tuple(held_out.found(as_used).tolist()),
            thresholds={
                name: own
                for k, name in enumerate(held_out.classes)
                if (own := Thresholds.of(held_out, as_used, k))
            },
            tested=tuple(held_out.counts.tolist()) if is_part else (),
            tested_patients=tuple(held_out.class_patients) if is_part else (),
        ),
    }


def describe_profiles(cohort: Cohort, names: list[str], by: str | None) -> Profiles:
    def percentiles(name: str, rows: np.ndarray) -> tuple[float, ...]:
        known = rows & cohort.X[name].notna().to_numpy()
        if len(np.unique(cohort.patients[known])) < _FEWEST_FOR_PERCENTILES:
            return ()
        return tuple(float(f"{x:.3g}") for x in np.percentile(cohort.X[name][known], _PERCENTILES))

    def profile(among: np.ndarray) -> Profile:
        classes = [among & (cohort.y == name).to_numpy() for name in cohort.y.cat.categories]
        return Profile(
            class_counts=tuple(int(rows.sum()) for rows in classes),
            percentiles={
                name: tuple(percentiles(name, rows) for rows in classes) for name in names
            },
        )

    levels = levels_of(cohort.X, by)
    return Profiles(by=by, by_level={one: profile(levels == one) for one in sorted(set(levels))})
