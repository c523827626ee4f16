"""Networks in the files that other programs use, through pgmpy.

pgmpy loads torch, which takes seconds, so it is imported only when it is needed.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from math import prod
from typing import Any
from xml.etree import ElementTree

import networkx as nx
import numpy as np

from core.data.formats.delimited import decode_text
from core.execution.imports import import_in_turn
from core.messages.errors import InputError
from core.messages.wording import listing, quote
from core.networks.estimation import as_table
from core.networks.identifiers import identifiers
from core.networks.kernel import MAX_TABLE_CELLS
from core.networks.network import Family, Network, arcs_of, graph_of, parents_first

FORMATS = {"bif": "BIF", "xml": "XMLBIF", "xdsl": "GeNIe (XDSL)", "net": "Hugin (NET)"}
MAX_NODES = 250
MAX_BYTES = 5 * 2**20
_PGMPY = "pgmpy.readwrite"  # which loads all of it that is used here
_ROUNDING = 0.02  # how far a row of typed probabilities may be from adding up to one
_STRING_OR_COMMENT = re.compile(r'"((?:[^"\\]|\\.)*)"|%.*')


@lru_cache(maxsize=8)
def read_network(name: str, data: bytes) -> Network:
    """The format is told from the content. ``name`` is for messages."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{quote(name)} is larger than a network's limit of 5 MB.")
    text = decode_text(data, None)[0].replace("\r\n", "\n")
    readers: dict[str, Callable[[str], Any]] = {
        r"<smile\b": _read_xdsl,
        r"<BIF\b": _read_xmlbif,
        r"\bpotential\s*\(": _read_net,
        r"\bprobability\s*\(": _read_bif,
    }
    reader = next((read for mark, read in readers.items() if re.search(mark, text)), None)
    if reader is None:
        raise InputError(f"{quote(name)} is not a network in {listing(FORMATS.values())} format.")
    import_in_turn(_PGMPY)
    try:
        return _from_pgmpy(reader(text))
    except InputError:
        raise
    except Exception as error:  # pgmpy's readers let out whatever a damaged file leads to
        raise InputError(
            f"{quote(name)} could not be read as a network of discrete nodes, each with a full "
            "table and with no cycle among them. Open it in the program that made it, and save it "
            "again."
        ) from error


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


def checked_table(table: np.ndarray, node: str) -> np.ndarray:
    """Probabilities as a person typed them, scaled so that each row adds up to exactly one."""
    if not (table >= 0).all() or (abs(table.sum(axis=-1) - 1) > _ROUNDING).any():
        raise InputError(
            f"In the table of {quote(node)}, each row must hold probabilities that add up to 100%."
        )
    return as_table(table)


def to_pgmpy(network: Network) -> Any:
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


def _from_pgmpy(model: Any) -> Network:
    names = tuple(model.nodes)
    if not 1 < len(names) <= MAX_NODES:
        raise InputError(f"A network needs 2 to {MAX_NODES} nodes, and this has {len(names):,}.")
    cpds = {cpd.variable: cpd for cpd in model.get_cpds()}
    states = tuple(tuple(cpds[name].state_names[name]) for name in names)
    families = []
    for child, name in enumerate(names):
        parents = tuple(names.index(parent) for parent in cpds[name].variables[1:])
        shape = [len(states[node]) for node in (*parents, child)]
        if prod(shape) > MAX_TABLE_CELLS:
            raise InputError(f"The table of {quote(name)} has over {MAX_TABLE_CELLS:,} cells.")
        table = np.asarray(cpds[name].get_values(), float).T.reshape(shape)
        families.append(Family(child, parents, checked_table(table, name)))
    return Network(names, states, tuple(families))


def _read_bif(text: str) -> Any:
    from pgmpy.readwrite import BIFReader

    return BIFReader(string=text).get_model()


def _read_xmlbif(text: str) -> Any:
    from pgmpy.readwrite import XMLBIFReader

    return XMLBIFReader(string=ElementTree.tostring(_xml(text), "unicode")).get_model()


def _read_xdsl(text: str) -> Any:
    """pgmpy passes over every kind of node but a plain table, without a word."""
    from pgmpy.readwrite import XDSLReader

    # By GeNIe's manual the last parent varies fastest in a table. In pyAgrum 3.3's, the first does.
    is_reversed = "created by pyAgrum 3.3." in text
    if "created by pyAgrum" in text and not is_reversed:
        raise InputError(
            "pyAgrum's XDSL files can list a node's parents in the opposite order to GeNIe's. Save "
            "the network from pyAgrum as BIFXML."
        )
    root = _xml(text)
    for node in root.iterfind("nodes/*"):
        if node.tag == "deterministic":
            states = [state.get("id") for state in node.iterfind("state")]
            results = node.findtext("resultingstates", "").split()
            ones = (str(int(state == result)) for result in results for state in states)
            ElementTree.SubElement(node, "probabilities").text = " ".join(ones)
            node.tag = "cpt"
        if node.tag != "cpt":
            raise InputError(
                f"The node {quote(node.get('id', ''))} is of the kind {quote(node.tag)}. In "
                "GeNIe, change its type to Chance – General, or delete it, and save again."
            )
        for part in node:
            words = (part.text or "").split()
            part.text = " ".join(words[::-1] if is_reversed and part.tag == "parents" else words)
    return XDSLReader(string=ElementTree.tostring(root, "unicode")).get_model()


def _read_net(text: str) -> Any:
    """pgmpy splits a state at its spaces and stops at Hugin's comments, so it is shown neither."""
    from pgmpy.readwrite import NETReader

    strings: dict[str, str] = {}

    def set_aside(match: re.Match[str]) -> str:
        if match[1] is None:
            return ""
        token = f'"{len(strings)}"'
        strings[token] = match[1]
        return f" {token} "

    class Reader(NETReader):
        def get_states(self) -> dict[str, list[str]]:
            found = self.state_expr.search_string(self.network)
            return {
                name: [strings.get(state, state) for state in each.statenames]
                for name, each in zip(self.variable_names, found, strict=True)
            }

    return Reader(string=_STRING_OR_COMMENT.sub(set_aside, text)).get_model()


def _xml(text: str) -> ElementTree.Element:
    return ElementTree.fromstring(text.lstrip())


def _write_xdsl(model: Any, network: Network) -> str:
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


def _write_net(model: Any) -> str:
    from pgmpy.readwrite import NETWriter

    class Writer(NETWriter):
        def net_cpd(self, var_name: str) -> str:
            """In full: pgmpy rounds to eight decimals, which would make rare things impossible."""
            nested = str(np.moveaxis(self.tables[var_name], 0, -1).tolist())
            return nested.translate(str.maketrans("[]", "()", ","))

    return str(Writer(model))
