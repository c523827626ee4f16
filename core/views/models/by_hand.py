"""For how many patients a printed model can be worked out by hand."""

from collections.abc import Iterable

from core.data import Cohort
from core.messages.wording import percent

FOR_A_BLANK = (
    "With a blank, use the form, which averages over what the value might be. Do not put zero or "
    "a normal value in its place."
)


def usable_for(model: str, cohort: Cohort, predictors: Iterable[str]) -> str:
    """How many have all of ``predictors``. Where patients have several rows, it counts rows."""
    is_whole = cohort.X[list(predictors)].notna().all(axis="columns")
    rows = len(is_whole)
    noun = "patients" if len(set(cohort.patients)) == rows else "rows"
    if is_whole.all():
        return f"The {model} needs all its values, which all {rows:,} {noun} had."
    return (
        f"The {model} needs all its values, which {is_whole.sum():,} of the {rows:,} {noun} had "
        f"({percent(is_whole.mean())})."
    )
