import os
from pathlib import Path

import pytest
from hypothesis import settings

from core.pelvic.saved import to_model
from tests.helpers import as_if_real, run

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference values, which is not part of the project."""
    if not SHARED.is_dir():
        reason = "the real data are absent: put the folder `shared` beside the checkout"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return SHARED


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own saved models."""
    monkeypatch.setenv("BEDSIDE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def pelvic_result():
    return run("pelvic", as_if_real("pelvic"))


@pytest.fixture(scope="session")
def pelvic_model(pelvic_result):
    return to_model(pelvic_result, "Pelvic test")
