import gzip
import io
import zipfile
from dataclasses import replace
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt
from odf import table as odf
from odf.opendocument import OpenDocumentSpreadsheet

from core.data import ReadOptions, limits, read_table
from core.data.reader import with_corrections
from core.messages.errors import InputError
from core.messages.notes import Topic
from tests.helpers import read, values

FRAME = pd.DataFrame({"wbc": [4.125, 1.234, np.nan, 8.0], "tile": ["A", "B", "B", "C"]})


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["Duë Sîtü", "Ruçvélü"]),
        ("utf-8-sig", ["年龄", "Возраст"]),
        ("utf-16", ["年龄", "Возраст"]),
        ("gbk", ["白细胞计数", "骨折类型"]),
        ("shift_jis", ["骨形成率", "サンプルの種類"]),
        ("cp1251", ["Лейкоциты", "Диагноз"]),
        ("cp1252", ["leucocytes (/µL)", "catégorie"]),
    ],
)
def test_encodings(encoding, names):
    table = read_table(FRAME.set_axis(names, axis=1).to_csv(index=False, sep="\t").encode(encoding))
    assert table.names == names


@pytest.mark.parametrize("engine", ["openpyxl", "odf", "xlwt"])
def test_workbooks(engine):
    if engine == "xlwt":
        book = xlwt.Workbook()
        sheet = book.add_sheet("data")
        for row, cells in enumerate([FRAME.columns, *FRAME.astype(object).fillna("").to_numpy()]):
            for position, cell in enumerate(cells):
                sheet.write(row, position, cell)
        data = saved(book)
    else:
        file = io.BytesIO()
        FRAME.to_excel(file, engine=engine, index=False)
        data = file.getvalue()
    table = read_table(data)
    assert values(table["wbc"]) == [4.125, 1.234, None, 8]
    assert values(table["tile"]) == ["A", "B", "B", "C"]


def test_stored_numbers_are_not_reread_by_typed_decimal_commas():
    table = read_table(
        saved(workbook(data=[["stored", "typed"], [1.234, "4,1"], [2.345, "1.250"]]))
    )
    assert (values(table["stored"]), values(table["typed"])) == ([1.234, 2.345], [4.1, 1250])


def test_the_sheet_of_data_is_found_and_another_can_be_chosen():
    data = saved(workbook(notes=[["about"], ["us"]], data=[["a", "b"], *[[2, 3]] * 9]))
    assert read_table(data).sheet == "data"
    assert read_table(data, ReadOptions(sheet="notes")).names == ["about"]
    with pytest.raises(InputError, match="“notes” and “data”"):
        read_table(data, ReadOptions(sheet="other"))


def test_a_cell_merged_down_a_column_fills_its_rows():
    book = workbook(data=[["group", "rate"], ["HAp", 2], [None, 3], ["TCP", 4]])
    book["data"].merge_cells("A2:A3")
    assert values(read_table(saved(book))["group"]) == ["HAp", "HAp", "TCP"]


def test_spss_labels_and_declared_missing_values(tmp_path):
    frame = pd.DataFrame({"pain": [1.0, 2, 9, 2, 3], "age": [30.0, 999, 80, 41, 52]})
    labels = {"pain": {1: "none", 2: "mild", 3: "bad", 9: "Refused"}, "age": {80: "80 or over"}}
    pyreadstat.write_sav(
        frame, tmp_path / "t.sav", variable_value_labels=labels, missing_ranges={"age": [999]}
    )
    table = read_table((tmp_path / "t.sav").read_bytes())
    assert list(table["pain"].summary()["levels"].items()) == [("none", 1), ("mild", 2), ("bad", 1)]
    assert values(table["age"]) == [30, None, 80, 41, 52]


@pytest.mark.parametrize("version", [114, 118])
def test_stata_labels(version):
    file = io.BytesIO()
    frame = pd.DataFrame({"sex": [1, 2, 1], "wbc": [4.5, np.nan, 6.0]})
    frame.to_stata(
        file, write_index=False, version=version, value_labels={"sex": {1: "male", 2: "female"}}
    )
    table = read_table(file.getvalue())
    assert (values(table["sex"]), values(table["wbc"])) == (
        ["male", "female", "male"],
        [4.5, None, 6],
    )


def test_arff():
    table = read(
        "% about\n@RELATION r\n@attribute 'a b' INTEGER\n@attribute grade {3,2,1}\n"
        "@data\n1.5,1\n?,3\n7,?\n"
    )
    assert values(table["a b"]) == [1.5, None, 7]
    assert list(table["grade"].summary()["levels"]) == ["3", "1"]
    with pytest.raises(InputError, match="Line 4"):
        read("@relation r\n@attribute grade {1,2}\n@data\n5\n")


