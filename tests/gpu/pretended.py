"""A GPU that is not there. It computes on the CPU, but refuses whatever a real one would."""

import weakref

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

CPU = torch.device("cpu")


class PretendedGpu(TorchFunctionMode):
    """Marks some storage as the device's. With ``corrupts``, that operation's results on it are NaN."""

    def __init__(self, name, corrupts=None):
        super().__init__()
        self.device, self.corrupts, self._storages, self.operations = torch.device(name), corrupts, weakref.WeakSet(), 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, leaves = function.__name__, tree_leaves((args, kwargs))
        tensors = [leaf for leaf in leaves if isinstance(leaf, Tensor)]
        there = [tensor.untyped_storage() in self._storages for tensor in tensors]
        if any(there) and function == Tensor.device.__get__:
            return self.device
        if any(there) and name in ("numpy", "__array__"):
            raise TypeError(f"can't convert {self.device} device type tensor to numpy")
        may_cross = name == "copy_" or (name == "__getitem__" and there[0])
        if (
            any(there)
            and not may_cross
            and any(each.ndim and not own for each, own in zip(tensors, there, strict=True))
        ):
            raise RuntimeError(f"{name} expected all tensors to be on the same device")

        asked = CPU if name == "cpu" else next((leaf for leaf in leaves if isinstance(leaf, torch.device)), None)
        args, kwargs = tree_map(lambda leaf: CPU if isinstance(leaf, torch.device) else leaf, (args, kwargs or {}))
        result = function(*args, **kwargs)
        arrives = asked == self.device if asked else there[0] if may_cross else any(there)
        if asked and arrives != any(there) and isinstance(result, Tensor):
            result = result.clone()
        for tensor in (leaf for leaf in tree_leaves(result) if arrives and isinstance(leaf, Tensor)):
            if tensor.dtype == torch.float64 and self.device.type == "mps":
                raise TypeError("MPS has no float64")
            self._storages.add(tensor.untyped_storage())
            self.operations += 1
            if name == self.corrupts:
                tensor.fill_(torch.nan)
        return result


def pretend(monkeypatch, *, cuda=0, macos=None, card=False):
    """Have the machine report so many CUDA devices, an Apple GPU under this macOS, or a card that torch cannot use."""
    monkeypatch.setattr("bqr_core.nn.devices._cuda_devices", lambda: cuda)
    monkeypatch.setattr("bqr_core.nn.devices._has_nvidia_card", lambda: card)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: macos is not None)
    monkeypatch.setattr("torch.backends.mps.is_macos_or_newer", lambda major, minor: macos >= major)
