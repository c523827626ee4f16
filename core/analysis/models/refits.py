"""A regression fitted again, as reviewers ask: to each predictor alone, and without blanks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from core.analysis.models.coefficients import Effects
from core.data import Cohort
from core.data.cohort import FEWEST_PATIENTS
from core.evaluation.estimate import UNKNOWN, Cell
from core.execution.runner import Runner
from core.learners.base import Learner
from core.learners.reported import Coefficient, Reported
from core.messages.errors import InputError
from core.messages.wording import count, listing, quote
from core.views.blocks import Block, Listing, Text

# A fitted regression's effects, on each class or cause that has its own.
EffectsOf = Callable[[Learner, Cohort], Mapping[str, Effects]]
_ROWS_PER_TERM = 3  # with fewer, a penalty would decide more than the patients do


@dataclass(frozen=True, eq=False)
class Refit:
    """On the rows that have all of ``names``. It has no effects if those are too few."""

    names: Sequence[str]
    patients: int
    effects: Mapping[str, Effects]
    is_penalised: bool = False


@dataclass(frozen=True, eq=False)
class Refits:
    cohort: Cohort
    adjusted: Refit
    alone: Sequence[Refit]
    complete: Refit | None  # None if nothing is blank

    @classmethod
    def of(cls, learner: Learner, cohort: Cohort, effects_of: EffectsOf, runner: Runner) -> Self:
        kept = learner.kept_
        sets = [[name] for name in kept] + [kept] * bool(cohort.X[kept].isna().any(axis=None))
        adjusted = effects_of(learner, cohort)
        task = partial(_refit_each, learner, cohort, effects_of, adjusted, sets)
        [fits] = runner.run([task], "Fitting each predictor alone")
        alone, complete = fits[: len(kept)], next(iter(fits[len(kept) :]), None)
        everyone = cohort.n_patients
        model = Refit(kept, everyone, adjusted, _is_penalised(learner))
        return cls(cohort, model, alone, complete)

    def summary(self) -> dict[str, object]:
        """Under each class or cause, figures shaped like the adjusted ones."""
        unadjusted = {
            of: {
                term: figures | {"patients": refit.patients, "penalised": refit.is_penalised}
                for refit in self.alone
                if of in refit.effects
                for term, figures in refit.effects[of].as_json().items()
            }
            for of in self.adjusted.effects
        }
        if not (complete := self.complete):
            return {"unadjusted": unadjusted}
        return {
            "unadjusted": unadjusted,
            "complete_cases": {
                "patients": complete.patients,
                "penalised": complete.is_penalised,
                "effects": {of: own.as_json() for of, own in complete.effects.items()} or None,
            },
        }

    def blocks(self) -> list[Block]:
        return [*map(Text, self.findings()), *self.tables()]

    def tables(self) -> list[Listing]:
        return [self._table(of, own) for of, own in self.adjusted.effects.items()]

    def beside(self, table: Listing) -> Listing:
        """The model's own table, with the unadjusted estimates before the adjusted ones."""
        for of, adjusted in self.adjusted.effects.items():
            if table.frame.astype(str).equals(adjusted.table(self.cohort).astype(str)):
                alone, heading = self._cells(self.alone, of), str(table.frame.columns[1])
                name = heading[0].lower() + heading[1:]
                frame = table.frame.rename(columns={heading: f"Adjusted {name}"})
                cells = [alone.get(term, UNKNOWN.cell("")) for term in frame["Predictor"]]
                frame.insert(1, f"Unadjusted {name}", pd.Series(cells))
                return replace(table, frame=frame)
        return table

    def findings(self) -> list[str]:
        return [
            self._on_adjusting(),
            *([self._on_complete(self.complete)] if self.complete else []),
        ]

    def _on_adjusting(self) -> str:
        fewest, most = (end(refit.patients for refit in self.alone) for end in (min, max))
        everyone = count(self.adjusted.patients, "patient")
        if fewest == self.adjusted.patients:
            text = f"Unadjusted and adjusted estimates both rest on all {everyone}."
        else:
            some = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
            text = (
                f"Each unadjusted estimate rests on the patients who had that predictor ({some}), "
                f"and the adjusted ones on all {everyone}, with blanks imputed."
            )
        if turned := self._turned(self.alone, if_clear=True):
            text += f" Adjustment reversed the direction for {turned}."
        return text

    def _on_complete(self, complete: Refit) -> str:
        have = f"{complete.patients:,} of {count(self.adjusted.patients, 'patient')} had no blank"
        if not complete.effects:
            return f"Only {have}: too few for a complete-case analysis."
        turned = self._turned([complete])
        change = (
            f"the direction differed for {turned}" if turned else "no estimate changed direction"
        )
        return f"In all, {have}. When the model was refitted to those complete cases, {change}."

    def _turned(self, refits: Sequence[Refit], *, if_clear: bool = False) -> str:
        """The predictors with a term whose sign is not that of the adjusted one.

        ``if_clear`` passes over a term for which both intervals include no effect.
        """
        names = []
        for of, adjusted in self.adjusted.effects.items():
            signs = {_term(own): np.sign(own.value) for own in adjusted.coefficients}
            unclear = {_term(own) for own in adjusted.coefficients if own.low <= 0 <= own.high}
            names += [
                quote(self.cohort.label(own.term.source.name, unit=False))
                for refit in refits
                if of in refit.effects
                for own in refit.effects[of].coefficients
                if own.value * signs.get(_term(own), 0) < 0
                and not (if_clear and _term(own) in unclear and own.low <= 0 <= own.high)
            ]
        return listing(dict.fromkeys(names)) if names else ""

    def _cells(self, refits: Sequence[Refit], of: str) -> dict[str, object]:
        tables = (own.effects[of].table(self.cohort) for own in refits if of in own.effects)
        return {name: cell for table in tables for name, cell, *_ in table.to_numpy()}

    def _table(self, of: str, adjusted: Effects) -> Listing:
        column = partial(self._cells, of=of)
        columns = {"Unadjusted": column(self.alone), "Adjusted": column([self.adjusted])}
        if self.complete and self.complete.effects:
            columns[f"Complete cases (n = {self.complete.patients:,})"] = column([self.complete])
        terms = [name for name, cell in columns["Adjusted"].items() if isinstance(cell, Cell)]
        frame = pd.DataFrame({"Predictor": terms})
        if self.complete:
            having = {name: refit.patients for refit in self.alone for name in column([refit])}
            frame["Patients with a value"] = pd.array([having.get(name) for name in terms], "Int64")
        for title, cells in columns.items():
            frame[title] = [cells.get(name, UNKNOWN.cell("")) for name in terms]
        whose = f" of {quote(of)}" if len(self.adjusted.effects) > 1 else ""
        caption = (
            f"{adjusted.name}s{', with 95% intervals' if adjusted.has_intervals else ''}. "
            "Unadjusted: each predictor alone, in the patients with a value for it. Adjusted: for "
            "all the others."
        )
        return Listing(
            f"{adjusted.name}s{whose}, unadjusted and adjusted", frame, caption + self._penalties()
        )

    def _penalties(self) -> str:
        fits = [quote(self.cohort.label(own.names[0])) for own in self.alone if own.is_penalised]
        fits += ["the adjusted model"] * self.adjusted.is_penalised
        fits += ["the complete cases"] * bool(self.complete and self.complete.is_penalised)
        return f" Sparse data called for a penalised fit of {listing(fits)}." if fits else ""


