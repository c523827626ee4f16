"""The views of the Explore step, and those of them that go into a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import pandas as pd

from core.data import Cohort, Table
from core.data.exploring.associations import Associations, associations
from core.data.exploring.blanks import Gap, gaps, with_blanks
from core.data.exploring.explored import Explored
from core.data.exploring.leaks import Leak, leaks
from core.views.blocks import Block, Choice, Section, Text
from core.views.exploring.associations import association_blocks, duplicates_text, leak_text
from core.views.exploring.blanks import blank_blocks, gap_text
from core.views.exploring.distributions import distribution_blocks
from core.views.exploring.flow import flow_drawing
from core.views.exploring.table_one import table_one_listing

_MOST_FINDINGS = 3  # of one kind


@dataclass(eq=False)
class Exploration:
    """Works each thing out when it is first shown, and keeps it."""

    explored: Explored
    unit: str  # what an identifier names
    leading: Sequence[Section] = ()  # the views that its kind of outcome opens with

    @cached_property
    def associations(self) -> Associations:
        return associations(self.explored.frame)

    @cached_property
    def leaks(self) -> list[Leak]:
        """Among the predictors."""
        explored = self.explored
        with_outcome = self.associations.strength[explored.outcome]
        used = with_outcome[with_outcome.index.isin([explored.outcome, *explored.predictors])]
        return leaks(explored.frame, explored.outcome, used)

    @cached_property
    def is_blank(self) -> pd.DataFrame:
        return with_blanks(self.explored.frame)

    @cached_property
    def gaps(self) -> list[Gap]:
        return gaps(self.explored.frame, self.is_blank)

    def gap_texts(self) -> list[Text]:
        return [gap_text(self.explored, gap) for gap in self.gaps[:_MOST_FINDINGS]]

    def leak_texts(self) -> list[Text]:
        return [leak_text(self.explored, leak) for leak in self.leaks]

    def duplicate_texts(self) -> list[Text]:
        return duplicates_text(self.explored, self.associations)

    @cached_property
    def table_one(self) -> Section:
        @cache
        def blocks(by: str) -> list[Block]:
            return [table_one_listing(self.explored, by, list(self.explored.frame), self.unit)]

        return Section("Table 1", blocks, [self._grouping("Group by", self.explored.outcome)])

    @cached_property
    def distributions(self) -> Section:
        explored = self.explored
        names = list(explored.frame)
        with_outcome = self.associations.strength[explored.outcome].fillna(0)
        strongest = max(explored.predictors or names, key=lambda name: with_outcome.get(name, 0))
        against = ""
        if explored.is_number(explored.outcome):
            strongest, against = explored.outcome, strongest
        choices = [
            Choice("Show", names, strongest, explored.labels.__getitem__),
            Choice("Against", ["", *names], against, lambda n: explored.labels.get(n, "nothing")),
            self._grouping("Group by", explored.outcome),
        ]

        def blocks(shown: str, against: str, by: str) -> list[Block]:
            caveat = explored.caveat(shown, against, by)
            asides = [Text(caveat, "aside")] if caveat else []
            return [*distribution_blocks(explored, shown, against, by), *asides]

        return Section("Distributions", blocks, choices)

    @cached_property
    def blanks(self) -> Section:
        @cache
        def blocks(by: str) -> list[Block]:
            return [*self.gap_texts(), *blank_blocks(self.explored, self.is_blank, by)]

        by = self.gaps[0].by if self.gaps else self.explored.outcome
        return Section("Blanks", blocks, [self._grouping("Blanks by", by)])

    @cached_property
    def pairs(self) -> Section:
        @cache
        def blocks() -> list[Block]:
            findings = [*self.leak_texts(), *self.duplicate_texts()]
            return [*findings, *association_blocks(self.explored, self.associations)]

        return Section("Associations", blocks)

    def _grouping(self, title: str, default: str) -> Choice:
        return Choice(title, self.explored.groupings(), default, self.explored.labels.__getitem__)


def report_blocks(table: Table, cohort: Cohort, unit: str) -> list[Block]:
    """The flow, Table 1 of the predictors, and any wide gaps. No block holds a patient's row."""
    explored = Explored.of(table, cohort)
    return [
        flow_drawing(explored, unit),
        table_one_listing(explored, explored.outcome, explored.predictors, unit),
        *Exploration(explored, unit).gap_texts(),
    ]
