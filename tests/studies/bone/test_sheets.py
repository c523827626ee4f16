import numpy as np
import pandas as pd
import pytest

from core.data import read_table
from core.studies.bone.example import example
from core.studies.bone.study import Settings, default_outcome, prepare
from tests.helpers import table_of

RATE, TIME = "bone formation rate (%)", "implantation time (weeks)"
LONG = example().drop(columns="source")
PREDICTORS = list(LONG.columns[1:-1])
ANIMAL = LONG.groupby("material").cumcount()
RATES = LONG.groupby("material")[RATE]


def cohort_of(table, outcome=None):
    table = table_of(table) if isinstance(table, pd.DataFrame) else table
    return prepare(table, Settings(outcome=outcome or default_outcome(table)))


def wide(names):
    frame = LONG.assign(animal=ANIMAL).pivot(
        index=["material", *PREDICTORS], columns="animal", values=RATE
    )
    return frame.set_axis(names, axis="columns")


def first_row_only(columns):
    return LONG.assign(**{name: LONG[name].where(ANIMAL == 0) for name in columns})


def one_blank(frame):
    frame = frame.copy()
    frame.loc[ANIMAL.idxmax(), "relative density (%)"] = np.nan
    return frame


LETTERED = wide([f"Rabbit {letter}" for letter in "ABCDEF"])
SHEETS = {
    "first row only": first_row_only(PREDICTORS),
    "name on the first row too": first_row_only(["material", *PREDICTORS]),
    "no names, first row only": first_row_only(PREDICTORS).drop(columns="material"),
    "one blank": one_blank(LONG),
    "one blank, no names": one_blank(LONG).drop(columns="material"),
    "animal letters": LONG.assign(Animal=ANIMAL.map("ABCDEF".__getitem__)),
    "running number": LONG.assign(**{"Rabbit no.": LONG.index // 2 + 101}),
    "replicate": LONG.assign(Replicate=ANIMAL + 1),
    "summaries by name": LONG.assign(Average=RATES.transform("mean"), SEM=RATES.transform("sem")),
    "summaries by value": LONG.assign(
        Mittelwert=RATES.transform("mean").round(1).where(ANIMAL == 0), n=RATES.transform("count")
    ),
    "lettered": LETTERED.reset_index(),
    "lettered with summaries": LETTERED.assign(
        moyenne=LETTERED.mean(axis=1).round(2), SD=LETTERED.std(axis=1), top=LETTERED.max(axis=1)
    ).reset_index(),
    "roman": wide([f"BFR {n} (%)" for n in ["I", "II", "III", "IV", "V", "VI"]]).reset_index(),
}


@pytest.mark.parametrize("layout", SHEETS)
def test_one_experiment_however_it_is_laid_out(layout):
    found, clean = cohort_of(SHEETS[layout]).replicates, cohort_of(LONG).replicates
    assert list(found.X) == PREDICTORS
    assert np.array_equal(found.design, clean.design)
    assert np.array_equal(found.draw(5, seed=0), clean.draw(5, seed=0))


def test_the_laboratory_sheets_give_the_clean_rectangles(shared):
    clean = cohort_of(read_table((shared / "bone/clean.csv").read_bytes())).replicates
    sheets = sorted(shared.glob("bone/*.xlsx"))
    assert len(sheets) >= 5
    for sheet in sheets:
        cohort = cohort_of(read_table(sheet.read_bytes()))
        measurements = 100 if sheet.stem == "blank_in_one_row" else 101  # a result is blank too
        assert (len(cohort.replicates), *cohort.X.shape) == (38, measurements, 5), sheet.name
        assert np.array_equal(cohort.replicates.design, clean.design, equal_nan=True)
        assert cohort.terms["Species"] == "species"


def test_a_mean_as_the_outcome_is_not_predicted_from_its_own_animals():
    frame = LETTERED.assign(Mean=LETTERED.mean(axis=1).round(2), SD=LETTERED.std(axis=1))
    assert list(cohort_of(frame.reset_index(), "Mean").X) == PREDICTORS
    only_summaries = cohort_of(frame[["Mean", "SD"]].reset_index())
    assert (only_summaries.y.name, list(only_summaries.X)) == ("Mean", PREDICTORS)


def test_what_only_resembles_a_label_or_a_summary_stays():
    frame = LONG.rename(columns={"species": "Animal", "carbon beads (%)": "Mean pore size (µm)"})
    assert list(cohort_of(frame).X) == list(frame.columns[1:-1])


def test_a_value_is_not_carried_to_another_time_if_it_changes_with_time():
    early = LONG.assign(**{TIME: 4, "resorbed": 10.5 + LONG["carbon beads (%)"]})
    late = early.assign(**{TIME: 12, "resorbed": early["resorbed"] + 7})
    late.loc[late["material"] == "SIM-01", ["resorbed", "relative density (%)"]] = np.nan
    X = cohort_of(pd.concat([early, late])).replicates.X
    assert len(X) == 76
    assert X.isna().sum()[lambda blanks: blanks > 0].to_dict() == {"resorbed": 1}


def test_a_column_that_splits_a_material_is_named():
    notes = cohort_of(LONG.assign(weight=2.5 + ANIMAL / 10)).notes
    assert any("differ in “weight”" in str(note) for note in notes)


def test_a_rule_sees_what_the_first_row_states():
    settings = Settings(outcome=RATE, where=("carbon beads (%) >= 20", "material != SIM-01"))
    clean, sparse = (
        prepare(table_of(frame), settings) for frame in (LONG, SHEETS["name on the first row too"])
    )
    meets = (LONG["carbon beads (%)"] >= 20) & (LONG["material"] != "SIM-01")
    assert clean.y.tolist() == sparse.y.tolist() == LONG[RATE][meets].tolist()
