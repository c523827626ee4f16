"""What a result for a time opens with: a verdict, the follow-up, and a few figures."""

from core.data.follow_up import CENSORED, COMPETING, LifeTable, had_event
from core.evaluation.held_out import MODEL, HeldOut
from core.messages.wording import count, listing, percent
from core.outcomes.classes.measures.by_class import SMALL_CLASS, has_both_sides
from core.outcomes.classes.measures.validation import Validation
from core.outcomes.classes.results.headline import rank_figure, slope_figure
from core.outcomes.classes.results.subgroups import not_judged
from core.outcomes.time.exploring.estimates import risk_band
from core.outcomes.time.outcome import TimeToEvent
from core.outcomes.time.question.statuses import Statuses
from core.views.blocks import KeyFigure, KeyFigures, Text
from core.views.key_figures import patients_figure
from core.views.quality import levels_held_out, verdict_block


def headline_blocks(held_out: HeldOut) -> list[Text | KeyFigures]:
    """Worked out once, since a page asks on every click."""
    outcome = held_out.outcome
    assert isinstance(outcome, TimeToEvent)

    def blocks() -> list[Text | KeyFigures]:
        figures = [
            _patients(held_out, outcome),
            _risk(held_out, outcome),
            rank_figure(held_out, "c_index"),
            rank_figure(held_out, "auc"),
        ]
        if has_both_sides(held_out, outcome.event_class):
            figures.append(slope_figure(Validation.of(held_out, outcome.event_class)))
        return [verdict_block(held_out), KeyFigures(figures), *_cautions(held_out, outcome)]

    return list(held_out.memo.of((KeyFigures, tuple(held_out.labels)), blocks))


def _patients(held_out: HeldOut, outcome: TimeToEvent) -> KeyFigure:
    y = held_out.targets
    competing = ((y["cause"] == COMPETING) & (y["time"] <= 1)).sum()
    censored = int(((y["cause"] == CENSORED) & (y["time"] < 1)).sum())
    fates = [
        f"{had_event(y).sum():,} had the event",
        *([f"{competing:,} had a competing one"] if outcome.competing else []),
        count(censored, "was censored", "were censored"),
    ]
    rows = ", counting rows" if held_out.patients() < len(y) else ""
    return patients_figure(held_out, f"By {outcome.by_when}, {listing(fates)}{rows}.")


def _risk(held_out: HeldOut, outcome: TimeToEvent) -> KeyFigure:
    table = LifeTable.of(held_out.targets)
    band = risk_band(table, [1], competes=bool(outcome.competing))
    interval = ""
    if held_out.patients() == len(held_out.y) and band.low[0] < band.high[0]:  # it counts rows
        interval = f"95% interval {percent(band.low[0])} to {percent(band.high[0])}. "
    expected = held_out.predictions[MODEL][..., 1].mean()
    return KeyFigure(
        f"Risk by {outcome.by_when}",
        percent(float(table.risk_by(1))),
        f"By {outcome.estimator}. {interval}The model's mean is {percent(expected)}.",
    )


def _cautions(held_out: HeldOut, outcome: TimeToEvent) -> list[Text]:
    y = held_out.targets
    sizes = {
        "had the event by": held_out.patients(had_event(y)),
        "were still followed, free of it, at": held_out.patients(~had_event(y) & (y["time"] >= 1)),
    }
    cautions = [
        Text(
            f"Fewer than {SMALL_CLASS} patients ({size}) {what} {outcome.by_when}: the figures "
            "are rough.",
            "caution",
        )
        for what, size in sizes.items()
        if size < SMALL_CLASS
    ]
    cautions += (Text(note.text, "caution") for note in Statuses.as_in(outcome).notes())
    if outcome.competing and not (y["cause"] == COMPETING).any():
        text = (
            "None of these patients has a competing event, though the model allows for "
            f"{outcome.competing_names}. If those were recorded as censored, the risk found here "
            "is overstated, and the figures with it."
        )
        cautions.append(Text(text, "caution"))
    rest = "The verdict, the AUC, the curves and the thresholds leave those patients out."
    unjudged = not_judged(held_out, held_out.scheme.by, levels_held_out(held_out))
    return [*(Text(f"{one.text} {rest}", "caution") for one in unjudged), *cautions]
