"""Small builders that many tests share."""

import gzip

import numpy as np
import pandas as pd

from core.analysis.analyse import analyse
from core.data import ReadOptions, make_cohort, read_table, suggest_roles
from core.evaluation.evaluate import Entry, evaluate
from core.evaluation.splits import Splits
from core.execution.runner import Runner
from core.outcomes.classes.outcome import Classes
from core.outcomes.classes.yardsticks import YARDSTICKS
from core.studies import STUDIES
from core.views.downloads import as_csv_file


def read(text, **options):
    return read_table(text.encode(), ReadOptions(**options))


def column(*cells, **options):
    """Read the cells as the column "x", beside one that keeps blank rows from being empty."""
    rows = "".join(f'"{cell}",{"ab"[at % 2]}\n' for at, cell in enumerate(cells))
    return read("x,other\n" + rows, header_row=1, **options)["x"]


def values(column):
    return [None if pd.isna(value) else value for value in column.values]


def table_of(frame):
    return read_table(as_csv_file(frame))


def cohort_of(frame, outcome):
    table = table_of(frame)
    return make_cohort(table, suggest_roles(table, outcome), Classes)


def run(study, table, outcome=None, *, runner=None, **settings):
    code = STUDIES[study].method
    table = table_of(table) if isinstance(table, pd.DataFrame) else table
    chosen = code.Settings(outcome=outcome or code.default_outcome(table), **settings)
    return code.run(table, code.prepare(table, chosen), chosen, runner or Runner())


def keep_rivals(patch, study, *keys):
    """The study fits its model and yardsticks as ever, but of the rivals only these."""

    def with_fewer(kind, name, cohort, settings, chosen, rivals, *others, **options):
        kept = {key: rivals[key] for key in keys}
        return analyse(kind, name, cohort, settings, chosen, kept, *others, **options)

    patch.setattr(f"core.studies.{study}.study.analyse", with_fewer)


def against_base_rate(learner, cohort):
    entries = {"model": Entry("Model", learner), "base_rate": YARDSTICKS["base_rate"]}
    return evaluate(entries, cohort, Splits.stratified(cohort, 0), Runner())


def shuffled(frame, outcome, seed):
    return frame.assign(
        **{outcome: np.random.default_rng(seed).permutation(frame[outcome].to_numpy())}
    )


def stored_bytes(path):
    """The largest frozen files are kept compressed."""
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def as_if_real(study, **options):
    """A study's example without its mark, for tests of what only real data may do."""
    return STUDIES[study].example.example(**options).drop(columns="source")


def outcome_of(*classes, event=None):
    return Classes(name="y", kind="category", levels=classes, event=event)
