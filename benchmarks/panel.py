"""The combined model on eight clinical tables, beside logistic regression and CatBoost."""

from dataclasses import replace
from time import process_time
from typing import Any

import numpy as np
from catboost import CatBoostClassifier
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from benchmarks.measuring import SHARED, report
from core.data import Cohort, ReadOptions, read_table
from core.data.folds import assign_folds, splits
from core.learners.additive.classifier import Additive
from core.learners.classifier import Classifier, Sample
from core.learners.combined import Combined
from core.learners.completed import CompletedSample
from core.learners.design_model import DesignModel
from core.learners.linear import TunedLogistic
from core.learners.losses import log_losses
from core.learners.trees import TunedBoosting
from core.studies.own.study import Settings, prepare

# The file, its outcome, and the columns that are left out.
TABLES = (
    ("signs/dermatology.arff", "class", ()),
    ("signs/primary_tumor_7_sites.csv", "class", ()),
    ("blood/hcv_uci.csv", "Category", ()),
    ("cohorts/z_alizadeh_sani.csv", "Cath", ()),
    ("panel/heart_two_hospitals.csv", "disease", ("hospital",)),
    ("panel/breast_wisconsin.arff", "Class", ()),
    ("panel/thyroid_sick.arff", "Class", ()),
    ("panel/indo_rct_pep.dta", "outcome", ("risk", "gibleed", "mspep")),
)
_FEWEST_IN_A_CLASS = 8  # which leaves out the liver table's class of 7


class CatBoostModel(DesignModel):
    booster: Any

    def of_design(self, design: np.ndarray) -> np.ndarray:
        return np.asarray(self.booster.predict_proba(design, thread_count=1)[None])


class CatBoost(Classifier[CatBoostModel]):
    """With the library's defaults. Like the other models, it cannot see the pattern of blanks."""

    title = "CatBoost"

    def learn(self, sample: Sample) -> CatBoostModel:
        design = CompletedSample.of(sample, self.random_state)
        booster = CatBoostClassifier(
            random_seed=self.random_state, thread_count=1, verbose=False, allow_writing_files=False
        )
        booster.fit(design.draws[0], design.y)
        return CatBoostModel(coding=design.coding, gaussian=design.gaussian, booster=booster)


def cohort_of(file: str, outcome: str, without: tuple[str, ...]) -> Cohort:
    table = read_table((SHARED / "data" / file).read_bytes(), ReadOptions())
    cohort = prepare(table, Settings(outcome=outcome))
    codes = cohort.y.cat.codes.to_numpy()
    kept = np.bincount(codes)[codes] >= _FEWEST_IN_A_CLASS
    return replace(
        cohort,
        X=cohort.X.loc[kept, ~cohort.X.columns.isin(without)],
        y=cohort.y[kept].cat.remove_unused_categories(),
        groups=cohort.groups[kept],
    )


def held_out_loss(learner: type[Classifier], cohort: Cohort) -> float:
    X, y, groups = cohort.X, cohort.y, cohort.groups
    codes = y.cat.codes.to_numpy(np.intp)
    losses = np.empty(len(codes))
    for fold, (train, test) in enumerate(splits(assign_folds(codes, groups, seed=0))):
        fitted = learner(random_state=fold).fit(X.iloc[train], y.iloc[train], groups[train])
        losses[test] = log_losses(fitted.predict_proba(X.iloc[test]), codes[test])
    return float(losses.mean())


def main() -> None:
    learners = (Combined, Additive, TunedBoosting, CatBoost)
    ratios: dict[type, list[float]] = {learner: [] for learner in learners}
    seconds = dict.fromkeys(learners, 0.0)
    for file, outcome, without in TABLES:
        cohort = cohort_of(file, outcome, without)
        with threadpool_limits(1):
            yardstick = held_out_loss(TunedLogistic, cohort)
            for learner in learners:
                started = process_time()
                ratios[learner].append(held_out_loss(learner, cohort) / yardstick)
                seconds[learner] += process_time() - started
        others = ", ".join(f"{of.title} {ratios[of][-1]:.2f}" for of in learners[1:])
        detail = f"{others}; linear's loss {yardstick:.3f}"
        report(f"{file}, combined over linear", ratios[Combined][-1], "×", most=1.03, detail=detail)

    means = {learner: float(gmean(of)) for learner, of in ratios.items()}
    for learner in learners:
        report(
            f"{learner.title}, log-loss over linear, geometric mean",
            means[learner],
            "×",
            most=0.85 if learner is Combined else np.inf,
            detail=f"{seconds[learner] / seconds[Combined]:.2f} of combined's time",
        )
    report(
        "Combined model, log-loss over CatBoost's", means[Combined] / means[CatBoost], "×", most=1
    )
