"""Estimates against measurements: rectangles, coverage along the range, and Bland–Altman."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core.data.outcome import Outcome
from core.evaluation.estimate import Band, Estimate, Z
from core.evaluation.held_out import LINEAR, MODEL, HeldOut
from core.messages.ranges import round_step
from core.messages.wording import amount, count, quote
from core.outcomes.number.outcome import LOWER, MEAN, UPPER
from core.scoring.quantities import Quantity
from core.views import draw
from core.views.blocks import Block, Chart, Listing
from core.views.plotting import ACCENT, CONTRAST, class_colour, label, symbol_of, translucent
from core.views.quality import model_colour
from core.views.rectangles import Rectangles, range_of, square_figure

_FEWEST_IN_A_BAND = 5  # patients
_MOST_PATIENTS_DRAWN = 200
_MOST_KEYS = 8
_CELLS = 40  # along each side of the Bland–Altman plot
_PARTS = {10: "tenth", 5: "fifth", 3: "third", 2: "half", 1: "band"}
Groups = Mapping[str, np.ndarray]  # a title -> which rows


def estimates(held_out: HeldOut, model: str = MODEL) -> np.ndarray:
    """Each row's predicted mean, averaged over the repeats."""
    return np.asarray(held_out.predictions[model][..., MEAN].mean(axis=0))


def with_its_unit(text: str, outcome: Outcome) -> str:
    return f"{text} {Quantity(outcome).unit}".strip()


