from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import CategoricalNB

from core.data import read_table
from core.data.frames import column_arrays
from core.evaluation.held_out import BASE_RATE, LINEAR, MODEL
from core.learners.bayesian.binning import Binning
from core.learners.bayesian.classifiers import (
    AveragedK2Classifier,
    NaiveBayesClassifier,
)
from core.messages.errors import InputError
from core.outcomes.classes.measures.by_class import rows_by_class
from core.outcomes.classes.results.quality import cautions
from core.studies.pelvic import figures, picture
from core.studies.pelvic.example import example, template
from core.studies.pelvic.layout import lay_out
from core.studies.run import sections_of
from core.views.blocks import reported
from core.views.quality import verdict_of
from tests.helpers import against_base_rate, as_if_real, cohort_of, run, shuffled

TUMOURS = "data/signs/primary_tumor_7_sites.csv"


def test_real_table_is_close_to_the_linear_yardstick(shared):
    held_out = run("pelvic", read_table((shared / TUMOURS).read_bytes())).held_out
    losses = {model: held_out.score(model, "log_loss").value for model in held_out.labels}
    assert losses[MODEL] <= 1.07 * losses[LINEAR] <= 1.07 * 1.04
    assert losses[BASE_RATE] == pytest.approx(1.81, abs=0.01)
    assert losses[MODEL] < 0.8 * losses["paper"]


@pytest.mark.slow
def test_shuffled_outcomes_do_not_beat_the_base_rate(shared):
    frame = pd.read_csv(shared / TUMOURS)
    verdicts = [
        verdict_of(
            against_base_rate(
                AveragedK2Classifier(), cohort_of(shuffled(frame, "class", seed), "class")
            )
        )
        for seed in range(20)
    ]
    assert sum("should not be used" not in verdict for verdict in verdicts) <= 2


def test_classes_of_one_patient_give_a_result_and_a_caution(shared):
    result = run(
        "pelvic", read_table((shared / "data/signs/primary_tumor.arff").read_bytes()), networks=5
    )
    assert all(np.isfinite(p).all() for p in result.held_out.predictions.values())
    assert "Too few patients" in cautions(result.held_out)[1].text
    for section in reported(sections_of(result).tabs()):
        for block in section.default_blocks():
            assert "nan" not in str(getattr(block, "frame", "")).lower().split()


def test_too_few_patients():
    with pytest.raises(InputError, match="too few patients"):
        run("pelvic", example().head(8))


def test_a_sign_that_is_constant_among_the_rows_used_is_left_out():
    frame = as_if_real("pelvic").assign(rare=["yes"] + ["no"] * 171)
    frame.loc[0, "Tile type"] = ""
    assert "rare" not in run("pelvic", frame, networks=2).cohort.X


def test_the_papers_pictures_keep_a_sign_that_is_too_rare_for_the_model():
    result = run("pelvic", as_if_real("pelvic").assign(burn=["yes"] + ["no"] * 171), networks=2)
    assert "burn" in result.network.names
    assert "burn" in result.summary()["networks"]["given"]["parents"]
    assert "burn" not in result.to_model("m").to_bytes().decode()


def test_the_example_has_the_papers_shape_and_says_simulated():
    result = run("pelvic", example(), networks=2)
    assert (rows_by_class(result.held_out).tolist(), result.cohort.X.shape) == (
        [9, 118, 45],
        (172, 18),
    )
    assert result.cohort.simulated
    assert "Simulated data" in picture.network_drawing(result)
    assert list(template())[1:-1] == list(result.cohort.X)


def test_the_papers_links_stand_beside_ours_on_a_pelvic_table_only(pelvic_result):
    assert figures.links_table(pelvic_result)["Linked in the paper"][0].startswith(
        "FABER test, lumbar"
    )
    other = as_if_real("pelvic").set_axis(
        ["id", *(f"s{n}" for n in range(18)), "blood group"], axis=1
    )
    assert "Linked in the paper" not in figures.links_table(run("pelvic", other, networks=2))


def test_frequencies_equal_a_crosstab(pelvic_result):
    frame = as_if_real("pelvic").query("`head injury` != '' and `Tile type` == 'C'")
    cell = (
        figures.frequency_table(pelvic_result)
        .set_index("Finding")
        .loc["Head injury", "Tile type: C"]
    )
    assert cell.startswith(f"{(frame['head injury'] == 'yes').sum()} of {len(frame)} ")


def test_naive_bayes_equals_scikit_learns():
    random = np.random.default_rng(0)
    X, y = pd.DataFrame(random.integers(0, 3, (80, 4))), random.integers(0, 3, 80)
    theirs = CategoricalNB(class_prior=(np.bincount(y) + 1) / 83).fit(X, y).predict_proba(X)
    assert NaiveBayesClassifier().fit(X, y).predict_proba(X) == pytest.approx(theirs, abs=1e-12)


def test_bins_are_what_their_labels_say():
    X = pd.DataFrame(
        {
            "age": np.arange(1.0, 91),
            "zeros": [0.0] * 80 + list(range(1, 11)),
            "level": pd.Categorical(["a", "b"] * 45),
        }
    )
    binner = Binning.fit(column_arrays(X), 3)
    assert binner.states["age"] == ("<31", "31 to <61", "≥61")
    assert binner.states["zeros"] == ("<1", "≥1")
    new = pd.DataFrame({"level": ["b", "unseen"], "zeros": [0, 1], "age": [31, np.nan]})
    assert binner.transform(new).tolist() == [[1, 0, 1], [-1, 1, -1]]


@pytest.mark.parametrize("nodes", [1, 19, 37])
def test_arcs_point_down_and_boxes_never_overlap(nodes):
    random = np.random.default_rng(nodes)
    arcs = sorted(
        {
            (int(random.integers(child)) * side, child)
            for child in range(1, nodes)
            for side in (0, 1)
        }
    )
    layout = lay_out(range(nodes), arcs, 0, 160)
    assert all(layout.layer[parent] < layout.layer[child] for parent, child in arcs)
    for a, b in combinations(layout.layer.items(), 2):
        assert a[1] != b[1] or abs(layout.x[a] - layout.x[b]) > 160
    assert layout.width < 300 * max(nodes**0.5, 4)


def test_names_stay_text_in_drawings():
    name = '<script>"&'
    result = run("pelvic", as_if_real("pelvic").rename(columns={"head injury": name}), networks=2)
    for svg in (
        picture.network_drawing(result),
        figures.association_drawing(result),
    ):
        assert name in [node.text for node in ElementTree.fromstring(str(svg)).iter()]
