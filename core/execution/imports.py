"""Late imports, one thread at a time.

Python locks each module by itself. Two threads that enter a large library at different modules can
each hold what the other needs, and one then fails or gets a module that is half made.
"""

import threading
from functools import cache
from importlib import import_module
from types import ModuleType

_TURN = threading.RLock()


@cache  # so that nobody waits for a module that is ready
def import_in_turn(name: str) -> ModuleType:
    with _TURN:
        return import_module(name)