@pytest.mark.parametrize("start", [b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"$FL2", b"<stata_dta>"])
def test_damaged_files(start):
    with pytest.raises(InputError, match="damaged"):
        read_table(start + bytes(range(256)))


def test_limits_leave_room_for_real_use():
    limits.check_shape(200_000, 100)
    with pytest.raises(InputError, match="limit of 1,000,000 rows"):
        read("a,b\n" + "1,2\n" * limits.MAX_ROWS)
    with pytest.raises(InputError, match="limit of 2,000 columns"):
        read(",".join(f"c{n}" for n in range(2001)) + "\n" + "1," * 2000 + "1\n")


def test_a_far_cell_is_refused_before_its_rectangle_is_allocated():
    book = workbook(data=[["a"], [1]])
    book["data"]["ZZ900000"] = "stray"
    with pytest.raises(InputError, match="limit of 50,000,000 cells"):
        read_table(saved(book))


def test_limits_on_bytes(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MEGABYTE)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2 * limits.MEGABYTE)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read_table(file.getvalue())
    monkeypatch.setattr(limits, "MAX_BYTES", limits.MEGABYTE)
    with pytest.raises(InputError, match="holds more than the limit of 1 MB"):
        read_table(b"a" * 2 * limits.MEGABYTE)


@pytest.mark.parametrize("encoding", ["cp949", "EUC-KR", "utf-32", "utf-8-sig"])
def test_any_codec_can_be_named(encoding):
    data = "나이,유형\n23,B\n".encode(encoding)
    assert read_table(data, ReadOptions(encoding=encoding)).names == ["나이", "유형"]


@pytest.mark.parametrize("encoding", ["klingon", "zip", "ascii"])
def test_an_encoding_that_cannot_be_used_is_named(encoding):
    with pytest.raises(InputError, match=encoding):
        read("âge\n23\n", encoding=encoding)


def test_corrections_survive_a_change_of_encoding():
    data = "나이,wbc\n23,4.1\n999,5.2\n41,6\n".encode("cp949")
    garbled = read_table(data, ReadOptions(encoding="latin-1")).names[0]
    before = ReadOptions(encoding="latin-1").with_column(garbled, missing=("999",))
    after = with_corrections(data, before, replace(before, encoding="cp949"))
    assert values(read_table(data, after)["나이"]) == [23, None, 41]


def test_arff_as_weka_reads_it():
    table = read(
        "@relation\tward 4\n@attribute\tsize\tinteger [1,10] % a remark\n"
        "@attribute seen date 'yyyy-MM-dd HH:mm'\n@attribute kind{a 'b c'}\n@data\n"
        "1\t'2024-01-02 10:00'\ta\n3, '2024-01-03 11:00', 'b c', {2} % weighted\n"
    )
    assert values(table["size"]) == [1, 3]
    assert table["seen"].kind == "date"
    assert values(table["kind"]) == ["a", "b c"]


@pytest.mark.parametrize("writer", ["parquet", "stata", "sav", "xport"])
def test_single_precision_is_read_as_it_was_typed(writer, tmp_path):
    typed = [0.09, 0.11, 123.456, 100000.125]
    frame = pd.DataFrame({"imt": np.float32(typed)})
    path = tmp_path / "table"
    if writer in ("parquet", "stata"):
        getattr(frame, f"to_{writer}")(path)
    else:
        getattr(pyreadstat, f"write_{writer}")(frame.astype(float), path)
    assert values(read_table(path.read_bytes())["imt"]) == typed


@pytest.mark.parametrize("writer", ["dta", "sav", "xport"])
def test_variable_labels_are_kept(writer, tmp_path):
    write = getattr(pyreadstat, f"write_{writer}")
    write(FRAME, tmp_path / "table", column_labels={"wbc": "White cells"})
    assert read_table((tmp_path / "table").read_bytes()).labels == {"wbc": "White cells"}


def test_labelled_codes_are_pointed_out_until_they_are_declared(tmp_path):
    frame = pd.DataFrame({"age": [*range(30, 70), 97, 98, 98]})
    labels = {"age": {97: "Skipped", 98: "Proxy"}}
    pyreadstat.write_sav(frame, tmp_path / "table", variable_value_labels=labels)
    data = (tmp_path / "table").read_bytes()
    [note] = read_table(data).all_notes
    assert note.values == {"missing": ("97", "98"), "columns": ("age",)}
    table = read_table(data, ReadOptions().with_column("age", missing=("97", "98")))
    assert table["age"].missing == 3
    assert [note.topic for note in table.all_notes] == [Topic.MISSING]


def test_codes_that_are_labelled_as_not_asked_are_missing(shared):
    table = read_table((shared / "hospital" / "spss_labelled_codes.sav").read_bytes())
    assert table["age"].missing == 3


