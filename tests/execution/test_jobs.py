import os
import subprocess
import sys
import threading
import time
from functools import partial

import psutil
import pytest

from core.execution.jobs import Jobs
from core.execution.local import LocalWorkers
from core.execution.runner import Runner
from core.server.desk import Desk
from core.server.workspace import IDLE_HOURS, MOST_WORKSPACES, BrowserTab, Workspaces
from tests.serving import wait_for


@pytest.fixture
def jobs():
    jobs = Jobs(LocalWorkers(2))
    yield jobs
    jobs.close()


def tasks(*calls):
    return lambda runner: runner.run(calls, "Working")


def ended(job):
    assert job.finished.wait(60)
    return job


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_cancel_ends_the_workers_and_spares_other_jobs(jobs):
    def endless(runner):
        runner.preview(runner.run([os.getpid], "Starting")[0])
        runner.run([partial(time.sleep, 600)] * 2, "Sleeping")

    job = jobs.submit("a", endless)
    worker = wait_for(lambda: job.preview)
    other = jobs.submit("b", tasks(partial(time.sleep, 1), partial(abs, -2)))
    job.cancel()
    assert ended(job).error is None
    assert not is_alive(worker)
    assert ended(other).result == [None, 2]


def test_a_worker_that_dies_fails_its_own_job_only(jobs):
    other = jobs.submit("b", tasks(partial(time.sleep, 1)))
    assert "worker process stopped" in ended(jobs.submit("a", tasks(partial(os._exit, 1)))).error
    assert ended(other).result == [None]
    [idle] = ended(jobs.submit("a", tasks(os.getpid))).result
    psutil.Process(idle).kill()
    time.sleep(0.5)
    assert ended(jobs.submit("a", tasks(partial(abs, -2)))).result == [2]


def test_a_task_that_runs_out_of_memory_says_so(jobs):
    job = ended(jobs.submit("a", tasks(partial(bytearray, 2**60))))
    assert "not enough memory" in job.error


def test_a_free_place_goes_to_the_user_with_the_fewest_jobs(jobs):
    gates = {name: threading.Event() for name in ("a1", "a2", "b1", "a3", "c1")}
    submitted = {}
    for name, gate in gates.items():
        submitted[name] = jobs.submit(name[0], lambda _, gate=gate: gate.wait(60))
        if len(submitted) <= 3:
            wait_for(lambda name=name: submitted[name].started)
    gates["a1"].set()
    wait_for(lambda: submitted["c1"].started)
    assert submitted["a3"].started is None
    for gate in gates.values():
        gate.set()
    assert all(ended(job).result for job in submitted.values())


def test_a_fault_is_logged_without_its_message(jobs, caplog):
    cell = "".join(reversed("terces"))
    job = ended(jobs.submit("a", tasks(partial(float, cell))))
    assert "ValueError" in caplog.text
    assert cell not in caplog.text + job.error


def test_workers_end_when_their_server_is_killed():
    script = (
        "import os, time; from core.execution.local import LocalWorkers\n"
        "with LocalWorkers(1).lease() as (pool, _): "
        "print(pool.submit(os.getpid).result(), flush=True); time.sleep(60)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        worker = int(server.stdout.readline())
        server.kill()
    assert wait_for(lambda: not is_alive(worker))


def test_results_keep_the_order_of_their_tasks(jobs):
    with jobs.workers.lease() as (executor, workers):
        assert Runner(executor=executor, workers=workers).run(
            [partial(abs, -n) for n in range(20)], ""
        ) == list(range(20))


def test_idle_workspaces_expire_and_their_number_is_bounded():
    store = Workspaces()
    first = store.open("first")
    desk = Desk(upload="a table")
    first.use(BrowserTab("session", desks={"pelvic": desk}))
    store.expire(time.monotonic() + IDLE_HOURS * 3500)
    assert store.open("first") is first
    store.expire(time.monotonic() + IDLE_HOURS * 3700)
    assert (len(store), desk.upload) == (0, None)
    for key in range(MOST_WORKSPACES + 5):
        store.open(str(key))
    store.expire(time.monotonic())
    assert len(store) == MOST_WORKSPACES
