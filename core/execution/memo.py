"""Slow results that are worked out once, since a page asks for them on every click."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    def __init__(self) -> None:
        self._kept: dict[Hashable, Any] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._kept

    def of(self, key: Hashable, work: Callable[[], T]) -> T:
        """One key must always stand for the same work."""
        if key not in self._kept:
            self._kept.setdefault(key, work())
        return self._kept[key]
