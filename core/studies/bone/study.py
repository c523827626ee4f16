"""Table and settings -> everything that the bone study finds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from core.analysis.findings import Findings, describe_test
from core.data import Table
from core.data.outcome import Outcome
from core.evaluation.held_out import BASE_RATE, LINEAR, MODEL, assess
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.storage.format import Use
from core.studies.bone.cohort import BoneCohort, assign_roles, prepare
from core.studies.bone.double_cv import DoubleCV, choices_of, outer_splits, run_trials
from core.studies.bone.held_out import PAPER, Agreement, BoneHeldOut, assess_fold
from core.studies.bone.model.blend import Blend
from core.studies.bone.model.ensemble import OUTER_FOLDS, Trials, Winner, of_winners
from core.studies.bone.model.forecast import calibrate
from core.studies.bone.model.methods import METHODS, PRESETS
from core.studies.bone.model.one_by_one import LIBRARIES, load_library
from core.studies.bone.model.replicates import Replicates, material_folds, variable_of
from core.studies.bone.model.spread import Spread
from core.studies.bone.saved import BoneModel, Parameters
from core.studies.bone.settings import Settings
from core.studies.bone.sheet_columns import default_outcome

__all__ = ["Result", "Settings", "assign_roles", "default_outcome", "prepare", "run"]

PREDICTORS = {"blend": "Bedside's blend", "paper": "The paper's ensemble alone"}
SELECTIONS = {
    "inner": "Method chosen on the inner folds",
    "outer": "Method chosen by the outer score (the paper's way, optimistic)",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Result(Findings[Settings, BoneCohort]):
    data: Replicates  # with the variables that the model uses
    held_out: BoneHeldOut
    wins: dict[str, int]  # by method, over folds and sub-datasets
    combinations: dict[str, Agreement]  # the paper's A to H, by what each contains
    choices: list[Winner]  # of the final model, for each sub-dataset
    spread: Spread

    def summary(self) -> dict[str, Any]:
        return {
            "outcome_kind": self.cohort.outcome.outcome_kind,
            "rows": self.cohort.source_rows,
            "measurements": len(self.data.values),
            "materials": len(self.cohort.materials),
            "rectangles": len(self.data),
            "predictors": list(self.data.X),
            "held_out": self.held_out.summary(),
            "wins": self.wins,
            "combinations": {
                name: {"r2": a.r2.value, "js": a.js.value} for name, a in self.combinations.items()
            },
        }

    @property
    def paired_draws(self) -> Mapping[str, np.ndarray]:
        return {"mse": self.held_out.draws[MODEL]["mse"]}

    def to_model(self, name: str) -> BoneModel:
        cohort, data = self.cohort, self.data
        design = data.design
        parameters = Parameters(
            design=np.where(np.isnan(design), None, design).tolist(),  # type: ignore[call-overload]
            values=data.values.tolist(),
            owner=data.owner.tolist(),
            choices=tuple(self.choices),
            seed=self.settings.seed,
            spread=self.spread,
            blocks={
                block: tuple(names) for block, names in cohort.blocks.items() if names[0] in data.X
            },
            peaks=self.settings.peaks,
            material_column=cohort.material_column,
            is_blended=self.settings.predictor == "blend",
        )
        return BoneModel(
            study=self.study,
            name=name,
            simulated=cohort.simulated,
            criteria=cohort.criteria,
            outcome=cohort.outcome,
            variables=tuple(cohort.variables[name] for name in data.X),
            settings=self.settings.method(),
            use=Use(loss_against_base_rate=self.held_out.difference(MODEL, BASE_RATE)),
            parameters=parameters.model_dump(mode="json"),
            **describe_test(cohort, self.held_out),
        )


def run(table: Table, cohort: BoneCohort, settings: Settings, runner: Runner) -> Result:
    seed = settings.seed
    used = tuple(block for block in cohort.blocks if block in settings.blocks)
    data = _with_blocks(cohort, used)
    if data.X.columns.empty:
        raise InputError(
            "No variable is left to predict from. Use the spectra or images, or add a column."
        )
    if settings.preset == "paper" or (cohort.blocks and settings.comparison_preset == "paper"):
        for name in LIBRARIES:
            load_library(name)  # now, and not minutes into the run
    Y = data.draw(settings.sub_datasets, seed=seed)
    plan = outer_splits(data, seed)
    everything = np.arange(len(data)), np.arange(0)
    first, second = _shares_done(cohort, settings)

    *trials, final = run_trials(
        data,
        Y,
        [*plan, everything],
        settings.preset,
        seed=seed,
        runner=runner,
        doing="Choosing a method for each sub-dataset",
        span=(0, first),
        show=lambda so_far: runner.preview((data, so_far)),
    )
    cv = DoubleCV(methods=PRESETS[settings.preset], Y=Y, splits=plan, trials=trials)
    winners = cv.winners(settings.selection)
    final_winners = final.winners if settings.selection == "inner" else winners[0]
    variables = variable_of(data.X)

    def model(rows: np.ndarray, found: Trials, chosen: np.ndarray) -> tuple[Blend, np.ndarray]:
        """That of these training rows, and its ensemble's estimates on the inner folds."""
        blend = Blend(
            data=data.take(rows),
            variable_of=variables,
            Y=Y[rows],
            choices=choices_of(found, cv.methods, chosen),
            filler=found.filler,
            is_blended=settings.predictor == "blend",
            seed=seed,
        )
        return blend, of_winners(found.inner, chosen).mean(axis=1)

    tasks = [
        partial(assess_fold, *model(train, found, chosen), cohort.bounds, data.X.iloc[test])
        for (train, test), found, chosen in zip(plan, trials, winners, strict=True)
    ]
    last = partial(calibrate, *model(everything[0], final, final_winners), cohort.bounds)
    *folds, spread = runner.run([*tasks, last], "Calibrating the intervals", (first, second))
    held_out = _held_out(cohort.outcome, data, cv, folds, settings)
    return Result(
        study="bone",
        cohort=cohort,
        settings=settings,
        data=data,
        held_out=held_out,
        wins={
            METHODS[name].label: int((winners == at).sum()) for at, name in enumerate(cv.methods)
        },
        combinations=_compare(cohort, settings, {used: held_out.paper}, Y, runner, second),
        choices=choices_of(final, cv.methods, final_winners),
        spread=spread,
    )


