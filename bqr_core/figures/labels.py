"""Labels that are read whole: a long one takes more lines, and only a very long one loses its end."""

from collections.abc import Iterable
from functools import partial

from bqr_core.figures import theme


def wrapped(text: object, width: int, lines: int = 2) -> str:
    """A literal label. Lines break between words, or after an underscore, wherever there is one to break at."""
    whole = " ".join(str(text).split())
    rows: list[str] = []
    while len(whole) > width and len(rows) < lines - 1:
        end = max(whole.rfind(mark, width // 3, width + (mark == " ")) for mark in " _-/") + 1 or width
        rows, whole = [*rows, whole[:end].rstrip()], whole[end:]
    last = whole if len(whole) <= width else f"{whole[: width - 1].rstrip()}…"
    return "<br>".join(map(theme.literal, [*rows, last]))


def wrapped_apart(texts: Iterable[object], width: int, lines: int = 2) -> list[str]:
    """Labels to show together. Those that differ only in their lost ends start nearer to the difference."""
    return theme.apart(texts, partial(wrapped, width=width, lines=lines), width // 2)


def towards_classes(class_names: tuple[str, str], measure: str) -> str:
    """The title of an axis that runs from no to yes. Long names get a line each."""
    no, yes = wrapped_apart(class_names, 44, lines=1)
    short = len("".join(class_names)) <= 28
    return f"← {no} · {measure} · {yes} →" if short else f"{measure}<br>← {no}<br>{yes} →"
