"""Tables as files in which users' text stays text."""

import io
import re

import numpy as np
import pandas as pd
import xlsxwriter

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"[+-]+|[+-]?[\d.]+")


def as_csv(frame: pd.DataFrame) -> str:
    """A text cell that a spreadsheet would run as a formula gets an apostrophe before it."""

    def defused(cell: object) -> object:
        is_formula = (
            isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell)
        )
        return f"'{cell}" if is_formula else cell

    safe = frame.apply(lambda c: c if pd.api.types.is_numeric_dtype(c) else c.map(defused))
    return safe.rename(columns=defused).to_csv(
        index=False, lineterminator="\n", float_format=_in_full
    )


def as_csv_file(frame: pd.DataFrame) -> bytes:
    """With the byte-order mark that Excel needs to read Chinese and Russian."""
    return as_csv(frame).encode("utf-8-sig")


def as_excel(frame: pd.DataFrame) -> bytes:
    file = io.BytesIO()
    # Without in_memory the cells would pass through a temporary file.
    options = {"in_memory": True, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(file, options) as workbook:
        sheet = workbook.add_worksheet()
        # The default writer would turn some text into formulas and links.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.write_row(0, 0, list(frame.columns), workbook.add_format({"bold": True}))
        for number, row in enumerate(frame.astype(object).where(frame.notna(), None).to_numpy(), 1):
            sheet.write_row(number, 0, row)
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return file.getvalue()


def _in_full(number: float) -> str:
    """With every digit, and without an exponent at any everyday size."""
    if 1e-15 <= abs(number) < 1e-4:
        return np.format_float_positional(number)
    return str(number)
