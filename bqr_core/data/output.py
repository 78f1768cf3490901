"""Files that we write: whole or not at all, and never over an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from bqr_core.errors import InputError

PathLike = str | os.PathLike[str]


def check_outputs(outputs: Iterable[PathLike | None], *, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse outputs that cannot be written or would replace an input or each other. Call it before slow work."""
    taken = [(Path(path), "an input") for path in inputs]
    for path in (Path(output) for output in outputs if output is not None):
        try:
            if path.is_dir():
                raise InputError(f"{path} is a folder; give the name of a file to write.")
            if not path.parent.is_dir():
                raise InputError(f"The folder {path.parent} does not exist; create it, or write somewhere else.")
            for other, role in taken:
                if _same_file(path, other):
                    raise InputError(f"{path} is also {role} and would be overwritten; give the output another name.")
        except OSError as error:
            raise _unwritable(path, error) from error
        taken.append((path, "another output"))


@contextmanager
def atomic_file(path: PathLike, *, inputs: Iterable[PathLike] = ()) -> Iterator[BinaryIO]:
    """A binary file that takes the place of ``path`` only when the block ends well."""
    check_outputs([path], inputs=inputs)
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device must not be replaced
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        draft = target.with_name(f".bqr-{secrets.token_hex(8)}.part")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from error


def write_atomically(path: PathLike, content: bytes) -> None:
    with atomic_file(path) as stream:
        stream.write(content)


def _same_file(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()


def _unwritable(path: PathLike, error: OSError) -> InputError:
    return InputError(
        f"{path} cannot be written ({error.strerror or error}); close it if it is open, or write elsewhere."
    )
