import numpy as np
import pytest
from pgmpy.inference import VariableElimination

from core.messages.errors import InputError
from core.networks import inference
from core.networks.estimation import estimate
from core.networks.files import to_pgmpy
from core.networks.inference import average_posterior, marginals
from core.networks.network import Family, Network, markov_blanket
from tests.networks.networks import cases_of


def random_network(seed, nodes=9):
    random = np.random.default_rng(seed)
    n_states = random.integers(2, 4, nodes)
    order = random.permutation(nodes).tolist()
    parents = {
        n: tuple(random.permutation(order[:at])[: random.integers(4)].astype(int).tolist())
        for at, n in enumerate(order)
    }
    codes = random.integers(0, 6, (40, nodes)) % n_states
    codes[random.random(codes.shape) < random.random((40, 1))] = -1
    return estimate(cases_of(codes, n_states), tuple(parents[n] for n in range(nodes))), codes


@pytest.mark.parametrize("seed", range(12))
def test_posteriors_equal_pgmpys(seed):
    network, codes = random_network(seed)
    names, target = network.names, seed % 9
    solver = VariableElimination(to_pgmpy(network))
    for row, found in zip(codes, average_posterior([network], codes, target), strict=True):
        evidence = {
            names[node]: network.states[node][state]
            for node, state in enumerate(row)
            if state >= 0 and node != target
        }
        assert found == pytest.approx(
            solver.query([names[target]], evidence, show_progress=False).values, abs=1e-9
        )


def test_a_table_counts_its_available_rows_plus_one():
    codes = np.array([[0, 1], [0, 1], [0, 0], [1, -1], [-1, 0]])
    network = estimate(cases_of(codes, [2, 2]), ((), (0,)))
    assert network.families[0].table == pytest.approx([4 / 6, 2 / 6])
    assert network.families[1].table == pytest.approx(np.array([[2 / 5, 3 / 5], [1 / 2, 1 / 2]]))
    # P(0 | second = 1) = (2/3 · 3/5) / (2/3 · 3/5 + 1/3 · 1/2)
    assert marginals(network, {1: 1})[0] == pytest.approx([12 / 17, 5 / 17])


def test_markov_blanket():
    assert markov_blanket(((), (0,), (1, 3), (), (2,)), 1) == {0, 2, 3}


def test_a_sum_too_large_to_hold_is_refused(monkeypatch):
    monkeypatch.setattr(inference, "MAX_FACTOR_CELLS", 3)
    network, codes = random_network(0)
    with pytest.raises(InputError, match="too large"):
        average_posterior([network], codes, 0)


def test_impossible_findings_are_refused_with_the_nodes_at_fault():
    copy, coin = np.eye(2), np.full(2, 0.5)
    families = (
        Family(0, (), coin),
        Family(1, (0,), copy),
        Family(2, (0,), copy),
        Family(3, (), coin),
    )
    network = Network(tuple("abcd"), (("no", "yes"),) * 4, families)
    assert marginals(network, {1: 1})[2].tolist() == [0, 1]
    with pytest.raises(InputError, match=r"impossible .* in “b” and “c”[.]"):
        marginals(network, {1: 1, 2: 0, 3: 1})
    with pytest.raises(InputError, match=r"impossible .* in “a” and “b”[.]"):
        marginals(network, {0: 0, 1: 1, 3: 1})


def test_many_findings_do_not_underflow():
    table = np.array([[1e-5, 1 - 1e-5], [1.01e-5, 1 - 1.01e-5]])
    families = (Family(0, (), np.full(2, 0.5)), *(Family(n, (0,), table) for n in range(1, 101)))
    network = Network(tuple(map(str, range(101))), (("a", "b"),) * 101, families)
    [found] = average_posterior([network], np.zeros((1, 101), int), 0)
    assert found[1] / found[0] == pytest.approx(1.01**100)
