"""The garbage collector's pace, in processes that only compute."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """At Python's usual pace, going over the libraries' objects takes a second of a short job."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)  # or it goes over them all several times more, as the process ends
