"""How often each learner's 90% range holds the true probability, with 172 patients."""

from contextlib import closing
from functools import partial

from benchmarks.measuring import report
from core.execution.runner import Runner
from core.execution.workers import workers
from core.learners.catalogue import LEARNERS
from tests.truths import ENTERED, Signs, Steps, Values, coverage

SAMPLES = 20
_FITTING_STEPS = ("combined", "trees")  # no range makes up for a model of the wrong form


def main() -> None:
    learners = {key: learner() for key, learner in LEARNERS.items()}
    learners["penalised, keep=5"] = LEARNERS["penalised"](keep=5)
    tasks = {}
    for key, learner in learners.items():
        populations = [Signs, Values] if learner.takes_many_classes else [Values]
        for population in [*populations, Steps] if key in _FITTING_STEPS else populations:
            what = f"{key}, {population.__name__.lower()}"
            tasks[what] = partial(coverage, learner, population, SAMPLES)
    with closing(workers()) as pool, pool.lease() as (executor, count):
        found = Runner(executor=executor, workers=count).run(list(tasks.values()), "")
    for what, shares in zip(tasks, found, strict=True):
        for entered, share in zip(ENTERED, shares, strict=True):
            report(f"{what}, {entered or 'all'} entered", 100 * share, "%", least=80, most=97)
