import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

from core.analysis.models.by_hand import usable_for
from core.data import ReadOptions
from core.data.explained_blanks import with_inapplicable_blanks
from core.messages.errors import InputError
from core.outcomes.classes.form.classifier_form import respond
from core.scoring.score import read_cases, score
from core.studies.opening import load_model
from tests.helpers import cohort_of, run

pytestmark = pytest.mark.usefixtures("without_rivals")


def scans(rows=600):
    random = np.random.default_rng(0)
    is_seen, diameter = random.random(rows) < 0.6, random.normal(8, 2, rows).round(1)
    is_ill = random.random(rows) < expit(np.where(is_seen, 0.5 + 0.8 * (diameter - 8), -1))
    return pd.DataFrame(
        {
            "seen": np.where(is_seen, "yes", "no"),
            "diameter": np.where(is_seen, diameter, np.nan),
            "pulse": random.normal(90, 12, rows).round(1),
            "ill": np.where(is_ill, "yes", "no"),
        }
    )


def found(frame, chosen=None):
    return with_inapplicable_blanks(cohort_of(frame, "ill"), chosen)


@pytest.fixture(scope="module")
def result():
    return run("own", scans(), "ill", model="logistic")


def test_the_neighbours_odds_ratio_is_that_of_the_nested_model(result):
    frame = scans()
    usual = round(frame["diameter"].median(), 1)
    nested = frame.assign(seen=frame["seen"] == "yes", diameter=frame["diameter"] - usual)
    design = sm.add_constant(nested.drop(columns="ill").fillna(0).astype(float))
    expected = np.exp(sm.Logit(frame["ill"] == "yes", design).fit(disp=0).params)
    ratios = {name: own["value"] for name, own in result.summary()["odds_ratios"].items()}
    assert ratios == pytest.approx(expected.drop("const").to_dict(), rel=1e-5)
    assert ratios["seen"] == pytest.approx(np.exp(1.5), rel=0.3)
    assert result.cohort.as_recorded["diameter"].count() == frame["diameter"].count()


def test_the_saved_model_and_its_form_follow(result):
    model = load_model(result.to_model("m").to_bytes())
    text = b"seen,diameter,pulse\nno,,90\nno,12,90\nyes,12,90\n"
    scored = score(model, read_cases(model, text, ReadOptions())).frame
    assert scored["p_yes"].iloc[0] == scored["p_yes"].iloc[1] == pytest.approx(expit(-1), abs=0.06)
    assert ["does not apply" in note for note in scored["note"]] == [False, True, False]

    answer = respond(model, {"0": "no", "2": "90"})
    assert answer["chances"][0]["chance"] == pytest.approx(scored["p_yes"].iloc[0])
    assert not any("iameter" in row["name"] for row in answer["details"]["rows"])


def test_a_value_entered_alone_shows_that_it_applies(result):
    model = load_model(result.to_model("m").to_bytes())
    text = b"seen,diameter,pulse\nyes,9,90\n,9,90\n,0,90\n,,90\n"
    scored = score(model, read_cases(model, text, ReadOptions())).frame
    assert scored["p_yes"].iloc[1] == scored["p_yes"].iloc[0]
    assert ["taken as “yes”" in note for note in scored["note"]] == [False, True, False, False]

    answer = respond(model, {"1": "9", "2": "90"})
    assert answer["chances"][0]["chance"] == pytest.approx(scored["p_yes"].iloc[0])
    assert any("taken as “yes”" in note for note in answer["notes"])


def test_where_several_levels_remain_the_form_takes_the_commonest_and_says_so():
    frame = scans(300)
    frame["seen"] = frame["seen"].where(frame["seen"] == "no", np.resize(["partly", "fully"], 300))
    model = run("own", frame, "ill", model="logistic").to_model("m")
    commonest = frame["seen"][frame["seen"] != "no"].mode()[0]
    implied, given = (respond(model, {"0": level, "1": "9"}) for level in ("", commonest))
    assert implied["chances"][0]["chance"] == given["chances"][0]["chance"]
    assert implied["notes"] == [f"“seen” is taken as “{commonest}”, since “diameter” has a value."]
    assert not given["notes"]


