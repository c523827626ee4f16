"""Riley's criteria for a time to an event (Stat Med 2019;38:1276)."""

import numpy as np

from core.analysis.sample_size import sample_size_blocks
from core.data import Cohort
from core.data.follow_up import COMPETING, EVENT
from core.evaluation.held_out import MODEL, HeldOut
from core.messages.wording import count
from core.outcomes.classes.measures.sample_size import MARGIN, by_criterion
from core.outcomes.classes.results.sample_size import expected_r2
from core.views.blocks import Block

_MOST_R2 = 0.85  # the criterion of shrinkage has no answer from 0.9


def largest_r2(share: float) -> float:
    """Of Cox and Snell. ``share`` of the patients are seen to have the event."""
    return float(-np.expm1(2 * share * (np.log(share) - 1)))


def r2_from_c(c: float, share: float) -> float:
    """Cox and Snell's, by way of Royston's D and O'Quigley's R²."""
    d = 5.5 * (c - 0.5) + 10.26 * (c - 0.5) ** 3
    return float(1 - (1 + np.pi / 8 * d**2) ** -share)


def patients_needed(parameters: int, share: float, mean_time: float, r2: float) -> dict[str, int]:
    """``mean_time`` is in horizons. For the overall risk, the hazard is taken as constant."""
    rate = share / mean_time
    leeway = np.logaddexp(0, np.log(MARGIN) + rate)  # the fall in the rate that costs the margin
    return by_criterion(parameters, r2, largest_r2(share), rate * (1.96 / leeway) ** 2 / mean_time)


def sample_size(held_out: HeldOut, cohort: Cohort) -> list[Block]:
    y = cohort.targets
    is_event, c = y["cause"] == EVENT, held_out.score(MODEL, "c_index")
    share, found = float(is_event.mean()), None
    if c.value and c.low and c.low > 0.5:
        found = min(r2_from_c(c.value, share), _MOST_R2)
    r2, source = expected_r2(found, largest_r2(share), "Harrell's C")
    basis = f"For {count(int(is_event.sum()), 'event')} in all the follow-up, with {source}."
    if (y["cause"] == COMPETING).any():
        basis += " Competing events count as censoring here, so it is a rough guide."
    needed = patients_needed(cohort.parameters, share, y["time"].mean(), r2)
    return sample_size_blocks(cohort, needed, basis)
