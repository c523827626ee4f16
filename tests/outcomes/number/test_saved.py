"""A saved model of a number, and its form."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from core.data import ReadOptions
from core.messages.errors import InputError
from core.outcomes.number.form.answer import _decimals
from core.outcomes.number.saved.describe import round_cuts
from core.outcomes.number.saved.model import why_not_saveable
from core.scoring.score import read_cases, score
from core.storage.publication import Action, Publication
from core.studies.form_page import answer_to, form_of, form_page, phrases_of
from core.studies.opening import load_model
from core.studies.own import study
from core.views.downloads import as_csv_file
from tests.helpers import run, shuffled, table_of
from tests.measured import stays

STAY = "Stay (days)"
PATIENT = {"0": "80", "1": "33", "2": "planned", "3": "0"}


def ward(rows, seed=0):
    X, y = stays(rows, seed)
    return X.round(3).assign(**{STAY: y})


def analysed(frame, model="additive"):
    return run("own", frame, STAY, outcome_kind="number", model=model)


def scored(model, frame, above=None, **options):
    return score(model, read_cases(model, as_csv_file(frame), ReadOptions(**options)), above=above)


def figures(answer):
    """The median, the interval's ends and the mean."""
    return [float(one) for _, text in answer["lines"] for one in re.findall(r"[\d.]+", text)]


@pytest.fixture(scope="module")
def result():
    return analysed(ward(1000))


@pytest.fixture(scope="module")
def model(result):
    return load_model(result.to_model("Stay").to_bytes())


def test_the_form_and_a_file_give_the_distribution_that_was_simulated(model):
    row = pd.DataFrame({"age": [80], "albumin": [33], "route": ["planned"], "noise": [0]})
    answer, frame = answer_to(model, PATIENT | {"passing": "14"}), scored(model, row, 14).frame
    assert list(frame) == ["mean", "median", "lower", "upper", "chance_above_14", "note"]
    *in_file, chance = frame.iloc[0][["median", "lower", "upper", "mean", "chance_above_14"]]
    assert figures(answer) == pytest.approx(in_file, abs=0.5)
    assert answer["distribution"]["passing"]["chance"] == f"{chance:.0%}"
    truth = np.exp(2.4 + 0.3 * np.random.default_rng(0).normal(size=10**5)).round()
    assert in_file == pytest.approx([*np.quantile(truth, [0.5, 0.05, 0.95]), truth.mean()], rel=0.2)
    assert chance == pytest.approx((truth > 14).mean(), abs=0.08)
    first, *steps, last = (float(r["text"].replace("−", "-")) for r in answer["details"]["rows"])
    assert first + sum(steps) == pytest.approx(last) == figures(answer)[-1]


def test_the_result_follows_the_chosen_unit(model):
    days = answer_to(model, PATIENT | {"passing": "14"})
    weeks = answer_to(model, PATIENT | {"passing": "2", "passing.unit": "weeks"})
    assert weeks["lines"][0][1].endswith(" weeks")
    assert figures(weeks) == pytest.approx(np.divide(figures(days), 7), abs=0.12)
    assert weeks["distribution"]["passing"]["chance"] == days["distribution"]["passing"]["chance"]


def test_only_a_bound_makes_a_chance_certain_and_a_slip_leaves_the_estimate(model):
    def chance(text):
        return answer_to(model, PATIENT | {"passing": text})["distribution"]["passing"]["chance"]

    assert [chance("0"), chance("9999")] == [">99%", "<1%"]
    assert model.chance_above(model.blank_row(), -1).item() == 1
    answer = answer_to(model, PATIENT | {"passing": "long"})
    assert (answer["wrong"], answer["notes"]) == (["passing"], ["“long” is not a number."])
    assert answer["lines"] == answer_to(model, PATIENT)["lines"]


def test_blanks_widen_the_interval_and_the_form_says_so(model):
    whole, part = answer_to(model, PATIENT), answer_to(model, {"2": "planned"})
    assert figures(part)[2] / figures(part)[1] > 1.5 * figures(whole)[2] / figures(whole)[1]
    assert not whole["notes"]
    assert part["notes"] == ["3 of 4 values are blank. The interval is widened for them."]


