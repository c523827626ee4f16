import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from core.data import ColumnOptions, ReadOptions, read_table
from core.messages.errors import InputError
from core.outcomes.classes.measures.by_class import rows_by_class
from core.scoring.score import read_cases, score
from core.storage.format_1 import with_its_reading_stated
from core.studies.pelvic.example import example
from core.views.downloads import as_csv_file
from tests.helpers import run

pytestmark = pytest.mark.usefixtures("without_rivals")

P = ["p_no", "p_yes"]


@pytest.fixture(scope="module")
def model():
    random = np.random.default_rng(0)
    ill = random.random(200) < 0.5
    frame = pd.DataFrame(
        {
            "age": np.where(np.arange(200) < 5, 999, random.normal(40 + 20 * ill, 9).round()),
            "pain": np.where(random.random(200) < 0.2 + 0.5 * ill, "Severe", "None"),
            "fever": np.where(random.random(200) < 0.2 + 0.5 * ill, "x", ""),
            "ill": ill,
        }
    )
    options = ReadOptions(blanks="absent", columns={"age": ColumnOptions(missing=("999",))})
    return run("pelvic", read_table(as_csv_file(frame), options), "ill", networks=5).to_model("m")


def scored(model, text, **options):
    return score(model, read_cases(model, text.encode(), ReadOptions(**options)))


def test_column_order_spelling_and_other_rows_do_not_matter(model):
    alone = scored(model, "age,pain,fever\n70,Severe,yes\n").frame
    among = scored(model, "FEVER;extra;Pain ;Age\n0;a;none;30,5\n+;b;severe;70\n").frame
    assert among[P].iloc[1].tolist() == alone[P].iloc[0].tolist()
    assert alone["p_yes"].iloc[0] > 0.9 > 0.1 > among["p_yes"].iloc[0]


def test_months_are_converted_for_a_model_of_bare_ages(model):
    in_months, in_years = (scored(model, f"age,pain\n{age},Severe\n") for age in ("84 months", 7))
    assert in_months.frame[P].equals(in_years.frame[P])


def test_a_model_of_format_1_takes_percentages_as_the_fractions_that_it_learned():
    share = np.linspace(0.2, 0.6, 60).round(3)
    new = run("pelvic", pd.DataFrame({"EF": share, "ill": share < 0.4}), networks=1).to_model("m")
    content = new.model_dump(mode="json")
    content["variables"][0]["follows_coding"] = False
    old = new.model_validate(with_its_reading_stated(content))
    shown, stored = (scored(old, f"EF,ward\n{cell},a\n").frame for cell in ("25%", "0.25"))
    assert shown["p_yes"].item() == stored["p_yes"].item() > 0.8


def test_a_blank_column_an_absent_one_and_a_missing_code_are_all_unknown(model):
    frames = [
        scored(model, text).frame
        for text in (
            "age,pain,fever\n,None,no\n",
            "pain,fever\nNone,no\n",
            "age,pain,fever\n999,None,no\n",
        )
    ]
    assert frames[0][P].equals(frames[1][P])
    assert frames[0][P].equals(frames[2][P])
    assert "lacks age" in frames[1]["note"].iloc[0]


def test_rows_that_cannot_be_scored_keep_their_place(model):
    frame = scored(
        model, "id,age,pain,fever\n1,70,Sever,no\n,,,\n3,7o,None,no\n4,110,None,no\n5,50,None,2\n"
    ).frame
    assert frame["p_yes"].notna().tolist() == [False, False, False, True, False]
    likelier = "yes" if frame["p_yes"].iloc[3] > 0.5 else "no"
    assert frame["most_probable"].fillna("").tolist() == ["", "", "", likelier, ""]
    for note, told in zip(
        frame["note"],
        [
            "“Sever” in “pain”",
            "empty",
            "“7o” in “age”",
            "outside the training range",
            "“2” in “fever”",
        ],
        strict=True,
    ):
        assert told in note


def test_blanks_are_asked_about_where_they_meant_absent_in_training(model):
    text = "age,pain,fever\n70,Severe,\n"
    with pytest.raises(InputError, match="absent or not assessed"):
        scored(model, text)
    assert scored(model, text, blanks="absent").frame.equals(
        scored(model, "age,pain,fever\n70,Severe,no\n").frame
    )


def test_a_file_of_other_columns_is_refused(model):
    with pytest.raises(InputError, match="none of the model's columns"):
        scored(model, "a,b\n1,2\n")


def test_the_papers_names_in_another_language_are_matched(pelvic_model):
    english, chinese = (
        scored(pelvic_model, text).frame
        for text in ("sacral tenderness\nyes\n", "骶骨压痛\n阳性\n")
    )
    assert english.equals(chinese)


def test_external_validation(pelvic_model):
    new = example(seed=1)
    scores = scored(pelvic_model, new.to_csv(index=False))
    expected = log_loss(new["Tile type"], scores.frame[["p_A", "p_B", "p_C"]])
    assert scores.validation.score("model", "log_loss").value == pytest.approx(expected)


def test_classes_that_were_merged_in_training_are_merged_in_validation():
    classes = np.repeat(["a", "b", "c", "d"], [20, 20, 3, 3])
    frame = pd.DataFrame(
        {"age": np.random.default_rng(0).normal(size=46).round(2), "site": classes}
    )
    model = run("own", frame, "site", merge_rare=True).to_model("m")
    assert rows_by_class(scored(model, frame.to_csv(index=False)).validation).tolist() == [
        20,
        20,
        6,
    ]
