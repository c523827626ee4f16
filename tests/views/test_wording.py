"""Classes, levels, verdicts and notes as a clinician reads them."""

import json
from datetime import date

import numpy as np
import pandas as pd
import pytest
from lxml import html
from scipy.special import expit

from core.analysis.subgroups import subgroups
from core.analysis.validation_paper import validation_paper
from core.data import ReadOptions
from core.evaluation.estimate import Estimate
from core.execution.runner import Runner
from core.learners.catalogue import LEARNERS
from core.learners.choosing import WHEN_TO_CHOOSE
from core.learners.regression import catalogue as regression
from core.learners.survival import catalogue as survival
from core.messages.wording import quantity_text
from core.outcomes import external_sections
from core.outcomes.classes.form.classifier_form import with_chances
from core.outcomes.classes.measures.diagnostic import TwoByTwo
from core.scoring.matching import Matches
from core.scoring.score import read_cases, score
from core.storage.publication import Publication
from core.studies.form_page import answer_to, form_of, form_page
from core.studies.report import report_of
from core.studies.run import Run, sections_of
from core.studies.specification import Specification
from core.views.blocks import Text
from core.views.downloads import as_csv_file
from core.views.quality import with_shortfall
from core.views.report.html import as_html
from core.views.report.prose import shortcomings
from core.views.setting_names import setting_name, setting_value
from core.views.verdict import verdict
from tests.helpers import outcome_of, read, run, table_of


def clinic(seed, rows=120):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "male": random.integers(0, 2, rows),
            "pain": random.choice(["atyp_angina", "typ_angina", "non_anginal"], rows),
            "marker": random.normal(size=rows).round(2),
        }
    )
    risk = expit(2 * frame["marker"] + (frame["pain"] == "typ_angina"))
    return frame.assign(heart_disease=np.where(random.random(rows) < risk, "yes", "no"))


@pytest.fixture(scope="module")
def result():
    return run("own", clinic(0), "heart_disease", model="logistic")


@pytest.fixture(scope="module")
def model(result):
    return result.to_model("Clinic")


@pytest.mark.parametrize(
    ("classes", "labels"),
    [
        (("no", "yes"), ["y: no", "y"]),
        (("1", "2", "yes"), ["y: 1", "y: 2", "y: yes"]),
        (("lichen_planus", "psoriasis"), ["lichen planus", "psoriasis"]),
    ],
)
def test_a_class_that_is_a_code_is_named_by_its_outcome(classes, labels):
    assert list(outcome_of(*classes).class_labels.values()) == labels


def test_a_form_names_the_outcome_and_keeps_the_stored_levels_for_the_server(model):
    form = form_of(model)
    assert [(own.key, own.name) for own in form.possibilities][1] == ("yes", "Heart disease")
    assert "had “Heart disease”" in form.quality[0]
    [pain] = (own for own in form.questions if own.variable == "pain")
    reasons = answer_to(model, {pain.key: "atyp_angina"})["details"]["rows"]
    assert "Pain: atyp angina" in [row["name"] for row in reasons]


@pytest.mark.parametrize(
    ("unit", "text"), [("10⁹/L", "250 ×10⁹/L"), ("100 mL", "250 100 mL"), ("", "250")]
)
def test_a_power_of_ten_is_set_apart_from_its_figure(unit, text):
    assert quantity_text("250", unit) == text


def test_a_form_does_not_head_a_class_with_its_own_name(model):
    unlabelled = model.outcome.model_copy(update={"label": ""})
    assert form_of(model.model_copy(update={"outcome": unlabelled})).text.outcome == "Outcome"


def test_a_form_shows_levels_as_words_and_keeps_what_a_publisher_called_a_class(model):
    def data(model, **wording):
        page = form_page(model, Publication(audience="Adults", wording=wording))
        return json.loads(html.fromstring(page).get_element_by_id("data").text)

    assert data(model)["wording"]["atyp_angina"] == "atyp angina"
    assert data(model, atyp_angina="Atypical")["wording"]["atyp_angina"] == "Atypical"
    # Here "yes" also answers a question, so its wording is no name for the outcome.
    assert data(model, yes="ja")["possibilities"][1]["name"] == "Heart disease"
    plain = run("own", clinic(0).drop(columns="male"), "heart_disease", model="penalised")
    assert data(plain.to_model("m"), yes="A stenosis")["possibilities"][1]["name"] == "A stenosis"


