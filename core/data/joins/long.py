"""Tables with several rows for a patient -> one row each: REDCap's, and long laboratory exports."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.data import limits
from core.data.cells import names
from core.data.cells.spellings import Spellings
from core.data.joins.dating import Dating
from core.data.joins.keys import numbered
from core.data.joins.reducing import Source, Wanted, one_value_each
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
_SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Long:
    """The columns that seem to hold the names of tests, and their results."""

    tests: str
    results: str
    is_beyond_doubt: bool

    @property
    def question(self) -> Question:
        return Question(
            "spread",
            f"This looks like a long table: {quote(self.results)} holds the results of different "
            f"tests, which {quote(self.tests)} names. Should each test become a column?",
            {
                f"{self.tests}={self.results}": "one column for each test",
                KEEP_ROWS: "keep the rows",
            },
        )


def one_row_a_patient(file: OpenedFile, options: ReadOptions) -> OpenedFile:
    """One row for each patient where the file calls for it, or a question where it may."""
    body = file.body
    if options.spread == KEEP_ROWS:
        return file
    if options.spread:
        tests, results = spread_columns(options.spread, file.names)
        patient = _patient_column(body.drop(columns=[tests, results]))
        if patient is None:
            raise InputError(
                "No column tells which rows belong to one patient. Add one named “patient ID”."
            )
        record, rows = _records(body[patient]), np.arange(len(body))
        sources, aside = spread(body, file.headings, record, rows, tests, results)
        file = replace(
            file, notes=(*file.notes, Note(Topic.LAYOUT, spread_text(tests, results), routine=True))
        )
    elif aside := redcap.row_columns(file.names):
        patient = redcap.record_column(file.names)
        record = _records(body[patient])
        sources = as_sources(body.drop(columns=aside), file.headings, np.arange(len(body)))
    else:
        return _ask_if_long(file)
    return _one_row_each(file, patient, record, sources, aside, options)


def _ask_if_long(file: OpenedFile) -> OpenedFile:
    patient = _patient_column(file.body)
    if patient is None:
        return file
    record = pd.factorize(file.body[patient])[0]
    found = find_long(file.body.drop(columns=patient), record, least_tests=1.5)
    if found is None:
        return file
    asked = {
        name: replace(file.headings[name], question=found.question)
        for name in (found.tests, found.results)
    }
    return replace(file, headings={**file.headings, **asked})


def find_long(body: pd.DataFrame, record: np.ndarray, least_tests: float = 1) -> Long | None:
    """``body`` is without the key. ``least_tests`` is how many a patient must have on average."""
    others, rows = list(body), _some_patients(record, np.flatnonzero(record >= 0))
    valued = [name for name in others if _RESULTS.fullmatch(fold(name))]
    named = [name for name in others if valued and _TESTS.fullmatch(fold(name))]
    for tests in named or [name for name in others[:-1] if _lists_analytes(body[name])]:
        results = valued[0] if valued else others[others.index(tests) + 1]
        each = body[tests].iloc[rows].groupby(record[rows]).nunique().mean()
        if tests != results and each >= (least_tests if named else 1.5):
            is_plain = len(named) == len(valued) == 1
            return Long(tests, results, is_plain and (each >= 1.5 or _lists_analytes(body[tests])))
    return None


def _some_patients(record: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """All of these rows that belong to a sample of the patients."""
    step = len(rows) // _SAMPLE_ROWS + 1
    return np.asarray(rows[record[rows] % step == record[rows[:1]] % step])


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


def spread_columns(spread: str, columns: list[str]) -> tuple[str, str]:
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


def as_sources(
    body: pd.DataFrame, headings: Mapping[str, Heading], rows: np.ndarray
) -> dict[str, Source]:
    return {name: Source(cells, rows, headings[name]) for name, cells in body.iloc[rows].items()}


def spread(
    body: pd.DataFrame,
    headings: Mapping[str, Heading],
    record: np.ndarray,
    rows: np.ndarray,
    tests: str,
    results: str,
) -> tuple[dict[str, Source], list[str]]:
    """A column for each test, from these rows only, and the columns that are set aside."""
    test, test_names = numbered(body[tests])
    nameless = body[results].iloc[rows[test[rows] < 0]]
    if len(nameless) and (lost := ~Spellings(nameless).missing_by_row).any():
        raise InputError(f"A value has no {quote(tests)} in {rows_named(nameless.index[lost])}.")
    limits.check_shape(len(pd.unique(record[rows])), len(test_names))

    others = [name for name in body if name not in (tests, results)]
    unit = next((name for name in others if _UNITS.fullmatch(fold(name))), None)
    others = [name for name in others if name != unit]
    some = _some_patients(record, rows)
    turn = pd.Series(some).groupby([record[some], test[some]]).cumcount().to_numpy()
    visit = pd.factorize(record[some] * (turn.max(initial=0) + 1) + turn)[0]
    aside = [name for name in others if _is_about_results(body[name].iloc[some], visit)]
    sources = as_sources(body[[name for name in others if name not in aside]], headings, rows)
    by_test = pd.Series(rows).groupby(test[rows]).indices
    for number, test_name in enumerate(test_names):
        if number not in by_test:  # all its results are too late, or are other patients'
            continue
        own = rows[by_test[number]]
        values = body[results].iloc[own]
        parts = _by_unit(test_name, values, body[unit].iloc[own] if unit else None)
        for name, (part, its_unit) in parts.items():
            if find_name(name, sources):
                raise InputError(f"{quote(name)} names both a test and a column. Rename one.")
            sources[name] = Source(values[part], own[part], Heading(unit=its_unit))
    return sources, aside


def spread_text(tests: str, results: str) -> str:
    return f"Spread {quote(results)} into one column for each {quote(tests)}."


def aside_text(names: list[str]) -> str:
    return f"Set aside, as they describe single rows: {listing(map(quote, names), most=20)}."


def _by_unit(
    test: str, values: pd.Series, units: pd.Series | None
) -> dict[str, tuple[np.ndarray, str]]:
    """Which of a test's results are in which unit. Those in different units are never pooled."""
    every = np.ones(len(values), bool)
    if units is None:
        return {test: (every, "")}
    given = ~Spellings(values).missing_by_row
    spellings: dict[str, list[str]] = {}
    for written in units[given].unique():
        if tidy(written):
            first = next((other for other in spellings if same_unit(other, written)), written)
            spellings.setdefault(first, []).append(written)
    stated = {tidy(alike[0]): units.isin(alike).to_numpy() for alike in spellings.values()}
    if len(stated) < 2:
        return {test: (every, next(iter(stated), ""))}
    parts = {f"{test} ({unit})": (rows, unit) for unit, rows in stated.items()}
    unstated = ~np.any(list(stated.values()), axis=0)
    if (unstated & given).any():
        parts[test] = unstated, ""
    return parts


