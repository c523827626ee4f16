"""The frame of a paper and its supplement, for a model's development or for its validation."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from importlib.metadata import version

from core import __version__
from core.views.blocks import Text
from core.views.report.account import Account
from core.views.report.document import Command, Document, Part, Passage, ToWrite
from core.views.report.tripod import tripod

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "torch", "plotly")
_BACKGROUND = ToWrite("the background, existing models, and who would use this one for what.")
_SETTING = ToWrite("the design, setting, dates and eligibility, and all done before the upload.")
_INTERPRETATION = ToWrite("what the results mean beside earlier work, and the next steps.")
_DECLARATIONS = (
    ToWrite("ethical approval and consent."),
    ToWrite("funding and competing interests."),
    ToWrite("the protocol, registration, sharing of data and code, and public involvement."),
)


@dataclass(frozen=True, kw_only=True)
class Manuscript:
    title: str
    file_name: str
    run_name: str = ""
    simulated: bool
    credit: str  # of a real example
    account: Account
    objective: str
    design: str  # for the abstract
    conclusion: Text
    methods: Sequence[Passage]  # between the outcome and the analysis
    software: Sequence[str | ToWrite] = ()
    participants: Passage
    own_limits: Sequence[str]  # the gravest first
    limits: Sequence[str]  # of any such study
    supplement: Sequence[Part]
    checklist: Mapping[str, str] | None  # what else the author must supply, by item

    def document(self) -> Document:
        today = date.today()
        subtitle = f"Bedside report on {self.file_name}, {today.day} {today:%B %Y}."
        return Document(
            title=self.title,
            subtitle=f"{subtitle} Run: {self.run_name}." if self.run_name else subtitle,
            simulated=self.simulated,
            headline=[],
            parts=self._paper(),
            supplement=self.supplement,
            checklist=None if self.checklist is None else partial(tripod, self.checklist),
        )

    def _paper(self) -> list[Part]:
        account = self.account
        abstract = [
            Passage("Objective", [self.objective]),
            Passage("Methods", [self.design, ToWrite("the design, setting and dates.")]),
            Passage("Results", [f"{account.observed} {account.key_results}".strip()]),
            Passage("Conclusions", [], [self.conclusion]),
        ]
        software = f"The analysis was made with Bedside {__version__}."
        if self.checklist is not None:
            software += " The supplement has the TRIPOD+AI checklist (Collins et al., 2024)."
        credit = [f"The data are a public example: {self.credit}"] if self.credit else []
        methods = [
            Passage("Source of data", [*credit, _SETTING]),
            Passage("Outcome", [account.outcome, ToWrite("how and when it was assessed.")]),
            *self.methods,
            *account.analysis,
            Passage("Software", [software, *self.software]),
        ]
        limits: list[str | ToWrite] = [
            " ".join(filter(None, dict.fromkeys(self.own_limits))),
            " ".join(self.limits),
            ToWrite("the limits of the design and of the measurements."),
        ]
        return [
            Part("Abstract", abstract),
            Part("Introduction", [_BACKGROUND, Text(self.objective)]),
            Part("Methods", methods),
            Part("Results", [self.participants, *account.findings]),
            Part("Discussion", [_INTERPRETATION, Passage("Limitations", limits)]),
            Part("Declarations", _DECLARATIONS),
        ]


def repeating(command: str, sha256: str, *more: ToWrite) -> Part:
    versions = {"Bedside": __version__, "Python": platform.python_version()}
    versions |= {name: version(name) for name in _LIBRARIES}
    software = ", ".join(f"{name} {number}" for name, number in versions.items())
    record = Text(f"{software}. SHA-256 of the values used: {sha256}", "aside")
    return Part("To repeat this run", [Command(command), *more, record])
