import numpy as np
import pandas as pd

from core.data.frames import column_arrays, known_in

FRAME = pd.DataFrame(
    {
        "pulse": [np.nan, 71.0, 90.0],
        "sex": pd.Categorical(["male", None, "female"]),
        "age": [0.0, 52.0, np.nan],
        "smoker": pd.Categorical([None, "yes", "no"]),
    }
)


def test_the_arrays_are_the_columns_of_a_reordered_and_sliced_frame():
    X = FRAME.iloc[[2, 0], ::-1]
    arrays = column_arrays(X)
    assert list(arrays) == list(X)
    for name, column in X.items():
        pd.testing.assert_series_equal(pd.Series(arrays[name], X.index, name=name), column)


def test_a_single_row_gives_numbers_as_floats_and_levels_as_text():
    arrays = column_arrays(FRAME[1:2])
    assert [arrays["pulse"].dtype, arrays["smoker"].dtype] == [float, object]
    np.testing.assert_equal(
        arrays, {"pulse": [71.0], "sex": [np.nan], "age": [52.0], "smoker": ["yes"]}
    )


def test_a_zero_is_known_and_a_blank_is_not():
    assert known_in(FRAME[:1]) == {"sex": "male", "age": 0}
