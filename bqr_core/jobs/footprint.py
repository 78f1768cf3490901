"""How much memory values hold, counting once what several of them share."""

import sys
from collections import Counter
from types import FunctionType, ModuleType

import numpy as np
import pandas as pd

Parts = dict[int, int]  # bytes by object identity

_LARGE = 4096


def parts_of(value: object) -> Parts:
    """The large objects that ``value`` keeps alive. All the small ones are booked under ``value`` itself."""
    parts, small, seen, pending = {}, 0, set(), [value]
    while pending:
        item = pending.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        size, inside = _measure(item)
        pending += inside
        if size >= _LARGE:
            parts[id(item)] = size
        else:
            small += size
    parts[id(value)] = parts.get(id(value), 0) + small
    return parts


def _measure(item: object) -> tuple[int, list[object]]:
    if isinstance(item, np.ndarray):
        # A view keeps the whole of its base alive.
        return (0, [item.base]) if isinstance(item.base, np.ndarray) else (item.nbytes, [])
    if isinstance(item, pd.DataFrame | pd.Series | pd.Index):
        return int(np.sum(item.memory_usage(deep=True))), []
    if isinstance(item, type | ModuleType | FunctionType):
        return 0, []
    if isinstance(item, dict):
        return sys.getsizeof(item), [*item, *item.values()]
    if isinstance(item, list | tuple | set | frozenset):
        return sys.getsizeof(item), list(item)
    if isinstance(size := getattr(item, "nbytes", None), int):
        return size, []
    return sys.getsizeof(item), list(getattr(item, "__dict__", {}).values())


class Ledger:
    """A running total over values that come and go."""

    def __init__(self) -> None:
        self.bytes = 0
        self._users: Counter[int] = Counter()
        self._sizes: Parts = {}

    def add(self, parts: Parts) -> None:
        for identity, size in parts.items():
            if not self._users[identity]:
                self._sizes[identity] = size
                self.bytes += size
            self._users[identity] += 1

    def remove(self, parts: Parts) -> None:
        for identity in parts:
            self._users[identity] -= 1
            if not self._users[identity]:
                self.bytes -= self._sizes.pop(identity)
                del self._users[identity]
