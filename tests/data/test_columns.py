import re

import pytest

from core.data import ColumnOptions, Kind
from core.messages.errors import InputError
from tests.helpers import column, read, values


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["4,1", "5,25", "12"], [4.1, 5.25, 12]),
        (["1,234.5", "2,000", "7"], [1234.5, 2000, 7]),
        (["1.234,5", "2.000", "7"], [1234.5, 2000, 7]),
        (["1 234", "2\u00a0000,5", "3'000"], [1234, 2000.5, 3000]),
        (["1,234,567", "1,50,000", "1,000"], [1234567, 150000, 1000]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.015", "1.020"], [1.015, 1.02]),
        (["<0.5", "≥200", "> 7", "3"], [0.25, 200, 7, 3]),
        (["−3", "＋４．５", " 6 ", "1E3", ".5"], [-3, 4.5, 6, 1000, 0.5]),
        (["9.0 L", "17.9 H", "13.1", "4.2 LL"], [9, 17.9, 13.1, 4.2]),
        (["45%", "50 %", "7"], [45, 50, 7]),
        (["5.4 mmol/L", "6.1 mmol/L", "7.0↑"], [5.4, 6.1, 7]),
        (["2", "3", "NA", "n/a", "?", "-", "None", "#DIV/0!", "", "未查"], [2, 3, *[None] * 8]),
    ],
)
def test_numbers_as_people_write_them(cells, expected):
    read_back = column(*cells)
    assert (read_back.kind, read_back.question) == (Kind.NUMBER, None)
    assert values(read_back) == expected


@pytest.mark.parametrize("typo", ["4..2", "4.2.1", "l2", "about 5", "inf", "5 mg", "1e999", "5²"])
def test_one_typo_is_named_and_the_column_stays_numeric(typo):
    read_back = column("4.1", "5.2", typo, "6.3", "7.4")
    assert values(read_back) == [4.1, 5.2, None, 6.3, 7.4]
    assert f"“{typo}” in row 4" in str(read_back.notes[-1])
    assert typo not in read_back.notes[-1].text
    assert read_back.question.option == "strays"


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("1", "0"),
        ("1.0", "0.0"),
        ("Y", "n"),
        ("TRUE", "False"),
        ("+", "-"),
        ("+", "–"),
        ("Positive", "neg."),
        ("present", "absent"),
        ("是", "否"),
        ("有", "无"),
        ("Да", "НЕТ"),
        ("ya", "tidak"),
        ("ada", "tidak ada"),
        ("Ja", "nein"),
        ("oui", "non"),
        ("Sí", "No"),
    ],
)
def test_spellings_of_yes_and_no(yes, no):
    assert values(column(yes, no, "", "unknown", yes)) == ["yes", "no", None, None, "yes"]


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["None", "mild", "Mild ", "Mild", "severe."], {"None": 1, "Mild": 3, "severe.": 1}),
        (["-", "+", "++", "-", "+", "+"], {"-": 2, "+": 3, "++": 1}),
        (["-", "red", "blue"], {"blue": 1, "red": 1}),
        ([">=60", "<30", "30-59", "30-59"], {"<30": 1, "30-59": 2, ">=60": 1}),
        ([">=65", "<65", "<65"], {"<65": 2, ">=65": 1}),
        (["1", "2", "3a", "3b", "3a", "1.0"], {"1": 2, "2": 1, "3a": 2, "3b": 1}),
        (["F"] * 30 + ["M"], {"F": 30, "M": 1}),
    ],
)
def test_categories_and_their_order(cells, levels):
    assert list(column(*cells).summary()["levels"].items()) == list(levels.items())


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["0", "1"] * 30 + ["2"], "number"),
        ([str(n) for n in range(1, 40)], "identifier"),
        ([f"P-{n:03}" for n in range(30)] * 3, "identifier"),
        ([str(150_000 + 1000 * n) for n in range(30)], "number"),
        (["2024-03-01", "1/2/2024", "3 Mar 2024", "2024年3月1日", "01.02.24 10:30"], "date"),
        (["20240301", "20231115"], "date"),
        ([f"fell from a ladder of {n} rungs" for n in range(6)], "text"),
        ([str(age) for age in (31, 35, 32, 38, 34, 39, 30, 33, 37, 36)], "number"),
        (["no", "no", ""], "constant"),
        (["", "NA"], "empty"),
    ],
)
def test_kinds(cells, kind):
    assert column(*cells).kind == kind


def test_a_typo_among_yes_and_no_is_named():
    read_back = column("yes", "no", "yse", "no", "yes", "no")
    assert values(read_back)[2] is None
    assert read_back.unread.to_dict() == {4: "yse"}


def test_an_unsettled_comma_is_asked_about_and_the_option_named():
    text = "count;tile\n1,234;A\n2,500;B\n"
    with pytest.raises(InputError, match="1,234") as refusal:
        read(text).require_answers(["count"])
    assert re.search("--decimal point.*--decimal comma", refusal.value.flag)
    assert values(read(text, decimal="point")["count"]) == [1234, 2500]
    assert values(read(text, decimal="comma")["count"]) == [1.234, 2.5]


@pytest.mark.parametrize(("other", "expected"), [("4,1", 1.234), ("4.1", 1234), ("4.1E+00", 1234)])
def test_another_column_settles_the_comma(other, expected):
    count = read(f"count;wbc\n1,234;{other}\n2,500;5\n")["count"]
    assert (values(count)[0], count.question) == (expected, None)


@pytest.mark.parametrize("tick", ["x", "✓", "1", "yes", "+"])
def test_blanks_among_ticks_are_asked_about(tick):
    assert column(tick, "", tick).question.option == "blanks"
    assert values(column(tick, "", "n/a", blanks="absent")) == ["yes", "no", None]
    assert values(column(tick, "", "n/a", blanks="unknown")) == ["yes", None, None]


def test_the_answer_about_ticks_leaves_other_columns_alone():
    assert values(column("yes", "", "no", blanks="absent")) == ["yes", None, "no"]


def test_a_missing_code_is_pointed_out_and_can_be_declared():
    cells = ["34.5", "51.2", "999.0", "47.1"]
    assert "999 lies far" in column(*cells).notes[0].text
    assert values(column(*cells, columns={"X": ColumnOptions(missing=("999",))})) == [
        34.5,
        51.2,
        None,
        47.1,
    ]


def test_a_kind_can_be_corrected():
    read_back = column("10", "2", "2", columns={"x": ColumnOptions(kind=Kind.CATEGORY)})
    assert list(read_back.summary()["levels"].items()) == [("2", 2), ("10", 1)]
