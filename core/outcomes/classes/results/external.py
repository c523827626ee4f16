"""What a classifier's external validation says, on a page and in its report."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from core.analysis.external import ExternalSections, recalibration_blocks
from core.data.rare import FEWEST_ALIKE
from core.evaluation.estimate import Estimate
from core.evaluation.held_out import MODEL, HeldOut
from core.execution.runner import Runner
from core.outcomes.classes.measures.diagnostic import Rehearsal
from core.outcomes.classes.measures.validation import THRESHOLDS, Validation
from core.outcomes.classes.naming import class_choice, class_name, words_for
from core.outcomes.classes.results.account import class_account
from core.outcomes.classes.results.headline import headline_blocks
from core.outcomes.classes.results.miscalibration import miscalibration
from core.outcomes.classes.results.quality import quality_blocks, quality_methods
from core.outcomes.classes.results.validation_figures import calibration_figure
from core.outcomes.classes.results.validation_sections import (
    curves_section,
    subgroups_section,
    threshold_tab,
)
from core.outcomes.classes.saved.describe import patients_known_by_class
from core.outcomes.classes.saved.model import SavedClassifier
from core.outcomes.classes.saved.recalibrate import recalibrate, why_not_recalibrate
from core.scoring.external import External
from core.storage.validations import Figure
from core.views.blocks import (
    Block,
    Chart,
    Group,
    KeyFigures,
    Listing,
    Row,
    Section,
    Tab,
    Text,
)
from core.views.report.account import Account
from core.views.report.document import Passage
from core.views.report.prose import with_interval

_FEWEST_EVENTS = 100
_COMPARED = ("c_index", "auc", "log_loss")
_FOR_A_PAPER = {
    "c_index": ("Harrell's C", 1),
    "auc": ("AUC", 1),
    "observed_over_expected": ("Observed over expected", 1),
    "calibration_slope": ("Calibration slope", 1),
    "calibration_intercept": ("Calibration intercept", 0),
    "brier": ("Brier score", 0),
    "scaled_brier": ("Scaled Brier score", 1),
}


class ClassExternalSections(ExternalSections[SavedClassifier]):
    def as_if_held_out(self) -> list[Text | KeyFigures]:
        return headline_blocks(self.external.held_out, self.external.cohort)

    def usual_among(self, targets: np.ndarray) -> np.ndarray:
        return self.external.model.base_rates_among(targets)

    def miscalibration(self) -> str:
        return miscalibration(self.external.held_out, self.external.cohort)

    def estimates(self) -> dict[str, Estimate]:
        """Calibration is that of the event, or else of the last class, against the rest."""
        event = class_choice(self.external.cohort).default
        validation = Validation.of(self.external.held_out, event)
        slope, intercept = validation.calibration
        return (
            {"brier": validation.score("brier")}
            | super().estimates()
            | {
                "scaled_brier": validation.scaled_brier,
                "observed_over_expected": validation.observed_over_expected,
                "calibration_slope": slope,
                "calibration_intercept": intercept,
            }
        )

    def summary(self) -> dict[str, object]:
        cohort = self.external.cohort
        event = class_choice(cohort).default
        benefits = Validation.of(self.external.held_out, event).net_benefit.value.tolist()
        return super().summary() | {
            "event": cohort.outcome.classes[event],
            "net_benefit": {f"{at:.2f}": own for at, own in zip(THRESHOLDS, benefits, strict=True)},
        }

    def main_figures(self) -> list[Figure]:
        cohort, estimates = self.external.cohort, self.estimates()
        keys = ["c_index", "auc"]
        if len(cohort.outcome.classes) == 2:  # or else calibration is that of one class alone
            keys += "observed_over_expected", "calibration_slope"
        return [
            Figure(title=_FOR_A_PAPER[key][0], estimate=estimates[key])
            for key in keys
            if key in estimates
        ]

    def events(self) -> dict[str, int]:
        cohort = self.external.cohort
        sizes = patients_known_by_class(cohort)
        counted = [class_choice(cohort).default] if len(sizes) == 2 else range(len(sizes))
        return {class_name(cohort, k): sizes[k] for k in counted}

    def why_not_record(self) -> str:
        sizes = [size for size in patients_known_by_class(self.external.cohort) if size]
        too_few = (
            f"A record needs {FEWEST_ALIKE} patients with each outcome in the file, and two "
            "outcomes. With fewer, its figures could give a patient away."
        )
        return super().why_not_record() or too_few * (len(sizes) < 2 or min(sizes) < FEWEST_ALIKE)

    def for_a_paper(self) -> list[Block]:
        cohort, estimates = self.external.cohort, self.estimates()
        frame = pd.DataFrame(
            {"Figure": title, "Here": estimates[key].cell(".3f"), "Ideally": ideal}
            for key, (title, ideal) in _FOR_A_PAPER.items()
            if key in estimates
        )
        caption = (
            f"Calibration and the Brier score are for "
            f"{class_name(cohort, class_choice(cohort).default)}. The slope is that of a "
            f"{words_for(cohort.outcome).slope}. The scaled Brier score is 0 for giving everyone "
            "the risk found here. Brackets are 95% intervals."
        )
        return [Listing("Discrimination and calibration", frame, caption)]

    def against_base_rate(self) -> list[Block]:
        return quality_blocks(self.external.held_out)

    def tabs(self) -> list[Tab]:
        external = self.external
        held_out, cohort = external.held_out, external.cohort
        development = Section("Against development", lambda: _beside_development(external))
        quality = [
            curves_section(held_out, cohort),
            Section("Figures for a paper", self.for_a_paper),
            Section("Against the base rate", self.against_base_rate),
            *([] if external.model.literature else [development]),
            subgroups_section(held_out, cohort),
        ]
        return [
            Group("Quality", quality),
            threshold_tab(held_out, cohort, lambda _: Rehearsal.of_fixed_model(held_out)),
        ]

    def methods(self) -> str:
        return quality_methods(self.external.held_out)

    def account(self) -> Account:
        external = self.external
        analysis = [Passage("Evaluation", [self.methods()])]
        account = class_account(external.held_out, external.cohort, analysis)
        estimates = self.estimates()
        name = class_name(external.cohort, class_choice(external.cohort).default)
        ratio = (
            f"The ratio of observed to expected cases of {name} was "
            f"{with_interval(estimates['observed_over_expected'], '.2f')}."
        )
        findings = list(account.findings)
        findings.insert(1, Passage("", [ratio], self.for_a_paper()))
        return replace(account, key_results=f"{account.key_results} {ratio}", findings=findings)

    def size_verdict(self) -> Text:
        fewest = min(patients_known_by_class(self.external.cohort))
        is_enough = fewest >= _FEWEST_EVENTS
        return Text(
            f"The sample was {'large enough' if is_enough else 'too small'} by the usual rule for "
            f"a validation, of {_FEWEST_EVENTS} patients with the rarest outcome (Collins et al., "
            f"2016): there were {fewest:,}.",
            "plain" if is_enough else "caution",
        )

    def why_not_recalibrate(self) -> str:
        return why_not_recalibrate(self.external)

    def recalibrate(self, runner: Runner) -> tuple[SavedClassifier, list[Block]]:
        model, held_out = recalibrate(self.external, runner)
        return model, recalibration_blocks(
            held_out, "probabilities", [_calibrations(self.external, held_out)]
        )


def _beside_development(external: External[SavedClassifier]) -> list[Block]:
    model, held_out = external.model, external.held_out

    measures = {key: own.title for key, own in model.outcome.measures.items() if key in _COMPARED}
    weights = held_out.resamples.weights
    here = np.bincount(held_out.y, weights, len(model.classes)) / weights.sum()

    def column(patients: int, shares: np.ndarray, scores: Mapping[str, Estimate]) -> list[object]:
        cells = [Estimate(share, None, None).cell(".1%") for share in shares.tolist()]
        return [patients, *cells, *(scores[key].cell(".3f") for key in measures)]

    classes = (class_name(external.cohort, k) for k in range(len(model.classes)))
    frame = pd.DataFrame(
        {
            "Figure": ["Patients", *(f"Share with {name}" for name in classes), *measures.values()],
            "Here": column(held_out.patients(), here, held_out.scores()[MODEL]),
            "In development": column(model.patients, model.base_rates, model.held_out[MODEL]),
        }
    )
    caption = "The figures from development are the held-out ones that were saved with the model."
    return [Listing("The patients and the model's quality", frame, caption)]


def _calibrations(external: External[SavedClassifier], after: HeldOut) -> Row:
    event = class_choice(external.cohort).default
    name = class_name(external.cohort, event)

    def calibration(when: str, held_out: HeldOut) -> Chart:
        validation = Validation.of(held_out, event)
        slope, intercept = validation.calibration
        caption = f"Slope {slope:.2f}, and intercept {intercept:.2f}."
        return Chart(f"Calibration for {name}, {when}", calibration_figure(validation), caption)

    return Row([calibration("as it was", external.held_out), calibration("recalibrated", after)])
