"""Bytes -> table. The format is told from the content, since file names often mislead."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from core.data import limits
from core.data.cells.codes import with_labelled_codes
from core.data.cells.columns import read_columns
from core.data.cells.drafts import stated_unit
from core.data.cells.pressures import split_pressures
from core.data.cells.recoding import recoded
from core.data.formats import statistical
from core.data.formats.arff import read_arff
from core.data.formats.delimited import decode_text, read_delimited
from core.data.formats.foreign import refuse_foreign
from core.data.formats.html import read_html
from core.data.formats.orange import with_orange_header
from core.data.formats.parquet import read_parquet
from core.data.formats.workbook import read_workbook
from core.data.options import AFTER_READING, Kind, ReadOptions, codec
from core.data.quantities.unit_names import split_unit
from core.data.shapes.grid import Grid
from core.data.shapes.joining import one_row_a_patient
from core.data.shapes.layout import Layout, find_layout
from core.data.table import Column, Table
from core.messages.errors import InputError

_STATISTICAL: dict[bytes, Callable[[bytes, str | None], Grid]] = {
    rb"\$FL[23]": statistical.read_spss,
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": statistical.read_stata,
    rb"\0{12}\xc2\xea\x81\x60": statistical.read_sas,
    rb"HEADER RECORD\*{7}LIB": statistical.read_sas_transport,
}
_WORKBOOK = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0")
_PARQUET = re.compile(rb"PAR1[\0-\x08\x15]")
_ARFF = re.compile(r"^[ \t]*@relation\s", re.IGNORECASE | re.MULTILINE)
_HTML = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|(html|head|meta|style|body|div|table|h\d|p)[\s>])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class OpenedFile:
    """A file whose column names are known and whose cells are still text."""

    grid: Grid
    layout: Layout

    @property
    def names(self) -> list[str]:
        return list(self.layout.body)

    @property
    def labels(self) -> dict[str, str]:
        return {
            name: label for name, label in self.layout.labels.items() if name in self.layout.body
        }


def read_table(data: bytes, options: ReadOptions | None = None) -> Table:
    """Read a file of any supported format, or raise ``InputError`` with the cause."""
    options = options or ReadOptions()
    return interpret(open_file(data, options), options)


def open_file(data: bytes, options: ReadOptions) -> OpenedFile:
    grid = with_orange_header(_read_grid(data, options), options.header_row)
    layout = one_row_a_patient(find_layout(grid, options.header_row), options)
    return OpenedFile(grid, split_pressures(layout, options))


def interpret(file: OpenedFile, options: ReadOptions) -> Table:
    grid, layout = file.grid, file.layout
    options = options.for_columns(file.names)
    by_column = {name: options.of(name) for name in file.names}
    for name in layout.parts.values():
        by_column[name] = replace(by_column[name], kind=by_column[name].kind or Kind.TEXT)
    columns = read_columns(layout.body, by_column, layout.levels, grid.separator, layout.labels)
    return Table(
        columns=tuple(recoded(_with_layout(column, layout)) for column in columns),
        source=grid.source,
        layout_notes=grid.notes + layout.notes,
        sheets=grid.sheets,
        sheet=grid.sheet,
        gaps=layout.gaps,
        short_rows=layout.short_rows,
        names_in_file=layout.names_in_file,
    )


def redescribed(table: Table, before: ReadOptions, after: ReadOptions) -> Table | None:
    """What reading the file again would give, if only labels, groups, cuts or names differ."""
    if replace(before, columns={}) != replace(after, columns={}):
        return None
    if not {*before.columns, *after.columns} <= set(table.names):
        return None
    columns = []
    for column in table.columns:
        old, new = before.of(column.name), after.of(column.name)
        said = {option: getattr(new, option) for option in AFTER_READING}
        if replace(old, **said) != new:
            return None
        if old != new:
            read = column.as_read or column
            column = recoded(replace(read, options=replace(read.options, **said)))
        columns.append(column)
    return replace(table, columns=tuple(columns))


def with_corrections(data: bytes, before: ReadOptions, after: ReadOptions) -> ReadOptions:
    """``after``, with the corrections to columns that are still there when it is applied."""
    if not before.columns:
        return after
    try:
        names = open_file(data, after).names
        if after.encoding != before.encoding:  # the same columns, under other spellings
            renamed = dict(zip(open_file(data, before).names, names, strict=False))
            columns = {renamed.get(name, name): own for name, own in before.columns.items()}
            after = replace(after, columns=columns)
    except InputError:  # reading it will give the reason
        return after
    return after.for_columns(names, strict=False)


def _with_layout(column: Column, layout: Layout) -> Column:
    name = column.name
    if column.kind is Kind.NUMBER:
        column = with_labelled_codes(column, layout.labelled_codes.get(name, {}))
    label = layout.labels.get(name, "")
    question = layout.questions.get(name)
    is_left_out = column.kind in (Kind.IDENTIFIER, Kind.DATE, Kind.TEXT)
    if question and question.option == "repeats" and is_left_out:
        question = None
    units = (
        column.options.unit,
        column.unit,
        stated_unit(layout.units.get(name, "")),
        split_unit(name)[1],
        split_unit(label)[1],
    )
    return replace(
        column,
        named=name not in layout.unnamed,
        label=label,
        ticks=layout.ticks.get(name),
        purpose=layout.purposes.get(name),
        part_of=layout.parts.get(name, ""),
        question=question or column.question,
        unit=next(filter(None, units), None),
    )


def _read_grid(data: bytes, options: ReadOptions) -> Grid:
    limits.check_bytes(len(data))
    if not data:
        raise InputError("The file is empty: it has no rows. Check that the export finished.")
    encoding = codec(options.encoding) if options.encoding else None
    for start, read in _STATISTICAL.items():
        if re.match(start, data):
            return read(data, encoding)
    refuse_foreign(data)
    if _WORKBOOK.match(data):
        return read_workbook(data, options.sheet)
    if _PARQUET.match(data):
        return read_parquet(data)
    text, described = decode_text(data, encoding)
    if _HTML.match(text):
        return read_html(text, described)
    return read_arff(text) if _ARFF.search(text[:100_000]) else read_delimited(text, described)
