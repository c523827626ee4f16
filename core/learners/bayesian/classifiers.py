"""Bayesian network classifiers. Blanks are unknown, in fitting and in prediction."""

from dataclasses import dataclass
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field

from core.data.cohort import refuse_many_levels
from core.data.rare import FEWEST_ALIKE
from core.learners.bayesian.binning import Binning
from core.learners.bayesian.expert import Expert
from core.learners.bayesian.model import NetworksModel
from core.learners.bayesian.rules import ArcRules, NamedArcs, Tiers
from core.learners.classifier import Classifier, Sample
from core.messages.errors import InputError
from core.messages.wording import count
from core.networks.cases import Cases
from core.networks.knowledge import Knowledge
from core.networks.network import Parents
from core.networks.order_search import ARC_PENALTY
from core.networks.strategies import PAPER_MAX_PARENTS, STRATEGIES, search
from core.networks.structure import best_parents, varied_structures

MAX_SIGNS = 120
MAX_STATES = 30


@dataclass(kw_only=True, eq=False, repr=False)
class NetworkClassifier(Classifier[NetworksModel]):
    """The mean posterior of its networks."""

    stored = NetworksModel
    is_anchored = False  # a network sums over its blanks exactly

    bins: Annotated[int, Field(ge=2, le=10, title="Bins for a number")] = 3

    def learn(self, sample: Sample) -> NetworksModel:
        binning = Binning.fit(sample.columns, self.bins, sample.patients)
        cases = binning.cases(sample, [str(name) for name in self.classes_])
        return NetworksModel.count(binning, cases, self._structures(cases))

    def check_suits(self, X: pd.DataFrame, n_classes: int) -> None:
        super().check_suits(X, n_classes)
        if min(self.keep or X.shape[1], X.shape[1]) > MAX_SIGNS:
            raise InputError(
                f"A network of {X.shape[1]:,} signs is too large: the limit is {MAX_SIGNS}. Leave "
                "out the columns that matter least."
            )
        refuse_many_levels(X, MAX_STATES)

    def methods(self) -> list[str]:
        return [
            f"For the networks, numbers were cut into up to {self.bins} bins of about equal "
            "counts. A blank was unknown: parent sets were compared on the rows where child, "
            "parents and candidate were known, each table was estimated from its available rows "
            "with one pseudo-count, and inference summed exactly over unknown signs."
        ]

    def _structures(self, cases: Cases) -> list[Parents]:
        raise NotImplementedError


@dataclass(kw_only=True, eq=False, repr=False)
class K2Classifier(NetworkClassifier):
    """The paper's network: one K2 search, with the class last."""

    title = "K2 network with the class last"

    strategy: Annotated[
        Literal["given", "information_gain", "chi_square", "all_candidates"],
        Field(title="Strategy, class last", json_schema_extra={"labels": dict(STRATEGIES)}),
    ] = "given"
    paper_max_parents: Annotated[
        int, Field(ge=1, le=PAPER_MAX_PARENTS, title="Most parents of a node, class last")
    ] = PAPER_MAX_PARENTS

    @property
    def variant(self) -> str:
        return STRATEGIES[self.strategy].lower()

    def methods(self) -> list[str]:
        return [
            *super().methods(),
            "The class-last network was learned by the K2 search with the Cooper–Herskovits "
            f"score, with up to {count(self.paper_max_parents, 'parent')} a node.",
        ]

    def _structures(self, cases: Cases) -> list[Parents]:
        found = search(
            cases.codes,
            cases.n_states,
            self.strategy,
            max_parents=self.paper_max_parents,
            seed=self.random_state,
        )
        return [found.acyclic]


@dataclass(kw_only=True, eq=False, repr=False)
class RuledClassifier(NetworkClassifier):
    """Its search puts the class first, and obeys an expert's rules."""

    max_parents: Annotated[int, Field(ge=1, le=6, title="Most parents of a node, class first")] = 3
    tiers: Annotated[Tiers, Field(title="Tiers")] = ()
    forbidden: Annotated[NamedArcs, Field(title="Forbidden arcs")] = ()
    required: Annotated[NamedArcs, Field(title="Required arcs")] = ()

    @property
    def rules(self) -> ArcRules:
        return ArcRules(tiers=self.tiers, required=self.required, forbidden=self.forbidden)

    def _knowledge(self, cases: Cases) -> Knowledge:
        """A short form may have dropped a sign that a rule names."""
        rules = self.rules.among(cases.names) if self.keep else self.rules
        return rules.numbered(cases.names)


@dataclass(kw_only=True, eq=False, repr=False)
class SingleNetworkClassifier(RuledClassifier):
    """One network: an expert's if there is one, and else the best that the order search finds."""

    title = "One Bayesian network"

    expert: Expert | None = None

    def learn(self, sample: Sample) -> NetworksModel:
        if self.expert is None:
            return super().learn(sample)
        return self.expert.fit(sample, [str(name) for name in self.classes_])

    def methods(self) -> list[str]:
        if self.expert is None:
            return [
                *super().methods(),
                "A single network was learned by a search over orders of the nodes, with the "
                f"outcome first and up to {count(self.max_parents, 'parent')} a node. Its score "
                f"was BDeu, less {ARC_PENALTY:g} for each arc, with the largest sample size at "
                "which shuffled copies of the columns were seldom taken for parents.",
                *self.rules.methods(),
            ]
        if self.expert.weight is None:
            return ["The expert's network was used as given, with nothing learned from the rows."]
        return [
            "The expert's network kept its arcs. Each of its tables was updated from the training "
            "rows in which all of that table's nodes were known, and the expert's opinion counted "
            f"as {self.expert.weight:g} patients in each row of it. Patients with a finding that "
            f"under {FEWEST_ALIKE} had were not counted."
        ]

    def _structures(self, cases: Cases) -> list[Parents]:
        return [best_parents(cases, self._knowledge(cases), max_parents=self.max_parents)]


@dataclass(kw_only=True, eq=False, repr=False)
class AveragedK2Classifier(RuledClassifier):
    """Class-first K2 networks, each from a subsample of the patients and a shuffled sign order.

    Only the arcs come from the subsample: every table is counted on all rows.
    """

    title = "Averaged networks"

    networks: Annotated[int, Field(ge=1, le=200, title="Networks to average")] = 50
    subsample: float = 0.8

    def methods(self) -> list[str]:
        return [
            *super().methods(),
            "The averaged model is the mean posterior of "
            f"{count(self.networks, 'class-first K2 network')} of up to "
            f"{count(self.max_parents, 'parent')} a node, each with its arcs from "
            f"{self.subsample:.0%} of the patients and a shuffled order of the signs.",
            *self.rules.methods(),
        ]

    def learn(self, sample: Sample) -> NetworksModel:
        return super().learn(sample).with_plain_base_rate()

    def _structures(self, cases: Cases) -> list[Parents]:
        return varied_structures(
            cases,
            self._knowledge(cases),
            networks=self.networks,
            share=self.subsample,
            max_parents=self.max_parents,
            seed=self.random_state,
        )


class NaiveBayesClassifier(NetworkClassifier):
    """The network in which the class is every sign's only parent."""

    title = "Naive Bayes"

    def _structures(self, cases: Cases) -> list[Parents]:
        signs = len(cases.names) - 1
        return [(*[(signs,)] * signs, ())]
