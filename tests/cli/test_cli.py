import io
import json
import shlex

import pandas as pd
import pytest

from core.cli import main
from core.data import ColumnOptions, ReadOptions, Role, read_table
from core.execution.runner import Runner
from core.studies import STUDIES
from core.studies.run import run_study
from core.studies.specification import Specification
from core.views.downloads import as_csv_file
from tests.helpers import as_if_real


@pytest.fixture
def bedside(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(command):
        status = main(shlex.split(command))
        return status, *capsys.readouterr()

    return call


@pytest.mark.parametrize(
    ("study", "outcome", "columns"),
    [
        ("pelvic", "Tile type", ["p_A", "p_B", "p_C"]),
        ("bone", "bone formation rate (%)", ["mean", "sd", "lower", "upper"]),
        (
            "blood",
            "organ system",
            ["p_digestive", "p_musculoskeletal", "p_respiratory", "p_urological"],
        ),
        ("atherosclerosis", "subclinical atherosclerosis", ["p_no", "p_yes"]),
    ],
)
@pytest.mark.slow
@pytest.mark.usefixtures("one_split")
def test_fit_save_report_and_predict_at_any_worker_count(
    bedside, tmp_path, study, outcome, columns
):
    frame = as_if_real(study).head(200)
    (tmp_path / "t.csv").write_bytes(as_csv_file(frame))
    fit = f"fit {study} t.csv --outcome '{outcome}' --json"
    status, out, _ = bedside(f"{fit} --workers 2 --save m.json --report r.html")
    assert status == 0
    assert out == bedside(f"{fit} --workers 1")[1]
    found = json.loads(out)
    assert found["rows"] == len(frame)
    metrics = {"r2", "js", "coverage"} if study == "bone" else {"log_loss", "accuracy", "auc"}
    assert metrics <= set(found["held_out"]["model"])
    assert {"base_rate", "linear"} <= set(found["held_out"])
    assert ("TRIPOD+AI</h2>" in (tmp_path / "r.html").read_text("utf-8")) == (study != "bone")

    status, out, _ = bedside("predict m.json t.csv")
    predicted = pd.read_csv(io.StringIO(out))
    assert (status, len(predicted)) == (0, len(frame))
    assert predicted[columns].notna().all(axis=None)


def test_networks_in_json_equal_the_oracle(bedside, shared):
    out = bedside(
        f"fit pelvic {shared}/oracle/synthetic_172x19.csv --outcome Tile --json --workers 1"
    )[1]
    networks, expected = (
        json.loads(out)["networks"],
        json.loads((shared / "oracle/k2.json").read_text())["k2"]["given"],
    )
    assert list(networks) == ["given", "information_gain", "chi_square", "all_candidates"]
    assert networks["given"]["parents"] == expected["parents"]
    assert networks["given"]["score"] == pytest.approx(sum(expected["local_scores"].values()))


def test_a_runs_command_repeats_it(bedside, tmp_path):
    frame = (
        as_if_real("pelvic")
        .rename(columns={"hip tenderness": "-hip; $(it's)=1"})
        .assign(age=[999, *range(20, 77)] * 2 + [40] * 56)
    )
    (tmp_path / "my table.csv").write_bytes(data := as_csv_file(frame))
    options = ReadOptions(columns={"age": ColumnOptions(missing=("999",))})
    settings = STUDIES["pelvic"].method.Settings(
        outcome="Tile type",
        roles={"-hip; $(it's)=1": Role.LEFT_OUT},
        terms={"FABER test": ""},
        model="paper",
        required=(("age", "head injury"),),
        networks=3,
        seed=7,
    )
    specification = Specification(study="pelvic", reading=options, settings=settings)
    run = run_study(specification, "my table.csv", read_table(data, options), Runner())
    out = bedside(run.command().removeprefix("bedside") + " --json --workers 1")[1]
    assert json.loads(out) == run.result.summary() | {"simulated": False}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("inspect absent.csv", "Cannot read absent.csv"),
        ("inspect ticks.csv", "--blanks absent"),
        ("inspect t.csv --kind age", "takes one of"),
        ("fit pelvic t.csv --outcome other", "no column “other”"),
        ("fit pelvic t.csv --outcome 'Tile type' --set bins=1", "“bins”"),
        ("fit pelvic t.csv --outcome 'Tile type' --set colour=red", "no setting “colour”"),
        ("fit pelvic t.csv --outcome 'Tile type' --save t.csv", "Cannot write to t.csv"),
        ("fit atherosclerosis t.csv --outcome 'Tile type'", "two classes"),
        ("fit bone t.csv --outcome 'Tile type'", "must hold numbers"),
        ("predict t.csv t.csv", "not a Bedside model"),
    ],
)
def test_bad_input_exits_2_with_the_cause(bedside, tmp_path, command, cause):
    (tmp_path / "t.csv").write_bytes(as_csv_file(as_if_real("pelvic")))
    (tmp_path / "ticks.csv").write_text("pain,tile\nx,A\n,B\n")
    status, out, err = bedside(command)
    assert (status, out) == (2, "")
    assert cause in err


def test_running_out_of_memory_is_a_message(bedside, tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_bytes(as_csv_file(as_if_real("pelvic")))
    monkeypatch.setattr(Runner, "run", lambda *_: bytearray(2**60))
    status, out, error = bedside("fit pelvic t.csv --outcome 'Tile type' --workers 1")
    assert (status, out) == (2, "")
    assert error.endswith("There is not enough memory for this. Try fewer rows or columns.\n")


def test_saving_merges_a_class_of_a_few_patients_or_is_refused(bedside, tmp_path):
    rows = zip(range(30, 90), ["a", "b"] * 26 + ["c"] * 7 + ["d"], strict=True)
    (tmp_path / "t.csv").write_text("age,site\n" + "".join(f"{age}.5,{y}\n" for age, y in rows))
    fit = "fit own t.csv --outcome site --set model=naive_bayes --workers 1 --save m.json"
    status, _, errors = bedside(f"{fit} --set merge_rare=false")
    assert (status, (tmp_path / "m.json").exists()) == (2, False)
    assert "merge_rare=true" in errors
    status, _, errors = bedside(fit)
    assert status == 0
    assert "Merged “c” and “d”" in errors
    assert json.loads((tmp_path / "m.json").read_text())["model"]["class_patients"] == [26, 26, 8]
