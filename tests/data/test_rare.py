import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.rare import well_filled, with_rare_values_pooled
from core.messages.errors import InputError
from tests.helpers import cohort_of

ROWS = 60


def pooled(x, **others):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"age": random.normal(60, 9, ROWS).round(1), "x": x, **others}
        | {"died": random.choice(["no", "yes"], ROWS)}
    )
    return with_rare_values_pooled(cohort_of(frame, "died"))


def cells(*runs):
    return [value for value, times in runs for _ in range(times)]


@pytest.mark.parametrize(
    ("runs", "levels"),
    [
        ([("A", 30), ("B", 25), ("C", 5)], {"A": 30, "B": 25, "C": 5}),
        ([("A", 30), ("B", 29), ("C", 1)], {"A": 30, "B or other": 30}),
        ([("A", 30), ("B", 24), ("C", 3), ("D", 3)], {"A": 30, "B": 24, "other": 6}),
        ([("A", 30), ("other", 29), ("C", 1)], {"A": 30, "other": 30}),
        ([("A", 30), ("B", 24), ("other", 3), ("D", 3)], {"A": 30, "B": 24, "other": 6}),
    ],
)
def test_rare_levels_are_pooled(runs, levels):
    cohort = pooled(cells(*runs))
    assert cohort.X["x"].value_counts().to_dict() == levels
    assert cohort.as_recorded["x"].value_counts().to_dict() == dict(runs)


def test_the_note_names_a_rare_level_only_for_whoever_has_the_file():
    [note] = pooled(cells(("A", 30), ("B", 29), ("Annex", 1))).notes
    assert "(“Annex”) count as “B or other”" in str(note)
    assert "Annex" not in note.text


@pytest.mark.parametrize(
    "runs",
    [
        [("no", 56), ("yes", 4)],
        [("yes", 59), ("no", 1)],
        [(0, 57), (2.5, 1), (7, 2)],
        [(37.0, 58), (35.5, 1), (39.1, 1)],
        [(None, 56), (1.5, 1), (2.5, 1), (3.5, 1), (4.5, 1)],
        [(None, 56), ("a", 2), ("b", 2)],
    ],
)
def test_a_column_that_only_marks_a_few_patients_is_left_out(runs):
    cohort = pooled(cells(*runs))
    assert list(cohort.X) == ["age"]
    assert "Left out (under 5 patients have it, or differ from the rest): “x”." in map(
        str, cohort.notes
    )


def test_patients_are_counted_and_not_their_rows():
    patients = [f"P{number:04}" for number in np.repeat(range(20), 3)]
    assert "x" not in pooled(cells(("yes", 12), ("no", 48)), patient_id=patients).X
    assert "x" in pooled(cells(("yes", 15), ("no", 45)), patient_id=patients).X


def test_a_lone_extreme_is_pulled_in_and_a_long_tail_is_not():
    tail = np.random.default_rng(1).lognormal(0, 1, ROWS).round(2)
    assert pooled(tail).X["x"].tolist() == tail.tolist()
    assert pooled([*tail[1:], 25]).X["x"].max() == 25
    assert pooled([*tail[1:], 5000]).X["x"].max() == np.sort(tail[1:])[-4]


def test_a_table_of_nothing_but_rare_findings_is_refused():
    frame = pd.DataFrame({"x": cells(("no", 17), ("yes", 3)), "died": ["no", "yes"] * 10})
    with pytest.raises(InputError, match="fewer than 5 patients differ"):
        with_rare_values_pooled(cohort_of(frame, "died"))


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 30)), min_size=1, max_size=80))
def test_every_bin_that_is_left_has_five_patients(rows):
    values, patients = np.transpose(rows)
    cuts = well_filled([0.5, 1.5, 2.5, 3.5, 4.5, 5.5], values, patients)
    sizes = pd.Series(patients).groupby(np.searchsorted(cuts, values)).nunique()
    assert len(sizes) == len(cuts) + 1
    assert not cuts or sizes.min() >= 5
