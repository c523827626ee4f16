"""What a paper says of the bone study."""

from collections.abc import Sequence

import numpy as np

from core.data.outcome import IN_UNIT
from core.evaluation.held_out import BASE_RATE, LINEAR, MODEL
from core.messages.wording import amount, count, listing, quote
from core.outcomes.number.results.account import coverage_fault
from core.studies.bone.study import Result
from core.views.blocks import Block
from core.views.report.account import Account, titled
from core.views.report.document import Passage
from core.views.report.prose import shortcomings, with_interval

RECTANGLE_CAPTION = (
    "Each rectangle is one material under one set of conditions, estimated by models that never "
    "saw that material. Its width is ±1 SD of the measurements and its height an estimated "
    "spread, so a square on the diagonal is ideal."
)
_FEW_MATERIALS = 50
_YARDSTICKS = {BASE_RATE: "always answering the mean", LINEAR: "ridge regression"}


def bone_account(
    result: Result, analysis: Sequence[Passage], blocks: Sequence[Block], stability: str
) -> Account:
    """The exhibits are taken from ``blocks``. ``stability`` says how good the predicted SDs are."""
    held_out, cohort = result.held_out, result.cohort
    outcome = quote(cohort.label(cohort.y.name), longest=120)
    accuracy = (
        "For the mean measurements of materials that the model had not seen, r² was "
        f"{with_interval(held_out.model.r2, '.2f')}, against "
        f"{with_interval(held_out.paper.r2, '.2f')} for the published ensemble alone and "
        f"{with_interval(held_out.agreements[LINEAR].r2, '.2f')} for ridge regression."
    )
    held = (
        f"The 90% prediction interval held "
        f"{with_interval(held_out.coverage(held_out.interval), '.0%')} of the measurements, and a "
        "90% band from the spread of the ensemble's estimates held "
        f"{with_interval(held_out.coverage(held_out.paper_band), '.0%')}."
    )
    return Account(
        aim=f"{outcome} and its variation between replicates",
        outcome=(
            f"The outcome was {outcome}. Measurements of one material under one set of conditions "
            "were replicates, and were summarised by their mean and SD."
        ),
        analysis=analysis,
        observed=_observed(result),
        key_results=f"{accuracy} {held}",
        findings=[
            Passage("The model", [_chosen(result)], titled(blocks, "How often each method")),
            Passage(
                "Performance",
                [accuracy, _errors(result), RECTANGLE_CAPTION],
                titled(blocks, "Quality of each model", "The paper's rect", "Bedside's rect"),
            ),
            Passage(
                "Variation between replicates",
                [held, f"{_divergence(result)} {stability}".lstrip()],
                titled(blocks, "How many held-out"),
            ),
            *_combinations(result, blocks),
        ],
        limits=_limits(result),
    )


def _observed(result: Result) -> str:
    data = result.data
    sd = float(data.values.std(ddof=1))
    return (
        f"There were {count(len(data.values), 'measurement')} of the outcome, in "
        f"{count(len(data), 'combination')} of material and conditions, with a mean of "
        f"{amount(data.values.mean(), sd)} (SD {amount(sd)})."
    )


def _chosen(result: Result) -> str:
    wins = sorted(result.wins.items(), key=lambda item: -item[1])[:3]
    shares = (f"{name} ({won / sum(result.wins.values()):.0%})" for name, won in wins)
    return (
        f"The model used {count(result.data.X.shape[1], 'variable')}. Over the folds and "
        f"sub-datasets, the choice of method fell most often on {listing(shares)}."
    )


def _errors(result: Result) -> str:
    held_out = result.held_out
    differences = (
        f"{with_interval(held_out.difference(MODEL, key), f'+{IN_UNIT}')} against {name}"
        for key, name in _YARDSTICKS.items()
    )
    return (
        f"The mean squared error was {with_interval(held_out.score(MODEL, 'mse'), IN_UNIT)}. The "
        f"paired difference, which favours the model when below zero, was {listing(differences)}."
    )


def _divergence(result: Result) -> str:
    model, paper = result.held_out.model.js, result.held_out.paper.js
    if model.value is None:
        return ""
    return (
        "The mean Jensen–Shannon divergence (0 for a perfect match, at most 0.693) was "
        f"{with_interval(model, '.3f')} for the model and {with_interval(paper, '.3f')} for the "
        "published ensemble."
    )


def _combinations(result: Result, blocks: Sequence[Block]) -> list[Passage]:
    if not result.combinations:
        return []
    ranked = sorted(result.combinations.items(), key=lambda item: item[1].r2.value or 0)
    worst, best = (
        f"{with_interval(own.r2, '.2f')} with {quote(name)}"
        for name, own in (ranked[0], ranked[-1])
    )
    text = f"Over {len(ranked)} combinations of variables, r² ran from {worst} to {best}."
    return [Passage("Spectra and images", [text], titled(blocks, "The base variables"))]


def _limits(result: Result) -> list[str]:
    held_out, data = result.held_out, result.data
    materials, borrowed = len(np.unique(data.material)), data.borrows_sd & np.isfinite(data.sds)
    against = {name: held_out.difference(MODEL, key) for key, name in _YARDSTICKS.items()}
    limits = {
        f"With only {count(materials, 'material')}, the figures are rough.": (
            materials < _FEW_MATERIALS
        ),
        f"For {borrowed.sum():,} of the {len(data):,} combinations of material and conditions, "
        "there were too few replicates for an SD, and it was borrowed from the others.": (
            borrowed.any()
        ),
        "Picking the best combination of variables by these figures makes its own figures "
        "optimistic.": bool(result.combinations),
    }
    found = [limit for limit, applies in limits.items() if applies]
    return shortcomings(against) + found + coverage_fault(held_out.coverage(held_out.interval))
