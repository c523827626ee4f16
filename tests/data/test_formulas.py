import itertools
import pickle
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data import ReadOptions, Role, read_table, suggest_roles
from core.data.formulas.formula import Formula, as_name
from core.data.formulas.grammar import FormulaError
from core.data.reader import redescribed
from core.messages.errors import InputError
from core.studies.own.study import Settings, assign_roles

NAN = np.nan
COLUMNS = {
    "x": np.array([2.0, -3, 0, NAN]),
    "Weight (kg)": np.array([80.0, 60, 70, 90]),
    "sex": pd.Series(["female", "male", None, "male"], dtype="category"),
    "smokes": pd.Series(["yes", "no", "yes", None], dtype="category"),
    "grade": pd.Series(["1", "3", "2", None], dtype="category"),
    "born": pd.to_datetime(["2000-01-01", "1999-12-31", None, "2001-01-01"]).to_numpy(),
}


def worked(text, columns=COLUMNS):
    rows = len(next(iter(columns.values())))
    return Formula.parse(text).among(list(columns)).evaluate(columns, rows)


def numbers(text, columns=COLUMNS):
    return worked(f"({text}) + 0", columns).values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", [-4, -9, 0, NAN]),
        ("2^3^2 - 2^-1 - 8/4/2", [510.5] * 4),
        ("[weight (KG)] × 2 ÷ 4 − X", [38, 33, 35, NAN]),
        ('if(sex = "Female", 0.7, 0.9)', [0.7, 0.9, NAN, 0.9]),
        ("sex <> male", [1, 0, NAN, 0]),
        ("smokes + (smokes = 'Y') + (smokes = 1)", [3, 0, 3, NAN]),
        ("2 * grade + (grade in (1, 2))", [3, 6, 5, NAN]),
        ("sex not in (male)", [1, 0, NAN, 0]),
        ("-3 < x <= 0", [0, 0, 1, NAN]),
        ("NOT x > 0 AND smokes OR x = 2", [1, 0, 1, NAN]),
        ("round(2.5) + round(-0.5) + round(1.005, 2)", [3.01] * 4),
        ("0.1 + 0.2 = 0.3", [1] * 4),
        ("days(born, 2000-03-01)", [60, 61, NAN, -306]),
        ('years(min(born, "2000-01-01"), 2004-01-01)', [4, 4 + 1 / 365.25, NAN, 4]),
        ("born >= 2000-01-01", [1, 0, NAN, 1]),
        ("blank(x) + blank(born)", [0, 0, 1, 1]),
        # A blank gives a blank, unless the answer is the same whatever it is.
        ("max(x, 1)", [2, 1, 1, NAN]),
        ("0 * x + x^0", [1] * 4),
        ("x > 0 or [Weight (kg)] > 75", [1, 0, 0, 1]),
        ("x > 0 and [Weight (kg)] < 75", [0] * 4),
        ("if(x > 0, 5, 5)", [5] * 4),
        ("if(blank(x), 7, x)", [2, -3, 0, 7]),
        ("(x > 1) + (sex = male) + ([Weight (kg)] > 65) >= 2", [1, 0, NAN, 1]),
    ],
)
def test_by_hand(text, expected):
    np.testing.assert_allclose(numbers(text), expected)


def test_a_formula_may_give_levels():
    found = worked('if(x > 0, "high", if(x < 0, "low", "none"))').values
    assert list(found.codes) == [0, 1, 2, -1]
    assert list(found.categories) == ["high", "low", "none"]


def test_what_has_no_value_is_blank_and_counted():
    result = worked("ln(6 / x)")
    np.testing.assert_allclose(result.values, [np.log(3), NAN, NAN, NAN])
    assert (list(result.by_zero), list(result.undefined)) == ([0, 0, 1, 0], [0, 1, 0, 0])
    assert not worked("if(x = 0, 0, 1 / x)").by_zero.any()


@pytest.mark.parametrize(
    ("text", "said", "place"),
    [
        ("x + wieght", "There is no column “wieght”", "wieght"),
        ("x + weight", "Is it [Weight (kg)]?", "weight"),
        ("Weight (kg) / 2", "needs square brackets", "Weight"),
        ("2 x", "Is a sign missing?", "x"),
        ("x * 0,5", "decimals with a point", ","),
        ("min(x; 1)", "Put commas", ";"),
        ("if(x > 0, 1)", "if(condition, then, otherwise)", "if"),
        ("(x + 1", "not closed", ""),
        ("x +", "ends too soon", ""),
        ("log(x)", "ln, log10", "log"),
        ('sex = "woman"', "Its levels are “female” and “male”", "="),
        ("sex * 2", "“sex” is not a number", "*"),
        ("born - 1", "days(from, to)", "-"),
        ("days(x, born)", "“x” is not a date", "days"),
        ("x and smokes", "not yes or no", "and"),
        ("__import__('os').system('true')", "not expected", "."),
    ],
)
def test_an_error_points_at_its_place(text, said, place):
    with pytest.raises(FormulaError) as caught:
        worked(text)
    error = pickle.loads(pickle.dumps(caught.value))
    assert said in str(error)
    assert error.text[slice(*error.span)] == place


def test_length_and_nesting_have_limits():
    assert numbers("+".join("x" * 1900))[0] == 3800
    for text in ("x+" * 2000 + "x", "(" * 31 + "x" + ")" * 31, "-" * 99 + "x", "x^" * 99 + "x"):
        with pytest.raises(InputError, match="at most"):
            worked(text)


