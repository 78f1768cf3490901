"""Sparse rows on a device, and their products with an embedding. Time and memory follow the cells that are present."""

from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Bags(NamedTuple):
    """Each member's batch of sparse rows, laid end to end in slots. Row r's slots start at ``starts[r]``."""

    cells: Tensor  # counted through all the members' embeddings
    values: Tensor
    rows: Tensor
    starts: Tensor

    def embed(self, embedding: Tensor) -> Tensor:
        """Each row's weighted sum (models, rows, size) of its cells' vectors in ``embedding`` (models, cells, size)."""
        sums = embedding_bag(
            self.cells, embedding.flatten(0, 1), self.starts, mode="sum", per_sample_weights=self.values
        )
        return sums.view(len(embedding), -1, embedding.shape[2])

    def transposed(self, n_cells: int) -> "Bags":
        """The rows of each of all the members' ``n_cells``. Embedding the sums' gradient gives the embedding's.

        That is several times faster than adding into it slot by slot, and a GPU adds in the same order every time.
        """
        cells, order = self.cells.sort(stable=True)
        counts = cells.new_zeros(n_cells).index_add_(0, cells, torch.ones_like(cells))
        starts = counts.cumsum(0, dtype=counts.dtype).sub_(counts)
        return Bags(self.rows.index_select(0, order), self.values.index_select(0, order), cells, starts)


class SparseRows:
    def __init__(self, matrix: "csr_array", device: torch.device, dtype: torch.dtype) -> None:
        self.n_cells = matrix.shape[1]
        self._cells = torch.tensor(matrix.indices, dtype=torch.int32, device=device)
        self._values = torch.tensor(matrix.data, dtype=dtype, device=device)
        self._starts = torch.tensor(matrix.indptr, dtype=torch.int32, device=device)
        self._lengths = self._starts.diff()

    def pick(self, rows: Tensor, n_slots: int | None = None) -> Bags:
        """``rows`` is (models, batch). A graph needs fixed shapes: with ``n_slots``, spare slots are filled with 0."""
        flat = rows.flatten()
        numbers = torch.arange(len(flat), dtype=torch.int32, device=rows.device)
        sizes = lengths = self._lengths[flat]
        if n_slots is not None:
            spare = n_slots - lengths.sum(dtype=torch.int32)
            sizes = lengths + (spare + numbers) // len(flat)  # evenly, as a GPU gives each row one thread
        owners = torch.repeat_interleave(sizes, output_size=n_slots)
        starts = sizes.cumsum(0, dtype=torch.int32).sub_(sizes)
        within = torch.arange(len(owners), dtype=torch.int32, device=rows.device).sub_(starts.index_select(0, owners))
        places = self._starts[flat].index_select(0, owners).add_(within)
        if n_slots is None:
            values = self._values.index_select(0, places)
        else:
            places.remainder_(len(self._cells))
            values = self._values.index_select(0, places).mul_(within < lengths.index_select(0, owners))
        first_cells = (numbers // rows.shape[1] * self.n_cells).index_select(0, owners)
        return Bags(self._cells.index_select(0, places).add_(first_cells), values, owners, starts)
