"""What only a few patients have. A model that learned it would hold their rows.

The covariance of a level with age is the mean age of the patients who have that level, so where
there is one, it is that patient's age. Counts and coefficients tell the same.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.data.cells.scales import baseline
from core.data.cohort import AnyCohort, Cohort, without
from core.data.orders import OTHER, pool_of, steps_of
from core.data.table import Column
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import listing, quote

FEWEST_ALIKE = 5  # patients: with fewer, what they have in common describes individuals

# Of a number's squared distances from its median. Beyond this, it only marks those patients.
_SHARE_OF_A_FEW = 0.99


def with_rare_values_pooled(cohort: AnyCohort) -> AnyCohort:
    """Pool rare levels and pull in lone extremes. A column that is then the same for all goes."""
    changed = pooled_columns(cohort)
    if not changed:
        return cohort
    flat = [name for name, values in changed.items() if values.nunique() < 2]
    flags = {flag: of for flag, of in cohort.recorded_flags.items() if not {flag, of} & {*flat}}
    X = cohort.X.assign(**changed).drop(columns=[*cohort.recorded_flags.keys() - {*flags, *flat}])
    if not any(values.nunique() > 1 for name, values in X.items() if name not in flat):
        raise InputError(
            f"In every predictor, fewer than {FEWEST_ALIKE} patients differ from the rest, so a "
            "model would give their records away. Add more patients."
        )
    notes = [_note(cohort.X[name], X[name]) for name in changed if name in X and name not in flat]
    cohort = replace(
        cohort, X=X, unpooled=cohort.X, recorded_flags=flags, notes=(*cohort.notes, *notes)
    )
    return without(cohort, flat, f"under {FEWEST_ALIKE} patients have it, or differ from the rest")


def pooled_columns(cohort: Cohort) -> dict[str, pd.Series]:
    """The predictors that single out a few patients, as they would be without doing so."""
    patients = pd.factorize(cohort.patients)[0]
    changed = {}
    for name, values in cohort.X.items():
        if values.dtype == float:
            pooled = _pulled_in(values, patients)
        else:
            pooled = _pooled(values, patients, cohort.sources.get(name))
        if pooled is not values:
            changed[name] = pooled
    return changed


def patients_by_code(codes: np.ndarray, patients: np.ndarray, size: int) -> np.ndarray:
    """How many patients have each of the codes 0 to ``size`` - 1. A blank is -1."""
    is_known = codes >= 0
    pairs = pd.unique(patients[is_known].astype(np.int64) * size + codes[is_known])
    return np.bincount(pairs % size, minlength=size)


def well_filled(cuts: list[float], values: np.ndarray, patients: np.ndarray) -> list[float]:
    """The cuts that are left once each thin bin has joined its smaller neighbour."""
    while cuts:
        sizes = patients_by_code(np.digitize(values, cuts), patients, len(cuts) + 1)
        thinnest = int(sizes.argmin())
        if sizes[thinnest] >= FEWEST_ALIKE:
            break
        below, above = np.r_[np.inf, sizes, np.inf][[thinnest, thinnest + 2]]
        between = thinnest - 1 if below < above else thinnest
        cuts = cuts[:between] + cuts[between + 1 :]
    return cuts


def _pooled(values: pd.Series, patients: np.ndarray, source: Column | None) -> pd.Series:
    """On a scale, a rare level joins its neighbour. Other rare levels become one, with the next
    rarest if they are still too few."""
    levels, codes = values.cat.categories, values.cat.codes.to_numpy()
    sizes = pd.Series(patients_by_code(codes, patients, len(levels)), levels)
    common, rare = sizes[sizes >= FEWEST_ALIKE], levels[sizes.between(1, FEWEST_ALIKE - 1)]
    if rare.empty:
        return values
    if len(common) > 1 and (steps := steps_of(list(levels), source)):
        hosts = {level: _neighbour(level, steps, common) for level in rare}
    elif OTHER in common or common.empty or len(set(patients[values.isin(rare)])) >= FEWEST_ALIKE:
        hosts = dict.fromkeys(rare, OTHER)
    else:
        hosts = dict.fromkeys(rare, common.sort_index().idxmin())
    pools = {host: host if host == OTHER else pool_of(host) for host in hosts.values()}
    names = {level: pools.get(level, level) for level in common.index}
    names |= {level: pools[host] for level, host in hosts.items()}
    kept = pd.Index(list(dict.fromkeys(names.values())), dtype="str")
    codes = np.append(kept.get_indexer(levels.map(names)), -1)[codes]
    return pd.Series(pd.Categorical.from_codes(codes, kept), values.index, name=values.name)


def _neighbour(level: str, steps: list[str], common: pd.Series) -> str:
    """The nearest common step. Of two, not the one that means none, and then the smaller."""
    none, at = baseline(steps), steps.index(level)
    hosts = [step for step in steps if step in common]
    return min(hosts, key=lambda step: (abs(steps.index(step) - at), step == none, common[step]))


def _pulled_in(values: pd.Series, patients: np.ndarray) -> pd.Series:
    """Where a few patients make nearly all of the spread, they get the others' extremes."""
    numbers = values.to_numpy()
    is_known = ~np.isnan(numbers)
    if not is_known.any():
        return values
    distances = np.where(is_known, numbers - np.median(numbers[is_known]), 0)
    spread = np.bincount(patients, distances**2)
    few = min(FEWEST_ALIKE - 1, len(spread))
    farthest = np.argpartition(spread, -few)[-few:]
    if spread[farthest].sum() < _SHARE_OF_A_FEW * spread.sum():
        return values
    others = values[~np.isin(patients, farthest)]
    return values.clip(others.min(), others.max()) if others.count() else values * np.nan


def _note(before: pd.Series, after: pd.Series) -> Note:
    name, why = quote(str(before.name)), "so that no model gives their records away"
    if before.dtype == float:
        text = (
            f"Under {FEWEST_ALIKE} patients make nearly all the spread of {name}. Their values "
            f"count as the others' highest or lowest, {why}."
        )
        advice = "If those are missing codes or slips, correct them."
        return Note(Topic.DECISION, text).advising(advice)
    is_changed = before.notna() & (before.astype(object) != after.astype(object))
    pools = list(after[is_changed].unique().sort_values())
    rare = [level for level in before[is_changed].unique() if pool_of(level) not in pools]
    text = f"In {name}, the levels that under {FEWEST_ALIKE} patients have"
    outcome = f"count as {listing(map(quote, pools))}, {why}."
    named = listing(map(quote, rare), most=8)
    return Note(Topic.PATIENTS, f"{text} {outcome}", f"{text} ({named}) {outcome}")
