"""Reading JSON that anyone may have written: each field is checked as it is taken."""

import math
from collections.abc import Callable, Collection
from typing import Any, TypeVar

T = TypeVar("T")
Check = Callable[[Any], T]


class FieldError(ValueError):
    """The message is the path of the field that is absent or wrong."""


class Fields:
    """A JSON object. ``fields("size", whole)`` is its checked field."""

    def __init__(self, value: Any) -> None:
        self._values = _of_type(value, dict)

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def __call__(self, name: str, check: Check[T]) -> T:
        try:
            return check(self._values[name])
        except FieldError as error:
            raise FieldError(f"{name}.{error}") from error
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise FieldError(name) from error


def require(holds: object) -> None:
    if not holds:
        raise ValueError


def text(value: Any) -> str:
    return _of_type(value, str).encode().decode()  # JSON can spell half a character, which nothing could print


def flag(value: Any) -> bool:
    return _of_type(value, bool)


def whole(value: Any) -> int:
    require(_of_type(value, int) >= 0)
    return value


def number(value: Any) -> float:
    require(math.isfinite(_of_type(value, int, float)))
    return float(value)


def positive(value: Any) -> float:
    require(number(value) > 0)
    return float(value)


def share(value: Any) -> float:
    require(0 <= number(value) <= 1)
    return float(value)


def one_of(allowed: Collection[str]) -> Check[Any]:
    def check(value: Any) -> str:
        require(text(value) in allowed)
        return value

    return check


def optional(check: Check[T]) -> Check[T | None]:
    return lambda value: None if value is None else check(value)


def list_of(check: Check[T], *, length: int | None = None, distinct: bool = False) -> Check[tuple[T, ...]]:
    def check_all(value: Any) -> tuple[T, ...]:
        items = tuple(map(check, _of_type(value, list)))
        require(length in (None, len(items)) and (not distinct or len(set(items)) == len(items)))
        return items

    return check_all


def record(read: Callable[[Fields], T]) -> Check[T]:
    return lambda value: read(Fields(value))


def _of_type(value: Any, *types: type) -> Any:
    require(type(value) in types)
    return value
