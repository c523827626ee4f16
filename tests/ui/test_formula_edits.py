"""Formulas in a study: their uses, a corrected file, a saved study and the report."""

import json
import shlex
from dataclasses import replace

import numpy as np
import pytest

from core.cli import main
from core.data import Kind, ReadOptions
from core.data.formulas.formula import as_name
from core.data.reader import with_corrections
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.server import keeping
from core.server.desk import Desk
from core.storage.studies import StudyStore
from core.studies import STUDIES
from core.studies.report import report_of
from core.studies.run import run_study
from core.studies.withholding import filled_from, gaps_in, without_identifiers
from core.ui import loading
from core.ui.formulas.edits import put_formula, remove_formula
from core.ui.page import StudyPage
from core.ui.variables.edits import Aspect, change_columns, rows_of
from core.views.downloads import as_csv_file
from tests.helpers import as_if_real
from tests.ui.test_variables import page_of

pytestmark = pytest.mark.usefixtures("one_split")

DECADES = "[age (years)] / 10"


@pytest.fixture
def frame():
    frame = as_if_real("own").head(150)
    days = np.datetime64("1950-01-02") + np.arange(len(frame)) * 37
    return frame.assign(MRN=[f"H{70000 + 13 * at}" for at in range(len(frame))], born=days)


@pytest.fixture
def page(frame):
    page = page_of("own", frame)
    put_formula(page, "decades", DECADES, "decades")
    return page


@pytest.mark.parametrize("study", STUDIES)
def test_in_every_study_it_is_a_predictor_and_a_rule_and_sees_the_files_numbers(study):
    page = page_of(study, as_if_real(study).head(400))
    X, table = page.cohort().X, page.upload.table
    part = max((n for n in X if n in table.names), key=lambda n: table[n].values.nunique())
    put_formula(page, "twice", f"2 * {as_name(part)}")
    if rows_of(page)["twice"][Aspect.ROLE] != "predictor":  # the blood study keeps to its eight
        change_columns(page, [("twice", Aspect.USE, True)])
    values = page.upload.table["twice"].values
    assert set(page.cohort().X["twice"].dropna()) <= set(values)
    rows = len(page.cohort().y)
    page.desk.choices["where"] = (f"twice > {values.min()}",)
    assert len(page.cohort().y) < rows


def test_a_paper_converts_a_column_and_a_formula_still_reads_the_files_unit():
    frame = as_if_real("blood").head(300)
    name = next(name for name in frame if name.startswith("HGB"))
    frame = frame.assign(**{name: frame[name] / 10}).rename(columns={name: "HGB (g/dL)"})
    page = page_of("blood", frame)
    put_formula(page, "tripled", "3 * [HGB (g/dL)]")
    change_columns(page, [("tripled", Aspect.USE, True)])
    X = page.cohort().X.dropna()
    assert X["tripled"].to_numpy() == pytest.approx(0.3 * X["HGB (g/dL)"].to_numpy())


@pytest.mark.parametrize("study", ["pelvic", "blood", "atherosclerosis", "own"])
def test_it_can_be_the_outcome_and_its_parts_are_then_no_predictors(study):
    page = page_of(study, as_if_real(study).head(400))
    old, level = page.cohort().y.name, page.cohort().y.mode()[0]
    if old not in page.upload.table.names:
        old = "sex"
        level = page.upload.table[old].values.mode()[0]
    put_formula(page, "ill", f'{as_name(old)} = "{level}"')
    page.choose(outcome="ill")
    assert list(page.cohort().y.cat.categories) == ["no", "yes"]
    assert old not in page.cohort().X


@pytest.mark.parametrize(
    ("choices", "use"),
    [
        ({"outcome": "decades"}, "the outcome"),
        ({"time": "decades", "horizon": 6.0}, "the follow-up"),
        ({"compare_with": ("decades",)}, "a comparator"),
        ({"where": ("sex = male or decades > 5",)}, "a rule"),
    ],
)
def test_one_that_the_question_rests_on_is_not_removed(page, choices, use):
    page.choose(**choices)
    assert len(page.cohort().y)
    with pytest.raises(InputError, match=use):
        remove_formula(page, "decades")
    assert "decades" in page.upload.table.names


def test_one_that_another_reads_is_neither_removed_nor_made_unfit(page):
    put_formula(page, "old", "decades > 6")
    with pytest.raises(InputError, match="“old”"):
        remove_formula(page, "decades")
    with pytest.raises(InputError, match="In “old”"):
        put_formula(page, "decades", "sex", edited="decades")
    with pytest.raises(InputError, match="no column “old”"):
        put_formula(page, "decades", "old + 1", edited="decades")
    assert page.upload.options.derived["decades"] == DECADES


def test_it_is_labelled_cut_and_removed_with_all_that(page):
    change_columns(page, [("decades", Aspect.CUTS, "6"), ("decades", Aspect.LABEL, "Decade")])
    assert list(page.cohort().X["decades"].cat.categories) == ["<6 decades", "≥6 decades"]
    assert page.cohort().label("decades") == "Decade"
    change_columns(page, [("decades", Aspect.USE, False), ("sex", Aspect.USE, False)])
    remove_formula(page, "decades")
    assert list(page.settings().roles) == ["sex"]
    assert not page.upload.options.columns


def test_a_part_cannot_be_read_so_that_the_formula_fails(page):
    change_columns(page, [("sex", Aspect.LEVEL_NAMES, {"male": "man"})])
    put_formula(page, "x", 'sex = "man"')
    change_columns(page, [("sex", Aspect.LEVEL_NAMES, {"male": "M"})])
    assert "In “x”: “sex” is never “man”" in page.desk.view["refused"][1]
    assert "man" in page.upload.table["sex"].values.cat.categories


