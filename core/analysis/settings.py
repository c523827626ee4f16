"""The choices that every study takes. Each study's own settings extend these."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field

from core.data import Cohort, Role, Table
from core.data.quantities.vocabulary import recognise_columns, terms
from core.data.rules import Selection, select
from core.data.words import find_name
from core.messages.errors import InputError
from core.messages.wording import listing, quote


class StudySettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    outcome: str
    roles: dict[str, Role] = {}  # corrections to the suggested roles
    terms: dict[str, str] = {}  # column -> the paper's variable, or "" for none
    where: tuple[str, ...] = ()  # the rules that a row must meet
    seed: int = Field(default=0, ge=0, lt=2**31)

    tied_to_outcome: ClassVar[tuple[str, ...]] = ()  # settings that another outcome makes void

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """Every setting of the method that can be chosen."""
        return cls(outcome="").method()

    @classmethod
    def implied(cls, choices: Mapping[str, Any], table: Table) -> dict[str, Any]:
        """The settings about which the table leaves no choice."""
        return {}

    @classmethod
    def suggested(cls, outcome: str, table: Table) -> dict[str, Any]:
        """What a page starts from for this outcome, where the table leaves a choice."""
        return {}

    @classmethod
    def suited(cls, choices: Mapping[str, Any], table: Table) -> dict[str, Any]:
        """A page's choices, brought into line with its table."""
        return cls.tenable({**choices, **cls.implied(choices, table)})

    @classmethod
    def tenable(cls, choices: Mapping[str, Any]) -> dict[str, Any]:
        """Without those that their kind of outcome lacks, as they may once it has changed."""
        return dict(choices)

    @property
    def kind(self) -> str:
        """Of the outcome: a key of ``core.outcomes.KINDS``."""
        return "classes"

    def method(self) -> dict[str, Any]:
        """The settings of the method itself."""
        return self.model_dump(mode="json", exclude={"outcome", "roles", "terms", "where"})

    def included(self, table: Table) -> Selection:
        """The rows that meet the rules. ``table`` is as it was read, in the user's units."""
        return select(table, self.where, self.chosen(table, Role.PATIENT))

    def chosen(self, table: Table, role: Role) -> set[str]:
        """The columns that the user gave this role, as the table spells them."""
        names = (name for name, own in self.roles.items() if own is role)
        return {find_name(name, table.names) or name for name in names}

    def named_like(self, other: "StudySettings", cohort: Cohort, table: Table) -> Self:
        """With whatever of ``other`` only names a run of this cohort, and leaves its result be."""
        return self

    def attached_names(self) -> list[str]:
        """The files that the run reads besides the table."""
        return []

    def terms_in(self, table: Table, study: str) -> dict[str, str]:
        """Column -> the paper's variable: those recognised, with the user's corrections."""
        chosen = {table[name].name: term for name, term in self.terms.items()}
        for term in filter(None, chosen.values()):
            if term not in terms(study):
                known = listing(map(quote, terms(study)), most=70)
                raise InputError(
                    f"The {study} study has no variable {quote(term)}. It has {known}."
                )
            if len(twins := columns_for(chosen, [term])) > 1:
                raise InputError(f"{listing(map(quote, twins))} cannot both be {quote(term)}.")
        found = recognise_columns(study, table)
        merged = {
            name: term for name, term in found.items() if term not in chosen.values()
        } | chosen
        return {name: merged[name] for name in table.names if merged.get(name)}


def columns_for(terms_by_column: Mapping[str, str], wanted: Iterable[str]) -> list[str]:
    wanted = set(wanted)
    return [column for column, term in terms_by_column.items() if term in wanted]
