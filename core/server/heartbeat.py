"""How a local server knows, from the data folder alone, that the public one is running."""

import threading
import time
from contextlib import suppress

from core.messages.errors import InputError
from core.studies.model_store import ModelStore

_BEAT_SECONDS = 5
_SILENT_SECONDS = 20


def start_beating(store: ModelStore, url: str) -> None:
    """Write ``url`` to the folder now, and again for as long as this process lives."""

    def beat() -> None:
        while True:
            time.sleep(_BEAT_SECONDS)
            with suppress(InputError):  # a full disk must not end the beat for good
                store.remember_public_url(url)

    store.remember_public_url(url)
    threading.Thread(target=beat, daemon=True).start()


def has_stopped(last_beat: float) -> bool:
    return time.time() - last_beat > _SILENT_SECONDS
