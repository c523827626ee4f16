"""The libraries that predicting for a plain table does without. Each loads when it is first used.

Together they take longer to load than the rest of ``bedside predict`` takes to run.
"""

from typing import Any

from core.execution.imports import import_in_turn

_FOR_MOST_FITS = ("scipy.stats", "sklearn.linear_model", "sklearn.covariance", "networkx")


class _Module:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # what inspects or pickles an object asks for these
            raise AttributeError(name)
        return self._load(name)

    def _load(self, name: str) -> Any:
        return getattr(import_in_turn(self._name), name)


class _Package(_Module):
    """Its parts load one by one."""

    def _load(self, name: str) -> Any:
        return import_in_turn(f"{self._name}.{name}")


scipy, sklearn = _Package("scipy"), _Package("sklearn")
networkx, pyreadstat = _Module("networkx"), _Module("pyreadstat")


def load_ahead() -> None:
    """In a process that has time to spare before it fits."""
    for name in _FOR_MOST_FITS:
        import_in_turn(name)
