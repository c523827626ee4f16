"""A saved model of a number, on a file that has the outcome."""

import json

import pandas as pd
import pytest
from scipy.stats import linregress
from sklearn.metrics import mean_absolute_error, r2_score

from core.cli import main
from core.data import ColumnOptions
from core.execution.runner import Runner
from core.outcomes import external_sections
from core.studies.opening import load_model
from core.views.downloads import as_csv_file
from tests.outcomes.number.test_saved import STAY, analysed, scored, ward

pytestmark = pytest.mark.usefixtures("without_rivals")

FIRST, SECOND = ward(300), ward(250, seed=1)


@pytest.fixture(scope="module")
def model():
    return analysed(FIRST).to_model("Stay")


def summary(scores):
    return external_sections(scores.external).summary()


def test_the_command_validates_as_other_libraries_do(model, tmp_path, capsys):
    saved, file, report = tmp_path / "m.json", tmp_path / "new.csv", tmp_path / "report.html"
    saved.write_bytes(model.to_bytes())
    file.write_bytes(as_csv_file(SECOND))
    assert main(["predict", str(saved), str(file), "--json", "--report", str(report)]) == 0
    found = json.loads(capsys.readouterr().out)["validation"]
    frame, y = scored(model, SECOND).frame.reset_index(), SECOND[STAY]
    expected = {
        "r2": r2_score(y, frame["mean"]),
        "mae": mean_absolute_error(y, frame["mean"]),
        "bias": (frame["mean"] - y).mean(),
        "calibration_slope": linregress(frame["mean"], y).slope,
        "coverage": y.between(frame["lower"], frame["upper"]).mean(),
    }
    for key, value in expected.items():
        assert found[key] == pytest.approx(value, abs=1e-5)
        assert found["intervals"][key][0] < value < found["intervals"][key][1]
    assert found["beats_base_rate"]
    assert found["beats_own_mean"]
    assert "Bland–Altman" in report.read_text()
    assert main(["predict", str(saved), str(file), "--above", "7"]) == 0
    assert "upper,chance_above_7," in capsys.readouterr().out


def test_another_unit_is_converted_and_a_wrong_one_holds_up_only_the_verdict(model):
    weeks = SECOND.assign(**{STAY: SECOND[STAY] / 7})
    expected = pytest.approx(summary(scored(model, SECOND))["mae"])
    assert summary(scored(model, weeks.rename(columns={STAY: "Stay (weeks)"})))["mae"] == expected
    for name in STAY, "Stay":
        frame = weeks.rename(columns={STAY: name})
        scores = scored(model, frame)
        assert (scores.scored, scores.external) == (250, None)
        assert "Which unit" in str(scores.unmatched)
        answered = scored(model, frame, columns={name: ColumnOptions(unit="weeks")})
        assert summary(answered)["mae"] == expected


def test_a_blank_outcome_is_left_out_and_told_of(model):
    scores = scored(model, SECOND.assign(**{STAY: SECOND[STAY].mask(SECOND.index < 7)}))
    assert summary(scores)["rows"] == 243
    assert any("leaves out 7 scored rows" in note for note in scores.notes)


def test_shared_patients_get_no_verdict_and_new_ones_are_seldom_doubted(model):
    assert scored(model, FIRST).external.is_training_table
    for old, new in (300, 20), (270, 0):
        assert scored(model, pd.concat([FIRST[:old], SECOND[:new]])).external.doubt
    doubts = [scored(model, ward(30 * seed, seed)).external.doubt for seed in range(1, 21)]
    assert sum(map(bool, doubts)) <= 1


def test_a_site_with_longer_stays_is_warned_and_mended_by_recalibration(model):
    def longer(frame):
        return frame.assign(age=frame["age"] + 15, **{STAY: frame[STAY] + 15})

    days = {STAY: ColumnOptions(unit="days")}

    content = external_sections(scored(model, longer(SECOND), columns=days).external)
    assert content.headline()[0].text.startswith("The model's estimates are too low here, by ")
    assert "worse than giving all these patients the mean" in content.headline()[0].text
    new, [verdict, *_] = content.recalibrate(Runner())
    new = load_model(new.to_bytes())
    assert verdict.tone == "good"
    found = summary(scored(new, longer(ward(2000, seed=2))))
    assert abs(found["bias"]) < 0.7
    assert 0.85 < found["coverage"] < 0.95
    assert "recalibrated to 250 patients" in new.trained_on()
    assert min(new.use.above) >= 15
    for own in FIRST, longer(SECOND):
        assert scored(new, own, columns=days).external.is_training_table
