"""What one server's visitors share, and the bounds on it. Nothing here is ever written to disk."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bqr_core.errors import InputError
from bqr_core.jobs.cache import Cache
from bqr_core.jobs.footprint import Ledger, Parts, parts_of
from bqr_core.jobs.scheduler import MEGABYTE, Scheduler
from bqr_ui.hosting.classes import Classes

GRACE_SECONDS = 120  # a visitor's jobs go on for this long after their last tab has gone
KEEP_SECONDS = 3600  # and their uploads stay this long, as does a result that nobody asks for


class Visitor:
    """One browser: what it has uploaded and chosen, across tabs and refreshes."""

    def __init__(self, room: "Room") -> None:
        self._room = room
        self._kept: dict[str, tuple[Any, Parts]] = {}
        self._spare: set[str] = set()
        self.tabs = 0
        self.seen = time.monotonic()

    def get(self, name: str, default: Any = None) -> Any:
        return self._kept.get(name, (default,))[0]

    def keep(self, name: str, value: Any, *, spare: bool = False) -> None:
        """Store a value. If it does not fit, say so, and keep what was there. A spare one gives way to any other."""
        parts = parts_of(value)
        with self._room.lock:
            needed = self._bytes_with(name, parts, without=set() if spare else self._spare)
            if needed > self._room.visitor_bytes:
                raise InputError(
                    f"This needs {needed / MEGABYTE:,.0f} MB of memory, and a visitor may use "
                    f"{self._room.visitor_bytes / MEGABYTE:,.0f} MB. Keep fewer rows or columns, and upload it again."
                )
            self._spare.discard(name)
            self._room.exchange(self, self._kept.get(name, (None, {}))[1], parts, spare=spare)
            self._kept[name] = (value, parts)
            if spare:
                self._spare.add(name)
            elif self._bytes_with(name, parts, without=set()) > self._room.visitor_bytes:
                self.drop_spare()

    def _bytes_with(self, name: str, parts: Parts, without: set[str]) -> int:
        own = parts.copy()
        for other in self._kept.keys() - {name, *without}:
            own |= self._kept[other][1]
        return sum(own.values())

    def drop_spare(self) -> None:
        for name in self._spare:
            self.drop(name)

    def drop(self, *names: str) -> None:
        """Forget these values, or with no name all of them."""
        with self._room.lock:
            for name in self._kept.keys() & (names or self._kept):
                self._room.ledger.remove(self._kept.pop(name)[1])

    @property
    def holds_anything(self) -> bool:
        return bool(self._kept)


class Room:
    def __init__(
        self,
        *,
        cache_bytes: int = 512 * MEGABYTE,
        cache_entries: int = 400,
        visitor_bytes: int = 1024 * MEGABYTE,
        kept_bytes: int = 2048 * MEGABYTE,
    ) -> None:
        self.cache = Cache(cache_bytes, cache_entries)
        self.scheduler = Scheduler(self.cache)
        self.visitor_bytes, self.kept_bytes = visitor_bytes, kept_bytes
        self.ledger = Ledger()
        self.classes = Classes()
        self.lock = threading.RLock()
        self._visitors: dict[str, Visitor] = {}

    def visitor(self, cookie: str) -> Visitor:
        with self.lock:
            if cookie not in self._visitors:
                self._visitors[cookie] = Visitor(self)
            visitor = self._visitors[cookie]
            visitor.seen = time.monotonic()
            return visitor

    @contextmanager
    def connected(self, cookie: str) -> Iterator[None]:
        """While one of a visitor's tabs is connected, hidden or not, nothing of theirs expires."""
        with self.lock:
            self.visitor(cookie).tabs += 1
        try:
            yield
        finally:
            with self.lock:
                self.visitor(cookie).tabs -= 1

    def exchange(self, keeper: Visitor, old: Parts, new: Parts, *, spare: bool = False) -> None:
        """Book ``new`` in place of ``old``. Spare values make room for others, and then the visitors longest gone."""
        self.ledger.remove(old)
        self.ledger.add(new)
        for visitor in () if spare else self._visitors.values():
            if self.ledger.bytes > self.kept_bytes:
                visitor.drop_spare()
        for visitor in () if spare else sorted(self._gone(GRACE_SECONDS).values(), key=lambda visitor: visitor.seen):
            if self.ledger.bytes > self.kept_bytes and visitor is not keeper:
                visitor.drop()
        if self.ledger.bytes > self.kept_bytes:
            self.ledger.remove(new)
            self.ledger.add(old)
            raise InputError("The server has no room for this just now. Upload a smaller file, or try again later.")

    def sweep(self, grace_seconds: float = GRACE_SECONDS, keep_seconds: float = KEEP_SECONDS) -> None:
        """End abandoned jobs, and forget what has been kept long enough."""
        with self.lock:
            for visitor in self._gone(keep_seconds).values():
                visitor.drop()
            for cookie, visitor in self._gone(grace_seconds).items():
                self.scheduler.release(visitor)
                if not visitor.holds_anything:
                    del self._visitors[cookie]
        self.cache.expire(keep_seconds)
        self.classes.expire()

    def _gone(self, seconds: float) -> dict[str, Visitor]:
        since = time.monotonic() - seconds
        return {cookie: one for cookie, one in self._visitors.items() if not one.tabs and one.seen <= since}


ROOM = Room()
