"""What a report says, whichever kind of file it becomes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

import plotly.graph_objects as go

from core.execution.runner import Runner
from core.views.blocks import Block, Chart, Drawing, Leaf, Listing, Row, flat, settled
from core.views.plotting import stamp_simulated

SIMULATED = "Simulated data. Nothing here says anything about real cases."


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Command:
    text: str


Piece = Leaf | Row | Bullets | Command
Exhibit = Chart | Drawing | Listing


@dataclass(frozen=True)
class Part:
    title: str
    blocks: Sequence[Block | Bullets | Command]


@dataclass(frozen=True, kw_only=True)
class Document:
    title: str
    subtitle: str
    simulated: bool
    headline: Sequence[Block]
    parts: Sequence[Part]

    def contents(self, runner: Runner) -> list[tuple[str, list[Piece]]]:
        """Each part under its title, after the headline, which has none.

        Slow work is done, figures and tables are numbered, and simulated charts say so.
        """
        figures, tables = count(1), count(1)

        def finished(piece: Piece) -> Piece:
            if isinstance(piece, Row):
                return Row([numbered(leaf) for leaf in flat(piece.blocks)])
            return piece if isinstance(piece, Bullets | Command) else numbered(piece)

        def numbered(leaf: Leaf) -> Leaf:
            if isinstance(leaf, Chart) and self.simulated:
                leaf = replace(leaf, figure=stamp_simulated(go.Figure(leaf.figure)))
            if isinstance(leaf, Chart | Drawing):
                return replace(leaf, title=f"Figure {next(figures)}. {leaf.title}")
            if isinstance(leaf, Listing):
                return replace(leaf, title=f"Table {next(tables)}. {leaf.title}")
            return leaf

        return [
            (part.title, [finished(piece) for piece in _pieces(part, runner)])
            for part in [Part("", self.headline), *self.parts]
        ]

    def exhibits(self, runner: Runner) -> Iterator[Exhibit]:
        """The numbered figures and tables, in order."""
        for _, pieces in self.contents(runner):
            for piece in pieces:
                leaves = piece.blocks if isinstance(piece, Row) else [piece]
                yield from (leaf for leaf in leaves if isinstance(leaf, Exhibit))


def _pieces(part: Part, runner: Runner) -> Iterator[Piece]:
    for block in part.blocks:
        if isinstance(block, Bullets | Command):
            yield block
        else:
            yield from settled([block], runner)
