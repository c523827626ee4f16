"""Gradient boosting, for any loss: trees are added for as long as held-out rows gain by them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Protocol

import numpy as np

from core.learners.forest import Forest
from core.learners.growing import MOST_NODES, NODE, Ground, grow_tree


@dataclass(frozen=True)
class Shape:
    depth: int
    share: float  # of the inputs, that a split may choose from
    fewest: int  # rows in a leaf
    ridge: float = 1  # on a leaf's value


@dataclass(frozen=True)
class Stopping:
    """After ``rounds``, or when ``patience`` rounds have not lowered the loss by ``tolerance``."""

    rounds: int
    patience: int
    tolerance: float


class Loss(Protocol):
    def baseline(self, rows: np.ndarray) -> np.ndarray:
        """(outputs,): the best scores for these rows, if all must have the same."""

    def at(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(outputs, rows) scores -> each row's loss, and its slopes and curvatures in them."""


class Booster:
    """Trees of one shape on one design. The outcome has no part in its bins."""

    def __init__(self, design: np.ndarray, shape: Shape, rate: float, seed: int) -> None:
        self.shape, self.rate, self.seed = shape, rate, seed
        bins = int(np.clip(len(design) // 10, 63, 255))
        cuts = [_cuts(column, bins) for column in design.T]
        self.widths = np.array([len(own) + 1 for own in cuts])
        self.cuts = np.zeros((len(cuts), bins))
        self.binned = np.empty(design.shape, np.uint8)
        for at, own in enumerate(cuts):
            self.cuts[at, : len(own)] = own
            self.binned[:, at] = np.searchsorted(own, design[:, at])

    def tried(
        self, trials: Sequence[tuple[Loss, np.ndarray, np.ndarray]], stopping: Stopping
    ) -> tuple[tuple[Forest, ...], float]:
        """A forest for each loss, training rows and held-out rows; and their mean held-out loss.

        They are cut to the number of rounds at which that is least.
        """
        growths, curves = [], []
        for loss, train, test in trials:
            growth, curve = _Growth(self, loss, train, stopping.rounds), []
            for losses in growth.stages():
                curve.append(losses[test].mean())
                before, *since = curve[-1 - stopping.patience :]
                if len(since) == stopping.patience and min(since) >= before - stopping.tolerance:
                    break
            growths.append(growth)
            curves.append(curve[1:])
        longest = max(map(len, curves))
        means = np.mean([np.pad(of, (0, longest - len(of)), "edge") for of in curves], axis=0)
        return tuple(own.forest(1 + int(means.argmin())) for own in growths), float(means.min())

    def grown(self, loss: Loss, rounds: int) -> Forest:
        """On all the rows."""
        growth = _Growth(self, loss, np.arange(len(self.binned)), rounds)
        for _ in growth.stages():
            pass
        return growth.forest(rounds)


class _Growth:
    def __init__(self, booster: Booster, loss: Loss, train: np.ndarray, rounds: int) -> None:
        self.booster, self.loss, self.rounds = booster, loss, rounds
        self.baseline = loss.baseline(train)
        self.roots = [0]  # and where the next tree would begin
        shape, inputs = booster.shape, len(booster.widths)
        self.offered = ceil(shape.share * inputs)
        self.ground = Ground(
            binned=booster.binned,
            widths=booster.widths,
            train=train.astype(np.uint32),
            depth=shape.depth,
            fewest=shape.fewest,
            ridge=float(shape.ridge),
            rate=float(booster.rate),
            nodes=np.zeros(rounds * len(self.baseline) * MOST_NODES, NODE),
            rows=np.empty((2, len(train)), np.uint32),
            inputs=np.arange(inputs, dtype=np.uint32),
            sums=np.zeros((self.offered, booster.widths.max(), 3)),
        )

    def stages(self) -> Iterator[np.ndarray]:
        """Every row's loss: at the baseline, and after each round."""
        random, ground = np.random.default_rng(self.booster.seed), self.ground
        scores = np.repeat(self.baseline[:, None], len(ground.binned), axis=1)
        nodes = min(2 ** (ground.depth + 1), MOST_NODES)
        losses, slopes, curvatures = self.loss.at(scores)
        yield losses
        for _ in range(self.rounds):
            dice = random.random((len(scores), nodes, self.offered))
            for of_output in zip(slopes, curvatures, dice, scores, strict=True):
                self.roots.append(grow_tree(ground, self.roots[-1], *of_output))
            losses, slopes, curvatures = self.loss.at(scores)
            yield losses

    def forest(self, rounds: int) -> Forest:
        """Of its first ``rounds``, or as many as it has."""
        *roots, end = self.roots[: 1 + rounds * len(self.baseline)]
        nodes = self.ground.nodes[:end]
        is_split = nodes["child"] > 0
        first = np.where(is_split, nodes["child"], np.arange(end))
        return Forest(
            roots=np.reshape(roots, (-1, len(self.baseline))),
            feature=nodes["feature"] * is_split,
            threshold=np.where(is_split, self.booster.cuts[nodes["feature"], nodes["bin"]], 0),
            children=np.column_stack([first, first + is_split]),
            value=nodes["value"].copy(),
            baseline=self.baseline,
            depth=int(nodes["depth"].max()),
        )


def _cuts(column: np.ndarray, bins: int) -> np.ndarray:
    """Between its values, or at its quantiles if it has more values than bins."""
    column = np.sort(column)  # NumPy's quantiles would sort it again
    distinct = column[np.r_[True, column[1:] > column[:-1]]]
    if len(distinct) <= bins:
        return np.asarray(distinct[:-1] + distinct[1:]) / 2
    places = np.arange(1, bins) * len(column)
    return np.unique((column[(places - 1) // bins] + column[places // bins]) / 2)
