from hypothesis import example, given
from hypothesis import strategies as st

from core.data.words import fold, plain, tidy


@given(st.text("-0125.eE%aZ \t\xa0ＡİK−", max_size=7))
@example("2.0")
@example("1.5E0")
def test_folding_is_tidying_in_lower_case_but_for_an_abbreviations_full_stop(text):
    expected = tidy(plain(text))
    if expected.endswith(".") and len(expected) > 2 and expected[-3:-1].isalpha():
        expected = expected[:-1]
    assert fold(text) == expected
