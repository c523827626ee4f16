"""Hugin's NET language."""

import re
from itertools import pairwise

import numpy as np

from core.messages.errors import InputError
from core.messages.wording import quote
from core.networks.files.nodes import Definition, check_size, network_of, numbers
from core.networks.network import Network

_STRING_OR_COMMENT = re.compile(r'"((?:[^"\\]|\\.)*)"|(?:%|//).*|/\*(?s:.*?)(?:\*/|\Z)')
_NODE = re.compile(
    r"\b((?:continuous\s+)?node|decision|utility|function)\s+([\w.-]+)\s*\{([^{}]*)\}"
)
_POTENTIAL = re.compile(r"\bpotential\s*\(([^()]*)\)\s*\{([^{}]*)\}")


def read_net(text: str) -> Network:
    strings: dict[str, str] = {}

    def set_aside(match: re.Match[str]) -> str:
        """A label may hold any of the language's own words and marks."""
        if match[1] is None:
            return " "
        token = f'"{len(strings)}"'
        strings[token] = match[1]
        return f" {token} "

    text = _STRING_OR_COMMENT.sub(set_aside, text)
    states = {}
    for kind, name, body in _NODE.findall(text):
        if kind != "node":
            raise InputError(
                f"{quote(name)} is a {kind.split()[0]} node. In Hugin, make it a discrete chance "
                "node, or delete it, and save again."
            )
        states[name] = _states(_attributes(body), strings)
    check_size(states)
    definitions = []
    for heading, body in _POTENTIAL.findall(text):
        name, *parents = heading.replace("|", " ").split()
        weights = numbers(_attributes(body)["data"]).reshape(-1, len(states[name]))
        # Hugin saves a table as it was typed, in counts or percentages too.
        with np.errstate(divide="ignore", invalid="ignore"):
            table = weights / np.abs(weights).sum(axis=1, keepdims=True)
        definitions.append(Definition(name, parents, table))
    return network_of(states, definitions)


def _attributes(body: str) -> dict[str, str]:
    pairs = (each.partition("=") for each in re.sub(r"[(),]", " ", body).split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs}


def _states(attributes: dict[str, str], strings: dict[str, str]) -> list[str]:
    """Those of a numbered, an interval or a Boolean node need no labels."""
    labels = [strings.get(token, token) for token in attributes.get("states", "").split()]
    if labels and all(labels):
        return labels
    values = attributes.get("state_values", "").split()
    return {
        "interval": [f"{low} to {high}" for low, high in pairwise(values)],
        "number": values,
        "boolean": ["false", "true"],
    }.get(attributes.get("subtype", ""), labels)
