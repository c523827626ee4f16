import json
from math import lgamma, log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.messages.errors import InputError
from core.networks.k2 import learn_parents, local_score
from core.networks.merits import averaged_merits, merits, ranking
from core.networks.network import arcs_of
from core.networks.strategies import break_cycles, search


@pytest.fixture(scope="module")
def oracle(shared):
    frame = pd.read_csv(shared / "oracle/synthetic_172x19.csv")
    codes = np.column_stack([pd.factorize(frame[name])[0] for name in frame])
    return (
        list(frame),
        codes,
        frame.nunique().tolist(),
        json.loads((shared / "oracle/k2.json").read_text()),
    )


@pytest.mark.parametrize("merit", ["information_gain", "chi_square"])
def test_merits_equal_wekas(oracle, merit):
    names, codes, n_states, expected = oracle
    assert dict(zip(names, merits(codes, n_states, merit), strict=False)) == pytest.approx(
        expected[merit], abs=1e-9
    )


@pytest.mark.parametrize("order", ["given", "information_gain", "chi_square", "class_first"])
def test_parents_and_scores_equal_the_oracles(oracle, order):
    names, codes, n_states, expected = oracle
    expected = expected["k2"][order]
    [parents] = learn_parents(
        codes, n_states, np.array([[names.index(n) for n in expected["order"]]])
    )
    for child, name in enumerate(names):
        assert [names[parent] for parent in parents[child]] == expected["parents"][name]
        assert local_score(codes, n_states, child, parents[child]) == pytest.approx(
            expected["local_scores"][name], abs=1e-9
        )


def test_family_scores_equal_bnlearns(oracle):
    names, codes, n_states, expected = oracle
    for family in expected["family_scores"]:
        parents = [names.index(name) for name in family["parents"]]
        assert local_score(codes, n_states, names.index(family["child"]), parents) == pytest.approx(
            family["k2"], abs=1e-9
        )


def test_unseen_parent_combinations_add_nothing():
    # (0,0): 2!·1·1/4! = 1/12. (1,1): 2!·1/3! = 1/3.
    codes = np.array([[0, 0, 0], [0, 0, 1], [1, 1, 2]])
    assert local_score(codes, [2, 2, 3], 2, [0, 1]) == pytest.approx(log(1 / 36))


def test_the_fourth_strategy_by_hand():
    # x = 00001111, y = 00000111, z alternates.
    # x alone: 4!4!/9! = 1/630. Given y: (4!1!/6!)(3!/4!) = 1/120, a gain of 5.25.
    # y alone: 5!3!/9! = 1/504. Given x: (4!/5!)(1!3!/5!) = 1/100, a gain of 5.04.
    # z alone: 1/630. Given x: (2!2!/5!)² = 1/900. Given y: (3!2!/6!)(1!2!/4!) = 1/720.
    # Adding z: x gives 1/12·1/3·1/2·1/3 = 1/216, y gives 1/3·1/3·1/6·1/3 = 1/162. Neither gains.
    codes = np.array([[0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 0, 0, 1, 1, 1], [0, 1] * 4]).T
    found = search(codes, [2, 2, 2], "all_candidates")
    assert found.parents == ((1,), (0,), ())
    assert found.local_scores == pytest.approx(np.log([1 / 120, 1 / 100, 1 / 630]))
    assert found.acyclic == ((1,), (), ())  # x → y is the cheaper loss


def plain_k2(rows, n_states, order, max_parents):
    """K2 as its paper states it, a row at a time."""

    def score(child, parents, usable):
        groups = {}
        for row in usable:
            groups.setdefault(tuple(row[parents]), []).append(row[child])
        r = n_states[child]
        return sum(
            lgamma(r) - lgamma(len(g) + r) + sum(lgamma(g.count(k) + 1) for k in range(r))
            for g in groups.values()
        )

    found = {}
    for place, child in enumerate(order):
        parents = []
        while len(parents) < max_parents:
            gains = {}
            for candidate in (node for node in order[:place] if node not in parents):
                usable = [row for row in rows if (row[[child, candidate, *parents]] >= 0).all()]
                gains[candidate] = round(
                    score(child, [*parents, candidate], usable) - score(child, parents, usable), 8
                )
            if not gains or max(gains.values()) <= 0:
                break
            parents.append(max(gains, key=gains.get))
        found[child] = tuple(parents)
    return tuple(found[node] for node in sorted(found))


@given(
    st.integers(0, 2**30), st.integers(1, 140), st.sampled_from([0, 0.2, 0.7]), st.integers(1, 4)
)
def test_equals_a_plain_k2_with_blanks_and_subsamples(seed, rows, blank, max_parents):
    random = np.random.default_rng(seed)
    n_states = random.integers(1, 5, 5)
    codes = (random.integers(0, 12, (rows, 1)) + random.integers(0, 2, (rows, 5))) % n_states
    codes[random.random(codes.shape) < blank] = -1
    orders = random.permuted(np.tile(np.arange(5), (2, 1)), axis=1)
    samples = random.random((2, rows)) < 0.7
    expected = [
        plain_k2(codes[s], n_states, o.tolist(), max_parents)
        for o, s in zip(orders, samples, strict=True)
    ]
    assert (
        learn_parents(codes, n_states.tolist(), orders, samples=samples, max_parents=max_parents)
        == expected
    )


def test_equals_a_plain_k2_where_counts_pass_a_byte():
    random = np.random.default_rng(0)
    codes = (random.random((2500, 1)) + random.random((2500, 4)) * 2 > 2).astype(int)
    codes[:300, 1] = -1
    assert learn_parents(codes, [2] * 4, np.arange(4)[None]) == [
        plain_k2(codes, [2] * 4, [0, 1, 2, 3], 18)
    ]


def test_a_sign_that_is_never_known_has_no_merit():
    codes = np.array([[-1, 0, 0], [-1, 1, 1]])
    assert merits(codes, [2, 2, 2], "information_gain") == pytest.approx([0, 1])
    assert merits(codes, [2, 2, 2], "chi_square") == pytest.approx([0, 2])


def test_breaking_cycles_only_drops_arcs(oracle):
    _, codes, n_states, _ = oracle
    found = search(codes, n_states, "all_candidates")
    assert set(arcs_of(found.acyclic)) < set(arcs_of(found.parents))
    assert break_cycles(codes, n_states, found.acyclic) == found.acyclic


def test_tied_merits_keep_column_order():
    sign = np.arange(40) % 2
    codes = np.column_stack([np.zeros(40, int), 1 - sign, sign, sign])
    assert ranking(averaged_merits(codes, [1, 2, 2, 2], "information_gain", seed=0)).tolist() == [
        1,
        2,
        0,
    ]


def test_a_table_too_large_to_hold_is_refused():
    codes = np.random.default_rng(0).integers(0, 30, (50, 6))
    with pytest.raises(InputError, match="too large"):
        learn_parents(codes, [30] * 6, np.arange(6)[None], required=[(n, 4) for n in range(4)])
