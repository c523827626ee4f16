"""The contract of a kind of outcome: all that the shared code needs of its folder."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import pandas as pd

from core.analysis.analysis import Analysis
from core.analysis.external import ExternalSections
from core.analysis.sections import Sections
from core.data import Cohort, Table
from core.data.doubts.doubt import Doubt
from core.data.exploring.explored import Explored
from core.data.outcome import Outcome
from core.scoring.model import SavedModel
from core.views.blocks import Section
from core.views.forms.answer import Answer, Entries
from core.views.forms.form import Form, FormText

M = TypeVar("M", bound=SavedModel)


@dataclass(frozen=True, kw_only=True)
class OutcomeKind(Generic[M]):
    outcome: type[Outcome]
    doubts: Callable[[Table, Cohort, Collection[str]], list[Doubt]]  # that must stop a run
    saved: type[M]
    entered: type[M] | None = None  # of a model from the literature
    form: Callable[[M, FormText], Form]
    respond: Callable[[M, Entries], Answer]
    sections: type[Sections] = Sections
    analysis: type[Analysis] | None = None  # without one, only a study with its own methods has it
    rivals: tuple[str, ...] = ()  # the learners that a researcher's own study also tests
    external: type[ExternalSections] | None = None
    why_not_saveable: Callable[[Cohort], str] = lambda cohort: ""  # ``merge_rare`` may mend it
    rare_levels: Callable[[Cohort], Sequence[str]] = lambda cohort: ()  # for ``merge_rare``
    can_merge: Callable[[Cohort], bool] = lambda cohort: False
    # A saved model's risks of a cohort's event, from its X and predictions, and what it calls that.
    risks_stated_by: (
        Callable[[SavedModel, Cohort, pd.DataFrame, pd.DataFrame], tuple[pd.Series, str]] | None
    ) = None
    explore: Callable[[Explored, Cohort], Sequence[Section]] = lambda *_: ()  # its first views
    decimals: int | None = None  # of predictions on a page; or else four significant digits
