"""Cells and headers that look like one thing and are another."""

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from core.data import (
    ColumnOptions,
    Kind,
    ReadOptions,
    Role,
    read_table,
    suggest_outcome,
    suggest_roles,
)
from core.data.quantities.measures import measure
from core.data.rules import select
from core.data.table import Purpose

AGES = list(range(30, 85))
DAYS = pd.Timestamp("2015-01-01") + pd.to_timedelta(np.arange(40) ** 2 % 911, "D")
SERIALS = (DAYS - pd.Timestamp("1899-12-30")).days


def table_of(columns, **options):
    text = pd.DataFrame(columns).assign(site="A").to_csv(index=False)
    own = {next(iter(columns)): ColumnOptions(**options)}
    return read_table(text.encode(), ReadOptions(columns=own))


def column_of(cells, name="x", **options):
    return table_of({name: list(cells)}, **options)[name]


def codes_in(column):
    return [code for note in column.notes for code in note.values.get("missing", ())]


@pytest.fixture
def question(shared):
    return lambda name: read_table((shared / "questions" / name).read_bytes())


@pytest.mark.parametrize(
    "codes",
    [["-2147483648"], ["65535"], ["-32768", "32767"], ["1e+30"], ["999", "4294967295"], ["-1234"]],
)
def test_a_wild_value_is_a_suspected_code_that_can_be_declared(codes):
    assert codes_in(column_of([*AGES, *AGES, *codes])) == codes
    assert column_of([*AGES, *AGES, *codes], missing=tuple(codes)).missing == len(codes)


def test_a_long_tail_is_no_code():
    for seed in range(20):
        ferritin = np.random.default_rng(seed).lognormal(5, 1.5, 100).round(1)
        assert not codes_in(column_of(ferritin))


@pytest.mark.parametrize(
    "cells",
    [
        SERIALS,
        SERIALS + 0.25,
        *(DAYS.as_unit(unit).astype("int64") for unit in ("s", "ms", "ns")),
        [*SERIALS[:5], *DAYS[5:].astype(str)],
    ],
    ids=["Excel", "with hours", "s", "ms", "ns", "among written dates"],
)
def test_dates_as_numbers_are_dates_whatever_their_name(cells):
    table = table_of({"x": cells})
    assert table["x"].kind is Kind.DATE
    assert select(table, ["x >= 2016"]).kept.tolist() == (DAYS.year >= 2016).tolist()


def test_a_name_tells_what_a_few_numbers_cannot():
    assert column_of([42365, 42196, 42365]).kind is Kind.NUMBER
    assert column_of([42365, 42196, 42365], "VisitDate").values.iloc[0] == "2015-12-27"
    assert column_of([18264, 30000, 12000], "DOB").values.iloc[0] == "1950-01-01"


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("salary", SERIALS * 10 // 100 * 10),
        ("cost to date", SERIALS * 2 - 60_000),
        ("platelets (/µL)", SERIALS),
        ("x", np.repeat(np.arange(40_001, 40_101), 2)),
        ("patient_id", SERIALS),
    ],
)
def test_other_numbers_of_that_size_are_no_dates(name, cells):
    assert column_of(cells, name).kind is not Kind.DATE


def test_what_a_saved_model_learned_is_read_as_it_was(tmp_path):
    assert column_of(SERIALS, "date", kind=Kind.NUMBER).values.tolist() == SERIALS.tolist()
    path, levels = tmp_path / "grades.sav", ("low", "high", "Not stated")
    labels = {"x": dict(zip((1, 2, 9), levels, strict=True))}
    pyreadstat.write_sav(pd.DataFrame({"x": [1, 2, 9]}), path, variable_value_labels=labels)
    as_trained = ReadOptions().with_column("x", kind=Kind.CATEGORY, levels=levels)
    assert tuple(read_table(path.read_bytes(), as_trained)["x"].values) == levels
    assert read_table(path.read_bytes())["x"].missing == 1


def test_phrases_for_what_nobody_found_out_are_missing():
    missing = ["NOT STATED", "not_reported", "[Not Available]", "Unrecorded", "Prefer not to say"]
    results = ["not detected", "not given", "no response", "unmarried"]
    column = column_of([*missing, *results] * 3)
    assert sorted(column.values.cat.categories) == sorted(results)


def test_an_id_of_a_few_common_values_is_a_grade():
    assert column_of([0, 1, 2, 3] * 20, "toxicity_level_id").kind is Kind.CATEGORY
    for name in ("ID", "patient_id", "Sample ID"):
        assert column_of([0, 1, 2, 3] * 20, name).kind is Kind.IDENTIFIER


