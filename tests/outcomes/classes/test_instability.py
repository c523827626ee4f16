import numpy as np
import pandas as pd
import pytest

from core.execution.runner import Runner
from core.learners.base_rate import BaseRate
from core.outcomes.classes.measures.instability import Instability
from tests.helpers import cohort_of


@pytest.mark.parametrize("rows_each", [1, 4])
def test_the_base_rate_varies_as_a_proportion_of_the_patients_does(rows_each):
    patients = pd.DataFrame({"age": np.arange(200) % 37, "ill": ["no", "no", "no", "yes"] * 50})
    patients["patient_id"] = "P" + patients.index.astype(str)
    cohort = cohort_of(pd.concat([patients] * rows_each), "ill")
    found = Instability.of(BaseRate().fit(cohort.X, cohort.y), cohort, Runner(), refits=200)
    error = np.sqrt(0.25 * 0.75 / 200)
    assert found.mean_changes(1).mean() == pytest.approx(error * np.sqrt(2 / np.pi), rel=0.15)
