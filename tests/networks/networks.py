"""Small builders for the tests of networks."""

import numpy as np

from core.networks.cases import Cases


def cases_of(codes, n_states):
    return Cases(
        names=tuple(f"n{node:02}" for node in range(len(n_states))),
        states=tuple(tuple(f"s{state}" for state in range(states)) for states in n_states),
        codes=codes,
        groups=np.arange(len(codes)),
    )
