"""Simulated follow-up, and what a result says of it."""

import numpy as np
import pandas as pd

from core.outcomes.time.sections import TimeSections
from core.views.blocks import Group, Listing, Text, flat
from tests.helpers import run

TIME = "time (years)"


def followed(rows, seed=0, *, rival=0.0, censoring=1.0):
    """Times are in years, and ``true_risk`` is by one. By then about half are censored."""
    random = np.random.default_rng(seed)
    age, ward = random.normal(60, 10, rows).round(), random.choice(["north", "south", "west"], rows)
    rate = 0.4 * np.exp((age - 60) / 12 + 0.6 * (ward == "west"))
    times = random.exponential(1, (3, rows)) / [
        [censoring + 1e-9] * rows,
        rate,
        [rival + 1e-9] * rows,
    ]
    return pd.DataFrame(
        {
            "age": age,
            "ward": ward,
            TIME: times.min(axis=0).clip(0.001, 3).round(3),
            "status": np.array(["alive", "relapse", "death"])[
                times.argmin(axis=0) * (times.min(axis=0) < 3)
            ],
            "true_risk": (-np.expm1(-rate - rival) * rate / (rate + rival)).round(4),
        }
    )


def fitted(frame, model="cox", **settings):
    if "true_risk" not in settings.get("compare_with", ()):
        frame = frame.drop(columns="true_risk")
    competing = ("death",) if (frame["status"] == "death").any() else ()
    question = {"time": TIME, "horizon": 1, "event": "relapse", "competing": competing}
    return run("own", frame, "status", model=model, **question, **settings)


def sections_of(result):
    tabs = TimeSections(result).tabs()
    return {s.title: s for tab in tabs for s in (tab.sections if isinstance(tab, Group) else [tab])}


def said(blocks):
    """All their words, those of the tables too."""
    leaves = flat(blocks)
    words = [getattr(b, name, "") for b in leaves for name in ("text", "title", "caption")]
    return " ".join([*words, *(b.frame.to_string() for b in leaves if isinstance(b, Listing))])


def texts(blocks):
    return [block.text for block in flat(blocks) if isinstance(block, Text)]


def table_in(blocks, title):
    return next(b.frame for b in flat(blocks) if isinstance(b, Listing) and title in b.title)
