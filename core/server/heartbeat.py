"""How a local server knows, from the data folder alone, that the public one is running."""

import threading
import time
from contextlib import suppress

from core.messages.errors import InputError
from core.storage.files import data_folder, read, write

_FILE = "public-url"
_BEAT_SECONDS = 5
_SILENT_SECONDS = 20


def beat(url: str) -> None:
    write(data_folder() / _FILE, url.encode())


def start_beating(url: str) -> None:
    """Write ``url`` to the folder now, and again for as long as this process lives."""

    def go_on() -> None:
        while True:
            time.sleep(_BEAT_SECONDS)
            with suppress(InputError):  # a full disk must not end the beat for good
                beat(url)

    beat(url)
    threading.Thread(target=go_on, daemon=True).start()


def public_server() -> tuple[str | None, bool]:
    """The address of the public server that last used this folder, and whether it still runs."""
    path = data_folder() / _FILE
    with suppress(InputError, OSError):
        is_running = time.time() - path.stat().st_mtime <= _SILENT_SECONDS
        return read(path).decode("utf-8", "replace"), is_running
    return None, False
