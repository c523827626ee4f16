"""A form in its publisher's words. A phrase may have gaps, such as {number}, for the form to fill.

assets/form/data.js does the same for what the scripts say.
"""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from core import ASSETS
from core.data.labels import readable_levels
from core.storage.publication import GAP
from core.views.forms.answer import Answer

_CALL = re.compile(r'worded(?:\.beside)?\(\s*"([^"]+)"\s*[,)]')
_START, _END = r"(?:^|(?<=[.?] ))", r"(?:$|(?<=[.?])(?= ))"  # of a sentence
_IN_A_GAP = r"((?:(?![.?] ).)+?)"  # never the end of a sentence


def phrases_in(source: str) -> list[str]:
    """Those that a script or a template writes out in its calls of ``worded``."""
    return _CALL.findall(source)


def phrases_of_answers(topics: Iterable[str]) -> list[str]:
    catalogue = tomllib.loads((ASSETS / "form" / "answers.toml").read_text("utf-8"))
    return [phrase for topic in topics for phrase in catalogue.get(topic, ())]


@dataclass(frozen=True)
class Wording:
    own: Mapping[str, str]  # a phrase of the form -> the publisher's

    def __call__(self, phrase: str, /, **values: object) -> str:
        text = self.own.get(phrase, phrase)
        return GAP.sub(lambda gap: str(values.get(gap[1], gap[0])), text)

    def beside(self, phrase: str) -> str:
        """For what a publisher may translate, but not take away."""
        return phrase if self(phrase) == phrase else f"{self(phrase)} ({phrase})"

    def of_answer(self, answer: Answer) -> Answer:
        """A model words its answers as it does for a file, so they are reworded afterwards."""
        answer = answer.copy()
        if "refusal" in answer:
            answer["refusal"] = self._sentences(answer["refusal"])
        if "waiting" in answer:
            answer["waiting"] = self._sentences(answer["waiting"])
        if "notes" in answer:
            answer["notes"] = list(map(self._sentences, answer["notes"]))
        if "derived" in answer:
            answer["derived"] = [(self(name), self(value)) for name, value in answer["derived"]]
        if details := answer.get("details"):
            answer["details"] = {
                "title": self._sentences(details["title"]),
                "caption": self._sentences(details["caption"]),
                "rows": [{**row, "name": self._named(row["name"])} for row in details["rows"]],
            }
        return answer

    @cached_property
    def _patterns(self) -> dict[str, str]:
        """Of two phrases that fit, that with more words of its own was meant, and comes first."""
        parts = {phrase: GAP.split(phrase)[::2] for phrase in self.own}
        ordered = sorted(parts, key=lambda phrase: -len("".join(parts[phrase])))
        return {phrase: _IN_A_GAP.join(map(re.escape, parts[phrase])) for phrase in ordered}

    def _sentences(self, text: str) -> str:
        def reworded(found: re.Match[str]) -> str:
            for phrase, pattern in self._patterns.items():
                if fit := re.fullmatch(pattern, found[0]):
                    values = map(self._named_value, fit.groups())
                    return self(phrase, **dict(zip(GAP.findall(phrase), values, strict=True)))
            return found[0]

        any_phrase = "|".join(self._patterns.values())
        return re.sub(f"{_START}(?:{any_phrase}){_END}", reworded, text)

    def _named(self, text: str) -> str:
        reworded = self._sentences(text)
        return self._named_value(text) if reworded == text else reworded

    def _named_value(self, text: str) -> str:
        """A label, which a value or a level may follow."""
        label = max(
            (own for own in self.own if re.match(rf"{re.escape(own)}:?( |$)", text)),
            key=len,
            default="",
        )
        rest = text.removeprefix(label)
        value = rest.lstrip(": ")
        stored = {shown: level for level, shown in readable_levels(self.own).items()}
        return self(label) + rest.removesuffix(value) + self(stored.get(value, value))
