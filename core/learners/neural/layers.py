"""The paper's network as arrays. Training needs PyTorch; using a trained network does not.

Hidden layers with ReLU, a residual layer q = h + ReLU(W h), and a two-unit output. With no hidden
layer it is logistic regression. Every array's first axis is the member of an ensemble.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor

Layers = list[tuple[np.ndarray, np.ndarray]]  # (members, inputs, outputs), (members, 1, outputs)
Values = TypeVar("Values", np.ndarray, "Tensor")


def initial_layers(
    inputs: int, hidden: Sequence[int], members: int, random: np.random.Generator
) -> Layers:
    """Uniform within ±1/√inputs, as PyTorch's own linear layers start."""
    sizes = [inputs, *hidden, *hidden[-1:], 2]
    return [
        (
            random.uniform(-1, 1, (members, fan_in, fan_out)).astype(np.float32)
            / np.float32(fan_in**0.5),
            np.zeros((members, 1, fan_out), np.float32),
        )
        for fan_in, fan_out in pairwise(sizes)
    ]


def forward(
    layers: Sequence[tuple[Values, Values]],
    inputs: Values,
    affine: Callable[[Values, Values, Values], Values],
    relu: Callable[[Values], Values],
) -> Values:
    """(members, rows): the log-odds of the second class, in NumPy or in PyTorch."""
    *inner, (weights, bias) = layers
    for at, (inner_weights, inner_bias) in enumerate(inner, 1):
        active = relu(affine(inner_bias, inputs, inner_weights))
        inputs = inputs + active if at == len(inner) else active
    outputs = affine(bias, inputs, weights)
    return outputs[..., 1] - outputs[..., 0]


def log_odds(layers: Layers, design: np.ndarray) -> np.ndarray:
    chunks = np.array_split(design, len(design) // 20_000 + 1)
    return np.hstack([forward(layers, chunk, _affine, _relu) for chunk in chunks])


def _affine(bias: np.ndarray, inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    outputs = inputs @ weights
    return np.add(outputs, bias, out=outputs)


def _relu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0, out=values)
