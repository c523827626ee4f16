"""What the predictors add to a score in use: the score alone, against the score with them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from core.analysis.models.picking import picked_from
from core.data import Cohort
from core.evaluation.estimate import summarise
from core.evaluation.evaluate import Entry, evaluate
from core.evaluation.held_out import BASE_RATE, MODEL, HeldOut
from core.evaluation.splits import Splits
from core.execution.runner import Runner
from core.learners.base import Learner
from core.learners.reported import Reported
from core.learners.score_scale import ScoreScale
from core.learners.wald import JointTest
from core.messages.errors import InputError
from core.messages.wording import count, p_stated, quote
from core.views.blocks import Listing
from core.views.quality import in_a_sentence

ALONE = "alone"


@dataclass(frozen=True, eq=False)
class AddedValue:
    """In ``held_out``, ``MODEL`` has the score and the predictors. If None, see ``why_not``."""

    label: str
    held_out: HeldOut | None = None
    test: JointTest | None = None  # that the predictors' weights are all zero, beside the score
    why_not: str = ""

    def summary(self) -> dict[str, object]:
        if not (held_out := self.held_out):
            return {"why_not": self.why_not}
        scores = held_out.scores()
        gaps = {key: held_out.difference(MODEL, ALONE, key) for key in held_out.outcome.measures}
        figures = {"alone": scores[ALONE], "with_predictors": scores[MODEL], "difference": gaps}
        return {
            "patients": held_out.patients(),
            **summarise(figures),
            "adds": held_out.beats(MODEL, ALONE),
            "wald": self.test and vars(self.test),
        }

    def finding(self) -> str:
        if not (held_out := self.held_out):
            return f"What the predictors add to {self.label} could not be tested. {self.why_not}"
        verdict = "did not clearly improve on"
        if held_out.beats(MODEL, ALONE):
            verdict = "improved on"
        elif held_out.beats(ALONE, MODEL):
            verdict = "did worse than"
        lead, loss = (held_out.outcome.measures[key] for key in _measures(held_out))
        gain, gap = (held_out.difference(MODEL, ALONE, key) for key in _measures(held_out))
        text = (
            f"In {count(held_out.patients(), 'held-out patient')}, the score with the predictors "
            f"{verdict} {self.label} alone: {lead.title} changed by {gain:{lead.difference_spec}}, "
            f"and {in_a_sentence(loss.title)} by {gap:{loss.difference_spec}}."
        )
        if test := self.test:
            text += (
                f" Wald's test of the predictors beside the score gave χ² = {test.chi2:.1f} on "
                f"{count(test.df, 'degree')} of freedom, {p_stated(test.p)}."
            )
        return text

    def tables(self) -> list[Listing]:
        if not (held_out := self.held_out):
            return []
        rows = [
            (
                measure.title,
                *(held_out.score(model, key).cell(measure.spec) for model in (ALONE, MODEL)),
                held_out.difference(MODEL, ALONE, key).cell(measure.difference_spec),
            )
            for key in _measures(held_out)
            for measure in [held_out.outcome.measures[key]]
        ]
        columns = ["Measure", "The score alone", "With the predictors", "Difference"]
        return [
            Listing(
                f"What the predictors add to {self.label}",
                pd.DataFrame(rows, columns=columns),
                "Held-out, with 95% intervals. The score was refitted to these patients, so that "
                "the predictors get no credit for merely recalibrating it. A lower loss is better.",
            )
        ]


def added_values(
    learner: Learner,
    scores: Mapping[str, Entry],
    base_rate: Entry,
    cohort: Cohort,
    splits: Splits,
    runner: Runner,
) -> dict[str, AddedValue]:
    """By comparator. Of one that is also judged as stated, the refitted entry counts."""
    refitted = {entry.beside or key: entry for key, entry in scores.items()}
    return {
        key: _added_value(learner, entry, base_rate, cohort, splits, runner)
        for key, entry in refitted.items()
    }


def wald_test(learner: Learner, cohort: Cohort, score: str) -> JointTest | None:
    """Of a regression on the rows that have ``score``. Picked predictors allow no test."""
    if not isinstance(learner, Reported) or picked_from(learner, cohort):
        return None
    rows = np.flatnonzero(cohort.X[score].notna())
    fit = learner.given(is_reported=True)
    # The score comes first, so that it is a predictor that goes if the two say the same.
    X = cohort.X[[score, *cohort.X.columns.drop(score)]].iloc[rows]
    fit.fit(X, cohort.response.take(rows), cohort.groups[rows])
    return fit.joint_test(set(fit.kept_) - {score})


def _added_value(
    learner: Learner, alone: Entry, base_rate: Entry, cohort: Cohort, splits: Splits, runner: Runner
) -> AddedValue:
    assert alone.score is not None
    name, values = str(alone.score.name), alone.score
    label = quote(cohort.label(name, unit=False))
    if alone.beside and cohort.outcome.classes:  # a risk, which is straight in its log-odds
        values = pd.Series(ScoreScale(kind="log-odds").design(values)[:, 0], values.index)
    both = replace(cohort, X=cohort.X.assign(**{name: values}))
    if learner.keep:
        learner = learner.given(keep=learner.keep + 1, always_kept=(name, *learner.always_kept))
    entries = {MODEL: Entry("With the predictors", learner), ALONE: alone, BASE_RATE: base_rate}
    try:
        held_out = evaluate(entries, both, splits, runner)
        if held_out.left_out:
            return AddedValue(label, why_not=held_out.left_out[alone.label])
        [test] = runner.run([partial(wald_test, learner, both, name)], "Testing the predictors")
    except InputError as error:
        return AddedValue(label, why_not=str(error))
    return AddedValue(label, held_out.having(ALONE), test)


def _measures(held_out: HeldOut) -> tuple[str, str]:
    """The one that leads, such as AUC, and the loss."""
    return next(iter(held_out.outcome.measures)), held_out.outcome.loss
