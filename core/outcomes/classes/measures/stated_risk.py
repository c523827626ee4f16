"""A comparator that is already a risk: telling that it is one, and taking it at its word."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit

from core.analysis.model_settings import Meaning
from core.data.cells.names import words_of
from core.execution.deferred import scipy
from core.learners.base_rate import class_shares
from core.learners.classifier import Classifier, Sample
from core.learners.fitted import FittedClassifier, as_chances

CERTAINTY: dict[Meaning, float] = {"probability": 1, "percentage": 100}

_OF_A_RISK = ("risk", "prob", "chance", "likel", "estimat", "predict", "pretest", "gestalt")
_OF_A_PERCENTAGE = ("percent", "pct")
_MOST_POINTS = 30
_NEAR = 0.5  # in log-odds, for a mean risk and the event's share
_LEAST_DOUBT = 0.005  # "0%" is a risk that rounds to it
_CLEAR = 0.001


def possible_meanings(values: pd.Series) -> list[Meaning]:
    if values.dtype != float or values.min() < 0:
        return ["score"]
    return ["score", *(meaning for meaning, top in CERTAINTY.items() if values.max() <= top)]


def guess_meaning(
    values: pd.Series, events: pd.Series, name: str, unit: str | None, weights: ArrayLike = 1
) -> Meaning:
    """Fractions are a risk. Many things lie between 0 and 100, so a percentage takes a clue."""
    known, possible = values.dropna(), possible_meanings(values)
    if possible == ["score"] or known.nunique() <= 2 or unit not in (None, "", "%"):
        return "score"
    words, share = words_of(name), (events * weights)[known.index].mean()
    is_marked = "%" in f"{name}{unit}" or any(word.startswith(_OF_A_PERCENTAGE) for word in words)
    gap = {it: abs(logit(known.mean() / top) - logit(share)) for it, top in CERTAINTY.items()}
    if "probability" in possible:
        return min(gap, key=gap.__getitem__) if is_marked else "probability"
    is_named = any(word.startswith(_OF_A_RISK) for word in words)
    is_points = "score" in words or (known.max() <= _MOST_POINTS and (known % 0.5 == 0).all())
    fits = gap["percentage"] < _NEAR
    rises = is_marked and not clearly_falls_with(events, values)  # its size may be what is wrong
    is_risk = rises or (is_named and not is_points) or sum([is_named, is_marked, fits]) >= 2
    return "percentage" if is_risk else "score"


def clearly_falls_with(events: pd.Series, risks: pd.Series) -> bool:
    """Then it is the chance of the other class, such as that of survival."""
    with_event, others = risks[events].dropna(), risks[~events].dropna()
    if with_event.empty or others.empty:
        return False
    return bool(scipy.stats.mannwhitneyu(with_event, others, alternative="less").pvalue < _CLEAR)


def short_of_certain(risks: pd.Series) -> pd.Series:
    """One wrong 0% would otherwise outweigh all the other patients. The order is kept."""
    doubts = np.minimum(risks, 1 - risks)
    least = np.fmin(_LEAST_DOUBT, doubts[doubts > 0].min() / 2)
    return risks.clip(least, 1 - least)


class Stated(FittedClassifier):
    otherwise: float  # for a patient without it, whom no comparison counts

    def members(self, X: pd.DataFrame) -> np.ndarray:
        return as_chances(X.iloc[:, 0].fillna(self.otherwise).to_numpy())[None]


class StatedRisk(Classifier[Stated]):
    """X's one column is the probability of the second class."""

    title = "Risk as stated"
    stored = Stated
    is_anchored = False

    def learn(self, sample: Sample) -> Stated:
        return Stated(otherwise=class_shares(sample.y, sample.n_classes)[1])
