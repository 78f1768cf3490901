"""Items to vectors, in short turns, and each only once."""

import hashlib
from collections import deque
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import numpy as np

from bqr_core.pretrained.catalogue import Pretrained
from bqr_core.pretrained.files import folder_of
from bqr_core.records import Floats
from bqr_core.words import counted
from bqr_core.work import Needs, Progress, Work, blocking, drain

if TYPE_CHECKING:
    import torch

    from bqr_core.pretrained.networks import Frozen

Item = str | np.ndarray

MOST_KEPT = 30_000  # vectors that nobody holds: about 60 MB at a width of 384
WORKING_BYTES, BYTES_PER_ENTRY = 64 * 2**20, 500
# A turn's work is counted in characters. This many take one core about a tenth of a second.
TURN, TURN_ON_A_GPU, PICTURE = 1500, 48_000, 1500
_SHORTEST = 20  # a text takes at least as long as one of this length

_known: WeakValueDictionary[bytes, Floats] = WeakValueDictionary()
_latest: deque[Floats] = deque(maxlen=MOST_KEPT)


def encode(pretrained: Pretrained, items: Sequence[Item], device: str = "cpu") -> Work[list[Floats]]:
    """A vector for each item. While the list is alive, ``vectors_of`` finds them without encoding."""
    from bqr_core.nn.devices import on_device

    yield Progress(0.0, "Loading the encoder")
    network = yield from blocking(_loaded, pretrained)
    keys, sizes = yield from blocking(_survey, pretrained, items)
    held = {key: vector for key in keys if (vector := _known.get(key)) is not None}
    if new := {key: place for place, key in enumerate(keys) if key not in held}:
        yield Needs(WORKING_BYTES + len(new) * (4 * network.width + BYTES_PER_ENTRY))
        text = f"Reading {counted(len(new), 'text' if pretrained.kind == 'text' else 'picture')}"

        def read(on: "torch.device") -> Work[None]:
            places = sorted((place for key, place in new.items() if key not in held), key=sizes.__getitem__)
            done, total = 0, sum(sizes[place] for place in places)

            def read_batch(batch: list[int]) -> None:
                for place, row in zip(batch, network([items[place] for place in batch], on), strict=True):
                    held[keys[place]] = vector = _known.setdefault(keys[place], row.copy())
                    _latest.append(vector)

            for batch in _batches(places, sizes, TURN if on.type == "cpu" else TURN_ON_A_GPU):
                yield Progress(done / total, text)
                (yield from blocking(read_batch, batch)) if on.type == "cpu" else read_batch(batch)
                done += sum(sizes[place] for place in batch)

        yield from on_device(device, read)
        yield Needs()
    return [held[key] for key in keys]


def vectors_of(pretrained: Pretrained, items: Sequence[Item]) -> Floats:
    """(items, width), in float32. Each row has length 1."""
    return np.array(drain(encode(pretrained, items)), dtype=np.float32).reshape(len(items), _loaded(pretrained).width)


def _loaded(pretrained: Pretrained) -> "Frozen":
    folder_of(pretrained)  # which says what is missing, before an import can fail
    from bqr_core.pretrained.networks import load

    return load(pretrained)


def _survey(pretrained: Pretrained, items: Sequence[Item]) -> tuple[list[bytes], list[int]]:
    """Each item's key, which tells nothing of it, and its size."""
    keys, sizes, folder = [], [], bytes(folder_of(pretrained)) + b"\0"
    for item in items:
        if isinstance(item, str):
            content, size = item.encode(errors="replace"), max(len(item), _SHORTEST)
        else:
            content, size = repr(item.shape).encode() + item.tobytes(), PICTURE
        keys.append(hashlib.blake2b(folder + content, digest_size=16).digest())
        sizes.append(size)
    return keys, sizes


def _batches(places: list[int], sizes: list[int], turn: int) -> Iterator[list[int]]:
    """The places come smallest first, so a batch is padded to the size of its last."""
    batch: list[int] = []
    for place in places:
        if batch and (len(batch) + 1) * sizes[place] > turn:
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch
