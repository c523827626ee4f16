import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from core.data import make_cohort, read_table, suggest_roles
from core.data.exploring.associations import associations
from core.data.exploring.blanks import patterns
from core.data.exploring.explored import Explored
from core.data.rules import select
from core.outcomes.classes.outcome import Classes
from core.studies import STUDIES
from core.views.blocks import Listing, flat
from core.views.exploring.flow import flow_drawing
from core.views.exploring.sections import Exploration, report_blocks
from tests.helpers import table_of


def explore(table, outcome, *rules):
    cohort = make_cohort(table, suggest_roles(table, outcome), Classes, select(table, rules))
    return Exploration(Explored.of(table, cohort), "patient")


def adjusted(squared, freedom, rows, most=1):
    by_chance = freedom / (rows - 1)
    return np.sqrt((squared * most - by_chance) / (most - by_chance))


def mixed(seed, rows=200):
    random = np.random.default_rng(seed)
    base = random.normal(size=rows)
    noisy = [base + random.normal(size=rows) for _ in range(3)]
    return pd.DataFrame(
        {
            "a": base,
            "b": np.exp(noisy[0]),
            "three": pd.cut(noisy[1], 3, labels=list("pqr")),
            "four": pd.qcut(noisy[2], 4, labels=list("wxyz")),
        }
    )


@pytest.mark.parametrize("seed", range(3))
def test_strength_is_spearman_the_correlation_ratio_or_cramers_v(seed):
    frame = mixed(seed)
    frame.loc[:19, "three"] = np.nan
    strength = associations(frame).strength
    rho = stats.spearmanr(frame["a"], frame["b"]).statistic
    assert strength.loc["a", "b"] == pytest.approx(adjusted(rho**2, 1, 200))
    kruskal = stats.kruskal(*(a for _, a in frame.groupby("four")["a"])).statistic
    assert strength.loc["four", "a"] == pytest.approx(adjusted(kruskal / 199, 3, 200))
    v = stats.contingency.association(pd.crosstab(frame["three"], frame["four"]))
    assert strength.loc["three", "four"] == pytest.approx(adjusted(v**2, 6, 180, most=2))
    assert np.allclose(strength, strength.T)


def test_variables_that_are_never_known_together_have_no_strength():
    frame = mixed(0)
    frame["b"] = frame["b"].where(frame.index < 100)
    frame["a"] = frame["a"].where(frame.index >= 100)
    assert np.isnan(associations(frame).strength.loc["a", "b"])


def test_leaks_and_near_duplicates_are_pointed_out():
    random = np.random.default_rng(0)
    ill = np.arange(300) < 60
    frame = pd.DataFrame({"weight": random.normal(70, 9, 300), "ill": 1 * ill})
    frame["pounds"] = (frame["weight"] * 2.2).round()
    frame["stay"] = random.normal(3 * ill, 1)
    frame["complication"] = 1 * (np.arange(300) < 20)
    found = explore(table_of(frame), "ill")
    stay, complication = found.leaks
    assert (stay.name, stay.auc) == ("stay", pytest.approx(roc_auc_score(ill, frame["stay"])))
    assert (complication.level, complication.marked, complication.hits) == ("yes", "yes", 20)
    assert "“Weight” with “Pounds”" in found.duplicate_texts()[0].text


@pytest.mark.parametrize("seed", range(5))
def test_nothing_stands_out_in_noise(seed):
    random = np.random.default_rng(seed)
    numbers = pd.DataFrame(random.normal(size=(40, 10)).round(2)).add_prefix("x")
    levels = pd.DataFrame(random.choice(list("abcdefgh"), (40, 10))).add_prefix("c")
    frame = numbers.mask(random.random((40, 10)) < 0.3).join(levels).assign(ill=[0, 1] * 20)
    found = explore(table_of(frame), "ill")
    assert (found.leaks, found.gaps, found.duplicate_texts()) == ([], [], [])


def test_patterns_of_blanks_are_counted():
    is_blank = pd.DataFrame(np.random.default_rng(0).random((500, 11)) < 0.1)
    commonest, rows = patterns(is_blank, 5)
    assert rows.tolist() == is_blank.value_counts().head(5).tolist()
    assert rows.tolist() == [(is_blank == pattern).all(axis=1).sum() for pattern in commonest]


def test_one_hospital_hardly_recorded_three_columns(shared):
    table = read_table((shared / "data/panel/heart_two_hospitals.csv").read_bytes())
    found = explore(table, "disease", "age >= 40")
    [gap] = found.gaps
    assert (gap.by, gap.level) == ("hospital", "Budapest")
    assert set(gap.shares) == {"vessels_coloured", "thallium", "st_slope"}
    assert found.blanks.choices[0].default == "hospital"


def test_the_flow_counts_each_step_and_keeps_a_rule_as_text():
    frame = pd.DataFrame({"<b>age": [3, None, *range(20, 38)], "ill": [*[0, 1] * 9, 1, None]})
    svg = flow_drawing(explore(table_of(frame), "ill", "<b>age >= 5").explored, "patient").svg
    steps = ["20 rows read", "2 set aside", "age ≥ 5", "(1 of them blank)", "18 rows"]
    steps += ["is known", "17 rows analysed"]
    assert [step for step in steps if f"{step}<" in svg] == steps
    assert "<b>" not in svg


@pytest.mark.parametrize("key", STUDIES)
def test_every_study_can_be_explored_and_its_report_names_nobody(key):
    code = STUDIES[key].method
    table = table_of(STUDIES[key].example.example())
    cohort = code.prepare(table, code.Settings(outcome=code.default_outcome(table)))
    found = Exploration(Explored.of(table, cohort), "patient")
    for section in (found.table_one, found.distributions, found.blanks, found.pairs):
        assert section.default_blocks()
    flow, table_one, *_ = flat(report_blocks(table, cohort, "patient"))
    assert "Simulated data" in flow.svg
    assert f"{cohort.source_rows:,} rows analysed" in flow.svg
    assert isinstance(table_one, Listing)
    names = [c.values.dropna().iloc[0] for c in table.columns if c.kind == "identifier"]
    assert not set(names) & set(table_one.frame.to_numpy().ravel())


def test_any_variable_can_be_drawn_against_any_other():
    frame = mixed(0, rows=60).assign(grade=[1, 2, 3] * 20, ill=[0, 1] * 30)
    frame.loc[:29, "b"] = frame.loc[30:, "four"] = np.nan
    found = explore(table_of(frame), "ill")
    for name in ("a", "b", "four", "grade"):
        for against in ("", "b", "three", "ill"):
            assert found.distributions.build(name, against, "ill" if against else "b")
