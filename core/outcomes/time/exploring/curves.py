"""Kaplan–Meier curves, or cumulative incidence, by any group."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.data import Cohort
from core.data.exploring.explored import Explored
from core.data.follow_up import COMPETING, EVENT, LifeTable, follow_up
from core.data.times import round_times
from core.evaluation.estimate import Band, Estimate
from core.messages.wording import count, p_stated, quote, rounded
from core.outcomes.time.exploring.estimates import (
    log_rank,
    median_follow_up,
    median_time,
    risk_band,
    still_followed,
)
from core.outcomes.time.outcome import TimeToEvent
from core.views import draw
from core.views.blocks import Block, Chart, Choice, Listing, Section, Text
from core.views.plotting import ACCENT, class_colour, label

_EVERYONE = "All patients"
_MOST_TICKS, _MOST_BANDS = 8, 4
_STEPS_IN_A_TICK = 42  # a curve is read off at fixed times, so a report holds no patient's own
_YEAR = 365.25


def curve_sections(explored: Explored, cohort: Cohort) -> list[Section]:
    outcome = cohort.outcome
    assert isinstance(outcome, TimeToEvent)
    curves = _Curves(explored, outcome, cohort.targets)
    names = [name for name in explored.groupings() if name not in (outcome.name, outcome.time)]
    choice = Choice("Curves by", ["", *names], "", lambda n: explored.labels.get(n, "no group"))
    return [Section("Curves", cache(lambda by: curves.blocks(by)), [choice])]


@dataclass(frozen=True, eq=False)
class _Curves:
    explored: Explored
    outcome: TimeToEvent
    in_horizons: np.ndarray

    @property
    def competes(self) -> bool:
        return bool(self.outcome.competing)

    @cached_property
    def scale(self) -> tuple[float, str]:
        """The horizon and the unit as they are drawn: in years, if the horizon is said in them."""
        outcome = self.outcome
        if outcome.time_unit == "days" and outcome.by_when.endswith("years"):
            return round(outcome.horizon / _YEAR), "years"
        return outcome.horizon, outcome.time_unit

    @cached_property
    def y(self) -> np.ndarray:
        times = (self.in_horizons["time"] * self.scale[0]).round(9)
        return follow_up(times, self.in_horizons["cause"])

    @cached_property
    def ticks(self) -> np.ndarray:
        """The last is beyond all follow-up."""
        longest = self.y["time"].max()
        steps = round_times(self.scale[1], longest)
        step = steps[longest / steps < _MOST_TICKS].min(initial=steps[-1])
        return (step * np.arange(longest // step + 2)).round(9)

    def blocks(self, by: str) -> list[Block]:
        explored = self.explored
        groups = explored.groups(by) if by else pd.Series(_EVERYONE, explored.frame.index)
        # Intervals and the test need independent rows.
        is_first = ~pd.Series(explored.patients).duplicated().to_numpy()
        groups = groups[is_first].dropna().astype("category").cat.remove_unused_categories()
        if groups.empty:
            return [Text("No patient has a value of it.")]
        y, codes = self.y[groups.index], groups.cat.codes.to_numpy(np.intp)
        tables = {name: LifeTable.of(y[codes == k]) for k, name in enumerate(groups.cat.categories)}
        title = "Cumulative incidence" if self.competes else "Kaplan–Meier curve"
        if by:
            title += f"{'' if self.competes else 's'} by {quote(explored.labels[by])}"
        caption = self._caption(len(tables), int(is_first.sum()) - len(groups))
        return [
            Text(self._summary(self.y[is_first])),
            *(self._comparison(by, y, codes) if len(tables) > 1 else []),
            Chart(title, self._figure(tables), caption),
            self._at_risk(tables),
            self._at_horizon(tables),
        ]

    def _summary(self, y: np.ndarray) -> str:
        events, competing = (int((y["cause"] == cause).sum()) for cause in (EVENT, COMPETING))
        had = f"Of {count(len(y), 'patient')}, {events:,} had the event during follow-up"
        if self.competes:
            had += f" and {competing:,} a competing event"
        median = median_follow_up(y)
        if median is None:
            return f"{had}. Too few were censored to tell the median follow-up."
        return f"{had}. The median follow-up is {self._length(median)} (reverse Kaplan–Meier)."

    def _comparison(self, by: str, y: np.ndarray, codes: np.ndarray) -> list[Text]:
        p = log_rank(y, codes)
        if np.isnan(p):
            return [Text("There are too few events to compare the groups.")]
        text = f"Log-rank test, over all the follow-up: {p_stated(p).lower()}."
        if self.competes:
            text += (
                " It compares the rate of the event among those who have had no event yet, and not "
                "these curves, which also depend on the competing events."
            )
        texts = [Text(f"{text} It allows for no other variable.")]
        if by not in self.explored.predictors:
            caution = "Groups are fair only if they were known when follow-up began."
            texts.append(Text(f"This column is not a predictor. {caution}", "caution"))
        return texts

    def _caption(self, curves: int, blank: int) -> str:
        if self.competes:
            sentences = ["By Aalen–Johansen: after a competing event, no one can have this one."]
        else:
            sentences = ["Censored patients count for as long as they were followed."]
        if curves <= _MOST_BANDS:
            variance = "the delta method" if self.competes else "Greenwood's variance"
            sentences.append(f"Bands are 95% intervals, on the log scale with {variance}.")
        sentences.append("The dotted line is the horizon.")
        if len(np.unique(self.explored.patients)) < len(self.y):
            sentences.append("A patient with several rows counts once, with the first.")
        if blank:
            sentences.append(f"Not shown: {count(blank, 'patient')} whose group is blank.")
        return " ".join(sentences)

    def _figure(self, tables: dict[str, LifeTable]) -> go.Figure:
        grid = np.linspace(0, self.ticks[-1], _STEPS_IN_A_TICK * (len(self.ticks) - 1) + 1).round(9)
        bands, lines = [], []
        for at, (name, table) in enumerate(tables.items()):
            times = grid[: np.searchsorted(grid, table.times[-1]) + 1]
            risk = risk_band(table, times.clip(max=table.times[-1]), competes=self.competes)
            parts = risk.value, risk.low, risk.high
            if not self.competes:
                parts = 1 - risk.value, 1 - risk.high, 1 - risk.low
            x, steps = times.repeat(2)[1:], Band(*(part.repeat(2)[:-1] for part in parts))
            colour, key = (class_colour(at), label(name)) if len(tables) > 1 else (ACCENT, "")
            bands.append(draw.shade(x, steps, colour))
            lines.append(draw.line(x, steps.value, key, colour, hover="%{x:.3~g}: %{y:.1%}"))
        event = self.outcome.event_name
        event = "the event" if event == "Event" else quote(event)
        up = draw.axis(f"{'Risk' if self.competes else 'Free'} of {event}", tickformat=".0%")
        up |= {"rangemode": "tozero"} if self.competes else {"range": [0, 1.02]}
        ticks = {"tickvals": self.ticks, "ticktext": list(map(rounded, self.ticks))}
        across = draw.axis(self._axis_title, rangemode="tozero", **ticks)
        traces = [*bands, *lines] if len(tables) <= _MOST_BANDS else lines
        return draw.with_guide(draw.figure(traces, across, up), x=self.scale[0])

    def _at_risk(self, tables: dict[str, LifeTable]) -> Listing:
        ticks = self.ticks[:-1]
        rows = [[name, *still_followed(table, ticks)] for name, table in tables.items()]
        frame = pd.DataFrame(rows, columns=[self._axis_title, *map(rounded, ticks)])
        return Listing("Numbers at risk", frame, "Still followed, and without an event so far.", 0)

    def _at_horizon(self, tables: dict[str, LifeTable]) -> Listing:
        rows = []
        for name, table in tables.items():
            risk = risk_band(table, [self.scale[0]], competes=self.competes)
            cell: object = "no one followed so long"
            if not np.isnan(risk.value[0]):
                cell = Estimate(value=risk.value[0], low=risk.low[0], high=risk.high[0]).cell(".1%")
            row = {
                "Group": name,
                "Patients": table.at_risk[0],
                "Events, at any time": table.ended[EVENT].sum(),
                f"Risk by {self.outcome.by_when}": cell,
            }
            if not self.competes:
                median = median_time(table)
                row["Median time"] = "not reached" if median is None else self._length(median)
            rows.append(row)
        return Listing("The risk by the horizon", pd.DataFrame(rows), "With its 95% interval.", 0)

    @property
    def _axis_title(self) -> str:
        unit = self.scale[1] or f"as in {quote(self.outcome.time)}"
        return f"Time ({unit})"

    def _length(self, time: float) -> str:
        return f"{rounded(time, 3)} {self.scale[1]}".strip()
