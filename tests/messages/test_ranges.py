import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.messages.ranges import outward, outward_text


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [
        (18, 87, "10 to 90"),
        (0.31, 312.4, "0 to 350"),
        (7.21, 7.58, "7.2 to 7.6"),
        (-3.7, 11.2, "-4 to 12"),
        (0.3, 0.9, "0.3 to 0.9"),
        (73, 73, "70 to 80"),
        (0, 0, "0 to 0"),
    ],
)
def test_ends_are_round(low, high, text):
    assert outward_text(low, high) == text


@given(st.integers(-(10**6), 10**6), st.integers(1, 10**6), st.integers(0, 6))
def test_the_range_is_held_and_not_much_widened(start, length, decimals):
    low, high = start / 10**decimals, (start + length) / 10**decimals
    wide_low, wide_high = outward(low, high)
    assert wide_low <= low < high <= wide_high
    assert wide_high - wide_low < 1.41 * (high - low)
