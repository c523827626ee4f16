"""How a column's label, group, level names, order and cut-points are spelt on the command line."""

import re
from collections.abc import Mapping, Sequence

from core.data import ReadOptions
from core.data.cells.recoding import cuts_text, parse_cuts
from core.messages.errors import InputError

# An equals sign within a part after the column is written \=, and a comma in a level \,.
_FORMS = {
    "label": "COLUMN=TEXT",
    "level": "COLUMN=LEVEL=NAME",
    "order": "COLUMN=A,B,C",
    "cuts": "COLUMN=30,60",
    "form-group": "COLUMN=HEADING",
}
_EQUALS = re.compile(r"(?<!\\)=")
# Levels such as "<=50" and "< or = 50" need no escape: an equals sign after those is theirs.
_BEFORE_LEVELS = re.compile(r"(?<![\\<>])(?<![<>] or )=")
_COMMA = re.compile(r"(?<!\\),")


def column_flags(options: ReadOptions) -> list[tuple[str, str]]:
    """(flag, value) for all that ``with_column_flags`` reads."""
    flags = []
    for name, own in options.columns.items():
        parts = [
            ("label", [own.label]),
            ("form-group", [own.group]),
            ("cuts", [cuts_text(own.cuts).replace(" ", "")]),
            *(("level", [level, new]) for level, new in own.level_names.items()),
            ("order", [",".join(level.replace(",", r"\,") for level in own.order)]),
        ]
        for flag, texts in parts:
            if all(texts):
                flags.append((flag, "=".join([name, *(t.replace("=", r"\=") for t in texts)])))
    return flags


def with_column_flags(options: ReadOptions, arguments: Mapping[str, Sequence[str]]) -> ReadOptions:
    """``arguments`` are as argparse names them, and need not have these flags."""
    for flag, form in _FORMS.items():
        for given in arguments.get(flag.replace("-", "_"), ()):
            parts, wanted = _EQUALS.split(given), form.count("=")
            if flag == "order" and len(parts) > 2:
                parts = _BEFORE_LEVELS.split(given)
            name = "=".join(parts[:-wanted])
            if not name:
                raise InputError(f"Write --{flag} {form}.")
            *level, text = (part.replace(r"\=", "=").strip() for part in parts[-wanted:])
            if flag == "level":
                names = {**options.of(name).level_names, level[0]: text}
                options = options.with_column(name, level_names=names)
            elif flag == "order":
                levels = (level.replace(r"\,", ",").strip() for level in _COMMA.split(text))
                options = options.with_column(name, order=tuple(filter(None, levels)))
            elif flag == "cuts":
                options = options.with_column(name, cuts=parse_cuts(text))
            else:
                options = options.with_column(name, **{flag.removeprefix("form-"): text})
    return options
