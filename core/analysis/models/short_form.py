"""A short form: how few predictors will do, and which they are."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from core.analysis.short_forms import Picks, SizeCurve, sizes_to_try
from core.data import Cohort
from core.evaluation.estimate import Band
from core.evaluation.held_out import BASE_RATE, MODEL
from core.execution.memo import Memo
from core.execution.runner import Runner
from core.learners.base import Learner
from core.messages.wording import count, listing
from core.views import draw
from core.views.blocks import Block, Chart, Choice, Later, Offer, Row, Section, Text
from core.views.plotting import ACCENT, CONTRAST, NEUTRAL
from core.views.quality import in_a_sentence

_CURVE, _PICKS = "short form curve", "short form picks"
_USUAL_SIZE = 5
_RUNNERS_UP = 8


def short_form_sections(
    study: str,
    learner: Learner,
    cohort: Cohort,
    memo: Memo,
    picks: Callable[[Runner], Picks],
    curve: Callable[[Runner], SizeCurve],
) -> list[Section]:
    """A report has it if the model is a short form, or if the curve has been worked out."""
    sizes = sizes_to_try(learner, cohort)
    if not sizes:
        return []
    is_short = learner.keep in sizes

    def build(size: int) -> list[Block]:
        offer = Offer(f"Use {count(size, 'predictor')}", study, {"keep": size})
        if size == learner.keep:
            offer = Offer("Use all predictors", study, {"keep": 0})
        return [
            offer,
            Later(memo, _PICKS, picks, partial(_pick_blocks, cohort, size, learner)),
            Later(memo, _CURVE, curve, partial(_curve_blocks, size), button="Test every size"),
        ]

    default = learner.keep if is_short else min(sizes, key=lambda size: abs(size - _USUAL_SIZE))
    choice = Choice("Predictors", sizes, default, is_scale=True)
    return [Section("Short form", build, [choice], is_in_report=is_short or _CURVE in memo)]


def short_form_methods(learner: Learner, cohort: Cohort) -> list[str]:
    if learner.keep not in sizes_to_try(learner, cohort):
        return []
    limit = f"The model was limited to {count(learner.keep, 'predictor')}"
    if learner.kept_first:
        names = _labels(cohort, learner.kept_first)
        fixed = listing(names, most=len(names))
        if len(names) == learner.keep:
            return [f"{limit}, named beforehand: {fixed}."]
        limit += f": {fixed}, named beforehand, and the rest"
    return [
        f"{limit}{'' if learner.kept_first else ','} picked by forward selection "
        f"with score tests in a ridge {cohort.outcome.words.regression}. The selection was "
        "repeated inside every training fold, so the held-out results allow for it."
    ]


def _labels(cohort: Cohort, names: Iterable[str]) -> list[str]:
    return [cohort.label(name, unit=False) for name in names]


def _pick_blocks(cohort: Cohort, size: int, learner: Learner, picks: Picks) -> list[Block]:
    kept, fixed = picks.on_all_rows[:size], learner.kept_first
    opening = (
        "The short form keeps" if size == learner.keep else f"A short form of {size} would keep"
    )
    said = f"{opening} {listing(_labels(cohort, kept), most=size)}."
    if fixed:
        said += f" Always kept, and so not picked: {listing(_labels(cohort, fixed), most=size)}."
    shares = picks.shares(size)[: size + _RUNNERS_UP].drop(list(fixed), errors="ignore")
    if shares.empty:
        return [Text(said)]
    figure = draw.bar_chart(
        _labels(cohort, shares.index),
        shares,
        "Folds that picked it",
        tickformat=".0%",
        range=[0, 1.04],
    )
    figure.update_traces(
        marker_color=[ACCENT if name in kept else NEUTRAL for name in shares.index]
    )
    return [
        Text(said),
        Chart(
            "How often each was picked",
            figure,
            f"Each of {count(len(picks.by_fold), 'training fold')} picked its own. Grey "
            "ones are not kept. One that is seldom picked owes its place partly to chance.",
        ),
    ]


def _curve_blocks(size: int, curve: SizeCurve) -> list[Block]:
    outcome = curve.held_out.outcome
    base_rate, loss = outcome.words.base_rate, in_a_sentence(outcome.measures[outcome.loss].title)
    advice = f"No short form both beats {base_rate} and comes close to the best model."
    if curve.enough:
        advice = (
            f"The shortest form whose {loss} is within one standard error of the best has "
            f"{count(curve.enough, 'predictor')}."
        )
    caption = (
        "With 95% intervals, from one round of the folds, each picking its own predictors. The "
        f"dotted line is {base_rate}. A size chosen from this curve looks slightly better than it "
        "is."
    )
    charts = [_chart(curve, size, key) for key, own in outcome.measures.items() if own.meaning]
    return [Text(advice), Row(charts), Text(caption, "aside")]


def _chart(curve: SizeCurve, size: int, metric: str) -> Chart:
    held_out = curve.held_out
    measure, is_loss = held_out.outcome.measures[metric], metric == held_out.outcome.loss
    title = f"{measure.title}, lower is better" if is_loss else measure.title
    keys = [key for key in [*map(str, curve.sizes), MODEL] if key in held_out.labels]
    scores = [held_out.score(key, metric) for key in keys]
    band, places = Band.of(scores), np.arange(len(keys))
    is_chosen = np.array(keys) == str(size)
    marks = draw.points(places, band.value, hover="%{text}", mode="lines+markers")
    marks.update(
        error_y=draw.whiskers(band), text=[format(score, measure.spec) for score in scores]
    )
    chosen = draw.points(places[is_chosen], band.value[is_chosen], colour=CONTRAST)
    x = draw.category_axis([held_out.labels[key] for key in keys], title="Predictors")
    figure = draw.figure([marks, chosen], x, draw.axis(title), 320)
    draw.with_guide(figure, y=held_out.score(BASE_RATE, metric).value)
    return Chart(
        f"Held-out {in_a_sentence(measure.title) if is_loss else measure.title} by size", figure
    )
