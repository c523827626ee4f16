"""Real examples: their question and their credit. And any example's saved study, opened again."""

from dataclasses import replace

import pytest

from core.data.credits import Credit
from core.server.desk import Desk
from core.server.keeping import reopen
from core.storage.studies import StudyStore
from core.studies import STUDIES
from core.studies.form_page import form_page
from core.studies.opening import load_model
from tests.helpers import table_of
from tests.pages.test_pages import _close_workers, open_page, press  # noqa: F401

pytestmark = pytest.mark.usefixtures("one_split")

DIABETES = "How far will diabetes progress?"


def desk_on(page, study="own"):
    return page.session_state["tab"].desks[study]


def reopened(page, study="own"):
    later = open_page(study)
    reopen(desk_on(later, study), StudyStore(), desk_on(page, study).saved_as)
    assert not later.run().exception
    return later


def result_on(page):
    assert desk_on(page).jobs["run"].finished.wait(120)
    page.run()
    return desk_on(page).run


def test_a_real_example_is_credited_may_be_published_and_comes_back_with_its_result():
    page = open_page("own")
    press(page, DIABETES)
    assert any("Efron" in caption.value for caption in page.caption)
    press(page, "Run the study")
    run = result_on(page)
    progression = run.result.cohort.y
    assert (len(progression), progression.min(), progression.max()) == (442, 25, 346)
    assert run.table[progression.name].unit is None  # the source gives it none

    model = load_model(run.result.to_model("m").to_bytes())
    assert model.why_not_publishable() is None
    assert "Efron" in form_page(model, None)

    desk_on(page).runs.clear()  # or its report would be written too
    press(page, "Save this study")
    assert result_on(reopened(page)).id == run.id


@pytest.mark.parametrize("study", ["own", "bone"])
def test_the_saved_study_of_a_simulated_example_asks_for_no_file(study):
    page = open_page(study)
    press(page, "Use the simulated example")
    press(page, "Save this study")
    before, after = desk_on(page, study), desk_on(later := reopened(page, study), study)
    assert after.upload.data == before.upload.data
    assert after.choices.get("attachments", {}) == STUDIES[study].example_files()
    assert after.saved_as == before.saved_as
    assert not any("again" in warning.value for warning in later.warning)


def test_another_table_under_an_examples_name_is_still_asked_for():
    page = open_page("own")
    press(page, DIABETES)
    own = replace(desk_on(page).upload, data=desk_on(page).upload.data.replace(b"32.1", b"32.2"))
    page.session_state["tab"].desks["own"] = Desk("own", upload=own)
    press(page.run(), "Save this study")
    assert "upload “diabetes.csv” again" in reopened(page).warning[0].value


def test_only_a_known_credit_is_taken_from_a_table():
    frame = STUDIES["own"].real_example("diabetes").table
    assert table_of(frame.head(50)).credit == Credit.DIABETES
    assert not table_of(frame).simulated
    assert table_of(frame.assign(source="Dr Smith's patients")).credit == ""