@given(st.text(min_size=1, max_size=12))
def test_any_name_can_be_written(name):
    assert Formula.parse(f"1 + {as_name(name)}").names == [name]


# Each formula comes with the same in NumPy.
BINARY = {
    "({} + {})": np.add,
    "({} - {})": np.subtract,
    "({} * {})": np.multiply,
    "({} / {})": np.divide,
    "min({}, {})": np.minimum,
    "max({}, {})": np.maximum,
    "if({} > 0.123, {}, 2)": lambda a, b: np.where(np.isnan(a), NAN, np.where(a > 0.123, b, 2)),
}
UNARY = {
    "(-{})": np.negative,
    "({})^2": np.square,
    "abs({})": np.abs,
    "sqrt({})": np.sqrt,
    "exp({})": np.exp,
    "ln({})": np.log,
    "log10({})": np.log10,
    "({} <= 0.777)": lambda a: np.where(np.isnan(a), NAN, a <= 0.777),
}


def applied(operations):
    def build(form, *parts):
        def in_numpy(columns):
            values = operations[form](*(part[1](columns) for part in parts))
            return np.where(np.isfinite(values), values, NAN)

        return form.format(*(part[0] for part in parts)), in_numpy

    return build


FORMULAS = st.recursive(
    st.sampled_from([("a", lambda c: c["a"]), ("b", lambda c: c["b"]), ("3", lambda c: 3.0)]),
    lambda parts: (
        st.builds(applied(BINARY), st.sampled_from(list(BINARY)), parts, parts)
        | st.builds(applied(UNARY), st.sampled_from(list(UNARY)), parts)
    ),
    max_leaves=8,
)
PAIRS = np.array(list(itertools.product([-7.5, -1, 0, 0.25, 2, 40], repeat=2)))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(FORMULAS)
@np.errstate(all="ignore")
def test_against_numpy_with_and_without_blanks(formula):
    text, in_numpy = formula
    columns = {"a": PAIRS[:, 0], "b": PAIRS[:, 1]}
    expected = np.broadcast_to(in_numpy(columns), len(PAIRS))
    has_one = ~np.isnan(expected)
    np.testing.assert_allclose(numbers(text, columns)[has_one], expected[has_one], rtol=1e-9)
    # An answer that is given without ``b`` must be the answer for every ``b``.
    without = numbers(text, columns | {"b": np.full(len(PAIRS), NAN)})
    both = has_one & ~np.isnan(without)
    np.testing.assert_allclose(without[both], expected[both], rtol=1e-9)


WORDS = """( ) , + - * / ^ < = != " [ ] 0 1e999 2.5 2000-02-30 "yes" and or not in male 2000-01-01
    if( min( max( round( ln( exp( blank( days( years("""
PIECES = st.sampled_from([*map(as_name, COLUMNS), *WORDS.split()])


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.text(max_size=20) | st.lists(PIECES, max_size=10).map(" ".join))
def test_every_input_gives_a_result_or_a_message(text):
    with suppress(InputError):
        assert len(worked(text).values) == 4


FILE = b"""born,seen,left,before,after,urea,sex,died
03/04/1950,05/06/2000,25/06/2000,80,100,5,0,no
01/02/1960,05/07/2000,06/07/2000,0,90,6,1,yes
01/02/1970,05/08/2000,07/08/2000,60,75,7,1,no
"""
DERIVED = {
    "Age (years)": "years(born, seen)",
    "stay": "days(seen, left)",
    "rise": "After / before",
    "urea ratio": "urea / after",
    "age on leaving": "[Age (years)] + stay / 365.25",
}


def test_a_table_gets_its_derived_columns():
    table = read_table(FILE, ReadOptions(derived=DERIVED | {"Age (years)": "years(born, left)"}))
    assert list(table["stay"].values) == [20, 1, 2]
    assert table["Age (years)"].unit == "years"
    assert table["rise"].formula == "after / before"
    assert "“rise”: blank in 1 row, where it divides by zero: row 3." in table.notes


def test_dates_that_can_be_read_two_ways_are_refused():
    with pytest.raises(InputError, match="day or the month first"):
        read_table(FILE.replace(b"25/06", b"12/06"), ReadOptions(derived=DERIVED))


def test_what_a_formula_ties_to_the_outcome_or_time_is_no_predictor():
    table = read_table(FILE, ReadOptions(derived=DERIVED))

    def predictors(roles):
        return {name for name, (role, _) in roles.items() if role is Role.PREDICTOR}

    everything = predictors(suggest_roles(table, "died"))
    assert everything - predictors(suggest_roles(table, "rise")) == {
        *("rise", "before", "after", "urea ratio")
    }
    for time in ({"time": "stay"}, {"time": "left", "start": "seen"}):
        roles = assign_roles(table, Settings(outcome="died", horizon=7, **time))
        assert everything - predictors(roles) == {"stay", "age on leaving"}


def test_a_formula_outlasts_cuts_and_new_names_of_levels():
    before = ReadOptions(derived={"sum": "urea + sex"})
    after = before.with_column("urea", cuts=(6,)).with_column("sex", level_names={"0": "man"})
    after = after.with_column("sum", cuts=(7,))
    for table in (read_table(FILE, after), redescribed(read_table(FILE, before), before, after)):
        assert list(table["sum"].as_read.values) == [5, 7, 8]
        assert list(table["sum"].values.cat.codes) == [0, 1, 1]
