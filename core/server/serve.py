"""``bedside serve``."""

import os
import socket
import sys
import threading
import webbrowser
from importlib import import_module

import uvicorn
from streamlit import config

from core.messages.errors import InputError
from core.server.access import PUBLIC_URL_VARIABLE, Access
from core.server.heartbeat import start_beating
from core.server.state import jobs


def serve(host: str, port: int, public_url: str | None, *, open_browser: bool) -> None:
    if public_url is not None:
        os.environ[PUBLIC_URL_VARIABLE] = public_url or "?"
    config.set_option("server.address", host)
    config.set_option("server.port", port)
    access = Access.from_settings()
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port} ({error}). Choose another --port."
        ) from None

    name = f"[{host}]" if ":" in host else host
    if host in ("0.0.0.0", "::"):
        name = socket.gethostname()
    url = access.public_url or f"http://{name}:{listener.getsockname()[1]}"
    if access.is_public:
        start_beating(url)
    jobs()  # refuses a cluster that cannot be used
    app = import_module("dashboard").app
    mode = "in public mode" if access.is_public else "for this machine only"
    print(f"Bedside is running {mode} at {url}. Stop it with Ctrl+C.", file=sys.stderr, flush=True)
    if open_browser and not access.is_public:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    settings = uvicorn.Config(
        app, log_level="warning", access_log=False, proxy_headers=False, timeout_graceful_shutdown=3
    )
    uvicorn.Server(settings).run([listener])
