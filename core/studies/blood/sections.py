"""What the blood study says, on its page and in its report."""

from collections.abc import Callable
from functools import partial

from core.evaluation.held_out import MODEL
from core.outcomes.classes import sections as shared
from core.outcomes.classes.sections import methods as methods
from core.outcomes.classes.sections import prediction_source as prediction_source
from core.studies.blood import figures
from core.studies.blood.paper import MOST_CLASSES_UNASKED, MOST_ROWS_FOR_DISTANCES, PaperResults
from core.studies.blood.study import Result
from core.views.blocks import Block, Chart, Group, Listing, Row, Section, Tab, Text

PICTURE = "By degree"
LIMITS = (
    "The model only tells the table's classes apart. If all were people with cancer, it does not "
    "detect cancer.",
    "Accuracy on the training rows, which the paper reports, reaches 100% on pure noise.",
)


def headline(result: Result) -> list[Block]:
    capped = [Text(note, "aside")] if (note := result.degree_note()) else []
    return [*shared.headline(result), *capped]


def picture(result: Result) -> list[Block]:
    charts = _for_each_sex(result, _by_degree)
    return [Row(charts), *(Text(chosen) for chosen in result.classifier.methods()[1:])]


def sections(result: Result) -> list[Tab]:
    paper = [
        Section("Distances", partial(_for_each_sex, result, _distances)),
        Section("Triples and pairs", partial(_for_each_sex, result, _paper)),
    ]
    return [*shared.tabs(result), *shared.model_tab(result), Group("The paper's method", paper)]


def _for_each_sex(
    result: Result, blocks: Callable[[Result, PaperResults, str], list[Block]]
) -> list[Block]:
    is_split = len(result.paper) > 1
    return [
        block
        for sex, paper in result.paper.items()
        for block in blocks(result, paper, f" ({sex})" if is_split else "")
    ]


def _sampled(paper: PaperResults) -> str:
    if paper.rows_used == paper.rows:
        return ""
    return (
        f" The paper's method was run on a random {paper.rows_used:,} of the {paper.rows:,} rows."
    )


def _by_degree(result: Result, paper: PaperResults, whose: str) -> list[Block]:
    held_out = result.held_out
    name = f"{held_out.labels[MODEL]}, both sexes" if whose else held_out.labels[MODEL]
    caption = (
        "With enough terms a polynomial fits any training rows, even noise. Only the held-out "
        "accuracy says how it will do on a new patient."
    )
    figure = figures.degree_figure(
        paper, len(result.values), held_out.score(MODEL, "accuracy"), name
    )
    return [
        Chart(
            f"Accuracy on training and on held-out rows{whose}", figure, caption + _sampled(paper)
        )
    ]


def _distances(result: Result, paper: PaperResults, whose: str) -> list[Block]:
    classes = result.held_out.classes
    sampled = ""
    if paper.rows > MOST_ROWS_FOR_DISTANCES:
        sampled = f" From a random {MOST_ROWS_FOR_DISTANCES:,} or so of the rows."
    charts = [
        Chart(
            f"Distances within and between classes{whose}",
            figures.distances_figure(paper, classes),
            "Minimum, mean and maximum. A class stands apart when its own patients are nearer to "
            f"each other, and to its centre, than the others are.{sampled}",
        ),
        Chart(
            f"Rows by distance from each class's centre{whose}",
            figures.bands_figure(paper, classes),
            "In ten equal bands: the class's own rows in colour, and all others in grey.",
        ),
    ]
    return [Row(charts), Listing(f"Distances{whose}", figures.distances_table(paper, classes))]


def _paper(result: Result, paper: PaperResults, whose: str) -> list[Block]:
    caption = (
        "Accuracy of the exact solution on its training rows and on held-out rows, with a 95% "
        "interval." + _sampled(paper)
    )
    if len(paper.training) == 1 and len(paper.everything) > MOST_CLASSES_UNASKED:
        caption += " For every triple and pair of this many classes, turn them on under Settings."
    return [
        Listing(
            f"All classes, triples and pairs, by degree{whose}",
            figures.subsets_table(paper, result.held_out.classes),
            caption,
        ),
        Chart(
            f"The recurrent procedure at degree {paper.degree}{whose}",
            figures.convergence_figure(paper),
            "Our reconstruction of the procedure that the paper cites. At a high degree it nears "
            "the exact solution only slowly.",
        ),
    ]
