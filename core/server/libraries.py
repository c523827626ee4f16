"""The numerical libraries. They take seconds to load, which the home page does not wait for."""

import threading

from core.execution.deferred import load_ahead
from core.execution.imports import import_in_turn
from core.studies import STUDIES

_MODULES = (
    "core.server.forms",
    "core.views.report.files",
    "core.views.report.html",
    "core.views.runs",
    "core.views.exploring.associations",
    *(f"core.studies.{key}.{part}" for key in STUDIES for part in ("study", "sections", "example")),
)


def start_loading() -> None:
    # Streamlit imports these for any page, whoever's turn it is, so they come before all threads.
    for name in ("pandas", "pyarrow"):
        import_in_turn(name)
    threading.Thread(target=await_libraries, daemon=True).start()


def await_libraries() -> None:
    """A page or a route calls this first. After it, their own imports load no library."""
    for name in _MODULES:
        import_in_turn(name)
    for kind in import_in_turn("core.outcomes").KINDS.values():
        import_in_turn(kind.partition(":")[0])
    load_ahead()
