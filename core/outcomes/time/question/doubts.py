"""What must be asked before a study of the time to an event is run."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from core.data import Cohort, Table
from core.data.doubts import Answer, Doubt, doubts_about_a_status
from core.data.doubts.amounts import missing_code
from core.messages.wording import count, quote
from core.outcomes.time.outcome import TimeToEvent

_MOST_ROWS, _FEWEST_ROWS = 5000, 20
_THE_SAME = 0.97  # a correlation that rounding to whole years still leaves


def doubts_about_times(table: Table, cohort: Cohort, vouched: Collection[str]) -> list[Doubt]:
    outcome = cohort.outcome
    assert isinstance(outcome, TimeToEvent)
    if cohort.is_event_a_guess:  # and the other doubts hang on it
        return [_which_event(cohort.y, outcome)]
    found = [
        *([] if outcome.start else [missing_code(table[outcome.time], cohort.y.index)]),
        *(doubt for doubt in _telling_the_time(cohort) if doubt.column not in vouched),
    ]
    first = {doubt.column: doubt for doubt in found if doubt}
    others = doubts_about_a_status(table, cohort, vouched, outcome.time)
    return [*first.values(), *(doubt for doubt in others if doubt.column not in first)]


def _which_event(status: pd.Series, outcome: TimeToEvent) -> Doubt:
    answers = (
        Answer(count(size, "row"), (("event", level),), settings={"event": level})
        for level, size in status.value_counts(sort=False).items()
        if level not in outcome.competing
    )
    text = f"Which value of {quote(outcome.name)} is the event? The names do not tell."
    return Doubt(outcome.name, text, tuple(answers))


def _telling_the_time(cohort: Cohort) -> list[Doubt]:
    """The time in another unit, and an age at last contact beside the age at the start."""
    numbers = cohort.as_recorded[list(cohort.X)].select_dtypes(float)
    times = pd.Series(cohort.targets["time"], numbers.index)
    numbers = numbers.sample(min(len(numbers), _MOST_ROWS), random_state=0)
    numbers = numbers.loc[:, (numbers.count() >= _FEWEST_ROWS) & (numbers.nunique() > 2)]
    if numbers.empty:
        return []
    times = times[numbers.index]
    findings = {
        name: f"{quote(name)} rises and falls with the follow-up time, as if it were that time."
        for name, values in numbers.items()
        if abs(pd.concat([values, times], axis=1).corr("spearman").iloc[0, 1]) > _THE_SAME
    }
    numbers = numbers.drop(columns=list(findings))
    covariance = pd.concat([numbers, times], axis=1).cov().to_numpy()
    among, with_time, of_time = covariance[:-1, :-1], covariance[:-1, -1], covariance[-1, -1]
    of_gaps = among.diagonal()[:, None] + among.diagonal() - 2 * among
    gaps_with_time = with_time[:, None] - with_time
    # Blanks blur these covariances, so they only pick the pairs that are worth a look.
    for late, early in np.argwhere(gaps_with_time > 0.8 * np.sqrt(abs(of_gaps) * of_time)):
        pair = pd.concat([numbers.iloc[:, late] - numbers.iloc[:, early], times], axis=1)
        if pair.corr(min_periods=_FEWEST_ROWS).iloc[0, 1] > _THE_SAME:
            name, other = numbers.columns[[late, early]]
            findings[name] = f"{quote(name)} minus {quote(other)} is the follow-up time."
    return [Doubt.of_hindsight(name, finding) for name, finding in findings.items()]
