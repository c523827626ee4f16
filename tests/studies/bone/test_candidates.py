import numpy as np
import pytest

from core.data import ReadOptions
from core.scoring.score import read_cases
from core.studies.bone.candidates import NAME, grid_for, rank_candidates, with_file
from core.studies.bone.example import example
from core.views.downloads import as_csv_file
from tests.helpers import run

TIME, DENSITY = "implantation time (weeks)", "relative density (%)"
CANDIDATES = example().drop_duplicates("material").iloc[:3, :-2].reset_index(drop=True)


@pytest.fixture(scope="module")
def model():
    return run("bone", example().drop(columns="material"), sub_datasets=10).to_model("m")


def uploaded(model, frame, grid=None):
    cases = read_cases(model, as_csv_file(frame), ReadOptions())
    return with_file(model, grid_for(model, grid), cases)


def ranked(model, grid, **options):
    return rank_candidates(model, grid, 30, **options).set_index("candidate").sort_index()


def test_the_model_counts_materials_and_not_patients(model):
    assert model.trained_on() == "Trained on 103 measurements of 38 simulated materials."


@pytest.mark.parametrize("heading", ["Material", "recipe"])
@pytest.mark.parametrize("rows", [1, 3])
def test_candidates_keep_their_names(model, heading, rows):
    frame = CANDIDATES.head(rows).rename(columns={"material": heading})
    assert uploaded(model, frame)[NAME].tolist() == frame[heading].tolist()


def test_only_a_blank_condition_is_replaced_and_every_fill_is_told(model):
    frame = CANDIDATES.assign(**{TIME: [4, np.nan, 24], "species": np.nan})
    frame.loc[2, DENSITY] = np.nan
    found = ranked(model, uploaded(model, frame), conditions={TIME: 12, "species": "pig"})
    assert found[TIME].tolist() == [4, 12, 24]
    assert found["note"].tolist() == [
        "species taken as pig",
        f"{TIME} taken as 12; species taken as pig",
        f"species taken as pig; {DENSITY} filled in, which widens the interval",
    ]


def test_a_typo_stays_in_the_grid_until_it_is_corrected(model):
    frame = CANDIDATES.astype(str)
    frame.loc[0, DENSITY], frame.loc[1, "species"] = "5o.1", "pgi"
    grid = uploaded(model, frame)
    found = ranked(model, grid)
    assert found["mean"].isna().tolist() == [True, True, False]
    assert "“5o.1”" in found["note"].iloc[0]
    grid.loc[0, DENSITY] = str(CANDIDATES.loc[0, DENSITY]).replace(".", ",")
    grid.loc[1, "species"] = CANDIDATES.loc[1, "species"]
    assert ranked(model, grid).equals(ranked(model, uploaded(model, CANDIDATES)))


def test_a_second_upload_replaces_only_the_rows_of_its_names(model):
    grid = uploaded(model, CANDIDATES.tail(2).assign(**{TIME: 6}), uploaded(model, CANDIDATES))
    assert grid[TIME].tolist() == [str(CANDIDATES.loc[0, TIME]), "6", "6"]


def test_a_grid_with_nothing_to_rank_says_so(model):
    grid = grid_for(model).reindex([0, 1]).assign(**{NAME: ["empty", None]})
    found = ranked(model, grid, conditions={"species": "pig"})
    assert found["note"].to_dict() == {"empty": "Not scored: there is nothing to predict from"}
