"""Network -> text, through pgmpy.

pgmpy loads torch, which takes seconds, so it is imported only when it is needed.
"""

from typing import TYPE_CHECKING
from xml.etree import ElementTree

import networkx as nx
import numpy as np

from core.execution.imports import import_in_turn
from core.networks.identifiers import identifiers
from core.networks.network import Network, arcs_of, graph_of, parents_first

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

FORMATS = {"bif": "BIF", "xml": "XMLBIF", "xdsl": "GeNIe (XDSL)", "net": "Hugin (NET)"}
_PGMPY = "pgmpy.readwrite"  # which loads all of it that is used here


def write_network(network: Network, suffix: str, *, simulated: bool) -> str:
    """``suffix`` is a key of ``FORMATS``. Names are respelt as those formats require."""
    spelt = Network(
        tuple(identifiers(network.names)),
        tuple(tuple(identifiers(labels)) for labels in network.states),
        network.families,
    )
    import_in_turn(_PGMPY)
    model = to_pgmpy(spelt)
    model.name = "bedside_simulated" if simulated else "bedside"
    from pgmpy import readwrite

    if suffix == "xdsl":
        return _write_xdsl(model, network)
    if suffix == "net":
        return _write_net(model)
    return str({"bif": readwrite.BIFWriter, "xml": readwrite.XMLBIFWriter}[suffix](model))


def to_pgmpy(network: Network) -> "DiscreteBayesianNetwork":
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    names = network.names
    model = DiscreteBayesianNetwork()
    # GeNIe reads a node only after its parents.
    model.add_nodes_from(names[node] for node in parents_first(network.parents))
    model.add_edges_from((names[tail], names[head]) for tail, head in arcs_of(network.parents))
    for family in network.families:
        *of_parents, of_child = family.table.shape
        model.add_cpds(
            TabularCPD(
                names[family.child],
                of_child,
                family.table.reshape(-1, of_child).T,
                [names[parent] for parent in family.parents],
                of_parents,
                state_names={names[node]: list(network.states[node]) for node in family.nodes},
            )
        )
    return model


def _write_xdsl(model: "DiscreteBayesianNetwork", network: Network) -> str:
    """With the nodes' own names, and in rows: pgmpy piles them up at random."""
    from pgmpy.readwrite import XDSLWriter

    root = XDSLWriter(model, network_id=model.name).root
    shown = {node.get("id"): node for node in root.iterfind("extensions/genie/node")}
    spelt = identifiers(network.names)
    graph = graph_of(len(spelt), arcs_of(network.parents))
    for row, nodes in enumerate(nx.topological_generations(graph)):
        for column, node in enumerate(nodes):
            left, top = 20 + 150 * column, 20 + 160 * row
            parts = {part.tag: part for part in shown[spelt[node]]}
            parts["name"].text = network.names[node]
            parts["position"].text = f"{left} {top} {left + 110} {top + 50}"
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _write_net(model: "DiscreteBayesianNetwork") -> str:
    from pgmpy.readwrite import NETWriter

    class Writer(NETWriter):
        def net_cpd(self, var_name: str) -> str:
            """In full: pgmpy rounds to eight decimals, which would make rare things impossible."""
            nested = str(np.moveaxis(self.tables[var_name], 0, -1).tolist())
            return nested.translate(str.maketrans("[]", "()", ","))

    return str(Writer(model))
