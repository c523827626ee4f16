from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest

from core.learners.catalogue import LEARNERS
from core.learners.fitted import random_turns
from core.learners.paths import PATHS, Paths


def test_sums_along_paths_equal_the_rows_worked_out_one_by_one():
    random = np.random.default_rng(0)
    turns = random_turns(PATHS, 30)[:, random.integers(30, size=70)]  # inputs share their turns
    paths = Paths.between(random.normal(size=(16, 70)), random.normal(size=(1, 70)), turns, 31)
    weights = random.normal(size=(70, 2))
    along = paths.through(lambda rows: rows @ weights[:, 1])
    assert along[:, 0] == pytest.approx(paths.starts @ weights[:, 1])
    assert along[:, -1] == pytest.approx(paths.ends @ weights[:, 1])
    assert paths.sums(weights)[..., 1] == pytest.approx(along)


@pytest.mark.parametrize("key", ["penalised", "additive", "trees", "blend"])
@pytest.mark.parametrize("event", [0, 1])
def test_reasons_are_near_the_shapley_values_of_every_coalition(key, event):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(200, 4)), columns=list("abcd"))
    y = X["a"] * (1 + X["b"]) - X["c"] + random.logistic(size=200) / 2 > 0
    model = LEARNERS[key]().fit(X, y).model_
    row = pd.DataFrame([[1.5, 1, 0.8, -1]], columns=X.columns, dtype=float)
    patient = model.coding.transform(row)

    def worth(players):
        design = np.where(np.isin(range(4), players), patient, model.gaussian.typical)
        return model.of_design(design)[..., event].mean()

    exact = [
        sum(
            (worth([*before, player]) - worth(before)) / (4 * comb(3, size))
            for size in range(4)
            for before in combinations({0, 1, 2, 3} - {player}, size)
        )
        for player in range(4)
    ]
    assert abs(exact[0]) > 0.2
    assert list(model.explain(row, event).effects.values()) == pytest.approx(exact, abs=0.02)