def bands(held_out: HeldOut, most: int = 10, model: str = MODEL) -> tuple[str, Groups]:
    """What a band of the estimates is called, and the bands. Equal estimates stay together."""
    parts = next(
        n for n in _PARTS if n <= min(most, max(1, held_out.patients() // _FEWEST_IN_A_BAND))
    )
    estimated = estimates(held_out, model)
    band = np.digitize(estimated, np.quantile(estimated, np.arange(1, parts) / parts), right=True)
    found = np.unique(band)
    name = _PARTS[parts] if len(found) == parts else "band"
    return name, {f"{name.capitalize()} {at}": band == own for at, own in enumerate(found, 1)}


def each_band(held_out: HeldOut) -> str:
    return f"{bands(held_out)[0]} of the estimates"


def rectangles_by_band(held_out: HeldOut) -> list[Block]:
    return rectangles_by(held_out, bands(held_out)[1], each_band(held_out), is_keyed=False)


def rectangles_by(
    held_out: HeldOut, groups: Groups, each: str, *, is_keyed: bool = True
) -> list[Block]:
    """``each`` follows "one rectangle for each". A few that are ``keyed`` get a colour each."""
    found = _rectangles(held_out, np.argmax(list(groups.values()), axis=0), np.arange(len(groups)))
    table = pd.DataFrame(
        {"Rectangle": name, **held_out.size_columns(rows)} for name, rows in groups.items()
    )
    table[["Measured, mean", "Measured, SD", "Estimated, mean", "Estimated, SD"]] = np.transpose(
        found
    )
    chart = _chart(held_out, found, list(groups), each, is_keyed and len(groups) <= _MOST_KEYS)
    return [chart, Listing("The rectangles", table, f"Of {quote(held_out.outcome.title)}.")]


def rectangles_by_patient(held_out: HeldOut) -> list[Block]:
    """Those with several rows, who are not named."""
    rows = np.bincount(held_out.patient)
    repeated = np.flatnonzero(rows > 1)
    drawn = np.random.default_rng(held_out.seed).permutation(repeated)[:_MOST_PATIENTS_DRAWN]
    found = _rectangles(held_out, held_out.patient, drawn)
    each = f"of the {count(len(repeated), 'patient')} with several measurements"
    if len(drawn) < len(repeated):
        each = f"of a random {len(drawn)} {each}"
    names = [count(int(n), "measurement") for n in rows[drawn]]
    return [_chart(held_out, found, names, each, False)]


def _rectangles(held_out: HeldOut, owner: np.ndarray, drawn: np.ndarray) -> Rectangles:
    values = pd.DataFrame({"measured": held_out.y, "estimated": estimates(held_out)})
    return Rectangles(*values.groupby(owner).agg(["mean", "std"]).loc[drawn].fillna(0).to_numpy().T)


def _chart(
    held_out: HeldOut, found: Rectangles, names: list[str], each: str, is_keyed: bool
) -> Chart:
    limits, everyone = range_of([found]), np.arange(len(names))
    x, y = found.measured, found.estimated
    traces = [draw.guide(limits, limits, line_dash="solid")]
    for at, rows in enumerate(everyone[:, None] if is_keyed else [everyone]):
        colour, key = (class_colour(at), label(names[at], lines=1)) if is_keyed else (ACCENT, "")
        texts = [
            f"{label(names[row])}<br>measured {amount(x[row])}, estimated {amount(y[row])}"
            for row in rows
        ]
        dots = draw.points(x[rows], y[rows], key, colour, hover="%{text}", text=texts)
        traces += [
            found.outlines(rows, colour, "solid", found.opacity),
            dots.update(marker_size=8 if len(names) < 100 else 5, marker_symbol=symbol_of(at)),
        ]
    return Chart(
        "Measured against estimated",
        square_figure(traces, limits, held_out.outcome.title),
        f"One rectangle for each {each}. Its dot is the mean measurement and the mean estimate, "
        "and it reaches one SD of each to either side. Where the estimates are right on average, "
        "the dots lie on the line.",
    )


def coverage_chart(held_out: HeldOut) -> Chart:
    """The model's, and the linear yardstick's if it was tested, each by its own estimates."""
    models, traces = [key for key in (MODEL, LINEAR) if key in held_out.distinct], []
    for at, model in enumerate(models):
        groups = bands(held_out, 5, model)[1].values()
        shares = [coverage(held_out, rows, model) for rows in groups]
        band, estimated = Band.of(shares), estimates(held_out, model)
        marks = draw.points(
            [estimated[rows].mean() for rows in groups],
            band.value,
            label("The model" if model == MODEL else held_out.labels[model], lines=1),
            model_colour(held_out, model),
            hover="%{text}",
            text=[f"{share:.0%}" for share in shares],
            mode="lines+markers",
            marker_symbol=symbol_of(at),
        )
        traces.append(marks.update(error_y=draw.whiskers(band)))
    x = draw.axis(f"Estimated: {held_out.outcome.title}")
    figure = draw.figure(traces, x, draw.axis("In their 90% interval", tickformat=".0%"))
    return Chart(
        "Does the 90% interval hold?",
        draw.with_guide(figure, y=0.9),
        "The share of measurements that fell in their own interval, from the lowest estimates to "
        "the highest, with 95% intervals. Below the dotted line, the interval is too narrow there.",
    )


def coverage(held_out: HeldOut, rows: np.ndarray, model: str = MODEL) -> Estimate:
    predicted, measured = held_out.predictions[model][:, rows], held_out.y[rows]
    is_held = (predicted[..., LOWER] <= measured) & (measured <= predicted[..., UPPER])
    return Estimate.of_share(float(is_held.mean()), held_out.patients(rows))


def limits_of_agreement(held_out: HeldOut) -> tuple[float, float, float]:
    """The lower limit, the mean and the upper limit of the estimate less the measurement."""
    errors = held_out.predictions[MODEL][..., MEAN] - held_out.y
    bias, margin = float(errors.mean()), Z * float(errors.std(ddof=1))
    return bias - margin, bias, bias + margin


def bland_altman_chart(held_out: HeldOut) -> Chart:
    """Rows are gathered on a grid: any table draws quickly, and no dot is a patient's value."""
    estimated, outcome = estimates(held_out), held_out.outcome
    places = [_on_a_grid((estimated + held_out.y) / 2), _on_a_grid(estimated - held_out.y)]
    cells, rows = np.unique(np.transpose(places), axis=0, return_counts=True)
    sizes = np.round(5 + 7 * np.sqrt((rows - 1) / max(rows.max(), 8)))
    traces = [
        draw.points(
            cells[sizes == size, 0],
            cells[sizes == size, 1],
            colour=translucent(ACCENT, 0.6),
            hover="%{text}",
            text=[count(int(n), "measurement") for n in rows[sizes == size]],
            marker_size=size,
        )
        for size in np.unique(sizes)
    ]
    low, bias, high = limits_of_agreement(held_out)
    across = [places[0].min(), places[0].max()]
    traces += [
        draw.line(across, [at, at], colour=CONTRAST, line_width=1.5, line_dash=dash)
        for at, dash in ((low, "dash"), (bias, "solid"), (high, "dash"))
    ]
    x = draw.axis(f"Mean of the two: {outcome.title}")
    return Chart(
        "Bland–Altman plot",
        draw.figure(traces, x, draw.axis("Estimated minus measured")),
        f"The mean difference is {with_its_unit(amount(bias, high - low), outcome)}, and the 95% "
        f"limits of agreement are {amount(low, high - low)} to {amount(high, high - low)}. Nearby "
        "measurements share a larger dot. Estimates vary less than measurements, so a downward "
        "tilt is usual.",
    )


def _on_a_grid(values: np.ndarray) -> np.ndarray:
    step = round_step(float(np.ptp(values)) / _CELLS or 1)
    return step * np.round(values / step)
