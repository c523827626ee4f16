"""What must be asked before a run, because a wrong guess would flatter it."""

from collections.abc import Collection

from core.data.cohort import Cohort
from core.data.doubts.amounts import coded_category, missing_code
from core.data.doubts.doubt import Answer, Doubt
from core.data.doubts.follow_up import outcomes_of_times, times_after
from core.data.doubts.giveaways import giveaways
from core.data.doubts.repeated import possible_patients, possible_replicates
from core.data.sizes import absurd_size
from core.data.table import Table
from core.messages.errors import InputError

__all__ = ["Answer", "Doubt", "doubts_about", "require_none"]

_MOST_ROWS = 20_000


def doubts_about(table: Table, cohort: Cohort, vouched: Collection[str]) -> list[Doubt]:
    """At most one for each column. ``vouched`` are the predictors that the user has chosen."""
    X = cohort.as_recorded[[name for name in cohort.X if name in table.names]]
    used = {name: values.index[values.notna()] for name, values in X.items()}
    if cohort.y.name in table.names:
        used[cohort.y.name] = cohort.y.index
    repeated = possible_patients(table, cohort)
    if cohort.y.dtype == float:
        repeated += possible_replicates(X, cohort.y)
    found: list[Doubt | None] = [doubt for doubt in repeated if doubt.column not in vouched]
    found += [missing_code(table[name], rows) for name, rows in used.items()]
    if cohort.y.dtype != float:
        y = cohort.y.sample(min(len(X), _MOST_ROWS), random_state=0)
        X = X.loc[y.index]
        # A time that was left out still tells which other column is its outcome.
        numbers = {
            c.name: c.values.loc[y.index]
            for c in table.columns
            if c.values.dtype == float and not absurd_size(c)
        }
        every = X.assign(**{n: v for n, v in numbers.items() if n not in X and n != y.name})
        times = times_after(table, every, y, None if cohort.is_event_a_guess else cohort.event)
        hindsight = [
            *times,
            *giveaways(X, y),
            *outcomes_of_times(every, y, [doubt.column for doubt in times]),
        ]
        found += [doubt for doubt in hindsight if doubt.column in set(X) - set(vouched)]
        found += [coded_category(table[name], values, y) for name, values in X.items()]
    first: dict[str, Doubt] = {}
    for doubt in filter(None, found):
        first.setdefault(doubt.column, doubt)
    return list(first.values())


def require_none(doubts: list[Doubt]) -> None:
    if len(doubts) == 1:
        raise InputError(doubts[0].text, doubts[0].flag)
    if doubts:
        names = ", ".join(f"“{doubt.column}”" for doubt in doubts)
        each = "".join(f"\n- {doubt.text} {doubt.flag}" for doubt in doubts)
        raise InputError(f"There are open questions about {names}.", each)
