"""The list of the kinds of outcome. A kind's code is imported only when it is used."""

from pkgutil import resolve_name
from typing import Any

from core.analysis.external import ExternalSections
from core.analysis.kind import OutcomeKind
from core.data.outcome import Outcome
from core.scoring.external import External
from core.scoring.model import SavedModel

KINDS: dict[str, str] = {
    "classes": "core.outcomes.classes.kind:CLASSES",
    "number": "core.outcomes.number.kind:NUMBER",
    "time": "core.outcomes.time.kind:TIME",
}


def kind_named(key: str) -> OutcomeKind[Any]:
    kind: OutcomeKind[Any] = resolve_name(KINDS[key])
    return kind


def kind_of(outcome: Outcome) -> OutcomeKind[Any]:
    return kind_named(outcome.outcome_kind)


def external_sections(external: External[SavedModel]) -> ExternalSections:
    sections = kind_of(external.model.outcome).external
    assert sections  # or else its models would give no validation
    return sections(external)
