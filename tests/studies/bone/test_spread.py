import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from core.studies.bone.model.replicates import Replicates
from core.studies.bone.model.spread import fit_spread


def test_a_target_just_below_every_residual_is_no_surer_than_so_few_materials_allow():
    random, materials = np.random.default_rng(0), 24
    owner, mean, X = (
        np.arange(materials).repeat(3),
        np.linspace(30, 50, materials),
        np.zeros((materials, 1)),
    )
    values = mean[owner] + random.normal(size=len(owner))
    data = Replicates(X=pd.DataFrame(X), material=np.arange(materials), values=values, owner=owner)
    spread = fit_spread(X, mean, data, (None, None), seed=0)
    zero, one = np.zeros(1), np.ones(1)
    surest = materials / (materials + 1)
    assert spread.chance_above(spread.quantiles[0] - 1e-9, zero, one) == pytest.approx(surest)
    assert spread.chance_above(spread.quantiles[-1] + 1e-9, zero, one) == pytest.approx(1 - surest)
    farther = norm.cdf(norm.ppf(surest) + 1)
    assert spread.chance_above(spread.quantiles[0] - 1, zero, one) == pytest.approx(farther)
