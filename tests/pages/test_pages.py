import subprocess
import sys

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from core.data import ReadOptions, read_table
from core.server.desk import Upload
from core.server.state import jobs
from core.studies import PAPERS, STUDIES
from core.studies.model_store import ModelStore
from core.ui.text import escaped
from core.views.downloads import as_csv_file
from tests.helpers import as_if_real
from tests.serving import ROOT


@pytest.fixture(scope="module", autouse=True)
def _close_workers():
    yield
    jobs().close()
    jobs.cache_clear()


def open_page(name):
    return AppTest.from_file(str(ROOT / "pages" / f"{name}.py"), default_timeout=120).run()


def press(page, label):
    next(button for button in page.button if button.label == label).click().run()
    assert not page.exception


def test_the_home_page_opens_without_the_heavy_libraries():
    script = (
        "import sys, dashboard; from streamlit.testing.v1 import AppTest\n"
        "page = AppTest.from_file('pages/home.py', default_timeout=60)\n"
        "import streamlit; streamlit.page_link = lambda *_, **__: None\n"
        "page.run(); import core.server.forms\n"
        "print([s.value for s in page.header][3:], list(page.exception), "
        "{'torch', 'pgmpy'} & set(sys.modules))"
    )
    out = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    ).stdout
    assert out.strip() == f"{[study.title for study in PAPERS]} [] set()"


@pytest.mark.parametrize("study", STUDIES)
def test_each_study_reads_its_example_and_offers_to_run(study):
    page = open_page(study)
    press(page, "Use the simulated example")
    assert not page.error
    assert not next(button for button in page.button if button.label == "Run the study").disabled
    press(page, "Close this table")
    assert not page.selectbox


def test_a_changed_setting_marks_the_result_as_outdated():
    page = open_page("blood")
    press(page, "Use the simulated example")
    press(page, "Run the study")
    desk = page.session_state["tab"].desks["blood"]
    assert desk.jobs["run"].finished.wait(120)
    [verdict] = page.run().warning  # the sample is too small
    assert "beats the base rate" in verdict.value
    desk.choices["degree"] = 2
    assert "have changed" in page.run().warning[0].value


def test_saved_models_are_listed_and_withdrawn(pelvic_model, home):
    store = ModelStore()
    store.save(pelvic_model)
    store.publish(pelvic_model.id, "Adults")
    (home / "models" / f"{'0' * 16}.bedside.json").write_text("{")
    page = open_page("models")
    assert [heading.value for heading in page.subheader] == ["Pelvic test"]
    assert "cannot be opened" in page.warning[0].value
    press(page, "Withdraw")
    assert store.published() == []


def test_markdown_is_undone():
    assert escaped("*a*\n[b](c)") == "\\*a\\* [b]\u2060(c)"


@pytest.mark.parametrize(
    "label", ["Target for rate (%), 1.5-2", "Age [years]: <65", "x_1 and x_2, at 10:30", "Cost ($)"]
)
def test_an_everyday_label_reaches_a_screen_reader_as_it_is(label):
    assert escaped(label) == label


def test_a_page_that_runs_out_of_memory_says_so():
    page = AppTest.from_string("from core.ui.frame import show_fault; show_fault(MemoryError())")
    assert "not enough memory" in page.run(timeout=60).error[0].value


@pytest.mark.parametrize("are_families", [True, False])
def test_equal_rows_are_offered_only_where_they_decide_the_folds(shared, are_families):
    frame = pd.read_csv(shared / "questions/placeholder_identifier.csv")
    if not are_families:
        once = as_if_real("own").select_dtypes(float)[:120].assign(died=frame["died"])
        frame = pd.concat([once, once[:40]])
    data, page = as_csv_file(frame), open_page("own")
    desk = page.session_state["tab"].desks["own"]
    desk.upload = Upload("t.csv", data, ReadOptions(), read_table(data))
    desk.choices["outcome"] = "died"
    labels = [box.label for box in page.run().checkbox]
    assert any(button.label == "Run the study" for button in page.button)
    assert any("equal rows" in label for label in labels) != are_families
