"""A blank says nothing: the one step by which learners get complete rows to train on.

Tests are ordered mostly for the sick, so a model that can tell a filled cell from a recorded one
learns the clinic's habits. An indicator shows it outright. A mean shows it too, as a spike, to
any model that is not linear. So a blank borrows the recorded value of a patient like this one.
The outcome plays no part. A linear model cannot see a spike, and draws would dilute it, so it
takes ``Gaussian.fill`` instead.
"""

import numpy as np

from core.execution.deferred import scipy
from core.learners.gaussian import Gaussian

_DONORS = 10


def borrowed(design: np.ndarray, owners: np.ndarray, gaussian: Gaussian, seed: int) -> np.ndarray:
    """Predictive mean matching: each NaN takes a value recorded in a row like its own.

    ``owners`` has each input's variable, since a category's inputs are blank together.
    """
    random = np.random.default_rng([seed, 1])
    is_blank = np.isnan(design)
    filled = gaussian.draw(design, random)
    for variable in np.unique(owners[is_blank.any(axis=0)]):
        inputs = np.flatnonzero(owners == variable)
        lacking = np.flatnonzero(is_blank[:, inputs[0]])
        donors = np.flatnonzero(~is_blank[:, inputs[0]])
        if not len(donors):
            filled[:, inputs] = 0
            continue
        expected = _from_the_others(filled, inputs, gaussian)
        expected += random.normal(0, 1e-3, expected.shape)  # so that ties share their donors
        ranks = np.arange(1, min(_DONORS, len(donors)) + 1)
        _, nearest = scipy.spatial.KDTree(expected[donors]).query(expected[lacking], ranks)
        chosen = donors[random.permuted(nearest, axis=1)[:, 0]]
        filled[np.ix_(lacking, inputs)] = filled[np.ix_(chosen, inputs)]
    return filled


def _from_the_others(filled: np.ndarray, inputs: np.ndarray, gaussian: Gaussian) -> np.ndarray:
    """(rows, inputs): what each row's other inputs lead one to expect of these."""
    precision = gaussian.precision
    weights = np.linalg.solve(precision[np.ix_(inputs, inputs)], precision[inputs]).T
    return filled[:, inputs] - filled @ weights + gaussian.mean @ weights
