"""From compact encoded rows to the network's input, on a device."""

import torch
from torch import Tensor

from bqr_core.nn.sparse import SparseRows
from bqr_core.records import Encoded

# Up to this many cells (64 MB), a table is expanded once. A larger one is expanded a batch at a time.
EXPAND_ONCE = 2**24
# A column's many ramps would otherwise drown its plain value.
RAMP_HEIGHT = 0.6


class Inputs:
    """Encoded rows on a device. ``inputs[rows]`` is their dense form, with one more axis of size ``width``."""

    def __init__(self, encoded: Encoded, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
        self.width, self._n_cells, self._dtype = encoded.width, encoded.n_cells, dtype
        self.ramps = slice(encoded.numbers.shape[1], encoded.width - encoded.n_cells)
        self.sparse = None if encoded.sparse is None else SparseRows(encoded.sparse, device, dtype)
        self.cells_per_row = encoded.width + encoded.values_per_row
        self._numbers = torch.as_tensor(encoded.numbers, device=device)
        self._hot = torch.as_tensor(encoded.hot, device=device)
        self._source = torch.tensor(encoded.ramp_source, dtype=torch.int64, device=device)
        self._low = torch.tensor(encoded.ramp_low, dtype=dtype, device=device)
        self._span = torch.tensor(encoded.ramp_high - encoded.ramp_low, dtype=dtype, device=device)
        self._dense = self._expand(slice(None)) if len(encoded) * self.width <= EXPAND_ONCE else None

    def __getitem__(self, rows: Tensor | slice) -> Tensor:
        return self._expand(rows) if self._dense is None else self._dense[rows]

    def gather(self, rows: Tensor, out: Tensor) -> None:
        """Write the dense form of ``rows`` (n,) into ``out`` (n, width)."""
        if self._dense is None:
            self._expand(rows, out)
        else:
            torch.index_select(self._dense, 0, rows, out=out)

    def _expand(self, rows: Tensor | slice, out: Tensor | None = None) -> Tensor:
        numbers = self._numbers[rows].to(self._dtype)
        ramps = numbers.gather(-1, self._source.expand(*numbers.shape[:-1], -1))
        ramps.sub_(self._low).div_(self._span).clamp_(0, 1).sub_(0.5).mul_(RAMP_HEIGHT)
        cells = numbers.new_zeros(*numbers.shape[:-1], self._n_cells + 1).scatter_(-1, self._hot[rows].long(), 1.0)
        return torch.cat([numbers, ramps, cells[..., :-1]], dim=-1, out=out)
