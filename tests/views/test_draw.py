from core.views import draw


def test_a_named_line_can_stay_out_of_the_legend():
    assert draw.line([0], [0], "Depth 1").showlegend
    assert not draw.line([0], [0], "Depth 1", showlegend=False).showlegend


def test_rows_are_higher_where_a_name_takes_two_lines():
    short, long = (
        draw.bar_chart([name] * 10, [1] * 10, "").layout.height
        for name in ("Age", "Compressive strength (MPa)")
    )
    assert long - short == 100
