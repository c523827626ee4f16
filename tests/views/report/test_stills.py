import io

import numpy as np
import plotly.graph_objects as go
import pytest
from PIL import Image

from core.evaluation.estimate import Band
from core.views import draw
from core.views.stills.charts import chart_files, redrawn
from core.views.stills.drawings import drawing_png


def only_panel(figure):
    [axes] = redrawn(figure, 85).axes
    return axes


def texts(labels):
    return [each.get_text() for each in labels]


def test_lines_bands_and_intervals_stand_at_their_values():
    x, band = np.array([1, 2]), Band(*np.array([[0.3, 0.4], [0.1, 0.2], [0.5, 0.6]]))
    errors = draw.whiskers(Band(band.value, np.array([0.2, 0.1]), np.array([0.5, 0.9])))
    traces = [draw.shade(x, band), draw.line(x, band.value, error_y=errors)]
    axes = only_panel(draw.figure(traces, {}, draw.axis("Risk", range=[0, 1], tickformat=".0%")))
    assert axes.lines[0].get_xydata().tolist() == [[1, 0.3], [2, 0.4]]
    assert axes.patches[0].get_xy()[:4].tolist() == [[1, 0.5], [2, 0.6], [2, 0.2], [1, 0.1]]
    intervals = [[[1, 0.2], [1, 0.5]], [[2, 0.1], [2, 0.9]]]
    np.testing.assert_allclose(axes.collections[0].get_segments(), intervals)
    assert texts(axes.get_yticklabels()) == ["0%", "20%", "40%", "60%", "80%", "100%"]
    assert axes.get_ylabel() == "Risk"


def test_bars_keep_their_names_from_the_top():
    names = ["<b>a</b> & b", "$x^2$", "%{y}"]
    axes = only_panel(draw.bar_chart(names, [3, -1, 2], "Gain"))
    assert [(bar.get_center()[1], bar.get_width()) for bar in axes.patches] == [
        (0, 3),
        (1, -1),
        (2, 2),
    ]
    assert texts(axes.get_yticklabels()) == names
    assert axes.yaxis_inverted()


@pytest.mark.parametrize(("mode", "centre"), [("group", 0.2), ("overlay", 0)])
def test_a_second_bar_stands_beside_or_over_the_first(mode, centre):
    figure = draw.figure([draw.bars([0], [1]), draw.bars([0], [2])], {}, {}, barmode=mode)
    second = only_panel(figure).patches[1]
    assert (second.get_center()[0], second.get_y()) == pytest.approx((centre, 0))


def test_a_log_axis_takes_its_range_as_powers_of_ten():
    figure = draw.figure(
        [draw.line([0.5, 4], [0, 1])], draw.log_axis(1, 2) | {"range": [-1, 1]}, {}
    )
    axes = only_panel(draw.with_guide(figure, x=1))
    assert axes.get_xscale() == "log"
    assert axes.get_xlim() == pytest.approx((0.1, 10))
    assert list(axes.lines[-1].get_xdata()) == [1, 1]


def test_each_panel_has_its_own_trace_and_title():
    figure = draw.panels("abc", [[draw.line([0, 1], [at, at])] for at in range(3)], {}, {}, 200)
    found = [
        (axes.get_subplotspec().num1, axes.get_title(), axes.lines[0].get_ydata()[0])
        for axes in redrawn(figure, 175).axes
    ]
    assert found == [(0, "a", 0), (1, "b", 1), (2, "c", 2)]


def test_the_legend_has_the_named_traces_and_no_other():
    traces = [draw.line([0], [0], "_a"), draw.guide([0], [0]), draw.points([1], [1], "b")]
    traces += [draw.shade(np.ones(2), Band(*np.ones((3, 2)))), draw.bars([0, 1], [1, 1], "c")]
    page = redrawn(draw.with_guide(draw.figure(traces, {}, {}), y=1), 85)
    assert texts(page.legends[0].get_texts()) == ["_a", "b", "c"]


def test_a_trace_that_cannot_be_drawn_is_never_left_out_in_silence():
    with pytest.raises(NotImplementedError, match="violin"):
        redrawn(go.Figure(go.Violin(y=[1, 2])), 85)


def test_files_have_the_width_that_was_asked_for():
    pdf, png = chart_files(draw.bar_chart([r"$\bad{$"], [1], "x"), 127, ["pdf", "png"], 100)
    assert b"/MediaBox [ 0 0 360 " in pdf  # five inches
    assert b"/Type3" not in pdf
    image = Image.open(io.BytesIO(png))
    assert (image.width, image.getpixel((0, 0))) == (500, (255, 255, 255, 255))
    assert image.info["dpi"] == pytest.approx((100, 100), abs=0.02)


def test_a_drawing_takes_the_default_of_a_themed_colour_and_has_its_text():
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 50"><style>'
        "rect { fill: var(--paper, #f00); } svg { font: 30px var(--font, system-ui, sans-serif); }"
        '</style><rect width="50" height="50"/><text x="55" y="35">Ж\x0b</text></svg>'
    )
    image = Image.open(io.BytesIO(drawing_png(svg, 50.8, 100))).convert("RGB")
    assert image.size == (200, 100)
    assert image.getpixel((50, 50)) == (255, 0, 0)
    assert np.asarray(image)[:, 105:].min() == 0
