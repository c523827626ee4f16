"""A network as SVG: boxes with probability bars, and lines between them.

It is not a Plotly figure, because its boxes must fit their text and take clicks and keys. The
drawing stands alone, and carries what assets/network/workbench.js needs to bring it to life.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import add

from markupsafe import Markup

from core.data.labels import readable_levels
from core.messages.wording import percent
from core.networks.inference import marginals, plan_elimination
from core.networks.network import Arc, Network, arcs_of, markov_blanket
from core.networks.structure import Direction, Link
from core.studies.pelvic.layout import lay_out
from core.views.plotting import ACCENT, class_colour, columns_taken, wrap
from core.views.templates import render

OPENS_WHOLE = 25  # a network of more nodes opens at the class's neighbourhood
_LINE, _STATE_LINE, _PADDING, _LAYER_GAP, _ARROW, _MARGIN = 15, 13, 5, 52, 9, 6
_NAME_LETTER, _STATE_LETTER, _FIGURES = 7.7, 7.2, 76  # widths in pixels
_NEVER_CUT = 1000  # lines


@dataclass(frozen=True)
class _Bar:
    label: str
    lines: list[str]
    probability: float
    colour: str
    top: int
    height: int


@dataclass(frozen=True)
class _Node:
    name: str
    lines: list[str]
    mark: str  # "target", "blanket" or nothing
    head: int
    bars: list[_Bar]

    @property
    def height(self) -> int:
        return self.bars[-1].top + self.bars[-1].height + _PADDING


def draw_network(
    network: Network,
    target: int,
    *,
    links: Sequence[Link] = (),
    labels: Sequence[str] = (),
    safe: Sequence[str] = (),
    simulated: bool = False,
) -> Markup:
    """An arc without a link is an expert's. Only ``safe`` nodes are ever suggested."""
    names = list(labels or network.names)
    near = markov_blanket(network.parents, target)
    states = [list(readable_levels(own).values()) for own in network.states]
    width = _node_width(names, states)
    marks = dict.fromkeys(near, "blanket") | {target: "target"}
    boxes = [
        _box(names[node], states[node], chances.tolist(), marks.get(node, ""), width)
        for node, chances in enumerate(marginals(network, {}))
    ]
    link_of = {(link.parent, link.child): link for link in links}
    # The surest go last, and so on top.
    arcs = tuple(sorted(arcs_of(network.parents), key=lambda arc: _share(link_of.get(arc))))
    lines = [_line(arc, link_of.get(arc), names) for arc in arcs]

    # By name, so that the places do not follow the order of the file's columns.
    nodes = tuple(sorted(range(len(names)), key=network.names.__getitem__))
    heights = tuple(box.height for box in boxes)
    views = {"whole": _view(nodes, arcs, heights, target, width)}
    if len(marks) < len(names):
        views["near"] = _view(tuple(n for n in nodes if n in marks), arcs, heights, target, width)
    opening = "near" if "near" in views and len(names) > OPENS_WHOLE else "whole"
    others = [node for node in nodes if node != target]
    live = {
        "names": names,
        "states": states,
        "target": target,
        "safe": [node for node in others if network.names[node] in safe],
        "sizes": network.n_states,
        "families": [[family.nodes, family.table.ravel().tolist()] for family in network.families],
        "networks": [list(range(len(names)))],
        "orders": [[*plan_elimination(network.families, others, target)[0], target]],
        "arcs": arcs,
        "views": views,
        "opening": opening,
    }
    return render(
        "network/network.svg",
        live=json.dumps(live, separators=(",", ":")),
        view=views[opening],
        boxes=boxes,
        reading_order=[target, *others],
        lines=lines,
        width=width,
        size={"line": _LINE, "state_line": _STATE_LINE, "padding": _PADDING},
        simulated=simulated,
        percent=percent,
    )


def _node_width(names: Sequence[str], states: Sequence[Sequence[str]]) -> int:
    """Wide enough for the longest word, within reason."""

    def longest_word(texts: Sequence[str]) -> int:
        return max(columns_taken(word) + 1 for text in texts for word in re.split("[ _-]", text))

    all_states = [state for labels in states for state in labels]
    state_letters = max(longest_word(all_states), min(9, max(map(columns_taken, all_states))))
    for_names = 2 * _PADDING + _NAME_LETTER * min(max(longest_word(names), 16), 24)
    return round(max(for_names, _FIGURES + _STATE_LETTER * min(state_letters, 18)))


