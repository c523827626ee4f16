"""Training in PyTorch. An ensemble's members are one batched module, each on its own rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from core.learners.classifier import Split
from core.learners.neural.layers import Layers, forward, initial_layers

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True, kw_only=True)
class Recipe:
    hidden: tuple[int, ...]
    batch: int = 128
    learning_rate: float = 1e-3
    weight_decay: float = 0
    dropout: float = 0  # of the hidden units
    epochs: int = 100
    patience: int = 15  # epochs without a better validation loss


@dataclass(frozen=True, eq=False)
class Training:
    recipe: Recipe
    best: Layers  # each member at its lowest validation loss
    training_losses: np.ndarray  # (epochs, members)
    validation_losses: np.ndarray

    @property
    def best_loss(self) -> float:
        return float(self.validation_losses.min(axis=0).mean())


def train(
    recipe: Recipe, design: np.ndarray, y: np.ndarray, splits: Sequence[Split], *, seed: int
) -> Training:
    """One member for each split, stopped by its held-out rows."""
    import torch  # takes seconds, and only workers need it
    from torch.nn.functional import softplus

    torch.set_num_threads(1)
    inputs = torch.from_numpy(design.astype(np.float32))
    signs = torch.from_numpy(1 - 2 * y.astype(np.float32))
    best = initial_layers(design.shape[1], recipe.hidden, len(splits), np.random.default_rng(seed))
    kept = [array for layer in best for array in layer]
    weights = [torch.tensor(array, requires_grad=True) for array in kept]
    layers = list(zip(weights[::2], weights[1::2], strict=True))
    step = _optimiser(weights, recipe)

    def losses(rows: "Tensor", relu: "Callable[[Tensor], Tensor]") -> "Tensor":
        """Cross-entropy of the two units, (members, rows)."""
        return softplus(signs[rows] * forward(layers, inputs[rows], torch.baddbmm, relu))

    held_out = torch.from_numpy(_rectangle([rows for _, rows in splits]))
    training, validation = [], []
    for epoch in range(recipe.epochs):
        random = np.random.default_rng([seed, epoch])
        relu = _dropping_relu(recipe, random) if recipe.dropout else torch.relu
        order = torch.from_numpy(_rectangle([random.permutation(rows) for rows, _ in splits]))
        seen = []
        for batch in order.split(recipe.batch, dim=1):
            by_row = losses(batch, relu)
            step(by_row.sum() / recipe.batch)
            seen.append(by_row.detach())
        training.append(torch.cat(seen, dim=1).mean(dim=1).numpy())
        with torch.no_grad():
            validation.append(losses(held_out, torch.relu).mean(dim=1).numpy())

        since_best = epoch - np.argmin(validation, axis=0)
        for array, now in zip(kept, weights, strict=True):
            array[since_best == 0] = now.detach().numpy()[since_best == 0]
        if since_best.min() >= recipe.patience:
            break
    return Training(recipe, best, np.array(training), np.array(validation))


def _optimiser(weights: "list[Tensor]", recipe: Recipe) -> "Callable[[Tensor], None]":
    """One step of AdamW on a loss. Its class would spend 1.5 s importing PyTorch's compiler."""
    import torch
    from torch.optim.adamw import adamw

    means, squares = ([torch.zeros_like(array) for array in weights] for _ in range(2))
    steps = [torch.zeros(()) for _ in weights]

    def step(loss: "Tensor") -> None:
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, weights)]
        with torch.no_grad():
            adamw(
                weights,
                gradients,
                exp_avgs=means,
                exp_avg_sqs=squares,
                max_exp_avg_sqs=[],
                state_steps=steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=recipe.learning_rate,
                weight_decay=recipe.weight_decay,
                eps=1e-8,
                maximize=False,
            )

    return step


def _dropping_relu(recipe: Recipe, random: np.random.Generator) -> "Callable[[Tensor], Tensor]":
    """ReLU with dropout. Each call takes a window on one draw: far cheaper than new draws."""
    import torch

    is_kept = random.random((4096, max(recipe.hidden)), np.float32) >= recipe.dropout
    masks = torch.from_numpy(is_kept / np.float32(1 - recipe.dropout))

    def relu(values: "Tensor") -> "Tensor":
        start = random.integers(len(masks) - values.shape[1])
        return torch.relu(values) * masks[start : start + values.shape[1]]

    return relu


def _rectangle(rows: Sequence[np.ndarray]) -> np.ndarray:
    """One line for each member. The shorter ones wrap round, since folds differ by a few rows."""
    return np.array([np.resize(own, max(map(len, rows))) for own in rows])
