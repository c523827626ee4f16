"""What cannot be said of predictors that were picked for their strength in the same patients.

The best of many looks strong even in noise, so the usual interval and P value would be wrong.
"""

from core.data import Cohort
from core.learners.base import Learner
from core.views.blocks import Text


def picked_from(learner: Learner, cohort: Cohort) -> int | None:
    """How many predictors a short form could have kept. None if it had no choice."""
    offered = int((~cohort.X.columns.isin(learner.never_kept)).sum())
    return offered if len(learner.kept_first) < learner.keep < offered else None


def picked_caution(offered: int, withheld: str) -> Text:
    return Text(
        f"These predictors were picked from {offered:,} for their strength in these same patients, "
        f"so they look stronger here than they are. No {withheld} are given, since even noise "
        "would seem significant. They need all the predictors, or a set that was fixed before the "
        "results were seen. The held-out results allow for the picking.",
        "caution",
    )
