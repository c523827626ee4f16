import hashlib
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.data import ReadOptions
from core.messages.errors import InputError
from core.outcomes.classes.saved.model import SavedClassifier
from core.scoring.score import read_cases, score
from core.storage import format_2
from core.storage.format_1 import upgraded
from core.studies.form_page import answer_to, form_of
from core.studies.model_store import ModelStore
from core.studies.opening import load_model
from core.studies.pelvic.example import example
from core.views.downloads import as_csv_file
from tests.helpers import as_if_real, run, stored_bytes

FIXTURES = Path(__file__).parent / "format_1"
RELEASED = sorted(Path(__file__).parent.glob("format_*/*.bedside.json*"))


def test_a_reloaded_model_predicts_as_before(pelvic_result, pelvic_model):
    reloaded, X = load_model(pelvic_model.to_bytes()), pelvic_result.cohort.X
    assert reloaded.id == pelvic_model.id
    assert reloaded.predict(X).to_numpy() == pytest.approx(
        pelvic_result.learner.predict_proba(X), abs=1e-12
    )


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_released_files_open_whole_and_predict_as_they_did(path):
    data = stored_bytes(path)
    model = load_model(data)
    assert model.to_bytes() == data
    assert model.id == json.loads(data)["sha256"][:16]
    cases = path.with_name(f"{path.name.partition('.')[0]}.csv")
    expected = (
        pd.read_csv(cases)
        .filter(like="expected ")
        .rename(columns=lambda name: name.removeprefix("expected "))
    )
    found = score(model, read_cases(model, cases.read_bytes(), ReadOptions())).frame[
        expected.columns
    ]
    assert expected.size >= 6
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-5)


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("format_*/*.answer.json")), ids=lambda path: path.name
)
def test_released_files_give_the_ranges_and_curves_that_they_did(path):
    [file] = path.parent.glob(f"{path.name.partition('.')[0]}.bedside.json*")
    model, frozen = load_model(stored_bytes(file)), json.loads(path.read_text())
    answer = answer_to(model, frozen["entries"])
    curves = {
        key: answer["curves"][key][::10] for key in {"patient", "usual"} & set(frozen["answer"])
    }
    found = answer["chances"][0] | curves
    for key, expected in frozen["answer"].items():
        assert found[key] == pytest.approx(expected, abs=2e-4)
    # Thresholds and published actions go by these names, so other wording would lose them.
    assert set(model.use.thresholds) == {own.key for own in form_of(model).possibilities}


def test_format_1_keeps_reading_a_column_against_the_coding_in_its_name():
    file = json.loads((FIXTURES / "atherosclerosis.bedside.json").read_bytes())
    name = "smoking history (0=yes, 1=no)"
    old = json.loads(json.dumps(file["model"]).replace("smoking history", name))
    model = SavedClassifier.model_validate(format_2.upgraded(upgraded(old)))
    cases = read_cases(model, f'"{name}",age\n1,60\n0,50\n'.encode(), ReadOptions())
    assert cases.table[name].values.tolist() == ["yes", "no"]


def test_format_1_keeps_deriving_from_a_weight_without_a_unit_as_from_kilograms():
    model = load_model((FIXTURES / "atherosclerosis.bedside.json").read_bytes())
    bare, stated = (
        score(
            model, read_cases(model, f"{name},height\n165,1.8\n175,1.9\n".encode(), ReadOptions())
        )
        for name in ("weight", "weight (kg)")
    )
    assert bare.frame["p_yes"].tolist() == pytest.approx(stated.frame["p_yes"].tolist())


def test_a_model_of_format_1_that_was_saved_again_in_format_2_reads_files_as_it_did():
    """As one was when it was recalibrated."""
    file = json.loads((FIXTURES / "atherosclerosis.bedside.json").read_bytes())
    model = upgraded(file["model"])
    text = json.dumps(model, sort_keys=True, separators=(",", ":"))
    again = {"version": 2, "model": model, "sha256": hashlib.sha256(text.encode()).hexdigest()}
    loaded = load_model(json.dumps(file | again).encode())
    cases = read_cases(loaded, b"weight,height\n165,1.8\n175,1.9\n", ReadOptions())
    assert cases.units["weight"].unit == "kg"


