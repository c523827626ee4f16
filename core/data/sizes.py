"""Numbers that are too large or too small to compute with."""

import numpy as np

from core.data.options import Kind
from core.data.table import Column
from core.messages.wording import quote

LARGEST = 1e30


def absurd_size(column: Column) -> str | None:
    """Why no arithmetic can be trusted on this column, if so."""
    if column.kind is not Kind.NUMBER:
        return None
    sizes = np.abs(column.values.to_numpy())
    largest = np.fmax.reduce(sizes, initial=0)
    if largest == 0 or 1 / LARGEST <= largest <= LARGEST:
        return None
    row = column.values.index[np.argmax(sizes == largest)]
    found = f"{column.values[row]:.3g} in row {row}"
    if largest < 1:
        return (
            f"The values of {quote(column.name)} are too small to compute with: the largest is "
            f"{found}. Rescale the column."
        )
    return (
        f"{quote(column.name)} has {found}, which is too large to compute with. If it means "
        "missing, declare it as a missing code, or else rescale the column."
    )
