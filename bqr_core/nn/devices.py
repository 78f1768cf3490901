"""Choosing where to compute, and carrying on when that device fails."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import torch

from bqr_core.errors import InputError
from bqr_core.work import Work

T = TypeVar("T")
CPU = torch.device("cpu")


@dataclass(frozen=True)
class Device:
    """Where work runs and, if that is the CPU, why. ``fell_back`` means that a GPU was meant to do it."""

    name: str
    reason: str = ""
    fell_back: bool = False

    @property
    def torch(self) -> torch.device:
        return torch.device(self.name)

    @property
    def description(self) -> str:
        return f"Running on the CPU: {self.reason}." if self.name == "cpu" else f"Running on the GPU ({self.name})."


def available_devices() -> list[str]:
    """What this machine has, best first."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return [name for name, found in present.items() if found]


def choose_device(wanted: str = "auto") -> Device:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d{1,2})?", str(wanted)):
        raise InputError(f'device must be "auto", "cpu", "cuda", "cuda:N" or "mps"; got {wanted!r}.')
    wanted, available = str(wanted), available_devices()
    if wanted == "cpu":
        return Device("cpu", "it was chosen")
    if wanted == "auto":
        return Device(available[0], "PyTorch finds no GPU here" if available[0] == "cpu" else "")
    if wanted.partition(":")[0] in available:
        return Device(wanted)
    return Device("cpu", f"{wanted} was asked for, but PyTorch does not find it here", fell_back=True)


def precise_dtype(device: torch.device) -> torch.dtype:
    return torch.float32 if device.type == "mps" else torch.float64


def on_device(wanted: str, make_work: Callable[[torch.device], Work[T]]) -> Work[tuple[T, Device]]:
    """Do work on the wanted device. If a GPU fails or runs out of memory, do it again on the CPU."""
    device = choose_device(wanted)
    if device.name != "cpu":
        try:
            return (yield from make_work(device.torch)), device
        except (RuntimeError, AssertionError) as error:  # a build without CUDA asserts
            cause = "ran out of memory" if "out of memory" in str(error).lower() else "failed"
            device = Device("cpu", f"the GPU ({device.name}) {cause}", fell_back=True)
    return (yield from make_work(CPU)), device
