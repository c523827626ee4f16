"""Cells that a laboratory sheet leaves blank because another row of the material has them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.data.frames import number_rows


def names_carried_down(names: pd.Series, properties: pd.DataFrame) -> pd.Series:
    """Where each name is typed once, the rows under it are its own unless they contradict it."""
    if not names.dropna().is_unique or names.isna().sum() < 2:
        return names
    carried = names.ffill()
    first = properties.groupby(carried).transform("first")
    agrees = (properties.isna() | (properties == first)).all(axis="columns")
    return names.fillna(carried.where(agrees))


def recipes(properties: pd.DataFrame) -> np.ndarray:
    """Without names: equal rows are one material, and so is a row that only lacks some cells.

    Such a row must stand beside the other, and fit no second one.
    """
    numbers = number_rows(properties)
    if properties.columns.empty:
        return numbers
    codes = np.column_stack([column.factorize()[0] for _, column in properties.items()])
    is_whole = (codes >= 0).all(axis=1)
    whole = np.unique(codes[is_whole], axis=0)
    own = pd.Series(numbers).where(is_whole)
    row_of = np.unique(numbers, return_index=True)[1]
    for row, above, below in zip(
        np.flatnonzero(~is_whole), own.ffill()[~is_whole], own.bfill()[~is_whole], strict=True
    ):
        known = codes[row] >= 0
        if not known.any():
            beside = [above]
        elif (whole[:, known] == codes[row, known]).all(axis=1).sum() == 1:
            beside = [above, below]
        else:
            continue
        for number in filter(np.isfinite, beside):
            if (codes[row_of[int(number)], known] == codes[row, known]).all():
                numbers[row] = number
    return numbers


def completed(X: pd.DataFrame, material: pd.Series, conditions: Sequence[str]) -> pd.DataFrame:
    """Each blank takes the value that the material's other rows leave no doubt about."""
    X = X.copy()
    gapped = X.columns[X.isna().any()]
    for name in gapped.intersection(conditions):
        X[name] = _filled(X[name], material)
    rectangle = pd.Series(number_rows(X[list(conditions)], material.factorize()[0]), X.index)
    for name in gapped.difference(conditions):
        # What changes with species or time, such as resorption, is not carried across them.
        is_fixed = X[name].groupby(material).nunique().max() <= 1
        X[name] = _filled(X[name], material if is_fixed else rectangle)
    return X


def _filled(values: pd.Series, group: pd.Series) -> pd.Series:
    grouped = values.groupby(group)
    above, below = grouped.ffill(), grouped.bfill()
    is_typed_once = not (values == grouped.shift()).any()  # and meant for the rows under it
    if is_typed_once:
        values = above
    values = values.fillna(above.where(above == below))
    return values.fillna(below.fillna(above).where(grouped.transform("nunique") == 1))
