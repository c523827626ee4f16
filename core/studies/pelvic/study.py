"""Table and settings -> everything that the pelvic study finds."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from core.analysis.analyse import analyse
from core.analysis.settings import columns_for
from core.data import (
    Cohort,
    Roles,
    Table,
    make_cohort,
    suggest_outcome,
    suggest_roles,
)
from core.data.cohort import without, without_flat_columns
from core.data.rare import FEWEST_ALIKE, pooled_columns
from core.data.words import find_name
from core.execution.runner import Runner
from core.learners.bayesian.binning import Binning
from core.learners.bayesian.classifiers import AveragedK2Classifier, K2Classifier
from core.learners.classifier import Sample
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import listing, quote
from core.networks.cases import Cases
from core.networks.estimation import estimate
from core.networks.network import Network, Parents, arcs_of
from core.networks.strategies import ALL_CANDIDATES, Search
from core.networks.structure import Structure, best_structure
from core.outcomes.classes.analysis import Classification
from core.outcomes.classes.outcome import Classes
from core.studies.pelvic import paper
from core.studies.pelvic.settings import ONE_NETWORK
from core.studies.pelvic.settings import Settings as Settings
from core.studies.pelvic.signs import UNCODED_REFLEX, tile_types
from core.studies.pelvic_injury import cohort_safety, is_pelvic_injury, sort_signs


@dataclass(frozen=True, kw_only=True, eq=False)
class Result(Classification[Settings, Cohort]):
    cases: Cases  # all rows, as states
    structure: Structure  # what the search over orders finds in them
    network: Network  # the one that is drawn: an expert's, or else that of ``structure``
    comparisons: dict[str | None, paper.Comparison]  # None: all classes together
    among_signs: Search
    safe_nodes: tuple[str, ...]  # of ``network``: those that its picture may suggest

    @property
    def is_an_experts(self) -> bool:
        return bool(self.settings.expert_file)

    @cached_property
    def labels(self) -> list[str]:
        """Of the nodes of ``cases``, for a reader."""
        return [self.cohort.label(name) for name in self.cases.names]

    @property
    def questions(self) -> list[str | None]:
        """The classes that were set against the rest; with two classes, just both together."""
        return list(self.comparisons)[1:] or [None]

    @property
    def tile_types(self) -> dict[str, str]:
        return tile_types(self.held_out.outcome.levels, self.cohort.y.name, self.cohort.terms)

    def summary(self) -> dict[str, Any]:
        def named(parents: Parents) -> dict[str, list[str]]:
            names = self.cases.names
            return {names[child]: [names[p] for p in of] for child, of in enumerate(parents)}

        together = self.comparisons[None]
        networks = {
            strategy: {"parents": named(found.parents), "score": found.score}
            for strategy, found in together.searches.items()
        }
        networks[ALL_CANDIDATES]["acyclic_parents"] = named(
            together.searches[ALL_CANDIDATES].acyclic
        )
        return super().summary() | {
            "network": {"arcs": self._drawn_arcs()},
            "networks": networks,
            "merits": {
                merit: dict(zip(self.cohort.as_recorded, values.tolist(), strict=True))
                for merit, values in together.merits.items()
            },
        }

    def _drawn_arcs(self) -> list[dict[str, Any]]:
        names = self.network.names
        if self.is_an_experts:
            return [
                {
                    "from": names[parent],
                    "to": names[child],
                    "stability": None,
                    "direction": "expert",
                }
                for parent, child in arcs_of(self.network.parents)
            ]
        return [
            {
                "from": names[link.parent],
                "to": names[link.child],
                "stability": link.stability,
                "direction": link.direction.value,
                "direction_stability": link.this_way,
            }
            for link in self.structure.links
        ]


def default_outcome(table: Table) -> str:
    return suggest_outcome(table, "pelvic")


def assign_roles(table: Table, settings: Settings) -> Roles:
    return settings.corrected_roles(table, suggest_roles(table, settings.outcome))


def prepare(table: Table, settings: Settings) -> Cohort:
    roles, terms = assign_roles(table, settings), settings.terms_in(table, "pelvic")
    cohort = without_flat_columns(
        make_cohort(table, roles, Classes, settings.included(table), terms)
    )
    cohort = _fitted_to_the_expert(cohort, settings)
    AveragedK2Classifier().check_suits(cohort.X, cohort.y.nunique())
    notes = list(cohort.notes)
    for name in columns_for(terms, [UNCODED_REFLEX]):
        text = (
            f"{quote(name)} does not say whether yes is a normal or an abnormal reflex. Match it "
            "to one of the two, so that the form asks the right question."
        )
        notes.append(Note(Topic.DECISION, text))
    cohort = Classification.finish_cohort(replace(cohort, notes=tuple(notes)), table, settings)
    return _with_rules_checked(cohort, table, settings)


def run(table: Table, cohort: Cohort, settings: Settings, runner: Runner) -> Result:
    terms = cohort.terms
    drawn = replace(cohort, X=cohort.as_recorded)  # the paper draws even the rarest signs
    nodes = [*drawn.X, cohort.y.name]
    rules = settings.rules.among([*cohort.X, cohort.y.name])
    never = [find_name(name, nodes) or table[name].name for name in settings.never_suggest]
    safety = cohort_safety(drawn, terms, settings.safe_signs, never)
    models = [settings.model, *settings.own_models, *([ONE_NETWORK] if settings.expert else [])]
    rivals = {model: settings.entry(model, **asdict(rules)) for model in models}
    analysis = analyse(
        Classification,
        "pelvic",
        cohort,
        settings,
        rivals.pop(settings.model),
        rivals,
        runner,
        span=(0, 0.8),
        table=table,
        never_suggest=tuple(name for name in safety.harmful if name in cohort.X),
        never_kept=safety.unchecked if is_pelvic_injury(cohort.y.name, terms) else (),
    )

    sample, classes = _as_sample(drawn), list(cohort.y.cat.categories)
    learner = settings.configured(AveragedK2Classifier)
    cases = Binning.fit(sample.columns, learner.bins).cases(sample, classes)
    questions: dict[str | None, int | None] = {None: None}
    if len(classes) > 2:  # of two, each against the rest is both together
        questions |= {name: k for k, name in enumerate(classes)}
    search = partial(best_structure, max_parents=learner.max_parents, seed=settings.seed)
    most = settings.configured(K2Classifier).paper_max_parents
    compare = partial(
        paper.compare, cases.codes, cases.n_states, max_parents=most, seed=settings.seed
    )
    structure, among_signs, *comparisons = runner.run(
        [
            partial(search, cases, settings.rules.among(nodes).numbered(nodes)),
            partial(paper.among_signs, cases.codes, cases.n_states, max_parents=most),
            *(partial(compare, against_rest=k) for k in questions.values()),
        ],
        "Searching for the network, and comparing the paper's four strategies",
        (0.8, 1),
    )
    if settings.expert:
        [network] = settings.expert.fit(sample, classes).named(cohort.y.name, classes)
    else:
        network = estimate(cases, structure.parents)
    without_column = [name for name in network.names if name not in nodes]
    return Result(
        **vars(analysis),
        cases=cases,
        structure=structure,
        network=network,
        comparisons=dict(zip(questions, comparisons, strict=True)),
        among_signs=among_signs,
        safe_nodes=safety.safe
        + sort_signs(without_column, ticked=settings.safe_signs, never=never).safe,
    )


def _as_sample(cohort: Cohort) -> Sample:
    return Sample(
        X=cohort.X,
        y=cohort.y.cat.codes.to_numpy(np.intp),
        n_classes=len(cohort.y.cat.categories),
        groups=cohort.groups,
        outcome=cohort.y.name,
    )


def _fitted_to_the_expert(cohort: Cohort, settings: Settings) -> Cohort:
    """Where the expert's network is the model, its form should ask only for what it can use."""
    expert = settings.expert
    if expert is None:
        return cohort
    if not settings.levels_are_given:  # the expert's network would not know a pooled level
        pooled = [name for name, values in pooled_columns(cohort).items() if values.dtype != float]
        why = f"a level that under {FEWEST_ALIKE} patients have"
        cohort = without(cohort, expert.columns_among(pooled), why)
    matched = expert.columns_among([*cohort.X, cohort.y.name])
    hidden = [
        name for node, name in enumerate(expert.network.names) if node not in matched.values()
    ]
    if hidden:
        text = (
            "These nodes of the expert's network have no column in use, so they are always "
            "unknown, and no table that holds one is updated: "
            f"{listing(map(quote, hidden), most=12)}."
        )
        cohort = replace(cohort, notes=(*cohort.notes, Note(Topic.LEFT_OUT, text)))
    unused = [name for name in cohort.X if name not in matched]
    if settings.model == ONE_NETWORK and len(unused) < cohort.X.shape[1]:
        return without(cohort, unused, "not in the expert's network")
    return cohort


def _with_rules_checked(cohort: Cohort, table: Table, settings: Settings) -> Cohort:
    """Refuse now what would stop the run later. A rule on a column that is left out lapses."""
    if settings.expert:
        settings.expert.fit(_as_sample(cohort), list(cohort.y.cat.categories))
    nodes = [*cohort.as_recorded, cohort.y.name]
    settings.rules.among(nodes).numbered(nodes).precedence(len(nodes))
    lapsed = [name for name in settings.rules.names if not find_name(name, nodes)]
    for name in lapsed:
        if not find_name(name, table.names):
            raise InputError(f"A tier or an arc names {quote(name)}, which the table lacks.")
    if not lapsed:
        return cohort
    note = (
        f"Tiers and arcs do not apply to columns that are left out: {listing(map(quote, lapsed))}."
    )
    return replace(cohort, notes=(*cohort.notes, Note(Topic.LEFT_OUT, note)))
