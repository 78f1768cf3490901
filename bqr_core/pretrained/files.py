"""An encoder's files: where they are, what they hash to, and fetching them. They are JSON and safetensors only."""

import hashlib
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bqr_core.errors import InputError
from bqr_core.pretrained.catalogue import VARIABLES, Kind, Pretrained
from bqr_core.words import listed, quoted
from bqr_core.work import Progress, Work, blocking

FILES: dict[Kind, tuple[str, ...]] = {
    "text": ("config.json", "tokenizer.json", "model.safetensors"),
    "pictures": ("config.json", "preprocessor_config.json", "model.safetensors"),
}
NO_EXTRA = (
    'Pretrained encoders need the "pretrained" extra, which is not installed. Start the app with make run, or run '
    'pip install ".[pretrained]" in the project\'s folder.'
)
_LOOK_SECONDS = 0.2


def require_extra() -> None:
    if find_spec("transformers") is None:
        raise InputError(NO_EXTRA)


def is_here(pretrained: Pretrained) -> bool:
    """Whether it needs no download. It asks nobody."""
    require_extra()
    return pretrained.in_folder or _downloaded(pretrained) is not None


def folder_of(pretrained: Pretrained) -> Path:
    """Where its files are. If it has a digest, they are checked against it."""
    require_extra()
    name, files = quoted(pretrained.name), FILES[pretrained.kind]
    folder = Path(pretrained.source) if pretrained.in_folder else _downloaded(pretrained)
    if folder is None:
        raise InputError(
            f"The encoder {name} has not been downloaded. To get it from huggingface.co, choose it in the app, or run: "
            f"hf download {pretrained.source} {' '.join(files)}"
        )
    if absent := [file for file in files if not (folder / file).is_file()]:
        raise InputError(f"The folder of the encoder {name} lacks {listed(absent)}. The host has to put it there.")
    if pretrained.digest not in ("", found := _digest(folder, files)):
        raise InputError(
            f"This model was trained with another version of the encoder {name} (digest {pretrained.digest[:12]}, but "
            f"{found[:12]} here), so its answers would be wrong. Train it again, or have the host put that version's "
            f"folder in {VARIABLES[pretrained.kind]}."
        )
    return folder


def digest_of(pretrained: Pretrained) -> str:
    """SHA-256 over its files. The first call reads them all."""
    return _digest(folder_of(pretrained), FILES[pretrained.kind])


def download_size(pretrained: Pretrained) -> int:
    """In megabytes. For an encoder that the host has added, the hub is asked."""
    if pretrained.megabytes:
        return pretrained.megabytes
    require_extra()
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with _reaching_the_hub(pretrained):
        urls = (hf_hub_url(pretrained.source, file) for file in FILES[pretrained.kind])
        return max(1, round(sum(get_hf_file_metadata(url).size or 0 for url in urls) / 1e6))


def download(pretrained: Pretrained) -> Work[None]:
    """Fetch it, unless it is here. To close the work stops the transfer."""
    if (yield from blocking(is_here, pretrained)):
        return
    megabytes, transfer, pool = (yield from blocking(download_size, pretrained)), _Transfer(), ThreadPoolExecutor(1)
    text = _downloading(pretrained, megabytes)
    yield Progress(0.0, text)
    try:
        fetching = pool.submit(transfer.fetch, pretrained)
        while (yield from blocking(wait, [fetching], _LOOK_SECONDS)).not_done:
            yield Progress(min(transfer.received / 1e6 / megabytes, 1.0), text)
        fetching.result()
    finally:
        transfer.stopped.set()
        pool.shutdown(wait=False)


def download_aloud(pretrained: Pretrained | None) -> Work[None]:
    """For the library and the command, where to name an encoder is to ask for it. Any download is told on stderr."""
    if pretrained and not is_here(pretrained):
        print(f"{_downloading(pretrained, download_size(pretrained))}, once.", file=sys.stderr)
        yield from download(pretrained)


def _downloading(pretrained: Pretrained, megabytes: int) -> str:
    return f"Downloading {pretrained.name} from huggingface.co ({megabytes:,} MB)"


class _Transfer:
    """The hub's client reports to a progress bar. This one counts, and breaks off when it is told to."""

    def __init__(self) -> None:
        self.received, self.stopped = 0.0, threading.Event()

    def fetch(self, pretrained: Pretrained) -> None:
        from huggingface_hub import hf_hub_download
        from tqdm import tqdm

        transfer = self

        class Bar(tqdm):
            def __init__(self, *args: Any, **kwargs: Any) -> None:
                super().__init__(disable=True)

            def update(self, n: float = 1) -> None:
                transfer.received += n
                if transfer.stopped.is_set():
                    raise CancelledError

        with _reaching_the_hub(pretrained):
            for file in FILES[pretrained.kind]:
                hf_hub_download(pretrained.source, file, tqdm_class=Bar)


@contextmanager
def _reaching_the_hub(pretrained: Pretrained) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the client's errors have no common base
        raise InputError(
            f"The encoder {quoted(pretrained.name)} could not be fetched from huggingface.co ({type(error).__name__}). "
            f"Try again when online, or have the host copy its files ({', '.join(FILES[pretrained.kind])}) to a folder "
            f"and name that in {VARIABLES[pretrained.kind]}. Everything else works without it."
        ) from error


def _downloaded(pretrained: Pretrained) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(pretrained.source, file) for file in FILES[pretrained.kind]]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


@cache
def _digest(folder: Path, files: tuple[str, ...]) -> str:
    whole = hashlib.sha256()
    for name in files:
        with (folder / name).open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
