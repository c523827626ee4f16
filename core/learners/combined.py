"""Three unlike models, joined by a weighted sum of their log-probabilities."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import NonNegativeFloat, model_validator
from scipy.special import softmax

from core.data.folds import INNER_FOLDS
from core.data.records import Array
from core.learners.additive.classifier import Additive
from core.learners.additive.fitting import AdditiveFit
from core.learners.additive.model import AdditiveModel
from core.learners.base_rate import class_shares
from core.learners.bayesian.classifiers import AveragedK2Classifier
from core.learners.binned_networks import BINS, BinnedNetworks, tested_networks
from core.learners.classifier import Classifier, Sample
from core.learners.completed import BLANKS_METHOD, CompletedSample
from core.learners.fitted import Explanation, FittedClassifier, adding_up_to
from core.learners.losses import floored_logs
from core.learners.rescaling import softmax_weights
from core.learners.trees import Boosting, TreesModel, TunedBoosting, deep_shape
from core.messages.wording import listing

_SMALLEST = 1e-5  # so that one overconfident member cannot overrule the others
_WEIGHT_SD = 0.2  # about equal weights, before the inner folds are seen
_TINY = 1e-9

WITHOUT_NETWORKS = "The networks were left out, as the table is too large for them."


class Pooled(FittedClassifier):
    """A weighted sum of its parts' log-probabilities."""

    weights: tuple[NonNegativeFloat, ...]  # of the parts. Their sum need not be one
    shares: Array  # of the classes: what the weights leave over goes to the base rate

    @property
    def parts(self) -> Mapping[str, FittedClassifier]:
        """By their titles."""
        raise NotImplementedError

    def part(self, title: str, X: pd.DataFrame) -> FittedClassifier:
        assert self.anchor
        return self.parts[title].anchored(self.anchor.shares, X)

    def members(self, X: pd.DataFrame) -> np.ndarray:
        return np.array([part.predict(X) for part in self.parts.values()])

    def joined(self, members: np.ndarray) -> np.ndarray:
        evidence = np.tensordot(self.weights, _evidence(members, self.shares), axes=1)
        return softmax(np.log(self.shares) + evidence, axis=1)

    def swapped(self, X: pd.DataFrame, donors: pd.DataFrame) -> Iterator[np.ndarray]:
        """Each part has one member."""
        each = (part.swapped(X, donors) for part in self.parts.values())
        return map(np.concatenate, zip(*each, strict=True))

    def reasons(self, row: pd.DataFrame, event: int) -> Explanation:
        """The members' reasons, by their weights.

        These add up to a plain mean of probabilities. What pooling adds to that mean is shared
        among the reasons by their size.
        """
        found = [part.explain(row, event) for part in self.parts.values()]
        names = list(found[0].effects)
        table = [[of.start, of.unknown, *(of.effects[name] for name in names)] for of in found]
        start, *steps = np.average(table, axis=0, weights=np.add(self.weights, _TINY))
        chance = float(self.predict(row)[0, event])
        if not names or np.abs(steps).sum() < _TINY:
            return Explanation(chance, dict.fromkeys(names, 0.0))
        unknown, *effects = adding_up_to(chance - start, steps)
        return Explanation(float(start), dict(zip(names, effects, strict=True)), unknown)

    def check(self) -> None:
        for part in self.parts.values():
            part.check()

    @model_validator(mode="after")
    def _has_a_weight_for_each_part(self) -> Self:
        if len(self.weights) != len(self.parts):
            raise ValueError("the weights do not fit the members")
        return self


class CombinedModel(Pooled):
    additive: AdditiveModel
    trees: TreesModel
    networks: BinnedNetworks | None

    @property
    def parts(self) -> dict[str, FittedClassifier]:
        parts = {
            Additive.title: self.additive,
            TunedBoosting.title: self.trees,
            AveragedK2Classifier.title: self.networks,
        }
        return {title: part for title, part in parts.items() if part is not None}


class Combined(Classifier[CombinedModel]):
    title = "Combined model"
    stored = CombinedModel
    contains = Additive

    def learn(self, sample: Sample) -> CombinedModel:
        design = CompletedSample.of(sample, self.random_state)
        additive = AdditiveFit(design).tested
        # The additive model has the simple effects, so the trees look for interactions.
        trees = Boosting(design, deep_shape(len(sample.y))).tested()
        networks = tested_networks(sample, design)
        tested = [member.probabilities for member in (additive, trees, networks) if member]
        shares = class_shares(sample.y, sample.n_classes)
        return CombinedModel(
            additive=additive.model,
            trees=trees.model,
            networks=networks.model if networks else None,
            weights=tuple(best_weights(tested, design.tested_y, shares, design.worth)),
            shares=shares,
        )

    def methods(self) -> list[str]:
        sentences = [
            "The combined model was a weighted sum of the log-probabilities of three members: an "
            "additive model of shrunk smooth curves, gradient-boosted trees, and averaged "
            "class-first K2 networks with numbers cut into "
            f"{listing(map(str, BINS))} bins. The number of trees and the weights were chosen by "
            f"log-loss in {INNER_FOLDS} inner folds, and the weights were shrunk toward equal.",
            BLANKS_METHOD + " The networks took a blank as unknown.",
        ]
        if hasattr(self, "model_") and self.model_.networks is None:
            sentences.append(WITHOUT_NETWORKS)
        return sentences


def best_weights(
    tested: Sequence[np.ndarray],
    y: np.ndarray,
    shares: np.ndarray,
    worth: ArrayLike = 1,
    centre: ArrayLike | None = None,
) -> np.ndarray:
    """The most probable weights, given each member's held-out (rows, classes) probabilities.

    Each row counts as its ``worth`` of a patient. The prior's ``centre`` is equal weights.
    """
    members, classes = len(tested), len(shares)
    return softmax_weights(
        _evidence(tested, shares),
        np.indices((members, classes))[0],
        np.eye(classes)[y] * np.reshape(worth, (-1, 1)),
        centre=np.full(members, 1 / members) if centre is None else np.asarray(centre),
        precision=np.eye(members) / _WEIGHT_SD**2,
        offset=np.log(shares),
        non_negative=np.ones(members, bool),
    )


def _evidence(members: ArrayLike, shares: np.ndarray) -> np.ndarray:
    """(members, rows, classes): what each member's log-probabilities add to the base rate's."""
    return floored_logs(members, _SMALLEST) - np.log(shares)
