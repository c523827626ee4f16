import pytest

from core.studies import STUDIES

SIX = {"combined", "logistic", "points", "additive", "trees", "averaged"}


@pytest.mark.parametrize(
    ("study", "own"),
    [
        ("own", set()),
        ("pelvic", {"paper", "naive_bayes", "network"}),
        ("blood", {"tuned", "exact", "recurrent"}),
        ("atherosclerosis", {"blend", "paper"}),
    ],
)
def test_a_page_offers_six_learners_and_its_papers_own(study, own):
    assert set(STUDIES[study].method.Settings(outcome="y").offered()) == SIX | own


def test_a_saved_choice_of_another_learner_stays_on_offer():
    assert "tuned" in STUDIES["own"].method.Settings(outcome="y", model="tuned").offered()
