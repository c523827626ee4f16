"""The Bayesian Interchange Format, as text and as XML."""

import re
from xml.etree import ElementTree

import numpy as np

from core.networks.files.nodes import (
    Definition,
    States,
    check_size,
    network_of,
    numbers,
    table_shape,
)
from core.networks.network import Network

_STRING = r'"[^"\n]*"'
_STRING_OR_REMARK = re.compile(
    rf"({_STRING})|/\*.*?(?:\*/|\Z)|//[^\n]*|(?<=[{{;])\s*property\s(?:{_STRING}|[^;}}])*;?", re.S
)
_VARIABLE = re.compile(r"(?:^|\})\s*variable\s([^{}]+)\{[^{}]*\{([^{}]*)\}", re.M)
_PROBABILITY = re.compile(r"\bprobability\s*\(([^(){}]*)\)\s*\{([^{}]*)\}")
_ENTRY = re.compile(r"\s*(?:(table|default)|\((.*)\))(.*)", re.S)


def read_bif(text: str) -> Network:
    text = _STRING_OR_REMARK.sub(lambda match: match[1] or " ", text)
    states = {name.strip().strip('"'): _listed(own) for name, own in _VARIABLE.findall(text)}
    check_size(states)
    # Some writers change a name's case between its declaration and its table.
    declared = {name.lower(): name for name in states}
    definitions = []
    for heading, entries in _PROBABILITY.findall(text):
        listed = [heading.strip()] if heading.strip() in states else _listed(heading)
        name, *parents = (own if own in states else declared[own.lower()] for own in listed)
        definitions.append(Definition(name, parents, _table(name, parents, entries, states)))
    return network_of(states, definitions)


def read_xmlbif(text: str) -> Network:
    def texts(element: ElementTree.Element, tag: str) -> list[str]:
        return [(each.text or "").strip() for each in element.iterfind(tag)]

    root = ElementTree.fromstring(text)
    states = {texts(node, "NAME")[0]: texts(node, "OUTCOME") for node in root.iter("VARIABLE")}
    check_size(states)
    definitions = [
        Definition(texts(each, "FOR")[0], texts(each, "GIVEN"), numbers(texts(each, "TABLE")[0]))
        for each in root.iter("DEFINITION")
    ]
    return network_of(states, definitions)


def _listed(text: str) -> list[str]:
    """Names are parted by commas and bars, or else by spaces."""
    has_marks = re.search(r"[,|]", re.sub(_STRING, "", text))
    name = r'[^\s,|"][^,|]*' if has_marks else r'[^\s"]+'
    return [found.strip().strip('"') for found in re.findall(f"{_STRING}|{name}", text)]


def _table(name: str, parents: list[str], entries: str, states: States) -> np.ndarray:
    """A row that names its parents' states outranks the whole table, and that the default."""
    shape = table_shape(name, parents, states)
    table = np.full(shape, np.nan)
    found = [entry for text in entries.split(";") if (entry := _ENTRY.match(text))]
    for entry in sorted(found, key=lambda entry: ("default", "table", None).index(entry[1])):
        keyword, given, values = entry[1], entry[2], numbers(entry[3])
        if keyword == "table":  # in which the node's own states vary slowest
            table = values.reshape(shape[-1], -1).T.reshape(shape)
        elif keyword == "default":
            table[...] = values.reshape(shape[-1])
        else:
            labels = [given.strip().strip('"')] if len(parents) == 1 else _listed(given)
            row = (states[own].index(label) for own, label in zip(parents, labels, strict=True))
            table[tuple(row)] = values.reshape(shape[-1])
    return table
