"""The bone study: its estimates for new materials, and its speed on one core."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from scipy.stats import gmean
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import scale
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits
from xgboost import XGBRegressor

from benchmarks.measuring import SHARED, in_a_new_process, peak_megabytes, report, seconds
from benchmarks.tables import materials
from core.data import Table, read_table
from core.execution.runner import Runner
from core.studies.bone import study
from core.studies.bone.double_cv import outer_splits, run_trials
from core.studies.bone.model.forecast import forecast
from core.studies.bone.model.methods import METHODS, PRESETS
from core.studies.bone.model.one_by_one import BOOSTING_DEPTH, LIGHTGBM, TREES
from core.studies.bone.model.replicates import Replicates
from core.views.downloads import as_csv_file

VARIABLES, SUB_DATASETS = 30, 100
SETTINGS = study.Settings(outcome="rate")


def table_of(number: int) -> Table:
    return read_table(as_csv_file(materials(number, VARIABLES)))


def searches() -> dict[str, tuple[Any, Any]]:
    grid = {name: list(method.grid) for name, method in METHODS.items()}
    return {
        "ols": (LinearRegression(), {}),
        "pls": (PLSRegression(scale=False), {"n_components": grid["pls"]}),
        "ridge": (Ridge(), {"alpha": grid["ridge"]}),
        "gaussian_process": (
            GaussianProcessRegressor(optimizer=None),
            [
                {"kernel": [RBF(length * VARIABLES**0.5)], "alpha": [noise]}
                for length, noise in grid["gaussian_process"]
            ],
        ),
        "lasso": (Lasso(), {"alpha": grid["lasso"]}),
        "elastic_net": (ElasticNet(), {"alpha": grid["elastic_net"]}),
        "linear_svr": (SVR(kernel="linear"), {"C": grid["linear_svr"]}),
        "rbf_svr": (
            SVR(),
            [{"C": [cost], "gamma": [gamma / VARIABLES]} for cost, gamma in grid["rbf_svr"]],
        ),
        "tree": (DecisionTreeRegressor(min_samples_leaf=2), {"max_depth": grid["tree"]}),
        "forest": (RandomForestRegressor(TREES, max_depth=8), {"max_features": grid["forest"]}),
        "boosting": (
            GradientBoostingRegressor(max_depth=BOOSTING_DEPTH),
            {"n_estimators": grid["boosting"]},
        ),
        "xgboost": (
            XGBRegressor(max_depth=BOOSTING_DEPTH, learning_rate=0.1, n_jobs=1),
            {"n_estimators": grid["xgboost"]},
        ),
        "lightgbm": (
            LGBMRegressor(n_jobs=1).set_params(**LIGHTGBM),
            {"n_estimators": grid["lightgbm"]},
        ),
    }


def plain_loop(data: Replicates, Y: np.ndarray, preset: str) -> None:
    X, peers = scale(data.design), searches()
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        for y in scale(Y).T:
            for train, test in outer_splits(data, 0):
                fits = [
                    GridSearchCV(*peers[name], scoring="neg_mean_squared_error").fit(
                        X[train], y[train]
                    )
                    for name in PRESETS[preset]
                ]
                max(fits, key=lambda fit: fit.best_score_).predict(X[test])


def ours(data: Replicates, Y: np.ndarray, preset: str) -> None:
    run_trials(data, Y, outer_splits(data, 0), preset, seed=0, runner=Runner(), doing="")


def _run(table: Table, settings: study.Settings) -> study.Result:
    return study.run(table, study.prepare(table, settings), settings, Runner())


def large_run() -> tuple[float, float]:
    [taken] = seconds(partial(_run, table_of(2000), SETTINGS), repeats=1)
    return taken, peak_megabytes()


def new_materials(name: str) -> tuple[float, float]:
    """Trained on 38 recipes and tested on the rest, ten times: the squared error over that of the
    paper's ensemble alone as a geometric mean, and the share of measurements in the interval.
    """
    frame = pd.read_csv(SHARED / f"data/replicates/{name}.csv").astype(float)
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    recipe = X.groupby(list(X)).ngroup()
    ratios, held = [], []
    for draw in range(10):
        is_known = recipe.isin(np.random.default_rng(draw).permutation(recipe.max() + 1)[:38])
        table = read_table(as_csv_file(frame[is_known]))
        result = _run(table, study.Settings(outcome=y.name))
        blend = result.to_model(name).blend
        new, measured = X.loc[~is_known, list(result.data.X)], y[~is_known]
        ours, alone = (
            forecast(model, result.spread, new)
            for model in (blend, replace(blend, is_blended=False))
        )
        own, other = (
            ((found["mean"] - measured).groupby(recipe).mean() ** 2).mean()
            for found in (ours, alone)
        )
        ratios.append(own / other)
        held.append(measured.between(ours["lower"], ours["upper"]).mean())
    return gmean(ratios), float(np.mean(held))


def quality() -> None:
    ratios = []
    for name in ("p3ht", "perovskite", "crossed_barrel"):
        ratio, held = new_materials(name)
        ratios.append(ratio)
        detail = f"squared error {ratio:.3f} ×"
        report(
            f"38 recipes of {name}, the rest in the interval",
            held,
            "",
            least=0.85,
            most=0.95,
            detail=detail,
        )
    report("Their squared error over the paper's ensemble's", gmean(ratios), "×", most=0.92)


def main() -> None:
    quality()
    data = study.prepare(table_of(38), SETTINGS).replicates
    Y = data.draw(SUB_DATASETS, seed=0)
    # Both costs are linear in the sub-datasets, so the slow sides are scaled from a few.
    for preset, own_part, target in (("fast", SUB_DATASETS, 50), ("paper", 10, 2.5)):
        own, peer = seconds(
            partial(ours, data, Y[:, :own_part], preset),
            partial(plain_loop, data, Y[:, :2], preset),
            repeats=1,
        )
        own, peer = own * SUB_DATASETS / own_part, peer * SUB_DATASETS / 2
        report(
            f"{preset.title()} at 38 × 30, speed over GridSearchCV",
            peer / own,
            "×",
            least=target,
            detail=f"{own:.3g} s, {peer:.0f} s",
        )
    taken, memory = in_a_new_process(large_run)
    report(
        "The whole Fast study of 2,000 rectangles, on one core",
        taken,
        "s",
        most=30,
        detail=f"{memory:.0f} MB",
    )