def test_parquet_keeps_its_types():
    frame = pd.DataFrame(
        {
            "grade": pd.Categorical(["low", "high", None], ["low", "high"]),
            "dose": [Decimal("1.250"), None, Decimal("2.500")],
            "ill": [True, None, False],
            "count": pd.array([3, None, 5], "Int64"),
            "seen": pd.to_datetime(["2024-01-02", None, "2024-03-04"]),
        },
        index=[7, 3, 5],
    )
    table = read_table(frame.to_parquet())
    assert table.names == list(frame)
    assert list(table["grade"].summary()["levels"]) == ["low", "high"]
    assert values(table["dose"]) == [1.25, None, 2.5]
    assert values(table["ill"]) == ["yes", None, "no"]
    assert values(table["count"]) == [3, None, 5]
    assert table["seen"].kind == "date"


def test_html_with_a_title_and_merged_cells():
    table = read(
        "<html><table><tr><td>Export</td></tr></table><table>"
        "<tr><th rowspan=2>ward<th colspan=2>Left<th colspan=2>Right"
        "<tr><th>IMT<th>peak<br>flow<th>IMT<th>peak<br>flow"
        "<tr><td rowspan=2>A&amp;E<td>0.7<td>61<td>&lt;0.5<td>&nbsp;"
        "<tr><td>0.9<td>72<td><b>1.1</b><td>70"
        "<tr><td colspan=5>Printed by the ward</table></html>"
    )
    assert table.names == ["ward", "Left IMT", "Left peak flow", "Right IMT", "Right peak flow"]
    assert values(table["ward"]) == ["A&E"] * 2
    assert values(table["Right IMT"]) == [0.25, 1.1]


def formatted_sheet(engine):
    """A percentage in B2, a hidden row 3 and a hidden column C."""
    rows = [["age", "EF", "old"], [23, 0.317, 1.5], [30, 42, 2.5], [41, 55, 3.5]]
    if engine == "xlsx":
        book = workbook(data=rows)
        book["data"]["B2"].number_format = "0.0%"
        book["data"]["B3"].number_format = '0"%"'
        book["data"].row_dimensions[3].hidden = book["data"].column_dimensions["C"].hidden = True
    elif engine == "xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("data")
        for (row, at), cell in np.ndenumerate(np.array(rows, object)):
            sheet.write(row, at, cell, xlwt.easyxf("", "0.0%" if cell == 0.317 else "General"))
        sheet.row(2).hidden = sheet.col(2).hidden = True
    else:
        book = OpenDocumentSpreadsheet()
        book.spreadsheet.addElement(sheet := odf.Table(name="data"))
        sheet.addElement(odf.TableColumn(numbercolumnsrepeated=2))
        sheet.addElement(odf.TableColumn(visibility="collapse"))
        for number, cells in enumerate(rows):
            sheet.addElement(row := odf.TableRow(visibility="filter" if number == 2 else "visible"))
            for cell in cells:
                kind = "percentage" if cell == 0.317 else "float"
                typed = {"valuetype": kind, "value": cell}
                named = {"valuetype": "string", "stringvalue": cell}
                row.addElement(odf.TableCell(**(typed if number else named)))
    return saved(book)


@pytest.mark.parametrize("engine", ["xlsx", "xls", "ods"])
def test_a_sheet_is_read_as_it_is_shown(engine):
    table = read_table(formatted_sheet(engine))
    assert values(table["EF"]) == [31.7, 42, 55]
    hidden = [note.text for note in table.all_notes if note.topic is Topic.DECISION]
    assert "row 3." in hidden[0]
    assert "column C." in hidden[1]


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (gzip.compress(b"X\n\0\0\0\3", mtime=0), "write.csv"),
        (b"RDX3\nX\n", "write.csv"),
        (b'<?xml version="1.0"?>\n<?mso-application?>\n<Workbook xmlns="">', "Excel 2003 XML"),
        (b"Spectral Data File\0\0", "OMNIC"),
        (b"RAW1.01\0\0", "Bruker"),
    ],
)
def test_a_format_that_is_not_read_is_named(data, named):
    with pytest.raises(InputError, match=named):
        read_table(data)


def test_spss_portable_is_named(tmp_path):
    pyreadstat.write_por(FRAME.rename(columns=str.upper), tmp_path / "t.por")
    with pytest.raises(InputError, match="SPSS portable"):
        read_table((tmp_path / "t.por").read_bytes())


@pytest.mark.parametrize("name", ["RAW", "AL", "ALT", "PAR1", "BZh", "FI"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_first_name_is_not_taken_for_a_format(name, encoding):
    assert read_table(f"{name},tile\n1.5,A\n2.5,B\n".encode(encoding)).names == [name, "tile"]
