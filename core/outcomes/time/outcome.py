"""Time to an event: a prediction is the risk by a horizon."""

from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import PositiveFloat

from core.data.cells.names import words_of
from core.data.follow_up import CENSORED, COMPETING, EVENT, censoring_weights, follow_up, had_event
from core.data.labels import is_a_code, readable
from core.data.outcome import POSITIVE, SHARE, Measure, Response
from core.data.resamples import Resamples
from core.messages.wording import count, listing, quote
from core.outcomes.classes.outcome import Classes
from core.outcomes.classes.ranking import each_fold, mean_of_known
from core.outcomes.classes.words import Words
from core.outcomes.time.concordance import concordance
from core.outcomes.time.slope import cox_slope

_DAYS_IN_A_YEAR = 365.25
_SAYS_NOTHING = {"status", "event", "outcome", "censor", "censored", "censoring"}


class TimeToEvent(Classes):
    """As a variable, it is the status. A level that is not the event or competing is censored."""

    outcome_kind: str = "time"
    time: str  # the column of its length, or of the date that ends it
    start: str = ""  # the column of the date that begins it
    time_unit: str  # empty if it is not known
    horizon: PositiveFloat  # in that unit
    competing: tuple[str, ...] = ()

    measures: ClassVar = {
        "c_index": Measure("Harrell's C", SHARE, is_of_ranks=True),
        "auc": Measure(
            "AUC",
            SHARE,
            meaning="How often a patient who had the event by the horizon is ranked above one who "
            "did not. The lines are 95% intervals.",
            is_of_ranks=True,
        ),
        "brier": Measure("Brier score", SHARE),
        "log_loss": Measure(
            "Log-loss",
            POSITIVE,
            meaning="At the horizon, weighted for censoring. The verdict rests on it.",
        ),
    }
    advice = "Its risks should not be used for a patient."
    alike = "all without the event by the horizon, or all with it"
    enough = ""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.name, self.time, self.start)))

    @property
    def event_name(self) -> str:
        """A level such as "yes" or "2" means nothing, so its column speaks, if that says more."""
        level, column = self.event or "", self.label or self.name
        if not is_a_code(level):
            return readable(level)
        if level == "no" or _SAYS_NOTHING & set(words_of(column)):
            return "Event"
        return column if level == "yes" else f"{column} (code {level})"

    @property
    def competing_names(self) -> str:
        column = quote(self.label or self.name)
        return listing(
            f"code {level} of {column}" if is_a_code(level) else quote(level)
            for level in self.competing
        )

    @property
    def by_when(self) -> str:
        """Such as "5 years"."""
        years = self.horizon / _DAYS_IN_A_YEAR
        if self.time_unit == "days" and round(years) and abs(years - round(years)) < 0.004:
            return count(round(years), "year")
        if not self.time_unit:
            return f"{self.time} {self.horizon:,.10g}"
        unit = self.time_unit.removesuffix("s") if self.horizon == 1 else self.time_unit
        return f"{self.horizon:,.10g} {unit}"

    @property
    def estimator(self) -> str:
        """Of a cohort's risk."""
        return "Aalen–Johansen" if self.competing else "Kaplan–Meier"

    @property
    def baseline(self) -> str:
        return f"the {self.estimator} estimate, which gives every patient the same risk"

    @property
    def words(self) -> Words:
        return Words(
            chance="risk",
            base_rate=self.estimator,
            the_class="the event",
            in_the_class="with the event",
            the_rest="those known to be free of it",
            regression="Cox regression",
            subject=self.classes[1],
            estimated=", estimated",
            weighting="These are estimates, weighted to make up for those who were censored "
            "before the horizon.",
            slope="logistic regression on the log-odds of the risk, weighted for censoring"
            if self.competing
            else "Cox regression on the complementary log-log of the risk, censored at the horizon",
        )

    @property
    def classes(self) -> tuple[str, ...]:
        return f"Not by {self.by_when}", f"{self.event_name} by {self.by_when}"

    @property
    def definition(self) -> dict[str, str]:
        competing = ", ".join(sorted(self.competing))
        # The levels that are censored may differ.
        own = {"classes": "", "horizon": self.by_when, "competing events": competing}
        return super().definition | own

    @property
    def event_class(self) -> int:
        return 1

    @property
    def outputs(self) -> list[str]:
        return ["no_risk", "risk"]

    @property
    def learned_outputs(self) -> np.ndarray:
        return np.arange(2)

    def follow_up(self, status: pd.Series, times: ArrayLike) -> np.ndarray:
        causes = [status == self.event, status.isin(self.competing)]
        return follow_up(np.divide(times, self.horizon), np.select(causes, [EVENT, COMPETING]))

    def targets(self, response: Response) -> np.ndarray:
        return np.asarray(response)

    def observed(self, targets: np.ndarray) -> np.ndarray:
        return had_event(targets).astype(np.intp)

    def weights(self, targets: np.ndarray) -> np.ndarray:
        """All zero where the weights could not make up for the censored."""
        return (
            np.zeros(len(targets)) if self.why_not_judged(targets) else censoring_weights(targets)
        )

    def why_not_judged(self, targets: np.ndarray) -> str:
        if (targets["time"] >= 1).any() or not (targets["cause"] == CENSORED).any():
            return ""
        return f"nobody was followed as far as {self.by_when}"

    def strata(self, response: Response) -> np.ndarray:
        """The event by the horizon, none by then, and censored before it."""
        return self.observed(response) + 2 * (censoring_weights(response) == 0)

    def as_learned(self, response: Response) -> Response:
        return response

    def slope_draws(
        self, targets: np.ndarray, risks: np.ndarray, resamples: Resamples
    ) -> np.ndarray | None:
        """With competing events the hazard does not give the risk, so Cox's slope would mislead."""
        if self.competing:
            return None
        return np.asarray(np.mean([cox_slope(resamples, own, targets) for own in risks], axis=0))

    def draws(
        self, targets: np.ndarray, predicted: np.ndarray, folds: np.ndarray, resamples: Resamples
    ) -> dict[str, np.ndarray]:
        risks = predicted[..., 1]
        squares = ((risks - had_event(targets)) ** 2).mean(axis=0)
        by_fold = [
            concordance(resamples.among(rows), risks[repeat, rows], targets[rows])
            for repeat, rows in each_fold(folds)
        ]
        return super().draws(targets, predicted, folds, resamples) | {
            "brier": resamples.mean(squares),
            "c_index": mean_of_known(np.array(by_fold)),
        }
