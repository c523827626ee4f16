"""A column of yes and no."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.data import words
from core.data.cells.drafts import Draft, with_losses
from core.data.cells.spellings import Spellings
from core.data.options import ColumnOptions
from core.data.table import Column, Question
from core.messages.notes import Note, Topic
from core.messages.wording import count, listing, quote


def read_yes_no(draft: Draft, column: Spellings) -> Column:
    options = draft.options
    yes = column.among(words.YES) & column.known
    no = column.among(words.NO) & column.known
    if column.among(words.PLUS).any() or (options.levels and not (yes | no).any()):
        no = no | column.dash
    missing = ~column.known
    crosses = yes & column.among(words.CROSSES)
    if crosses.any() and (yes & ~crosses).any():
        if no.any():
            # As in stage MX. It is kept as a missing code, so that new cases are read alike.
            yes = yes & ~crosses
            missing = missing | crosses
            options = replace(options, missing=(*options.missing, *set(column.keys[crosses])))
        elif (yes & ~crosses & column.among(words.TICKS)).any():  # beside ✓, it is the opposite
            yes = yes & ~crosses
            no = crosses

    notes, question = [], None
    unticked = column.blank | column.dash
    if unticked.any() and not no.any() and _may_be_ticked(options, column, yes):
        blanks = count(column.cells(unticked), "blank")
        if options.blanks is None:
            question = Question(
                "blanks",
                f"{quote(draft.name)} is a column of ticks, with {blanks} and never a “no”. Does "
                "a blank there mean absent or not assessed?",
                {"absent": "absent", "unknown": "not assessed"},
            )
        elif options.blanks == "absent":
            no = unticked
            notes.append(Note(Topic.SPELLING, f"{blanks} read as no, as chosen."))
    else:
        options = replace(options, blanks=None)

    codes = np.select([no, yes], [0, 1], -1).astype(np.int8)[column.codes]
    values = pd.Series(pd.Categorical.from_codes(codes, pd.Index(["no", "yes"])), column.rows)
    notes = _spelling_notes(column, yes, no) + notes
    result = replace(draft, options=options).column(values, notes, question)
    return with_losses(result, column, missing & ~no, ~(missing | yes | no), "yes or no")


def _spelling_notes(column: Spellings, yes: np.ndarray, no: np.ndarray) -> list[Note]:
    spellings = {
        meaning: sorted(set(column.keys[side]) - {""})
        for meaning, side in (("yes", yes), ("no", no))
    }
    is_plain = all(set(side) <= {meaning} for meaning, side in spellings.items())
    if is_plain or spellings == {"yes": ["1"], "no": ["0"]}:
        return []
    said = [
        f"{listing(map(quote, side))} as {meaning}" for meaning, side in spellings.items() if side
    ]
    return [Note(Topic.SPELLING, f"read {', and '.join(said)}.")]


def _may_be_ticked(options: ColumnOptions, column: Spellings, yes: np.ndarray) -> bool:
    if not options.levels:
        return bool(yes.any())
    # A file to be scored may hold two patients, so there a "yes" beside a blank is no sign of it.
    is_unlikely = column.cells(yes) >= 10 or (yes & column.among(words.TICKS)).any()
    return options.was_ticked or bool(is_unlikely)
