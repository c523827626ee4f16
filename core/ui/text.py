"""Plain text in the places where Streamlit renders Markdown."""

import re
from collections.abc import Iterable

import streamlit as st

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji, icons and arrows are found after unescaping, so an invisible joiner parts them.
_FOUND_LATER = re.compile(
    r"(?<=:)(?=[^\s\d])|(?<=:)(?=\d+[a-z_:])|(?<=www)(?=\.)|(?<=\w)(?=@)|(?<=[-<>~])(?=[->=])", re.I
)


def plain(text: object) -> str:
    one_line = " ".join(str(text).split())
    return _PUNCTUATION.sub(r"\\\g<0>", _FOUND_LATER.sub("\u2060", one_line))


def say(text: str, tone: str = "plain") -> None:
    match tone:
        case "good":
            st.success(plain(text), icon=":material/check_circle:")
        case "caution":
            st.warning(plain(text), icon=":material/warning:")
        case "bad":
            st.error(plain(text), icon=":material/error:")
        case "aside":
            st.caption(plain(text))
        case _:
            st.markdown(plain(text))


def bullets(lines: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {plain(line)}" for line in lines))
