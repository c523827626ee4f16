import io
import json
import shutil
import zipfile
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from core.evaluation.luck import ALL_CHANCE
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.server import intake, keeping
from core.server.desk import Desk
from core.server.reports import dated_report
from core.storage.archives import packed, unpacked
from core.storage.studies import StudyStore
from core.studies.run import run_study
from core.studies.specification import Specification
from core.views.downloads import as_csv_file
from core.views.runs import differences, paired_difference
from tests.helpers import as_if_real, table_of

FORMAT_1 = Path(__file__).parent / "study_format_1"
FORMAT_2 = Path(__file__).parent / "study_format_2"


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def contents(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}


@pytest.fixture
def files():
    return files_in(FORMAT_1)


def ward_run(**settings):
    settings = {"outcome": "outcome", "model": "naive_bayes"} | settings
    table = table_of(as_if_real("own").head(200))
    return run_study(Specification(study="own", settings=settings), "ward.csv", table, Runner())


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_study_of_format_1_opens_whole(files, as_zip):
    store, study_id = StudyStore(), "a" * 12
    if as_zip:
        study_id = store.take_in(zipped(files))
    else:
        shutil.copytree(FORMAT_1, store.folder / study_id)
    [(study, [run])] = store.contents()[0].values()
    specification = Specification.model_validate(study.specification)
    assert (study.name, specification.settings.model, run.patients) == ("Ward", "naive_bayes", 200)
    assert specification.reading.columns["age (years)"].missing == ("999",)
    assert store.report(study_id, run.id) == files[f"runs/{run.id}.html"]
    exported = contents(store.export(study_id))
    assert exported == files
    assert (
        study.model_dump(mode="json").items()
        >= (json.loads(files["study.json"]) | {"version": 2}).items()
    )


def test_a_study_of_format_1_is_continued_and_keeps_what_it_had(files):
    store, desk = StudyStore(), Desk("own")
    study_id = store.take_in(zipped(files))
    keeping.reopen(desk, store, study_id)
    table = as_csv_file(as_if_real("own").head(200))
    intake.take_in(desk, intake.reading(desk, "ward.csv", table)())
    desk.choices["title"] = "Later"
    assert keeping.keep(desk, store)
    assert files_in(store.folder / study_id).items() > files.items()
    copy = store.take_in(store.export(study_id))
    assert [store.load(copy, state).name for state in store.state_ids(copy)] == ["Ward", "Later"]
    assert store.load(copy).runs == {"6919423a4736": "Run 1"}


def test_a_study_of_format_2_opens_whole():
    store = StudyStore()
    study_id = store.take_in(zipped(files_in(FORMAT_2)))
    first, last = (store.load(study_id, state) for state in store.state_ids(study_id))
    assert (first.name, first.runs, last.name) == ("Ward", {}, "Ward, revised")
    [run] = store.runs(study_id, last)
    assert (run.name, run.patients) == ("Without one patient", 199)
    specification = Specification.model_validate(last.specification)
    assert specification.settings.where == ("patient ID != …",)
    assert contents(store.export(study_id)) == files_in(FORMAT_2)

    desk = Desk("own")
    keeping.reopen(desk, store, study_id)
    table = as_csv_file(as_if_real("own").head(200).iloc[::-1])
    intake.take_in(desk, intake.reading(desk, "sorted.csv", table)())
    assert desk.saved_as == study_id  # its checksums still tell the table


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2])
def test_one_changed_byte_gives_a_refusal_or_the_whole_archive(folder):
    files = {name: content[:200] for name, content in files_in(folder).items()}
    whole, refused = packed(files), 0
    for at, mask in product(range(len(whole)), (1, 2, 4, 8, 16, 32, 64, 128, 255)):
        damaged = bytearray(whole)
        damaged[at] ^= mask
        try:
            assert unpacked(bytes(damaged)) == files
        except InputError:
            refused += 1
    assert refused > len(whole)


def test_an_archive_that_lacks_a_run_is_refused(home):
    files = {name: data for name, data in files_in(FORMAT_2).items() if "states" in name}
    with pytest.raises(InputError, match="damaged"):
        StudyStore().take_in(zipped(files))
    assert not home.exists()


def test_a_report_is_opened_under_its_runs_present_name():
    store = StudyStore()
    study_id = store.take_in(zipped(files_in(FORMAT_2)))
    state = store.load(study_id)
    [run] = store.runs(study_id, state)
    store.add_run(study_id, run.model_copy(update={"id": "b" * 12}))
    store.add_state(study_id, state.model_copy(update={"runs": {run.id: "<b>Best"}}))
    page = dated_report(store, study_id, run.id).decode()
    assert "&lt;b&gt;Best" in page
    assert "has 2 runs" in page


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-9], "damaged"),
        (lambda text: text.replace(b'"version":1', b'"version":3'), "newer Bedside"),
    ],
)
def test_nothing_is_kept_of_a_bad_file(files, home, change, message):
    with pytest.raises(InputError, match=message):
        StudyStore().take_in(zipped(files | {"study.json": change(files["study.json"])}))
    assert not home.exists()


def test_an_archive_writes_only_a_studys_own_files(files, home):
    StudyStore().take_in(zipped(files | {"../../x.json": b"{}", "runs/../y.html": b""}))
    assert sum(path.is_file() for path in home.parent.rglob("*")) == len(files)


def test_each_researcher_has_their_own_and_a_broken_one_is_named(files):
    ours = StudyStore("subject 1")
    whole, damaged = ours.take_in(zipped(files)), ours.take_in(zipped(files))
    (ours.folder / damaged / "study.json").unlink()
    studies, [broken] = ours.contents()
    assert (list(studies), broken.endswith(damaged)) == ([whole], True)
    assert StudyStore("subject 2").contents() == StudyStore().contents() == ({}, {})


def test_runs_on_one_cohort_are_paired_whatever_their_predictors():
    full, short = ward_run(), ward_run(roles={"confused": "left out"}, bins=4)
    records = [run.record("") for run in (short, full, ward_run(seed=1))]
    paired = paired_difference(records[0], records[1], "log_loss", ALL_CHANCE)
    draws = (
        short.result.held_out.draws["model"]["log_loss"]
        - full.result.held_out.draws["model"]["log_loss"]
    )
    reach = 1.5 * (np.percentile(draws[1:], [2.5, 97.5]) - draws[0])
    expected = [draws[0], *(draws[0] + reach)]
    assert [paired.value, paired.low, paired.high] == pytest.approx(expected, abs=1e-5)
    assert differences(*records[:2]) == ["without confused", "bins for a number: 4"]

    def reading(**options):
        specification = records[0].specification | {"reading": {"columns": {"age": options}}}
        return records[0].model_copy(update={"specification": specification})

    assert differences(reading(missing=["999"]), reading(missing=["999"], order=[])) == []
    assert differences(reading(missing=["999"]), reading()) == ["columns read another way"]
    assert paired_difference(records[1], records[2], "log_loss", ALL_CHANCE) is None
