import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.helpers import stored_bytes
from tests.serving import ROOT

SLOW_TO_LOAD = {
    *("sklearn", "scipy.stats", "scipy.optimize", "networkx", "pyreadstat"),
    *("streamlit", "matplotlib", "loky", "torch"),
}
PREDICT = """
import sys
from core.cli import main

assert main(["predict", *sys.argv[1:]]) == 0
print(*sys.modules)
"""


def predicted(tmp_path, name, outcome=None):
    """What a new process says of a frozen model's patients, and the modules that it loads."""
    [frozen] = (ROOT / "tests" / "storage").glob(f"{name}.bedside.json*")
    (model := tmp_path / "model.json").write_bytes(stored_bytes(frozen))
    rows = pd.read_csv(ROOT / "tests" / "storage" / f"{name}.csv").sample(
        60, replace=True, random_state=0
    )
    rows.assign(**(outcome or {})).to_csv(table := tmp_path / "table.csv", index=False)
    command = [sys.executable, "-c", PREDICT, model, table]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    return done.stderr, set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("name", ["format_3/number_combined", "format_3/time_combined"])
def test_predicting_loads_no_library_that_only_fitting_needs(tmp_path, name):
    _, loaded = predicted(tmp_path, name)
    assert "pandas" in loaded
    assert not loaded & SLOW_TO_LOAD


def test_nor_does_predicting_classes_and_validating_them(tmp_path):
    told, loaded = predicted(tmp_path, "format_2/combined", {"died": np.resize(["no", "yes"], 60)})
    assert "External validation" in told
    assert not loaded & SLOW_TO_LOAD
