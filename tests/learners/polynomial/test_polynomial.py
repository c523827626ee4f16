import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict, cross_val_score
from sklearn.preprocessing import PolynomialFeatures

from core.learners.polynomial import least_squares
from core.learners.polynomial.classifiers import (
    ExactPolynomial,
    RecurrentPolynomial,
    TunedPolynomial,
    choose,
)
from core.learners.polynomial.monomials import expand, kernels, n_terms
from core.learners.polynomial.ridge import RidgePath, highest_degree, rows_by_patient
from core.studies.blood.structure import class_structure


def problem(rows, variables, classes=3):
    random = np.random.default_rng(0)
    return random.random((rows, variables)), np.eye(classes)[random.integers(classes, size=rows)]


def test_the_papers_numbers_of_terms():
    assert [n_terms(8, degree) for degree in (4, 5, 6)] == [495, 1287, 3003]


@given(st.integers(0, 2**30), st.integers(1, 8), st.integers(1, 6))
def test_expansion_and_kernel_equal_scikit_learns_expansion(seed, variables, degree):
    Z = np.random.default_rng(seed).uniform(-1, 1, (7, variables))
    terms = PolynomialFeatures(degree).fit_transform(Z)
    assert np.allclose(expand(Z, degree), terms)
    assert np.allclose(kernels(Z[:3], Z, degree)[-1], terms[:3] @ terms.T)


