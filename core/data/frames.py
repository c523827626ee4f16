"""Getting at a frame's columns quickly."""

from typing import Any

import numpy as np
import pandas as pd


def column_arrays(X: pd.DataFrame) -> dict[str, Any]:
    """Each column as an array or a ``Categorical``, to be read and never written.

    For a form's single row, the Series of ``X[name]`` cost more than the model does.
    """
    # The library has no public view of its arrays. A test holds this to ``X[name]``.
    return dict(zip(np.asarray(X.columns), X._iter_column_arrays(), strict=True))


def known_in(row: pd.DataFrame) -> dict[str, Any]:
    """The values of a frame's first row that are not blank."""
    values = ((name, column[0]) for name, column in column_arrays(row).items())
    return {name: value for name, value in values if not pd.isna(value)}
