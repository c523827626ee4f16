"""Whose data the real examples are, as scikit-learn's descriptions of them say."""

from enum import StrEnum


class Credit(StrEnum):
    """A table is credited only in these words, so that no other cell can reach a report or form."""

    BREAST_MASSES = (
        "Breast Cancer Wisconsin (Diagnostic), by Wolberg, Street and Mangasarian (1995), from "
        "the UCI Machine Learning Repository through scikit-learn. The ten means of its 30 "
        "features."
    )
    DIABETES = (
        "The diabetes data of Efron, Hastie, Johnstone and Tibshirani (Least Angle Regression, "
        "Annals of Statistics, 2004), through scikit-learn."
    )
