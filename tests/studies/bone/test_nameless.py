"""Sheets whose headings do not say which columns are results, materials or remarks."""

import numpy as np
import pandas as pd
import pytest

from core.studies.bone.instruments.matching import Matcher
from core.studies.bone.study import Settings, default_outcome, prepare
from core.studies.run import open_doubts
from tests.data.test_patients import nonsense
from tests.helpers import table_of
from tests.studies.bone.test_sheets import ANIMAL, LONG, PREDICTORS, cohort_of, wide


def assert_same(cohort, expected):
    assert list(cohort.X) == list(expected.X)
    assert cohort.groups.tolist() == expected.groups.tolist()
    assert cohort.y.tolist() == expected.y.tolist()
    assert cohort.replicates.owner.tolist() == expected.replicates.owner.tolist()


@pytest.mark.parametrize("seed", range(4))
def test_replicates_are_known_by_their_mean_under_any_names(seed):
    random = np.random.default_rng(seed)
    expected = cohort_of(wide([f"rate {n}" for n in range(1, 7)]).reset_index())
    results, mean = wide([nonsense(random) for _ in range(6)]), nonsense(random)
    summaries = {
        nonsense(random): results.count(axis=1),
        mean: results.mean(axis=1).round(1 + seed % 2),
        nonsense(random): results.std(axis=1).round(2),
    }
    frame = results.assign(**summaries).reset_index()
    for outcome in (None, mean, results.columns[seed]):
        assert_same(cohort_of(frame, outcome), expected)


@pytest.mark.parametrize("seed", range(4))
def test_replicates_without_a_mean_or_a_name_are_asked_about(seed):
    random = np.random.default_rng(seed)
    results = wide([nonsense(random) for _ in range(6)]).iloc[:, : 2 + seed % 2]
    table = table_of(results.reset_index())
    settings = Settings(outcome=default_outcome(table))
    doubts = open_doubts(table, prepare(table, settings), settings)
    assert {doubt.column for doubt in doubts} == set(results) - {settings.outcome}


def test_materials_are_known_under_any_heading():
    random = np.random.default_rng(0)
    names = {name: nonsense(random) for name in LONG["material"].unique()}
    cohort = cohort_of(LONG.replace({"material": names}).rename(columns={"material": "Zoki"}))
    assert cohort.material_column == "Zoki"
    assert_same(cohort, cohort_of(LONG))


@pytest.mark.parametrize("has_names", [True, False])
def test_remarks_are_left_out_and_a_property_of_a_few_materials_is_not(has_names):
    number = LONG["material"].factorize()[0]
    frame = LONG.copy()
    frame.insert(1, "coat", pd.Series(np.where(number % 2, "silk", "wax")).where(number < 12))
    frame.insert(1, "Zoki", pd.Series(np.where(number % 2, "torn", "thin")).where(ANIMAL == 1))
    cohort = cohort_of(frame if has_names else frame.drop(columns="material"))
    assert list(cohort.X) == ["coat", *PREDICTORS]


@pytest.mark.parametrize("file", ["numbered_results", "sample_and_material", "remarks"])
def test_sheets_that_were_misread(shared, file):
    cohort = cohort_of(pd.read_csv(shared / "questions" / f"bone_{file}.csv"))
    assert (len(cohort.y), len(cohort.materials), len(cohort.replicates)) == (139, 30, 34)
    assert cohort.X.shape[1] == 7
    assert "HA-1000" in cohort.materials


def test_zeros_after_a_decimal_mark_tell_materials_apart():
    names = {"M1": "Mg0.05-TCP", "M2": "Mg0.5-TCP"}
    first, second = LONG["material"].unique()[:2]
    frame = LONG.replace({"material": {first: names["M1"], second: names["M2"]}})
    materials = cohort_of(frame).materials
    assert len(materials) == LONG["material"].nunique()
    for name in names.values():
        for written in (name, name.replace(".", "_"), name.replace(".", ",")):
            assert Matcher(materials).fitting(f"{written} FTIR.csv") == [name]