@pytest.mark.parametrize("top", ["85+", "85 +", "85 or older", ">85"])
def test_an_open_top_is_the_limit(top):
    column = column_of([*AGES, top, top])
    assert (column.values.iloc[-1], column.question) == (85, None)
    assert column_of([top], kind=Kind.NUMBER).values.tolist() == [85]


def test_ranks_are_no_years():
    cells = ["10th", "50th", "90th", "top"] * 5
    assert column_of(cells, "percentile").values.tolist() == cells


def test_plus_grades_stay_levels():
    assert column_of(["0", "1", "2+", "3+"] * 5).kind is Kind.CATEGORY
    assert column_of([*AGES, "40+"]).question


def test_the_misread_tables(question):
    table = question("int_min_code.csv")
    assert (codes_in(table["refraction"]), table["Time"].kind) == (["-2147483648"], Kind.DATE)
    table = question("small_misreadings.csv")
    assert (table["visit_date"].kind, table["toxicity_level_id"].kind) == ("date", "category")
    assert set(table["grade"].values.cat.categories) == {"low", "high"}
    assert question("top_coded_age.csv")["age"].values.max() == 85
    assert question("first_sheet_skipped.xlsx").sheet == "patient"


def test_a_parquet_duration_has_its_unit():
    stay = pd.to_timedelta([36, 72, None], "h")
    file = io.BytesIO()
    pd.DataFrame({"stay": stay, "wait": stay / 144}).to_parquet(file)
    table = read_table(file.getvalue())
    assert (table["stay"].unit, table["stay"].values.dropna().tolist()) == ("days", [1.5, 3])
    assert (table["wait"].unit, table["wait"].values.dropna().tolist()) == ("min", [15, 30])


@pytest.mark.parametrize("types", ["c\td\td\tc", "continuous\t1 2 3\tvery\\ ill well\t"])
@pytest.mark.parametrize("title", ["", "Ward audit\n\n"])
def test_oranges_header_holds_no_patients(types, title):
    rows = "50\t1\twell\t1.5\n61\t3\tvery ill\t2.5\n?\t2\twell\t4.5\n"
    table = read_table(f"{title}age\tward\tstate\tcost\n{types}\n\t\tclass\tmeta\n{rows}".encode())
    assert len(table) == 3
    assert [c.kind for c in table.columns] == ["number", "category", "category", "number"]
    assert [c.purpose for c in table.columns] == [None, None, Purpose.OUTCOME, Purpose.ASIDE]
    assert suggest_outcome(table, "own") == "state"
    assert suggest_roles(table, "state")["cost"][0] is Role.LEFT_OUT


def test_oranges_row_of_flags_may_be_empty():
    assert len(read_table(b"a\tb\nc\td\n\t\n1\tx\n2\ty\n")) == 2


@pytest.mark.parametrize(("first", "chosen"), [("id", "first"), ("item", "visits")])
def test_a_short_sheet_is_read_if_it_lists_the_long_ones_patients(first, chosen):
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="xlsxwriter") as book:
        short = pd.DataFrame({first: map(str, range(20)), "a": AGES[:20], "b": "x"})
        short.to_excel(book, sheet_name="first", index=False, startrow=2)
        book.sheets["first"].write(0, 0, "Ward audit")
        visits = pd.DataFrame({"ID": [*range(20)] * 5, "hb": range(100), "c": 1})
        visits.to_excel(book, sheet_name="visits", index=False)
    assert read_table(file.getvalue()).sheet == chosen


def test_patients_with_oranges_letters_stay():
    assert len(read_table(b"a,b\nc,d\nm,c\nc,d\nm,d\n")) == 4


@pytest.mark.parametrize(
    ("weight", "others", "unit"),
    [
        (74, {}, "kg"),
        (145, {}, None),
        (145, {"height": 170}, None),
        (145, {"height": 170, "BMI": 50}, "kg"),
        (145, {"height": 170, "BMI": 23}, "lb"),
        (145, {"height": 67}, "lb"),
        (98, {"height": 175}, "kg"),
        (195, {"height": 165}, "lb"),
    ],
)
def test_bare_weights_are_told_by_the_build_or_asked_about(weight, others, unit):
    spread = np.linspace(0.95, 1.05, 12)
    columns = {
        name: (size * spread).round(1) for name, size in {"weight": weight, **others}.items()
    }
    found = measure(table_of(columns), "atherosclerosis", {name: name for name in columns}, [], [])
    given = found.conversions.get("weight")
    assert (given and given.unit) == unit
    assert bool(found.table["weight"].question) == (unit is None)
