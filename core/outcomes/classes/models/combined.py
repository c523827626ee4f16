"""The combined model's members, and the weight that each was given."""

from functools import partial

from core.data import Cohort
from core.learners.combined import WITHOUT_NETWORKS, Combined, CombinedModel
from core.views import draw
from core.views.blocks import Block, Chart, Section, Text


def sections(learner: Combined, cohort: Cohort) -> list[Section]:
    return [Section("Members", partial(_blocks, learner.model_))]


def summary(learner: Combined, cohort: Cohort) -> dict[str, object]:
    return {"weights": dict(zip(learner.model_.parts, learner.model_.weights, strict=True))}


def _blocks(model: CombinedModel) -> list[Block]:
    about = (
        "The combined model pools unlike models. The additive model draws a smooth curve for each "
        "predictor, and the boosted trees find cut-points and predictors that act together."
    )
    networks = "The networks allow for findings that say the same thing."
    return [
        Text(f"{about} {networks if model.networks else WITHOUT_NETWORKS}"),
        Chart(
            "Each member's weight",
            draw.bar_chart(list(model.parts), model.weights, "Weight on its log-probabilities"),
            "The weights start equal, and move as far as patients held out within the training "
            "set justify. They need not add up to 1: more makes the probabilities bolder, and less "
            "draws them toward the base rate.",
        ),
    ]
