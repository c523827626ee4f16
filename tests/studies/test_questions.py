"""Tables whose question is easily misread, from the command to figures of a separate fit."""

import json

import pytest

from core.cli import main

pytestmark = pytest.mark.usefixtures("without_rivals")


@pytest.fixture
def fit(shared, capsys):
    def fit(name, options):
        file = str(shared / f"questions/{name}.csv")
        usual = ["--set", "model=logistic", "--workers", "1", "--json"]
        return main(
            ["fit", "own", file, "--outcome", *options.split("|"), *usual]
        ), *capsys.readouterr()

    return fit


@pytest.mark.parametrize(
    ("name", "options", "facts", "odds_ratios"),
    [
        ("resident_names", "relapse", {"patients": 50, "predictors": ["hb", "age"]}, {}),
        ("identifier_word", "icu", {"patients": 60}, {}),
        ("placeholder_identifier", "died", {"patients": 120}, {}),
        ("nearly_empty_column", "died", {"predictors": ["age", "marker"]}, {"age": 1.0705}),
        ("code999", "died|--missing|age=999", {}, {"age": 1.041}),
        ("event_30_day_survival", "30-day survival", {"event": "no"}, {"age": 1.0735}),
        ("event_1_2_majority", "status|--event|2", {"event": "2"}, {"age": 1.1036}),
        ("reference_level", "died", {}, {"smoking=former": 1.1366, "smoking=current": 2.8172}),
    ],
)
def test_the_right_question_is_answered(fit, name, options, facts, odds_ratios):
    status, output, _ = fit(name, options)
    assert status == 0
    result = json.loads(output)
    assert {key: result[key] for key in facts} == facts
    for key, expected in odds_ratios.items():
        digits = len(str(expected).partition(".")[2])
        assert round(result["odds_ratios"][key]["value"], digits) == expected


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("follow_up_time", ["--ignore Followup_Days"]),
        ("coded_categories", ["--kind race=category", "--kind SITEID=category"]),
        ("code999", ["--missing age=999"]),
        ("int_min_code", ["--missing refraction=-2147483648"]),
    ],
)
def test_a_doubt_stops_the_command_and_names_its_answer(fit, name, answers):
    status, _, said = fit(name, "died")
    assert status == 2
    assert all(answer in said for answer in answers)
