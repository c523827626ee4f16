"""Plain text in the places where Streamlit renders Markdown, and refusals."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from core.messages.errors import InputError
from core.server.desk import Desk

# A widget's label reaches a screen reader as it is written, backslashes and all. So most markup
# is undone by an invisible joiner, and a backslash is kept for what a joiner would not stop.
_JOINER = "\u2060"
_PARTED_AT = re.compile(
    r"""
    ^(?=[>\[] | \#+(\ |$) | [-+](\ |$|-) | \d+[.)](\ |$))  # a quotation, task, heading or list
    | (?<=\])(?=[(\[]) |  (?<=\[)(?=\^)                    # a link or a footnote
    | (?<=<)(?=[a-z/!?]) | (?<=&)(?=\#?\w+;)               # HTML
    | (?<=www)(?=\.) | (?<=\S)(?=@)                        # an address
    | (?<=:)(?=[^\s\d]) | (?<=:)(?=\d+[a-z_:])             # an address, emoji or icon
    | (?<=[-<>~])(?=[->=])                                 # an arrow or a dash
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ALWAYS_ESCAPED = re.compile(
    rf"[\\*]|:(?={_JOINER}|\d[^\s:]*[\[{{])"
)  # such a colon starts a directive
# These act only in pairs. An underscore inside a word never does.
_PAIRED = [re.compile(mark) for mark in ("`", "~", r"\$", r"(?<![^\W_])_|_(?![^\W_])")]


def escaped(text: object) -> str:
    one_line = " ".join(str(text).split())
    safe = _ALWAYS_ESCAPED.sub(r"\\\g<0>", _PARTED_AT.sub(_JOINER, one_line))
    for mark in _PAIRED:
        if len(mark.findall(safe)) > 1:
            safe = mark.sub(r"\\\g<0>", safe)
    return safe


def say(text: str, tone: str = "plain") -> None:
    match tone:
        case "good":
            st.success(escaped(text), icon=":material/check_circle:")
        case "caution":
            st.warning(escaped(text), icon=":material/warning:")
        case "bad":
            st.error(escaped(text), icon=":material/error:")
        case "aside":
            st.caption(escaped(text))
        case _:
            st.markdown(escaped(text))


def bullets(lines: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {escaped(line)}" for line in lines))


@contextmanager
def showing_refusal(lead: str = "") -> Iterator[None]:
    """An ``InputError`` ends the block, and is shown after ``lead``."""
    try:
        yield
    except InputError as error:
        say(f"{lead} {error}", "bad")


def show_refusal(desk: Desk, place: str) -> None:
    """Once, what ``Desk.noting_refusal`` has kept for this place."""
    if refusal := desk.view.pop(place, None):
        say(refusal, "bad")
