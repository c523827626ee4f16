"""What a result for a number opens with: a verdict with its error, and a few figures."""

from dataclasses import replace

from core.data.outcome import IN_UNIT
from core.evaluation.estimate import Estimate
from core.evaluation.held_out import BASE_RATE, LINEAR, MODEL, HeldOut
from core.messages.wording import amount, quote
from core.outcomes.number.outcome import LOWER, UPPER
from core.outcomes.number.results.agreement import with_its_unit
from core.scoring.quantities import Quantity
from core.views.blocks import KeyFigures, Text
from core.views.key_figures import estimate_figure, measure_figure, patients_figure
from core.views.quality import verdict_block

_FEW_PATIENTS = 50
_LEAST_COVERAGE = 0.85  # a fault is named when it is both clear and below this


def headline_blocks(held_out: HeldOut) -> list[Text | KeyFigures]:
    """Worked out once, since a page asks on every click."""

    def blocks() -> list[Text | KeyFigures]:
        return [_verdict(held_out), _key_figures(held_out), *_cautions(held_out)]

    return list(held_out.memo.of((KeyFigures, tuple(held_out.labels)), blocks))


def _error(held_out: HeldOut, model: str) -> str:
    return with_its_unit(amount(held_out.score(model, "mae").value or 0), held_out.outcome)


def _verdict(held_out: HeldOut) -> Text:
    verdict, outcome = verdict_block(held_out), held_out.outcome
    quantity = Quantity(outcome)
    of = "" if quantity.unit else f" of {quote(outcome.title)}"  # its name may hold the unit
    inferred = " The unit is inferred from the values." if quantity.is_inferred else ""
    mean = "training mean" if held_out.scheme.is_against_training else "mean"
    errors = (
        f"Its estimates{of} are off by {_error(held_out, MODEL)} on average. Always answering the "
        f"{mean} is off by {_error(held_out, BASE_RATE)}."
    )
    return replace(verdict, text=f"{verdict.text} {errors}{inferred}")


def _key_figures(held_out: HeldOut) -> KeyFigures:
    outcome, measured, predicted = held_out.outcome, held_out.y, held_out.predictions[MODEL]
    sd, width = measured.std(ddof=1), (predicted[..., UPPER] - predicted[..., LOWER]).mean()
    mean = with_its_unit(amount(measured.mean(), sd), outcome)
    ridge = f"Ridge regression: {_error(held_out, LINEAR)}." if LINEAR in held_out.labels else ""
    error = measure_figure(held_out, "mae", ridge, IN_UNIT)
    wide = f"Ideally 90%. It is {with_its_unit(amount(width), outcome)} wide on average."
    return KeyFigures(
        [
            patients_figure(held_out, f"Mean {mean}, SD {amount(sd)}."),
            replace(error, value=with_its_unit(error.value, outcome)),
            measure_figure(held_out, "r2", "The mean gets about 0, and a perfect model 1."),
            estimate_figure("In the 90% interval", held_out.score(MODEL, "coverage"), wide, ".0%"),
        ]
    )


def is_much_too_narrow(held: Estimate) -> bool:
    return (held.high or 0) < 0.9 and (held.value or 0) < _LEAST_COVERAGE


def _cautions(held_out: HeldOut) -> list[Text]:
    found, held = [], held_out.score(MODEL, "coverage")
    if held_out.patients() < _FEW_PATIENTS:
        found.append(f"Fewer than {_FEW_PATIENTS} patients were tested: the figures are rough.")
    if is_much_too_narrow(held):
        found.append(
            f"The 90% interval is too narrow for these patients: it held {held:.0%} of their "
            "measurements."
        )
    return [Text(text, "caution") for text in found]
