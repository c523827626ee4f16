"""An expert's network, matched to a table's columns and updated from its rows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise

import numpy as np
import pandas as pd

from core.data.rare import FEWEST_ALIKE, patients_by_code
from core.data.words import NO, YES, find_name, fold
from core.learners.bayesian.binning import Binning, bin_labels
from core.learners.bayesian.model import Counts, NetworksModel
from core.learners.classifier import Sample
from core.messages.errors import InputError
from core.messages.wording import listing, quote
from core.networks.identifiers import identifiers
from core.networks.k2 import count_family
from core.networks.network import Network

_NUMBER = r"(?:minus_)?\d+(?:_\d+)?"
_RANGE = re.compile(
    rf"(?:ge_(?P<from>{_NUMBER})|(?:(?P<low>{_NUMBER})_to_)?lt_(?P<high>{_NUMBER}))"
)


@dataclass(frozen=True, eq=False, repr=False)
class Expert:
    """Each row of each table counts as ``weight`` patients. With None, the tables stay as given."""

    network: Network
    weight: float | None

    def __repr__(self) -> str:
        """Fits are remembered by their learner's repr, so this tells any two experts apart."""
        network = self.network
        digest = sha256(repr((network.names, network.states, network.parents)).encode())
        for family in network.families:
            digest.update(family.table.tobytes())
        return f"Expert({digest.hexdigest()[:16]}, weight={self.weight})"

    def columns_among(self, names: Iterable[str]) -> dict[str, int]:
        """Column -> node, for the columns that the network has, as they are or as respelt."""
        names = list(names)
        nodes = self.network.names
        matched = {name: nodes.index(name) for name in names if name in nodes}
        for name, spelt in zip(names, identifiers(names), strict=True):
            found = find_name(name, nodes) or find_name(spelt, nodes)
            if found and name not in matched and nodes.index(found) not in matched.values():
                matched[name] = nodes.index(found)
        return {name: matched[name] for name in names if name in matched}

    def fit(self, sample: Sample, classes: Sequence[str]) -> NetworksModel:
        network = self.network
        matched = self.columns_among([*sample.X, sample.outcome])
        outcome = matched.pop(sample.outcome, None)
        if outcome is None:
            raise InputError(
                f"The expert's network has no node {quote(sample.outcome)}. Choose an outcome that "
                "it has, or give the column the node's name."
            )
        if not matched:
            raise InputError(
                "No column but the outcome is named as a node of the expert's network, which has "
                f"{listing(map(quote, network.names))}."
            )
        # Each node's states, in the order that the column has them.
        order = {node: list(range(states)) for node, states in enumerate(network.n_states)}
        states, cuts = {}, {}
        for name, node in matched.items():
            column, labels = sample.X[name], network.states[node]
            if column.dtype == float:
                order[node], states[name], cuts[name] = _as_bins(column, labels)
            else:
                order[node], states[name] = _as_levels(name, list(column.cat.categories), labels)
        order[outcome], all_classes = _as_levels(sample.outcome, classes, network.states[outcome])
        if extra := all_classes[len(classes) :]:
            raise InputError(
                f"No patient has the class {listing(map(quote, extra))} of the expert's network. "
                "A test needs patients of every class."
            )

        hidden = [node for node in order if node != outcome and node not in matched.values()]
        nodes = [*matched.values(), *hidden, outcome]
        binning = Binning.model_validate({"states": states, "cuts": cuts})
        codes = np.full((len(sample.y), len(nodes)), -1)
        if self.weight is not None:
            codes[:, : len(matched)] = binning.transform(sample.X)
            codes[:, -1] = sample.y
        n_states = [network.n_states[node] for node in nodes]
        codes = _without_rare_findings(codes, n_states, sample.patients)
        families = []
        for family in (network.families[node] for node in nodes):
            members = tuple(nodes.index(node) for node in family.nodes)
            table = family.table[np.ix_(*(order[node] for node in family.nodes))]
            counts = count_family(codes, n_states, members)
            prior = table * (self.weight or 1)
            families.append(
                Counts(nodes=members, counts=counts.ravel().tolist(), prior=prior.ravel().tolist())
            )
        return NetworksModel(
            binning=binning,
            hidden={network.names[node]: network.states[node] for node in hidden},
            n_classes=len(classes),
            families=tuple(families),
            structures=(tuple(range(len(nodes))),),
        )


def _without_rare_findings(
    codes: np.ndarray, n_states: Sequence[int], patients: np.ndarray
) -> np.ndarray:
    """The rows that may be counted. Blanking a finding alone would show in the other tables."""
    while True:
        is_rare = np.zeros(len(codes), bool)
        for column, states in zip(codes.T[:-1], n_states, strict=False):
            few = patients_by_code(column, patients, states) < FEWEST_ALIKE
            is_rare |= np.append(few, False)[column]
        if not is_rare.any():
            return codes
        codes, patients = codes[~is_rare], patients[~is_rare]


def _key(label: str) -> str:
    """Equal for a label and for its respelling in a network file."""
    return re.sub(r"^x(?=\d)", "", identifiers([label])[0].lower())


def _meaning(label: str) -> str:
    spellings = {fold(label), _key(label)}
    if spellings & YES:
        return "yes"
    return "no" if spellings & NO else _key(label)


def _as_levels(
    name: str, levels: Sequence[str], states: Sequence[str]
) -> tuple[list[int], list[str]]:
    """The states that are the column's levels, then any others: their numbers and their labels."""
    order = []
    for level in levels:
        for simplify in (str, _key, _meaning):
            found = [at for at, state in enumerate(states) if simplify(state) == simplify(level)]
            if len(found) == 1 and found[0] not in order:
                order += found
                break
        else:
            raise InputError(
                f"The column {quote(name)} has the level {quote(level)}, but its node in the "
                f"expert's network has {listing(map(quote, states), most=10)}. Spell them alike, "
                "or leave the column out."
            )
    others = [at for at in range(len(states)) if at not in order]
    return order + others, [*levels, *(states[at] for at in others)]


def _as_bins(column: pd.Series, states: Sequence[str]) -> tuple[list[int], list[str], list[float]]:
    """The states from lowest to highest, their labels, and the cuts between them."""
    keys = [_key(state) for state in states]
    if all(re.fullmatch(_NUMBER, key) for key in keys):
        values = [_number(key) for key in keys]
        grades = sorted(set(values))
        if len(grades) == len(values) and column.dropna().isin(grades).all():
            middles = [(low + high) / 2 for low, high in pairwise(grades)]
            return np.argsort(values).tolist(), [f"{grade:.12g}" for grade in grades], middles
    ranges = [match for key in keys if (match := _RANGE.fullmatch(key))]
    if len(ranges) == len(states) > 1:
        lows = [_number(match["from"] or match["low"] or "-inf") for match in ranges]
        highs = sorted(_number(match["high"] or "inf") for match in ranges)
        cuts = highs[:-1]
        if sorted(lows) == [-np.inf, *cuts] and highs[-1] == np.inf:
            return np.argsort(lows).tolist(), bin_labels(cuts), cuts
    raise InputError(
        f"The column {quote(str(column.name))} holds numbers that do not fit the states of its "
        f"node in the expert's network, {listing(map(quote, states), most=10)}. Write the states "
        "in the column, or name them as ranges, such as lt_65, x65_to_lt_80 and ge_80."
    )


def _number(key: str) -> float:
    return float(key.replace("minus_", "-").replace("_", "."))
