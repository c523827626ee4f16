"""A figure's files at a journal's column widths."""

from core.views.blocks import Chart, Drawing
from core.views.stills.charts import chart_files
from core.views.stills.drawings import drawing_png, drawing_svg, size_of
from core.views.stills.panels import is_wide

_SINGLE, _DOUBLE = 85, 175  # millimetres
_DPI = 600
_WIDEST_SINGLE_DRAWING = 560  # pixels: the type of a wider one would be under 6 points


def journal_files(figure: Chart | Drawing, stem: str) -> dict[str, bytes]:
    """By their paths, with a folder for each width."""
    return {
        f"{width}mm/{stem}.{suffix}": file
        for width in _legible_widths(figure)
        for suffix, file in _picture(figure, width).items()
    }


def _legible_widths(figure: Chart | Drawing) -> tuple[int, ...]:
    if isinstance(figure, Drawing):
        is_narrow = size_of(figure.svg)[0] <= _WIDEST_SINGLE_DRAWING
    else:
        is_narrow = not is_wide(figure.figure)
    return (_SINGLE, _DOUBLE) if is_narrow else (_DOUBLE,)


def _picture(figure: Chart | Drawing, width: int) -> dict[str, bytes]:
    """As vectors and as pixels."""
    if isinstance(figure, Drawing):
        return {"svg": drawing_svg(figure.svg, width), "png": drawing_png(figure.svg, width, _DPI)}
    pdf, png = chart_files(figure.figure, width, ["pdf", "png"], _DPI)
    return {"pdf": pdf, "png": png}
