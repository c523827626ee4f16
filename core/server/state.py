"""What the server's pages and routes share, for as long as it runs."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from core.execution.jobs import Jobs
from core.execution.workers import workers
from core.server import sign_in
from core.server.access import Access
from core.server.libraries import start_loading
from core.server.workspace import Workspaces

WORKSPACES = Workspaces()
STARTED = secrets.token_hex(3)  # by which a page tells that the server has been restarted


@cache
def jobs() -> Jobs:
    return Jobs(workers())


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    async def keep_expiring() -> None:
        while True:
            await asyncio.sleep(60)
            WORKSPACES.expire(time.monotonic())

    queue, expiry = jobs(), asyncio.create_task(keep_expiring())
    if not Access.from_settings().is_public or sign_in.is_set_up():
        queue.workers.warm_up("core.evaluation.held_out")
    # While the user reads the home page, so that the first result need not wait for imports.
    start_loading()
    try:
        yield
    finally:
        expiry.cancel()
        queue.close()
