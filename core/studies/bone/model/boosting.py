"""scikit-learn's gradient boosting, tree for tree, without the checks around each tree.

On a few dozen rows they take four fifths of its time. The library has no public way to its tree
builder, so a test holds this to ``GradientBoostingRegressor``.
"""

from collections.abc import Callable

import numpy as np
from sklearn.tree._criterion import MSE
from sklearn.tree._splitter import BestSplitter
from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

_LEARNING_RATE = 0.1
_NO_CLASSES = np.ones(1, np.intp)


def boosted(
    X: np.ndarray, y: np.ndarray, *, trees: int, depth: int
) -> Callable[[np.ndarray], np.ndarray]:
    """A function from new rows to their (1 + trees, rows) estimates, after none and each tree."""
    X, (rows, variables) = np.ascontiguousarray(X, np.float32), X.shape
    random = np.random.RandomState(0)  # settles ties between splits
    # The library's defaults: every variable is tried, and a leaf may have one row.
    splitter = BestSplitter(MSE(1, rows), variables, 1, 0, random, None)
    builder = DepthFirstTreeBuilder(splitter, 2, 1, 0, depth, 0)
    start, grown = y.mean(), []
    fitted = np.full((rows, 1), start)
    for _ in range(trees):
        tree = Tree(variables, _NO_CLASSES, 1)
        builder.build(tree, X, y[:, None] - fitted)
        fitted += _LEARNING_RATE * tree.predict(X)
        grown.append(tree)

    def staged(new: np.ndarray) -> np.ndarray:
        new = np.ascontiguousarray(new, np.float32)
        steps = (_LEARNING_RATE * tree.predict(new)[:, 0] for tree in grown)
        return np.cumsum([np.full(len(new), start), *steps], axis=0)

    return staged