def _is_about_results(cells: pd.Series, visit: np.ndarray) -> bool:
    """A flag, a reference range or a test's code differs between one patient's results."""
    if _ABOUT_A_RESULT.search(fold(str(cells.name))):
        return True
    if cells.empty:
        return False
    value, _ = numbered(cells)
    distinct = pd.Series(value[value >= 0]).groupby(visit[value >= 0]).nunique()
    return bool((distinct > 1).mean() > 0.5)


def _records(keys: pd.Series) -> np.ndarray:
    record, _ = numbered(keys)
    if (record < 0).any():
        raise InputError(
            f"{quote(str(keys.name))} is blank in {rows_named(keys.index[record < 0])}, so the "
            "rows cannot be joined into one for each patient. Fill it in."
        )
    return record


def _one_row_each(
    file: OpenedFile,
    key: str,
    record: np.ndarray,
    sources: Mapping[str, Source],
    aside: list[str],
    options: ReadOptions,
) -> OpenedFile:
    """A patient keeps the first row's number."""
    firsts = pd.Series(record, file.body.index).drop_duplicates()
    has_forms = bool(redcap.row_columns(file.names))
    dating = Dating(file.body.drop(columns=key), record, options, has_forms=has_forms)
    wanted = Wanted(record=record, patients=firsts.to_numpy(), index=firsts.index, dating=dating)
    options = options.for_columns(list(sources), strict=False)
    reduced = one_value_each(sources, wanted, {name: options.of(name) for name in sources})
    texts = [
        f"Joined {count(len(record), 'row')} into {len(firsts):,}, one for each {quote(key)}. Each "
        "goes by the number of its first row."
    ]
    if aside:
        texts.append(aside_text(aside))
    return replace(
        file,
        body=reduced.body,
        gaps=(),
        short_rows=tuple(row for row in file.short_rows if row in firsts.index),
        notes=(*file.notes, *(Note(Topic.PATIENTS, text) for text in texts), *reduced.notes),
        headings=reduced.headings,
    )
