"""The drawn network, and the tables that go with it."""

from itertools import islice, product

import numpy as np
import pandas as pd
from markupsafe import Markup

from core.messages.wording import percent
from core.networks.k2 import count_family
from core.networks.network import Network
from core.studies.pelvic.drawing import DIRECTIONS, draw_network
from core.studies.pelvic.study import Result

LONGEST_TABLE = 2000
_WORTH_LISTING = 0.25  # the stability of a link that is not drawn


def network_drawing(result: Result) -> Markup:
    network = result.network
    return draw_network(
        network,
        len(network.names) - 1,
        links=() if result.is_an_experts else result.structure.links,
        labels=[result.cohort.label(name) for name in network.names],
        safe=result.safe_nodes,
        simulated=result.cohort.simulated,
    )


def parent_states(network: Network, node: int) -> pd.DataFrame:
    """One row for each row of the node's table, up to ``LONGEST_TABLE``."""
    parents = network.families[node].parents
    combinations = product(*(network.states[parent] for parent in parents))
    return pd.DataFrame(
        list(islice(combinations, LONGEST_TABLE)),
        columns=[f"Given {network.names[parent]}" for parent in parents],
    )


def probability_table(result: Result, node: int) -> pd.DataFrame:
    network, family = result.network, result.network.families[node]
    frame = parent_states(network, node)
    rows = family.table.reshape(-1, network.n_states[node])[: len(frame)]
    for state, chances in zip(network.states[node], rows.T, strict=True):
        frame[f"P({state})"] = [f"{chance:.1%}" for chance in chances]
    if not result.is_an_experts:
        counts = count_family(result.cases.codes, network.n_states, family.nodes)
        frame["Rows"] = np.ravel(counts.sum(axis=-1))[: len(frame)]
    return frame


def stability_table(result: Result) -> pd.DataFrame:
    structure = result.structure
    missed = [link for link in structure.missed if (link.stability or 0) >= _WORTH_LISTING]
    links = [*structure.links, *missed]
    links.sort(key=lambda link: -2 if link.stability is None else -link.stability)
    rows = [
        {
            "From": result.labels[link.parent],
            "To": result.labels[link.child],
            "Half-samples with this link": _share(link.stability),
            "With this direction settled": _share(link.this_way),
            "Direction": DIRECTIONS[link.direction],
            "Found on all rows": "no" if link in missed else "yes",
        }
        for link in links
    ]
    return pd.DataFrame(rows)


def _share(share: float | None) -> str:
    return "not tested" if share is None else percent(share)
