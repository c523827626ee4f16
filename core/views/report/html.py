"""A report as one HTML file that opens offline and prints."""

import base64

from markupsafe import Markup
from plotly.offline import get_plotlyjs

from core.execution.runner import Runner
from core.views.blocks import Listing
from core.views.downloads import as_csv_file
from core.views.report import fitting
from core.views.report.document import SIMULATED, Document
from core.views.tables import file_stem, marked
from core.views.templates import asset, render, script_hash


def as_html(document: Document, runner: Runner) -> str:
    def csv(listing: Listing) -> str:
        file = as_csv_file(marked(listing.download, simulated=document.simulated))
        return base64.b64encode(file).decode()

    plotly, script = Markup(get_plotlyjs()), asset("report/report.js")
    return render(
        "report/report.html",
        document=document,
        contents=document.contents(runner),
        warning=SIMULATED,
        fitting=fitting,
        kind=lambda piece: type(piece).__name__,
        stem=lambda exhibit: file_stem(exhibit.title, simulated=document.simulated),
        csv=csv,
        plotly=plotly,
        script=script,
        script_policy=f"{script_hash(plotly)} {script_hash(script)}",
        style=asset("page/blocks.css") + asset("report/report.css"),
    )
