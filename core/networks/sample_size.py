"""BDeu's sample size, chosen from the data.

A larger one finds weak links among nodes of many states. But it also links nodes for no better
reason than that their tables are lopsided (Steck, UAI 2008), and the size that makes the data
likeliest is already too large for that. So chance is measured instead: each node is offered
decoys, the same columns with their patients shuffled, as further parents.
"""

from collections.abc import Sequence

import numpy as np

from core.networks.cases import Cases
from core.networks.kernel import Scorer
from core.networks.network import Parents, arcs_of
from core.networks.order_search import ARC_PENALTY

CAUTIOUS = 1
_BOLDER = (8, 16)
_SHUFFLES = 6
# The decoys that may win in one shuffle. A pair of nodes meets both ways round, so the arcs that
# chance would add are half as many.
_MOST_WINS = 0.5
_MOST_WINS_AN_ARC = 0.1  # past the first, which may be chance: noise stays cautious


def boldest_sample_size(cases: Cases, found: Parents, max_parents: int) -> int:
    """The largest at which decoys seldom win. ``found`` is the network at the cautious size."""
    allowed = _SHUFFLES * min(_MOST_WINS, _MOST_WINS_AN_ARC * (len(arcs_of(found)) - 1))
    families = [(child, own) for child, own in enumerate(found) if len(own) < max_parents]
    random = np.random.default_rng(0)
    real = cases.shuffled(random)
    wins = dict.fromkeys(_BOLDER, 0)
    for _ in range(_SHUFFLES):
        scorer = Scorer(np.hstack([real, cases.shuffled(random)]), 2 * cases.n_states)
        for size in list(wins):
            wins[size] += sum(_winning_decoys(scorer, *family, size) for family in families)
            if wins[size] >= allowed:
                wins = {smaller: won for smaller, won in wins.items() if smaller < size}
                break
        if not wins:
            return CAUTIOUS
    return max(wins)


def _winning_decoys(scorer: Scorer, child: int, parents: Sequence[int], size: int) -> int:
    _, of_decoys = np.split(scorer.bdeu_gains(child, parents, size), 2)
    return int((of_decoys > ARC_PENALTY).sum())
