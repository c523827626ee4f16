"""One click does what its button says, to what is on the screen."""

import numpy as np
import pandas as pd
import pytest

from core.data import ReadOptions, read_table
from core.server.desk import Upload
from core.server.state import jobs
from core.studies import STUDIES
from core.ui.page import StudyPage
from core.ui.variables.edits import rows_of
from core.views.downloads import as_csv_file
from tests.pages.test_pages import open_page, press


@pytest.fixture(scope="module", autouse=True)
def _close_workers():
    yield
    jobs().close()
    jobs.cache_clear()


def with_table(study="own"):
    page = open_page(study)
    press(page, "Use the simulated example")
    return page, page.session_state["tab"].desks[study]


def with_ward():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age_years": random.integers(20, 90, 120),
            "pain": random.choice(["typ_angina", "atyp_angina"], 120),
            "grade": random.integers(0, 8, 120),
            "wait (days)": random.integers(1, 6, 120),
            "stay": random.integers(3, 20, 120),
        }
    )
    page, data = open_page("own"), as_csv_file(frame)
    desk = page.session_state["tab"].desks["own"]
    desk.upload = Upload("ward.csv", data, ReadOptions(), read_table(data))
    return page.run(), desk


def named(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def finish(page, desk):
    assert desk.jobs["run"].finished.wait(120)
    assert not page.run().exception


def test_a_value_and_the_click_that_leaves_its_field_make_a_rule():
    page, desk = with_table()
    named(page.selectbox, "Keep the rows where").select("age (years)").run()
    assert not named(page.button, "Add the rule").disabled
    press(page, "Add the rule")
    assert "where" not in desk.choices
    assert "First choose" in page.warning[-1].value
    named(page.number_input, "Value").set_value(40)
    press(page, "Add the rule")
    assert desk.choices["where"] == ("age (years) >= 40",)
    assert named(page.selectbox, "and where").value is None


def test_an_amount_of_few_values_starts_as_a_number_and_may_be_classes():
    page, _ = with_ward()
    assert named(page.selectbox, "Outcome").value == "stay"
    assert named(page.selectbox, "Predict it as").value == "number"
    for outcome, kind in {"grade": "classes", "wait (days)": "number"}.items():
        named(page.selectbox, "Outcome").select(outcome).run()
        assert named(page.selectbox, "Predict it as").value == kind
    named(page.selectbox, "Predict it as").set_value("classes").run()
    assert named(page.run().selectbox, "Predict it as").value == "classes"


def test_a_correction_and_the_click_that_leaves_its_field_start_the_run():
    page, desk = with_ward()
    desk.choices = {"outcome": "pain", "event": "typ_angina", "time": "wait (days)", "horizon": 90}
    desk.choices["roles"] = {"stay": "left out"}
    assert page.run().error
    assert not named(page.button, "Run the study").disabled
    press(page, "Run the study")
    assert page.error
    assert "run" not in desk.jobs
    named(page.number_input, "Horizon").set_value(3)
    press(page, "Run the study")
    assert desk.view["step"] == "Results"


def test_levels_and_rules_are_shown_in_words_and_kept_as_stored():
    page, desk = with_ward()
    named(page.selectbox, "Keep the rows where").select("pain").run()
    assert sorted(named(page.multiselect, "Levels").options) == ["atyp angina", "typ angina"]
    named(page.multiselect, "Levels").select("atyp_angina")
    press(page, "Add the rule")
    assert desk.choices["where"] == ("pain = atyp_angina",)
    assert any("Pain = atyp angina" in text.value.replace("\\", "") for text in page.markdown)
    desk.choices = {"outcome": "pain"}
    assert sorted(named(page.run().selectbox, "Event").options) == ["atyp angina", "typ angina"]
    assert "atyp angina" in rows_of(StudyPage(STUDIES["own"], desk))["pain"]["values"]


def test_a_refused_arc_is_told_over_the_page():
    page, desk = with_table("pelvic")
    names = named(page.selectbox, "To").options[:3]
    for parent, child in zip(names, [*names[1:], names[0]], strict=True):
        named(page.selectbox, "From").select(parent)
        named(page.selectbox, "To").select(child).run()
        press(page, "Require")
    assert len(desk.choices["required"]) == 2
    assert page.toast[0].value.startswith("That change was not made.")


def test_the_run_on_screen_is_retitled_shortened_and_renamed():
    page, desk = with_table()
    desk.choices["model"] = "logistic"
    press(page, "Run the study")
    finish(page, desk)

    desk.choices["title"] = "Ward 7"
    assert not any("have changed" in warning.value for warning in page.run().warning)
    assert desk.run.title == "Ward 7"
    desk.choices["title"] = "Pelvic fracture"  # which bars signs that are unsafe to test for
    assert any("have changed" in warning.value for warning in page.run().warning)

    desk.choices |= {"title": "Ward 7", "model": "forest"}
    desk.view |= {"section": "The model", "open.The model": "Short form"}
    press(page.run(), "Use 5 predictors")
    finish(page, desk)
    assert (desk.run.settings.model, desk.run.result.learner.keep) == ("logistic", 5)
    assert desk.choices["model"] == "forest"
    assert "keep" not in desk.choices
    assert any("The short form keeps" in text.value for text in page.markdown)

    desk.view["section"] = "Runs"
    before = named(page.run().selectbox, "Run").id
    named(page.text_input, "Name of this run").input("Short").run()
    assert named(page.selectbox, "Run").options == ["Run 1", "Short"]
    assert named(page.selectbox, "Run").id != before  # or the browser keeps the old name
