"""Files that we write: whole or not at all, and never over an input."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bqr_core.errors import InputError

PathLike = str | os.PathLike[str]
_MOST_LINKS = 40


def check_outputs(outputs: Iterable[PathLike | None], *, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse outputs that cannot be written or would replace an input or each other. Call it before slow work."""
    taken = [(Path(path), "an input") for path in inputs]
    for path in (Path(output) for output in outputs if output is not None):
        with writing_to(path):
            if path.is_dir():
                raise InputError(f"{path} is a folder; give the name of a file to write.")
            if not path.parent.is_dir():
                raise InputError(f"The folder {path.parent} does not exist; create it, or write somewhere else.")
            with suppress(FileNotFoundError):
                path.stat()  # refuses a loop of links
            for other, role in taken:
                if _same_file(path, other):
                    raise InputError(f"{path} is also {role} and would be overwritten; give the output another name.")
        taken.append((path, "another output"))


@contextmanager
def atomic_file(path: PathLike, *, inputs: Iterable[PathLike] = ()) -> Iterator[BinaryIO]:
    """A binary file that takes the place of ``path`` only when the block ends well.

    A pipe, a device or a file that is open already, such as /dev/stdout, is written to as it stands.
    """
    check_outputs([path], inputs=inputs)
    with writing_to(path), _opened(Path(path)) as stream:
        yield stream


def write_atomically(path: PathLike, content: bytes) -> None:
    write_together({path: content})


def write_together(contents: Mapping[PathLike, bytes]) -> None:
    """No file takes its place until all are written."""
    with ExitStack() as files:
        for path, content in contents.items():
            stream = files.enter_context(atomic_file(path))
            stream.write(content)
            stream.flush()


def is_standard_output(path: PathLike) -> bool:
    return _descriptor(Path(path)) == 1


@contextmanager
def writing_to(name: PathLike) -> Iterator[None]:
    """A failure becomes a sentence. A reader that has had enough is not one."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        fix = "make room" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else "close it if it is open"
        raise InputError(f"{name} cannot be written ({error.strerror or error}); {fix}, or write elsewhere.") from error


def _opened(path: Path) -> AbstractContextManager[BinaryIO]:
    if (descriptor := _descriptor(path)) is not None:
        return os.fdopen(descriptor, "wb", closefd=False)  # opening its name anew would undo the shell's >>
    return path.open("wb") if path.exists() and not path.is_file() else _replacing(path.resolve())


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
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


def _descriptor(path: Path) -> int | None:
    """The number of the open file that a name such as /dev/stdout or /dev/fd/3 leads to."""
    with suppress(OSError):  # the last name is no link
        for _ in range(_MOST_LINKS):
            if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
                return int(path.name) if path.exists() else None
            path = path.parent / path.readlink()
    return None


def _same_file(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()