def longest_list(content):
    if isinstance(content, dict):
        return max(map(longest_list, content.values()), default=0)
    return max([len(content), *map(longest_list, content)]) if isinstance(content, list) else 0


def test_the_file_holds_no_patient_rows():
    frame = pd.concat([as_if_real("pelvic")] * 6, ignore_index=True).iloc[:, 12:]
    frame["marker"] = np.random.default_rng(0).uniform(1, 2, len(frame)).round(9)
    frame["name"] = [f"Name{n}x" for n in range(len(frame))]
    data = run("pelvic", frame, networks=3).to_model("m").to_bytes()
    assert b"Name" not in data
    assert (
        sum(str(value).encode() in data for value in frame["marker"]) == 2
    )  # the ends of its range
    of_half = run("pelvic", frame[: len(frame) // 2], networks=3).to_model("m").to_bytes()
    assert longest_list(json.loads(data)) == longest_list(json.loads(of_half)) < len(frame) / 2


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data.replace(b'"rows":172', b'"rows":173'), "damaged or has been edited"),
        (lambda data: data.replace(b'"version":3', b'"version":4'), "newer Bedside"),
        (lambda _: b"\x80\x04cos\nsystem\n.", "not a Bedside model"),
        (lambda _: b"[" * 100_000, "not a Bedside model"),
    ],
)
def test_damaged_and_newer_files_are_refused(pelvic_model, damage, message):
    with pytest.raises(InputError, match=message):
        load_model(damage(pelvic_model.to_bytes()))


def test_parameters_that_do_not_fit_are_refused_despite_a_right_checksum(pelvic_model):
    broken = pelvic_model.changed(parameters=pelvic_model.parameters | {"structures": [[0, 0]]})
    with pytest.raises(InputError, match="damaged"):
        load_model(broken.to_bytes())


def test_a_process_killed_while_saving_leaves_earlier_models_whole(pelvic_model, home):
    ModelStore().save(pelvic_model)
    # The child stalls with the new bytes written and not yet in place.
    script = (
        "import os, time; from core.studies.model_store import ModelStore;"
        "store = ModelStore();"
        "os.fsync = lambda _: time.sleep(60); store.save(store.contents()[0][0])"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as child:
        while not list(home.glob("models/.*.partial")) and child.poll() is None:
            time.sleep(0.05)
        child.kill()
    assert list(home.glob("models/.*.partial"))
    models, broken = ModelStore().contents()
    assert ([model.to_bytes() for model in models], broken) == ([pelvic_model.to_bytes()], {})


def test_publishing_and_withdrawing(pelvic_model):
    store = ModelStore()
    store.save(pelvic_model)
    with pytest.raises(InputError, match="whom the model is for"):
        store.publish(pelvic_model.id, " ")
    store.publish(pelvic_model.id, "Adults")
    assert ModelStore().published()[0][1].audience == "Adults"
    store.withdraw(pelvic_model.id)
    assert ModelStore().published() == []


def test_a_simulated_model_cannot_be_published():
    model, store = run("pelvic", example(), networks=5).to_model("m"), ModelStore()
    store.save(model)
    with pytest.raises(InputError, match="simulated"):
        store.publish(model.id, "Adults")
    scores = score(model, read_cases(model, as_csv_file(example().head(3)), ReadOptions()))
    assert scores.frame["note"].str.startswith("simulated").all()


@pytest.mark.parametrize(
    ("name", "marked"), [("pelvic distraction test", ()), ("my test", ("my test",))]
)
def test_a_model_that_needs_an_unsafe_sign_cannot_be_published(name, marked):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, 2, (150, 3)), columns=["a", "b", "tile"])
    frame[name] = frame["tile"] ^ (random.random(150) < 0.1)
    result = run("pelvic", frame, "tile", networks=5, never_suggest=marked)
    assert result.held_out.beats("model", "base_rate")
    assert "does not beat the base rate" in result.to_model("m").why_not_publishable()
