import numpy as np
import pandas as pd
import pytest

from core.data.follow_up import COMPETING, EVENT, follow_up
from core.learners.survival.catalogue import LEARNERS


@pytest.mark.parametrize("model", LEARNERS)
@pytest.mark.parametrize(("scarce", "common"), [(COMPETING, EVENT), (EVENT, COMPETING)])
def test_a_cause_that_some_inner_fold_lacks_is_still_learned(model, scarce, common):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(150, 2)), columns=["a", "b"])
    for seed in range(3):
        time, cause = random.exponential(size=150), common * random.integers(2, size=150)
        time[:2], cause[:2] = (0.2, 0.4), scarce
        fitted = LEARNERS[model](random_state=seed).fit(X, follow_up(time, cause))
        risks = fitted.model_.predict(X)[:, 1]
        assert ((risks > 0) & (risks < 1)).all()