def _box(name: str, states: Sequence[str], chances: list[float], mark: str, width: int) -> _Node:
    lines = wrap(name, round((width - 2 * _PADDING) / _NAME_LETTER), _NEVER_CUT)
    head = 2 * _PADDING + _LINE * len(lines)
    bars = []
    top = head + 3
    for number, (state, chance) in enumerate(zip(states, chances, strict=True)):
        label = wrap(state, round((width - _FIGURES) / _STATE_LETTER), _NEVER_CUT)
        colour = class_colour(number) if mark == "target" else ACCENT
        bars.append(_Bar(state, label, chance, colour, top, _STATE_LINE * len(label) + 4))
        top += bars[-1].height + 2
    return _Node(name, lines, mark, head, bars)


def _share(link: Link | None) -> float:
    return 0.5 if link is None or link.stability is None else link.stability


def _line(arc: Arc, link: Link | None, names: Sequence[str]) -> dict[str, object]:
    has_head = link is None or link.direction is not Direction.UNSETTLED
    title = f"{names[arc[0]]} {'→' if has_head else '–'} {names[arc[1]]}"
    line = {"has_head": has_head, "title": title, "label": "", "share": _share(link)}
    if link is None:
        return line
    if link.stability is None:
        return line | {"title": f"{title}: required", "label": "required", "is_required": True}
    title += f": linked in {percent(link.stability)} of half-samples. {DIRECTIONS[link.direction]}"
    return line | {"title": title, "label": percent(link.stability)}


DIRECTIONS = {
    Direction.REQUIRED: "Required",
    Direction.RULE: "Direction set by a rule",
    Direction.DATA: "Direction settled by the data",
    Direction.UNSETTLED: "Direction not settled",
}


@lru_cache(maxsize=32)
def _view(
    nodes: tuple[int, ...], arcs: tuple[Arc, ...], heights: tuple[int, ...], first: int, width: int
) -> dict[str, object]:
    """Where ``nodes`` and the arcs among them go. The others are None."""
    place = {node: at for at, node in enumerate(nodes)}
    shown = sorted((place[p], place[c]) for p, c in arcs if p in place and c in place)
    layout = lay_out(range(len(nodes)), shown, place[first], width)
    layer, x = layout.layer, layout.x
    levels = range(max(layer.values()) + 1)
    tallest = [max(heights[nodes[n]] for n in layer if layer[n] == level) for level in levels]
    # Lines that run far sideways get more room, or they would merge.
    gaps = [_LAYER_GAP for _ in levels]
    for parent, child in shown:
        stops = [
            *(x[parent, lane] for lane in range(layer[parent], layer[child])),
            x[child, layer[child]],
        ]
        for lane, (here, there) in enumerate(pairwise(stops), layer[parent]):
            gaps[lane] = max(gaps[lane], min(round(25 + abs(there - here) / 10), 3 * _LAYER_GAP))
    tops = list(accumulate(map(add, tallest, gaps), initial=_MARGIN))

    def route(parent: int, child: int) -> dict[str, object]:
        # The ends spread along the child's top edge, in the order that their arcs arrive.
        arriving = sorted((p for p, c in shown if c == child), key=lambda p: x[p, layer[child] - 1])
        spacing = min(52, width / len(arriving))
        end = x[child, layer[child]] + spacing * (arriving.index(parent) - (len(arriving) - 1) / 2)
        lanes = range(layer[parent], layer[child])
        stops = [*(round(x[parent, lane]) for lane in lanes), round(end)]
        path = f"M{stops[0]},{tops[layer[parent]] + heights[nodes[parent]]}"
        for lane, (here, there) in zip(lanes, pairwise(stops), strict=True):
            leave = tops[lane] + tallest[lane]
            arrive = tops[lane + 1] - _ARROW - 5
            middle = (leave + arrive) // 2
            path += f"V{leave}C{here},{middle} {there},{middle} {there},{arrive}"
        return {
            "path": f"{path}V{tops[layer[child]] - _ARROW}",
            "tip": (stops[-1], tops[layer[child]]),
        }

    corners = {
        nodes[n]: (round(x[n, level] - width / 2), tops[level]) for n, level in layer.items()
    }
    return {
        "width": round(layout.width),
        "height": tops[-1] - _LAYER_GAP + 20,
        "boxes": [corners.get(node) for node in range(len(heights))],
        "arcs": [route(place[p], place[c]) if p in place and c in place else None for p, c in arcs],
    }
