"""Rules by point and click."""

from collections.abc import Callable, Container, Mapping
from functools import partial

import streamlit as st

from core.data import Column, Kind, Table
from core.data.cells.recoding import written
from core.data.conditions import ORDERINGS, WITHOUT_VALUE, Relation, Rule
from core.data.labels import readable_levels, titles_of, unit_of
from core.data.rules import in_words
from core.messages.wording import count
from core.studies.withholding import GAP
from core.ui.page import StudyPage
from core.ui.text import escaped, say, showing_refusal
from core.ui.widgets import close_button

_WORDS = {
    Relation.AT_LEAST: "is at least",
    Relation.OVER: "is over",
    Relation.AT_MOST: "is at most",
    Relation.UNDER: "is under",
    Relation.IS: "is",
    Relation.IS_NOT: "is not",
    Relation.AMONG: "is one of",
    Relation.NOT_AMONG: "is none of",
    Relation.KNOWN: "is known",
    Relation.BLANK: "is blank",
}
_FOR_DATES = _WORDS | {
    Relation.AT_LEAST: "is on or after",
    Relation.OVER: "is after",
    Relation.AT_MOST: "is on or before",
    Relation.UNDER: "is before",
}
_WIDTH = 200


def inclusion_rules(page: StudyPage) -> None:
    table, rules = page.upload.table, page.settings().where
    key = f"{page.study.key}.where"
    titles = titles_of(table.columns) if rules else {}

    def keep(kept: list[str]) -> None:
        page.desk.choices["where"] = tuple(kept)

    with st.container():
        for at, (rule, effect) in enumerate(zip(rules, _effects(page), strict=True)):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{escaped(in_words(rule, titles))}** {escaped(effect)}")
                others = [*rules[:at], *rules[at + 1 :]]
                close_button("Remove", partial(keep, others), f"{key}.remove.{at}")
    buttons = {"Add the rule": lambda new: keep([*rules, new])}
    if rules and not rules[-1].endswith(GAP) and st.session_state.get(f"{key}.column"):
        either = "Add it to the last rule, with “or”"
        buttons[either] = lambda new: keep([*rules[:-1], f"{rules[-1]} or {new}"])
    rule_builder(table, key, "and where" if rules else "Keep the rows where", buttons, rules)
    say("A row whose value is blank fails a rule, and is counted apart.", "aside")


def rule_builder(
    table: Table,
    key: str,
    label: str,
    buttons: Mapping[str, Callable[[str], object]],
    taken: Container[str] = (),
) -> None:
    """Widgets for one rule. A button is handed it, if it is whole and new and some row meets it.

    A value arrives only when its field is left. So that the click which leaves it counts, the
    buttons are never disabled, and nothing appears above them.
    """
    if st.session_state.pop(f"{key}.is_taken", False):
        st.session_state[f"{key}.column"] = None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            label,
            table.names,
            index=None,
            placeholder="a column",
            width=_WIDTH,
            key=f"{key}.column",
        )
        rule = _rule_about(table[name], f"{key}.{name}") if name in table.names else None
    with st.container(horizontal=True):
        pressed = [take for text, take in buttons.items() if st.button(text)]
    with st.container(), showing_refusal():
        if rule is None:
            if pressed:
                say("First choose a column, a condition and a value.", "caution")
        elif str(rule) in taken:
            say("That rule is there already.", "aside")
        else:
            meets, _ = rule.check(table)
            if pressed and meets.any():
                pressed[0](str(rule))
                st.session_state[f"{key}.is_taken"] = True
                st.rerun()
            said = f"{meets.sum():,} of the file's {count(len(table), 'row')} meet this."
            say(said, "caution" if pressed else "aside")


def _rule_about(column: Column, key: str) -> Rule | None:
    read = column.as_read if column.as_read and column.options.cuts else column
    has_levels = read.kind in (Kind.YES_NO, Kind.CATEGORY)
    relations = (
        [Relation.AMONG, Relation.NOT_AMONG] if has_levels else [Relation.IS, Relation.IS_NOT]
    )
    if read.kind in (Kind.NUMBER, Kind.DATE):
        relations = [*ORDERINGS, *relations]
    relation = st.selectbox(
        "Condition",
        [*relations, *WITHOUT_VALUE],
        format_func=(_FOR_DATES if read.kind is Kind.DATE else _WORDS).__getitem__,
        width=_WIDTH,
        key=f"{key}.relation",
    )
    if relation in WITHOUT_VALUE:
        return Rule(column.name, relation)
    if has_levels:
        levels = readable_levels(read.values.cat.categories)
        values = st.multiselect(
            "Levels", levels, format_func=levels.__getitem__, width=300, key=f"{key}.levels"
        )
        if len(values) == 1:
            relation = Relation.IS if relation is Relation.AMONG else Relation.IS_NOT
    elif read.kind is Kind.NUMBER:
        label = escaped(f"Value ({unit})" if (unit := unit_of(read)) else "Value")
        number = st.number_input(
            label, value=None, step=1.0, format="%g", width=_WIDTH, key=f"{key}.number"
        )
        values = [] if number is None else [written(number)]
    else:
        hint = "2021-03-31, or 2021" if read.kind is Kind.DATE else None
        text = st.text_input("Value", placeholder=hint, width=_WIDTH, key=f"{key}.text").strip()
        values = [text] if text else []
    return Rule(column.name, relation, tuple(values)) if values else None


def _effects(page: StudyPage) -> list[str]:
    """For each rule, what it sets aside. Nothing is said while the study cannot run."""
    rules = page.settings().where
    if (cohort := page.cohort_if_any()) is None:
        return [""] * len(rules)
    return [
        f"sets aside {count(step.rows, 'row')}"
        + (f", {step.blank:,} of them for a blank" if step.blank else "")
        for step in cohort.exclusions[: len(rules)]
    ]
