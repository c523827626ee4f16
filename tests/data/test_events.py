import numpy as np
import pandas as pd
import pytest

from core.data.events import default_event, named_event, with_event
from core.messages.errors import InputError
from core.outcomes.classes.merging import with_rare_classes_merged
from tests.helpers import cohort_of


def cohort_with(**sizes):
    classes = np.repeat(list(sizes), list(sizes.values()))
    values = np.random.default_rng(0).normal(size=len(classes))
    return cohort_of(pd.DataFrame({"value": values, "class": classes}), "class")


@pytest.mark.parametrize(
    ("ill", "well"),
    [
        ("yes", "no"),
        ("Cad", "Normal"),
        ("Abnormal", "Normal"),
        ("ABNORMAL", "normal"),
        ("appendicitis", "no appendicitis"),
        ("CAD", "noCAD"),
        ("ckd", "notckd"),
        ("disease", "nodisease"),
        ("recurrence-events", "no-recurrence-events"),
        ("1_yes", "0_no"),
        ("tested_positive", "tested_negative"),
        ("sick", "negative"),
        ("not normal", "normal"),
        ("non-survivor", "survivor"),
        ("unstable", "stable"),
        ("uncontrolled", "controlled"),
        ("symptomatic", "asymptomatic"),
        ("malignant", "benign"),
        ("DIE", "LIVE"),
        ("relapse", "disease-free"),
        ("nodular", "none"),
        ("异常", "正常"),
        ("Presence", "Absence"),
        ("Failure", "Success"),
        ("Non-responder", "Responder"),
        ("Low birth weight", "Normal birth weight"),
    ],
)
def test_the_event_sounds_ill_whichever_class_is_commoner_or_first(ill, well):
    for sizes in ({ill: 90, well: 10}, {well: 10, ill: 90}, {well: 90, ill: 10}):
        assert default_event(pd.Series(sizes), "outcome") == ill


@pytest.mark.parametrize("outcome", ["Alive at discharge", "Survival_30d", "survived to 1 year"])
def test_a_good_outcome_may_say_when(outcome):
    assert default_event(pd.Series({"no": 50, "yes": 40}), outcome) == "no"


def test_yes_to_a_good_outcome_is_not_the_event():
    sizes = pd.Series({"no": 50, "yes": 40})
    assert [default_event(sizes, name) for name in ("Survived", "is_healthy", "poor control")] == [
        "no",
        "no",
        "yes",
    ]


def test_otherwise_the_event_is_the_rarer_class():
    assert default_event(pd.Series({"A": 10, "B": 90}), "group") == "A"


def test_the_event_can_be_named_as_the_file_spells_it():
    cohort = cohort_with(Positive=10, Negative=20)
    assert [with_event(cohort, name).outcome.event for name in ("", "Negative", "1")] == [
        "yes",
        "no",
        "yes",
    ]
    with pytest.raises(InputError, match="one of the classes"):
        with_event(cohort, "maybe")


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"a": 20, "b": 2, "c": 2, "d": 1}, {"a": 20, "one of 3 rarer classes": 5}),
        ({"A": 2, "B": 30, "C": 9}, {"B": 30, "A or C": 11}),
        ({"A": 5, "B": 30}, {"A": 5, "B": 30}),
    ],
)
def test_merging_leaves_five_patients_in_every_class(sizes, expected):
    assert with_rare_classes_merged(cohort_with(**sizes)).y.value_counts().to_dict() == expected


@pytest.mark.parametrize(
    ("outcome", "classes", "event"),
    [
        ("30-day survival", ["no", "yes"], "no"),
        ("Event-free at 5 years", ["no", "yes"], "no"),
        ("low_abi", ["no", "yes"], "yes"),
        ("survival status", ["no", "yes"], None),
        ("status", ["1", "2"], None),
        ("diagnosis", ["B", "M"], None),
    ],
)
def test_the_names_tell_the_event_or_else_say_that_they_do_not(outcome, classes, event):
    assert named_event(classes, outcome) == event
