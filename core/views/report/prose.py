"""A held-out result in a paper's sentences, for any kind of outcome."""

from collections.abc import Mapping

import numpy as np

from core.data import Cohort
from core.evaluation.estimate import Cell, Estimate
from core.evaluation.held_out import BASE_RATE, LINEAR, MODEL, HeldOut
from core.evaluation.splits import Way
from core.messages.wording import count, listing, quote
from core.views.blocks import Listing
from core.views.quality import among_whom, in_a_sentence

_MOST_EFFECTS = 5
_OFTEN_BLANK, _OFTEN_INCOMPLETE = 0.2, 0.5


def with_interval(estimate: Estimate, spec: str) -> str:
    """As "0.81 (95% CI 0.77 to 0.85)"."""
    return format(estimate, spec).replace(" (", " (95% CI ")


def against_the_others(held_out: HeldOut) -> str:
    """The paired differences in the loss, from the yardsticks and any score in use."""
    loss = held_out.outcome.measures[held_out.outcome.loss]
    differences = listing(
        (
            f"{with_interval(held_out.difference(MODEL, key), loss.difference_spec)} against {name}"
            for key, name in _others(held_out).items()
        ),
        most=20,
    )
    return (
        f"The model's {in_a_sentence(loss.title)} was "
        f"{with_interval(held_out.score(MODEL, held_out.outcome.loss), loss.spec)}. The paired "
        f"difference, which favours the model when below zero, was {differences}."
    )


def clear_effects(table: Listing) -> str:
    """The rows of a regression's table whose intervals leave out "no effect"."""
    columns = [name for name in map(str, table.frame) if name.endswith(" (95% CI)")]
    adjusted = [name for name in columns if not name.startswith(("Unadjusted", "Complete"))]
    if len(adjusted) != 1:
        return ""
    name = in_a_sentence(adjusted[0].removesuffix(" (95% CI)")).removeprefix("adjusted ")
    none = int(name.endswith("ratio"))
    clear = [
        f"{term}: {with_interval(cell.estimate, cell.spec)}"
        for term, cell in zip(table.frame.iloc[:, 0], table.frame[adjusted[0]], strict=True)
        if isinstance(cell, Cell)
        and cell.estimate.low is not None
        and cell.estimate.high is not None
        and not cell.estimate.low <= none <= cell.estimate.high
    ]
    if not clear:
        return f"The interval of every adjusted {name} included {none}."
    found = (
        f"The adjusted {name} had an interval that excluded {none} for {count(len(clear), 'term')}"
    )
    return f"{found}." if len(clear) > _MOST_EFFECTS else f"{found}. {'; '.join(clear)}."


def no_gain(held_out: HeldOut) -> list[str]:
    """A limit, if the model failed to beat a yardstick or a score in use."""
    return shortcomings(
        {name: held_out.difference(MODEL, key) for key, name in _others(held_out).items()}
    )


def shortcomings(differences: Mapping[str, Estimate]) -> list[str]:
    """From the model's loss less that of each rival, by name."""
    worse = [name for name, own in differences.items() if own.is_above_zero]
    unclear = [n for n, own in differences.items() if not (own.is_above_zero or own.is_below_zero)]
    said = {"did worse than": worse, "showed no clear gain over": unclear}
    return [f"The model {how} {listing(names, most=20)}." for how, names in said.items() if names]


def many_blanks(cohort: Cohort) -> list[str]:
    """A limit, if a predictor was often missing or few rows were complete."""
    is_blank = cohort.X.isna()
    shares, incomplete = is_blank.mean(), is_blank.any(axis="columns").mean()
    if shares.max() < _OFTEN_BLANK and incomplete < _OFTEN_INCOMPLETE:
        return []
    return [
        f"Many values were missing: {incomplete:.0%} of the rows lacked at least one predictor, "
        f"and {quote(cohort.label(str(shares.idxmax())))} was missing in {shares.max():.0%}. If a "
        "value went missing because of what it was, the results may be biased."
    ]


def equal_rows(cohort: Cohort) -> list[str]:
    """A limit, if so many rows are equal that they may be one patient entered twice."""
    if cohort.grouped_by != "equal rows":
        return []
    rows = len(cohort.groups)
    return [
        f"Of the {rows:,} rows, {rows - len(np.unique(cohort.groups)):,} repeated another, far "
        "more than chance would give, and no column identified the patients. Equal rows shared a "
        "fold, but each counted as a patient. If they are double entries, the sample is smaller "
        "than stated, and P values and some intervals are too small."
    ]


def _others(held_out: HeldOut) -> dict[str, str]:
    """By name, without a linear yardstick that is the model itself."""
    names = {BASE_RATE: held_out.outcome.baseline.partition(", which")[0]}
    if held_out.scheme.way is Way.EXTERNAL:  # its label says whose rate or mean it is
        names[BASE_RATE] = "the " + in_a_sentence(held_out.labels[BASE_RATE]).removeprefix("the ")
    if LINEAR in held_out.distinct:
        names[LINEAR] = in_a_sentence(held_out.labels[LINEAR])
    return names | {
        key: held_out.labels[key] + among_whom(held_out, key) for key in held_out.comparators
    }
