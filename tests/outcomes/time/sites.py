"""Simulated sites, with the true risk of each patient."""

import numpy as np
import pandas as pd

from core.data import ReadOptions
from core.scoring.score import read_cases, score
from core.views.downloads import as_csv_file
from tests.helpers import run

TIME, HORIZON = "time (days)", 1826
_RIVAL = 1 / 4000  # the hazard of death, a day


def site(seed, rows=500, *, hazard=1.0, slope=1.0, competing=False):
    """Over a third are censored before the horizon."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 2)).round(2), columns=["marker", "other"])
    rates = _rate(frame, hazard, slope), np.full(rows, 1 / 3000), np.full(rows, _RIVAL)
    ends = random.exponential(1 / np.array(rates[: 2 + competing]))
    frame[TIME] = (ends.min(axis=0) + 1).round(3)
    return frame.assign(status=np.array(["relapse", "censored", "death"])[ends.argmin(axis=0)])


def true_risks(frame, *, hazard=1.0, slope=1.0, competing=False):
    own = _rate(frame, hazard, slope)
    both = own + _RIVAL * competing
    return (own / both * -np.expm1(-both * HORIZON)).to_numpy()


def trained(frame, learner="cox", **settings):
    settings = {"time": TIME, "horizon": HORIZON, "event": "relapse", "model": learner} | settings
    return run("own", frame, "status", **settings).to_model("First")


def scored(model, frame, options=None, matches=None):
    return score(
        model, read_cases(model, as_csv_file(frame), options or ReadOptions(), {}, matches)
    )


def _rate(frame, hazard, slope):
    return hazard / 3000 * np.exp(slope * (frame["marker"] + frame["other"] / 2))
