"""The learners of times beside scikit-survival's, and against simulated truths."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from time import process_time

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv
from threadpoolctl import threadpool_limits

from benchmarks.measuring import SHARED, report
from core.data.folds import INNER_FOLDS, assign_folds, repeats_for, splits
from core.data.follow_up import EVENT, censoring_weights, follow_up, had_event
from core.learners.fitted import as_chances
from core.learners.losses import log_losses
from core.learners.survival.catalogue import LEARNERS
from core.learners.survival.likelihood import Likelihood, RiskSets
from tests.followed import COHORTS, public_cohort, simulated, with_ranges


def partial_likelihood(model: CoxPHSurvivalAnalysis, X: np.ndarray, y: np.ndarray) -> float:
    """Tuned by its own score, the concordance, the peer's risks would be far too flat."""
    return Likelihood(RiskSets(follow_up(y["time"], y["event"])), model.predict(X)).value


PEERS = {
    "ridge": GridSearchCV(
        CoxPHSurvivalAnalysis(ties="efron"),
        {"alpha": [1, 3, 10, 30, 100, 300]},
        scoring=partial_likelihood,
        cv=KFold(INNER_FOLDS, shuffle=True, random_state=0),
    ),
    "forest": RandomSurvivalForest(100, min_samples_leaf=15, random_state=0),
}
SAMPLES = 20


def numbers(X: pd.DataFrame) -> pd.DataFrame:
    return pd.get_dummies(X, drop_first=True, dtype=float)


def peer_risks(peer: Pipeline, X: pd.DataFrame) -> np.ndarray:
    model = getattr(peer[-1], "best_estimator_", peer[-1])
    survival = model.predict_survival_function(peer[:-1].transform(X), return_array=True)
    return 1 - survival[:, model.unique_times_ <= 1][:, -1]


def held_out(name: str, key: str) -> tuple[float, float]:
    """Log-loss at the horizon, weighted for censoring, and the CPU seconds of one fit."""
    X, y = public_cohort(SHARED, name)
    risks, times = np.empty((repeats_for(len(y)), len(y))), []
    for seed, own in enumerate(risks):
        for train, test in splits(assign_folds(had_event(y), np.arange(len(y)), seed=seed)):
            started = process_time()
            if key in PEERS:
                peer = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), PEERS[key])
                peer.fit(numbers(X).iloc[train], for_peers(y[train]))
                times.append(process_time() - started)
                own[test] = peer_risks(peer, numbers(X).iloc[test])
            else:
                model = LEARNERS[key]().fit(X.iloc[train], y[train]).model_
                times.append(process_time() - started)
                own[test] = model.predict(X.iloc[test])[:, 1]
    losses = log_losses(as_chances(risks), had_event(y).astype(int)) * censoring_weights(y)
    return float(losses.mean()), float(np.median(times))


def for_peers(y: np.ndarray) -> np.ndarray:
    return Surv.from_arrays(y["cause"] == EVENT, y["time"])


def cpu_seconds(call: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        started = process_time()
        call()
        times.append(process_time() - started)
    return float(np.median(times))


def quality() -> None:
    found = {
        key: np.array([held_out(name, key) for name in COHORTS]) for key in [*PEERS, *LEARNERS]
    }
    losses = pd.DataFrame({key: own[:, 0] for key, own in found.items()}, list(COHORTS))
    print(losses.round(4).to_string())
    for peer, most in (("ridge", 0.98), ("forest", 1)):
        ratio = gmean(losses["combined"] / losses[peer])
        report(f"combined, log-loss over scikit-survival's {peer}", ratio, "×", most=most)
    ours, theirs = found["combined"][:, 1].sum(), found["forest"][:, 1].sum()
    detail = f"{ours:.1f} s, {theirs:.1f} s"
    report("combined, speed over its forest", theirs / ours, "×", least=2, detail=detail)


def speed() -> None:
    for name in COHORTS:
        X, y = public_cohort(SHARED, name)
        X = numbers(X).fillna(numbers(X).median())  # the peer takes no blanks
        X = (X - X.mean()) / X.std()
        ours = cpu_seconds(partial(LEARNERS["cox"]().fit, X, y))
        # Without a little penalty, the peer's fit to flchain fails.
        theirs = cpu_seconds(partial(CoxPHSurvivalAnalysis(alpha=1).fit, X, for_peers(y)))
        detail = f"{1000 * ours:.0f} ms, {1000 * theirs:.0f} ms"
        report(
            f"cox, speed over scikit-survival's, {name}", theirs / ours, "×", least=2, detail=detail
        )
    one_fit = partial(LEARNERS["combined"]().fit, *public_cohort(SHARED, "gbsg"))
    report("combined, one fit to gbsg", cpu_seconds(one_fit), "s")


def growth() -> None:
    tables = [simulated(rows, competing=True, blank=0.05)[:2] for rows in (2000, 20_000)]
    for key, learner in LEARNERS.items():
        times, peaks = [], []
        for table in tables:
            times.append(cpu_seconds(partial(learner().fit, *table), 3))
            tracemalloc.start()
            learner().fit(*table)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        detail = f"{times[0]:.2f} s, {times[1]:.2f} s"
        report(
            f"{key}: time at 20,000 over 2,000", times[1] / times[0], "×", most=12, detail=detail
        )
        report(f"{key}: memory", peaks[1] / peaks[0], "×", most=12)


def truths() -> None:
    for key in ("combined", "points", "cox"):
        for competing in (False, True):
            each = [
                with_ranges(LEARNERS[key](), 600, at, competing=competing) for at in range(SAMPLES)
            ]
            truth, risk, low, high = np.vstack(each).T
            what = f"{key}, {'a competing event' if competing else 'half censored'}"
            report(
                f"{what}: mean risk less the truth",
                100 * (risk - truth).mean(),
                "pt",
                least=-2,
                most=2,
            )
            held = np.mean((low <= truth) & (truth <= high))
            report(f"{what}: share in the 90% range", held, "", least=0.8, most=0.97)


def main() -> None:
    with threadpool_limits(1):
        for part in (quality, speed, growth, truths):
            part()
