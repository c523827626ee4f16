import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client

from core.execution.runner import Runner
from core.execution.workers import workers
from core.messages.errors import InputError
from core.studies.bone import study
from core.studies.bone.example import example
from tests.helpers import table_of
from tests.serving import ROOT, free_port, started

LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_result(tmp_path, monkeypatch):
    port, dask = free_port(), [sys.executable, "-m", "dask"]
    address = f"tcp://127.0.0.1:{port}"
    monkeypatch.setenv("BEDSIDE_SCHEDULER", address)
    table = table_of(example())
    settings = study.Settings(outcome=study.default_outcome(table))
    with ExitStack() as stack:
        stack.enter_context(
            started([*dask, "scheduler", f"--port={port}", *LOOPBACK], port, tmp_path)
        )
        with pytest.raises(InputError, match="no workers"), workers().lease():
            pass
        command = [
            *dask,
            "worker",
            address,
            "--nthreads=1",
            "--no-nanny",
            "--memory-limit=0",
            *LOOPBACK,
        ]
        processes = [
            stack.enter_context(subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL))
            for _ in range(2)
        ]
        for process in processes:
            stack.callback(process.kill)
        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        assert "rows travel" in workers().place
        with workers().lease() as (executor, count):
            runner = Runner(executor=executor, workers=count, preview=lambda _: processes[0].kill())
            result = study.run(table, study.prepare(table, settings), settings, runner)
        assert [process.poll() is None for process in processes] == [False, True]
    assert (
        result.summary()
        == study.run(table, study.prepare(table, settings), settings, Runner()).summary()
    )
