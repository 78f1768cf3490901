"""Choosing where to compute, and carrying on when that device fails."""

import logging
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import torch
from torch import Tensor

from bqr_core.errors import InputError
from bqr_core.records import Floats
from bqr_core.work import Needs, Notice, Work

T = TypeVar("T")
CPU = torch.device("cpu")

_INSTALL = "pytorch.org/get-started"
_log = logging.getLogger(__name__)


class NotFiniteError(RuntimeError):
    """A GPU gave NaN or infinity. Only the CPU can tell whether the fault is the device's or the settings'."""


@dataclass(frozen=True)
class Device:
    """Where work runs and, if that is the CPU, why. ``fell_back`` means that a GPU was meant to do it."""

    name: str
    reason: str = ""
    fell_back: bool = False
    card_unused: bool = False

    @property
    def torch(self) -> torch.device:
        return torch.device(self.name)

    @property
    def description(self) -> str:
        return f"Running on the CPU: {self.reason}." if self.name == "cpu" else f"Running on the GPU ({self.name})."


def choose_device(wanted: str = "auto") -> Device:
    """Unasked, it is CUDA or the CPU. An Apple GPU cannot replay a step, so it is used only on request."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d{1,2})?", wanted := str(wanted)):
        raise InputError(f'device must be "auto", "cpu", "cuda", "cuda:N" or "mps"; got {wanted!r}.')
    if wanted == "cpu":
        return Device("cpu", "it was chosen")
    if wanted == "mps":
        return _apple_gpu()
    if int(wanted.partition(":")[2] or 0) < _cuda_devices():
        return Device("cuda" if wanted == "auto" else wanted)
    if not _cuda_devices() and _has_nvidia_card():
        return Device("cpu", _why_the_card_is_unused(), fell_back=wanted != "auto", card_unused=True)
    if wanted == "auto":
        return Device("cpu", "PyTorch finds no NVIDIA GPU here")
    return Device("cpu", f"{wanted} was asked for, but PyTorch does not find it here", fell_back=True)


def precise_dtype(device: torch.device) -> torch.dtype:
    return torch.float32 if device.type == "mps" else torch.float64


def fetched(values: Tensor) -> Floats:
    """A copy that NumPy can read. Results leave a device through here, so that none leaves a GPU unchecked."""
    copy = values.to(CPU, copy=True)
    if values.device != CPU and not copy.isfinite().all():
        raise NotFiniteError(f"{values.device} gave numbers that are not finite")
    return copy.numpy()


def on_device(wanted: str, make_work: Callable[[torch.device], Work[T]]) -> Work[tuple[T, Device]]:
    """Do work on the wanted device. If a GPU fails, say so, and do it again on the CPU."""
    device = choose_device(wanted)
    if device.name != "cpu":
        yield Needs(gpu=True)
        try:
            return (yield from make_work(device.torch)), device
        except (RuntimeError, AssertionError) as error:  # a build without CUDA asserts
            _log.warning("The work failed on %s, and starts again on the CPU: %r", device.name, error)
            device = Device("cpu", f"the GPU ({device.name}) {_failure(error)}", fell_back=True)
    if device.fell_back:
        yield Notice(device.description)
    return (yield from make_work(CPU)), device


def _failure(error: Exception) -> str:
    if isinstance(error, NotFiniteError):
        return "gave numbers that are not finite"
    if "no kernel image" in str(error):
        return f"is not one that this PyTorch was built for; install a build for it from {_INSTALL}"
    cause = str(error).strip().partition("\n")[0][:120].rstrip(".")
    return "ran out of memory" if "out of memory" in str(error).lower() else f"failed ({cause})"


def _cuda_devices() -> int:
    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def _apple_gpu() -> Device:
    if not torch.backends.mps.is_available():
        return Device("cpu", "mps was asked for, but PyTorch does not find it here", fell_back=True)
    if not torch.backends.mps.is_macos_or_newer(15, 0):  # before it, a product into a slice is silently lost
        return Device("cpu", "mps was asked for, but it trains wrongly before macOS 15", fell_back=True)
    return Device("mps")


@cache
def _has_nvidia_card() -> bool:
    try:
        return b"GPU " in subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=10).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False


def _why_the_card_is_unused() -> str:
    if torch.version.cuda is None:
        return f"there is an NVIDIA card, but this PyTorch was built without CUDA. Install a CUDA build from {_INSTALL}"
    return (
        f"there is an NVIDIA card, but PyTorch cannot reach it. Unless CUDA_VISIBLE_DEVICES hides it, install a driver "
        f"for CUDA {torch.version.cuda}, or a PyTorch for your driver from {_INSTALL}"
    )
