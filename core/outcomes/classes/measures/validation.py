"""One model's risks of one class against the rest, as a clinical journal asks to see them."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from core.data.outcome import SHARE, Measure
from core.data.resamples import Resamples, ratio
from core.evaluation.estimate import Band, Estimate, widened
from core.evaluation.held_out import BASE_RATE, MODEL, HeldOut
from core.evaluation.luck import Luck
from core.learners.fitted import as_chances
from core.learners.losses import log_losses
from core.outcomes.classes import ranking as metrics
from core.outcomes.classes.measures.diagnostic import TwoByTwo
from core.outcomes.classes.measures.reliability import Reliability
from core.outcomes.classes.outcome import Classes

THRESHOLDS = np.arange(1, 100) / 100
_ODDS = THRESHOLDS / (1 - THRESHOLDS)
MEASURES = {
    "auc": Classes.measures["auc"],
    "brier": Measure("Brier score", SHARE),
    "log_loss": Classes.measures["log_loss"],
}


@dataclass(frozen=True)
class Subgroup:
    auc: Estimate
    observed_over_expected: Estimate
    excess_loss: Estimate  # over the base rate's


@dataclass(frozen=True, eq=False)
class Validation:
    """A patient counts once, with each repeat's prediction at an equal share of that weight."""

    held_out: HeldOut
    event: int
    model: str = MODEL

    @classmethod
    def of(cls, held_out: HeldOut, event: int, model: str = MODEL) -> "Validation":
        """The same object each time, so that nothing is worked out twice."""
        return held_out.memo.of(("validation", event, model), partial(cls, held_out, event, model))

    @cached_property
    def events(self) -> np.ndarray:
        return np.asarray(self.held_out.y == self.event)

    @property
    def risks(self) -> np.ndarray:
        """(repeats, rows)."""
        return self.held_out.predictions[self.model][..., self.event]

    @property
    def weights(self) -> np.ndarray:
        return self.held_out.resamples.weights

    @property
    def share(self) -> float:
        """Of the patients that have the event."""
        return float(ratio(self.weights @ self.events, self.weights.sum()))

    @property
    def usual_threshold(self) -> float:
        """The event's share, to two digits: a patient above it is at more than usual risk."""
        share = self.share
        return float(f"{share:.2g}") if share <= 0.5 else round(1 - float(f"{1 - share:.2g}"), 12)

    @cached_property
    def score_draws(self) -> dict[str, np.ndarray]:
        squares = ((self.risks - self.events) ** 2).mean(axis=0)
        brier, loss = self.held_out.resamples.means(np.column_stack([squares, self._losses])).T
        auc = self.held_out.draws[self.model]["auc_by_class"][self.event]
        return {"auc": auc, "brier": brier, "log_loss": loss}

    def score(self, metric: str) -> Estimate:
        return self.held_out.luck.estimate(self.score_draws[metric], MEASURES[metric], self.model)

    def difference(self, other: "Validation", metric: str) -> Estimate:
        draws = self.score_draws[metric] - other.score_draws[metric]
        # One that is kept from a preview knows only the models that had been tested by then.
        luck = Luck(
            self.held_out.outcome, {**self.held_out.luck.probed, **other.held_out.luck.probed}
        )
        return luck.estimate(draws, MEASURES[metric], self.model, other.model)

    @cached_property
    def reliability(self) -> Reliability:
        return Reliability(self.held_out.resamples, self.risks, self.events, self._rank_inflation)

    @property
    def calibration(self) -> tuple[Estimate, Estimate]:
        """The slope, and the intercept with the slope held at one."""
        slope, intercept = self.reliability.line
        return self._outcomes_slope or slope, intercept

    @cached_property
    def _outcomes_slope(self) -> Estimate | None:
        held_out = self.held_out
        assert isinstance(held_out.outcome, Classes)
        if self.event != held_out.outcome.event_class:
            return None
        draws = held_out.outcome.slope_draws(held_out.targets, self.risks, held_out.resamples)
        return None if draws is None else Estimate.from_draws(widened(draws, self._rank_inflation))

    @cached_property
    def scaled_brier(self) -> Estimate:
        """The share that it removes of the Brier score of giving everyone these patients' risk."""
        share = self.held_out.resamples.mean(self.events.astype(float))
        return Estimate.from_draws(1 - ratio(self.score_draws["brier"], share * (1 - share)))

    @cached_property
    def roc(self) -> Band:
        draws = metrics.roc(self._for_curves, self.risks, self.events, self.held_out.folds)
        return Band.from_draws(widened(draws, self._rank_inflation, SHARE))

    def at(self, threshold: float) -> TwoByTwo:
        """A risk at or above the threshold is positive."""
        return TwoByTwo.of(
            self.risks >= threshold,
            self.events,
            self.held_out.resamples.weights,
            self.held_out.patients(),
        )

    @cached_property
    def sensitivity(self) -> Band:
        """At each of the THRESHOLDS, as are the next three."""
        return Band.from_draws(ratio(self._positives[0, :, 1:], self._positives[0, :, :1]))

    @cached_property
    def specificity(self) -> Band:
        return Band.from_draws(1 - ratio(self._positives[1, :, 1:], self._positives[1, :, :1]))

    @cached_property
    def net_benefit(self) -> Band:
        found, needless = self._positives[..., 1:] / self._positives[..., :1].sum(axis=0)
        return Band.from_draws(found - needless * _ODDS)

    @property
    def net_benefit_of_all(self) -> np.ndarray:
        share = self.share
        return np.asarray(share - (1 - share) * _ODDS)

    @cached_property
    def observed_over_expected(self) -> Estimate:
        return self._observed_over_expected(np.ones(len(self.events), bool))

    def work_out(self) -> None:
        """All that the curves need, so that drawing them is quick."""
        _ = self.score_draws, self.roc, self.net_benefit
        if self.model == MODEL:
            _ = self.sensitivity, self.specificity, self.calibration
            _ = self.reliability.curve, self.reliability.groups

    def subgroup(self, rows: np.ndarray) -> Subgroup:
        resamples, luck = self.held_out.resamples_among(rows), self.held_out.luck
        excess = self._losses - Validation.of(self.held_out, self.event, BASE_RATE)._losses
        aucs = metrics.fold_aucs(
            resamples, self.risks[:, rows], self.events[rows], self.held_out.folds[:, rows]
        )
        return Subgroup(
            luck.estimate(metrics.mean_of_known(aucs), MEASURES["auc"], self.model),
            self._observed_over_expected(rows),
            luck.estimate(
                resamples.mean(excess[rows]), MEASURES["log_loss"], self.model, BASE_RATE
            ),
        )

    def _observed_over_expected(self, rows: np.ndarray) -> Estimate:
        resamples = self.held_out.resamples_among(rows)
        observed = resamples.mean(self.events[rows].astype(float))
        expected = replace(resamples, row_weights=None).mean(self.risks[:, rows].mean(axis=0))
        return Estimate.from_draws(ratio(observed, expected))

    @property
    def _rank_inflation(self) -> float:
        return self.held_out.luck.inflation(self.model, of_ranks=True)

    @property
    def _for_curves(self) -> Resamples:
        """Only the chosen model's curves are drawn with a band."""
        resamples = self.held_out.resamples
        return resamples if self.model == MODEL else resamples.as_they_are

    @cached_property
    def _losses(self) -> np.ndarray:
        return np.asarray(log_losses(as_chances(self.risks), self.events.astype(int)).mean(axis=0))

    @cached_property
    def _positives(self) -> np.ndarray:
        """([events, others], draws, 1 + THRESHOLDS): the rows at or above zero, and then each."""
        bins = np.digitize(self.risks, THRESHOLDS)
        counts = self._for_curves.counts(bins, len(THRESHOLDS) + 1, self.events)
        return np.asarray(counts[..., ::-1].cumsum(axis=-1)[..., ::-1])
