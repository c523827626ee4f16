"""The pelvic result as pictures and tables."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from core.data.resamples import ratio
from core.networks.k2 import count_family
from core.networks.merits import ranking
from core.networks.network import arcs_of
from core.networks.strategies import ALL_CANDIDATES, STRATEGIES
from core.studies.pelvic.ring import draw_ring
from core.studies.pelvic.signs import PAPER_LINKS
from core.studies.pelvic.study import Result
from core.views import draw
from core.views.plotting import class_colour, label, symbol_of


def association_drawing(result: Result) -> Markup:
    arcs, title = arcs_of(result.among_signs.parents), "The signs among themselves"
    return draw_ring(result.labels[:-1], arcs, title=title, simulated=result.cohort.simulated)


def class_links_drawing(result: Result, name: str | None) -> Markup:
    """One class, or the outcome as a whole, with the signs linked directly to it."""
    parents, children = result.comparisons[name].linked_to_class()
    signs = list(dict.fromkeys(parents + children))
    centre = len(signs)
    arcs = [(signs.index(sign), centre) for sign in parents] + [
        (centre, signs.index(sign)) for sign in children
    ]
    title = result.labels[-1] if name is None else f"{result.labels[-1]}: {name}"
    names = [*(result.labels[sign] for sign in signs), title]
    return draw_ring(names, arcs, title=title, centre=centre, simulated=result.cohort.simulated)


def links_table(result: Result) -> pd.DataFrame:
    rows = []
    for name in result.questions:
        parents, children = result.comparisons[name].linked_to_class()
        linked = ", ".join(result.labels[sign] for sign in dict.fromkeys(parents + children))
        row = {"Class": name or result.labels[-1], "Linked in this table": linked or "none"}
        if result.tile_types:
            classes = [name] if name else result.held_out.outcome.levels
            links = (link for each in classes for link in PAPER_LINKS[result.tile_types[each]])
            row["Linked in the paper"] = ", ".join(dict.fromkeys(links))
        rows.append(row)
    return pd.DataFrame(rows)


def _frequencies(result: Result) -> list[tuple[str, np.ndarray, np.ndarray]]:
    """For each finding: its name, and by class the patients who have it and who were assessed."""
    cases = result.cases
    found = []
    for sign, name in enumerate(result.labels[:-1]):
        counts = count_family(cases.codes, cases.n_states, [sign, len(cases.names) - 1])
        states = cases.states[sign]
        if states == ("no", "yes"):
            found.append((name, counts[1], counts.sum(axis=0)))
        else:
            found += [
                (f"{name}: {s}", row, counts.sum(axis=0))
                for s, row in zip(states, counts, strict=True)
            ]
    return found


def frequency_table(result: Result) -> pd.DataFrame:
    def share(have: int, assessed: int) -> str:
        return f"{have} of {assessed} ({have / assessed:.0%})" if assessed else "not assessed"

    rows = [[name, *map(share, have, assessed)] for name, have, assessed in _frequencies(result)]
    classes = [f"{result.labels[-1]}: {name}" for name in result.held_out.outcome.levels]
    return pd.DataFrame(rows, columns=["Finding", *classes])


def frequency_figure(result: Result) -> go.Figure:
    names, have, assessed = zip(*_frequencies(result), strict=True)
    shares = ratio(np.array(have), np.array(assessed))
    places, traces = np.arange(len(names)), []
    for k, name in enumerate(result.held_out.outcome.levels):
        marks = draw.points(
            shares[:, k], places, label(name, lines=1), class_colour(k), hover="%{x:.0%}"
        )
        traces.append(marks.update(marker={"symbol": symbol_of(k), "opacity": 0.85}))
    x = draw.axis("Share of the patients assessed", tickformat=".0%", range=[-0.03, 1.03])
    return draw.rows(traces, names, x).update_yaxes(showgrid=True)


def ranking_figure(result: Result, name: str | None) -> go.Figure:
    gains = result.comparisons[name].averaged_merits["information_gain"]
    order = ranking(gains)
    return draw.bar_chart(
        [result.labels[sign] for sign in order], gains[order], "Information gain (bits)"
    )


def ranking_table(result: Result, name: str | None) -> pd.DataFrame:
    comparison = result.comparisons[name]
    table: dict[str, object] = {"Sign": result.labels[:-1]}
    for merit, values in comparison.averaged_merits.items():
        table[f"{STRATEGIES[merit]}: rank"] = np.argsort(ranking(values)) + 1
        table[f"{STRATEGIES[merit]}: 10 folds"] = values.round(4)
        table[f"{STRATEGIES[merit]}: all rows"] = comparison.merits[merit].round(4)
    return pd.DataFrame(table).sort_values("Information gain: rank")


def strategies_table(result: Result) -> pd.DataFrame:
    rows = []
    for name, comparison in result.comparisons.items():
        first = comparison.searches["given"]
        for strategy, found in comparison.searches.items():
            score = f"{found.score:.1f}".replace("-", "−")
            if found.parents != found.acyclic:
                score += " (not comparable: has cycles)"
            elif strategy == ALL_CANDIDATES:
                score += " (not comparable)"
            rows.append(
                {
                    "Classes": "all together" if name is None else f"{name} against the rest",
                    "Strategy": STRATEGIES[strategy],
                    "Time (ms)": round(found.seconds * 1000, 1),
                    "Arcs": len(arcs_of(found.parents)),
                    "K2 score": score,
                    "Nodes better than in column order": found.nodes_better_than(first),
                }
            )
    return pd.DataFrame(rows)
