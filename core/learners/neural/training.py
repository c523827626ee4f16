"""Training in PyTorch. An ensemble's members are one batched module, each on its own rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.learners.classifier import Split
from core.learners.neural.layers import Layers, forward, initial_layers


@dataclass(frozen=True, kw_only=True)
class Recipe:
    hidden: tuple[int, ...]
    batch: int = 128
    learning_rate: float = 1e-3
    weight_decay: float = 0
    dropout: float = 0  # of the hidden units
    epochs: int = 100
    patience: int = 15  # epochs without a better validation loss


@dataclass(frozen=True, kw_only=True, eq=False)
class Training:
    """A training's state as arrays, so that it can leave the worker."""

    recipe: Recipe
    seed: int
    layers: Layers
    best: Layers  # each member at its lowest validation loss
    training_losses: tuple[np.ndarray, ...] = ()  # for each epoch, by member
    validation_losses: tuple[np.ndarray, ...] = ()

    @classmethod
    def start(cls, recipe: Recipe, inputs: int, members: int, *, seed: int) -> "Training":
        layers = initial_layers(inputs, recipe.hidden, members, np.random.default_rng(seed))
        return cls(recipe=recipe, seed=seed, layers=layers, best=layers)

    @property
    def best_epochs(self) -> np.ndarray:
        return np.asarray(np.argmin(self.validation_losses, axis=0) + 1)

    @property
    def best_loss(self) -> float:
        return float(np.min(self.validation_losses, axis=0).mean())

    @property
    def is_finished(self) -> bool:
        done = len(self.validation_losses)
        return done >= self.recipe.epochs or (
            done > 0 and done - self.best_epochs.max() >= self.recipe.patience
        )

    def after_epoch(self, layers: Layers, loss: np.ndarray, validation: np.ndarray) -> "Training":
        lowest = np.min([validation + 1, *self.validation_losses], axis=0)
        is_best = (validation < lowest)[:, None, None]
        best = [
            (np.where(is_best, weights, old_weights), np.where(is_best, bias, old_bias))
            for (weights, bias), (old_weights, old_bias) in zip(layers, self.best, strict=True)
        ]
        return replace(
            self,
            layers=layers,
            best=best,
            training_losses=(*self.training_losses, loss),
            validation_losses=(*self.validation_losses, validation),
        )


def train(
    state: Training,
    design: np.ndarray,
    y: np.ndarray,
    splits: Sequence[Split],
) -> Training:
    import torch  # takes seconds, and only workers need it
    from torch.nn.functional import softplus

    torch.set_num_threads(1)
    recipe = state.recipe
    inputs = torch.from_numpy(design.astype(np.float32))
    signs = torch.from_numpy(1 - 2 * y.astype(np.float32))
    layers = [
        tuple(torch.tensor(array, requires_grad=True) for array in layer) for layer in state.layers
    ]
    step = _optimiser([array for layer in layers for array in layer], recipe)

    def losses(rows: Any, relu: Any = torch.relu) -> Any:
        """Cross-entropy of the two units, (members, rows)."""
        outputs = forward(layers, inputs[rows], torch.baddbmm, relu)
        return softplus(signs[rows] * (outputs[..., 1] - outputs[..., 0]))

    validation = _rectangle([rows for _, rows in splits])
    while not state.is_finished:
        random = np.random.default_rng([state.seed, len(state.validation_losses)])
        relu = _dropping_relu(recipe, random) if recipe.dropout else torch.relu
        order = torch.from_numpy(_rectangle([random.permutation(rows) for rows, _ in splits]))
        seen = []
        for batch in order.split(recipe.batch, dim=1):
            by_row = losses(batch, relu)
            step(by_row.sum() / recipe.batch)
            seen.append(by_row.detach())
        with torch.no_grad():
            held_back = losses(torch.from_numpy(validation)).mean(dim=1).numpy()
        now = [(w.detach().numpy().copy(), b.detach().numpy().copy()) for w, b in layers]
        state = state.after_epoch(now, torch.cat(seen, dim=1).mean(dim=1).numpy(), held_back)
    return state


def _optimiser(weights: list[Any], recipe: Recipe) -> Callable[[Any], None]:
    """One step of AdamW on a loss. PyTorch's class would spend a second importing its compiler."""
    import torch
    from torch.optim.adamw import adamw

    means, squares = ([torch.zeros_like(array) for array in weights] for _ in range(2))
    steps = [torch.zeros(()) for _ in weights]

    def step(loss: Any) -> None:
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


def _dropping_relu(recipe: Recipe, random: np.random.Generator) -> Callable[[Any], Any]:
    """ReLU with dropout. Each call takes a window on one draw: far cheaper than new draws."""
    import torch

    is_kept = random.random((4096, max(recipe.hidden)), np.float32) >= recipe.dropout
    masks = torch.from_numpy(is_kept / np.float32(1 - recipe.dropout))

    def relu(values: Any) -> Any:
        start = random.integers(len(masks) - values.shape[1])
        return torch.relu(values) * masks[start : start + values.shape[1]]

    return relu


def _rectangle(rows: Sequence[np.ndarray]) -> np.ndarray:
    """One line for each member. The shorter ones wrap round, since folds differ by a few rows."""
    return np.array([np.resize(own, max(map(len, rows))) for own in rows])
