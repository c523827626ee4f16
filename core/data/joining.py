"""Tables with several rows for a patient -> one row each: REDCap's, and long laboratory exports."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from core.data import limits
from core.data.cells import names
from core.data.cells.spellings import Spellings
from core.data.options import KEEP_ROWS, ReadOptions
from core.data.quantities.unit_names import same_unit
from core.data.quantities.vocabulary import STUDIES, recognise, terms
from core.data.shapes import redcap
from core.data.shapes.grid import Heading
from core.data.shapes.layout import OpenedFile
from core.data.table import Question
from core.data.words import find_name, fold, tidy
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import count, listing, quote, rows_named

_TESTS = re.compile(
    r"(lab\W?_?)?(test|analyte|assay|parameter|component|item|variable|measure(ment)?|observation"
    r"|investigation|lab)([\W_]*(name|code|label|desc\w*))?|lbtest(cd)?|param(cd)?"
    r"|(检验|检查)?项目(名称)?|показатель|тест|анализ|pemeriksaan"
)
_RESULTS = re.compile(
    r"((lab|test|obs|numeric)[\W_]*)?(result|value)s?([\W_]*(value|num\w*))?|lb(orres|stresn)|aval"
    r"|(检验|检查)?结果|результат|значение|hasil|nilai|wert|ergebnis"
)
_UNITS = re.compile(
    r"(\w*[\W_]+)?units?( of measure\w*)?|(value)?uom|lb(orresu|stresu)|单位|ед.*|satuan|einheit"
)
_ABOUT_A_RESULT = re.compile(r"(^|[\W_])(flag|range|ref|reference|abnormal)($|[\W_])|参考")


def one_row_a_patient(file: OpenedFile, options: ReadOptions) -> OpenedFile:
    """One row for each patient where the file calls for it, or a question where it may."""
    columns = file.names
    if options.spread == KEEP_ROWS:
        return file
    if options.spread:
        return _spread(file, *_spread_columns(options.spread, columns), options)
    if row_columns := redcap.row_columns(columns):
        cells = {name: file.body[name] for name in columns if name not in row_columns}
        return _one_row_each(file, redcap.record_column(columns), cells, row_columns, options)
    return _ask_if_long(file)


def _ask_if_long(file: OpenedFile) -> OpenedFile:
    body = file.body
    patient = _patient_column(body)
    if patient is None:
        return file
    others = [name for name in body if name != patient]
    results = next((name for name in others if _RESULTS.fullmatch(fold(name))), None)
    named = [name for name in others if results and _TESTS.fullmatch(fold(name))]
    for tests in named or [name for name in others[:-1] if _lists_analytes(body[name])]:
        pairs = body[[patient, tests]].drop_duplicates()
        results = results or others[others.index(tests) + 1]
        if tests != results and len(pairs) >= 1.5 * pairs[patient].nunique():
            question = Question(
                "spread",
                f"This looks like a long table: {quote(results)} holds the results of different "
                f"tests, which {quote(tests)} names. Should each test become a column?",
                {f"{tests}={results}": "one column for each test", KEEP_ROWS: "keep the rows"},
            )
            asked = {n: replace(file.headings[n], question=question) for n in (tests, results)}
            return replace(file, headings={**file.headings, **asked})
    return file


def _lists_analytes(cells: pd.Series) -> bool:
    levels = set(cells.iloc[:: max(1, len(cells) // 200)].tolist())
    words = {fold(level) for level in levels if level[:1].isalpha()}
    with_analytes = (s for s in STUDIES if any(term.molar_mass for term in terms(s).values()))
    return any(len(recognise(study, words)) > 1 for study in with_analytes)


def _patient_column(body: pd.DataFrame) -> str | None:
    """The identifier that repeats. One that is named for the patient outranks a sample's."""
    identifiers = [
        name
        for name in body
        if (names.names_an_identifier(name) or names.may_name_an_identifier(name))
        and not names.names_something_shared(name)
    ]
    identifiers.sort(key=names.names_a_patient, reverse=True)
    return next(
        (name for name in identifiers or body.columns[:1] if not body[name].is_unique), None
    )


def _spread_columns(spread: str, columns: list[str]) -> tuple[str, str]:
    for sign in re.finditer("=", spread):  # a name may hold one too
        tests = find_name(spread[: sign.start()], columns)
        results = find_name(spread[sign.end() :], columns)
        if tests and results and tests != results:
            return tests, results
    raise InputError(
        f"{quote(spread)} does not name two columns, of the tests' names and of their values. "
        f"The table has {listing(map(quote, columns), most=25)}.",
        "Write --spread NAMES=VALUES.",
    )


