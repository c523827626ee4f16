"""Fitted networks, stored as counts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress
from math import prod
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, NonNegativeInt

from core.data.records import Record
from core.learners.bayesian.binning import Binning
from core.learners.fitted import FittedClassifier
from core.messages.errors import InputError
from core.networks.cases import Cases
from core.networks.estimation import PSEUDO_COUNT, as_table
from core.networks.inference import average_posterior, posteriors
from core.networks.k2 import count_family
from core.networks.network import Family, Network, Parents, parents_first

_MAX_CELLS = 2**23  # in all of a model's tables


class Counts(Record):
    nodes: tuple[NonNegativeInt, ...] = Field(min_length=1)  # the parents, then the child
    counts: tuple[NonNegativeInt, ...]  # row-major
    prior: tuple[NonNegativeFloat, ...] | None = None  # pseudo-counts, such as an expert's

    @property
    def weights(self) -> np.ndarray:
        """Each row of the probability table is in proportion to these."""
        return np.add(self.counts, PSEUDO_COUNT if self.prior is None else self.prior)


class NetworksModel(FittedClassifier):
    """The nodes are the columns of ``binning``, then the ``hidden`` ones, and then the class."""

    binning: Binning
    hidden: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # an expert's, with no column
    n_classes: int
    families: tuple[Counts, ...]
    structures: tuple[tuple[NonNegativeInt, ...], ...] = Field(min_length=1)  # each node's family

    @classmethod
    def count(cls, binning: Binning, cases: Cases, structures: Sequence[Parents]) -> Self:
        """The networks share the families that they have in common."""
        number: dict[tuple[int, ...], int] = {}
        numbered = tuple(
            tuple(
                number.setdefault((*sorted(of_child), child), len(number))
                for child, of_child in enumerate(parents)
            )
            for parents in structures
        )
        n_states = cases.n_states
        cells = sum(prod(n_states[node] for node in nodes) for nodes in number)
        if cells > _MAX_CELLS:
            raise InputError(
                f"The network's probability tables would have {cells:,} cells, and the limit is "
                f"{_MAX_CELLS:,}. Allow each node fewer parents, or leave out columns with many "
                "levels."
            )
        families = tuple(
            Counts(nodes=nodes, counts=count_family(cases.codes, n_states, nodes).ravel().tolist())
            for nodes in number
        )
        return cls(binning=binning, n_classes=n_states[-1], families=families, structures=numbered)

    @property
    def n_states(self) -> list[int]:
        signs = (*self.binning.states.values(), *self.hidden.values())
        return [*map(len, signs), self.n_classes]

    @property
    def is_an_experts(self) -> bool:
        return self.families[0].prior is not None

    @cached_property
    def networks(self) -> list[Network]:
        """A learner knows the classes only by number."""
        return self.named("class", [str(number) for number in range(self.n_classes)])

    def named(self, outcome: str, classes: Sequence[str]) -> list[Network]:
        names = (*self.binning.states, *self.hidden, outcome)
        states = (*self.binning.states.values(), *self.hidden.values(), tuple(classes))
        families = []
        for family in self.families:
            weights = family.weights.reshape([len(states[node]) for node in family.nodes])
            families.append(Family(family.nodes[-1], family.nodes[:-1], as_table(weights)))
        return [
            Network(names, states, tuple(families[at] for at in chosen))
            for chosen in self.structures
        ]

    def with_plain_base_rate(self) -> Self:
        """Without pseudo-counts for a class that has no parent, unless a class is unseen."""
        alone, plain = (len(self.n_states) - 1,), {"prior": (0.0,) * self.n_classes}
        families = tuple(
            own.model_copy(update=plain) if own.nodes == alone and all(own.counts) else own
            for own in self.families
        )
        return self.model_copy(update={"families": families})

    def rows_by_state(self, node: int) -> np.ndarray:
        """A family counts only the rows that have all its signs, so the fullest one is taken."""
        fullest = max((f.counts for f in self.families if f.nodes[-1] == node), key=sum)
        return np.reshape(fullest, (-1, self.n_states[node])).sum(axis=0)

    def without(self, withheld: Mapping[str, Collection[str]]) -> Self:
        """As if these levels had been their sign's commonest. A sign that names none goes."""
        names, n_states = list(self.binning.states), self.n_states
        merges, states = {}, dict(self.binning.states)
        for name, levels in withheld.items():
            node = names.index(name)
            is_kept = np.array([bool(levels) and state not in levels for state in states[name]])
            commonest = self.rows_by_state(node).argmax()
            is_kept[commonest] = True
            into = np.where(is_kept, np.arange(len(is_kept)), commonest)
            merges[node] = (into[:, None] == np.flatnonzero(is_kept)).astype(int)
            states[name] = tuple(compress(states[name], is_kept))
        gone = {names.index(name) for name, levels in withheld.items() if not levels}
        left = [node for node in range(len(n_states)) if node not in gone]
        families = {}
        for at, family in enumerate(self.families):
            if family.nodes[-1] not in gone:
                counts = np.reshape(family.counts, [n_states[node] for node in family.nodes])
                for axis, node in enumerate(family.nodes):
                    if node in merges:
                        counts = (counts.swapaxes(axis, -1) @ merges[node]).swapaxes(axis, -1)
                nodes = tuple(left.index(node) for node in family.nodes if node not in gone)
                families[at] = Counts(nodes=nodes, counts=counts.ravel().tolist())
        place = {at: new for new, at in enumerate(families)}
        return type(self)(
            binning=Binning(
                states={names[node]: states[names[node]] for node in left[:-1]},
                cuts={name: own for name, own in self.binning.cuts.items() if name not in withheld},
            ),
            n_classes=self.n_classes,
            families=tuple(families.values()),
            structures=tuple(tuple(place[own[node]] for node in left) for own in self.structures),
        )

    def encode(self, X: pd.DataFrame) -> np.ndarray:
        unknown = len(self.hidden) + 1
        return np.pad(self.binning.transform(X), ((0, 0), (0, unknown)), constant_values=-1)

    def members(self, X: pd.DataFrame) -> np.ndarray:
        return self._of_codes(self.encode(X))

    def swapped(self, X: pd.DataFrame, donors: pd.DataFrame) -> Iterator[np.ndarray]:
        codes, lent = self.encode(X), self.encode(donors)
        yield self._of_codes(codes)
        names = np.array(self.networks[0].names)
        for name in X:
            yield self._of_codes(np.where(names == name, lent, codes))

    def _of_codes(self, codes: np.ndarray) -> np.ndarray:
        return np.array(list(posteriors(self.networks, codes, len(self.n_states) - 1)))

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return average_posterior(self.networks, self.encode(X), len(self.n_states) - 1)

    def check(self) -> None:
        nodes = list(range(len(self.n_states)))
        for network in self.networks:
            if [family.child for family in network.families] != nodes:
                raise ValueError("not a Bayesian network")
            parents_first(network.parents)
