"""A file that shares patients with the training table, and honest ones that do not."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from core.cli import main
from core.data import ReadOptions
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.outcomes import external_sections
from core.outcomes.classes.saved.recalibrate import recalibrate
from core.scoring.overlap import class_means
from core.scoring.score import read_cases, score
from core.studies.opening import load_model
from core.views.downloads import as_csv_file
from tests.helpers import run

pytestmark = pytest.mark.usefixtures("without_rivals")


def patients(seed, rows):
    random = np.random.default_rng(seed)
    frailty = random.normal(size=rows)
    labs = {f"lab{at}": np.exp(frailty / 3 + random.normal(size=rows) / 2) for at in range(6)}
    frame = pd.DataFrame(labs).round(2)
    frame["age"] = (65 + 8 * frailty + random.normal(0, 9, rows)).round().clip(18, 85)
    frame["smoker"] = np.where(random.random(rows) < 0.3, "yes", "no")
    frame["died"] = np.where(random.random(rows) < expit(frailty - 0.5), "yes", "no")
    return frame


def external(model, frame):
    return score(model, read_cases(model, as_csv_file(frame), ReadOptions())).external


FIRST = patients(0, 200)


@pytest.fixture(scope="module")
def model():
    return run("own", FIRST, "died", model="logistic").to_model("m")


@pytest.mark.parametrize(("old", "new"), [(200, 10), (200, 200), (180, 0), (120, 0), (150, 50)])
@pytest.mark.parametrize("has_means", [True, False], ids=["new model", "old model"])
def test_shared_patients_get_no_verdict(model, old, new, has_means):
    model = model if has_means else model.changed(class_means={})
    found = external(model, pd.concat([FIRST[:old], patients(1, new)]))
    [said] = external_sections(found).headline()
    assert said.text.startswith("No verdict")
    with pytest.raises(InputError, match="overlap"):
        recalibrate(found, Runner())


def test_honest_samples_of_the_same_population_are_seldom_doubted(model):
    doubts = [external(model, patients(seed, 30 * seed)).doubt for seed in range(1, 21)]
    assert sum(map(bool, doubts)) <= 1


def test_signs_alone_are_told_by_their_means():
    def signs(seed, rows):
        cells = np.random.default_rng(seed).random((rows, 9)) < 0.4
        return pd.DataFrame(np.where(cells, "yes", "no"), columns=[*"abcdefgh", "died"])

    model = run("own", signs(0, 200), "died", model="logistic").to_model("m")
    assert "averages" in external(model, pd.concat([signs(0, 200), signs(1, 10)])).overlap
    assert not external(model, signs(2, 210)).overlap


def test_a_result_far_above_the_held_out_one_is_doubted(model):
    frame = patients(3, 300)
    risks = external(model, frame).held_out.predictions["model"][0, :, 1]
    frame["died"] = np.where(risks > np.median(risks), "yes", "no")
    assert "far above" in external(model, frame).overlap


def test_a_recalibrated_model_knows_every_table(model):
    second, third = patients(4, 220), patients(5, 240)
    for frame in (second, third):
        model = load_model(recalibrate(external(model, frame), Runner())[0].to_bytes())
    assert external(model, FIRST).is_training_table
    for frame in (FIRST, second, third):
        assert "averages" in external(model, pd.concat([frame, patients(6, 10)])).overlap


def test_one_patient_seldom_moves_a_stored_mean():
    def means(frame):
        numbers = frame.select_dtypes(float)
        stored = class_means(numbers, frame["died"].astype("category"), np.arange(len(frame)))
        return np.ravel(list(stored.values()))

    moved = [(means(FIRST) != means(FIRST.drop(at))).mean() for at in range(30)]
    assert np.mean(moved) < 0.25


def test_noise_is_not_recalibrated_into_a_result(shared, tmp_path, capsys):
    first, second = (str(shared / f"questions/noise_{rows}.csv") for rows in (150, 160))
    model, new = str(tmp_path / "m.json"), tmp_path / "new.json"
    fit = ["fit", "own", first, "--outcome=died", "--set=model=logistic", "--workers=1"]
    assert main([*fit, "--save", model]) == 0
    capsys.readouterr()
    assert main(["predict", model, second]) == 0
    assert "base rate" not in capsys.readouterr().err
    for option in ("--recalibrate", "--report"):
        assert main(["predict", model, second, option, str(new)]) == 2
        out, err = capsys.readouterr()
        assert len(out.splitlines()) == 161
        assert "overlap" in err
        assert "--new-patients" in err
        assert not new.exists()
    assert main(["predict", model, second, "--report", str(new), "--new-patients"]) == 0
    assert "declared to be new" in new.read_text()
