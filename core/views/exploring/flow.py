"""The flow from the rows read to the rows analysed, as a diagram."""

from dataclasses import dataclass

from core.data.exploring.explored import Explored
from core.data.rules import Exclusion, in_words
from core.data.table import Matched
from core.messages.wording import count, quote
from core.views.blocks import Drawing
from core.views.plotting import wrap
from core.views.templates import render

_WIDTH, _BOX, _LINE, _GAP = 380, 230, 18, 14
_LETTERS = 32
_SPINE = 100  # where the arrows run down
_MOST_CLASSES = 8


@dataclass(frozen=True)
class _Stage:
    style: str
    top: int
    lines: list[str]
    width: int = _BOX

    @property
    def left(self) -> int:
        return _WIDTH - _BOX - 2 if self.style == "aside" else 2

    @property
    def height(self) -> int:
        return _LINE * len(self.lines) + 16

    @property
    def bottom(self) -> int:
        return self.top + self.height


def flow_drawing(explored: Explored, unit: str) -> Drawing:
    """``unit`` is what an identifier names, such as "patient"."""
    left = explored.rows_read
    boxes = [_Stage("", 2, [f"{count(left, 'row')} read"])]
    arrows = []
    for rows in explored.joins:
        above = boxes[-1]
        boxes.append(_Stage("", top := above.bottom + 2 * _GAP, _joined(rows)))
        arrows.append(f"M{_SPINE} {above.bottom}V{top}m-4 -6l4 6l4 -6")
    steps = explored.exclusions
    for at, step in enumerate(steps or [Exclusion("", 0)], 1):
        above = boxes[-1]
        top = above.bottom + 2 * _GAP
        if step.requirement:
            aside = _Stage("aside", above.bottom + _GAP, _set_aside(explored, step))
            boxes.append(aside)
            arrows.append(f"M{_SPINE} {aside.top + aside.height // 2}H{aside.left}m-6 -4l6 4l-6 4")
            top = aside.bottom + _GAP
            left -= step.rows
        arrows.append(f"M{_SPINE} {above.bottom}V{top}m-4 -6l4 6l4 -6")
        if at < len(steps):
            boxes.append(_Stage("", top, [count(left, "row")]))
        else:
            boxes.append(_Stage("last", top, _analysed(explored, left, unit)))
    svg = render(
        "exploring/flow.svg",
        width=_WIDTH,
        height=boxes[-1].bottom + (22 if explored.simulated else 2),
        line_height=_LINE,
        boxes=boxes,
        arrows=arrows,
        described=". ".join(" ".join(box.lines) for box in boxes),
        simulated=explored.simulated,
    )
    caption = "A row is counted under the first rule that it fails." if len(steps) > 1 else ""
    return Drawing("From rows read to rows analysed", svg, caption)


def _joined(rows: Matched) -> list[str]:
    lines = [*wrap(f"Joined {quote(rows.title)}", _LETTERS - 3, 3), f"{rows.matched:,} matched"]
    if blank := rows.rows - rows.matched:
        lines[-1] += f", {blank:,} left blank"
    lines.append(f"with {rows.their_matched:,} of its {count(rows.their_rows, 'row')}")
    unused = {"too late to use": rows.their_later, "undated": rows.their_undated}
    return lines + [f"({number:,} of those {why})" for why, number in unused.items() if number]


def _set_aside(explored: Explored, step: Exclusion) -> list[str]:
    rule = in_words(step.requirement, explored.labels)
    lines = [f"{step.rows:,} set aside", "for not meeting the rule", *wrap(rule, _LETTERS, 4)]
    if step.blank:
        lines.append(f"({step.blank:,} of them blank)")
    return lines


def _analysed(explored: Explored, rows: int, unit: str) -> list[str]:
    lines = [f"{count(rows, 'row')} analysed"]
    if len(explored.frame) > rows:
        lines.append(count(len(explored.frame), "measurement"))
    if (patients := len(set(explored.patients.tolist()))) != rows:
        lines.append(count(patients, unit))
    if explored.is_number(explored.outcome):
        return lines
    sizes = explored.frame[explored.outcome].value_counts(sort=False)
    if len(sizes) > _MOST_CLASSES:
        return [*lines, count(len(sizes), "class", "classes")]
    lines += wrap(f"by {quote(explored.labels[explored.outcome])}", _LETTERS, 2)
    return lines + [f"{wrap(name, _LETTERS - 9, 1)[0]}: {size:,}" for name, size in sizes.items()]
