"""The files that a report can become. Each loads its libraries only when it is wanted."""

from core.execution.imports import import_in_turn
from core.execution.runner import Runner
from core.views.report.document import Document


def html(document: Document, runner: Runner) -> bytes:
    return import_in_turn("core.views.report.html").as_html(document, runner).encode()


def word(document: Document, runner: Runner) -> bytes:
    return import_in_turn("core.views.report.word").as_word(document, runner)


def figures(document: Document, runner: Runner) -> bytes:
    return import_in_turn("core.views.report.figures").as_figures(document, runner)