def test_a_validation_names_the_sexes_and_tells_once_of_too_small_a_sample(model):
    frame = clinic(1)
    frame["sex"] = frame.pop("male").map({0: "F", 1: "M"})
    matches = Matches(columns={"male": "sex"})
    scores = score(model, read_cases(model, as_csv_file(frame), ReadOptions(), {}, matches))
    groups = subgroups(scores.validation, scores.external.cohort, "sex")
    assert {name: rows.sum() for name, rows in groups.items()} == {
        "female": (frame["sex"] == "F").sum(),
        "male": (frame["sex"] == "M").sum(),
    }
    sections = external_sections(scores.external)
    assert "too small" in sections.headline()[0].text
    assert "too small" not in sections.as_record("Here", date(2024, 1, 1)).verdict
    paper = as_html(validation_paper(sections, scores, "b.csv"), Runner())
    assert "_angina" not in paper
    assert paper.partition("Conclusions")[2].partition("Introduction")[0].count("too small") == 1


def test_a_form_with_no_value_that_the_model_uses_says_so(model):
    answer = with_chances({"notes": []}, model, model.blank_row(), {})
    assert answer["notes"] == ["No value that the model uses is known yet."]


def test_a_report_shows_no_stored_level_but_the_json_does(result):
    specification = Specification(study="own", settings=result.settings, reading=ReadOptions())
    whole = Run(
        id="",
        specification=specification,
        file_name="a.csv",
        table=table_of(clinic(0)),
        result=result,
    )
    page = html.fromstring(as_html(report_of(whole), Runner()))
    assert "_angina" not in html.tostring(page, encoding=str)
    assert "_angina" in json.dumps(result.summary())
    text = " ".join(page.xpath("//body//text()[not(ancestor::script)]"))
    assert "Pain: atyp angina" in text
    assert "ROC curve for “Heart disease”" in text
    assert list(subgroups(result.held_out, result.cohort, "male")) == ["female", "male"]


def test_a_verdict_tells_an_open_question_from_a_loss():
    def said(low, high):
        return verdict("It", Estimate((low + high) / 2, low, high), "chance", "", advice="")

    assert said(-0.2, 0.1).startswith("It is not shown to be better than chance.")
    assert said(0.1, 0.2).startswith("It does worse than chance.")
    assert said(-0.2, -0.1) == "It beats chance."


def test_a_papers_limits_tell_an_open_question_from_a_loss():
    rivals = {"A": Estimate(-2, -3, -1), "B": Estimate(1, -1, 3), "C": Estimate(2, 1, 3)}
    assert shortcomings(rivals) == [
        "The model did worse than C.",
        "The model showed no clear gain over B.",
    ]


def test_a_verdict_on_too_small_a_sample_is_not_green(result):
    content = sections_of(result)
    assert content.headline()[0].tone == "good"
    assert "too small" in content.opening()[0].text
    assert content.opening()[0].tone == "caution"
    assert with_shortfall(Text("Bad.", "bad"), Text("Small.", "caution")).tone == "bad"
    assert with_shortfall(Text("Good.", "good"), Text("Large.")) == Text("Good.", "good")


def test_the_count_in_1000_is_the_share_before_weighted_counts_are_rounded():
    weights = np.r_[np.full(90, 91.48 / 90), np.full(47, 45.52 / 47)]
    table = TwoByTwo.of(np.ones((1, 137), bool), np.arange(137) < 90, weights, 137)
    assert table.events == 91  # which is 664 in 1,000
    assert table.scaled_to(1000).events == 668


def test_every_model_says_when_to_choose_it():
    assert set(WHEN_TO_CHOOSE) == {*LEARNERS, *regression.LEARNERS, *survival.LEARNERS}


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("keep", 0, "predictors kept: all"),
        ("keep", 5, "predictors kept: 5"),
        ("seed", 0, "seed: 0"),
        ("merge_rare", True, "rare classes merged: yes"),
        ("does_not_apply", None, "blanks that mean “does not apply”: found by Bedside"),
        ("does_not_apply", [], "blanks that mean “does not apply”: none"),
        ("model", "trees", "model: Boosting"),
    ],
)
def test_a_setting_is_told_in_words(name, value, said):
    assert f"{setting_name(name)}: {setting_value(name, value, {'trees': 'Boosting'})}" == said


def test_a_note_is_routine_only_if_no_value_is_lost_or_guessed():
    table = read("crp,weight,smoker\n<5,70 kg,Y\n12,NA,N\n31,81 kg,N\n8,64 kg,Y\n")
    [weighty] = (str(note) for note in table.all_notes if not note.is_routine)
    assert "half the limit" in weighty
    assert len(table.all_notes) > 3