@pytest.mark.parametrize("by_kernel", [True, False])
@pytest.mark.parametrize("degree", [2, 5])
@pytest.mark.parametrize(
    "groups", [np.arange(30), np.arange(30) ** 2 // 60], ids=["rows", "patients"]
)
def test_the_closed_form_equals_refitting(by_kernel, degree, groups):
    Z, Y = problem(30, 3)
    terms, path = (
        PolynomialFeatures(degree).fit_transform(Z),
        RidgePath(Z, Y, degree, kernels(Z, Z, degree)[-1] if by_kernel else None),
    )
    for penalty, residuals in zip(
        [0.001, 10], path.held_out_residuals([0.001, 10], rows_by_patient(groups)), strict=True
    ):
        assert Y - residuals == pytest.approx(
            cross_val_predict(Ridge(penalty), terms, Y, groups=groups, cv=LeaveOneGroupOut()),
            abs=1e-7,
        )
        assert terms @ path.coefficients(penalty) == pytest.approx(
            Ridge(penalty).fit(terms, Y).predict(terms), abs=1e-7
        )


def test_the_exact_solution_has_least_norm_also_when_compressed():
    Z, Y = problem(119, 8)
    terms = expand(Z, 6)
    expected = terms[100:] @ np.linalg.pinv(terms[:100]) @ Y[:100]
    for basis in (terms, least_squares.compressed(terms)):
        assert basis[100:] @ least_squares.exact(basis[:100], Y[:100]) == pytest.approx(
            expected, abs=1e-7
        )


@pytest.mark.parametrize(("gain", "degree"), [(0.002, 3), (0.003, 6), (-0.01, 1)])
def test_the_search_goes_on_while_two_degrees_gain_half_a_per_cent(monkeypatch, gain, degree):
    def residuals(path, penalties, _):
        return np.full((len(penalties), 1, 1), (1 - gain) ** (path.degree / 2))

    monkeypatch.setattr(RidgePath, "held_out_residuals", residuals)
    assert choose(*problem(200, 2), range(1, 7), patience=2).degree == degree


def test_the_recurrent_procedure_approaches_the_exact_solution():
    Z, Y = problem(80, 3)
    terms = expand(Z, 2)
    gaps = [
        np.abs(
            terms
            @ (
                least_squares.recurrent(terms, Y, passes=n, seed=0)[0]
                - least_squares.exact(terms, Y)
            )
        ).max()
        for n in (5, 50, 1000)
    ]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[-1] < 0.02


@pytest.mark.parametrize(("rows", "degree", "passes"), [(70, 2, 4), (40, 5, 4), (70, 6, 1)])
def test_the_recurrent_procedure_equals_corrections_made_a_row_at_a_time(rows, degree, passes):
    Z, Y = problem(rows, 3)
    terms, random = expand(Z, degree), np.random.default_rng(3)
    directions = terms / (terms**2).mean(axis=0)
    sizes = (terms * directions).sum(axis=1)
    weights = np.zeros((terms.shape[1], Y.shape[1]))
    for done in range(passes):
        for row in random.permutation(rows):
            step = min((1 - done / passes) ** 3 / np.median(sizes), 1 / sizes[row])
            weights += step * np.outer(directions[row], Y[row] - terms[row] @ weights)
    found, errors = least_squares.recurrent(terms, Y, passes=passes, seed=3)
    assert found == pytest.approx(weights, abs=1e-10)
    assert errors[-1] == pytest.approx(np.sqrt(np.mean((Y - terms @ weights) ** 2)))


def test_the_recurrent_procedure_does_not_diverge_at_the_papers_size():
    Z, Y = problem(119, 8, 4)
    _, errors = least_squares.recurrent(expand(Z**3, 6), Y, passes=100, seed=0)
    assert max(errors) < 1
    assert errors[-1] < errors[0] / 2


def test_distances_by_hand():
    # The centre is (3, 4). Its own rows lie 5, 0 and 5 from it, and the others 3 and 10.
    found = class_structure(np.array([[0, 0], [3, 4], [6, 8.0]]), np.array([[0, 4], [9, 12.0]]))
    assert found.distances["own–own"] == pytest.approx((5, 20 / 3, 10))
    assert found.distances["own–other"] == pytest.approx(
        (3, (4 + 3 + 52**0.5 + 15 + 10 + 5) / 6, 15)
    )
    assert found.distances["centre–own"] == pytest.approx((0, 10 / 3, 5))
    assert found.distances["centre–other"] == pytest.approx((3, 6.5, 10))
    assert found.own.tolist() == [1, 0, 0, 0, 2, 0, 0, 0, 0, 0]
    assert found.other.tolist() == [0, 0, 1, 0, 0, 0, 0, 0, 0, 1]


def test_a_degree_that_cannot_fit_in_memory_is_capped():
    assert [
        highest_degree(*size) for size in [(119, 8), (20_000, 8), (200_000, 8), (500, 100)]
    ] == [6, 6, 3, 2]


@pytest.mark.parametrize(
    "model",
    [TunedPolynomial(), ExactPolynomial(degree=2), RecurrentPolynomial(degree=2)],
)
def test_classifiers_learn_a_ring_with_scikit_learns_tools(model):
    X = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    assert cross_val_score(model, X, (X**2).sum(axis=1) < 0.6, cv=3).mean() > 0.85


@pytest.mark.parametrize("model", [TunedPolynomial(degree=3), ExactPolynomial(degree=3)])
def test_a_blank_is_averaged_over(model):
    """With b unknown, P(a + b + noise > 1) is a normal tail. Taking b as 0 is out by 0.25."""
    a, b, noise = np.random.default_rng(0).normal(size=(3, 2000))
    model.fit(np.column_stack([a, b]), a + b + 0.3 * noise > 1)
    known = np.linspace(-1.5, 2, 8)
    found = model.predict_proba(np.column_stack([known, np.full(8, np.nan)]))[:, 1]
    assert found == pytest.approx(norm.cdf((known - 1) / np.hypot(1, 0.3)), abs=0.07)


def test_a_row_of_blanks_gets_the_class_shares_of_a_skewed_table():
    random = np.random.default_rng(0)
    is_ill = random.random(600) < 0.15
    X = np.exp(random.normal(size=(600, 4)) * 0.5 + 1.5 * is_ill[:, None])
    model = TunedPolynomial(degree=3, scalings=("range",)).fit(X, is_ill)
    [[_, risk]] = model.predict_proba(np.full((1, 4), np.nan))
    assert risk == pytest.approx(is_ill.mean(), abs=0.02)
