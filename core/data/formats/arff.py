"""Weka's ARFF. The library takes a narrower dialect than Weka, so lines are rewritten for it."""

import re

import arff
import pandas as pd

from core.data import limits
from core.data.shapes.grid import Grid, Heading, grid_of_columns
from core.messages.errors import InputError

_QUOTED = r"'(?:[^'\\]|\\.)*'" + r'|"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(rf"{_QUOTED}|%.*|\{{[^{{}}]*\}}|[^\s,%]+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}}|(\w+))", re.IGNORECASE)
# To Weka INTEGER means any number, but the library would cut 1.5 down to 1.
_TYPES = {"integer": "real", "date": "string"}


def read_arff(text: str) -> Grid:
    lines = [line.strip() for line in text.splitlines()]
    limits.check_shape(len(lines), text.lower().count("@attribute"))
    try:
        content = arff.loads("\n".join(_plain_line(line) or "%" for line in lines))
    except arff.ArffException as error:
        raise InputError(
            f"Line {error.line} of this ARFF file does not follow its @attribute declarations. "
            "Mend that line."
        ) from None
    except (ValueError, IndexError):  # the library lets these out of a broken declaration
        raise InputError("A declaration in this ARFF file is incomplete. Mend it.") from None
    names = [name for name, _ in content["attributes"]]
    frame = pd.DataFrame(content["data"], columns=range(len(names)))
    return Grid(
        cells=grid_of_columns(names, [frame[position] for position in frame]),
        source="an ARFF file",
        header_row=0,
        headings={
            position: Heading(levels=tuple(filter(None, declared)))
            for position, (_, declared) in enumerate(content["attributes"])
            if isinstance(declared, list)
        },
    )


def _plain_line(line: str) -> str:
    if line.lower().startswith("@relation"):
        return "@relation table"
    if attribute := _ATTRIBUTE.match(line):
        name, levels, kind = attribute.groups()
        if kind:  # what follows it is a range or a date's format
            return f"@attribute {name} {_TYPES.get(kind.lower(), kind)}"
        return f"@attribute {name} {{{_with_commas(levels)}}}"
    if line.startswith(("@", "{")):
        return line.replace("\t", " ")
    return _with_commas(line) if re.search(r"[\s%{]", line) else line


def _with_commas(values: str) -> str:
    """Weka parts values at any white space too. A comment and a row's {weight} are no values."""
    return ",".join(token for token in _TOKEN.findall(values) if token[0] not in "%{")
