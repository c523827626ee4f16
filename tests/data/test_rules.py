import numpy as np
import pandas as pd
import pytest

from core.data import make_cohort, read_table, suggest_roles
from core.data.conditions import Relation, Rule
from core.data.rules import Exclusion, parse_rule, select
from core.messages.errors import InputError
from core.outcomes.classes.outcome import Classes
from tests.helpers import read, table_of

TABLE = read(
    """Age,Age >= 65,Pain in chest,site,band,seen,Hb (g/dL)
4,no,yes,"Leeds, UK",<65,31/12/2020 23:10,9.5
5,no,no,York,<65,01/02/2021 08:00,
70,yes,,York,>65,13/02/2021 09:30,14
,,yes,Hull,,,12.25
"""
)


def rows(rule, table=TABLE):
    return np.flatnonzero(parse_rule(rule, table.names).check(table)[0]).tolist()


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Age >= 5", [1, 2]),
        ("age>5", [2]),
        ("Age ≤ 5", [0, 1]),
        ("Age != 5", [0, 2]),
        ("Age in 4, 70", [0, 2]),
        ("Age > -1e1", [0, 1, 2]),
        ("Age >= 65", [2]),
        ("Age >= 65 = no", [0, 1]),
        ('"Age >= 65" is 1', [2]),
        ("Pain in chest = TRUE", [0, 3]),
        ("Pain in chest is not yes", [1]),
        ("pain_in_chest is known", [0, 1, 3]),
        ("Hb (g/dL) is blank", [1]),
        ("Hb (g/dL) < 12.25", [0]),
        ("site == york", [1, 2]),
        ("site = Leeds, UK", [0]),
        ('site in "Leeds, UK", Hull', [0, 3]),
        ("site not in (York, Hull)", [0]),
        ("band = >65", [2]),
        ("band != <65", [2]),
        ("seen <= 2020", [0]),
        ("seen = 2021-02", [1, 2]),
        ("seen <= 2021-02-01", [0, 1]),
        ("seen != 2020-12-31", [1, 2]),
        ("Age > 2 + 2", [1, 2]),
        ("-Age > -5", [0]),
        ("4 < Age <= 70", [1, 2]),
        ("Age > [Hb (g/dL)]", [2]),
        ("[Age] in (4, 5)", [0, 1]),
        ("not Age > 4", [0]),
        ("Age > 4 and Age < 9", [1]),
        ("Age > 60 OR Hb (g/dL) < 13", [0, 2, 3]),
        ("Hb (g/dL) is blank or seen <= 2020 or site in Hull", [0, 1, 3]),
        ("site = Hull or site = York and Age > 5", [2, 3]),
        ("(site = Hull or site = York) and Age > 5", [2]),
        ("band = >65 or [Pain in chest]", [0, 2, 3]),
    ],
)
def test_a_rule_keeps_the_rows_that_meet_it(rule, expected):
    assert rows(rule) == expected
    parsed = parse_rule(rule, TABLE.names)
    assert parse_rule(str(parsed), TABLE.names) == parsed


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("Age", "is not a rule"),
        ("__import__('os').getcwd()", "not expected"),
        ("Weight > 3", "names no column"),
        ("Age >", "lacks a value"),
        ("Age > 2,5", "is not a number"),
        ("Age > nan", "is not a number"),
        ("Age > 2 and < 9", "is not a number"),
        ("[Age] / [Wt] > 2", "no column “Wt”"),
        ("site = York or site = Bath", "Its levels are"),
        ("site > York", "does not hold numbers"),
        ("site = Bath", "Its levels are"),
        ("seen > 01/02/2021", "year first"),
        ("seen > 2021-13-01", "year first"),
        ("Age > 100", "No row is left"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(rule, cause):
    with pytest.raises(InputError, match=cause):
        select(TABLE, [rule])


@pytest.mark.parametrize("value", ["a, b", 'say "x"', "(a)", "'a'", "a in b", ">= 3"])
@pytest.mark.parametrize("relation", [Relation.IS, Relation.AMONG])
def test_any_level_can_be_written_in_a_rule(relation, value):
    rule = Rule("site", relation, (value,))
    assert parse_rule(str(rule), TABLE.names) == rule


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y/%m/%d %H:%M", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%Y%m%d"]
)
def test_dates_compare_by_the_calendar_however_they_are_written(form):
    days = pd.date_range("2019-11-03", periods=40, freq="9D")
    table = table_of(pd.DataFrame({"seen": days.strftime(form), "x": [1.5, 2.5] * 20}))
    assert rows("seen >= 2020-03-04", table) == np.flatnonzero(days >= "2020-03-04").tolist()


def test_an_unknown_order_of_day_and_month_is_refused_only_where_it_matters():
    table = read("seen,x\n01/02/2020,1\n03/04/2021,2\n05/01/2021,3\n")
    assert rows("seen >= 2021", table) == [1, 2]
    with pytest.raises(InputError, match="the day or the month first"):
        rows("seen >= 2021-04", table)


def test_a_row_is_counted_under_the_first_rule_that_it_fails_and_blanks_apart():
    selection = select(TABLE, ["Age>=5", "Hb (g/dL) > 10"])
    assert selection.kept.tolist() == [False, False, True, False]
    assert selection.exclusions == (
        Exclusion("Age >= 5", 1, 1, ("Age",), is_criterion=True),
        Exclusion("Hb (g/dL) > 10", 0, 1, ("Hb (g/dL)",), is_criterion=True),
    )


def test_the_flow_of_a_cohort_adds_up(shared):
    table = read_table((shared / "data/panel/heart_two_hospitals.csv").read_bytes())
    roles = suggest_roles(table, table.names[-1])
    cohort = make_cohort(table, roles, Classes, select(table, ["age >= 40"]))
    assert len(cohort.y) == 529
    assert cohort.rows_read - sum(step.rows for step in cohort.exclusions) == 529


def test_a_level_or_a_name_may_hold_a_link_or_look_like_a_sum():
    table = read(
        "Signs and symptoms,score,male,sex\nB or other,3+4,1,male\nB,4+3,0,female\nC,7,0,male\n"
    )
    assert rows("Signs and symptoms = B or other", table) == [0]
    assert rows("score = 4+3 or Signs and symptoms = B or other", table) == [0, 1]
    assert rows("sex = male", table) == [0, 2]


def test_a_blank_fails_either_of_two_only_if_the_other_does():
    [step] = select(TABLE, ["Age > 60 or Hb (g/dL) < 10"]).exclusions
    assert (step.failed, step.blank, step.is_criterion) == (0, 2, True)


@pytest.mark.parametrize(
    ("rule", "is_private"),
    [
        ("x > 2 or patient_id != A1003", True),
        ('not (patient_id in ("A1003", "A1004"))', True),
        ("days(2021-01-04, seen) > 0", True),
        ("x > 2 or seen >= 2021-02", False),
        ("days(2021-01-01, seen) / 365.25 > 0.01", False),
    ],
)
def test_a_compound_rule_that_may_name_a_patient_is_withheld(rule, is_private):
    days = pd.date_range("2021-01-01", periods=40).astype(str)
    names = [f"A{1000 + n}" for n in range(40)]
    table = table_of(pd.DataFrame({"patient_id": names, "seen": days, "x": [1.5, 2.5] * 20}))
    [step] = select(table, [rule]).exclusions
    assert step.requirement == ("…" if is_private else rule)
    assert step.is_criterion != is_private