def _spread(file: OpenedFile, tests: str, results: str, options: ReadOptions) -> OpenedFile:
    body = file.body
    rest = body.drop(columns=[tests, results])
    patient = _patient_column(rest)
    if patient is None:
        raise InputError(
            "No column tells which rows belong to one patient. Add one named “patient ID”."
        )
    test, test_names = _numbered(body[tests])
    nameless = (test < 0) & ~Spellings(body[results]).missing_by_row
    if nameless.any():
        raise InputError(f"A value has no {quote(tests)} in {rows_named(body.index[nameless])}.")
    record, patients = _numbered(body[patient])
    limits.check_shape(len(patients), len(test_names))

    others = [name for name in rest if name != patient]
    unit = next((name for name in others if _UNITS.fullmatch(fold(name))), None)
    turn = pd.Series(test).groupby([record, test]).cumcount().to_numpy()
    visit = pd.factorize(record * (turn.max() + 1) + turn)[0]
    dropped = [name for name in others if name == unit or _is_about_results(body[name], visit)]
    cells = {name: body[name] for name in rest if name not in dropped}
    headings = dict(file.headings)
    for number, rows in body[test >= 0].groupby(test[test >= 0]):
        parts = _by_unit(test_names[number], rows[results], rows[unit] if unit else None)
        for name, (values, its_unit) in parts.items():
            if find_name(name, cells):
                raise InputError(f"{quote(name)} names both a test and a column. Rename one.")
            cells[name] = values
            headings[name] = replace(headings.get(name, Heading()), unit=its_unit)
    note = Note(Topic.LAYOUT, f"Spread {quote(results)} into one column for each {quote(tests)}.")
    file = replace(file, headings=headings, notes=(*file.notes, note))
    return _one_row_each(file, patient, cells, [n for n in dropped if n != unit], options)


def _by_unit(
    test: str, values: pd.Series, units: pd.Series | None
) -> dict[str, tuple[pd.Series, str]]:
    """A test's results and their unit. Results in different units are never pooled."""
    if units is None:
        return {test: (values, "")}
    spellings: dict[str, list[str]] = {}
    for written in units[~Spellings(values).missing_by_row].unique():
        if tidy(written):
            first = next((other for other in spellings if same_unit(other, written)), written)
            spellings.setdefault(first, []).append(written)
    stated = {tidy(alike[0]): units.isin(alike) for alike in spellings.values()}
    if len(stated) < 2:
        return {test: (values, next(iter(stated), ""))}
    parts = {f"{test} ({unit})": (values[rows], unit) for unit, rows in stated.items()}
    unstated = values[~np.any(list(stated.values()), axis=0)]
    if len(unstated) and not Spellings(unstated).missing.all():
        parts[test] = unstated, ""
    return parts


def _is_about_results(cells: pd.Series, visit: np.ndarray) -> bool:
    """A flag, a reference range or a test's code differs between one patient's results."""
    if _ABOUT_A_RESULT.search(fold(str(cells.name))):
        return True
    value, _ = _numbered(cells)
    distinct = pd.Series(value[value >= 0]).groupby(visit[value >= 0]).nunique()
    return bool((distinct > 1).mean() > 0.5)


def _numbered(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's number among the distinct values (-1 if blank), and those values."""
    column = Spellings(cells)
    codes, _ = pd.factorize(column.keys.where(~column.blank))
    shown = column.shown[codes >= 0].groupby(codes[codes >= 0]).first()
    return codes[column.codes], shown.tolist()


def _one_row_each(
    file: OpenedFile,
    key: str,
    cells: Mapping[str, pd.Series],
    dropped: list[str],
    options: ReadOptions,
) -> OpenedFile:
    """``cells`` may each cover only some of the rows. A patient keeps the first row's number."""
    rows = file.body.index
    numbers, _ = _numbered(file.body[key])
    if (numbers < 0).any():
        raise InputError(
            f"{quote(key)} is blank in {rows_named(rows[numbers < 0])}, so the rows cannot be "
            "joined into one for each patient. Fill it in."
        )
    record = pd.Series(numbers, rows)
    firsts = record.drop_duplicates()
    options = options.for_columns(list(cells), strict=False)
    joined, headings = {}, {name: file.headings[name] for name in cells}
    settled: dict[str, list[str]] = {}
    for name, written in cells.items():
        own = options.of(name)
        column = Spellings(written, own.missing)
        given = pd.DataFrame(
            {"record": record[written.index], "value": pd.factorize(column.keys)[0][column.codes]}
        )[~column.missing_by_row]
        chosen = given["record"].drop_duplicates(keep=own.repeats or "first")
        # Failing a value, the word for missing is kept, so that the notes can name it.
        chosen = pd.concat([chosen, record[written.index][~column.blank[column.codes]]])
        chosen = chosen.drop_duplicates()
        values = written[chosen.index].set_axis(chosen)
        joined[name] = values.reindex(firsts.to_numpy(), fill_value="").set_axis(firsts.index)
        distinct = given.drop_duplicates()
        clashing = distinct[distinct["record"].duplicated(keep=False)]
        if len(clashing):
            settled.setdefault(own.repeats or "first", []).append(quote(name))
            if not own.repeats and not redcap.may_be_form_status(name):
                question = _repeats_question(name, clashing["record"])
                headings[name] = replace(headings[name], question=question)

    texts = [
        f"Joined {count(len(rows), 'row')} into {len(firsts):,}, one for each {quote(key)}. Each "
        "goes by the number of its first row."
    ]
    if dropped:
        texts.append(
            f"Set aside, as they describe single rows: {listing(map(quote, dropped), most=20)}."
        )
    texts += [
        f"Of a patient's several values, the {which} in the file counts: {listing(its, most=20)}."
        for which, its in settled.items()
    ]
    return replace(
        file,
        body=pd.DataFrame(joined),
        gaps=(),
        short_rows=tuple(row for row in file.short_rows if row in firsts.index),
        notes=(*file.notes, *(Note(Topic.PATIENTS, text) for text in texts)),
        headings=headings,
    )


def _repeats_question(name: str, records: pd.Series) -> Question:
    example = rows_named(records.index[records == records.iloc[0]])
    return Question(
        "repeats",
        f"{quote(name)} has more than one value for {count(records.nunique(), 'patient')}, as in "
        f"{example}. Which one counts?",
        {"first": "the first in the file", "last": "the last in the file"},
        column=name,
    )
