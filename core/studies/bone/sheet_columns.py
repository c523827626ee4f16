"""What a laboratory sheet's columns are: results, their summaries, and the animals' labels."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase

import numpy as np
import pandas as pd

from core.data import Kind, Table
from core.data.averages import averaged_in, is_rounded_from
from core.data.cohort import as_predictor
from core.data.quantities.vocabulary import recognise
from core.data.words import fold

_RATE = "bone formation rate"
_ANIMAL = (
    r"(?:animal|rabbit|rat|mouse|pig|dog|sheep|goat|subject|specimen|implant|defect|rep|replicate"
    r"|repeat|trial|run|measurement|result|hewan|kelinci|tikus|ulangan)"
)
_ANIMAL_LABEL = re.compile(rf"{_ANIMAL}[\W_]*(?:id|no|nr|number|code|tag|label)?\W*")
_UNIT = re.compile(r"\s*(?:[(\[][^()\[\]]*[)\]]|%)$")
_SERIAL = re.compile(r"(?:\d+|(?<![^\W_])(?:[a-z]|[ivx]+))$")
_SERIALS = (
    [str(number) for number in range(1, 100)],
    list(ascii_lowercase),
    ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"],
)
_MEAN = re.compile(r"\b(?:mean|average|avg|rata-rata|rerata)\b")
_SPREAD = re.compile(r"\b(?:s\.?d|s\.?e\.?m?|std?\.? ?dev|std|standard (?:deviation|error)|cv)\b")
_LAST_COLUMNS = 20
_STATISTICS = ("mean", "median", "std", "sem", "var", "min", "max", "sum", "count")


def default_outcome(table: Table) -> str:
    """A column named like the rate, or the first of the animals', or else the last number."""
    numbers = [column.name for column in table.columns if column.kind is Kind.NUMBER] or table.names
    animals = [name for name in numbers if _is_animals(name) and len(series_of(table, name)) > 1]
    if not animals and not any(map(is_rate, numbers)) and (averages := _averages(table)):
        return [*averages.values()][-1][0]
    measured = [name for name in numbers if not _is_statistic(name, _MEAN, _SPREAD)]
    last = measured[-1] if measured else numbers[-1]
    means = [name for name in numbers if _is_statistic(name, _MEAN)]
    if means and len(series_of(table, last)) == 1 and not _has_mean(table, last, means):
        last = means[-1]
    return [*filter(is_rate, numbers), *animals, last][0]


def is_rate(name: str) -> bool:
    return _RATE in recognise("bone", [_split(name)[0]]).values()


def series_of(table: Table, name: str) -> list[str]:
    """The columns that count replicates with this one: "rate 1", "rate 2" or "Pig A", "Pig B"."""
    stem, serial = _split(name)
    if not serial:
        return [name]
    series = [other for other in table.names if _split(other)[0] == stem and _split(other)[1]]
    serials = [_split(other)[1] for other in series]
    if _is_animals(name):
        return series
    # "rate 4" and "rate 8" are conditions, and "vitamin A" and "vitamin B" two things.
    sequences = _SERIALS if not stem or is_rate(name) else _SERIALS[:1]
    return series if any(serials == each[: len(serials)] for each in sequences) else [name]


def replicates_of(table: Table, name: str) -> list[str]:
    """The columns that this one is the mean of, or has its mean with, or is counted with."""
    with_it = [columns for columns in _averages(table).values() if name in columns]
    return averaged_in(table, name) or (with_it[0] if with_it else series_of(table, name))


def series_label(name: str) -> str:
    """What a series measures, from the name of one of its columns."""
    stem, _ = _split(name)
    return (
        "Result"
        if _is_animals(name) or _is_statistic(name, _MEAN) or not stem
        else stem.capitalize()
    )


def summaries(
    table: Table, results: Sequence[str], others: Sequence[str], groupings: Sequence[np.ndarray]
) -> list[str]:
    """Those of ``others`` that give the results away: their mean, SD, count or the like.

    Each of ``groupings`` numbers the table's rows so that replicates may share a number.
    """
    values = _numbers(table, results)
    found = [name for name in others if _is_statistic(name, _MEAN, _SPREAD, of=results[0])]
    candidates = _numbers(table, others)
    for grouping in groupings:
        measured = values.set_axis(grouping).stack().dropna().groupby(level=0)
        if len(values.columns) == 0 or (measured.count() > 1).sum() < 5:
            continue
        statistics = measured.agg(list(_STATISTICS))
        statistics["population SD"] = measured.std(ddof=0)
        statistics["CV (%)"] = 100 * statistics["std"] / statistics["mean"]
        by_row = statistics.reindex(grouping).to_numpy(float)
        found += [name for name in candidates if _equals_one(candidates[name].to_numpy(), by_row)]
    return list(dict.fromkeys(found))


