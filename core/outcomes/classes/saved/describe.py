"""What a saved classifier tells of its classes."""

import numpy as np
import pandas as pd

from core.data import Cohort
from core.evaluation.held_out import BASE_RATE, HeldOut
from core.learners.polynomial.model import levels_of
from core.outcomes.classes.measures.by_class import found_by_class, patients_by_class, rows_by_class
from core.outcomes.classes.saved.stored import ClassesUse, Profile, Profiles
from core.scoring.overlap import class_means
from core.storage.thresholds import Thresholds

_PERCENTILES = (10, 25, 50, 75, 90)
_FEWEST_FOR_PERCENTILES = 10  # with fewer, they would be the patients' own values


def observed_classes(cohort: Cohort) -> pd.Series:
    outcome = cohort.outcome
    codes = outcome.observed(cohort.targets)
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(outcome.classes)), cohort.y.index)


def patients_known_by_class(cohort: Cohort) -> tuple[int, ...]:
    """Without those whose class was never settled, as censoring leaves it."""
    is_known = cohort.outcome.weights(cohort.targets) > 0
    patients = pd.Series(cohort.patients, cohort.y.index)[is_known]
    return tuple(patients.groupby(observed_classes(cohort), observed=False).nunique().tolist())


def describe_classes(
    cohort: Cohort, X: pd.DataFrame, held_out: HeldOut, as_used: str
) -> dict[str, object]:
    """X is as the model reads it. ``as_used`` names the held-out model that a form's user gets."""
    y = observed_classes(cohort)
    is_part = len(held_out.y) < len(y)
    return {
        "class_counts": tuple(y.value_counts(sort=False).tolist()),
        "class_patients": patients_known_by_class(cohort),
        "class_means": class_means(X, y, cohort.patients),
        "use": ClassesUse(
            loss_against_base_rate=held_out.difference(as_used, BASE_RATE),
            found=tuple(found_by_class(held_out, as_used).tolist()),
            thresholds={
                name: own
                for k, name in enumerate(held_out.outcome.classes)
                if (own := Thresholds.of(held_out, as_used, k))
            },
            tested=tuple(rows_by_class(held_out).tolist()) if is_part else (),
            tested_patients=tuple(patients_by_class(held_out)) if is_part else (),
        ),
    }


def describe_profiles(cohort: Cohort, names: list[str], by: str | None) -> Profiles:
    def percentiles(name: str, rows: np.ndarray) -> tuple[float, ...]:
        known = rows & cohort.X[name].notna().to_numpy()
        if len(np.unique(cohort.patients[known])) < _FEWEST_FOR_PERCENTILES:
            return ()
        return tuple(float(f"{x:.3g}") for x in np.percentile(cohort.X[name][known], _PERCENTILES))

    def profile(among: np.ndarray) -> Profile:
        classes = [among & (cohort.y == name).to_numpy() for name in cohort.outcome.classes]
        return Profile(
            class_counts=tuple(int(rows.sum()) for rows in classes),
            percentiles={
                name: tuple(percentiles(name, rows) for rows in classes) for name in names
            },
        )

    levels = levels_of(cohort.X, by)
    return Profiles(by=by, by_level={one: profile(levels == one) for one in sorted(set(levels))})
