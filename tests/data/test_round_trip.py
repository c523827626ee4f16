import csv
import io
from functools import partial

import numpy as np
import pytest

from core.data import ReadOptions, read_table
from tests.helpers import values

NAMES = ["wbc", "hip pain", "Возраст", "骨折类型", "size, left", 'the "grade"', "a;b", "=1+1"]
LEVELS = [
    ["None", "mild", "head and neck", "left, upper", "тяжёлый", '5" cut'],
    ["0", "trace", "2+", "1+", "3+"],
    ["1", "3b", "3a", "2"],
    ["1:40", "1:80", "<1:10", "1:160"],
    ["S32.1", "I21.0", "E11.9", "S72.00"],
    ["1", "1,2,3", "2", "1,2", "3"],
]
YES_NO = [
    ("yes", "no"),
    ("1", "0"),
    ("Y", "N"),
    ("TRUE", "FALSE"),
    ("+", "-"),
    ("Checked", "Unchecked"),
    ("阳性", "阴性"),
    ("да", "нет"),
]


def pick(random, options):
    return options[random.integers(len(options))]


def numbers(random, rows, decimal):
    marks = pick(random, ["", " ", "." if decimal == "," else ","])
    truth = random.normal(500, 3000, rows).round(2).tolist()
    return truth, [f"{v:,.2f}".translate({ord(","): marks, ord("."): decimal}) for v in truth]


def counts(random, rows, _decimal):
    marks = pick(random, ["", " "])
    truth = random.normal(500, 3000, rows).round().tolist()
    return truth, [f"{value:,.0f}".replace(",", marks) for value in truth]


def with_units(random, rows, decimal):
    units = pick(random, [["%", " %", ""], [" g/dL", "g/dl", " gm/dl"]])
    truth = random.uniform(30, 70, rows).round(2).tolist()
    return truth, [f"{v:.2f}".replace(".", decimal) + pick(random, units) for v in truth]


def ages(random, rows, _decimal):
    truth = [40, 50, 60, *random.choice([0.25, 0.5, 2, 30, 71], rows - 3).tolist()]
    years = pick(random, ["", " years", "y"])
    return truth, [f"{v:g}{years}" if v >= 1 else f"{12 * v:g} months" for v in truth]


def pressures(random, rows, _decimal):
    truth = list(zip(random.integers(100, 190, rows), random.integers(50, 99, rows), strict=True))
    return truth, [f"{high}/{low}" for high, low in truth]


def answers(random, rows, _decimal, spellings=YES_NO):
    truth = ["yes", "no", *random.choice(["yes", "no"], rows - 2)]
    words = pick(random, spellings)
    return truth, [pick(random, [str.upper, str.lower])(words[value == "no"]) for value in truth]


def levels(random, rows, _decimal):
    chosen = pick(random, LEVELS)
    truth = [*chosen[:3], *random.choice(chosen, rows - 3).tolist()]
    return truth, truth


OWN_KINDS = {
    "age": ages,
    "BP": pressures,
    "injury (0=yes, 1=no)": partial(answers, spellings=[("0", "1")]),
}


def random_column(random, name, rows, decimal):
    """The true values, and the same as someone might write them."""
    draw = OWN_KINDS.get(name) or pick(random, [numbers, counts, with_units, answers, levels])
    truth, cells = draw(random, rows, decimal)
    absent = (random.random(rows) < 0.15) & (np.arange(rows) > 2)
    return (
        [None if gone else value for value, gone in zip(truth, absent, strict=True)],
        [
            pick(random, ["", "NA", "n/a", "?", "NASK"]) if gone else cell + pick(random, ["", " "])
            for cell, gone in zip(cells, absent, strict=True)
        ],
    )


def read_back(table, name):
    if name != "BP":
        return values(table[name])
    pairs = zip(values(table["BP systolic"]), values(table["BP diastolic"]), strict=True)
    return [pair if any(pair) else None for pair in pairs]


def as_redcap(lines):
    """Each record's last column in a row of its own, as a repeating form."""
    (key, *names), *records = lines
    lines = [[key, "redcap_repeat_instrument", *names]]
    for key, *cells, last in records:
        lines += [[key, "", *cells, ""], [key, "labs", *[""] * len(cells), last]]
    return lines


def as_long(lines):
    (key, *names), *records = lines
    results = [[key, *pair] for key, *cells in records for pair in zip(names, cells, strict=True)]
    return [[key, "test", "result"], *results]


@pytest.mark.parametrize("seed", range(100))
def test_a_random_table_in_a_random_dialect_reads_back(seed):
    random = np.random.default_rng(seed)
    rows, decimal = int(random.integers(8, 200)), str(random.choice([".", ","]))
    names = [
        str(name) for name in random.permutation([*NAMES, *OWN_KINDS])[: random.integers(2, 8)]
    ]
    truth, cells = zip(*(random_column(random, name, rows, decimal) for name in names), strict=True)
    lines = [
        ["record ID", *names],
        *([f"P{at}", *row] for at, row in enumerate(zip(*cells, strict=True))),
    ]
    shape = pick(random, [list, list, as_redcap, as_long])
    lines = shape(lines)
    if random.random() < 0.3:
        lines.insert(int(random.integers(1, rows)), [""] * int(random.choice([0, len(names) + 1])))
    lines = [["Registry export, 2026"], []] * (random.random() < 0.3) + lines
    lines += [[], ["Source: the ward system"]] * (random.random() < 0.3)

    file = io.StringIO()
    csv.writer(
        file,
        delimiter=str(random.choice(list(",;\t|"))),
        lineterminator=str(random.choice(["\n", "\r\n", "\r"])),
        quoting=int(random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    ).writerows(lines)
    data = file.getvalue().encode(pick(random, ["utf-8", "utf-8-sig", "utf-16"]))
    table = read_table(data, ReadOptions(spread="test=result" if shape is as_long else None))

    assert [column.name for column in table.columns if not column.part_of] == ["record ID", *names]
    assert [read_back(table, name) for name in names] == list(truth)