def test_a_corrected_file_keeps_those_that_hold_and_tells_of_the_rest(page, frame):
    put_formula(page, "score", "2 * [ward score]")
    put_formula(page, "high", "score > 4")
    change_columns(page, [("score", Aspect.LABEL, "Doubled")])
    corrected = frame.rename(columns={"age (years)": "Age (Years)", "ward score": "NEWS"})
    loading.load(page.desk, "corrected.csv", as_csv_file(corrected.iloc[3:]))
    assert page.upload.options.derived == {"decades": DECADES}
    assert page.cohort().X["decades"].max() == frame["age (years)"].iloc[3:].max() / 10
    assert "score = 2 * [ward score] (there is no column “ward score”" in page.desk.change.told
    assert "high = score > 4" in page.desk.change.told
    assert "decades" not in page.new_predictors()


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        ('if(MRN = "H70013", 61, [age (years)])', "if(MRN = …, …, [age (years)])"),
        ("MRN in (H70013, H70026)", "MRN in (…, …)"),
        ("born = 1950-02-08", "born = …"),
        ('-days(max(born, "1950-2-8"), born)', "-days(max(born, …), born)"),
        ('if(sex = "male", "H70013", "other")', "if(sex = …, …, …)"),
        ("years(born, 2020-01-01)", None),
        ('if(sex = "male", 0.99385, 1.0123) * decades', None),
        ("if(blank(MRN), 1, 0)", None),
    ],
)
def test_what_names_a_patient_is_withheld_and_nothing_else(page, formula, shown):
    put_formula(page, "x", formula)
    public = without_identifiers(page.specification(), page.upload.table)
    assert public.reading.derived["x"] == (shown or formula)
    assert bool(gaps_in(public)) == bool(shown)
    assert filled_from(public, page.specification(), page.upload.table) == page.specification()


def test_another_encoding_renames_the_parts():
    data = "вес,рост\n70,170\n80,180\n".encode("cp1251")
    before = ReadOptions(encoding="cp1252", derived={"x": "âåñ * 2"})
    after = with_corrections(data, before, replace(before, encoding="cp1251"))
    assert after.derived == {"x": "вес * 2"}


def test_another_header_row_lets_go_of_those_without_their_parts():
    data = b"a,b\nc,b\n1,2\n3,4\n"
    before = ReadOptions(header_row=1, derived={"x": "blank(a)", "y": "not x", "z": "blank(b)"})
    after = with_corrections(data, before, replace(before, header_row=2))
    assert after.derived == {"z": "blank(b)"}


def test_the_bone_study_takes_one_as_its_outcome():
    page = page_of("bone", as_if_real("bone"))
    old = page.settings().outcome
    put_formula(page, "halved", f"{as_name(old)} / 2")
    page.choose(outcome="halved")
    assert page.cohort().y.name == "halved"
    assert old not in page.cohort().X


def test_what_is_derived_from_the_scans_does_not_predict_them():
    page = page_of("atherosclerosis", as_if_real("atherosclerosis").head(400))
    scan = next(n for n, (_, why) in page.roles().items() if "ultrasound" in why)
    put_formula(page, "doubled", f"2 * {as_name(scan)}")
    assert "doubled" not in page.cohort().X


def test_a_copy_of_an_identifier_is_one_too(page):
    put_formula(page, "copy", 'if(sex = "male", MRN, "none")')
    assert page.upload.table["copy"].kind is Kind.IDENTIFIER


def test_a_saved_study_keeps_formulas_and_asks_again_for_a_private_one(page, tmp_path, monkeypatch):
    monkeypatch.setenv("BEDSIDE_HOME", str(tmp_path))
    put_formula(page, "index case", 'MRN = "H70013"')
    put_formula(page, "others", "not [index case]")
    page.desk.choices["where"] = ("others = yes",)
    store = StudyStore()
    keeping.start_saving(page.desk)
    keeping.keep(page.desk, store)
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"index case" in written
    assert b"H70013" not in written

    again = StudyPage(page.study, Desk("own"))
    keeping.reopen(again.desk, store, page.desk.saved_as)
    loading.load(again.desk, "t.csv", page.upload.data)
    with pytest.raises(InputError, match="formula of “index case” again"):
        again.cohort()
    put_formula(again, "", 'MRN = "H70013"', edited="index case")
    assert again.specification().stored() == page.specification().stored()
    assert again.cohort().sha256 == page.cohort().sha256


def test_the_report_gives_the_formulas_and_its_command_repeats_the_run(
    page, tmp_path, monkeypatch, capsys
):
    put_formula(page, "a=b's", 'if(sex = "male", decades, -1)')
    change_columns(page, [("decades", Aspect.CUTS, "6")])
    page.choose(model="logistic")
    run = run_study(page.specification(), "t.csv", page.upload.table, Runner())
    report = report_of(run)
    parts = {part.title: part.blocks for part in (*report.parts, *report.supplement)}
    [predictors] = (own for own in parts["Methods"] if own.heading == "Predictors")
    assert f"was derived as {DECADES}." in predictors.paragraphs[1]
    (tmp_path / "t.csv").write_bytes(page.upload.data)
    monkeypatch.chdir(tmp_path)
    command = shlex.split(parts["To repeat this run"][0].text)[1:]
    main([*command, "--json", "--workers", "1"])
    repeated, summary = json.loads(capsys.readouterr().out), run.result.summary()
    assert {"decades", "a=b's"} <= set(repeated["predictors"])
    assert repeated["odds_ratios"] == json.loads(json.dumps(summary["odds_ratios"]))
