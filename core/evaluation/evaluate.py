"""Learners on splits -> held-out predictions and their scores."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from core.data import Cohort
from core.data.frames import with_unknown
from core.data.orders import in_default_order
from core.data.outcome import Outcome, Response
from core.evaluation.held_out import Comparator, HeldOut, assess, digest
from core.evaluation.luck import Luck, probe_rows
from core.evaluation.splits import Splits
from core.execution.deferred import sklearn
from core.execution.runner import Runner
from core.learners.base import Fitted, Learner
from core.messages.errors import InputError


@dataclass(frozen=True, eq=False)
class Entry:
    """A learner as it is entered in a comparison."""

    label: str
    learner: Learner
    without: tuple[str, ...] = ()  # predictors that it neither learns from nor is given
    unassessed: tuple[str, ...] = ()  # predictors that it learns from, and is not given
    score: pd.Series | None = None  # a comparator, which it reads in place of the predictors
    beside: str = ""  # of a recalibrated comparator: the key of the risk as stated
    part: str = ""  # the title of the model within the learner's that is tested, if not the whole
    keeps_models: bool = False  # of the folds, which saw the outcome ``as_learned``
    is_optional: bool = False  # if it cannot be computed, the others go on

    def inputs(self, cohort: Cohort) -> pd.DataFrame:
        """Trees and networks feel the order of the levels, and a test of them must not."""
        X = (
            cohort.X.drop(columns=list(self.without))
            if self.score is None
            else self.score.to_frame()
        )
        for name in X.select_dtypes("category"):
            if list(X[name].cat.categories) != ["no", "yes"]:
                X[name] = in_default_order(X[name])
        return X


@dataclass(frozen=True, eq=False)
class _Answer:
    predicted: np.ndarray  # (held-out rows, outputs)
    probed: np.ndarray | None  # (probes, outputs)
    model: Fitted | None


def evaluate(
    entries: Mapping[str, Entry],
    cohort: Cohort,
    splits: Splits,
    runner: Runner,
    span: tuple[float, float] = (0, 1),
    alongside: Mapping[Hashable, Callable[[], Any]] | None = None,
) -> HeldOut:
    """Entries that train alike share their fits, and what the runner remembers is not redone.

    The tasks ``alongside`` share the workers with the folds, and the runner remembers them.
    """
    teams: dict[Hashable, dict[str, Entry]] = defaultdict(dict)
    for key, entry in entries.items():
        teams[fit_identity(entry.learner), _inputs_key(entry)][key] = entry

    outcome = cohort.outcome
    is_crossed = outcome.counts_luck and len(splits.plan) > 1  # a tested row is also learned from
    probes = probe_rows(len(cohort.y), splits.seed) if is_crossed else None
    context = cohort_key(cohort), is_crossed, splits.seed
    tasks: dict[Hashable, Callable[[], Any]] = dict(alongside or {})
    for training, team in teams.items():
        members = list(team.values())
        uses = tuple((e.unassessed, e.part, e.keeps_models, e.is_optional) for e in members)
        rows = outcome, members[0].inputs(cohort), cohort.response, cohort.groups
        for number, (_, train, test) in enumerate(splits.plan):
            seed = splits.seed + number
            task = partial(run_fold, members, *rows, train, test, seed, probes)
            tasks[context, training, uses, digest(train, test), seed] = task
    nearly = span[1] - 0.05 * (span[1] - span[0])
    results = runner.run_once(tasks, "Testing on held-out patients", (span[0], nearly))
    outputs = iter(results[len(alongside or {}) :])

    answers: dict[str, list[_Answer]] = {}
    left_out: dict[str, str] = {}
    for team in teams.values():
        by_fold = [next(outputs) for _ in splits.plan]
        failure = next((output for output in by_fold if isinstance(output, InputError)), None)
        if failure:
            left_out |= {entry.label: str(failure) for entry in team.values()}
        else:
            for at, key in enumerate(team):
                answers[key] = [of_fold[at] for of_fold in by_fold]

    tested = splits.tested
    targets = cohort.targets[tested]
    for key, entry in entries.items():
        if entry.score is not None and (
            why := _why_not_compared(outcome, targets[entry.score.notna().to_numpy()[tested]])
        ):
            left_out[entry.label] = why
            del answers[key]
    done = {key: entry for key, entry in entries.items() if key in answers}
    held_out = assess(
        {key: _gathered(answers[key], splits) for key in done},
        {key: entry.label for key, entry in done.items()},
        outcome,
        targets,
        cohort.groups[tested],
        splits.folds[:, tested],
        seed=splits.seed,
        runner=runner,
        span=(nearly, span[1]),
        scheme=splits.scheme,
    )
    return replace(
        held_out,
        patient=cohort.patients[tested],
        rows=cohort.X.index[tested],
        luck=Luck(
            outcome, {key: _probed(answers[key], splits) for key in done} if is_crossed else {}
        ),
        comparators={
            key: Comparator(entry.score.notna().to_numpy()[tested], entry.beside)
            for key, entry in done.items()
            if entry.score is not None
        },
        models={
            key: [answer.model for answer in answers[key] if answer.model]
            for key, entry in done.items()
            if entry.keeps_models
        },
        left_out=left_out,
    )


def fit_identity(learner: Learner) -> str:
    """Equal for two learners that would learn the same from the same rows and seed."""
    return repr((type(learner), sorted((learner.get_params() | {"random_state": 0}).items())))


def cohort_key(cohort: Cohort) -> Hashable:
    """Equal for two cohorts from which a learner learns the same, in this run or in another."""
    levels = tuple(
        tuple(own.cat.categories) for _, own in cohort.X.select_dtypes("category").items()
    )
    return cohort.sha256, cohort.outcome.classes, levels, digest(cohort.groups)


def _why_not_compared(outcome: Outcome, targets: np.ndarray) -> str:
    """From the held-out rows that have a comparator."""
    if not len(targets):
        return "None of the held-out patients has it."
    why = outcome.why_not_judged(targets)
    return why and f"Among the patients who have it, {why}."


def _inputs_key(entry: Entry) -> Hashable:
    if entry.score is None:
        return entry.without
    return digest(pd.util.hash_pandas_object(entry.score).to_numpy())


def _gathered(answers: list[_Answer], splits: Splits) -> np.ndarray:
    """(repeats, tested rows, outputs)."""
    predicted = np.empty((*splits.folds.shape, answers[0].predicted.shape[1]))
    for (repeat, _, test), answer in zip(splits.plan, answers, strict=True):
        predicted[repeat, test] = answer.predicted
    return predicted[:, splits.tested]


def _probed(answers: list[_Answer], splits: Splits) -> np.ndarray:
    """(repeats, folds, probes, outputs)."""
    by_fit = np.array([answer.probed for answer in answers])
    return by_fit.reshape(len(splits.folds), -1, *by_fit.shape[1:])


def run_fold(
    team: list[Entry],
    outcome: Outcome,
    X: pd.DataFrame,
    response: Response,
    groups: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    seed: int,
    probes: np.ndarray | None = None,
) -> list[_Answer] | InputError:
    learner = sklearn.base.clone(team[0].learner).set_params(random_state=seed)
    learned, outputs = outcome.as_learned(response.take(train)), outcome.learned_outputs

    def answer(entry: Entry, whole: Fitted) -> _Answer:
        model = whole.part(entry.part, X) if entry.part else whole
        given = X.iloc[test if probes is None else np.r_[test, probes]]
        if entry.unassessed:
            given = with_unknown(given, entry.unassessed)
        predicted, probed = np.split(model.predict(given)[:, outputs], [len(test)])
        kept = model if entry.keeps_models else None
        return _Answer(predicted, None if probes is None else probed, kept)

    try:
        model = learner.fit(X.iloc[train], learned, groups[train]).model_
        return [answer(entry, model) for entry in team]
    except InputError as error:
        if all(entry.is_optional for entry in team):
            return error
        raise
