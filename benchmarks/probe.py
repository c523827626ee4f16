"""One measurement, in whichever tree it is started: this one, or the last release.

    python probe.py MEASURE ARGUMENT...

It prints JSON. The two trees name some modules differently, so it imports them by name.
"""

import json
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from types import ModuleType
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from core.data import ReadOptions, read_table
from core.execution.runner import Cancelled, Runner
from core.execution.workers import workers
from core.studies.report import report_of
from core.studies.run import run_study
from core.studies.specification import Specification
from core.views.report import files

IS_RELEASE = not Path("core/outcomes").is_dir()
_ROWS_TO_WARM_UP = 500


def module(released: str, current: str) -> ModuleType:
    return import_module(f"core.{released if IS_RELEASE else current}")


def load(model: str) -> Any:
    return module("storage.format", "studies.opening").load_model(Path(model).read_bytes())


def timed(call: Callable[[], object]) -> float:
    started = perf_counter()
    call()
    return perf_counter() - started


def form_request(model_file: str, table_file: str) -> float:
    """CPU time for one request with every field filled in."""
    model = load(model_file)
    patient = pd.read_csv(table_file, nrows=100).dropna().iloc[0]
    variables = import_module("core.views.forms.values_form").form_variables(model)
    entries = {str(at): str(patient[v.name]) for at, v in enumerate(variables) if v.name in patient}
    forms = module("views.forms.classifier_form", "studies.form_page")
    respond = forms.respond if IS_RELEASE else forms.answer_to
    times = []
    with threadpool_limits(1):
        for _ in range(15):
            started = process_time()
            answer = respond(model, entries)
            times.append(process_time() - started)
            assert answer.keys() & {"chances", "distribution"}, answer
    return median(times)


def scoring(model_file: str, table_file: str) -> float:
    """Of a file, once a first small one has loaded all that is needed."""
    model, data = load(model_file), Path(table_file).read_bytes()
    read_cases = module("storage.scoring", "scoring.cases").read_cases
    score = module("storage.scoring", "scoring.score").score
    score(model, read_cases(model, _few_rows(data, 5), ReadOptions()))
    return timed(lambda: score(model, read_cases(model, data, ReadOptions())))


def first_result(study: str, table_file: str, settings: str) -> float:
    """From the click on Run, on a page whose workers have started."""
    data = Path(table_file).read_bytes()
    table = read_table(data)

    def stop_at_a_result(partial_result: object) -> None:
        if hasattr(partial_result, "held_out"):
            raise Cancelled

    with _runner() as whole:
        runner = replace(whole, preview=stop_at_a_result)
        # With another seed, this loads in each worker what a page's warming up would.
        with suppress(Cancelled):
            few = read_table(_few_rows(data, _ROWS_TO_WARM_UP))
            run_study(_specification(study, settings, seed=1), "", few, runner)
        started = perf_counter()
        with suppress(Cancelled):
            run_study(_specification(study, settings), "", table, runner)
        return perf_counter() - started


def export(study: str, table_file: str, settings: str, name: str) -> float:
    """After a run, as on a page. ``name`` is that of a function in ``views.report.files``."""
    with _runner() as runner:
        table = read_table(Path(table_file).read_bytes())
        run = run_study(_specification(study, settings), "table.csv", table, runner)
        return timed(lambda: getattr(files, name)(report_of(run), runner))


def bone_paper(table_file: str, outcome: str, sub_datasets: str) -> tuple[float, list[list[int]]]:
    """On one core: the time, and the method that each fold chose for each sub-dataset."""
    study, trying = (import_module(f"core.studies.bone.{name}") for name in ("study", "double_cv"))
    table = read_table(Path(table_file).read_bytes())
    data = study.prepare(table, study.Settings(outcome=outcome)).replicates
    Y, splits = data.draw(int(sub_datasets), seed=0), trying.outer_splits(data, 0)
    trying.run_trials(data, Y[:, :1], splits[:1], "paper", seed=0, runner=Runner(), doing="")
    started = perf_counter()
    trials = trying.run_trials(data, Y, splits, "paper", seed=0, runner=Runner(), doing="")
    return perf_counter() - started, [fold.winners.tolist() for fold in trials]


def _few_rows(data: bytes, most: int) -> bytes:
    """From all through the file, which may be sorted by its outcome."""
    header, *rows = data.splitlines()
    return b"\n".join([header, *rows[:: math.ceil(len(rows) / most)]])


def _specification(study: str, settings: str, seed: int = 0) -> Specification:
    """``settings`` is JSON."""
    chosen = import_module(f"core.studies.{study}.study").Settings(
        seed=seed, **json.loads(settings)
    )
    return Specification(study=study, reading=ReadOptions(), settings=chosen)


@contextmanager
def _runner() -> Iterator[Runner]:
    with closing(workers()) as pool, pool.lease() as (executor, count):
        yield Runner(executor=executor, workers=count)


if __name__ == "__main__":
    measures: tuple[Callable[..., object], ...] = (
        form_request,
        scoring,
        first_result,
        export,
        bone_paper,
    )
    print(json.dumps({f.__name__: f for f in measures}[sys.argv[1]](*sys.argv[2:])))
