"""The paper's network as arrays. Training needs PyTorch; using a trained network does not.

Hidden layers with ReLU, a residual layer q = h + ReLU(W h), and a two-unit output. With no hidden
layer it is logistic regression. Every array's first axis is the member of an ensemble.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

Layers = list[tuple[Any, Any]]  # weights (members, inputs, outputs), biases (members, 1, outputs)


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


def _affine(bias: np.ndarray, inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    outputs = inputs @ weights
    return np.asarray(np.add(outputs, bias, out=outputs))


def forward(
    layers: Layers,
    inputs: Any,
    affine: Any = _affine,
    relu: Any = lambda x: np.maximum(x, 0, out=x),
) -> Any:
    """(members, rows, 2). Training passes PyTorch's ``affine`` and ``relu``, and tensors."""
    *inner, (weights, bias) = layers
    for at, (inner_weights, inner_bias) in enumerate(inner, 1):
        active = relu(affine(inner_bias, inputs, inner_weights))
        inputs = inputs + active if at == len(inner) else active
    return affine(bias, inputs, weights)


def log_odds(layers: Layers, design: np.ndarray) -> np.ndarray:
    """(members, rows), of the second class."""
    chunks = np.array_split(design, len(design) // 20_000 + 1)
    outputs = np.concatenate([forward(layers, chunk) for chunk in chunks], axis=1)
    return np.asarray(outputs[..., 1] - outputs[..., 0])