def _shares_done(cohort: BoneCohort, settings: Settings) -> np.ndarray:
    """Of the whole run, roughly: after the trials, and after the calibration."""
    cost = {"fast": 1, "paper": 200}
    comparisons = (2 ** len(cohort.blocks) - 1) * cost[settings.comparison_preset]
    done = np.cumsum([cost[settings.preset], 2, comparisons])
    return np.asarray(done[:2] / done[-1])


def _with_blocks(cohort: BoneCohort, blocks: tuple[str, ...]) -> Replicates:
    columns = cohort.base_columns + [name for block in blocks for name in cohort.blocks[block]]
    return replace(cohort.replicates, X=cohort.replicates.X[columns])


def _held_out(
    outcome: Outcome, data: Replicates, cv: DoubleCV, folds: list[pd.DataFrame], settings: Settings
) -> BoneHeldOut:
    order = np.argsort(np.concatenate([test for _, test in cv.splits]))
    found = {name: values.to_numpy()[order] for name, values in pd.concat(folds).items()}
    seed, chosen = settings.seed, settings.selection
    [other] = set(SELECTIONS) - {chosen}
    estimates = cv.estimates(chosen)
    agreements = {
        MODEL: Agreement(data, found["mean"], found["sd"], seed),
        PAPER: Agreement.of_ensemble(data, estimates, seed),
        other: Agreement.of_ensemble(data, cv.estimates(other), seed),
        LINEAR: Agreement(data, found[LINEAR], None, seed),
        BASE_RATE: Agreement(data, found[BASE_RATE], None, seed),
    }
    labels = {
        MODEL: f"{PREDICTORS[settings.predictor]}, with the predicted SD",
        PAPER: f"The paper's ensemble. {SELECTIONS[chosen]}",
        other: f"The paper's ensemble. {SELECTIONS[other]}",
        LINEAR: "Ridge regression",
        BASE_RATE: "The mean",
    }
    means = {key: own.means[None, :, None] for key, own in agreements.items()}
    assigned = material_folds(data.material, OUTER_FOLDS, seed=seed)[None]
    shared = assess(
        means, labels, outcome, data.means, data.material, assigned, seed=seed, runner=Runner()
    )
    return BoneHeldOut(
        **vars(shared),
        agreements=agreements,
        interval=np.array([found["lower"], found["upper"]]),
        estimates=estimates,
        sd=found["sd"],
        pooled_sd=found["pooled_sd"],
    )


def _compare(
    cohort: BoneCohort,
    settings: Settings,
    done: dict[tuple[str, ...], Agreement],
    Y: np.ndarray,
    runner: Runner,
    start: float,
) -> dict[str, Agreement]:
    """The base variables with every combination of the spectra and images that were given."""
    if not cohort.blocks:
        return {}
    sizes = range(0 if cohort.base_columns else 1, len(cohort.blocks) + 1)
    chosen = [blocks for size in sizes for blocks in combinations(cohort.blocks, size)]
    preset = settings.comparison_preset
    steps = np.linspace(start, 1, len(chosen) + 1)
    found = dict(done) if preset == settings.preset else {}
    for at, blocks in enumerate(chosen):
        if blocks not in found:
            data = _with_blocks(cohort, blocks)
            plan = outer_splits(data, settings.seed)
            trials = run_trials(
                data,
                Y,
                plan,
                preset,
                seed=settings.seed,
                runner=runner,
                doing="Comparing combinations of variables",
                span=(steps[at], steps[at + 1]),
            )
            cv = DoubleCV(methods=PRESETS[preset], Y=Y, splits=plan, trials=trials)
            found[blocks] = Agreement.of_ensemble(
                data, cv.estimates(settings.selection), settings.seed
            )
    return {" + ".join(["Base", *blocks]): found[blocks] for blocks in chosen}
