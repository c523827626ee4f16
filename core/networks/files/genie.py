"""GeNIe's XDSL."""

from xml.etree import ElementTree

import numpy as np

from core.messages.errors import InputError
from core.messages.wording import quote
from core.networks.files.nodes import Definition, check_size, network_of, numbers, table_shape
from core.networks.network import Network


def read_xdsl(text: str) -> Network:
    # By GeNIe's manual the last parent varies fastest in a table. In pyAgrum 3.3's, the first does.
    is_reversed = "created by pyAgrum 3.3." in text
    if "created by pyAgrum" in text and not is_reversed:
        raise InputError(
            "pyAgrum's XDSL files can list a node's parents in the opposite order to GeNIe's. Save "
            "the network from pyAgrum as BIFXML."
        )
    nodes = ElementTree.fromstring(text).findall("nodes/*")
    states = {
        node.attrib["id"]: [state.attrib["id"] for state in node.iterfind("state")]
        for node in nodes
    }
    check_size(states)
    definitions = []
    for node in nodes:
        name, parents = node.attrib["id"], node.findtext("parents", "").split()
        if is_reversed:
            parents.reverse()
        shape = table_shape(name, parents, states)
        if node.tag == "cpt":
            table = numbers(node.findtext("probabilities", ""))
        elif node.tag == "deterministic":
            results = node.findtext("resultingstates", "").split()
            table = np.equal.outer(results, states[name]).astype(float)
        elif node.tag == "noisymax":
            table = _noisy_max(node, shape)
        else:
            raise InputError(
                f"The node {quote(name)} is of the kind {quote(node.tag)}. In GeNIe, change its "
                "type to Chance – General, or delete it, and save again."
            )
        definitions.append(Definition(name, parents, table))
    return network_of(states, definitions)


def _noisy_max(node: ElementTree.Element, shape: list[int]) -> np.ndarray:
    """Each parent, and the leak, causes a state by itself. The node takes the earliest of them.

    ``strengths`` lists each parent's states from the strongest to the one that causes nothing.
    ``parameters`` has a row for each in that order, which leaves the leak out, and then the leak's.
    """
    *of_parents, of_node = shape
    strengths = np.array(node.findtext("strengths", "").split(), int)
    rows = numbers(node.findtext("parameters", "")).reshape(sum(of_parents) + 1, of_node)
    this_or_later = rows[:, ::-1].cumsum(axis=1)[:, ::-1]
    together, start = this_or_later[-1], 0
    for size in of_parents:
        own = slice(start, start + size)
        if sorted(strengths[own]) != list(range(size)) or rows[own][-1, :-1].any():
            raise ValueError("the strengths do not end in a state that causes nothing")
        together = together[..., None, :] * this_or_later[own][np.argsort(strengths[own])]
        start += size
    return np.diff(together[..., ::-1], prepend=0)[..., ::-1]
