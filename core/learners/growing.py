"""One tree, grown on binned inputs from a loss's slopes and curvatures.

It is the histogram method of scikit-learn, to whose trees a test holds it. That library spends a
millisecond of Python on each tree, and a run on a few hundred patients grows 20,000 of them.
"""

from typing import NamedTuple

import numpy as np

from core.networks.compiled import compiled, inner

MOST_NODES = 61  # so 31 leaves
_FLATTEST = 1e-3  # a leaf's curvature
_CLEARLY = 1 + 1e-9  # so that rounding, which differs with the unit, settles no tie
_SLOPE, _CURVATURE, _COUNT = range(3)

# A node has the rows ``first:last``. Its second child follows the first, and a leaf has none.
NODE = np.dtype(
    [(name, int) for name in ("first", "last", "depth", "feature", "bin", "child")]
    + [(name, float) for name in ("gain", "value")]
)


class Ground(NamedTuple):
    """What all of a forest's trees grow on."""

    binned: np.ndarray  # (rows, inputs)
    widths: np.ndarray  # (inputs,): how many bins
    train: np.ndarray
    depth: int
    fewest: int
    ridge: float
    rate: float
    nodes: np.ndarray  # of ``NODE``, one tree after another
    # Room to work in.
    rows: np.ndarray  # (2, training rows)
    inputs: np.ndarray  # their numbers, which each node shuffles
    sums: np.ndarray  # (inputs, bins, 3)


@compiled
def grow_tree(
    ground: Ground,
    root: int,
    slopes: np.ndarray,
    curvatures: np.ndarray,
    dice: np.ndarray,
    scores: np.ndarray,
) -> int:
    """Best split first. It adds to every row's score, and returns where the next tree begins.

    ``dice`` is (nodes, inputs that a node may choose from), uniform from 0 to 1.
    """
    nodes = ground.nodes
    for at in range(len(ground.train)):
        ground.rows[0, at] = ground.train[at]
    nodes[root].last = len(ground.train)
    assessed, end = root, root + 1
    while True:
        for at in range(assessed, end):
            _assess(ground, at, slopes, curvatures, dice[at - root])
        best = root
        for at in range(root, end):
            if nodes[at].gain > nodes[best].gain:
                best = at
        if nodes[best].gain <= 0 or end - root == MOST_NODES:
            break
        _split(ground, best, end)
        assessed, end = end, end + 2
    for row in range(len(scores)):
        node = nodes[root]
        while node.child:
            node = nodes[node.child + (ground.binned[row, node.feature] > node.bin)]
        scores[row] += node.value
    return end


@inner
def _assess(
    ground: Ground, at: int, slopes: np.ndarray, curvatures: np.ndarray, dice: np.ndarray
) -> None:
    """A node's value as a leaf, and its best split."""
    node, inputs, sums, ridge = ground.nodes[at], ground.inputs, ground.sums, ground.ridge
    rows = ground.rows[0, node.first : node.last]
    slope = curvature = 0.0
    for row in rows:
        slope += slopes[row]
        curvature += curvatures[row]
    node.value = -ground.rate * slope / (curvature + ridge)
    if node.depth == ground.depth or len(rows) < 2 * ground.fewest:
        return

    for turn in range(len(dice)):
        other = turn + int(dice[turn] * (len(inputs) - turn))
        inputs[turn], inputs[other] = inputs[other], inputs[turn]
    for row in rows:
        own_slope, own_curvature = slopes[row], curvatures[row]
        for turn in range(len(dice)):
            place = ground.binned[row, inputs[turn]]
            sums[turn, place, _SLOPE] += own_slope
            sums[turn, place, _CURVATURE] += own_curvature
            sums[turn, place, _COUNT] += 1

    unsplit = slope**2 / (curvature + ridge)
    for turn in range(len(dice)):
        low_slope = low_curvature = low_count = 0.0
        for place in range(ground.widths[inputs[turn]]):
            if not sums[turn, place, _COUNT]:
                continue
            low_slope += sums[turn, place, _SLOPE]
            low_curvature += sums[turn, place, _CURVATURE]
            low_count += sums[turn, place, _COUNT]
            for part in range(3):
                sums[turn, place, part] = 0
            high_slope, high_curvature = slope - low_slope, curvature - low_curvature
            if (
                ground.fewest <= low_count <= len(rows) - ground.fewest
                and low_curvature >= _FLATTEST <= high_curvature
            ):
                gain = low_slope**2 / (low_curvature + ridge) - unsplit
                gain += high_slope**2 / (high_curvature + ridge)
                if gain > node.gain * _CLEARLY:
                    node.gain, node.feature, node.bin = gain, inputs[turn], place


@inner
def _split(ground: Ground, at: int, child: int) -> None:
    """Each child's rows stay in order, so that memory is read in order."""
    node, low, high = ground.nodes[at], ground.nodes[child], ground.nodes[child + 1]
    rows, aside = ground.rows[0], ground.rows[1]
    middle, highs = node.first, 0
    for place in range(node.first, node.last):
        row = rows[place]
        is_high = ground.binned[row, node.feature] > node.bin
        rows[middle] = aside[highs] = row
        middle += 1 - is_high
        highs += is_high
    for place in range(highs):
        rows[middle + place] = aside[place]
    low.first, low.last, high.first, high.last = node.first, middle, middle, node.last
    low.depth = high.depth = node.depth + 1
    node.child, node.gain, node.value = child, 0, 0
