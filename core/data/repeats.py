"""Rows that repeat one another in a table without identifiers, and might flatter a result."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from core.data.cohort import AnyCohort
from core.data.frames import number_rows
from core.data.options import Kind
from core.data.roles import Role, having, suggest_roles
from core.data.table import Table
from core.execution.deferred import sklearn
from core.messages.notes import Note, Topic

_SHUFFLES = 3
_PRESENTATIONS = 8
_COMMONEST_COPY = 0.05  # of the rows: a pattern commoner than this is how patients present


def with_equal_rows_together(cohort: AnyCohort, table: Table) -> AnyCohort:
    """Put equal rows in one fold, if far more repeat than chance explains.

    They may be double entries, or distinct patients, so each still counts as a patient. The
    columns compared are those that are predictors by default, whichever of them a run uses, so
    that all runs on one cohort have the same folds.
    """
    if len(np.unique(cohort.groups)) < len(cohort.groups) or _has_identifiers(table):
        return cohort
    outcome = cohort.sources[cohort.y.name]
    if outcome.name not in table.names:  # it was derived
        table = replace(table, columns=(*table.columns, outcome))
    usual = having(table, suggest_roles(table, outcome.name), Role.PREDICTOR)
    if not usual:
        return cohort
    X = pd.DataFrame({column.name: column.values for column in usual}).loc[cohort.X.index]
    pattern = number_rows(X)
    observed = _repeats(pattern)
    if observed < max(5, 0.02 * len(X)) or observed < 3 * (expected := _by_chance(X)) + 5:
        return cohort
    is_common = _is_common(pattern)
    groups = pd.factorize(np.where(is_common, -1 - np.arange(len(X)), pattern))[0]
    note = (
        f"No column identifies the patients, and {observed:,} rows repeat another where chance "
        f"would give about {expected:,}. In case that is double entry, equal rows share a fold. "
        "Each still counts as a patient."
    )
    return replace(
        cohort,
        groups=groups,
        grouped_by="equal rows",
        notes=(*cohort.notes, Note(Topic.PATIENTS, note)),
    )


def _has_identifiers(table: Table) -> bool:
    identifiers = (column for column in table.columns if column.kind is Kind.IDENTIFIER)
    return any(column.values.nunique() > len(table) / 2 for column in identifiers)


def _is_common(pattern: np.ndarray) -> np.ndarray:
    return np.asarray(np.bincount(pattern)[pattern] > max(3, _COMMONEST_COPY * len(pattern)))


def _repeats(pattern: np.ndarray) -> int:
    rare = pattern[~_is_common(pattern)]
    return len(rare) - len(np.unique(rare))


def _by_chance(X: pd.DataFrame) -> int:
    """The repeats left by shuffling each column among like patients, as signs go together."""
    ranks = sklearn.preprocessing.scale(
        np.column_stack([pd.factorize(X[name], sort=True)[0] for name in X]) * 1.0
    )
    random = np.random.default_rng(0)
    with warnings.catch_warnings():
        # There may be fewer distinct rows than clusters.
        warnings.simplefilter("ignore", sklearn.exceptions.ConvergenceWarning)
        clusters = sklearn.cluster.KMeans(min(_PRESENTATIONS, len(X)), random_state=0)
        presentation = clusters.fit(ranks[:: len(X) // 2000 + 1]).predict(ranks)

    def shuffled(column: pd.Series) -> np.ndarray:
        return np.asarray(column.array[np.argsort(presentation + random.random(len(X)))])

    return round(np.mean([_repeats(number_rows(X.apply(shuffled))) for _ in range(_SHUFFLES)]))
