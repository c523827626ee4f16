"""A result's blocks, as text or as a report's file."""

from collections.abc import Iterable
from pathlib import Path

from core.cli.files import write
from core.execution.runner import Runner
from core.views.blocks import Block, KeyFigures, Listing, Text, flat
from core.views.report import files
from core.views.report.document import Document
from core.views.tables import cell_text


def write_report(path: Path, document: Document, runner: Runner) -> None:
    render = files.word if path.suffix.lower() == ".docx" else files.html
    write(path, render(document, runner))


def as_text(blocks: Iterable[Block]) -> str:
    paragraphs = []
    for block in flat(blocks):
        if isinstance(block, Text | KeyFigures):
            paragraphs.append(block.text)
        elif isinstance(block, Listing):
            cells = block.frame.map(cell_text, decimals=block.decimals)
            paragraphs.append(f"{block.title}\n{cells.to_string(index=False)}")
    return "\n\n".join(paragraphs)
