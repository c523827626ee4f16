"""The paper's two solutions of its least-squares problem, with no penalty."""

import numpy as np
from scipy.linalg import lstsq, solve_triangular
from scipy.linalg.lapack import dgemqrt, dgeqrt, dtrcon

_RANK_TOLERANCE = 1e-13
_CLEARLY_INDEPENDENT = 1e-10  # a reciprocal condition number
_BLOCK = 32


def exact(terms: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """The solution of least norm."""
    rows, columns = terms.shape
    if rows < columns:  # rows that are clearly independent need no pivoting, which is slow
        factored, blocks, _ = dgeqrt(min(_BLOCK, rows), terms.T)
        if dtrcon(factored[:rows])[0] > _CLEARLY_INDEPENDENT:
            in_span = solve_triangular(factored[:rows], Y, trans="T", check_finite=False)
            padded = np.pad(in_span, [(0, columns - rows), (0, 0)])
            return dgemqrt(factored, blocks, padded)[0]
    return lstsq(terms, Y, cond=_RANK_TOLERANCE, lapack_driver="gelsy", check_finite=False)[0]


def compressed(terms: np.ndarray) -> np.ndarray:
    """The rows in a basis of their own span: as many columns as rows, and the same exact fits."""
    rows, columns = terms.shape
    if columns <= rows:
        return terms
    # LAPACK's recursive QR, which on so tall a matrix is twice as fast as ``scipy.linalg.qr``.
    factored, _, _ = dgeqrt(min(_BLOCK, rows), terms.T)
    return np.triu(factored[:rows]).T


def passes_for(rows: int) -> int:
    return int(np.clip(12_000 // rows, 3, 100))


def recurrent(
    terms: np.ndarray, Y: np.ndarray, *, passes: int, seed: int
) -> tuple[np.ndarray, list[float]]:
    """Row-by-row corrections, with no matrix inverse. Also the root-mean-square error of each pass.

    The paper only cites Schürmann for this, so it is our reconstruction. A correction is scaled by
    each monomial's mean square. Its step is never more than would remove the whole of that row's
    error, so it cannot diverge. The step falls with the passes, so that all rows end up with equal
    weight, as least squares gives them.

    A row's correction reaches a later row through their inner product, so the corrections of a
    block of rows, made one after another, are one triangular system.
    """
    mean_squares = np.einsum("ij,ij->j", terms, terms) / len(terms)
    scales = np.divide(1, mean_squares, out=np.zeros_like(mean_squares), where=mean_squares > 0)
    rows = terms * np.sqrt(scales)
    if len(rows) < 2 * passes * _BLOCK:  # or else compressing costs more than the passes gain
        rows = compressed(rows)
    rows = np.ascontiguousarray(rows)
    sizes = np.vecdot(rows, rows)
    corrections, weights, errors = np.zeros(Y.shape), np.zeros((rows.shape[1], Y.shape[1])), []
    random = np.random.default_rng(seed)
    for done in range(passes):
        steps = np.minimum((1 - done / passes) ** 3 / np.median(sizes), 1 / sizes)
        for block in np.split(random.permutation(len(rows)), range(_BLOCK, len(rows), _BLOCK)):
            own = rows[block]
            system = own @ own.T
            np.fill_diagonal(system, 1 / steps[block])
            made = solve_triangular(
                system, Y[block] - own @ weights, lower=True, check_finite=False
            )
            corrections[block] += made
            weights += own.T @ made
        errors.append(float(np.sqrt(np.mean((Y - rows @ weights) ** 2))))
    return scales[:, None] * (terms.T @ corrections), errors
