"""The paper's neural network, and our blend of networks with logistic regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import expit

from core.data.records import Array
from core.learners.blanks import borrowed
from core.learners.classifier import Classifier, Sample
from core.learners.coding import Coding
from core.learners.design_model import DesignModel
from core.learners.fitted import as_chances
from core.learners.gaussian import Gaussian
from core.learners.linear import Logistic, best_strength
from core.learners.neural.layers import Layers, log_odds
from core.learners.neural.training import Recipe, train
from core.learners.paths import Paths
from core.learners.recalibration import slope_and_intercept
from core.messages.wording import count

WIDTH = 64
MEMBERS = 5
PAPER_DEPTHS = range(5)
_SHARES = np.linspace(0, 1, 11)
_SLOPE_PRIOR = 1 / 0.2**2  # the precision of a calibration slope of 1 ± 0.2
_ARCHITECTURE = (
    f"hidden layers of {WIDTH} ReLU units, a residual layer and a two-unit output, trained in "
    "PyTorch with Adam until the loss on validation rows stopped falling"
)


def paper_recipe(depth: int) -> Recipe:
    """Our copy of the paper gives no widths or training, so these are ours."""
    return Recipe(hidden=(WIDTH,) * depth, learning_rate=1e-3 if depth else 1e-2)


def our_recipe(depth: int, rows: int) -> Recipe:
    return Recipe(
        hidden=(WIDTH,) * depth,
        batch=int(np.clip(rows // 16, 32, 1024)),
        learning_rate=3e-3,
        weight_decay=1.0,
        dropout=0.2,
        patience=8,
    )


def depth_label(depth: int) -> str:
    return count(depth, "hidden layer") if depth else "No hidden layer (logistic)"


class NeuralModel(DesignModel):
    """Each member's log-odds of the second class is its network's plus its own linear term."""

    layers: tuple[tuple[Array, Array], ...]
    linear: Array  # (members, 1 + inputs), the intercept first

    def of_design(self, design: np.ndarray) -> np.ndarray:
        return as_chances(_risks(list(self.layers), self.linear, design))

    def risks_along(self, paths: Paths, event: int) -> np.ndarray:
        """The members share out the paths, which is about as exact as each taking all."""
        shares = paths.in_single_precision().split(len(self.linear))
        risks = np.vstack([own.through(partial(self._alone, at)) for at, own in enumerate(shares)])
        return risks if event else 1 - risks

    def _alone(self, member: int, design: np.ndarray) -> np.ndarray:
        """One member's risks, in single precision, which is twice as quick."""

        def own(array: np.ndarray) -> np.ndarray:
            return array[member, None].astype(np.float32)

        layers = [(own(weights), own(bias)) for weights, bias in self.layers]
        return _risks(layers, own(self.linear), design)[0]


@dataclass(kw_only=True, eq=False, repr=False)
class PaperNetwork(Classifier[NeuralModel]):
    """One network on inputs scaled to 0-1, with -1 for a blank, stopped on a fifth of the rows."""

    title = "Neural network with −1 for a blank"
    stored = NeuralModel
    takes_many_classes = False
    is_anchored = False

    depth: Annotated[int, Field(ge=0, le=4, title="Hidden layers of the single network")] = 3

    def learn(self, sample: Sample) -> NeuralModel:
        coding = Coding.fit(sample.X, "paper")
        design = coding.transform(sample.X)
        split = sample.splits(MEMBERS, self.random_state)[:1]
        trained = train(paper_recipe(self.depth), design, sample.y, split, seed=self.random_state)
        return NeuralModel(
            coding=coding,
            gaussian=Gaussian.fit(design),
            layers=_in_double(trained.best),
            linear=np.zeros((1, 1 + design.shape[1])),
        )

    @property
    def variant(self) -> str:
        return depth_label(self.depth).lower()

    def methods(self) -> list[str]:
        return [
            f"The single network has {_ARCHITECTURE}. Its inputs were scaled to 0–1, with −1 for "
            "a blank, so it can draw on whether a value was recorded."
        ]


