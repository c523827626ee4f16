import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from types import SimpleNamespace

import pytest

from core.execution.imports import import_in_turn
from tests.serving import ROOT

# As in scikit-learn, either module can be imported first, and each then needs the other.
MODULE = "import meeting\nmeeting.wait()\nimport {other}\nWHOLE = True\n"
EVERY_PAGES_IMPORTS = """
import importlib, pkgutil, sys
import dashboard, core.ui
from core.server.libraries import await_libraries

def libraries():
    own = {"core", *sys.stdlib_module_names}
    return {name for name in sys.modules if name.partition(".")[0] not in own}

assert "sklearn" not in sys.modules
await_libraries()
loaded = libraries()
for module in pkgutil.walk_packages(core.ui.__path__, "core.ui."):
    importlib.import_module(module.name)
assert libraries() == loaded, libraries() - loaded
"""


@pytest.mark.parametrize(("load", "is_safe"), [(import_in_turn, True), (import_module, False)])
def test_two_threads_are_never_inside_one_library(tmp_path, monkeypatch, load, is_safe):
    names = [f"{load.__name__}_{side}" for side in ("left", "right")]
    for name, other in (names, names[::-1]):
        (tmp_path / f"{name}.py").write_text(MODULE.format(other=other))
    monkeypatch.syspath_prepend(tmp_path)
    inside, both = set(), threading.Event()

    def wait():
        inside.add(threading.get_ident())
        if len(inside) == 2:
            both.set()
        both.wait(0.3 if is_safe else 60)

    monkeypatch.setitem(sys.modules, "meeting", SimpleNamespace(wait=wait))
    with ThreadPoolExecutor(2) as threads:
        assert all(module.WHOLE for module in list(threads.map(load, names)))
    assert both.is_set() != is_safe


def test_no_page_loads_a_library_out_of_turn():
    done = subprocess.run(
        [sys.executable, "-c", EVERY_PAGES_IMPORTS], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_the_home_page_does_not_wait_for_the_numerical_libraries():
    script = "import sys, dashboard; print({'sklearn', 'scipy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
