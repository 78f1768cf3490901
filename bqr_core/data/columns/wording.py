"""Small phrases that notes and errors share."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def is_are(count: int) -> str:
    return "is" if count == 1 else "are"


def quoted(text: str, width: int = 40) -> str:
    """A cell, short and on one line."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in text[: 4 * width]).split())
    return f'"{line if len(line) <= width else line[: width - 1] + "…"}"'


def listed(items: Sequence[object], most: int = 3) -> str:
    shown = ", ".join(str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