def animal_labels(table: Table, names: Sequence[str]) -> list[str]:
    """Columns such as "Animal" or "Rabbit no." that hold numbers or codes, and not species."""
    labels = []
    for name in names:
        values = table[name].values.dropna()
        if not _ANIMAL_LABEL.fullmatch(fold(name)):
            continue
        if values.dtype == float:
            is_label = (values % 1 == 0).all()
        else:
            is_label = values.astype("str").str.contains(r"\d|^\w$|\W\w$").all()
        if is_label:
            labels.append(name)
    return labels


def is_a_remark(values: pd.Series, material: np.ndarray) -> bool:
    """Whether a column is jotted here and there. A property is on its material's first row."""
    is_known = values.notna().groupby(material)
    has_it = is_known.any()
    if values.dtype == float:
        return bool(has_it.sum() < max(2, 0.05 * len(has_it)))
    are_one_offs = has_it.mean() < 0.5 and values.nunique() > has_it.sum() / 2
    is_scattered = values.count() < len(values) / 2 and is_known.first()[has_it].mean() < 2 / 3
    return bool(are_one_offs or is_scattered)


@lru_cache(maxsize=4096)
def _split(name: str) -> tuple[str, str]:
    """The name "Rate, animal 2 (%)" has the stem "rate" and the serial "2"."""
    bare = _UNIT.sub("", re.sub(r"\((\d+)\)$", r" \1", fold(name)))
    if not (serial := _SERIAL.search(bare)):
        return bare, ""
    stem = re.sub(r"[\W_]*(?:\bno)?[\W_]*$", "", bare[: serial.start()])
    return re.sub(rf"(?<=[\w)%])[\W_]+{_ANIMAL}$", "", stem), serial[0].lstrip("0") or "0"


def _is_animals(name: str) -> bool:
    stem, serial = _split(name)
    return bool(serial and re.fullmatch(_ANIMAL, stem))


def _is_statistic(name: str, *statistics: re.Pattern[str], of: str = "") -> bool:
    """The names "Mean (%)" and "SD of the rate" are, and "mean pore size" is not."""
    rest = bare = _UNIT.sub("", fold(name)).replace("_", " ")
    for statistic in statistics:
        rest = statistic.sub("", rest)
    words = set(re.findall(r"\w+", rest)) - {"of", "the"}
    is_of_results = words <= set(re.findall(r"[^\W_]+", fold(of))) or is_rate(rest.strip())
    return rest != bare and is_of_results


def _averages(table: Table) -> dict[str, list[str]]:
    """A mean -> the columns that it is of. Results and their summaries end a sheet."""
    numbers = [column.name for column in table.columns if column.kind is Kind.NUMBER]
    found = {name: averaged_in(table, name) for name in numbers[-_LAST_COLUMNS:]}
    return {mean: columns for mean, columns in found.items() if columns}


def _has_mean(table: Table, name: str, means: Sequence[str]) -> bool:
    """Whether one of ``means`` is the mean of the series that ``name`` is in, or of its column."""
    values = _numbers(table, series_of(table, name)).mean(axis="columns")
    for _, mean in _numbers(table, means).items():
        by_mean = values.groupby(mean.ffill()).transform("mean")
        if _equals_one(mean.to_numpy(), np.column_stack([values, by_mean])):
            return True
    return False


def _numbers(table: Table, names: Sequence[str]) -> pd.DataFrame:
    columns = {name: as_predictor(table[name]) for name in names}
    return pd.DataFrame(columns, table.index).select_dtypes(float)


def _equals_one(column: np.ndarray, statistics: np.ndarray) -> bool:
    """Whether the column is one of the (rows, statistics), but for rounding and a few slips."""
    for statistic in statistics.T:
        both = np.isfinite(column) & np.isfinite(statistic)
        vary = both.sum() >= 5 and np.ptp(column[both]) > 0 and np.ptp(statistic[both]) > 0
        if vary and is_rounded_from(column[both], statistic[both]).mean() >= 0.9:
            return True
    return False
