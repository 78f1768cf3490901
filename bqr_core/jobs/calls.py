"""A function with its arguments, as a job: the key that its result is shared under, and the work that gives it.

A key that missed an argument would show one visitor another's result. So keys are derived, and a value that cannot be
told from every other is refused.
"""

import inspect
from collections.abc import Callable, Generator, Hashable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from functools import partial
from pathlib import PurePath
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from bqr_core.work import Work, blocking

_GIVEN_KEYS: WeakKeyDictionary[object, Hashable] = WeakKeyDictionary()


class KeyedCall:
    """``study`` is a named function of a module, and returns either its result or a ``Work``."""

    def __init__(self, study: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
        bound = inspect.signature(study).bind(*args, **kwargs)
        bound.apply_defaults()
        self.key: Hashable = (key_of(study), key_of(bound.arguments))
        self._call = partial(study, *args, **kwargs)

    def compute(self) -> Any:
        result = self._call()
        give_key(result, self.key)
        return result

    def work(self) -> Work[Any]:
        result = self._call() if inspect.isgeneratorfunction(self._call) else (yield from blocking(self._call))
        if isinstance(result, Generator):
            result = yield from result
        give_key(result, self.key)
        return result


def give_key(record: object, key: Hashable) -> None:
    """Let a record that is only equal to itself be an argument. A call's result gets the call's key in this way."""
    if _has_identity(record):
        _GIVEN_KEYS.setdefault(record, key)


def key_of(value: Any) -> Hashable:
    """Plain values stand for themselves, and so does whatever has a ``key``. A frozen record stands for its fields."""
    if value is None or isinstance(value, str | int | float | np.number | np.bool_ | date | PurePath):
        return value if value == value else repr(value)  # NaN would never find its own result
    if inspect.isfunction(value):
        if "<" in value.__qualname__ or value.__module__.startswith("__"):
            raise TypeError(f"{value.__qualname__} may hide arguments. Define it at the top of an imported module.")
        return value
    if isinstance(value, pd.DataFrame):
        if len(value) == 1:
            return pd.DataFrame, repr(value.to_dict("records"))
    elif isinstance(value, Mapping):
        return Mapping, *map(key_of, value.items())
    elif isinstance(value, set | frozenset):
        return frozenset(map(key_of, value))
    elif isinstance(value, tuple | list):
        return tuple(map(key_of, value))
    elif isinstance(value, slice):
        return slice, value.start, value.stop, value.step
    elif is_dataclass(value) and not isinstance(value, type):
        return type(value), _key_of_record(value)
    raise TypeError(f"A {type(value).__name__} cannot be part of a key. Pass what it is made from, or give it a key.")


def _key_of_record(record: Any) -> Hashable:
    if hasattr(record, "key"):
        return key_of(record.key)
    if _has_identity(record) and record in _GIVEN_KEYS:
        return _GIVEN_KEYS[record]
    if not record.__dataclass_params__.frozen:
        raise TypeError(f"A {type(record).__name__} can change, so it cannot be part of a key. Freeze it.")
    return tuple(key_of(getattr(record, field.name)) for field in fields(record))


def _has_identity(value: object) -> bool:
    return is_dataclass(value) and type(value).__hash__ is object.__hash__
