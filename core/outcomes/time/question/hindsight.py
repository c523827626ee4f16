"""Results from after follow-up began, which only those who lasted so long can have."""

from core.data import Cohort, Table
from core.data.cells.dates import days_together, holds_dates
from core.data.deriving import behind, first_date
from core.messages.notes import Note, Topic
from core.messages.wording import count, listing, quote

FLATTERS = "flatters"  # among a note's values: it belongs beside the verdict


def notes_on_later_results(table: Table, cohort: Cohort, time: str, start: str) -> list[Note]:
    used = {name: table[name] for name in cohort.X if name in table.names}
    used |= {name: part for column in used.values() for name, part in behind(column).items()}
    texts = []
    if last := [quote(name) for name, column in used.items() if column.is_the_last]:
        texts.append(
            f"Each patient's last value counts for {listing(last)}. If that was measured during "
            "follow-up, it flatters the model. The first value, or the latest at the start, would "
            "not."
        )
    start = start or first_date(table, table[time])
    files = {column.joined_from for column in used.values()}
    for join in table.joins if start else ():
        if join.as_of and join.title in files and holds_dates(as_of := table[join.as_of]):
            days = days_together([as_of, table[start]], table)[0]
            if later := (days[as_of.name] > days[start])[cohort.y.index].sum():
                texts.append(
                    f"The results of {quote(join.title)} are as of {quote(as_of.name)}, which is "
                    f"after follow-up begins in {count(later, 'row')}. That flatters the model. "
                    f"Results as of {quote(start)}, or time from {quote(as_of.name)}, would not."
                )
    return [Note(Topic.DECISION, text, values={FLATTERS: True}) for text in texts]
