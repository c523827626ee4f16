"""How long each view of Explore takes to work out, beside reading the table."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.measuring import report, seconds
from core.data import make_cohort, read_table, suggest_roles
from core.data.exploring.explored import Explored
from core.outcomes.classes.outcome import Classes
from core.ui.rows import rows_with
from core.views.blocks import Chart
from core.views.exploring.sections import Exploration


def main() -> None:
    for rows, most in ((5_000, 1.0), (200_000, np.inf)):
        data = _table(rows)
        table = read_table(data)
        explored = Explored.of(table, make_cohort(table, suggest_roles(table, "class"), Classes))
        views = ("table_one", "distributions", "blanks", "pairs")
        reading, search, *times = seconds(
            partial(read_table, data),
            partial(rows_with, table, "e 0.25"),
            *(partial(_view, explored, view) for view in views),
            repeats=1,
        )
        for view, time in zip(("search", *views), (search, *times), strict=True):
            detail = f"{time / reading:.2f} times the reading"
            report(f"{view}, {rows:,} × 50", time, "s", most=most, detail=detail)


def _table(rows: int) -> bytes:
    random = np.random.default_rng(0)
    numbers = pd.DataFrame(random.normal(size=(rows, 30)).round(2)).add_prefix("x")
    levels = random.choice(list("abcde"), (rows, 19), p=[0.5, 0.3, 0.1, 0.0995, 0.0005])
    frame = numbers.mask(random.random(numbers.shape) < 0.1).join(
        pd.DataFrame(levels).add_prefix("c")
    )
    return frame.assign(**{"class": random.choice(["p", "q"], rows)}).to_csv(index=False).encode()


def _view(explored: Explored, view: str) -> None:
    """From nothing, to the JSON that the browser is sent."""
    for block in getattr(Exploration(explored, "patient"), view).default_blocks():
        if isinstance(block, Chart):
            block.figure.to_json()
