"""Long work, off the page's thread, with progress and Cancel."""

import itertools
import logging
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, TypeVar

from core.execution.runner import Cancelled, Runner
from core.execution.workers import Workers
from core.messages.errors import OUT_OF_MEMORY, InputError

RUNNING_AT_ONCE = 3
RUNNING_FOR_ONE_USER = 2
_DOWNLOADS_AT_ONCE = 2
_NUMBERS = itertools.count()

T = TypeVar("T")


def log_without_data(error: BaseException) -> None:
    """An exception's message may quote a patient's cell, so only its type and place are logged."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("bedside").error("%s (message withheld)\n%s", type(error).__name__, frames)


class Job:
    def __init__(self, owner: object) -> None:
        self.owner = owner
        self.number = next(_NUMBERS)
        self.share_done = 0.0
        self.doing = "Waiting for other runs to finish"
        self.preview: Any = None
        self.result: Any = None
        self.error: str | None = None
        self.started: float | None = None
        self.seconds = 0.0
        self.cancelled = False
        self.finished = threading.Event()

    def cancel(self) -> None:
        self.cancelled = True

    @property
    def is_over(self) -> bool:
        return self.finished.is_set() or self.cancelled

    @property
    def seconds_left(self) -> float | None:
        """None until enough has been done to tell."""
        if self.started is None or self.share_done < 0.02 or self.seconds < 5:
            return None
        return self.seconds * (1 - self.share_done) / self.share_done

    def report(self, share_done: float, doing: str) -> None:
        if self.cancelled:
            raise Cancelled
        self.share_done, self.doing = share_done, doing
        self.seconds = time.monotonic() - (self.started or 0)

    def show(self, preview: object) -> None:
        self.preview = preview


class Jobs:
    """A free place goes to the user with the fewest running jobs, and then to the longest wait."""

    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self._changed = threading.Condition()
        self._waiting: list[Job] = []
        self._running: list[Job] = []
        self._downloads = threading.Semaphore(_DOWNLOADS_AT_ONCE)

    def submit(self, owner: object, work: Callable[[Runner], object]) -> Job:
        job = Job(owner)
        with self._changed:
            self._waiting.append(job)
        threading.Thread(target=self._carry_out, args=(job, work), daemon=True).start()
        return job

    def at_once(self, work: Callable[[Runner], T]) -> T:
        """For a download, which cannot show that it waits its turn. It needs no cluster."""
        with self._downloads:
            if self.workers.is_remote:
                return work(Runner())
            with self.workers.lease() as (executor, count):
                return work(Runner(executor=executor, workers=count))

    def close(self) -> None:
        for job in [*self._waiting, *self._running]:
            job.cancel()
        self.workers.close()

    def _carry_out(self, job: Job, work: Callable[[Runner], object]) -> None:
        try:
            self._await_turn(job)
            job.started = time.monotonic()
            job.report(0, "Starting")
            with self.workers.lease() as (executor, count):
                job.result = work(
                    Runner(report=job.report, preview=job.show, executor=executor, workers=count)
                )
        except Cancelled:
            pass
        except InputError as error:
            job.error = str(error)
        except MemoryError:
            job.error = OUT_OF_MEMORY
        except Exception as error:
            if not job.cancelled:
                log_without_data(error)
                job.error = f"The run failed through a fault in Bedside ({type(error).__name__})."
        finally:
            with self._changed:
                (self._running if job in self._running else self._waiting).remove(job)
                self._changed.notify_all()
            job.finished.set()

    def _await_turn(self, job: Job) -> None:
        def load(waiting: Job) -> int:
            return sum(running.owner == waiting.owner for running in self._running)

        with self._changed:
            while not (
                len(self._running) < RUNNING_AT_ONCE
                and load(job) < RUNNING_FOR_ONE_USER
                and min(self._waiting, key=load) is job
            ):
                if job.cancelled:
                    raise Cancelled
                self._changed.wait(0.2)
            self._waiting.remove(job)
            self._running.append(job)
            self._changed.notify_all()
