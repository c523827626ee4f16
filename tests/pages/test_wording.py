"""What the Data step says of models, settings and notes."""

from core.data import ReadOptions, read_table
from core.learners.choosing import WHEN_TO_CHOOSE
from core.server.desk import Upload
from tests.pages.test_pages import _close_workers, open_page  # noqa: F401

ROWS = "".join(
    f"{'<5' if at == 3 else at + 5},{'YN'[at % 3 > 0]},{'ab'[at % 2]}\n" for at in range(40)
)


def loaded():
    data, page = f"crp,smoker,class\n{ROWS}".encode(), open_page("own")
    desk = page.session_state["tab"].desks["own"]
    desk.upload = Upload("ward.csv", data, ReadOptions(), read_table(data))
    desk.choices["outcome"] = "class"
    return page.run()


def test_a_guessed_value_stays_in_sight_and_a_spelling_is_folded():
    page = loaded()
    [folded] = (own for own in page.expander if own.label == "1 routine note")
    assert "as yes" in folded.markdown[0].value
    assert "half the limit" not in folded.markdown[0].value
    assert any("half the limit" in own.value for own in page.markdown)


def test_the_chosen_model_says_when_to_choose_it_and_no_limit_reads_as_all():
    page = loaded()
    model = next(own for own in page.selectbox if own.label.startswith("Model that gives"))
    model.set_value("points").run()
    assert WHEN_TO_CHOOSE["points"] in [own.value for own in page.caption]
    assert page.select_slider[0].options[:2] == ["all", "1"]
    page.select_slider[0].set_value(2).run()
    assert page.session_state["tab"].desks["own"].choices["keep"] == 2
