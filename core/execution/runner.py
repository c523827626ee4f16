"""How a study runs its tasks and tells of its progress, wherever the tasks run."""

import sys
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")

_POLL_SECONDS = 0.1
WORKER_DIED = (
    "A worker process stopped, most likely for lack of memory. Run again, with fewer rows or "
    "columns if it happens again."
)


class Cancelled(Exception):
    """Raised by ``report`` to end a run."""


def _ignore(*_: object) -> None:
    pass


@dataclass(frozen=True, kw_only=True)
class Runner:
    """Tasks are picklable calls that carry their own seed, so any executor gives one result."""

    report: Callable[[float, str], None] = _ignore  # share done, and what is being done
    preview: Callable[[object], None] = _ignore  # a partial result that a page can draw
    executor: Executor | None = None  # None runs the tasks here, one by one
    workers: int = 1
    memory: dict[Hashable, Any] = field(default_factory=dict)  # for ``run_once``

    @property
    def is_watched(self) -> bool:
        return self.preview is not _ignore

    def run_once(
        self, tasks: Mapping[Hashable, Callable[[], T]], doing: str, span: tuple[float, float]
    ) -> list[T]:
        """As ``run``, but a task whose key is remembered is not run again."""
        found = {key: self.memory[key] for key in tasks if key in self.memory}
        new = [key for key in tasks if key not in found]
        found |= zip(new, self.run([tasks[key] for key in new], doing, span), strict=True)
        self.memory.update(found)
        return [found[key] for key in tasks]

    def run(
        self,
        tasks: Sequence[Callable[[], Any]],  # which may be of several types
        doing: str,
        span: tuple[float, float] = (0, 1),
        on_result: Callable[[int, Any], None] = _ignore,
    ) -> list[Any]:
        """The tasks' results, in order. ``span`` is the share of the whole run that they make."""
        results: dict[int, object] = {}
        self.report(span[0], doing)
        for finished in self._finishing(tasks):
            results |= finished
            for index, result in finished.items():
                on_result(index, result)
            self.report(span[0] + (span[1] - span[0]) * len(results) / len(tasks), doing)
        return [results[index] for index in range(len(tasks))]

    def _finishing(self, tasks: Sequence[Callable[[], T]]) -> Iterator[dict[int, T]]:
        """Yields often, with or without results, so that Cancel is heard at once."""
        if self.executor is None:
            for index, task in enumerate(tasks):
                yield {index: _on_one_thread(task)}
            return
        waiting = enumerate(tasks)
        running: dict[Future[T], int] = {}
        try:
            while True:
                # A short queue bounds the copies of the table, and lets jobs share a cluster.
                for index, task in islice(waiting, 2 * self.workers - len(running)):
                    running[self.executor.submit(_on_one_thread, task)] = index
                if not running:
                    return
                done, _ = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
                yield {running.pop(future): future.result() for future in done}
        finally:
            for future in running:
                future.cancel()


def _on_one_thread(task: Callable[[], T]) -> T:
    # Sums split over threads round differently, and the workers already fill the cores.
    with _thread_pools(len(sys.modules)).limit(limits=1):
        return task()


@lru_cache(maxsize=1)
def _thread_pools(_modules_imported: int) -> ThreadpoolController:
    """Finding them takes longer than many a task, and only an import brings new ones."""
    return ThreadpoolController()
