"""What the server holds for each browser: in memory only, and only while it is in use."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from core.server.desk import Desk

if TYPE_CHECKING:
    from core.scoring.model import SavedModel
    from core.storage.publication import Publication

IDLE_HOURS = 4
MOST_WORKSPACES = 200
_MOST_TABS = 12
_MOST_DRAFTS = 12


@dataclass(eq=False)
class BrowserTab:
    """One browser tab's desks, by page. No other tab ever changes them."""

    session: str
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    desks: dict[str, Desk] = field(default_factory=dict)


@dataclass(eq=False)
class Workspace:
    tabs: list[BrowserTab] = field(default_factory=list)  # the one used last is last
    drafts: dict[str, "SavedModel"] = field(default_factory=dict)  # unsaved, by id
    previews: dict[str, "Publication"] = field(default_factory=dict)  # unsaved, by model id
    last_seen: float = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def desks(self) -> list[Desk]:
        return [desk for tab in list(self.tabs) for desk in list(tab.desks.values())]

    def new_tab(self, session: str, was: str | None, is_open: Callable[[str], bool]) -> BrowserTab:
        """Takes over from the tab that it ``was`` before a reload, or else from one now closed.

        Beside tabs that are all open, it starts as a copy of the one used last.
        """
        tab = BrowserTab(session)
        with self._lock:
            named = [other for other in self.tabs if other.id == was]
            closed = [other for other in self.tabs if not is_open(other.session)]
            for source in (named or closed or self.tabs)[-1:]:
                is_heir = source in closed
                desks = list(source.desks.items())
                tab.desks.update({page: desk.copy(owns_jobs=is_heir) for page, desk in desks})
                if is_heir:
                    self.tabs.remove(source)
        return tab

    def use(self, tab: BrowserTab) -> None:
        with self._lock:
            self.tabs = [*(other for other in self.tabs if other is not tab), tab][-_MOST_TABS:]

    def offer(self, draft: "SavedModel") -> None:
        """Serve a model that is not saved, to this browser alone."""
        with self._lock:
            others = [item for item in self.drafts.items() if item[0] != draft.id]
            self.drafts = dict([*others, (draft.id, draft)][-_MOST_DRAFTS:])

    def clear(self) -> None:
        for desk in self.desks:
            desk.clear()
        self.drafts.clear()
        self.previews.clear()


class Workspaces:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_key: dict[str, Workspace] = {}

    def __len__(self) -> int:
        return len(self._by_key)

    def open(self, key: str) -> Workspace:
        with self._lock:
            workspace = self._by_key.setdefault(key, Workspace())
            workspace.last_seen = time.monotonic()
        return workspace

    def expire(self, now: float) -> None:
        """Forget those that have been idle too long, and the least recent beyond the limit."""
        with self._lock:
            for workspace in self._by_key.values():
                if any(desk.is_busy for desk in workspace.desks):
                    workspace.last_seen = now
            recent_first = sorted(self._by_key, key=lambda key: -self._by_key[key].last_seen)
            for place, key in enumerate(recent_first):
                is_idle = now - self._by_key[key].last_seen > IDLE_HOURS * 3600
                if is_idle or place >= MOST_WORKSPACES:
                    self._by_key.pop(key).clear()
