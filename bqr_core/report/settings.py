"""Which settings a repeat of a run has to spell out."""

from typing import Any, TypeVar

T = TypeVar("T")


def changed(settings: T, defaults: T) -> dict[str, Any]:
    """The fields of a record that differ from the defaults."""
    return {field: value for field, value in vars(settings).items() if value != getattr(defaults, field)}
