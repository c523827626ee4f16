"""What the known columns of a row say about its unknown ones, if all were jointly normal."""

from typing import Self

import numpy as np
from sklearn.covariance import ledoit_wolf


class Gaussian:
    def __init__(self, mean: np.ndarray, covariance: np.ndarray) -> None:
        self.mean, self.covariance = mean, covariance
        self.precision = np.linalg.inv(covariance)

    @classmethod
    def fit(cls, rows: np.ndarray) -> Self:
        """Shrunk, so that columns which add up to another leave it invertible."""
        covariance = ledoit_wolf(rows)[0] + 1e-3 * np.eye(rows.shape[1])
        return cls(rows.mean(axis=0), covariance)

    def fill(self, rows: np.ndarray, direction: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """NaN -> its conditional mean. Also each row's remaining variance along ``direction``."""
        filled, variance = rows.copy(), np.zeros(len(rows))
        direction = np.zeros(rows.shape[1]) if direction is None else direction
        by_pattern: dict[bytes, list[int]] = {}
        unknown = np.isnan(rows)
        for row in np.flatnonzero(unknown.any(axis=1)).tolist():
            by_pattern.setdefault(unknown[row].tobytes(), []).append(row)
        for members in by_pattern.values():
            hidden = unknown[members[0]]
            conditional = np.linalg.inv(self.precision[np.ix_(hidden, hidden)])
            pull = np.nan_to_num(rows[members] - self.mean) @ self.precision[:, hidden]
            filled[np.ix_(members, hidden)] = self.mean[hidden] - pull @ conditional
            variance[members] = direction[hidden] @ conditional @ direction[hidden]
        return filled, variance
