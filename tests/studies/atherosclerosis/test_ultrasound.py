import io

import numpy as np
import pandas as pd
import pytest

from core.data import read_table
from core.messages.errors import InputError
from core.studies.atherosclerosis.cohort import default_outcome, measured
from core.studies.atherosclerosis.study import Settings
from tests.helpers import read


def outcome(table):
    name = default_outcome(table)
    return measured(table, Settings(outcome=name)).table[name].values.cat.codes.tolist()


def test_an_incomplete_ultrasound_is_unknown_whatever_it_shows():
    text = "CIMT (mm),plaque\n1.2,\n0.7,\n,yes\n,no\n1.2,no\n0.7,no\n"
    assert outcome(read(text)) == [-1, -1, -1, -1, 1, 0]


@pytest.mark.parametrize(("given", "first"), [("yes", 1), ("no", 0)])
def test_a_partly_filled_outcome_is_completed_and_never_overruled(given, first):
    text = f"CIMT (mm),plaque,atherosclerosis\n0.7,no,{given}\n1.2,no,\n0.7,yes,\n0.8,no,\n"
    assert outcome(read(text)) == [first, 1, 1, 0]


def test_plaque_as_yes_or_blank_is_asked_about():
    text = "CIMT (mm),plaque\n0.7,yes\n0.8,\n0.6,yes\n"
    with pytest.raises(InputError, match="absent or not assessed"):
        outcome(read(text))
    assert outcome(read(text, blanks="absent")) == [1, 0, 1]
    assert outcome(read(text, blanks="unknown")) == [1, -1, 1]


def test_single_precision_does_not_tip_a_thickness_over_the_limit():
    frame = pd.DataFrame({"CIMT": np.float32([0.09, 0.091, 0.07]), "age": [50, 60, 70]})
    file = io.BytesIO()
    frame.to_stata(file, write_index=False)
    widened = frame.astype(float).to_csv(index=False)
    assert outcome(read_table(file.getvalue())) == outcome(read(widened)) == [0, 1, 0]
