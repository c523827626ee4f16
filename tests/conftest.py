import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from core.execution.garbage import collect_garbage_rarely
from tests.helpers import as_if_real, keep_rivals, run

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
collect_garbage_rarely()

# A server or command that a test starts gets one worker, since each spends seconds on imports.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"
# Container images often forbid this, and each of those processes would compile Bedside afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
if "PYTEST_XDIST_WORKER" in os.environ and hasattr(os, "nice"):
    os.nice(19)  # as low as a server's workers, which would starve beside the other test processes


def require(is_there, reason):
    """Skip for want of something, except in CI, which must have it."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference values, which is not part of the project."""
    require(
        SHARED.is_dir(), "the real data are absent: put the folder `shared` beside the checkout"
    )
    return SHARED


@pytest.fixture(scope="session")
def needs():
    return lambda program: require(shutil.which(program), f"{program} is not installed")


@pytest.fixture(scope="session", autouse=True)
def _one_thread():
    """The test processes already fill the cores."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own saved models."""
    monkeypatch.setenv("BEDSIDE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="module")
def without_rivals():
    """For files about what comes after a run. Their model and its yardsticks are as ever, but
    the other models that a study compares it with, which take most of the time, are not fitted."""
    with pytest.MonkeyPatch.context() as patch:
        for study in ("own", "atherosclerosis"):
            keep_rivals(patch, study)
        yield


@pytest.fixture
def one_split(monkeypatch):
    """For tests that do not judge the model. A small table is split once, as a large one is."""
    monkeypatch.setattr("core.evaluation.splits.repeats_for", lambda rows: 1)


@pytest.fixture(scope="session")
def pelvic_result():
    return run("pelvic", as_if_real("pelvic"))


@pytest.fixture(scope="session")
def pelvic_model(pelvic_result):
    return pelvic_result.to_model("Pelvic test")