def _term(one: Coefficient) -> tuple[str, str | None]:
    return one.term.source.name, one.term.level


def _is_penalised(learner: Learner) -> bool:
    return bool(
        getattr(learner, "firth_reason_", None) or getattr(learner, "penalty_reason_", None)
    )


def _refit_each(
    learner: Learner,
    cohort: Cohort,
    effects_of: EffectsOf,
    adjusted: Mapping[str, Effects],
    sets: list[list[str]],
) -> list[Refit]:
    """One task, so that the table travels to a worker once."""
    return [_refit(learner, cohort, effects_of, adjusted, names) for names in sets]


def _refit(
    learner: Learner,
    cohort: Cohort,
    effects_of: EffectsOf,
    adjusted: Mapping[str, Effects],
    names: list[str],
) -> Refit:
    assert isinstance(learner, Reported)
    rows = np.flatnonzero(cohort.X[names].notna().all(axis="columns"))
    X, patients = cohort.X[names].iloc[rows], len(np.unique(cohort.patients[rows]))
    too_few = Refit(names, patients, {})
    terms = [term for term in learner.terms_ if term.source.name in names]
    if patients < max(FEWEST_PATIENTS, _ROWS_PER_TERM * len(terms)) or not _has_all(cohort, rows):
        return too_few
    # The commonest level among these rows may be another, so the references are put first.
    references = {term.source.name: term.reference for term in terms if term.reference}
    for name, reference in references.items():
        levels = X[name].cat.categories
        X[name] = X[name].cat.reorder_categories([reference, *levels.drop(reference)])
    again = learner.given(keep=0, always_kept=(), ordered=tuple(references))
    try:
        again.fit(X, cohort.response.take(rows), cohort.groups[rows])
    except InputError:
        return too_few
    effects = {of: _like(adjusted[of], own) for of, own in effects_of(again, cohort).items()}
    return Refit(names, patients, effects, _is_penalised(again))


def _like(adjusted: Effects, refitted: Effects) -> Effects:
    """Those of the refitted terms that make the same comparison as an adjusted one."""
    models, found = {_term(one): one for one in adjusted.coefficients}, []
    for one in refitted.coefficients:
        # These rows may lack a reference level, or the values for a curve.
        model = models.get(_term(one))
        if (
            model
            and model.term.reference == one.term.reference
            and bool(model.curve) == bool(one.curve)
        ):
            found.append(one.across(*model.between) if one.curve else one)
    return replace(adjusted, coefficients=found)


def _has_all(cohort: Cohort, rows: np.ndarray) -> bool:
    """Whether these rows have every class or cause, or else a number that varies."""
    y = cohort.y if cohort.follow_up is None else pd.Series(cohort.follow_up["cause"])
    return bool(y.iloc[rows].nunique() >= (y.nunique() if cohort.outcome.has_levels else 2))
