"""How common the outcome is where a form is used."""

from collections.abc import Mapping
from typing import Annotated, Self

import numpy as np
from pydantic import Field
from scipy.special import logit

from core.data.records import Record
from core.messages.errors import InputError
from core.messages.wording import listing, quote

Shares = Mapping[str, float]  # by class
_MUCH = 1.5  # as a ratio of odds: 20% against 27%, or 5% against 7%
_ROUNDING = 1.001  # percentage points, so that three times 33 will do


class Site(Record):
    shares: dict[str, Annotated[float, Field(gt=0, lt=1)]]
    is_case_control: bool = False  # the model's table was, and so the chances are shifted

    @classmethod
    def as_typed(cls, percents: Mapping[str, float | None], is_case_control: bool) -> Self:
        known = {name: own for name, own in percents.items() if own and 0 < own < 100}
        if len(known) < len(percents):
            raise InputError("Say how common the outcome is, as a percentage between 0 and 100.")
        total = sum(known.values())
        if abs(total - 100) > _ROUNDING:
            raise InputError(f"The classes' shares add up to {total:g}%. Make them 100%.")
        shares = {name: own / total for name, own in known.items()}
        return cls(shares=shares, is_case_control=is_case_control)

    def differs_much(self, table: Shares) -> bool:
        gaps = [logit(self.shares[name]) - logit(share) for name, share in table.items()]
        return bool(np.abs(gaps).max() > np.log(_MUCH))


def in_words(shares: Shares, asked: Mapping[str, str]) -> str:
    """``asked`` has the classes to name, with their labels."""
    return listing(
        [f"{quote(asked[name])} {as_percent(shares[name]):g}%" for name in asked], most=len(asked)
    )


def as_percent(share: float) -> float:
    """To three digits, since a rare outcome's share is no whole percentage."""
    return float(f"{100 * share:.3g}")
