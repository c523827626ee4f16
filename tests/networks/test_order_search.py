from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pyagrum
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import gammaln

from benchmarks.networks import cases_in, found_arcs, link_f1, sample, weak_network
from core.messages.errors import InputError
from core.networks.k2 import count_family
from core.networks.kernel import Scorer
from core.networks.knowledge import Knowledge
from core.networks.network import arcs_of, graph_of
from core.networks.order_search import search_orders
from tests.networks.networks import cases_of


def related(seed, rows=200, nodes=7, blank=0.0):
    random = np.random.default_rng(seed)
    n_states = random.integers(2, 4, nodes)
    codes = random.integers(0, 6, (rows, nodes))
    for node in range(1, nodes):
        copies = random.random(rows) < 0.7
        codes[copies, node] = codes[copies, random.integers(node)]
    codes %= n_states
    codes[random.random(codes.shape) < blank] = -1
    return codes, n_states.tolist()


@pytest.mark.parametrize(("rows", "size"), [(60, 1), (60, 8), (4000, 1), (4000, 16)])
def test_gains_are_bdeus_on_the_rows_where_all_are_known(rows, size):
    codes, n_states = related(0, rows, 5, blank=0.1)

    def bdeu(counts):
        cell, combination = size / counts.size, size * counts.shape[-1] / counts.size
        cells = gammaln(cell + counts) - gammaln(cell)
        return cells.sum() - (gammaln(combination + counts.sum(-1)) - gammaln(combination)).sum()

    gains = Scorer(codes, n_states).bdeu_gains(0, [1, 2], size)
    for candidate in (3, 4):
        counts = count_family(codes, n_states, [candidate, 1, 2, 0])
        assert gains[candidate] == pytest.approx(bdeu(counts) - bdeu(counts.sum(0)), abs=1e-8)


def cautious_arcs(cases):
    found = search_orders(cases.codes, cases.n_states, Knowledge(), max_parents=3, sample_size=1)
    return [[cases.names[node] for node in arc] for arc in arcs_of(found)]


def mean_f1(search, networks, rows):
    return np.mean(
        [
            link_f1(network, search(cases_in(sample(network, rows, seed))))
            for seed, network in enumerate(networks)
        ]
    )


def test_alarm_is_recovered(shared):
    alarms = [pyagrum.loadBN(str(shared / "data/signs/alarm.bif"))] * 5
    assert mean_f1(found_arcs, alarms, 500) >= max(0.9, mean_f1(cautious_arcs, alarms, 500) - 0.005)


def test_weak_links_among_nodes_of_three_states_are_found():
    networks = [weak_network(11, seed) for seed in range(10)]
    assert mean_f1(cautious_arcs, networks, 300) < 0.5
    assert mean_f1(found_arcs, networks, 300) > 0.7


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.92, 0.08), (0.4, 0.3, 0.3), (0.85, 0.1, 0.05)])
def test_noise_gives_few_arcs_and_no_more_for_choosing_the_sample_size(shares):
    tables = np.random.default_rng(0).choice(len(shares), (20, 172, 19), p=shares)
    noise = [cases_in(pd.DataFrame(codes)) for codes in tables]
    arcs = np.mean([len(found_arcs(cases)) for cases in noise])
    assert arcs <= min(2, np.mean([len(cautious_arcs(cases)) for cases in noise]))


def test_a_shuffle_follows_the_findings_and_keeps_a_patients_rows_together():
    codes = np.column_stack([np.arange(40) // 2, np.arange(40) % 2])
    cases = replace(cases_of(codes, [20, 2]), groups=codes[:, 0])
    rows = np.random.default_rng(0).permutation(40)
    mixed = replace(cases, codes=codes[rows], groups=99 - codes[rows, 0])
    shuffled = cases.shuffled(np.random.default_rng(1))
    assert (shuffled == mixed.shuffled(np.random.default_rng(1))).all()
    assert (shuffled[::2, 0] == shuffled[1::2, 0]).all()
    assert shuffled[::2, 0].tolist() != sorted(shuffled[::2, 0]) == list(range(20))


@given(st.integers(0, 2**30), st.sampled_from([0, 0.3]), st.integers(1, 3))
def test_the_rules_always_hold(seed, blank, max_parents):
    codes, n_states = related(seed, blank=blank)
    a, b, c, d, e, f, g = np.random.default_rng(seed).permutation(7).tolist()
    knowledge = Knowledge(
        first=a, tiers=((b,), (c, d), (e,)), required=((f, c), (d, g)), forbidden=((a, b), (c, d))
    )
    found = search_orders(codes, n_states, knowledge, max_parents=max_parents, sample_size=8)
    arcs = set(arcs_of(found))
    graph = graph_of(7, arcs)
    assert nx.is_directed_acyclic_graph(graph)
    assert set(knowledge.required) <= arcs
    assert not arcs & {*knowledge.forbidden, (c, b), (d, b), (e, b), (e, c), (e, d)}
    assert graph.in_degree(a) == 0
    assert max(degree for _, degree in graph.in_degree) <= max_parents


def test_the_first_node_gives_way_to_tiers_and_required_arcs():
    precedes = Knowledge(first=0, tiers=((1,), (0, 2)), required=((3, 0),)).precedence(5)
    assert np.flatnonzero(precedes[:, 0]).tolist() == [1, 3]
    assert np.flatnonzero(precedes[0]).tolist() == [4]


@pytest.mark.parametrize(
    ("knowledge", "cause"),
    [
        (Knowledge(required=((0, 1), (1, 2), (2, 0))), "cycle"),
        (Knowledge(required=((0, 1),), forbidden=((0, 1),)), "both required and forbidden"),
        (Knowledge(tiers=((0,), (1,)), required=((1, 2), (2, 0))), "earlier tier"),
        (Knowledge(tiers=((0,), (0, 1))), "two tiers"),
    ],
)
def test_rules_that_contradict_each_other_are_refused(knowledge, cause):
    with pytest.raises(InputError, match=cause):
        knowledge.precedence(3)
