"""Tasks in processes on this machine."""

import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager
from importlib import import_module

import loky

from core.execution.deferred import load_ahead
from core.execution.garbage import collect_garbage_rarely
from core.execution.runner import WORKER_DIED
from core.messages.errors import InputError

# Without the second, loky takes the import of PyTorch for a leak and restarts the worker.
_WORKER_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}


class LocalWorkers:
    """Each job has a pool to itself, so that killing or losing one harms no other job."""

    is_remote = False

    def __init__(self, count: int) -> None:
        self.count = count
        self.place = "on the machine that runs Bedside"
        self._lock = threading.Lock()
        self._pools: set[loky.ProcessPoolExecutor] = set()
        self._spare: loky.ProcessPoolExecutor | None = None

    @contextmanager
    def lease(self) -> Iterator[tuple[Executor, int]]:
        pool = self._take()
        try:
            yield pool, self.count
        except BaseException as error:
            self._kill(pool)
            if isinstance(error, BrokenExecutor):
                raise InputError(WORKER_DIED) from None
            raise
        self._put_back(pool)

    def warm_up(self, module: str) -> None:
        if self._spare or not self._pools:
            pool = self._take()
            for _ in range(self.count):
                pool.submit(_import, module)
            self._put_back(pool)

    def close(self) -> None:
        for pool in list(self._pools):
            self._kill(pool)

    def _take(self) -> loky.ProcessPoolExecutor:
        with self._lock:
            pool, self._spare = self._spare, None
        if pool:
            try:
                pool.submit(int)
                return pool
            except BrokenExecutor:  # a worker died while idle
                self._kill(pool)
        pool = loky.ProcessPoolExecutor(
            self.count,
            initializer=_start_worker,
            initargs=(os.getpid(),),
            env=_WORKER_ENVIRONMENT,
        )
        self._pools.add(pool)
        return pool

    def _put_back(self, pool: loky.ProcessPoolExecutor) -> None:
        with self._lock:
            older, self._spare = self._spare, pool
        if older:
            self._kill(older)

    def _kill(self, pool: loky.ProcessPoolExecutor) -> None:
        self._pools.discard(pool)
        pool.shutdown(kill_workers=True)


def _import(module: str) -> None:
    import_module(module)
    load_ahead()


def _start_worker(server: int) -> None:
    collect_garbage_rarely()
    if hasattr(os, "nice"):
        os.nice(19)  # pages and forms come first

    def follow_server() -> None:
        while os.getppid() == server:
            time.sleep(1)
        os._exit(1)

    if os.getppid() == server:  # not so behind the launcher of a Windows virtual environment
        threading.Thread(target=follow_server, daemon=True).start()
