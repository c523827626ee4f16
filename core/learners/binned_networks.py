"""Averaged networks over several numbers of bins: a member of the combined model."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import softmax

from core.learners.bayesian.classifiers import AveragedK2Classifier
from core.learners.bayesian.model import NetworksModel
from core.learners.classifier import Sample
from core.learners.completed import CompletedSample, Tested
from core.learners.fitted import Explanation, FittedClassifier, mean_steps, random_turns
from core.learners.losses import floored_logs
from core.messages.errors import InputError
from core.networks.inference import average_posterior, plan_elimination
from core.networks.network import Network

BINS = (2, 3, 4, 6)
_NETWORKS = 5  # for each number of bins
_NETWORKS_IN_A_FOLD = 2
_MOST_CELLS = 2**21  # in a sum over unknown values


class BinnedNetworks(FittedClassifier):
    """The geometric mean over the numbers of bins, which smooths the steps of each."""

    models: tuple[NetworksModel, ...] = Field(min_length=1)

    def members(self, X: pd.DataFrame) -> np.ndarray:
        return _geometric_mean([model.predict(X) for model in self.models])

    def swapped(self, X: pd.DataFrame, donors: pd.DataFrame) -> Iterator[np.ndarray]:
        for each in zip(*(model.swapped(X, donors) for model in self.models), strict=True):
            yield _geometric_mean([members.mean(axis=0) for members in each])

    def reasons(self, row: pd.DataFrame, event: int) -> Explanation:
        """Sampled Shapley values of the networks' plain mean, for which a few orders each do.

        Each network has an order of its own, and the reverse of it.
        """
        names = pd.Index(self.models[0].binning.states)
        known = np.flatnonzero(row[names].notna().iloc[0])
        networks: list[tuple[Network, np.ndarray]] = []
        for model in self.models:
            networks += product(model.networks, [model.encode(row)])
        forward = random_turns(len(networks), len(known))
        turns = np.stack([forward, len(known) - 1 - forward], axis=1)
        stages = len(known) + 1
        risks = []
        for (network, codes), own in zip(networks, turns, strict=True):
            is_revealed = own[:, None, :] < np.arange(stages)[:, None]
            shown = np.full((2, stages, codes.size), -1)
            shown[..., known] = np.where(is_revealed, codes[0, known], -1)
            risks.append(average_posterior([network], np.vstack([*shown]), len(names))[:, event])
        by_order = np.reshape(risks, (-1, stages))
        effects = dict(zip(names[known], mean_steps(by_order, np.vstack([*turns])), strict=True))
        return Explanation(float(by_order[:, 0].mean()), effects)

    def check(self) -> None:
        for model in self.models:
            model.check()


def tested_networks(sample: Sample, design: CompletedSample) -> Tested[BinnedNetworks] | None:
    """None for a table that is too large for them."""

    def learned(rows: Sample, bins: int, networks: int) -> NetworksModel:
        seed = design.seed + bins
        learner = AveragedK2Classifier(bins=bins, networks=networks, random_state=seed)
        learner.classes_ = np.arange(rows.n_classes)
        return learner.learn(rows)  # ``fit`` would check the same table 16 times

    try:
        AveragedK2Classifier().check_suits(sample.X, sample.n_classes)
        models = {bins: learned(sample, bins, _NETWORKS) for bins in BINS}
        models = {bins: model for bins, model in models.items() if _takes_any_blanks(model)}
        if not models:
            return None
        probabilities = []
        for train, test in design.splits:
            rows = sample.take(train)
            inner = tuple(learned(rows, bins, _NETWORKS_IN_A_FOLD) for bins in models)
            probabilities.append(BinnedNetworks(models=inner).predict(sample.X.iloc[test]))
    except InputError:
        return None
    return Tested(BinnedNetworks(models=tuple(models.values())), np.vstack(probabilities))


def _geometric_mean(each: list[np.ndarray]) -> np.ndarray:
    """As one member."""
    return softmax(floored_logs(each).mean(axis=0), axis=1)[None]


def _takes_any_blanks(model: NetworksModel) -> bool:
    """Dense networks could refuse a patient of whom little is known, long after they are fitted."""
    signs = len(model.binning.states)
    plans = (plan_elimination(of.families, range(signs), signs) for of in model.networks)
    return all(cells <= _MOST_CELLS for _, cells in plans)
