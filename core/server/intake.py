"""A file becomes a desk's table: of the study that is there, or of a new one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from core.data import ReadOptions, read_table
from core.data.options import Join
from core.data.words import find_name
from core.messages.errors import InputError
from core.messages.wording import listing, quote
from core.server import gathering
from core.server.adding import ADDITION, Addition, Loaded, offered, tried
from core.server.desk import Change, Desk, File, Upload
from core.storage.studies import RunRecord, SavedStudy
from core.studies import STUDIES
from core.studies.carrying import Earlier, carry_over, read_like
from core.studies.likeness import as_given, has_most_columns, has_most_rows
from core.studies.specification import Specification
from core.studies.withholding import gaps_in

NEW_COLUMNS = "cohort.new_columns"  # in a desk's view, until the user has said what they are for
OUTCOME_IS_CHOSEN = "cohort.outcome_is_chosen"


@dataclass(frozen=True)
class Arrival:
    """A file as it is read for a new study, and with the corrections made to the table before."""

    fresh: File  # an ``Upload``, unless it is refused
    refusal: str = ""
    corrected: Upload | None = None
    is_same_study: bool = False  # as the user says
    unjoined: Addition | None = None  # the first join that does not hold in ``corrected``
    offer: Addition | None = None  # of the file itself, as an addition to the table


def reading(
    desk: Desk,
    name: str,
    data: bytes,
    options: ReadOptions | None = None,
    *,
    same_study: bool = False,
    may_be_added: bool = False,
) -> Callable[[], Arrival]:
    """The work of reading a file, or of reading it again, which a worker can do."""
    old = desk.upload
    if old and old.data is data:
        if options and options.joins != old.options.joins:
            return partial(_read, name, data, options, Earlier(options, old.table.names), True)
        return partial(_read, name, data, options, None, same_study)
    earlier = _earlier(desk)
    if earlier and old:
        earlier = replace(earlier, reading=_with_sheets_of(name, data, old))
    read = partial(_read, name, data, options, earlier, same_study)
    if may_be_added and earlier and old:
        return partial(_with_offer, read, Loaded.of(old))
    return read


def joins_in_play(desk: Desk, options: ReadOptions | None) -> tuple[Join, ...]:
    """Those whose files a reading will open too."""
    earlier = _earlier(desk)
    return (options or (earlier.reading if earlier else ReadOptions())).joins


def take_in(desk: Desk, arrival: Arrival) -> None:
    """If the file was refused, or must be asked about first, the table that is loaded stays."""
    old, earlier, new = desk.upload, _earlier(desk), arrival.corrected or arrival.fresh
    is_read_again = old is not None and (old.name, old.data) == (new.name, new.data)
    if old and is_read_again:
        new.data = old.data  # it came back from a worker as a copy
    if not (isinstance(new, Upload) and isinstance(arrival.fresh, Upload)):
        desk.view["refused"] = new, arrival.refusal
        return
    is_same = arrival.is_same_study or bool(earlier and _is_plainly_the_same(desk, new))
    if asked := arrival.unjoined if is_same else arrival.offer:
        desk.view[ADDITION] = asked
    elif old and is_read_again and old.options.joins != new.options.joins:
        _join_anew(desk, old, new)
    elif old and is_read_again and as_given(old.table) == as_given(new.table):
        desk.upload = new
    elif earlier and is_same:
        _carry_on(desk, earlier, new)
    else:
        _start_anew(desk, earlier, arrival.fresh)


def _earlier(desk: Desk) -> Earlier | None:
    """Nothing carries over from an example, least of all its simulated files."""
    if desk.awaited:
        return Earlier(gathering.reading_of(desk), desk.awaited.columns)
    if desk.upload and not desk.upload.table.is_example:
        return Earlier(desk.upload.options, desk.upload.table.names)
    return None


def _with_sheets_of(name: str, data: bytes, old: Upload) -> ReadOptions:
    """A corrected workbook brings the sheets that were joined to it."""
    joins = tuple(
        replace(join, file_name=name, data=data) if join.data == old.data else join
        for join in old.options.joins
    )
    return replace(old.options, joins=joins)


def _with_offer(read: Callable[[], Arrival], loaded: Loaded) -> Arrival:
    arrival = read()
    if isinstance(arrival.fresh, Upload):
        return replace(arrival, offer=offered(loaded, arrival.fresh))
    return arrival


def _read(
    name: str, data: bytes, options: ReadOptions | None, earlier: Earlier | None, same_study: bool
) -> Arrival:
    corrected, unjoined, fresh = None, None, File(name, data, options or ReadOptions())
    if earlier:
        with suppress(InputError):
            corrected = Upload(name, data, *read_like(data, earlier, options))
            joins, held = (options or earlier.reading).joins, len(corrected.options.joins)
            if joins[held:]:
                said = earlier.reading
                way = replace(corrected.options, columns=said.columns, derived=said.derived)
                file = File(name, data, replace(way, joins=joins))
                unjoined = tried(Addition(file, held, joins[held]))
    if corrected and (same_study or corrected.options == fresh.options):
        return Arrival(corrected, "", corrected, same_study, unjoined)
    try:
        fresh = Upload(name, data, fresh.options, read_table(data, fresh.options))
    except InputError as error:
        if corrected is None:
            return Arrival(fresh, str(error))
        plain = replace(corrected.options, columns={}, derived={}, joins=())
        alone = _read(name, data, plain, None, same_study)
        return replace(alone, corrected=corrected, unjoined=unjoined)
    return Arrival(fresh, "", corrected, same_study, unjoined)


def _is_plainly_the_same(desk: Desk, new: Upload) -> bool:
    if saved := desk.awaited:
        if not saved.checksums:  # format 1 kept only names
            return (saved.file_name, list(saved.columns)) == (new.name, new.table.names)
        return saved.file_sha256 == new.sha256 or has_most_columns(new.checksums, saved.checksums)
    old = desk.upload
    assert old
    return (
        (old.data == new.data and old.table.sheet == new.table.sheet)
        or has_most_columns(new.checksums, old.checksums)
        or has_most_rows(new.table, old.table)
    )


def _carry_on(desk: Desk, earlier: Earlier, new: Upload) -> None:
    before, saved = desk.snapshot(), desk.awaited
    carried = carry_over(STUDIES[desk.page], desk.choices, earlier, new.options, new.table)
    known = [name for name in earlier.columns if name not in desk.view.get(NEW_COLUMNS, ())]
    desk.upload, desk.choices, desk.memory = new, carried.choices, {}
    desk.view = {NEW_COLUMNS: [name for name in new.table.names if not find_name(name, known)]}
    told = f"Your choices and runs were carried over to {quote(new.name)}"
    told += f", but for {listing(carried.lost)}." if carried.lost else "."
    if saved:
        desk.awaited = desk.written = None
        at_hand = desk.choices.get("attachments", ())
        if lacking := [name for name in saved.attached if name not in at_hand]:
            told += f" Attach its files again: {listing(map(quote, lacking))}."
        elif _is_of(saved, new):  # so its result comes back, and no new run is made
            runs = [
                run for run in desk.records.values() if run.specification == saved.specification
            ]
            was_run = any(_is_of(run, new) for run in runs)
            has_gaps = gaps_in(Specification.model_validate(saved.specification))
            desk.view["runs_when_read"] = was_run and not has_gaps
    desk.change = Change(told, before)


def _is_of(stored: SavedStudy | RunRecord, file: Upload) -> bool:
    return (stored.file_sha256, stored.joined_sha256) == (file.sha256, file.joined_sha256)


def _join_anew(desk: Desk, old: Upload, new: Upload) -> None:
    """The same table, with a file more, a file less, or one that is joined in another way."""
    before, study = desk.snapshot(), STUDIES[desk.page]
    was, now = old.options.joins, new.options.joins
    choices, outcome = dict(desk.choices), desk.choices.get("outcome")
    is_settled = desk.records or desk.view.get(OUTCOME_IS_CHOSEN)
    guessed = study.method.Settings.suggested(outcome or "", old.table)
    tied = study.method.Settings.tied_to_outcome
    is_built_on = any((choices.get(name) or None) != guessed.get(name) for name in tied)
    if not (is_settled or is_built_on) and outcome == study.method.default_outcome(old.table):
        for name in ("outcome", *guessed):  # the outcome may be in the other file
            choices.pop(name)
    carried = carry_over(
        study, choices, Earlier(old.options, old.table.names), new.options, new.table
    )
    desk.upload, desk.choices, desk.memory = new, carried.choices, {}
    if len(now) == len(was):  # the columns of a file that is added are no surprise
        unseen = [name for name in new.table.names if not find_name(name, old.table.names)]
        desk.view[NEW_COLUMNS] = [*desk.view.get(NEW_COLUMNS, ()), *unseen]
    joined = [join.title for join in now if join not in was]
    titles = joined or [join.title for join in was if join not in now]
    told = f"{listing(map(quote, titles or [new.name]))} is {'joined' if joined else 'removed'}."
    if carried.lost:
        told += f" Your choices stay, but for {listing(carried.lost)}."
    desk.change = Change(told, before)


def _start_anew(desk: Desk, earlier: Earlier | None, new: Upload) -> None:
    chosen_ahead = {} if desk.file_name else desk.choices  # such as an expert's network
    why = (
        f"is not plainly the same table as {quote(desk.file_name)}"
        if earlier
        else "replaces the example"
    )
    told = f"{quote(new.name)} {why}, so it starts a new study."
    if desk.saved_as:
        told += " The saved study is as you left it."
    desk.turn_to(Desk(desk.page, upload=new, choices=chosen_ahead), told)
    if desk.change and earlier and any(find_name(x, new.table.names) for x in earlier.columns):
        desk.change = replace(desk.change, may_be_same_study=True)
