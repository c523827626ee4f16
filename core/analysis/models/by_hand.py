"""For how many patients a printed model can be worked out by hand."""

from collections.abc import Iterable

from core.data import Cohort
from core.data.explained_blanks import stand_in_sentence
from core.messages.wording import percent

FOR_A_BLANK = (
    "With a blank, use the form, which averages over what the value might be. Do not put zero or "
    "a normal value in its place."
)


def usable_for(model: str, cohort: Cohort, predictors: Iterable[str]) -> str:
    """How many have all of ``predictors``. Where patients have several rows, it counts rows."""
    names = list(predictors)
    is_whole = cohort.X[names].notna().all(axis="columns")
    rows = len(is_whole)
    noun = "patients" if cohort.n_patients == rows else "rows"
    had = f"{is_whole.sum():,} of the {rows:,} {noun} had ({percent(is_whole.mean())})"
    if is_whole.all():
        had = f"all {rows:,} {noun} had"
    stand_ins = (
        stand_in_sentence(cohort, name, rule)
        for name, rule in cohort.inapplicable.items()
        if name in names
    )
    return " ".join([f"The {model} needs all its values, which {had}.", *stand_ins])
