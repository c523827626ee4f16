"""An expert's network on a table."""

import numpy as np
import pandas as pd
import pytest

from core.evaluation.held_out import LINEAR, MODEL
from core.learners.bayesian.classifiers import SingleNetworkClassifier
from core.learners.bayesian.expert import Expert
from core.learners.bayesian.model import NetworksModel
from core.messages.errors import InputError
from core.networks.files import write_network
from core.networks.network import Family, Network
from core.studies.pelvic import study
from core.studies.run import sections_of
from tests.helpers import run, table_of

NETWORK = Network(
    ("Flu", "Fever", "Age", "Virus", "Cough"),
    (("TRUE", "FALSE"), ("present", "absent"), ("ge_65", "lt_65"), ("high", "low"), ("wet", "dry")),
    (
        Family(0, (2,), np.array([[0.5, 0.5], [0.2, 0.8]])),
        Family(1, (0,), np.array([[0.9, 0.1], [0.2, 0.8]])),
        Family(2, (), np.array([0.3, 0.7])),
        Family(3, (0,), np.array([[1, 0], [0, 1.0]])),
        Family(4, (3,), np.array([[0.6, 0.4], [0.1, 0.9]])),
    ),
)


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    flu = random.random(200) < 0.4
    return pd.DataFrame(
        {
            "fever": np.where(flu ^ (random.random(200) < 0.15), "yes", "no"),
            "age": random.integers(20, 90, 200),
            "cough": random.choice(["dry", "wet"], 200),
            "town": random.choice(["north", "south"], 200),
            "flu": np.where(flu, "yes", "no"),
        }
    )


def fitted(frame, weight=None, network=NETWORK):
    learner = SingleNetworkClassifier(expert=Expert(network, weight))
    return learner.fit(frame.drop(columns="flu"), frame["flu"])


def test_as_given_it_is_bayes_rule_whatever_the_spelling_and_order_of_states(frame):
    patient = pd.DataFrame({"fever": ["yes"], "age": [64], "cough": ["wet"], "town": ["north"]})
    ill, well = 0.2 * 0.9 * 0.6, 0.8 * 0.2 * 0.1
    assert fitted(frame).predict_proba(patient)[0, 1] == pytest.approx(ill / (ill + well))


def test_the_expert_counts_as_so_many_patients(frame):
    model = fitted(frame, 10).model_
    [network] = NetworksModel.model_validate_json(model.model_dump_json()).networks
    ill = frame[frame["flu"] == "yes"]
    expected = ((ill["fever"] == "yes").sum() + 10 * 0.9) / (len(ill) + 10)
    assert network.families[0].table[1, 1] == pytest.approx(expected)
    assert network.families[network.names.index("Virus")].table.tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"cough": "barking"}, "has the level “barking”"),
        ({"cough": np.arange(200.0)}, "holds numbers that do not fit"),
    ],
)
def test_a_column_that_does_not_fit_its_node_is_refused(frame, change, cause):
    with pytest.raises(InputError, match=cause):
        fitted(frame.assign(**change))


def test_patients_whom_it_holds_impossible_are_named_by_column(frame):
    never = NETWORK.with_table(1, np.array([[0, 1.0], [0, 1]]))
    with pytest.raises(InputError, match=r"rows are impossible .* in “fever”[.]"):
        fitted(frame, network=never).predict_proba(frame.drop(columns="flu"))


def test_experts_who_differ_in_one_cell_do_not_share_their_fits():
    other = NETWORK.with_table(2, np.array([0.3 + 1e-10, 0.7 - 1e-10]))
    assert repr(Expert(NETWORK, None)) != repr(Expert(other, None))


@pytest.mark.slow
def test_it_is_tested_like_any_model_with_its_edited_tables(frame):
    files = {"flu.xml": write_network(NETWORK, "xml", simulated=False).encode()}
    edits = {"Fever": (0.85, 0.15, 0.15, 0.85)}
    result = run("pelvic", frame, "flu", attachments=files, expert_tables=edits, networks=2)
    assert result.held_out.labels[MODEL] == "The expert's network"
    assert {LINEAR, "averaged"} <= set(result.held_out.labels)
    assert list(result.cohort.X) == ["fever", "age", "cough"]
    assert result.network.families[0].table[1] == pytest.approx([0.15, 0.85])
    assert ("Virus", "cough") in [(a["from"], a["to"]) for a in result.summary()["network"]["arcs"]]
    assert "“Fever” were edited" in " ".join(sections_of(result).methods())


def test_a_study_reopened_without_the_file_asks_for_it(frame):
    settings = study.Settings(outcome="flu", model="network", expert_file="flu.xml")
    with pytest.raises(InputError, match="Open it again"):
        study.prepare(table_of(frame), settings)
