"""An attempt to read one patient back from a model's file and form.

In clinic.csv, one patient is in the ward Annex, one has HIV, and one was given a dose. The reader
knows Table 1 and such a patient's age, and wants their weight and pressure.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.data import ReadOptions
from core.execution.runner import Runner
from core.learners.catalogue import LEARNERS
from core.learners.gaussian import Gaussian
from core.scoring.score import read_cases, score
from core.studies.form_page import answer_to, form_page
from core.studies.opening import load_model
from core.views.downloads import as_csv_file
from tests.helpers import run, stored_bytes

RELEASED = Path(__file__).parents[2] / "storage" / "format_2"
CLINIC = pd.read_csv(RELEASED / "clinic.csv")
STUDIED = CLINIC.drop(index=3)  # the released models had a rule against this one's date of birth
SINGLED_OUT = [7, 21, 40]
NUMBERS = ["age", "weight", "pressure"]
REMEMBERING = Runner()  # so that the models that each learner is compared with are fitted once


def released(key):
    [path] = RELEASED.glob(f"{key}.bedside.json*")
    return load_model(stored_bytes(path))


def sent_with(model):
    return json.loads(form_page(model, None).partition('id="data">')[2].partition("</script>")[0])


def parts(content):
    if isinstance(content, dict):
        yield content
        content = list(content.values())
    for part in content if isinstance(content, list | tuple) else ():
        yield from parts(part)


def covariances(content):
    for part in parts(content):
        if "covariance" in part:
            yield np.reshape(part["covariance"]["values"], part["covariance"]["shape"])
        if "typical" in part:
            yield np.cov(np.transpose(part["typical"]))


def patients_read_from(content):
    """Each term's covariances are in proportion to the values of those who have that term."""
    numbers = STUDIED[NUMBERS]
    scores = (numbers - numbers.mean()) / numbers.std(ddof=0)
    found = set()
    for covariance in covariances(content):
        for patient in SINGLED_OUT:
            age, *wanted = scores.loc[patient]
            for term in covariance:
                for of_age in term[np.abs(term) > 1e-4]:
                    guesses = term * age / of_age
                    if all(np.abs(guesses - value).min() < 1e-3 for value in wanted):
                        found.add(patient)
    return found


def rarest_state(families, sizes):
    """The fewest rows behind any state that a network counts."""
    by_state = (
        np.reshape(counts, (-1, sizes[nodes[-1]])).sum(axis=0) for nodes, counts in families
    )
    return min(own[own > 0].min() for own in by_state)


def rarest_on(form):
    return rarest_state([(n, np.subtract(w, 1)) for n, w in form["families"]], form["sizes"])


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_attempt_succeeds_on_a_released_file(learner):
    assert patients_read_from(released(learner).file)


def test_the_attempt_succeeds_on_a_released_form():
    form = json.loads((RELEASED / "averaged.form.json").read_text())
    assert patients_read_from(form)
    assert rarest_on(form) == 1


@pytest.mark.slow
@pytest.mark.parametrize("learner", LEARNERS)
def test_the_attempt_fails_on_a_new_file_and_its_form(learner):
    settings = {"model": learner, "degree": 2, "networks": 5}
    model = run("own", STUDIED, "died", runner=REMEMBERING, **settings).to_model("m")
    form = sent_with(model)
    assert list(covariances(model.file))
    assert patients_read_from([model.file, form]) == set()
    assert not form["inBrowser"] or rarest_on(form["inBrowser"]) >= 5
    for secret in ("Annex", "HIV", "dose"):
        assert secret not in model.to_bytes().decode() + form_page(model, None)


@pytest.mark.parametrize("learner", [*LEARNERS, "recalibrated"])
def test_the_form_of_a_released_file_withholds_what_singles_a_patient_out(learner):
    model = released(learner)
    form = sent_with(model)
    assert patients_read_from(form) == set()
    assert not form["inBrowser"] or rarest_on(form["inBrowser"]) >= 5
    assert bool(form["inBrowser"]) == (learner in ("averaged", "network", "naive_bayes", "k2"))
    birth = CLINIC["born"][3]
    assert birth in model.to_bytes().decode()
    for secret in ("Annex", "HIV", "Dose", birth):
        assert secret not in form_page(model, None)


def test_a_released_form_does_not_answer_for_what_it_withholds():
    model, respond = released("logistic"), answer_to
    age, ward, hiv, dose = "0456"
    assert respond(model, {age: "70", hiv: "yes", dose: "12.5"}) == respond(model, {age: "70"})
    assert respond(model, {ward: "B"})["chances"] != respond(model, {ward: "C"})["chances"]
    refused = respond(model, {age: "70", ward: "Annex"})
    assert refused == respond(model, {age: "70", ward: "Attic"})
    assert "Annex" not in refused["refusal"]


def test_the_stored_covariance_does_not_hold_the_row_of_a_lone_extreme():
    rows = np.random.default_rng(0).normal(size=(400, 30))
    rows[0, 0] = 100

    def likeness(covariance):
        return np.corrcoef(covariance[0, 1:], rows[0, 1:])[0, 1]

    stored = Gaussian.fit(rows).covariance
    assert likeness(np.cov(rows.T)) > 0.95
    assert abs(likeness(stored)) < 0.5


def test_a_new_file_is_read_by_the_pooled_levels():
    result = run("own", STUDIED, "died", model="logistic")
    model = result.to_model("m")
    scores = score(model, read_cases(model, as_csv_file(STUDIED), ReadOptions())).frame
    is_common = (STUDIED["ward"] != "Annex").to_numpy()
    fitted = result.learner.predict_proba(result.cohort.X)[:, 1]
    assert scores["p_yes"][is_common].to_numpy() == pytest.approx(fitted[is_common])
    assert scores["note"].str.contains("counts as unknown").tolist() == list(~is_common)


def test_a_released_network_without_its_rare_signs_is_the_one_counted_without_them():
    fitted = released("naive_bayes")
    served = fitted.learned.without(fitted.withheld)
    commonest = STUDIED["ward"].mode()[0]
    expected = pd.crosstab(STUDIED["died"], STUDIED["ward"].replace("Annex", commonest))
    ward = list(served.binning.states).index("ward")
    assert list(served.binning.states) == [*NUMBERS, "sex", "ward"]
    assert served.families[ward].counts == tuple(expected.to_numpy().ravel())
    served.check()
