import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from core.cli import main
from core.data import ReadOptions, read_table
from core.data.doubts.doubt import rank_lead
from core.studies import STUDIES
from core.studies.run import open_doubts
from core.views.downloads import as_csv_file

ROWS = 400


def asked(data, outcome, study="own", reading=None, **choices):
    method = STUDIES[study].method
    table = read_table(as_csv_file(data) if isinstance(data, pd.DataFrame) else data, reading)
    settings = method.Settings(outcome=outcome or method.default_outcome(table), **choices)
    return {
        doubt.column: doubt
        for doubt in open_doubts(table, method.prepare(table, settings), settings)
    }


def cohort(seed=0):
    """Its times are exponential, and censored by staggered entry."""
    random = np.random.default_rng(seed)
    age = random.normal(65, 11, ROWS).round()
    to_death = random.exponential(900 * np.exp(-(age - 65) / 20))
    to_the_end = random.uniform(100, 1500, ROWS)
    frame = pd.DataFrame({"age": age, "marker": random.lognormal(1, 1, ROWS).round(1)})
    return frame.assign(died=to_death < to_the_end), np.minimum(to_death, to_the_end).round() + 1


def test_the_lead_is_the_auc():
    frame, time = cohort()
    assert rank_lead(pd.Series(time), frame["died"])[0] == pytest.approx(
        roc_auc_score(frame["died"], time)
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("name", ["Followup_Days", "zorp", "Überlebenszeit", "V17"])
def test_a_follow_up_time_is_asked_about_under_any_name(name, seed):
    frame, time = cohort(seed)
    assert list(asked(frame.assign(**{name: time / (1, 30.4, 365)[seed % 3]}), "died")) == [name]


@pytest.mark.parametrize("more_days", [3, -3])
@pytest.mark.parametrize("name", ["length_of_stay_days", "LOS"])
def test_a_stay_is_asked_about_though_nobody_left_early(name, more_days):
    frame, _ = cohort()
    stay = 7 + np.random.default_rng(1).poisson(4, ROWS) + more_days * frame["died"]
    assert list(asked(frame.assign(**{name: stay}), "died")) == [name]


@pytest.mark.parametrize("seed", range(8))
def test_a_skewed_measurement_that_protects_is_no_follow_up_time(seed):
    random = np.random.default_rng(seed)
    level = random.normal(size=ROWS)
    frame = pd.DataFrame({"V17": np.exp(0.72 * level).round(2)})
    assert not asked(frame.assign(died=random.random(ROWS) < expit(-level)), "died")


def test_either_answer_settles_it():
    frame, time = cohort()
    for role in ("predictor", "left out"):
        assert not asked(frame.assign(days=time), "died", roles={"Days": role})


def test_history_and_measurements_are_not_taken_for_follow_up():
    frame, _ = cohort()
    random, died = np.random.default_rng(1), frame["died"]
    frame["diabetes_years"] = random.exponential(6 + 4 * died).round()
    frame["prothrombin time"] = random.normal(12 + died, 1).round(1)
    frame["eGFR"] = random.uniform(3, 120 - 50 * died).round()
    frame["pressure OS"] = random.normal(16, 3, ROWS).round()
    assert not asked(frame, "died")


@pytest.mark.parametrize("names", [("Death 28d", "Death 90d"), ("blip", "blop")])
def test_another_outcome_of_the_same_event_is_asked_about_either_way_round(names):
    frame, time = cohort()
    early, late = names
    frame[early], frame[late] = frame["died"] & (time < 200), frame.pop("died") & (time < 500)
    assert list(asked(frame, early)) == [late]
    assert list(asked(frame, late)) == [early]


def test_a_number_that_is_zero_without_the_event_is_asked_about():
    frame, _ = cohort()
    random = np.random.default_rng(1)
    frame["doses"] = frame["died"] * random.poisson(3, ROWS) * (random.random(ROWS) < 0.6)
    assert "where “doses” is over 0, “died” is “yes”" in asked(frame, "died")["doses"].text


@pytest.mark.parametrize("answer", ["999", "none"])
def test_a_likely_missing_code_is_asked_about_until_it_is_declared_or_denied(answer):
    frame, _ = cohort()
    frame.loc[:5, "marker"] = 999
    assert "is 999 in 6 of the rows" in asked(frame, "died")["marker"].text
    assert not asked(frame, "died", reading=ReadOptions().with_column("marker", missing=(answer,)))
    assert not asked(frame, "died", where=["marker < 500"])


def test_codes_are_told_from_grades_by_the_data():
    random = np.random.default_rng(0)
    grade, code = random.integers(1, 5, (2, 2000))
    frame = pd.DataFrame({"a": grade, "b": code, "c": random.choice([3, 7, 8, 12, 19], 2000)})
    frame["died"] = random.random(2000) < expit(grade / 2 - 2 + code % 2)
    assert list(asked(frame, "died")) == ["b", "c"]


@pytest.mark.parametrize("study", STUDIES)
def test_an_example_gets_no_question(study):
    assert not asked(STUDIES[study].example.example(), "", study)


@pytest.mark.parametrize(
    ("file", "outcome"),
    [
        ("signs/primary_tumor.arff", "class"),
        ("signs/primary_tumor_7_sites.csv", "class"),
        ("signs/dermatology.arff", "class"),
        ("signs/early_stage_diabetes_sylhet.csv", "class"),
        ("blood/hcv_uci.csv", "Category"),
        ("blood/meningitis_abm.dta", "abm"),
        ("blood/nhanes_cbc_cancer_system.csv", "organ_system"),
        ("blood/nhanes_cbc_men_4_systems.csv", "organ_system"),
        ("cohorts/nhanes_diabetes_ascvd_2005_2018.csv", "ascvd"),
        ("cohorts/nhanes_low_abi_2001_2004.csv", "low_abi"),
        ("cohorts/z_alizadeh_sani.csv", "Cath"),
    ],
)
def test_an_ordinary_table_gets_no_question(shared, file, outcome):
    assert not asked((shared / "data" / file).read_bytes(), outcome)


@pytest.mark.parametrize(
    ("file", "outcome", "after"),
    [
        ("colon", "status", ["time"]),
        ("flchain", "death", ["futime"]),
        ("gbsg", "status", ["rfstime"]),
        ("lung", "status", ["time"]),
        ("mgus2", "first_event", ["months"]),
        ("pbc", "status", ["time"]),
        ("rotterdam", "death", ["rtime", "dtime", "recur"]),
        ("rotterdam", "recur", ["rtime", "dtime", "death"]),
        ("stroke_data", "status", ["time2"]),
    ],
)
def test_no_real_follow_up_is_fitted_unasked(shared, capsys, file, outcome, after):
    path = shared / "data" / "followup" / f"{file}.csv"
    assert main(["fit", "own", str(path), "--outcome", outcome, "--workers", "1"]) == 2
    errors = capsys.readouterr().err
    assert all(f"--ignore {name} (no, leave it out) or --use {name}" in errors for name in after)
    nonsense = {name: f"zorp {'abc'[at]}x" for at, name in enumerate(after)}
    assert set(nonsense.values()) <= set(asked(pd.read_csv(path).rename(columns=nonsense), outcome))


@pytest.mark.parametrize(
    "sites", [(101, 102, 205, 310), (101, 102, 103, 201, 202), (11, 12, 13, 47, 81)]
)
def test_sites_numbered_far_apart_are_groups_and_not_missing(sites):
    frame, _ = cohort()
    frame["Klinik"] = np.random.default_rng(2).choice(sites, ROWS)
    assert "codes of groups" in asked(frame, "died")["Klinik"].text


@pytest.mark.parametrize("code", [999, 555, 9000, -100])
def test_a_missing_code_among_sites_is_still_asked_about(code):
    frame, _ = cohort()
    frame["Klinik"] = np.random.default_rng(2).choice([101, 102, 103, code], ROWS)
    assert "mean missing" in asked(frame, "died")["Klinik"].text
