"""How the reading of a file is spelt on the command line, both ways."""

import re
import shlex
from argparse import Namespace
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace

from core.data import Kind, ReadOptions
from core.data.cells.recoding import cuts_text, parse_cuts
from core.data.options import FILE_WIDE
from core.messages.errors import InputError
from core.messages.wording import quote
from core.studies.join_flags import join_flags, read_joins

_OF_THE_FILE = ("sheet", "encoding", "header_row", "spread", "dated_by")
_ANSWERS = (*FILE_WIDE, "kind", "missing", "unit")  # each is COLUMN=VALUE
_CHOICES: dict[str, Collection[str]] = {
    "decimal": ("point", "comma"),
    "blanks": ("absent", "unknown"),
    "strays": ("missing", "levels"),
    "repeats": ("first", "last"),
    "kind": [kind for kind in Kind if kind not in (Kind.CONSTANT, Kind.EMPTY)],
}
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


def as_words(flags: Iterable[tuple[str, object]]) -> list[str]:
    """For a shell."""
    return [
        f"--{flag.replace('_', '-')}={shlex.quote(str(value))}"
        for flag, given in flags
        for value in (given if isinstance(given, list | tuple) else [given])
        if value is not None
    ]


def reading_flags(options: ReadOptions) -> Iterator[tuple[str, object]]:
    """(flag, value or values) for all that ``read_options`` reads."""
    for option in fields(options):
        if option.name not in ("columns", "derived", "joins"):
            yield option.name, getattr(options, option.name)
    yield from join_flags(options.joins)
    for name, formula in options.derived.items():
        yield "derive", "=".join([name.replace("=", r"\="), formula])
    for name, own in options.columns.items():
        for flag in _ANSWERS:
            given = getattr(own, flag) or ()
            yield (
                flag,
                [f"{name}={one}" for one in (given if isinstance(given, tuple) else [given])],
            )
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
                yield flag, "=".join([name, *(t.replace("=", r"\=") for t in texts)])


def read_options(arguments: Namespace) -> ReadOptions:
    of_the_file = {option: getattr(arguments, option) for option in _OF_THE_FILE}
    options = ReadOptions(
        **of_the_file, joins=read_joins(arguments.joins), derived=_derived(arguments.derive)
    )
    for option in _ANSWERS:
        for given in getattr(arguments, option):
            name, _, value = given.rpartition("=")
            if value not in _CHOICES.get(option, [value]):
                raise InputError(
                    f"--{option} takes one of {', '.join(_CHOICES[option])}, not {quote(value)}."
                )
            if not name and option not in FILE_WIDE:
                raise InputError(f"Name the column too: --{option} COLUMN={value}.")
            if not name:
                options = replace(options, **{option: value})
            elif option == "missing":
                options = options.with_column(name, missing=(*options.of(name).missing, value))
            else:
                options = options.answered(name, option, value)
    return with_column_flags(options, vars(arguments))


def _derived(flags: Sequence[str]) -> dict[str, str]:
    derived: dict[str, str] = {}
    for given in flags:
        name, *formula = (part.strip() for part in _EQUALS.split(given, maxsplit=1))
        name = name.replace(r"\=", "=")
        if not (name and formula) or name in derived:
            raise InputError("Write --derive NAME=FORMULA, with another name for each.")
        derived[name] = formula[0]
    return derived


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
