"""Timing, peak memory, and the printed line."""

import multiprocessing
import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

SHARED = Path(__file__).resolve().parents[2] / "shared"


def seconds(*calls: Callable[[], object], repeats: int = 5) -> list[float]:
    """Each call's median time. They take turns, so that a busy moment hits all alike."""
    times = np.zeros((repeats, len(calls)))
    for repeat, at in np.ndindex(times.shape):
        started = perf_counter()
        calls[at]()
        times[repeat, at] = perf_counter() - started
    return list(np.median(times, axis=0))


def in_a_new_process(call: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(call, *arguments).result()


def peak_megabytes() -> float:
    """Of this process so far. Linux only."""
    return int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def report(
    what: str,
    value: float,
    unit: str,
    *,
    least: float = -np.inf,
    most: float = np.inf,
    detail: str = "",
) -> None:
    ends = [f"{sign} {end:g}" for sign, end in (("≥", least), ("≤", most)) if np.isfinite(end)]
    target = ", ".join(ends)
    verdict = "" if not target else "met" if least <= value <= most else "MISSED"
    print(f"  {what:<64}{value:>9.4g} {unit:<3} {target:<16}{verdict:<7}{detail}", flush=True)
