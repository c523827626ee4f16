"""A model keeps its meaning where a file is now read in another way than it was trained on."""

import io

import numpy as np
import pandas as pd
import pytest

from core.data import ReadOptions
from core.scoring.score import read_cases, score
from core.views.downloads import as_csv_file
from tests.helpers import run

pytestmark = pytest.mark.usefixtures("without_rivals")

HOUR = 3_600_000_000  # microseconds


@pytest.fixture(scope="module")
def visits():
    random = np.random.default_rng(0)
    ill = random.random(100) < 0.5
    hours = random.integers(24, 200, 100) + 60 * ill
    return pd.DataFrame({"wait": hours * HOUR, "hb": random.normal(12, 1, 100), "ill": ill})


@pytest.fixture(scope="module")
def model(visits):
    return run("own", visits, "ill", model="logistic").to_model("m")


def risks(model, data):
    return score(model, read_cases(model, data, ReadOptions())).frame["p_yes"].tolist()


def test_a_model_of_bare_microseconds_reads_a_parquet_duration(model, visits):
    data = visits.assign(wait=visits["wait"].astype("timedelta64[us]")).to_parquet()
    assert risks(model, data) == pytest.approx(risks(model, as_csv_file(visits)))


def test_the_sheet_that_has_the_models_columns_is_scored(model, visits):
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="xlsxwriter") as book:
        patients = pd.DataFrame({"id": range(20), "age": range(40, 80, 2), "sex": "f"})
        patients.to_excel(book, sheet_name="patients", index=False)
        visits.assign(id=[*range(20)] * 5).to_excel(book, sheet_name="visits", index=False)
    assert risks(model, file.getvalue()) == pytest.approx(risks(model, as_csv_file(visits)))
