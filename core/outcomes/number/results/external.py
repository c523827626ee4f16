"""What the external validation of a number says, on a page and in its report."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from core.analysis.external import ExternalSections, recalibration_blocks, slope_fault
from core.data.outcome import IN_UNIT
from core.data.resamples import ratio
from core.evaluation.estimate import Estimate
from core.evaluation.held_out import MODEL, HeldOut
from core.execution.runner import Runner
from core.messages.wording import amount
from core.outcomes.number.outcome import MEAN
from core.outcomes.number.results.account import MEASURES, number_account
from core.outcomes.number.results.agreement import (
    bland_altman_chart,
    coverage_chart,
    estimates,
    rectangles_by_band,
)
from core.outcomes.number.results.headline import headline_blocks
from core.outcomes.number.saved.describe import usual_prediction
from core.outcomes.number.saved.model import SavedRegression
from core.outcomes.number.saved.recalibrate import recalibrate, why_not_recalibrate
from core.storage.validations import Figure
from core.views.blocks import Block, KeyFigures, Listing, Row, Section, Tab, Text
from core.views.quality import interval_methods, models_compared
from core.views.report.account import Account
from core.views.report.document import Passage
from core.views.report.prose import with_interval

_COMPARED = ("r2", "mae", "coverage")
_BIAS_OFF = 0.25  # of the measurements' standard deviation


class NumberExternalSections(ExternalSections[SavedRegression]):
    usual_name = "mean"

    def as_if_held_out(self) -> list[Text | KeyFigures]:
        held_out = self.external.held_out
        bias, slope = calibration(held_out)
        text = (
            f"Bias, the estimate minus the measurement: "
            f"{self.external.model.with_unit(f'{bias:+{IN_UNIT}}')}, ideally 0. Calibration slope: "
            f"{slope:.2f}, ideally 1, and lower when the estimates are too extreme."
        )
        return [*headline_blocks(held_out), Text(text)]

    def miscalibration(self) -> str:
        held_out = self.external.held_out
        bias, slope = calibration(held_out)
        size = abs(bias.value or 0)
        if (bias.is_above_zero or bias.is_below_zero) and size > _BIAS_OFF * held_out.y.std():
            return (
                f"The model's estimates are too {'high' if bias.is_above_zero else 'low'} here, by "
                f"{self.external.model.with_unit(amount(size))} on average."
            )
        return slope_fault("estimates", slope)

    def usual_among(self, targets: np.ndarray) -> np.ndarray:
        return usual_prediction(targets)

    def estimates(self) -> dict[str, Estimate]:
        bias, slope = calibration(self.external.held_out)
        return super().estimates() | {"bias": bias, "calibration_slope": slope}

    def summary(self) -> dict[str, object]:
        return super().summary() | {
            "beats_own_mean": self.against_usual_here().is_below_zero,
            "unit": self.external.model.quantity.unit,
        }

    def main_figures(self) -> list[Figure]:
        model, own = self.external.model, self.estimates()
        measures, unit = model.outcome.measures, model.quantity.unit
        compared = (
            Figure(
                title=measures[key].title,
                estimate=own[key],
                spec=measures[key].spec,
                unit=unit if key == "mae" else "",
            )
            for key in _COMPARED
        )
        return [
            *compared,
            Figure(title="Bias", estimate=own["bias"], spec=f"+{IN_UNIT}", unit=unit),
            Figure(title="Calibration slope", estimate=own["calibration_slope"]),
        ]

    def tabs(self) -> list[Tab]:
        held_out = self.external.held_out
        return [
            Section("Measured against estimated", lambda: _agreement(held_out)),
            Section("Against the mean", self._against_the_means),
            Section("Against development", self._beside_development),
        ]

    def _against_the_means(self) -> list[Block]:
        text = (
            "Against giving everyone this file's own mean and spread, the model's difference in "
            f"quantile loss is {self.against_usual_here():+{IN_UNIT}}. Below zero is better."
        )
        return [*models_compared(self.external.held_out), Text(text)]

    def _beside_development(self) -> list[Block]:
        model, held_out = self.external.model, self.external.held_out
        measures = {key: model.outcome.measures[key] for key in _COMPARED}

        def column(patients: int, mean: float, scores: Mapping[str, Estimate]) -> list[object]:
            cells = (scores[key].cell(own.spec) for key, own in measures.items())
            return [patients, model.with_unit(amount(mean)), *cells]

        frame = pd.DataFrame(
            {
                "Figure": ["Patients", "Mean value", *(own.title for own in measures.values())],
                "Here": column(held_out.patients(), held_out.y.mean(), held_out.scores()[MODEL]),
                "In development": column(model.patients, model.usual[MEAN], model.held_out[MODEL]),
            }
        )
        caption = "Development's figures are the held-out ones. Its mean was saved rounded."
        return [Listing("The patients and the model's quality", frame, caption)]

    def methods(self) -> str:
        return (
            f"{interval_methods(self.external.held_out)} {MEASURES} The quantile loss was set "
            "against that of the training patients' quantiles and of this file's own. The "
            "calibration slope was that of the least-squares line of the measurement on the "
            "predicted mean."
        )

    def account(self) -> Account:
        external = self.external
        bias, slope = calibration(external.held_out)
        text = (
            f"The calibration slope was {with_interval(slope, '.2f')}, and the bias "
            f"{external.model.with_unit(with_interval(bias, f'+{IN_UNIT}'))}."
        )
        analysis = [Passage("Evaluation", [self.methods()])]
        account = number_account(external.held_out, external.cohort, analysis)
        compared = Passage("Calibration", [text], self._beside_development())
        return replace(
            account,
            key_results=f"{account.key_results} {text}",
            findings=[*account.findings, compared],
            limits=[self.miscalibration(), *account.limits],
        )

    def why_not_recalibrate(self) -> str:
        return why_not_recalibrate(self.external)

    def recalibrate(self, runner: Runner) -> tuple[SavedRegression, list[Block]]:
        model, after = recalibrate(self.external, runner)
        return model, recalibration_blocks(after, "predictions", rectangles_by_band(after))


def calibration(held_out: HeldOut) -> tuple[Estimate, Estimate]:
    """The bias and the slope."""
    x, y = (values - held_out.y.mean() for values in (estimates(held_out), held_out.y))
    of_x, of_y, square, product = held_out.resamples.means(np.column_stack([x, y, x * x, x * y])).T
    variance = square - of_x**2
    variance[variance <= 1e-9 * square] = 0  # equal estimates have no slope
    slope = ratio(product - of_x * of_y, variance)
    return Estimate.from_draws(of_x - of_y), Estimate.from_draws(slope)


def _agreement(held_out: HeldOut) -> list[Block]:
    charts = Row([coverage_chart(held_out), bland_altman_chart(held_out)])
    return [*rectangles_by_band(held_out), charts]
