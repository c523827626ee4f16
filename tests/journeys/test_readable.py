import numpy as np
import pytest
from playwright.sync_api import expect

from core.outcomes.classes.form.ranges import chances_with_ranges
from core.studies.form_page import form_page
from core.views.downloads import as_csv_file
from tests.browsing import LONG, await_result, go_to, press, upload, with_imports
from tests.helpers import as_if_real, run
from tests.truths import Signs, with_only


def test_the_browser_works_out_the_servers_range(new_page, tmp_path):
    random = np.random.default_rng(0)
    X, y = Signs(random).sample(172, random)
    X = X.iloc[:, :6].assign(
        lactate=np.exp(random.normal(y.cat.codes / 2, 1)).round(2),
        grade=random.integers(1, 4, 172).astype(float),
        side=random.choice(["both", "left", "right"], 172),
    )
    result = run("pelvic", X.assign(type=y), "type", networks=3)
    model = result.to_model("Ranges")
    (tmp_path / "form.html").write_text(form_page(model, None, as_file=True))
    page = new_page()
    page.goto((tmp_path / "form.html").as_uri())
    expect(page.get_by_role("cell", name="90% range")).to_be_visible()

    ranges = with_imports(
        {"inference.js": "NETWORKS", "range.js": "ranges"},
        "([answers, chances]) => ranges(NETWORKS.uncertainty, answers, chances)",
    )
    states = model.fitted.binning.transform
    for entered in (0, 1, 3, 8, None):
        patient = with_only(result.cohort.X[:1], entered, random)
        answers = [np.nan if state < 0 else int(state) for state in states(patient)[0]]
        answers[patient.columns.get_loc("lactate")] = patient["lactate"].item()
        expected = chances_with_ranges(model, patient, [0, 1, 2])
        found = page.evaluate(ranges, [answers, [own.pop("chance") for own in expected]])
        assert found == [pytest.approx(own, abs=1e-6) for own in expected]


def test_a_researcher_shortens_the_form_with_one_button(new_page, server):
    page = new_page()
    page.goto(f"{server.url}/pelvic")
    upload(page, ("registry.csv", as_csv_file(as_if_real("pelvic"))))
    press(page, "Run the study")
    await_result(page)
    press(page, "Signs and arcs", "tab")
    press(page, "Short form", "radio")
    press(page, "Use 5 predictors")
    page.get_by_role("tab", name="Runs").wait_for(timeout=LONG)
    go_to(page, "Predict")
    expect(page.frame_locator("iframe").locator("#inputs fieldset, #inputs .field")).to_have_count(
        5
    )
