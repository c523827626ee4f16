"""The list of studies. A study's code is imported only when it is used."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType


@dataclass(frozen=True, kw_only=True)
class Study:
    """The folder ``core/<key>`` and the page ``pages/<key>.py``; docs/code.md lists their parts."""

    key: str
    title: str
    icon: str
    purpose: str
    table: str  # what to upload
    unit: str = "patient"  # what a row's identifier names
    audience: str = ""  # whom its models are for, until the publisher says otherwise

    def part(self, module: str) -> ModuleType:
        return import_module(f"core.{self.key}.{module}")


STUDIES: Mapping[str, Study] = {
    study.key: study
    for study in [
        Study(
            key="pelvic",
            title="Pelvic fracture",
            icon=":material/hub:",
            purpose="Learn a Bayesian network from bedside signs, and estimate the fracture type "
            "at the scene.",
            table="One row for each patient, a column for each sign, and a column with the class.",
        ),
    ]
}
