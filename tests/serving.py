"""Real servers on loopback, for the tests and benchmarks that need one."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
BEDSIDE = [sys.executable, "-m", "core.cli"]
BRIEF_SERVER = [sys.executable, "-m", "tests.brief_server"]
QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return found


def is_listening(port):
    return any(
        c.laddr.port == port and c.status == psutil.CONN_LISTEN for c in psutil.net_connections()
    )


@contextmanager
def started(command, port, folder, **environment):
    """Run a server in ``folder`` until the block ends."""
    log = folder / f"{port}.log"
    env = os.environ | {"PYTHONPATH": str(ROOT), "BEDSIDE_HOME": str(folder / "home")} | environment
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output) as process,
    ):
        try:
            wait_for(lambda: process.poll() is not None or is_listening(port))
            assert process.poll() is None, log.read_text()
            yield Server(process, port, log)
        finally:
            process.terminate()


def bedside(folder, *options, port=None, program=BEDSIDE, **environment):
    port = port or free_port()
    return started(
        [*program, "--no-browser", f"--port={port}", *options], port, folder, **environment
    )


def nginx(folder, port, upstream, headers):
    """A reverse proxy that passes WebSockets on, and sets ``headers``."""
    location = f"location / {{ proxy_pass http://127.0.0.1:{upstream}; {headers} }}"
    return _nginx(folder, port, f"server {{ listen 127.0.0.1:{port}; {location} }}")


def documented_nginx(folder, port, upstream, without=()):
    """The block in docs/serving.md, on loopback and with a self-signed certificate."""
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/serving.md").read_text(), re.DOTALL)[1]
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=x -keyout bedside.key -out bedside.pem"
    subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)
    changes = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8600": f"127.0.0.1:{upstream}",
        "/etc/ssl": str(folder),
    } | {directive: f"# {directive}" for directive in without}
    for documented, here in changes.items():
        assert documented in block
        block = block.replace(documented, here)
    return _nginx(folder, port, block)


def _nginx(folder, port, server):
    temporary = "".join(
        f"{kind}_temp_path {folder};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr; events {{}}"
        f"http {{ access_log off; {temporary} {server} }}"
    )
    return started(
        [shutil.which("nginx"), "-e", "stderr", "-c", str(folder / "nginx.conf")], port, folder
    )


WEBSOCKETS = (
    "proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade;"
    "proxy_set_header Connection upgrade;"
)
USUAL_PROXY = (
    f"{WEBSOCKETS} proxy_set_header Host $http_host; proxy_set_header X-Forwarded-For $remote_addr;"
)


def launch_chromium(playwright, *options):
    """The Chromium on the PATH, or else Playwright's own. The shell spares a window's work."""
    names = "chromium-headless-shell", "chromium", "chromium-browser"
    path = next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=path, args=[*QUIET_CHROMIUM, *options])
