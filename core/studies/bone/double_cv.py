"""The paper's double cross-validation: ten outer folds, each with five inner ones, by material."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.data.folds import splits
from core.execution.runner import Runner
from core.studies.bone.model.ensemble import OUTER_FOLDS, Trials, Winner, of_winners, try_methods
from core.studies.bone.model.methods import PRESETS
from core.studies.bone.model.replicates import Replicates, material_folds

_SLOW_BATCH = 10  # sub-datasets in a task of the Paper preset


@dataclass(frozen=True, kw_only=True, eq=False)
class DoubleCV:
    methods: Sequence[str]
    Y: np.ndarray
    splits: list[tuple[np.ndarray, np.ndarray]]
    trials: list[Trials]  # one for each split

    def by_method(self) -> np.ndarray:
        estimates = np.empty((len(self.methods), *self.Y.shape))
        for (_, test), trials in zip(self.splits, self.trials, strict=True):
            estimates[:, test] = trials.outer
        return estimates

    def winners(self, selection: str) -> np.ndarray:
        """(folds, sub-datasets). "outer" picks by the held-out score itself, which flatters it."""
        if selection == "inner":
            return np.array([trials.winners for trials in self.trials])
        best = ((self.by_method() - self.Y) ** 2).mean(axis=1).argmin(axis=0)
        return np.tile(best, (len(self.trials), 1))

    def estimates(self, selection: str) -> np.ndarray:
        """(rectangles, sub-datasets), each from a model that never saw its material."""
        estimates = np.empty(self.Y.shape)
        for (_, test), trials, winners in zip(
            self.splits, self.trials, self.winners(selection), strict=True
        ):
            estimates[test] = of_winners(trials.outer, winners)
        return estimates


def choices_of(trials: Trials, methods: Sequence[str], winners: np.ndarray) -> list[Winner]:
    return [(methods[best], int(trials.points[best, at])) for at, best in enumerate(winners)]


def outer_splits(data: Replicates, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    return splits(material_folds(data.material, OUTER_FOLDS, seed=seed))


def run_trials(
    data: Replicates,
    Y: np.ndarray,
    plan: Sequence[tuple[np.ndarray, np.ndarray]],
    preset: str,
    *,
    seed: int,
    runner: Runner,
    doing: str,
    span: tuple[float, float] = (0, 1),
    show: Callable[[np.ndarray], None] | None = None,
) -> list[Trials]:
    """Try the methods on each (training, new) split. ``show`` gets the estimates so far."""
    size = Y.shape[1] if preset == "fast" else _SLOW_BATCH
    batches = [slice(start, start + size) for start in range(0, Y.shape[1], size)]
    design = data.design
    work = [(train, new, batch) for batch in batches for train, new in plan]
    tasks = [
        partial(
            try_methods,
            design[train],
            Y[train, batch],
            data.material[train],
            design[new],
            PRESETS[preset],
            seed,
        )
        for train, new, batch in work
    ]
    so_far = np.full(Y.shape, np.nan)

    def note(index: int, trials: Trials) -> None:
        _, new, batch = work[index]
        so_far[new, batch] = of_winners(trials.outer, trials.winners)
        if show:
            show(so_far.copy())

    parts = runner.run(tasks, doing, span, note)
    return [Trials.joined(parts[at :: len(plan)]) for at in range(len(plan))]
