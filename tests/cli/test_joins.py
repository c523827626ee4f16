import io
import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.cli import main
from core.cli.arguments import parse
from core.data import ReadOptions, read_table
from core.data.joins.files import heir_of
from core.data.options import Join
from core.studies import STUDIES
from core.studies.reading_flags import read_options
from core.studies.specification import Specification
from tests.helpers import run

DERIVED = "--derive 'age=years(born, enrolled)' --derive 'followed=days(enrolled, last_seen)'"
JOINS = "--join labs.csv --join outcomes.csv --on id --as-of reviewed"


@pytest.fixture
def bedside(capsys, shared, monkeypatch):
    monkeypatch.chdir(shared / "data/joins")

    def call(command):
        status = main(shlex.split(command))
        return status, *capsys.readouterr()

    return call


@pytest.mark.parametrize(
    ("flags", "bili"),
    [
        (JOINS, "latest_bili_as_of_reviewed"),
        (
            "--as-of reviewed --join outcomes.csv --on id --join labs.csv",
            "latest_bili_as_of_reviewed",
        ),
        ("--join outcomes.csv --join labs.csv --repeats first", "first_bili"),
    ],
)
def test_three_files_give_the_figures_of_r(bedside, shared, flags, bili):
    oracle = json.loads((shared / "oracle/followup.json").read_text())["joins"]
    status, out, _ = bedside(f"inspect patients.csv {flags} {DERIVED} --json")
    means = {column["name"]: column.get("mean") for column in json.loads(out)["columns"]}
    assert (status, json.loads(out)["rows"]) == (0, oracle["patients"])
    assert [means["age"], means["followed"], means["bili"]] == pytest.approx(
        [oracle[f"mean_{name}"] for name in ("age_at_enrolment", "days_followed", bili)]
    )


@pytest.mark.slow
def test_one_command_goes_from_three_files_to_a_cox_model(bedside):
    question = "--outcome status --event dead --time followed --horizon 1826 --set model=cox"
    status, out, _ = bedside(
        f"fit own patients.csv {JOINS} {DERIVED} {question} --workers 1 --json"
    )
    result = json.loads(out)
    assert (status, result["rows"]) == (0, 312)
    assert set(result["predictors"]) == {"sex", "age", "bili", "albumin", "protime"}
    assert result["hazard_ratios"]


@pytest.mark.parametrize(
    ("labs", "time", "said"),
    [
        ("--as-of reviewed", "followed", "after follow-up begins in 312 rows"),
        ("--as-of reviewed", "last_seen --start enrolled", "or time from “reviewed”"),
        ("--repeats last", "followed", "last value counts for “bili”, “albumin” and “protime”."),
        ("--as-of enrolled", "followed", None),
    ],
)
def test_results_from_during_follow_up_are_warned_of_beside_the_verdict(bedside, labs, time, said):
    question = f"--outcome status --event dead --time {time} --horizon 1826 --set model=cox"
    status, out, _ = bedside(
        f"fit own patients.csv --join labs.csv --join outcomes.csv {labs} {DERIVED} {question} "
        "--hold-out-where 'age > 55' --workers 1"
    )
    assert status == 0
    assert said in out if said else "flatters" not in out


def test_a_file_whose_names_a_later_one_would_take_over_is_known():
    files = {"a.csv": b"id,hb\n1,9\n2,8\n", "b.csv": b"id,hb\n1,7\n2,6\n"}
    joins = tuple(Join(file_name=name, data=data, on="id") for name, data in files.items())
    table = read_table(b"id,age\n1,50\n2,60\n", ReadOptions(joins=joins))
    assert [heir_of(table, joins, at) for at in (0, 1)] == [joins[1], None]


def test_one_as_of_is_not_guessed_for_a_file_of_single_results(bedside, tmp_path):
    (echo := tmp_path / "echo.csv").write_text("id,done,ef\n1,1999-01-01,55\n2,1980-01-01,60\n")
    status, _, said = bedside(f"inspect patients.csv {JOINS} --join {echo}")
    assert status == 2
    assert "its own --as-of" in said


