"""How good the held-out estimates and intervals are."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

from core.data.folds import splits
from core.data.resamples import Resamples, ratio
from core.evaluation.estimate import Estimate
from core.evaluation.held_out import BASE_RATE, LINEAR, MODEL, HeldOut
from core.outcomes.number.outcome import r2_draws
from core.studies.bone.divergence import jensen_shannon
from core.studies.bone.model.blend import Blend
from core.studies.bone.model.ensemble import INNER_FOLDS, OUTER_FOLDS
from core.studies.bone.model.forecast import calibrate, forecast
from core.studies.bone.model.methods import RIDGE_PENALTIES
from core.studies.bone.model.replicates import Replicates, as_design, material_folds
from core.studies.bone.model.spread import COVERAGE, Bounds, variance_losses
from core.views.verdict import verdict, yardstick_methods

PAPER = "paper"


@dataclass(frozen=True, eq=False)
class Agreement:
    """Measured values against each rectangle's estimated mean and, if there is one, SD."""

    data: Replicates
    means: np.ndarray
    sds: np.ndarray | None
    seed: int

    @classmethod
    def of_ensemble(cls, data: Replicates, estimates: np.ndarray, seed: int) -> "Agreement":
        """The paper's way, from estimates of shape (rectangles, sub-datasets)."""
        return cls(data, estimates.mean(axis=1), estimates.std(axis=1, ddof=1), seed)

    @cached_property
    def divergences(self) -> np.ndarray:
        if self.sds is None:
            return np.full(len(self.means), np.nan)
        return np.array(
            list(map(jensen_shannon, self.data.means, self.data.sds, self.means, self.sds))
        )

    @cached_property
    def resamples(self) -> Resamples:
        return Resamples.of(self.data.material, self.seed)

    def mean_of(self, values: np.ndarray, weights: np.ndarray | float = 1) -> Estimate:
        """The mean of a value of each rectangle, with its interval from resampling materials."""
        both = np.column_stack([weights * values, weights * np.ones(len(values))])
        return Estimate.from_draws(ratio(*self.resamples.sums(both).T))

    @cached_property
    def r2(self) -> Estimate:
        measured = self.data.means
        return Estimate.from_draws(r2_draws(measured, (measured - self.means) ** 2, self.resamples))

    @cached_property
    def js(self) -> Estimate:
        return self.mean_of(self.divergences)


@dataclass(frozen=True, kw_only=True, eq=False)
class BoneHeldOut(HeldOut):
    """Its rows are rectangles. It adds what their replicates show."""

    agreements: Mapping[str, Agreement]
    interval: np.ndarray  # (2, rectangles)
    estimates: np.ndarray  # (rectangles, sub-datasets), by the paper's ensemble
    sd: np.ndarray  # predicted, between replicates
    pooled_sd: np.ndarray

    @property
    def model(self) -> Agreement:
        return self.agreements[MODEL]

    @property
    def paper(self) -> Agreement:
        return self.agreements[PAPER]

    @property
    def paper_band(self) -> np.ndarray:
        """The 90% band that the spread of the estimates would give."""
        return self.paper.means + np.array([[-1.645], [1.645]]) * self.paper.sds

    def coverage(self, band: np.ndarray, among: np.ndarray | bool = True) -> Estimate:
        data = self.model.data
        inside = (band[0, data.owner] <= data.values) & (data.values <= band[1, data.owner])
        shares = np.bincount(data.owner, inside) / data.counts
        return self.model.mean_of(shares, np.where(among, data.counts, 0))

    @property
    def tested_on(self) -> tuple[np.ndarray, ...]:
        data = self.model.data
        return data.values, data.owner, data.material

    def sd_against_pooling(self) -> Estimate:
        """Below zero when the predicted SDs fit held-out replicates better than one pooled SD."""
        data = self.model.data
        gain = variance_losses(data.variances, self.sd**2) - variance_losses(
            data.variances, self.pooled_sd**2
        )
        if not data.replicates_differ:
            return Estimate(None, None, None)
        freedom = np.where(np.isfinite(gain), data.counts - 1, 0)
        return self.model.mean_of(np.nan_to_num(gain), freedom)

    def scores(self) -> dict[str, dict[str, Estimate]]:
        scores = super().scores()
        scores[PAPER]["js"] = self.paper.js
        scores[MODEL] |= {
            "js": self.model.js,
            "coverage": self.coverage(self.interval),
            "paper_coverage": self.coverage(self.paper_band),
        }
        return scores

    def verdict(self) -> str:
        against_mean = self.difference(MODEL, BASE_RATE)
        text = verdict(
            "On held-out materials, the model",
            against_mean,
            "always answering the mean",
            f"r² {self.model.r2:.2f}".replace(" (", ", 95% interval ").removesuffix(")"),
            advice="It should not be used to choose a material.",
            against_linear=self.difference(MODEL, LINEAR),
            linear=f"ridge regression (r² {self.agreements[LINEAR].r2.value:.2f})",
        )
        if not against_mean.is_below_zero:
            return text
        held = self.coverage(self.interval).value
        return f"{text} Its {COVERAGE:.0%} interval held {held:.0%} of the measurements."

    def methods(self) -> list[str]:
        return [
            f"Quality was measured by double cross-validation, with {OUTER_FOLDS} outer and "
            f"{INNER_FOLDS} inner folds split by material. "
            + yardstick_methods(
                "the training mean", "a ridge regression", "squared error", "materials"
            )
        ]


def assess_fold(
    blend: Blend, inner_of_ensemble: np.ndarray, bounds: Bounds, new: pd.DataFrame
) -> pd.DataFrame:
    """The forecast and the yardsticks for the ``new`` predictors."""
    spread = calibrate(blend, inner_of_ensemble, bounds)
    return forecast(blend, spread, new).assign(
        pooled_sd=np.sqrt(spread.pooled or np.nan),
        **{BASE_RATE: blend.data.means.mean(), LINEAR: ridge_yardstick(blend, as_design(new))},
    )


def ridge_yardstick(blend: Blend, new: np.ndarray) -> np.ndarray:
    """On the model's own fills. They are expected values, which a line cannot tell from others."""
    material = blend.data.material
    if len(np.unique(material)) == len(material):
        ridge = RidgeCV(RIDGE_PENALTIES)  # leaves out one row, and so one material, in closed form
    else:
        inner = splits(material_folds(material, INNER_FOLDS, seed=blend.seed))
        ridge = RidgeCV(RIDGE_PENALTIES, scoring="neg_mean_squared_error", cv=inner)
    ridge.fit(blend.filler.rows_, blend.data.means)
    return np.asarray(ridge.predict(blend.filler.transform(new)))
