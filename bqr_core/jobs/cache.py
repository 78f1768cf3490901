"""Results by key, bounded in bytes, in number and in age."""

import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from bqr_core.jobs.footprint import Ledger, Parts, parts_of


@dataclass
class _Entry:
    value: Any
    parts: Parts
    used: float


class Cache:
    """Drops what was used longest ago.

    A value larger than half the bound does not count against it. Only the latest such value is kept, with whatever
    shares its memory, so one huge table neither empties the cache nor is computed again at every click.
    """

    def __init__(self, max_bytes: int, max_entries: int) -> None:
        self.max_bytes, self.max_entries = max_bytes, max_entries
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._ledger = Ledger()
        self._huge: Hashable | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def bytes(self) -> int:
        return self._ledger.bytes

    def get(self, key: Hashable, default: Any = None) -> Any:
        with self._lock:
            entry = self._entries.get(key)
            if entry is None:
                return default
            entry.used = time.monotonic()
            self._entries.move_to_end(key)
            return entry.value

    def put(self, key: Hashable, value: Any) -> None:
        entry = _Entry(value, parts_of(value), time.monotonic())
        with self._lock:
            self._drop(key)
            self._entries[key] = entry
            self._ledger.add(entry.parts)
            if sum(entry.parts.values()) > self.max_bytes / 2:
                self._huge = key
            self._shrink()

    def expire(self, idle_seconds: float) -> None:
        """Drop whatever nobody has asked for in this long."""
        with self._lock:
            oldest = time.monotonic() - idle_seconds
            for key in [key for key, entry in self._entries.items() if entry.used <= oldest]:
                self._drop(key)

    def _shrink(self) -> None:
        while len(self._entries) > self.max_entries:
            self._drop(next(iter(self._entries)))
        huge = self._entries.get(self._huge)
        allowed = self.max_bytes + (sum(huge.parts.values()) if huge else 0)
        if self.bytes > allowed:
            # Huge values go first: each makes room for hundreds of the others.
            for key in sorted(self._entries, key=lambda key: not self._is_huge(self._entries[key], huge)):
                if self.bytes > allowed and key != self._huge:
                    self._drop(key)

    def _is_huge(self, entry: _Entry, kept: _Entry | None) -> bool:
        own = (size for identity, size in entry.parts.items() if not kept or identity not in kept.parts)
        return sum(own) > self.max_bytes / 2

    def _drop(self, key: Hashable) -> None:
        if entry := self._entries.pop(key, None):
            self._ledger.remove(entry.parts)
