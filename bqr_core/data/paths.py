"""A caller's name for a file."""

import os
from pathlib import Path

from bqr_core.errors import InputError


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Pass the path of a file, as text or a Path; got a {type(path).__name__}.")
    if "\0" in os.fspath(path):
        raise InputError("Pass the path of a file, not its content.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on a name such as ~$book.xlsx)
