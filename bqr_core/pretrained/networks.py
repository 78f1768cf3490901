"""The encoders themselves. This module imports torch and transformers, so it is imported only on use."""

import copy
import json
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoModel
from transformers.utils import logging

from bqr_core.errors import InputError
from bqr_core.nn.devices import CPU, fetched
from bqr_core.pretrained.catalogue import Pretrained
from bqr_core.pretrained.files import folder_of
from bqr_core.records import Floats
from bqr_core.words import quoted

WINDOW = 128  # tokens; sentence encoders are trained on no more
WINDOWS_AT_ONCE = 64
PICTURE_SIDE = 224

_loading = threading.Lock()


class Frozen:
    """A loaded encoder. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        logging.disable_progress_bar()
        # Naming the attention keeps a config file from asking for one that would be downloaded.
        network = AutoModel.from_pretrained(
            folder, local_files_only=True, use_safetensors=True, trust_remote_code=False, attn_implementation="eager",
            dtype=torch.float32,
        )  # fmt: skip
        self._copies = {CPU: network.eval().requires_grad_(False)}
        self.width: int = network.config.hidden_size

    def __call__(self, items: Sequence[Any], device: torch.device) -> Floats:
        """(items, width), each of length 1."""
        if device not in self._copies:
            self._copies[device] = _copy_on(self._copies[CPU], device)
        return fetched(torch.nn.functional.normalize(self._read(self._copies[device], items, device)))

    def _read(self, network: Any, items: Sequence[Any], device: torch.device) -> Tensor:
        raise NotImplementedError


class _Sentences(Frozen):
    """The mean over a text's tokens. A long text is read in windows, so that its end counts as its start does."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def _read(self, network: Any, items: Sequence[str], device: torch.device) -> Tensor:
        windows = [(place, window) for place, text in enumerate(items) for window in self._windows(text)]
        sums = torch.zeros(len(items), self.width, device=device)
        for start in range(0, len(windows), WINDOWS_AT_ONCE):
            places, tokens = zip(*windows[start : start + WINDOWS_AT_ONCE], strict=True)
            padded = torch.nn.utils.rnn.pad_sequence(list(tokens), batch_first=True, padding_value=-1).to(device)
            real = padded >= 0
            states = network(input_ids=padded * real, attention_mask=real.long()).last_hidden_state
            sums.index_add_(0, torch.tensor(places, device=device), (states * real[..., None]).sum(1))
        return sums

    def _windows(self, text: str) -> list[Tensor]:
        whole = self._tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False)
        count = -(-len(whole) // (WINDOW - self._tokenizer.num_special_tokens_to_add(False))) or 1
        whole.truncate(-(-len(whole) // count) or 1)  # into windows of one length
        marked = self._tokenizer.post_process(whole)
        return [torch.tensor(window.ids) for window in (marked, *marked.overflowing)]


class _Pictures(Frozen):
    """The class token of a vision transformer. The picture is squeezed to a square, so that no part is cut off."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        settings = json.loads((folder / "preprocessor_config.json").read_bytes())
        self._mean, self._spread = (np.array(settings[key], dtype=np.float32) for key in ("image_mean", "image_std"))

    def _read(self, network: Any, items: Sequence[np.ndarray], device: torch.device) -> Tensor:
        squares = [Image.fromarray(item).resize((PICTURE_SIDE,) * 2, Image.Resampling.BICUBIC) for item in items]
        pixels = (np.array(squares, dtype=np.float32) / 255 - self._mean) / self._spread
        return network(pixel_values=torch.from_numpy(pixels).permute(0, 3, 1, 2).to(device)).last_hidden_state[:, 0]


def load(pretrained: Pretrained) -> Frozen:
    """Each is loaded once and kept, so the host's list bounds their memory."""
    folder = folder_of(pretrained)
    try:
        with _loading:
            return _load(_Sentences if pretrained.kind == "text" else _Pictures, folder)
    except Exception as error:  # each of the libraries has errors of its own
        raise InputError(
            f"The files of {quoted(pretrained.name)} cannot be loaded as an encoder of {pretrained.kind} "
            f"({type(error).__name__}). They may be damaged, or need code of their own, which is never run. "
            "The host has to replace them."
        ) from error


@cache
def _load(kind: type[Frozen], folder: Path) -> Frozen:
    return kind(folder)


def _copy_on(network: torch.nn.Module, device: torch.device) -> torch.nn.Module:
    """Without a second copy on the CPU, which ``deepcopy(network).to(device)`` would make."""
    return copy.deepcopy(network, {id(each): each.to(device) for each in (*network.parameters(), *network.buffers())})
