"""A report's figures at a journal's column widths, and its tables, in one ZIP file."""

from collections.abc import Sequence
from functools import partial

from core.execution.imports import import_in_turn
from core.execution.runner import Runner
from core.storage.archives import packed
from core.views.blocks import Chart, Drawing, Listing
from core.views.downloads import as_csv_file
from core.views.report.document import SIMULATED, Document
from core.views.report.fitting import nomogram_parts
from core.views.tables import file_stem, marked


def as_figures(document: Document, runner: Runner) -> bytes:
    legends = [SIMULATED] if document.simulated else []
    files, drawings = {}, []
    for exhibit in document.exhibits(runner):
        stem = file_stem(exhibit.title, simulated=document.simulated)
        legends.append(f"{exhibit.title}\n{exhibit.caption}".strip())
        if isinstance(exhibit, Listing):
            numbers = marked(exhibit.download, simulated=document.simulated)
            files[f"tables/{stem}.csv"] = as_csv_file(numbers)
        else:
            drawings += [
                partial(_draw, part, file_stem(part.title, simulated=document.simulated))
                for part in _parts(exhibit)
            ]
    for drawn in runner.run(drawings, "Drawing the figures"):
        files |= drawn
    return packed(files | {"legends.txt": "\n\n".join(legends).encode("utf-8-sig")})


def _parts(figure: Chart | Drawing) -> Sequence[Chart | Drawing]:
    return nomogram_parts(figure) if isinstance(figure, Chart) else [figure]


def _draw(figure: Chart | Drawing, stem: str) -> dict[str, bytes]:
    """Only the workers wait for Matplotlib to load."""
    return import_in_turn("core.views.stills.journal").journal_files(figure, stem)