def test_the_command_of_a_run_repeats_its_joins():
    joins = (
        Join(file_name="-a b.xlsx", on="a=b", their_key="ID", sheet="Labs", keys="alike"),
        Join(file_name="labs.csv", on="id", as_of="seen", spread="t=v", header_row=2, dated_by="d"),
        Join(file_name="c.csv", decimal="comma", encoding="cp1250"),
    )
    reading = ReadOptions(joins=joins, dated_by="taken")
    settings = STUDIES["own"].method.Settings(outcome="y")
    command = Specification(study="own", reading=reading, settings=settings).command("t.csv")
    assert read_options(parse(shlex.split(command)[1:])) == reading


def test_one_as_of_does_not_hide_the_question_about_keys(bedside, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("patients.csv").write_text("id,reviewed\n007,2020-03-01\n008,2020-03-01\n")
    Path("labs.csv").write_text("id,taken,crp\n7,2020-01-01,1.5\n7,2020-02-01,2.5\n")
    Path("outcomes.csv").write_text("id,died\n007,yes\n008,no\n")
    status, _, said = bedside(f"inspect patients.csv {JOINS}")
    assert status == 2
    assert "--join-keys alike" in said


def test_a_joined_file_is_scored_as_the_same_table_in_one_file(bedside, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    whole = pd.DataFrame({"id": [f"P{n}" for n in range(60)], "seen": "2020-03-01"})
    whole = whole.assign(crp=whole.index * 1.5 + 1, died=["no", "no", "yes"] * 10 + ["yes"] * 30)
    whole.to_csv("whole.csv", index=False)
    whole[["id", "seen"]].to_csv("patients.csv", index=False)
    results = [("2020-01-01", 7), ("2020-02-01", 0), ("2020-04-01", 50)]
    labs = [whole[["id"]].assign(taken=day, crp=whole["crp"] + more) for day, more in results]
    pd.concat(labs).sample(frac=1, random_state=0).to_csv("labs.csv", index=False)
    model = run("own", read_table(Path("whole.csv").read_bytes()), "died", model="penalised")
    Path("m.json").write_bytes(model.to_model("m").to_bytes())

    def risks(files):
        status, out, _ = bedside(f"predict m.json {files}")
        assert status == 0
        return pd.read_csv(io.StringIO(out))["p_yes"].tolist()

    expected = risks("whole.csv")
    assert len(set(expected)) == 60
    assert risks("patients.csv --join labs.csv --as-of seen") == pytest.approx(expected)


@pytest.mark.parametrize("predictor", ["", "--derive twice=2*crp --ignore crp"])
def test_results_learned_as_of_a_date_are_validated_as_of_one(
    bedside, tmp_path, monkeypatch, without_rivals, predictor
):
    monkeypatch.chdir(tmp_path)
    for site, date, seed in (("a", "seen", 0), ("b", "admitted", 1)):
        random = np.random.default_rng(seed)
        ids, crp = [f"{site}{n}" for n in range(80)], random.normal(50, 10, 80).round(1)
        died = crp + random.normal(0, 15, 80) > 50
        patients = {"id": ids, date: pd.date_range("2020-03-01", periods=80), "died": died}
        pd.DataFrame(patients).to_csv(f"{site}.csv", index=False)
        results = {"2020-02-01": crp, "2020-09-01": crp + 10 * died}
        labs = [pd.DataFrame({"id": ids, "taken": day, "crp": own}) for day, own in results.items()]
        pd.concat(labs).to_csv(f"{site}-labs.csv", index=False)
    fit = "fit own a.csv --join a-labs.csv --as-of seen --outcome died --set model=penalised"
    assert bedside(f"{fit} {predictor} --workers 1 --save m.json")[0] == 0

    predict = "predict m.json b.csv --join b-labs.csv"
    status, _, said = bedside(f"{predict} --repeats last --json")
    assert status == 2
    assert "on or before “seen”" in said
    assert "Give --as-of" in said
    status, _, said = bedside(f"{predict} --as-of admitted --json")
    assert status == 0
    assert "flatter" not in said
    status, out, said = bedside(f"{predict} --repeats last --ignore died")
    assert (status, len(out.splitlines())) == (0, 81)
    assert "on or before “seen”" in said
    assert "No verdict" not in said
