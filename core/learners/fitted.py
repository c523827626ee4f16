"""What a learner of classes has learned: probabilities, and the reasons for them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.learners.anchor import Anchor
from core.learners.base import Fitted

_ORDERS = 32


@dataclass(frozen=True, eq=False)
class Explanation:
    """``start`` + the sum of ``effects`` + ``unknown`` is the figure that is explained."""

    start: float  # when nothing is known
    effects: dict[str, float]
    unknown: float = 0  # of all the blank values together


class FittedClassifier(Fitted):
    """A subclass needs only ``members``. The rest works through it, and may be made faster."""

    anchor: Anchor | None = None

    def members(self, X: pd.DataFrame) -> np.ndarray:
        """(members, rows, classes) probabilities. A model that is no ensemble has one member."""
        raise NotImplementedError

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """(rows, classes) probabilities."""
        own = self.unanchored(X)
        return self.anchor.apply(own, X) if self.anchor else own

    def unanchored(self, X: pd.DataFrame) -> np.ndarray:
        return self.joined(self.members(X))

    def anchored(self, shares: np.ndarray, X: pd.DataFrame) -> Self:
        """The same model, giving exactly ``shares`` where none of X's columns is known."""
        nothing = X.iloc[:0].reindex([0])
        anchor = Anchor.of(self.predict(nothing)[0], shares, list(X))
        return self.model_copy(update={"anchor": anchor})

    def joined(self, members: np.ndarray) -> np.ndarray:
        """The members' probabilities -> the model's."""
        return members.mean(axis=0)

    def swapped(self, X: pd.DataFrame, donors: pd.DataFrame) -> Iterator[np.ndarray]:
        """``members`` of X as it is, and then with each column in turn taken from ``donors``."""
        yield self.members(X)
        for name in X:
            yield self.members(X.assign(**{name: donors[name].array}))

    def explain(self, row: pd.DataFrame, event: int) -> Explanation:
        """From the base rate, if it is anchored there, to one row's probability."""
        own = self.reasons(row, event)
        if self.anchor is None:
            return own
        start = float(self.anchor.shares[event])
        if not own.effects:
            return Explanation(start, {})
        change = self.predict(row)[0, event] - start
        unknown, *effects = adding_up_to(change, [own.unknown, *own.effects.values()])
        return Explanation(start, dict(zip(own.effects, effects, strict=True)), unknown)

    def reasons(self, row: pd.DataFrame, event: int) -> Explanation:
        return shapley_values(lambda X: self.predict(X)[:, event], row)


def as_chances(risks: np.ndarray | float) -> np.ndarray:
    """(...) -> (..., [no event, event])."""
    return np.stack([1 - risks, risks], axis=-1)


def shapley_values(figure: Callable[[pd.DataFrame], np.ndarray], row: pd.DataFrame) -> Explanation:
    """Sampled: reveal one row's known values in random orders."""
    known = row.columns[row.notna().iloc[0]]
    turns = random_turns(_ORDERS, len(known))
    is_revealed = turns[:, None, :] < np.arange(len(known) + 1)[:, None]
    stages = row.iloc[np.zeros(_ORDERS * (len(known) + 1), int)].reset_index(drop=True)
    stages[known] = stages[known].where(is_revealed.reshape(len(stages), len(known)))
    figures = figure(stages).reshape(_ORDERS, -1)
    effects = dict(zip(known, mean_steps(figures, turns), strict=True))
    return Explanation(float(figures[0, 0]), effects)


def random_turns(orders: int, players: int) -> np.ndarray:
    """(orders, players): when each player comes in."""
    return np.random.default_rng(0).permuted(np.tile(np.arange(players), (orders, 1)), axis=1)


def mean_steps(risks: np.ndarray, turns: np.ndarray) -> list[float]:
    """Each player's mean effect, from the (orders, 1 + players) risks between the turns."""
    return list(np.take_along_axis(np.diff(risks), turns, axis=1).mean(axis=0).tolist())


def adding_up_to(total: float, steps: Sequence[float]) -> list[float]:
    """What the steps lack of ``total`` is shared among them by their size."""
    sizes = np.abs(steps)
    shares = sizes / sizes.sum() if sizes.any() else sizes
    return list((steps + (total - sum(steps)) * shares).tolist())
