"""Joined files on a desk: added, corrected, removed, saved and opened again."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.data.options import Join
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.server import gathering, keeping, running
from core.server.adding import ADDITION, Addition, tried
from core.server.desk import Desk
from core.storage.studies import StudyStore
from core.studies.report import report_of
from core.ui import loading
from core.views.blocks import Drawing
from core.views.downloads import as_csv_file

pytestmark = pytest.mark.usefixtures("one_split")

DRAW = np.random.default_rng(0)
PATIENTS = pd.DataFrame(
    {
        "MRN": [f"00{number}" for number in 700_000 + DRAW.permutation(9999)[:60]],
        "age": DRAW.integers(20, 90, 60),
        "weight": DRAW.normal(70, 9, 60).round(1),
        "smoker": DRAW.permutation(["yes", "no"] * 30),
    }
)
LATER = pd.DataFrame(
    {
        "MRN": PATIENTS["MRN"],
        "marker": DRAW.normal(5, 1, 60).round(2),
        "died": DRAW.permutation(["yes", "no"] * 30),
    }
)[::-1]


def drop(desk, name, frame):
    loading.receive(desk, name, as_csv_file(frame))


def read_with(desk, file, joins):
    data = desk.upload.data if desk.upload and desk.upload.data == file.data else file.data
    loading.load(desk, file.name, data, replace(file.options, joins=joins), same_study=True)


def confirm(desk, **answers):
    addition = desk.view.pop(ADDITION)
    addition = tried(replace(addition, join=replace(addition.join, **answers)))
    read_with(desk, addition.file, addition.joins)


def run(desk):
    desk.choices["model"] = "naive_bayes"
    desk.add_run(*running.next_run(desk)(Runner()))
    return desk.run.id


def markers(desk):
    return desk.upload.table["marker"].values.tolist()


@pytest.fixture
def desk():
    desk = Desk("own")
    drop(desk, "patients.csv", PATIENTS)
    assert keeping.settings_of(desk).outcome == "smoker"
    drop(desk, "later.csv", LATER)
    assert desk.upload.table.names == list(PATIENTS)  # it is only offered
    confirm(desk)
    desk.choices["where"] = ("marker > 3", "age > 21")
    return desk


def test_a_second_file_is_joined_and_an_outcome_that_was_a_guess_is_guessed_again(desk):
    assert markers(desk) == LATER["marker"].sort_index().tolist()
    assert keeping.settings_of(desk).outcome == "died"


def test_a_table_of_other_patients_starts_a_new_study(desk):
    drop(desk, "other.csv", LATER.assign(MRN=range(60)).rename(columns={"marker": "pulse"}))
    assert (desk.upload.name, desk.upload.options.joins) == ("other.csv", ())


def test_joined_columns_do_not_make_another_table_the_same(desk):
    drop(desk, "other.csv", PATIENTS.assign(age=range(60), weight=range(60), smoker=[0, 1] * 30))
    assert desk.upload.options.joins == ()
    assert "where" not in desk.choices


def test_either_file_can_be_corrected(desk):
    drop(desk, "patients 2.csv", PATIENTS[5:])
    assert markers(desk) == LATER["marker"].sort_index()[5:].tolist()
    drop(desk, "later 2.csv", LATER.assign(marker=LATER["marker"] * 2))
    confirm(desk)
    assert markers(desk) == (2 * LATER["marker"].sort_index()[5:]).tolist()
    assert [join.file_name for join in desk.upload.options.joins] == ["later 2.csv"]
    assert desk.choices["where"] == ("marker > 3", "age > 21")


def test_a_corrected_table_that_lost_its_zeros_is_asked_about_before_anything_changes(desk):
    drop(desk, "from excel.csv", PATIENTS.astype({"MRN": int}))
    assert desk.upload.name == "patients.csv"
    assert desk.view[ADDITION].preview.question.option == "keys"
    confirm(desk, keys="alike")
    assert desk.upload.name == "from excel.csv"
    assert markers(desk) == LATER["marker"].sort_index().tolist()
    assert desk.choices["where"] == ("marker > 3", "age > 21")


def test_a_corrected_workbook_brings_its_joined_sheet():
    def workbook(later):
        with pd.ExcelWriter(file := io.BytesIO(), engine="xlsxwriter") as writer:
            PATIENTS.to_excel(writer, sheet_name="patients", index=False)
            later.to_excel(writer, sheet_name="later", index=False)
        return file.getvalue()

    desk = Desk("own")
    loading.receive(desk, "ward.xlsx", data := workbook(LATER))
    sheet = Join(file_name="ward.xlsx", data=data, sheet="later")
    read_with(desk, desk.upload, tried(Addition(desk.upload, 0, sheet)).joins)
    loading.receive(desk, "ward 2.xlsx", workbook(LATER.assign(marker=np.arange(60) / 2)))
    assert markers(desk) == (np.arange(60) / 2)[::-1].tolist()


def test_removing_a_file_keeps_the_runs_and_says_what_is_lost(desk):
    run_id = run(desk)
    read_with(desk, desk.upload, ())
    assert desk.choices["where"] == ("age > 21",)
    assert "“marker”" in desk.change.told
    with pytest.raises(InputError, match=r"needs “later\.csv”"):
        running.earlier_run(desk, run_id)(Runner())
    desk.undo()
    assert running.earlier_run(desk, run_id)(Runner())[0].id == run_id


def test_a_saved_study_holds_no_row_and_comes_back_once_all_its_files_are_there(desk):
    store, run_id = StudyStore(), run(desk)
    keeping.start_saving(desk)
    assert keeping.keep(desk, store)
    stored = "".join(path.read_text() for path in store.folder.rglob("*.json"))
    assert "later.csv" in stored
    assert not any(f'"{mrn}' in stored or f"{mrn}," in stored for mrn in PATIENTS["MRN"])

    keeping.reopen(opened := Desk("own"), store, desk.saved_as)
    assert list(gathering.missing(opened).values()) == ["patients.csv", "later.csv"]
    drop(opened, "later (1).csv", LATER)
    assert list(gathering.missing(opened).values()) == ["patients.csv"]
    drop(opened, "patients.csv", PATIENTS)
    assert opened.view["runs_when_read"]
    assert run(opened) == run_id

    keeping.reopen(opened := Desk("own"), store, desk.saved_as)
    drop(opened, "patients.csv", PATIENTS)
    drop(opened, "later.csv", LATER.assign(marker=LATER["marker"] + 1))
    assert min(markers(opened)) == pytest.approx(LATER["marker"].min() + 1)
    assert not opened.view.get("runs_when_read")


def test_history_asks_only_for_the_file_that_is_gone(desk):
    store = StudyStore()
    keeping.start_saving(desk)
    keeping.keep(desk, store)
    first = desk.state_id
    desk.choices["title"] = "Ward"
    keeping.keep(desk, store)
    keeping.reopen(desk, store, desk.saved_as, first)
    assert "marker" in desk.upload.table.names
    read_with(desk, desk.upload, ())
    keeping.keep(desk, store)
    keeping.reopen(desk, store, desk.saved_as, first)
    [(digest, name)] = gathering.missing(desk).items()
    assert name == "later.csv"
    loading.go_on_without(desk, digest)
    assert desk.upload.table.names == list(PATIENTS)


def test_the_report_has_the_join_in_its_flow_notes_and_command(desk):
    drop(desk, "later.csv", LATER[:-4])
    confirm(desk)
    run(desk)
    report = report_of(desk.run)
    parts = {part.title: part.blocks for part in (*report.parts, *report.supplement)}
    flow = next(block for block in parts["Results"][0].exhibits if isinstance(block, Drawing))
    assert "56 matched, 4 left blank" in flow.svg
    assert "Joined “later.csv” by “MRN”" in str(parts["How the file was read"][1])
    assert "--join=later.csv --on=MRN" in parts["To repeat this run"][0].text
