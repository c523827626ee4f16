import shlex

import numpy as np
import pandas as pd
import pytest

from core.cli.arguments import parse
from core.data import Kind, ReadOptions, read_table
from core.data.cells.recoding import parse_cuts
from core.data.reader import redescribed
from core.data.rules import select
from core.messages.errors import InputError
from core.messages.notes import Topic
from core.studies.own.study import Settings
from core.studies.reading_flags import read_options
from core.studies.specification import Specification
from tests.helpers import values

DATA = b"""age (years),sex,stage,smoker,x = y
29.9,0,2,1,1
30,1,3a,0,2
60,1,3b,1,3
,0,3a,0,3
45,1,2,0,1
"""
OPTIONS = (
    ReadOptions()
    .with_column("age (years)", cuts=(30, 60), level_names={"≥60": "old"}, group="Patient")
    .with_column("sex", level_names={"0": "female", "1": "male"})
    .with_column("stage", level_names={"3a": "3", "3B": "3"})
    .with_column("smoker", level_names={"1": "current", "no": "never"})
    .with_column("x = y", label="-x >= y", level_names={"1": "no", "2": "yes", "3": "yes"})
)
TABLE = read_table(DATA, OPTIONS)


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        (
            "age (years)",
            "category",
            ["<30 years", "30 to <60 years", "old", None, "30 to <60 years"],
        ),
        ("sex", "category", ["female", "male", "male", "female", "male"]),
        ("stage", "category", ["2", "3", "3", "3", "2"]),
        ("smoker", "category", ["current", "never", "current", "never", "never"]),
        ("x = y", "yes-no", ["no", "yes", "yes", "yes", "no"]),
    ],
)
def test_columns_are_cut_named_and_merged(name, kind, expected):
    assert (TABLE[name].kind, values(TABLE[name])) == (kind, expected)


def test_a_coded_sex_is_a_category_that_asks_for_names_until_it_has_them():
    sex = read_table(DATA)["sex"]
    assert (sex.kind, list(sex.values.cat.categories)) == (Kind.CATEGORY, ["0", "1"])
    assert [note.topic for note in sex.notes] == [Topic.DECISION]
    assert TABLE["sex"].notes == ()


def test_what_cannot_be_applied_is_pointed_out():
    table = read_table(DATA, ReadOptions().with_column("stage", cuts=(1,), level_names={"4": "IV"}))
    assert values(table["stage"]) == ["2", "3a", "3b", "3a", "2"]
    assert [note.topic for note in table["stage"].notes] == [Topic.DECISION] * 2


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("age (years) > 40", [2, 4]),
        ("age (years) = old", [2]),
        ("stage = 3b", [2]),
        ("sex = 0", [0, 3]),
    ],
)
def test_a_rule_may_speak_of_a_column_before_or_after(rule, rows):
    assert np.flatnonzero(select(TABLE, [rule]).kept).tolist() == rows


@pytest.mark.parametrize(("before", "after"), [(ReadOptions(), OPTIONS), (OPTIONS, ReadOptions())])
def test_describing_anew_equals_reading_again(before, after):
    quick, read = redescribed(read_table(DATA, before), before, after), read_table(DATA, after)
    for one, other in zip(quick.columns, read.columns, strict=True):
        assert (one.kind, one.options, one.notes) == (other.kind, other.options, other.notes)
        pd.testing.assert_series_equal(one.values, other.values)
    assert redescribed(read, after, after.with_column("sex", missing=("1",))) is None


@pytest.mark.parametrize(
    ("text", "cuts"),
    [
        ("30, 60", (30, 60)),
        ("30,60", (30, 60)),
        ("2,5; 5", (2.5, 5)),
        ("−1 .5", (-1, 0.5)),
        ("", ()),
    ],
)
def test_cut_points_are_read(text, cuts):
    assert parse_cuts(text) == cuts


@pytest.mark.parametrize("text", ["60, 30", "5, 5", "old", "nan", "1e999"])
def test_bad_cut_points_are_refused(text):
    with pytest.raises(InputError, match="cut-points"):
        parse_cuts(text)


def test_the_command_and_the_stored_form_repeat_them():
    specification = Specification(study="own", reading=OPTIONS, settings=Settings(outcome="smoker"))
    assert read_options(parse(shlex.split(specification.command("t.csv"))[1:])) == OPTIONS
    assert Specification.model_validate(specification.stored()).reading == OPTIONS
