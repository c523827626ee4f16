import pytest

from core.data import ReadOptions, Role, read_table
from core.server.desk import Desk, Upload
from core.studies import STUDIES
from core.ui import loading
from core.ui.page import StudyPage
from core.ui.rows import rows_with
from core.ui.variables.sheet import Field, Sheet
from core.views.downloads import as_csv_file
from tests.helpers import as_if_real, read


def sheet_of(study, frame):
    data = as_csv_file(frame)
    desk = Desk(study, upload=Upload("t.csv", data, ReadOptions(), read_table(data)))
    return Sheet(StudyPage(STUDIES[study], desk))


@pytest.fixture
def sheet():
    return sheet_of("own", as_if_real("own"))


@pytest.mark.parametrize(
    ("field", "typed", "shown"),
    [
        (Field.LABEL, " Age at  entry ", "Age at entry"),
        (Field.UNIT, "months", "months"),
        (Field.CUTS, "40,65", "40, 65"),
        (Field.MISSING, "999;-1", "999, -1"),
        (Field.GROUP, "Patient", "Patient"),
        (Field.KIND, "text", "text"),
        (Field.USE, False, False),
    ],
)
def test_an_edit_shows_and_can_be_undone(sheet, field, typed, shown):
    before = sheet.rows()
    sheet.change([("age (years)", field, typed)])
    assert sheet.rows()["age (years)"][field] == shown
    sheet.reset(["age (years)"])
    assert sheet.rows() == before


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (("outcome", Field.USE, False), "chosen above"),
        (("sex", Field.CUTS, "1"), "not read as a number"),
        (("ward score", Field.USE, True), "serves the test"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why_and_the_rest_are_made(sheet, edit, reason):
    sheet.page.desk.choices["compare_with"] = ("ward score",)
    sheet.change([edit, ("sex", Field.LABEL, "Sex at birth")])
    assert reason in sheet.page.desk.view["variables.refusal"]
    assert sheet.page.cohort().label("sex") == "Sex at birth"


def test_naming_the_classes_forgets_an_event_that_is_gone(sheet):
    first, second = sheet.page.cohort().y.cat.categories
    sheet.page.desk.choices["event"] = first
    sheet.change([("outcome", Field.LEVEL_NAMES, {first: "dead", second: "alive"})])
    assert sheet.page.cohort().event == "dead"


def test_a_derived_column_can_be_left_out():
    sheet = sheet_of("atherosclerosis", as_if_real("atherosclerosis").head(200))
    derived = next(n for n in sheet.page.cohort().X if n not in sheet.page.upload.table.names)
    sheet.change([(derived, Field.USE, False)])
    assert derived not in sheet.page.cohort().X
    assert sheet.rows()[derived][Field.ROLE] == Role.LEFT_OUT


def test_the_grid_and_the_rules_carry_over_to_a_corrected_table(sheet):
    sheet.change([("age (years)", Field.CUTS, "65"), ("sex", Field.LABEL, "Sex at birth")])
    sheet.page.desk.choices["where"] = ("age (years) >= 50",)
    corrected = as_if_real("own").rename(columns=str.upper).iloc[5:]
    loading.load(sheet.page.desk, "corrected.csv", as_csv_file(corrected))
    cohort = sheet.page.cohort()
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
