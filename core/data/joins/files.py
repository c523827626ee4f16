"""A table and another file -> the table, with that file's columns. Its rows stay as they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from core.data import limits
from core.data.cells.spellings import Spellings
from core.data.joins import long
from core.data.joins.dating import Dates, Dating
from core.data.joins.keys import Pairing, pair, propose_key
from core.data.joins.reducing import Source, Wanted, one_value_each
from core.data.options import KEEP_ROWS, UNDATED, Join, ReadOptions
from core.data.shapes import redcap
from core.data.shapes.grid import Origin
from core.data.shapes.layout import OpenedFile
from core.data.table import Matched, Question, Table
from core.data.words import find_name, fold
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import count, listing, quote


@dataclass(frozen=True, kw_only=True)
class Preview:
    """What a join would do. ``replace(join, **{question.option: answer})`` answers its question."""

    join: Join  # with its keys as the files spell them; none, if no column fits
    names: tuple[str, ...]  # of the other file
    sheets: tuple[str, ...]
    matched: Matched | None = None
    question: Question | None = None
    as_of_choices: tuple[str, ...] = ()  # the table's dates, if the other file has dates too
    has_dates: bool = False  # that may be those of results
    repeating: float = 0  # of the matched patients, the share with several rows in the other file


class Meeting:
    """A table and another file, with their rows paired and nothing changed yet."""

    def __init__(self, table: OpenedFile, other: OpenedFile, join: Join, options: ReadOptions):
        self.table, self.other, self.join, self.options = table, other, join, options
        missing = options.for_columns(table.names, strict=False).of(join.on).missing
        self.pairing: Pairing = pair(
            Spellings(table.body[join.on], missing),
            Spellings(other.body[join.their_key or join.on], missing),
            alike=join.keys == "alike",
        )
        self.record = record = self.pairing.theirs
        self.row_columns = redcap.row_columns(other.names)
        self.body = other.body.drop(columns=[join.their_key or join.on])
        # An option under a name that the table has is the table's.
        own = {n: own for n, own in options.columns.items() if not find_name(n, table.names)}
        its_options = ReadOptions(columns=own, dated_by=join.dated_by)
        self.dating = Dating(self.body, record, its_options, has_forms=bool(self.row_columns))
        rows_each = np.bincount(record + 1)[1:]
        self.repeating = float((rows_each > 1).sum() / max(1, (rows_each > 0).sum()))
        self.questions = [] if join.keys else [self.pairing.question]
        self.spread = self._spread()
        self.until: np.ndarray | None = None
        self.usable = record >= 0
        self.matched = Matched(
            title=join.title,
            has_dates=bool(self.dating.plausible),
            as_of=join.as_of,
            rows=len(table.body),
            matched=int((self.pairing.ours >= 0).sum()),
            blank_keys=self.pairing.our_blanks,
            their_rows=len(record),
            their_matched=int(self.usable.sum()),
            their_blank_keys=self.pairing.their_blanks,
        )
        if (join.as_of or self.repeating) and not self.dating.has_forms:
            self.questions.append(self.dating.of().question)
        if join.as_of:
            self._leave_out_the_later()

    @property
    def question(self) -> Question | None:
        question = next(filter(None, self.questions), None)
        if question and self.join.as_of and question.option == "dated_by":
            answers = {key: text for key, text in question.answers.items() if key != UNDATED}
            return replace(question, answers=answers)
        return question

    def our_dates(self, origin: Origin) -> Dates:
        names = [name for name in self.table.names if self.table.headings[name].origin == origin]
        return Dates(self.table.body[names], self.options)

    def _spread(self) -> tuple[str, str] | None:
        if self.join.spread == KEEP_ROWS:
            return None
        if self.join.spread:
            return long.spread_columns(self.join.spread, list(self.body))
        found = None if self.row_columns else long.find_long(self.body, self.record)
        if found and not found.is_beyond_doubt:
            self.questions.append(found.question)
        return (found.tests, found.results) if found else None

    def _leave_out_the_later(self) -> None:
        as_of, dating = self.join.as_of, self.dating
        dates = self.our_dates(self.table.headings[as_of].origin)
        if as_of not in dates.columns:
            raise InputError(f"{quote(as_of)} does not hold dates, so nothing can be as of it.")
        if not dating.plausible:
            raise InputError(
                f"{quote(self.join.title)} has no column of dates, so its results cannot be taken "
                f"as of {quote(as_of)}.",
                "If its dates are written as numbers, give --join-dated-by COLUMN.",
            )
        if len(dating.plausible) > 1 and not dating.has_forms:
            return  # that is asked
        self.until = dates.sure_moments(as_of, at_end_of_day=True)
        moments = np.fmin.reduce([dating.dates.sure_moments(name) for name in dating.plausible])
        ours = self.pairing.ours
        latest = np.full(ours.max() + 2, -np.inf)
        np.fmax.at(latest, ours, self.until)
        self.matched = replace(
            self.matched,
            blank_as_of=int((np.isnan(self.until) & (ours >= 0)).sum()),
            their_undated=int((self.usable & np.isnan(moments)).sum()),
            their_later=int((self.usable & (moments > latest[self.record])).sum()),
        )
        self.usable = self.usable & (moments <= latest[self.record])

    def joined(self) -> OpenedFile:
        table, join = self.table, self.join
        if question := self.question:
            flag = question.flag("", of_a_join=True) + " Put it after that file's --join."
            raise InputError(f"{quote(join.title)}: {question.text}", flag)
        if not self.matched.matched:
            raise InputError(
                f"No {quote(join.on)} of the table is in {quote(join.title)}. Choose another key."
            )
        sources, texts = self._sources()
        limits.check_shape(len(table.body), len(table.names) + len(sources))
        options = self.options.for_columns([*table.names, *sources], strict=False)
        wanted = Wanted(
            record=self.record,
            patients=self.pairing.ours,
            index=table.body.index,
            dating=self.dating,
            until=self.until,
        )
        reduced = one_value_each(sources, wanted, {name: options.of(name) for name in sources})
        for heading in reduced.headings.values():
            if heading.question and heading.question.option == "dated_by":  # of one of its forms
                self.questions.append(heading.question)
                return self.joined()
        of_the_file = [*self.other.notes, *(Note(Topic.LAYOUT, text) for text in texts)]
        notes = [*self._notes(), *(n.about([join.title]) for n in (*of_the_file, *reduced.notes))]
        return replace(
            table,
            body=pd.concat([table.body, reduced.body], axis="columns"),
            headings={**table.headings, **reduced.headings},
            notes=(
                *table.notes,
                *(replace(n, values={}) if "columns" in n.values else n for n in notes),
            ),
            joins=(*table.joins, self.matched),
        )

    def _sources(self) -> tuple[dict[str, Source], list[str]]:
        """The columns to be added, under names that are free, and what is to be said of them."""
        body, rows, texts = self.body.copy(deep=False), np.flatnonzero(self.usable), []
        aside = list(self.row_columns)
        if self.spread:
            aside += [name for name in self.dating.plausible if name not in self.spread]
            body = body.drop(columns=aside, errors="ignore")
            sources, about = long.spread(body, self.other.headings, self.record, rows, *self.spread)
            aside += about
            texts.append(long.spread_text(*self.spread))
        else:
            for name in self.dating.dates.columns:
                body[name] = self.dating.dates.beyond_doubt(name)
            body = body.drop(columns=aside, errors="ignore")
            sources = long.as_sources(body, self.other.headings, rows)
        if aside:
            texts.append(long.aside_text(aside))
        origin = Origin(
            self.join.title, self.other.grid.separator, self.join.decimal, self.join.as_of
        )
        prefix = _prefix(self.join)
        ours = set(map(fold, self.table.names))
        taken, named = ours | set(map(fold, sources)), {}
        for name, source in sources.items():
            free = name
            if fold(name) in ours:
                while fold(free) in taken:
                    free = f"{prefix} {free}"
                taken.add(fold(free))
                texts.append(f"Its {quote(name)} is {quote(free)}, as the table has that name.")
            named[free] = replace(source, heading=replace(source.heading, origin=origin))
        return named, texts

    def _notes(self) -> list[Note]:
        join, matched, title = self.join, self.matched, quote(self.join.title)
        key, as_of = quote(join.on), quote(join.as_of)
        rule = f", with the latest results on or before {as_of}" if join.as_of else ""
        texts = [
            f"Joined {title} by {key}{rule}: {matched.matched:,} of the table's "
            f"{count(matched.rows, 'row')} matched, and {matched.their_matched:,} of its "
            f"{matched.their_rows:,}."
        ]
        stay_blank = {
            f"whose {key} is not in it": matched.unmatched,
            f"with a blank {key}": matched.blank_keys,
            f"with no date in {as_of}": matched.blank_as_of,
        }
        unused = {
            "whose key is not in the table": matched.their_unmatched,
            "with a blank key": matched.their_blank_keys,
            "with no date": matched.their_undated,
            f"dated after {as_of}": matched.their_later,
        }
        for what, counts in (("Left blank by", stay_blank), ("Not used from", unused)):
            if told := [f"{count(rows, 'row')} {why}" for why, rows in counts.items() if rows]:
                texts.append(f"{what} {title}: {listing(told)}.")
        if self.pairing.alike:
            texts.append(
                f"In {count(self.pairing.alike, 'row')} of {title}, the key differs from the "
                "table's in leading zeros, capitals or spaces, and counts as "
                f"{'the same' if join.keys == 'alike' else 'another'}."
            )
        return [Note(Topic.PATIENTS, text) for text in texts]


def joined(table: OpenedFile, other: OpenedFile, join: Join, options: ReadOptions) -> OpenedFile:
    join = _with_columns_found(table, other, join)
    if not join.on:
        raise InputError(
            f"No column of {quote(join.title)} plainly holds the table's identifiers. Name the "
            "key.",
            "Give --on COLUMN, or --on COLUMN=THEIRS.",
        )
    return Meeting(table, other, join, options).joined()


def preview(table: OpenedFile, other: OpenedFile, join: Join, options: ReadOptions) -> Preview:
    join = _with_columns_found(table, other, join)
    found = Preview(join=join, names=tuple(other.names), sheets=other.grid.sheets)
    if not join.on:
        return found
    meeting = Meeting(table, other, join, options)
    dates = Dates(table.body, options).columns if meeting.dating.plausible else {}
    return replace(
        found,
        matched=meeting.matched,
        question=meeting.question,
        as_of_choices=tuple(dates),
        has_dates=bool(meeting.dating.plausible),
        repeating=meeting.repeating,
    )


def _with_columns_found(table: OpenedFile, other: OpenedFile, join: Join) -> Join:
    """With its columns as the files spell them, and a proposal for a key that it leaves open."""
    on = join.on and _column(join.on, table, "The table")
    theirs = join.their_key and _column(join.their_key, other, quote(join.title))
    theirs = theirs or (find_name(on, other.names) if on else None) or ""
    if not (on and theirs):
        proposed = propose_key(
            table.body[[on] if on else table.names], other.body[[theirs] if theirs else other.names]
        )
        if on and not proposed:
            _column(on, other, quote(join.title), "Name its key too: --on COLUMN=THEIRS.")
        on, theirs = proposed or ("", "")
    as_of = join.as_of and _column(join.as_of, table, "The table")
    return replace(join, on=on, their_key=theirs, as_of=as_of)


def _column(name: str, file: OpenedFile, whose: str, flag: str = "") -> str:
    if found := find_name(name, file.names):
        return found
    names = listing(map(quote, file.names), most=25)
    raise InputError(f"{whose} has no column {quote(name)}. It has {names}.", flag)


def heir_of(table: Table, joins: Sequence[Join], at: int) -> Join | None:
    """A later join that would take over a name of this one's, with all that was chosen for it."""
    own = [column.name for column in table.columns if column.joined_from == joins[at].title]
    names = set(map(fold, table.names))
    later = (j for j in joins[at + 1 :] if any(fold(f"{_prefix(j)} {n}") in names for n in own))
    return next(later, None)


def _prefix(join: Join) -> str:
    return join.sheet or PurePath(join.file_name).stem
