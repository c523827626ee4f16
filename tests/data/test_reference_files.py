import json
import re

import pytest

from core.cli import main
from core.data import Role, make_cohort, read_table, suggest_roles
from core.outcomes.classes.outcome import Classes


def test_inspect_agrees_with_every_expected_reading(shared, capsys):
    expected = json.loads((shared / "intake" / "expected.json").read_text("utf-8"))
    assert len(expected) >= 17
    for name, reading in expected.items():
        status = main(["inspect", str(shared / "intake" / name), "--json"])
        out, err = capsys.readouterr()
        if "refused_naming" in reading:
            assert (status, out) == (2, ""), name
            assert reading["refused_naming"] in err, name
            continue
        found = json.loads(out)
        assert found["rows"] == reading["rows"], name
        assert [column["name"] for column in found["columns"]] == list(reading["columns"]), name
        for column in found["columns"]:
            for key, value in reading["columns"][column["name"]].items():
                assert column[key] == (pytest.approx(value) if key == "mean" else value), name


def test_inspect_agrees_with_every_hospital_reading(shared, capsys):
    expected = json.loads((shared / "hospital" / "expected.json").read_text("utf-8"))
    assert len(expected) >= 31
    for name, reading in expected.items():
        path = str(shared / "hospital" / name)
        status = main(["inspect", path, "--json", *reading.get("options", ())])
        out, err = capsys.readouterr()
        assert status == 0, (name, err)
        found = json.loads(out)
        columns = {column["name"]: column for column in found["columns"]}
        assert found["rows"] == reading["rows"], name
        for column, facts in reading["columns"].items():
            for key, value in facts.items():
                wanted = pytest.approx(value) if key == "mean" else value
                assert columns[column][key] == wanted, (name, column)
        for column, kind in reading.get("not_kind", {}).items():
            assert columns[column]["kind"] != kind, name
        for word in reading.get("note_naming", ()):
            assert word in " ".join(found["notes"]), name


def test_every_real_table_opens_with_its_row_count(shared):
    listed = re.findall(
        r"^\| (\S+) \| ([\d,]+) \|", (shared / "data" / "SOURCES.md").read_text("utf-8"), re.M
    )
    assert len(listed) >= 15
    for name, rows in listed:
        table = read_table((shared / "data" / name).read_bytes())
        assert len(table) == int(rows.replace(",", "")), name
        assert not any(column.question or len(column.unread) for column in table.columns), name


def test_a_column_that_gives_the_outcome_away_is_left_out(shared):
    table = read_table((shared / "data/blood/nhanes_cbc_cancer_system.csv").read_bytes())
    left_out = [
        name
        for name, (role, _) in suggest_roles(table, "organ_system").items()
        if role is Role.LEFT_OUT
    ]
    assert left_out == ["SEQN", "cancer_site"]


def test_rows_without_an_outcome_are_counted(shared):
    table = read_table((shared / "data/blood/meningitis_abm.dta").read_bytes())
    cohort = make_cohort(table, suggest_roles(table, "abm"), Classes)
    assert len(cohort.y) == 501
    assert any("80 rows without an outcome" in note.text for note in cohort.notes)
