"""The combined model's members, and the weight that each was given."""

from core.data import Cohort
from core.learners.base import Learner
from core.learners.combined import WITHOUT_NETWORKS, Combined, Pooled
from core.outcomes.classes.words import Words
from core.views import draw
from core.views.blocks import Block, Chart, Section, Text

_ABOUT = (
    "The combined model pools unlike models. The additive model draws a smooth curve for each "
    "predictor, and the boosted trees find cut-points and predictors that act together."
)


def sections(learner: Combined, cohort: Cohort) -> list[Section]:
    networks = "The networks allow for findings that say the same thing."
    more = networks if learner.model_.networks else WITHOUT_NETWORKS
    return [members_section(learner.model_, more, "log-probabilities", "probabilities", Words())]


def summary(learner: Learner[Pooled], cohort: Cohort) -> dict[str, object]:
    return {"weights": dict(zip(learner.model_.parts, learner.model_.weights, strict=True))}


def members_section(
    model: Pooled, more: str, pooled: str, chances: str, words: Words, start: str = "equal"
) -> Section:
    """``pooled`` is what the weights multiply, and ``chances`` what the model gives."""

    def build() -> list[Block]:
        return [
            Text(f"{_ABOUT} {more}"),
            Chart(
                "Each member's weight",
                draw.bar_chart(list(model.parts), model.weights, f"Weight on its {pooled}"),
                f"The weights start {start}, and move as far as patients held out within the "
                f"training set justify. They need not add up to 1: more makes the {chances} "
                f"bolder, and less draws them toward {words.base_rate}.",
            ),
        ]

    return Section("Members", build)
