"""K2 and the search over orders beside pyAgrum's searches, on one thread, with the table loaded."""

from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
import pyagrum
from threadpoolctl import threadpool_limits

from benchmarks.measuring import SHARED, in_a_new_process, peak_megabytes, report, seconds
from benchmarks.networks import (
    cases_in,
    found_arcs,
    link_f1,
    random_network,
    sample,
    weak_network,
)
from core.networks.k2 import learn_parents
from core.networks.network import arcs_of
from tests.helpers import run

SAMPLES = 5
PEERS = {"tabu": "useLocalSearchWithTabuList", "MIIC": "useMIIC"}


def peer(frame: pd.DataFrame, method: str, *arguments: object) -> Any:
    learner = pyagrum.BNLearner(frame.astype(str).radd("s"))
    learner.setNumberOfThreads(1)
    getattr(learner, method)(*arguments)
    return learner


def k2_speed(frame: pd.DataFrame) -> None:
    order = np.arange(frame.shape[1])
    cases = cases_in(frame)
    ours = partial(learn_parents, cases.codes, cases.n_states, order[None])
    learner = peer(frame, "useK2", order.tolist())
    learner.useScoreK2()
    learner.useNoPrior()
    arcs = f"{len(arcs_of(ours()[0]))} and {learner.learnDAG().sizeArcs()} arcs"
    own, theirs = seconds(ours, learner.learnDAG, repeats=15)
    report(
        "K2 at {:,} × {}, speed over pyAgrum's".format(*frame.shape),
        theirs / own,
        "×",
        least=3,
        detail=f"{1000 * own:.2f} ms, {1000 * theirs:.2f} ms; {arcs}",
    )


def order_search_speed(network: Any) -> None:
    times = []
    for seed in range(SAMPLES):
        frame = sample(network, 5000, seed)
        ours = partial(found_arcs, cases_in(frame))
        times.append(seconds(ours, peer(frame, PEERS["tabu"]).learnDAG))
    own, theirs = np.mean(times, axis=0)
    report(
        "Order search at 5,000 × 37, speed over pyAgrum's tabu search",
        theirs / own,
        "×",
        least=1,
        detail=f"{1000 * own:.0f} ms, {1000 * theirs:.0f} ms",
    )


def recovery(title: str, networks: list[Any], rows: int, least: float = -np.inf) -> None:
    """One sample from each of ``networks``."""
    scores: dict[str, list[float]] = {name: [] for name in ("ours", *PEERS)}
    for seed, network in enumerate(networks):
        frame = sample(network, rows, seed)
        scores["ours"].append(link_f1(network, found_arcs(cases_in(frame))))
        for name, method in PEERS.items():
            learner = peer(frame, method)
            learner.setMaxTime(3)  # its tabu search can go round for ever
            arcs = [map(learner.nameFromId, arc) for arc in learner.learnDAG().arcs()]
            scores[name].append(link_f1(network, arcs))
    report(
        f"F1 of the links, {title}, {rows:,} rows",
        float(np.mean(scores["ours"])),
        "",
        least=least,
        detail=", ".join(f"{name} {np.mean(scores[name]):.3f}" for name in PEERS),
    )


def arcs_in_noise() -> None:
    tables = np.random.default_rng(0).integers(0, 2, (50, 172, 19))
    arcs = [len(found_arcs(cases_in(pd.DataFrame(each)))) for each in tables]
    report("Arcs in 172 × 19 of noise, mean of 50 tables", float(np.mean(arcs)), "", most=2)


def analyse_large(signs: int, levels: int, classes: int, blank: float) -> tuple[float, float]:
    """Peak megabytes and seconds, for the whole default analysis of 1,000 rows."""
    random = np.random.default_rng(0)
    words = np.array(
        [f"level {chr(97 + level // 26)}{chr(97 + level % 26)}" for level in range(30)]
    )
    frame = pd.DataFrame(random.choice(words[:levels], (1000, signs))).add_prefix("sign ")
    frame = frame.mask(random.random(frame.shape) < blank)
    started = perf_counter()
    run("pelvic", frame.assign(outcome=random.choice(words[:classes], 1000)), "outcome")
    return peak_megabytes(), perf_counter() - started


def memory(signs: int, levels: int, classes: int, blank: float) -> None:
    megabytes, taken = in_a_new_process(analyse_large, signs, levels, classes, blank)
    title = f"{signs} signs of {levels} levels, {classes} classes, {blank:.0%} blanks"
    report(title, megabytes, "MB", most=2000, detail=f"{taken:.0f} s on one core")


def main() -> None:
    pyagrum.setNumberOfThreads(1)
    small = pd.read_csv(SHARED / "oracle/synthetic_172x19.csv", dtype=str)
    alarm = pyagrum.loadBN(str(SHARED / "data/signs/alarm.bif"))
    in_order = [alarm.variable(node).name() for node in alarm.topologicalOrder()]
    others = [random_network(15 + 5 * seed, 2 + seed % 3, seed) for seed in range(1, 11)]
    with threadpool_limits(1):
        k2_speed(small)
        k2_speed(small.sample(1720, replace=True, random_state=0))
        k2_speed(sample(alarm, 20_000, 0)[in_order])
        order_search_speed(alarm)
        recovery("ALARM", [alarm] * SAMPLES, 500, least=0.9)
        recovery("ALARM", [alarm] * SAMPLES, 5000, least=0.92)
        for rows in (500, 5000):
            recovery("ten random networks of 20 to 65 nodes", others, rows)
        recovery("ten of weak links", [weak_network(11, seed) for seed in range(10)], 300)
        arcs_in_noise()
    memory(20, 30, 30, 0)
    memory(120, 30, 30, 0)
    memory(120, 2, 3, 0.3)
