"""Parquet."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from core.data import limits
from core.data.shapes.grid import Grid, Heading, grid_of_columns
from core.messages.errors import InputError
from core.messages.wording import quote


def read_parquet(data: bytes) -> Grid:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        meta = file.metadata
        limits.check_shape(meta.num_rows, meta.num_columns)
        groups = map(meta.row_group, range(meta.num_row_groups))
        limits.check_unpacked_bytes(sum(group.total_byte_size for group in groups))
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        table = file.read(names)
        table.validate(full=True)
        columns = list(map(_values, table.column_names, table.columns))
    except (pa.ArrowException, OSError, UnicodeError, OverflowError):
        raise InputError(
            "This looks like a Parquet file, but it is damaged. Save it again, or export it as CSV."
        ) from None
    headings = {}
    for at, values in enumerate(columns):
        if values.dtype == "category":
            headings[at] = Heading(levels=tuple(map(str, values.cat.categories)))
        elif values.dtype.kind == "m":
            unit = _unit_of(values)
            length = pd.Timedelta(1, unit)
            columns[at] = (values / length).round(9)
            headings[at] = Heading(unit=unit, ticks=length / pd.Timedelta(1, values.dt.unit))
    cells = grid_of_columns(table.column_names, columns)
    return Grid(cells=cells, source="a Parquet file", header_row=0, headings=headings)


def _unit_of(durations: pd.Series) -> str:
    """The largest of which a usual one lasts at least one."""
    usual = durations[durations != pd.Timedelta(0)].abs().median()
    return next((unit for unit in ("days", "h", "min") if not usual < pd.Timedelta(1, unit)), "s")


def _values(name: str, column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_nested(column.type):
        raise InputError(f"{quote(name)} holds lists or records. Save the table without it.")
    if pa.types.is_duration(column.type):
        return column.to_pandas()
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_binary(column.type) or pa.types.is_temporal(column.type):
        column = column.cast(pa.string())
    return column.to_pandas(integer_object_nulls=True)
