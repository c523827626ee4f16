"""The files that a report can become. Matplotlib loads only when a picture is wanted."""

from core.execution.imports import import_in_turn
from core.execution.runner import Runner
from core.views.report.document import Document
from core.views.report.html import as_html


def html(document: Document, runner: Runner) -> bytes:
    return as_html(document, runner).encode()


def word(document: Document, runner: Runner) -> bytes:
    return import_in_turn("core.views.report.word").as_word(document, runner)


def figures(document: Document, runner: Runner) -> bytes:
    return import_in_turn("core.views.report.figures").as_figures(document, runner)
