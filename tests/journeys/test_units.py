from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from core.messages.wording import percent
from core.studies.form_page import answer_to, form_page
from core.studies.opening import load_model
from core.views.forms.values_form import read_entries
from tests.browsing import PHONE
from tests.helpers import run

MODEL = Path(__file__).parents[1] / "storage/format_1/atherosclerosis.bedside.json"


def open_form(page, model):
    def serve(route):
        if route.request.method == "POST":
            route.fulfill(json=answer_to(model, route.request.post_data_json))
        else:
            route.fulfill(body=form_page(model, None, is_draft=True), content_type="text/html")

    page.route("**/*", serve)
    page.goto("http://127.0.0.1/form/")


def test_a_materials_result_says_what_it_is_and_in_which_unit(new_page):
    model, page = load_model(MODEL.with_name("bone.bedside.json").read_bytes()), new_page(**PHONE)
    open_form(page, model)
    page.get_by_role("textbox", name="Heating temperature").fill("1100")
    expect(page.locator("#figures caption")).to_have_text("bone formation rate (%)")


def test_a_query_takes_one_tap_and_the_unit_outlasts_the_patient(new_page):
    model, page = load_model(MODEL.read_bytes()), new_page(**PHONE)
    open_form(page, model)
    ldl = page.get_by_role("textbox", name="LDL cholesterol")
    unit, risk = page.get_by_label("Unit of LDL cholesterol"), page.locator("td.chance")
    unit.select_option("mg/dL")
    ldl.fill("4.5")
    expect(page.locator("#figures")).to_contain_text("did you mean 4.5 mmol/L?")
    expect(risk).to_have_count(0)
    page.get_by_role("button", name="4.5 mg/dL is right").click()
    expect(risk).to_have_count(1)
    expect(page.locator("#reasons")).to_contain_text("LDL cholesterol 4.5 mg/dL")

    page.get_by_role("button", name="New patient").click()
    page.reload()
    expect(unit).to_have_value("mg/dL")
    ldl.fill("4.5")
    page.get_by_role("button", name="I meant 4.5 mmol/L").click()
    expect(risk).to_have_count(1)
    expect(page.locator("#handover")).to_contain_text("LDL cholesterol: 4.5 mmol/L")


def test_a_form_of_signs_converts_queries_and_refuses_as_the_server_does(new_page, tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "Age": random.integers(18, 90, 150),
            "Lactate": random.lognormal(0.7, 0.5, 150).round(1),
            "Temperature (°C)": random.normal(37, 0.8, 150).round(1),
        }
    )
    frame["shock"] = frame["Lactate"] + random.normal(0, 0.5, 150) > 2.5
    model, page = run("pelvic", frame, "shock", networks=2).to_model("m"), new_page(**PHONE)
    (tmp_path / "form.html").write_text(
        form_page(model, None, is_draft=True, as_file=True), "utf-8"
    )
    page.goto((tmp_path / "form.html").as_uri())
    risk, figures = page.locator("td.chance"), page.locator("#figures")
    expect(page.get_by_text("unit inferred", exact=True)).to_have_count(2)

    cases = {
        "Age": ["-5 years", "200 years", "1 years", "50 years", "600 months"],
        "Lactate": ["1 mmol/L", "36 mg/dL", "36 mmol/L", "90 mmol/L", "1 mg/dL", "0.02 mmol/L"],
        "Temperature": ["98.6 °F", "98.6 °C", "37 °F", "25 °C"],
    }
    kinds = set()
    for key, (label, entries) in enumerate(cases.items()):
        field = page.get_by_role("textbox", name=label)
        for text, unit in map(str.split, entries):
            page.get_by_label(f"Unit of {label}").select_option(unit)
            field.fill(text)
            X, answer = read_entries(model, {str(key): text, f"{key}.unit": unit})
            kinds.add("query" if "query" in answer else X is None)
            if X is None:
                expect(figures).to_contain_text(answer["refusal"])
                expect(risk).to_have_count(0)
                expect(page.locator("#handover")).to_contain_text(f"{label}: {text} {unit}")
            else:
                shares = model.predict(X).iloc[0]
                expect(risk).to_have_text([percent(share) for share in shares])
        field.fill("")
    assert kinds == {"query", True, False}

    page.get_by_label("Unit of Lactate").select_option("mmol/L")
    page.get_by_role("textbox", name="Lactate").fill("36")
    page.get_by_role("button", name="I meant 36 mg/dL").click()
    expect(risk).to_have_count(2)
    page.get_by_label("Unit of Age").select_option("years")
    page.get_by_role("textbox", name="Age").fill("1")
    page.get_by_role("button", name="1 years is right").click()
    expect(risk).to_have_count(2)
