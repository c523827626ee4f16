"""A comparator is judged on the patients who have it, and a risk as it is stated."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from core.analysis.comparators import entries_of
from core.evaluation.held_out import MODEL
from core.messages.errors import InputError
from core.outcomes.classes.analysis import Classification
from core.outcomes.classes.measures.stated_risk import guess_meaning, short_of_certain
from core.studies import STUDIES
from core.studies.run import sections_of
from tests.analysis.test_holding_out import everything_shown, own
from tests.helpers import table_of

RANDOM = np.random.default_rng(0)
MARKER, UNSEEN = RANDOM.normal(size=(2, 400))
RISK = pd.Series(expit(-1.2 + 1.3 * MARKER + 1.3 * UNSEEN)).round(3).clip(0.001, 0.999)
EVENTS = RANDOM.random(400) < RISK
WARD = pd.DataFrame({"marker": MARKER.round(3), "ill": np.where(EVENTS, "yes", "no")})
HAS_IT = np.arange(400) % 5 > 1


def prepared(frame, **settings):
    code, table = STUDIES["own"].method, table_of(frame)
    chosen = code.Settings(outcome="ill", compare_with=("physician",), **settings)
    cohort = code.prepare(table, chosen)
    return cohort, entries_of(Classification.comparator_columns(table, cohort, chosen), ())


@pytest.fixture(scope="module")
def result():
    frame = WARD.assign(physician=RISK.where(HAS_IT), tenth=RISK / 10)
    return own(frame, compare_with=("physician", "tenth"))


def test_a_comparator_is_compared_on_the_patients_who_have_it(result):
    found = result.summary()["held_out"]["physician"]
    stated = log_loss(EVENTS[HAS_IT], RISK[HAS_IT])
    model = [log_loss(EVENTS[HAS_IT], p[HAS_IT]) for p in result.held_out.predictions[MODEL]]
    assert (found["patients"], found["log_loss"]) == (240, pytest.approx(stated))
    assert found["model_less_this"]["log_loss"] == pytest.approx(np.mean(model) - stated)
    verdict = sections_of(result).headline()[0]
    assert "It does worse than “Physician” as stated, among the 240 patients" in verdict.text
    assert verdict.tone == "caution"


def test_curves_set_side_by_side_are_of_the_same_patients(result):
    charts = {b.title: b.figure for b in everything_shown(result) if hasattr(b, "figure")}
    drawn = {
        title for title, it in charts.items() if any("Phys" in (t.name or "") for t in it.data)
    }
    whom = "among the 240 patients with “Physician” as stated"
    assert drawn == {f"ROC curve {whom}", f"Decision curve {whom}"}


def test_risks_divided_by_ten_score_as_badly_as_they_are(result):
    found = result.summary()["held_out"]
    assert found["tenth"]["log_loss"] == pytest.approx(log_loss(EVENTS, RISK / 10))
    assert found["tenth (recalibrated)"]["log_loss"] < log_loss(EVENTS, RISK) + 0.02
    said = "It also beats “Tenth” as stated. It does worse than “Tenth” recalibrated."
    assert said in sections_of(result).headline()[0].text


def test_a_site_without_the_comparator_has_no_figure_for_it():
    frame = WARD.assign(physician=RISK.where(HAS_IT), site=np.where(HAS_IT, "north", "south"))
    result = own(frame, compare_with=("physician",), hold_out_by="site")
    by_site = result.summary()["held_out_by"]
    assert by_site["south"]["physician"]["auc"] is None
    assert by_site["north"]["physician"]["log_loss"] == pytest.approx(
        log_loss(EVENTS[HAS_IT], RISK[HAS_IT])
    )
    assert everything_shown(result)
    held_out = own(frame, compare_with=("physician",), hold_out_where="site = south").held_out
    assert "None of the held-out" in held_out.left_out["“Physician” as stated"]


@pytest.mark.parametrize(
    ("name", "values", "unit", "meaning"),
    [
        ("x", RISK / 10, None, "probability"),
        ("troponin", RISK, "ng/mL", "score"),
        ("sign", RISK.round(), None, "score"),
        ("physician", 100 * RISK, "%", "percentage"),
        ("registrar", 10 * RISK, "%", "percentage"),
        ("predictedRisk", 10 * RISK, None, "percentage"),
        ("risk_pct", (10 * RISK).round(), None, "percentage"),
        ("risk", (10 * RISK).round(), None, "score"),
        ("ejection fraction", 70 - 20 * RISK, "%", "score"),
        ("age", 20 + 30 * RISK, None, "score"),
        ("risk", 200 * RISK, None, "score"),
    ],
)
def test_what_is_taken_for_a_risk(name, values, unit, meaning):
    assert guess_meaning(values, EVENTS, name, unit) == meaning


@pytest.mark.parametrize("event", ["yes", "no"])
@pytest.mark.parametrize(("values", "of"), [(RISK, "yes"), (1 - RISK, "no")])
def test_a_risk_is_of_the_class_that_it_rises_with(event, values, of):
    cohort, entries = prepared(WARD.assign(physician=values.round(3)), event=event)
    assert entries["physician"].score.to_numpy() == pytest.approx(RISK.to_numpy())
    name = {"yes": "ill", "no": "ill: no"}[of]
    assert f"of “{name}”, and is judged as stated. That is a guess" in str(cohort.notes[-1])


def test_a_measurement_in_percent_is_no_risk():
    code, table = STUDIES["own"].method, table_of(WARD.assign(**{"HbA1c (%)": 5 + 5 * RISK}))
    chosen = code.Settings(outcome="ill", compare_with=("HbA1c (%)",))
    assert [
        own.meaning
        for own in Classification.comparator_columns(table, code.prepare(table, chosen), chosen)
    ] == ["score"]


def test_the_user_can_say_otherwise():
    frame = WARD.assign(physician=RISK)
    cohort, entries = prepared(frame, comparator_is={"Physician": "score"})
    assert [entry.label for entry in entries.values()] == ["“Physician” alone"]
    assert "guess" not in str(cohort.notes[-1])
    with pytest.raises(InputError, match="cannot be a risk from 0 to 1"):
        prepared(frame.assign(physician=3 * RISK), comparator_is={"physician": "probability"})


def test_a_stated_certainty_is_taken_as_a_rounded_risk():
    assert short_of_certain(pd.Series([0, 0.1, 1])).tolist() == [0.005, 0.1, 0.995]
    assert short_of_certain(pd.Series([0, 0.002])).tolist() == [0.001, 0.002]