def test_in_training_too_a_value_shows_that_it_applies():
    frame = scans()
    frame.loc[frame.index[frame["seen"] == "yes"][:30], "seen"] = None
    assert list(found(frame).X["seen"]) == list(scans()["seen"])


def test_a_value_that_is_set_aside_is_not_queried(result):
    model = load_model(result.to_model("m").to_bytes())
    cases = read_cases(model, b"seen,diameter,pulse\nno,40,90\nyes,40,90\n", ReadOptions())
    assert ["training range" in note for note in score(model, cases).frame["note"]] == [False, True]
    asked = ["query" in respond(model, {"0": seen, "1": "400"}) for seen in ("no", "yes")]
    assert asked == [False, True]


def test_a_form_of_points_reads_plainly_with_one_value():
    frame = scans(300).rename(columns={"diameter": "diameter (mm)"})
    model = run("own", frame, "ill", model="points").to_model("m")
    names = [row["name"] for row in respond(model, {"1": "13"})["details"]["rows"]]
    assert any(name.endswith(" mm or more") for name in names)
    [note] = respond(model, {"2": "90"})["notes"]
    assert note == "Only 1 of 3 values is known. The rest are guessed from it."


def test_a_printed_model_names_the_stand_in():
    cohort = found(scans())
    median = round(scans()["diameter"].median(), 1)
    assert usable_for("card", cohort, cohort.X).endswith(
        f"does not apply, and counts as {median:g}."
    )


def test_a_short_form_asks_for_what_tells_whether_a_value_applies():
    model = run("own", scans(300), "ill", model="logistic", keep=1).to_model("m")
    assert [variable.name for variable in model.variables] == ["seen", "diameter"]


def test_the_user_can_say_that_they_are_only_unknown():
    cohort = found(scans(), ())
    assert cohort.X["diameter"].hasnans
    assert cohort.explained_blanks == ("diameter",)


def test_where_some_have_a_value_it_is_offered_and_not_assumed():
    frame = scans()
    frame.loc[frame.index[frame["seen"] == "no"][:20], "diameter"] = 5.0
    assert not found(frame).inapplicable
    assert "say so under Settings" in str(found(frame).notes[-1])
    chosen = found(frame, ["Diameter"])
    assert chosen.X["diameter"][chosen.X["seen"] == "no"].nunique() == 1
    assert "20 had a value that is not used" in str(chosen.notes[-1])


def test_a_blank_where_it_does_apply_stays_unknown():
    frame = scans()
    frame.loc[frame.index[frame["seen"] == "yes"][:30], "diameter"] = np.nan
    assert found(frame).X["diameter"].isna().sum() == 30


def test_one_that_does_not_apply_can_explain_the_next():
    frame = scans()
    frame["swollen"] = frame["diameter"].gt(9).map({True: "yes", False: "no"})
    frame["wall"] = frame["pulse"].div(30).sample(frac=1, random_state=0).to_numpy().round(1)
    frame.loc[frame["swollen"] == "no", "wall"] = np.nan
    frame.loc[frame["seen"] == "no", "swollen"] = None
    cohort = found(frame)
    assert cohort.inapplicable["wall"].column == "swollen"
    assert not cohort.X.isna().any(axis=None)


def test_blanks_by_chance_are_not_explained():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(["no", "yes"], (150, 30), p=[0.93, 0.07])).add_prefix(
        "sign "
    )
    frame = frame.mask(random.random(frame.shape) < 0.45).assign(ill=np.resize(["no", "yes"], 150))
    assert found(frame).explained_blanks == ()
    with pytest.raises(InputError, match="cannot mean"):
        found(frame, ["sign 3"])
