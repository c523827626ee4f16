"""What a paper says of a model of a number, tested on its own table or on another."""

from collections.abc import Sequence

import numpy as np

from core.data import Cohort
from core.data.outcome import IN_UNIT
from core.evaluation.estimate import Estimate
from core.evaluation.held_out import MODEL, HeldOut
from core.messages.wording import amount, quote
from core.outcomes.number.outcome import LOWER, UPPER
from core.outcomes.number.results import agreement
from core.outcomes.number.results.headline import is_much_too_narrow
from core.views.blocks import Row
from core.views.quality import models_compared
from core.views.report.account import Account, titled
from core.views.report.document import Passage, ToWrite
from core.views.report.prose import against_the_others, no_gain, with_interval

MEASURES = (
    "A prediction was a distribution, and the estimate its mean. Errors and r² were those of the "
    "estimate. The 90% prediction interval ran from the 5% to the 95% quantile, and the quantile "
    "loss was averaged over 5%, 10% … 95%. The limits of agreement were the mean difference ± 1.96 "
    "SD, over all rows (Bland and Altman, 1986)."
)


def number_account(
    held_out: HeldOut, cohort: Cohort, analysis: Sequence[Passage], model: Sequence[Passage] = ()
) -> Account:
    """``analysis`` is the methods, and ``model`` opens the findings."""
    outcome = quote(cohort.outcome.title, longest=120)
    errors, held = _errors(held_out), _held(held_out)
    charts = [agreement.bland_altman_chart(held_out), agreement.coverage_chart(held_out)]
    share = held_out.score(MODEL, "coverage")
    coverage = [] if is_much_too_narrow(share) else coverage_fault(share)  # the headline has that
    return Account(
        aim=outcome,
        outcome=f"The outcome was {outcome}, analysed as a continuous number.",
        analysis=analysis,
        observed=_observed(cohort),
        key_results=f"{errors} {held}",
        findings=[
            *model,
            Passage(
                "Performance",
                [errors, against_the_others(held_out)],
                [
                    *titled(models_compared(held_out), "Quality of each model"),
                    agreement.rectangles_by_band(held_out)[0],
                ],
            ),
            Passage(
                "Agreement",
                [
                    f"{_agreement(held_out)} {held}",
                    ToWrite("how large an error would matter in practice, and why."),
                ],
                [Row(charts)],
            ),
        ],
        limits=[*no_gain(held_out), *coverage],
    )


def coverage_fault(held: Estimate) -> list[str]:
    """A limit, if a 90% interval clearly held another share of the measurements."""
    if held.low is None or held.high is None or held.low <= 0.9 <= held.high:
        return []
    return [
        f"The 90% prediction interval was too {'narrow' if held.high < 0.9 else 'wide'}: it held "
        f"{with_interval(held, '.0%')} of the measurements."
    ]


def _observed(cohort: Cohort) -> str:
    y = cohort.targets
    sd = float(y.std(ddof=1))
    low, median, high = (amount(value, sd) for value in np.quantile(y, [0.25, 0.5, 0.75]))
    mean = agreement.with_its_unit(amount(y.mean(), sd), cohort.outcome)
    return (
        f"The outcome had a mean of {mean} (SD {amount(sd)}) and a median of {median} "
        f"(interquartile range {low} to {high})."
    )


def _errors(held_out: HeldOut) -> str:
    def error(key: str) -> str:
        value, bracket, rest = with_interval(held_out.score(MODEL, key), IN_UNIT).partition(" (")
        return agreement.with_its_unit(value, held_out.outcome) + bracket + rest

    return (
        f"The mean absolute error was {error('mae')}, the root mean squared error "
        f"{error('rmse')} and r² {with_interval(held_out.score(MODEL, 'r2'), '.2f')}."
    )


def _held(held_out: HeldOut) -> str:
    predicted = held_out.predictions[MODEL]
    width = amount((predicted[..., UPPER] - predicted[..., LOWER]).mean())
    return (
        "The 90% prediction interval held "
        f"{with_interval(held_out.score(MODEL, 'coverage'), '.0%')} of the measurements, and was "
        f"{agreement.with_its_unit(width, held_out.outcome)} wide on average."
    )


def _agreement(held_out: HeldOut) -> str:
    limits = agreement.limits_of_agreement(held_out)
    low, bias, high = (amount(value, limits[2] - limits[0]) for value in limits)
    return (
        f"The estimate minus the measurement was {agreement.with_its_unit(bias, held_out.outcome)} "
        f"on average, with 95% limits of agreement of {low} to "
        f"{agreement.with_its_unit(high, held_out.outcome)}."
    )
