import pandas as pd
import pytest

from core.data import ReadOptions, Role, read_table
from core.server.desk import Desk, Upload
from core.studies import STUDIES
from core.ui import loading
from core.ui.page import StudyPage
from core.ui.rows import rows_with
from core.ui.variables.edits import Aspect, change_columns, reset_columns, rows_of
from core.views.downloads import as_csv_file
from tests.helpers import as_if_real, read


def page_of(study, frame):
    data = as_csv_file(frame)
    desk = Desk(study, upload=Upload("t.csv", data, ReadOptions(), read_table(data)))
    return StudyPage(STUDIES[study], desk)


@pytest.fixture
def page():
    return page_of("own", as_if_real("own"))


@pytest.mark.parametrize(
    ("aspect", "typed", "shown"),
    [
        (Aspect.LABEL, " Age at  entry ", "Age at entry"),
        (Aspect.UNIT, "months", "months"),
        (Aspect.CUTS, "40,65", "40, 65"),
        (Aspect.MISSING, "999;-1", "999, -1"),
        (Aspect.GROUP, "Patient", "Patient"),
        (Aspect.KIND, "text", "text"),
        (Aspect.USE, False, False),
    ],
)
def test_an_edit_shows_and_can_be_undone(page, aspect, typed, shown):
    before = rows_of(page)
    change_columns(page, [("age (years)", aspect, typed)])
    assert rows_of(page)["age (years)"][aspect] == shown
    reset_columns(page, ["age (years)"])
    assert rows_of(page) == before


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (("outcome", Aspect.USE, False), "chosen above"),
        (("sex", Aspect.CUTS, "1"), "not read as a number"),
        (("ward score", Aspect.USE, True), "is used to test the model"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why_and_the_rest_are_made(page, edit, reason):
    page.desk.choices["compare_with"] = ("ward score",)
    change_columns(page, [edit, ("sex", Aspect.LABEL, "Sex at birth")])
    assert reason in page.desk.view["variables.refusal"]
    assert page.cohort().label("sex") == "Sex at birth"


def test_naming_the_classes_forgets_an_event_that_is_gone(page):
    first, second = page.cohort().y.cat.categories
    page.desk.choices["event"] = first
    change_columns(page, [("outcome", Aspect.LEVEL_NAMES, {first: "dead", second: "alive"})])
    assert page.cohort().outcome.event == "dead"


def test_a_derived_column_can_be_left_out():
    page = page_of("atherosclerosis", as_if_real("atherosclerosis").head(200))
    derived = next(n for n in page.cohort().X if n not in page.upload.table.names)
    change_columns(page, [(derived, Aspect.USE, False)])
    assert derived not in page.cohort().X
    assert rows_of(page)[derived][Aspect.ROLE] == Role.LEFT_OUT


def test_the_grid_and_the_rules_carry_over_to_a_corrected_table(page):
    change_columns(
        page, [("age (years)", Aspect.CUTS, "65"), ("sex", Aspect.LABEL, "Sex at birth")]
    )
    page.desk.choices["where"] = ("age (years) >= 50",)
    corrected = as_if_real("own").rename(columns=str.upper).iloc[5:]
    loading.load(page.desk, "corrected.csv", as_csv_file(corrected))
    cohort = page.cohort()
    assert list(cohort.X["AGE (YEARS)"].cat.categories) == ["<65 years", "≥65 years"]
    assert cohort.label("SEX") == "Sex at birth"
    assert len(cohort.y) == (corrected["AGE (YEARS)"] >= 50).sum()


@pytest.mark.parametrize(
    ("text", "found"),
    [("male", [0]), ("FEM york", [1]), ("4.5", [0]), ("017", [1]), ("(", []), ("", [0, 1])],
)
def test_rows_are_searched_by_words_and_numbers(text, found):
    table = read("MRN,sex,site,hb\nA004,male,Leeds,4.5\nA017,female,York,14.5\n")
    assert rows_with(table, text).nonzero()[0].tolist() == found


def test_a_numbers_values_are_brief_and_keep_their_whole_part():
    frame = pd.DataFrame({"dose": [0.0355921, 11.3127, 17.8727], "cells": [1985, 20011, 123456]})
    rows = rows_of(page_of("own", pd.concat([frame] * 10).assign(died=["yes", "no"] * 15)))
    assert rows["dose"]["values"] == "0.0356 to 17.9, median 11.3"
    assert rows["cells"]["values"] == "1985 to 123456, median 20011"


def test_a_list_of_levels_gives_up_its_counts_and_then_its_end_to_stay_in_sight():
    frame = pd.DataFrame(
        {
            "side": ["left", "left", "left", "right"],
            "smoking": ["current", "former", "never", "passive"],
            "site": ["ascending colon", "descending colon", "rectum", "sigmoid colon"],
        }
    )
    rows = rows_of(page_of("own", pd.concat([frame] * 10).assign(died=["yes", "no"] * 20)))
    assert [rows[name]["values"] for name in frame] == [
        "left (30) and right (10)",
        "never, passive, former and current",
        "ascending colon and 3 more",
    ]
