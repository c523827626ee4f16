import io
import re

import openpyxl
import pandas as pd

from core.views.downloads import as_csv, as_excel
from core.views.tables import table_html

FRAME = pd.DataFrame(
    {"=name": ["=1+1", "@SUM(A1)", "-2+3", "{=1}", "+", "年龄"], "value": [-1.5, 2, None, 4, 5, 6]}
)


def test_csv_defuses_formulas_and_leaves_numbers():
    assert as_csv(FRAME).splitlines() == [
        "'=name,value",
        "'=1+1,-1.5",
        "'@SUM(A1),2.0",
        "'-2+3,",
        "{=1},4.0",
        "+,5.0",
        "年龄,6.0",
    ]


def test_excel_holds_text_as_text():
    names, values = openpyxl.load_workbook(io.BytesIO(as_excel(FRAME))).active.columns
    assert [(cell.value, cell.data_type) for cell in names] == [
        (text, "s") for text in ["=name", *FRAME["=name"]]
    ]
    assert [cell.value for cell in values[1:4]] == [-1.5, 2, None]


def test_small_numbers_have_the_format_of_the_rest():
    frame = pd.DataFrame({"p": [0.5, 2.125e-7]})
    assert as_csv(frame).split() == ["p", "0.5", "0.0000002125"]
    assert re.findall(r">([\d.]+)</td>", table_html(frame, "", decimals=4)) == ["0.5000", "0.0000"]