@pytest.mark.parametrize("when", [">7", "<=3"])
def test_an_actions_figures_are_those_of_the_folds_models(result, model, when):
    X, y, value = result.cohort.X, result.cohort.y.to_numpy(), float(when.lstrip("<=>"))
    chances = np.empty(len(y))
    for (_, _, test), fold in zip(result.splits.plan, result.held_out.models["model"], strict=True):
        chances[test] = fold.chance_above(X.iloc[test], value)
    has_it, chances = (y > value, chances) if when == ">7" else (y <= value, 1 - chances)
    expected = (chances[has_it] >= 0.3).mean(), (chances[~has_it] < 0.3).mean()
    found = [own.value for own in model.thresholds[when].at(30)]
    assert found == pytest.approx(expected, abs=1e-4)
    publication = Publication(audience="A", actions=[Action(when=when, percent=30, text="Plan")])
    assert f"sensitivity {expected[0]:.0%}" in form_page(model, publication)
    [met] = answer_to(model, PATIENT | {"conditions": f"{when} >7.123"})["conditions"]
    assert (met["chance"] > 0.5) == (when == ">7")


@pytest.mark.parametrize("rows", [12, 60, 3000])
def test_five_patients_lie_between_any_two_values_that_an_action_can_have(rows):
    measured, patients = np.random.default_rng(0).lognormal(1.7, 0.3, rows), np.arange(rows) // 2
    cuts = round_cuts(measured, patients)
    bands = pd.Series(patients).groupby(np.digitize(measured, cuts, right=True)).nunique()
    assert len(bands) == len(cuts) + 1
    assert bands.min() >= 5
    assert rows < 3000 or {5, 6.5, 5.7} <= set(cuts)


def test_the_file_holds_no_patients_value_but_the_ranges_and_no_rare_level():
    frame = ward(120).astype({"route": str})
    frame[STAY] += np.random.default_rng(0).random(120).round(6)
    frame.loc[:1, "route"] = "helicopter"
    saved = analysed(frame, "linear").to_model("m").to_bytes().decode()
    stored = np.array(re.findall(r"-?\d+\.\d+", re.sub(r'"range":\[.*?\]', "", saved)), float)
    assert not np.isin(frame[STAY], stored).any()
    assert not np.isin(frame["age"], stored).any()
    assert "helicopter" not in saved


def test_an_outcome_that_only_marks_a_few_patients_gives_no_saved_model(result):
    frame = ward(100).assign(**{STAY: [30, 9, 14] + [0] * 97})
    cohort = study.prepare(table_of(frame), study.Settings(outcome=STAY, outcome_kind="number"))
    assert "give their records away" in why_not_saveable(cohort)
    assert why_not_saveable(result.cohort) == ""


def test_nothing_speaks_of_classes_and_noise_is_not_published(model):
    noise = analysed(shuffled(ward(100), STAY, 0), "penalised").to_model("m")
    assert noise.why_not_publishable().endswith("does not beat the mean.")
    assert "not shown to beat the mean" in form_page(noise, None)
    assert model.why_not_publishable() is None
    form = form_of(model)
    phrases = phrases_of(model, form, [">7"])
    assert {"Stay", "Stay over 7 days", "Median", "Chance of more than"} <= set(phrases)
    said = " ".join([*phrases, *form.quality, form.counts, form.contains, model.quality()])
    assert not re.search("class|base rate|risk|probab", said)


def test_parts_that_do_not_fit_are_refused_despite_a_right_checksum(model):
    fields = {name: getattr(model, name) for name in type(model).model_fields}
    damaged = type(model).model_construct(**fields | {"usual": model.usual[:3]})
    with pytest.raises(InputError, match="damaged"):
        load_model(damaged.to_bytes())
    assert json.loads(model.changed().to_bytes()) == json.loads(model.to_bytes())


@pytest.mark.parametrize(
    ("quantiles", "decimals"), [((0, 0, 170.5), 0), ((0, 0.012, 86), 0), ((0, 0, 0.17), 2)]
)
def test_a_median_at_a_bound_brings_no_false_precision(quantiles, decimals):
    assert _decimals(*quantiles) == decimals
