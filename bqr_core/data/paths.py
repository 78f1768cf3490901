"""Where files are: one that a caller names, and the app's own."""

import os
from pathlib import Path

from bqr_core.errors import InputError


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Pass the path of a file, as text or a Path; got a {type(path).__name__}.")
    if "\0" in os.fspath(path):
        raise InputError("Pass the path of a file, not its content.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on a name such as ~$book.xlsx)


def app_folder() -> Path:
    """Where app.py, pages/ and assets/ are: inside the package once installed, beside it in a clone."""
    package = Path(__file__).resolve().parents[1]
    return package / "_app" if (package / "_app").is_dir() else package.parent
