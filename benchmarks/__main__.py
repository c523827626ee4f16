"""``make bench``, or ``make bench ARGS="k2 intake"`` for some."""

import sys
from importlib import import_module
from time import perf_counter

NAMES = (
    "waiting",
    "studies",
    "interfaces",
    "intake",
    "joins",
    "exploring",
    "k2",
    "bone",
    "blood",
    "atherosclerosis",
    "form",
    "server",
    "quality",
    "panel",
    "nearly_empty",
    "intervals",
    "ranges",
    "imputation",
    "survival",
    "numbers",
    "crowd",
    "learners",
)

if __name__ == "__main__":
    for name in sys.argv[1:] or NAMES:
        print(f"\n{name}", flush=True)
        started = perf_counter()
        import_module(f"benchmarks.{name}").main()
        print(f"  ({perf_counter() - started:.0f} s)")
