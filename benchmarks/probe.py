"""One timing, in whichever tree it is started: this one, or the first release.

    python probe.py MEASURE ARGUMENT...

It prints the seconds. The two trees name their modules differently, so it imports them by name.
"""

import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from types import ModuleType
from typing import Any

from threadpoolctl import threadpool_limits

IS_RELEASE = Path("core/intake").is_dir()


def module(released: str, current: str) -> ModuleType:
    return import_module(f"core.{released if IS_RELEASE else current}")


def load(model: str) -> Any:
    return module("models.format", "studies.opening").load_model(Path(model).read_bytes())


def form_request(model_file: str, table_file: str) -> float:
    """CPU time for one request with every field filled in."""
    import pandas as pd

    model = load(model_file)
    patient = pd.read_csv(table_file).dropna().iloc[0]
    variables = module("models.values_form", "views.forms.values_form").form_variables(model)
    entries = {str(at): str(patient[v.name]) for at, v in enumerate(variables) if v.name in patient}
    respond = module("atherosclerosis.form", "outcomes.classes.form.classifier_form").respond
    times = []
    with threadpool_limits(1):
        for _ in range(15):
            started = process_time()
            assert "chances" in respond(model, entries)
            times.append(process_time() - started)
    return median(times)


def scoring(model_file: str, table_file: str) -> float:
    """Of a file, once a first small one has loaded all that is needed."""
    model, data = load(model_file), Path(table_file).read_bytes()
    code, options = (
        module("models.scoring", "scoring.score"),
        module("intake", "data").ReadOptions(),
    )
    code.score(model, code.read_cases(model, b"\n".join(data.split(b"\n")[:6]), options))
    started = perf_counter()
    code.score(model, code.read_cases(model, data, options))
    return perf_counter() - started


def first_result(study: str, table_file: str, outcome: str, until: str = "first") -> float:
    """As on a page, whose workers have started. The release showed nothing before the end."""
    code = module(f"{study}.study", f"studies.{study}.study")
    table = module("intake", "data").read_table(Path(table_file).read_bytes())
    shown: list[float] = []

    def preview(result: object) -> None:
        if until == "first" and not IS_RELEASE and hasattr(result, "held_out"):
            shown.append(perf_counter())

    def run(runner: object, seed: int) -> None:
        settings = code.Settings(outcome=outcome, seed=seed)
        cohort = [] if IS_RELEASE else [code.prepare(table, settings)]
        code.run(table, *cohort, settings, runner)

    workers = module("workers", "execution.workers").workers()
    with closing(workers), workers.lease() as (executor, count):
        runner = module("runner", "execution.runner").Runner(
            executor=executor, workers=count, preview=preview
        )
        # A first run, with another seed, loads in each worker what a page's warming up would.
        if until == "first":
            run(runner, seed=1)
        shown.clear()
        started = perf_counter()
        run(runner, seed=0)
        return min([*shown, perf_counter()]) - started


if __name__ == "__main__":
    measures: dict[str, Any] = {f.__name__: f for f in (form_request, scoring, first_result)}
    print(measures[sys.argv[1]](*sys.argv[2:]))