@dataclass(kw_only=True, eq=False, repr=False)
class BlendedNetworks(Classifier[NeuralModel]):
    """Five networks, one for each inner fold, blended with logistic regression and recalibrated.

    Depth, stopping, the networks' share and the calibration all come from the inner held-out rows.
    """

    title = "Networks blended with logistic regression"
    stored = NeuralModel
    takes_many_classes = False

    depths: Sequence[int] = (1, 2, 3)

    def learn(self, sample: Sample) -> NeuralModel:
        coding = Coding.fit(sample.X, "robust")
        values = coding.transform(sample.X)
        gaussian = Gaussian.fit(values, self.random_state)
        expected = gaussian.fill(values)
        drawn = borrowed(values, coding.owners, gaussian, self.random_state)
        inner = sample.splits(MEMBERS, self.random_state)
        recipes = [our_recipe(depth, len(drawn)) for depth in self.depths]
        trained = [train(it, drawn, sample.y, inner, seed=self.random_state) for it in recipes]
        networks = min(trained, key=lambda training: training.best_loss)
        strength = best_strength(expected, sample, self.random_state)
        regressions = [Logistic(expected[rows], sample.y[rows], 2) for rows, _ in inner]
        linear = np.array([fit.refit(strength).weights[:, -1] for fit in regressions])

        of_networks = log_odds(networks.best, expected)
        of_linear = linear[:, :1] + linear[:, 1:] @ expected.T
        member = np.zeros(len(expected), int)  # the one that did not see the row
        for at, (_, rows) in enumerate(inner):
            member[rows] = at
        unseen = member, np.arange(len(member))
        blends = np.outer(_SHARES, of_networks[unseen]) + np.outer(1 - _SHARES, of_linear[unseen])
        best = np.logaddexp(0, blends * (1 - 2 * sample.y)).mean(axis=1).argmin()
        share = float(_SHARES[best])
        slope, intercept = _recalibration(blends[best], sample.y)
        self.depth_ = len(networks.recipe.hidden)
        self.network_share_ = share

        *hidden, (weights, bias) = networks.best
        output = weights * slope * share, bias * slope * share
        linear = linear * slope * (1 - share)
        linear[:, 0] += intercept
        return NeuralModel(
            coding=coding,
            gaussian=gaussian,
            layers=_in_double([*hidden, output]),
            linear=linear,
        )

    def methods(self) -> list[str]:
        paragraph = (
            f"The blend averages {MEMBERS} networks, one for each inner fold, on standardised "
            f"inputs. Each has {_ARCHITECTURE}, with dropout and weight decay. Their depth, their "
            "share beside logistic regression and a recalibration were chosen on the inner "
            "held-out rows. In training, a blank borrowed the recorded value of a similar "
            "patient. In prediction it is averaged over, given the patient's other values."
        )
        if hasattr(self, "model_"):
            paragraph += (
                f" On all rows it chose {count(self.depth_, 'hidden layer')}, and a share of "
                f"{self.network_share_:.0%} for the networks."
            )
        return [paragraph]


def _risks(layers: Layers, linear: np.ndarray, design: np.ndarray) -> np.ndarray:
    """(members, rows), of the second class."""
    return expit(log_odds(layers, design) + linear[:, :1] + linear[:, 1:] @ design.T)


def _in_double(layers: Layers) -> tuple[tuple[np.ndarray, np.ndarray], ...]:
    return tuple((weights.astype(float), bias.astype(float)) for weights, bias in layers)


def _recalibration(odds: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Slope and intercept. On few rows the slope is mostly chance, so it is drawn toward one."""
    ones = np.ones((1, len(odds)))
    variances = expit(odds) * (1 - expit(odds))
    information = float(np.cov(odds, aweights=variances + 1e-9, ddof=0) * variances.sum())
    found = np.nan_to_num(slope_and_intercept(ones, odds, y == 1)[0, 0], nan=1)
    slope = np.clip((information * found + _SLOPE_PRIOR) / (information + _SLOPE_PRIOR), 0, 2)
    intercept = np.nan_to_num(slope_and_intercept(ones, slope * odds, y == 1)[0, 1])
    return float(slope), float(intercept)
