"""Desks and a store, driven as the pages drive them."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.data import ReadOptions
from core.execution.jobs import Job
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.server import intake, keeping, running
from core.server.desk import Desk
from core.server.workspace import Workspace
from core.storage.studies import StudyStore
from core.studies import STUDIES
from core.studies.withholding import filled, gaps_in
from core.ui import loading
from core.ui.page import StudyPage
from core.views.downloads import as_csv_file

pytestmark = pytest.mark.usefixtures("without_rivals", "one_split")


def clinic(seed, measure="pulse"):
    draw = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "MRN": [f"ZQ{number:05}" for number in draw.permutation(9999)[:60]],
            "Age": draw.integers(20, 90, 60),
            measure: draw.normal(80, 9, 60).round(1),
            "weight": draw.normal(70, 9, 60).round(1),
            "outcome": draw.permutation(["yes", "no"] * 30),
        }
    )


WARD = clinic(0)
TABLES = {
    "ward.csv": WARD,
    "corrected.csv": WARD.drop(columns="pulse"),
    "longer.csv": pd.concat([WARD, clinic(3).head(20)]),
    "elsewhere.csv": clinic(1),
    "other.csv": clinic(2, "marker").rename(columns={"MRN": "patient ID", "weight": "height"}),
}
FITS = {}  # for all desks, since the tests make the same few runs again and again


def upload(desk, name, frame=None, options=None):
    loading.load(desk, name, as_csv_file(TABLES[name] if frame is None else frame), options)


def run(desk, **choices):
    desk.choices |= {"model": "naive_bayes"} | choices
    desk.memory = FITS
    desk.add_run(*running.next_run(desk)(Runner()))
    return desk.run.id


def on_disk(store):
    return {path: path.read_bytes() for path in store.folder.rglob("*.*")}


def continued(store, study_id):
    desk = Desk("own")
    keeping.reopen(desk, store, study_id)
    return desk


@pytest.fixture
def store():
    return StudyStore()


@pytest.fixture
def saved(store):
    desk = Desk("own")
    upload(desk, "ward.csv")
    run(desk, title="Ward", where=("pulse > 65",))
    keeping.start_saving(desk)
    assert keeping.keep(desk, store)
    return desk


def two_tabs():
    workspace = Workspace()
    first = workspace.new_tab("first", None, lambda session: True)
    workspace.use(first)
    return workspace, [first.desks.setdefault("own", Desk("own")), Desk("own")]


def shown(desk):
    """What the user sees, taken from the desk and not from what it wrote."""
    names = {run_id: record.name for run_id, record in desk.records.items()}
    return (
        desk.file_name,
        desk.choices.get("title", ""),
        tuple(desk.choices.get("where", ())),
        names,
    )


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_each_state_that_was_ever_saved_can_be_opened(store, seed):
    draw, (workspace, desks) = random.Random(seed), two_tabs()
    ever_saved, files, done = [], {}, set()
    steps = ["upload", "save", "edit"] * 3 + ["undo", "continue"] * 2
    steps += ["run", "run", "same study", "rename", "go back", "close", "new tab", "restart"]
    upload(desks[0], "ward.csv")
    keeping.start_saving(desks[0])
    keeping.keep(desks[0], store)
    for number in range(120):
        step, desk = draw.choice(steps), draw.choice(desks)
        studies = list(dict.fromkeys(study for study, *_ in ever_saved))
        if step == "upload":
            upload(desk, draw.choice(list(TABLES)))
        elif step == "same study" and desk.change and desk.change.may_be_same_study:
            loading.carry_over(desk)
        elif step == "undo" and desk.change:
            desk.undo()
        elif step == "continue" and studies:
            keeping.reopen(desk, store, draw.choice(studies))
        elif step == "go back" and desk.saved_as:
            keeping.reopen(desk, store, desk.saved_as, draw.choice(store.state_ids(desk.saved_as)))
        elif step == "new tab":
            desks[1] = workspace.new_tab("second", None, lambda session: True).desks["own"]
        elif step == "restart":
            addresses, (workspace, desks) = [(d.saved_as, d.state_id) for d in desks], two_tabs()
            for heir, (study_id, state_id) in zip(desks, addresses, strict=True):
                if study_id:
                    keeping.reopen(heir, store, study_id, state_id)
        elif not desk.upload:
            continue
        elif step == "save":
            keeping.start_saving(desk)
        elif step == "edit":
            desk.choices |= {"title": f"Title {number}", "where": (f"Age > {draw.randrange(25)}",)}
        elif step == "run":
            run(desk)
        elif step == "rename" and desk.run:
            record = desk.records[desk.run.id]
            desk.records[record.id] = record.model_copy(update={"name": f"Name {number}"})
        elif step == "close":
            desk.close()
        done.add(step)

        for each in desks:
            says_saved = keeping.keep(each, store)
            seen = each.saved_as, each.state_id, *shown(each)
            if says_saved and seen not in ever_saved:
                ever_saved.append(seen)
        before, files = files, on_disk(store)
        assert files.items() >= before.items()
        for study_id, state_id, *choices, runs in ever_saved:
            opened = Desk("own")
            keeping.reopen(opened, StudyStore(), study_id, state_id)
            *found, found_runs = shown(opened)
            assert found == choices
            assert found_runs.items() >= runs.items()
    assert done >= {"upload", "undo", "continue", "run", "restart"}
    assert len({seen[:2] for seen in ever_saved}) > 10


@pytest.mark.parametrize(
    ("name", "is_same"),
    [(name, name not in ("elsewhere.csv", "other.csv")) for name in TABLES],
)
def test_only_what_is_plainly_the_same_table_joins_a_study(store, saved, name, is_same):
    second, before = saved.copy(), on_disk(store)
    upload(second, "ward.csv", TABLES[name])  # under the same name, which shows nothing
    keeping.keep(second, store)
    assert (second.saved_as == saved.saved_as) == bool(second.records) == is_same
    if not is_same:
        assert on_disk(store) == before
        loading.carry_over(second)
        assert (second.saved_as, second.choices["title"]) == (saved.saved_as, "Ward")


def test_a_new_study_is_read_without_the_corrections_of_the_last():
    desk = Desk("own")
    upload(desk, "ward.csv", options=ReadOptions().with_column("Age", missing=("50",)))
    upload(desk, "other.csv")
    assert desk.upload.options == ReadOptions()


@pytest.mark.parametrize("after_continue", [False, True])
def test_undo_restores_what_continue_opens(store, saved, after_continue):
    desk = continued(store, saved.saved_as) if after_continue else saved
    upload(desk, "corrected.csv")
    keeping.keep(desk, store)
    assert shown(continued(store, desk.saved_as))[:3] == ("corrected.csv", "Ward", ())
    desk.undo()
    keeping.keep(desk, store)
    assert shown(continued(store, desk.saved_as))[:3] == ("ward.csv", "Ward", ("pulse > 65",))


def test_a_tab_that_changes_nothing_adds_nothing(store, saved):
    idle = saved.copy()
    saved.choices["title"] = "Later"
    assert keeping.keep(saved, store)
    assert keeping.keep(idle, store)
    assert store.load(saved.saved_as).name == "Later"


@pytest.mark.parametrize("name", TABLES)
def test_after_continue_only_the_very_file_runs_by_itself(store, saved, name):
    desk = continued(store, saved.saved_as)
    upload(desk, name)
    assert bool(desk.view.get("runs_when_read")) == (name == "ward.csv")


def test_an_earlier_run_leaves_the_later_choices_alone(store, saved):
    [first] = saved.records
    desk = continued(store, saved.saved_as)
    upload(desk, "ward.csv")
    desk.choices |= {"title": "Later", "where": ("Age > 21",)}
    loading.load(
        desk, "ward.csv", desk.upload.data, ReadOptions().with_column("Age", label="Years")
    )
    keeping.keep(desk, store)
    later, before = keeping.specification_of(desk), on_disk(store)

    StudyPage(STUDIES["own"], desk).open_run(first)
    desk.add_run(*running.earlier_run(desk, first)(Runner()))
    keeping.keep(desk, store)
    assert (desk.run.id, keeping.specification_of(desk), on_disk(store)) == (first, later, before)

    upload(desk, "corrected.csv")
    with pytest.raises(InputError, match=r"“Run 1” cannot be run on “corrected\.csv”"):
        running.earlier_run(desk, first)(Runner())
    assert run(desk) != first


def test_unsaved_runs_outlast_closing_and_further_work():
    desk = Desk("own")
    upload(desk, "ward.csv")
    first = run(desk)
    desk.close()
    desk.undo()
    assert (desk.run.id, desk.set_aside) == (first, ())
    desk.close()
    upload(desk, "other.csv")
    second = run(desk)
    desk.go_back_to(*desk.set_aside)
    assert [desk.run.id, desk.set_aside[0].run.id] == [first, second]
    desk.clear()
    assert (desk.set_aside, desk.change) == ((), None)


def test_saved_is_said_only_of_what_is_on_disk(store, saved):
    [record] = store.folder.glob("*/runs/*.json")
    record.unlink()
    assert keeping.keep(saved, store)
    assert record.exists()
    store.delete(saved.saved_as)
    assert not keeping.keep(saved, store)
    assert on_disk(store) == {}


def at_once(work):
    work(Runner())
    return Job(None)


def test_no_stored_file_names_a_patient_and_each_gap_is_asked_for(store):
    people = WARD.assign(
        Name=[f"Zebedee {first}{last}son" for first in "ABCDEF" for last in "abcdefghij"],
        **{"Date of birth": pd.date_range("1931-03-17", periods=60, freq="201D").astype(str)},
    )
    numbers = list(WARD["MRN"])
    rules = (f"MRN != {numbers[0]}", "Name != Zebedee Abson", "Date of birth != 1932-04-22")
    options = ReadOptions().with_column(
        "MRN", missing=(numbers[5],), level_names={numbers[6]: numbers[7]}
    )
    desk = Desk("own")
    upload(desk, "ward.csv", people, options)
    first = run(desk, where=rules, hold_out_where=f"MRN in {', '.join(numbers[30:])}")
    assert run(desk, hold_out_where=f"MRN in {', '.join(numbers[29:])}") != first
    keeping.start_saving(desk)
    keeping.keep(desk, store)
    keeping.start_reports(desk, store, at_once)
    files = on_disk(store)
    assert len(files) == 5
    for secret in (*numbers, "Zebedee", "1932-04-22"):
        assert [path.name for path, data in files.items() if secret.encode() in data] == []

    later = continued(store, desk.saved_as)
    intake.take_in(later, intake.reading(later, "ward.csv", desk.upload.data)())
    assert not later.view.get("runs_when_read")
    specification = keeping.specification_of(later)
    gaps = gaps_in(specification)
    assert list(map(str, gaps)) == [
        "the rule “MRN != …”",
        "the rule “Name != …”",
        "the rule “Date of birth != …”",
        "the hold-out rule “MRN in …”",
        "the missing codes of “MRN”",
        "the names of the levels of “MRN”",
    ]
    for work in (running.next_run(later), running.earlier_run(later, first)):
        with pytest.raises(InputError, match="never saved"):
            work(Runner())

    typed = [*rules, desk.choices["hold_out_where"], "", ""]
    for gap, rule in zip(gaps, typed, strict=True):
        specification = filled(specification, gap, rule)
    assert gaps_in(specification) == []
    later.choices = dict(specification.settings)
    later.upload = replace(later.upload, options=options, table=desk.upload.table)
    assert run(later) == desk.run.id
