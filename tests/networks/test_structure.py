"""The drawn network and the averaged ones: their directions, stability and rules."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from core.data import read_table
from core.learners.bayesian.classifiers import AveragedK2Classifier, K2Classifier
from core.learners.classifier import Sample
from core.messages.errors import InputError
from core.networks.directions import settled_arcs
from core.networks.knowledge import Knowledge
from core.networks.network import arcs_of, graph_of
from core.networks.structure import MAX_CELLS, Direction, best_structure
from core.studies.pelvic import picture, study
from core.studies.run import sections_of
from tests.helpers import as_if_real, run, table_of
from tests.networks.networks import cases_of


def colliders(arcs):
    linked = {frozenset(arc) for arc in arcs}
    return {
        (frozenset((a, b)), child)
        for (a, child), (b, other) in combinations(arcs, 2)
        if child == other and frozenset((a, b)) not in linked
    }


@pytest.mark.parametrize("seed", range(40))
def test_settled_arcs_are_those_of_all_equivalent_networks(seed):
    random = np.random.default_rng(seed)
    parents = tuple(tuple(p for p in range(child) if random.random() < 0.7) for child in range(5))
    arcs = arcs_of(parents)
    given = {arc for arc in arcs if random.random() < 0.25}
    shared = set(arcs)
    for turned in product(*([arc] if arc in given else [arc, arc[::-1]] for arc in arcs)):
        if colliders(turned) == colliders(arcs) and nx.is_directed_acyclic_graph(
            graph_of(5, turned)
        ):
            shared &= set(turned)
    assert settled_arcs(parents, given) == shared


def test_a_link_is_told_from_its_direction():
    random = np.random.default_rng(0)
    codes = random.integers(0, 2, (600, 9))
    slips = random.random((600, 9)) < 0.1
    codes[:, 1] = codes[:, 0] ^ slips[:, 1]
    codes[:, 4] = (codes[:, 2] | codes[:, 3]) ^ slips[:, 4]
    codes[:, 5] = codes[:, 8] ^ slips[:, 5]
    knowledge = Knowledge(first=8, required=((6, 7),))
    structure = best_structure(cases_of(codes, [2] * 9), knowledge, max_parents=3, seed=0)
    links = {frozenset((link.parent, link.child)): link for link in structure.links}
    assert {tuple(sorted(ends)): link.direction for ends, link in links.items()} == {
        (0, 1): Direction.UNSETTLED,
        (2, 4): Direction.DATA,
        (3, 4): Direction.DATA,
        (5, 8): Direction.RULE,
        (6, 7): Direction.REQUIRED,
    }
    unsettled = links[frozenset((0, 1))]
    assert (unsettled.stability, links[frozenset((6, 7))].stability) == (1, None)
    assert unsettled.this_way < 0.2


def test_nothing_depends_on_the_order_of_columns_rows_or_levels(shared):
    table = read_table((shared / "data/signs/dermatology.arff").read_bytes())
    cohort = study.prepare(table, study.Settings(outcome=study.default_outcome(table)))
    random = np.random.default_rng(0)
    X = cohort.X.iloc[:, :14].mask(random.random((len(cohort.X), 14)) < 0.1).astype("category")
    y, groups = cohort.y, np.arange(len(X)) // 2
    rows = random.permutation(len(X))
    mixed = X.iloc[rows, ::-1].apply(lambda c: c.cat.reorder_categories(c.cat.categories[::-1]))

    def learned(X, y, groups):
        model = AveragedK2Classifier(networks=8).fit(X, y, groups).model_
        text = pd.DataFrame({name: X[name].cat.rename_categories(str) for name in X})
        sample = Sample(X=text, y=y.cat.codes.to_numpy(), n_classes=6, groups=groups)
        cases = model.binning.cases(sample, list(y.cat.categories))
        structure = best_structure(cases, Knowledge(first=14), max_parents=3, seed=0)
        links = [
            (cases.names[link.parent], cases.names[link.child], link.stability, link.direction)
            for link in structure.links
        ]
        return links, model.predict(text)

    links, chances = learned(X, y, groups)
    mixed_links, mixed_chances = learned(mixed, y.iloc[rows], 1000 - groups[rows])
    assert len(links) > 8
    assert mixed_links == links
    assert mixed_chances == pytest.approx(chances[rows], abs=1e-12)


def test_many_levels_keep_the_tables_small_or_are_refused(monkeypatch):
    codes = np.random.default_rng(0).integers(0, 30, (1000, 21))
    frame = pd.DataFrame(codes).astype(str).astype("category")
    X, y = frame.iloc[:, :20], frame[20]
    model = AveragedK2Classifier(networks=2).fit(X, y).model_
    assert max(len(family.counts) for family in model.families) <= MAX_CELLS
    monkeypatch.setattr("core.learners.bayesian.model._MAX_CELLS", 500)
    with pytest.raises(InputError, match="cells, and the limit is"):
        K2Classifier().fit(X, y)


@pytest.fixture(scope="module")
def ruled():
    return run(
        "pelvic",
        as_if_real("pelvic"),
        networks=3,
        roles={"FABER test": "left out"},
        tiers=[["sacral tenderness"], ["Tile type"]],
        required=[["head injury", "skin abrasion"], ["FABER test", "hip tenderness"]],
        forbidden=[["Tile type", "abdominal tenderness"]],
    )


def test_rules_bind_the_drawn_and_the_averaged_networks(ruled):
    for network in (ruled.network, *ruled.learner.model_.networks):
        names = ruled.network.names
        arcs = {(names[parent], names[child]) for parent, child in arcs_of(network.parents)}
        assert ("head injury", "skin abrasion") in arcs
        assert ("Tile type", "abdominal tenderness") not in arcs
        assert {parent for parent, child in arcs if child == "Tile type"} <= {"sacral tenderness"}
    assert ruled.network.parents[-1] == (ruled.network.names.index("sacral tenderness"),)


def test_a_required_arc_is_marked_and_the_rules_are_in_the_methods(ruled):
    [arc] = [arc for arc in ruled.summary()["network"]["arcs"] if arc["to"] == "skin abrasion"]
    assert (arc["from"], arc["stability"], arc["direction"]) == ("head injury", None, "required")
    assert "head injury → skin abrasion: required" in picture.network_drawing(ruled).lower()
    assert picture.stability_table(ruled)["Direction"][0] == "Required"
    methods = " ".join(sections_of(ruled).methods())
    assert "(1) sacral tenderness; (2) Tile type" in methods
    assert "Required arcs: head injury → skin abrasion." in methods


def test_a_rule_lapses_with_its_column_but_a_misspelt_one_is_refused(ruled):
    assert any("left out: “FABER test”" in str(note) for note in ruled.cohort.notes)
    settings = study.Settings(outcome="Tile type", required=[["head injury", "skn"]])
    with pytest.raises(InputError, match="“skn”, which the table lacks"):
        study.prepare(table_of(as_if_real("pelvic")), settings)
