"""A table's columns as the network's input."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
import scipy

from bqr_core.data.codes import CODE_OF_KIND, Code, LevelCode, PhotographCode, SentenceCode
from bqr_core.data.columns import Column, convert
from bqr_core.errors import InputError
from bqr_core.records import Encoded, Ints
from bqr_core.words import listed, percent, quoted
from bqr_core.work import Work, stage

BACKGROUND_ROWS = 32
# A category's cells are dense inputs if they are this few, and those of all such categories too. The rest are sparse.
DENSE_IN_ONE, DENSE_IN_ALL = 64, 512


@dataclass(frozen=True)
class Encoder:
    """One code for each column that the model uses. ``encoder[name]`` is that column's code."""

    codes: tuple[Code, ...]

    @classmethod
    def fit(
        cls, frame: pd.DataFrame, columns: Sequence[Column], text: str = "words", pictures: str = "pixels"
    ) -> "Encoder":
        """Learn from these rows alone. Identifiers and constants are left out. The rest is as in a ``Recipe``."""
        used = [column for column in columns if column.kind in CODE_OF_KIND]
        n_ramps = _ramps_per_column(len(frame), sum(column.kind in ("numeric", "date") for column in used))
        fits = {kind: code.fit for kind, code in CODE_OF_KIND.items()}
        if text != "words":
            fits["text"] = partial(SentenceCode.fit, encoder=text)
        if pictures != "pixels":
            fits["picture"] = partial(PhotographCode.fit, encoder=pictures)
        codes = [fits[each.kind](each, convert(frame[each.name], each), n_ramps) for each in used]
        most = _most_dense_cells([code.n_cells for code in codes if isinstance(code, LevelCode)])
        sized = (replace(code, sparse=code.n_cells > most) if isinstance(code, LevelCode) else code for code in codes)
        return cls(tuple(sized))

    @property
    def names(self) -> list[str]:
        return [code.column.name for code in self.codes]

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(code.column for code in self.codes)

    def __getitem__(self, name: str) -> Code:
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Code]:
        return dict(zip(self.names, self.codes, strict=True))

    @cached_property
    def owners(self) -> Ints:
        """For each dense input of the network and then each sparse one, the position of its column."""
        cells = ((0, code.n_cells) if code.sparse else (code.n_cells, 0) for code in self.codes)
        sizes = np.array([(code.n_numbers, len(code.ramps), *next(cells)) for code in self.codes], dtype=int)
        return np.concatenate([np.repeat(np.arange(len(self.codes)), part) for part in sizes.reshape(-1, 4).T])

    @property
    def n_sparse(self) -> int:
        return sum(code.n_cells for code in self.codes if code.sparse)

    @property
    def width(self) -> int:
        """The number of dense inputs."""
        return len(self.owners) - self.n_sparse

    @property
    def notes(self) -> tuple[str, ...]:
        """What the model cannot tell apart."""
        pooled = {code.column.name: code.pooled for code in self.codes if code.pooled[0] > 1}
        if not pooled:
            return ()
        name = max(pooled, key=lambda name: pooled[name][1])
        count, share = pooled.pop(name)
        others = f" So are the rarest of {listed(pooled)}." if pooled else ""
        return (
            f"The {count:,} rarest levels of {quoted(name)}, in {percent(share)} of the training rows, are pooled: "
            f"the model treats them as one.{others}",
        )

    def typed(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The model's columns of raw or typed rows, read as they were in training."""
        self.require(frame.columns)
        typed = {code.column.name: code.read(frame[code.column.name]) for code in self.codes}
        return pd.DataFrame(typed, index=frame.index)

    def prepare(self, frame: pd.DataFrame, device: str = "cpu") -> Work[list[object]]:
        """Run the pretrained encoders over these rows, in turns. Keep the result for as long as the rows are in use."""
        self.require(frame.columns)
        slow, held = [code for code in self.codes if code.pretrained], []
        for place, code in enumerate(slow):
            work = code.prepare(code.read(frame[code.column.name]), device)
            held.append((yield from stage(work, place / len(slow), (place + 1) / len(slow))))
        return held

    def encode(self, frame: pd.DataFrame) -> Encoded:
        """Raw or typed rows in compact form. Columns are matched by name, and extra ones are ignored."""
        self.require(frame.columns)
        dense = [code for code in self.codes if not code.sparse]
        n_cells = sum(code.n_cells for code in dense)
        numbers = np.empty((len(frame), sum(code.n_numbers for code in dense)), dtype=np.float32)
        hot, ramps, first_number, first_cell = [np.empty((len(frame), 0), dtype=np.int32)], [], 0, 0
        for code in dense:
            own_numbers, own_cells = code.encode(code.read(frame[code.column.name]))
            for offset, values in enumerate(own_numbers):
                numbers[:, first_number + offset] = values
            hot += [np.where(cells < 0, n_cells, cells.astype(np.int32) + first_cell)[:, None] for cells in own_cells]
            ramps += [(first_number, low, high) for low, high in code.ramps]
            first_number, first_cell = first_number + code.n_numbers, first_cell + code.n_cells
        source, low, high = np.reshape(ramps, (-1, 3)).T
        parts = [code.encode_sparse(code.read(frame[code.column.name])) for code in self.codes if code.sparse]
        sparse = scipy.sparse.hstack(parts, format="csr") if self.n_sparse else None
        return Encoded(numbers, np.hstack(hot), source.astype(np.int64), low, high, n_cells, sparse)

    def typical_row(self) -> pd.DataFrame:
        """One row of medians and commonest levels."""
        return self.typed(pd.DataFrame({code.column.name: [code.typical] for code in self.codes}, index=[0]))

    @cached_property
    def made_up_rows(self) -> pd.DataFrame:
        """Rows that are nobody's: each column's quantiles or levels, shuffled on its own."""
        rng = np.random.default_rng(0)
        shares = (np.arange(BACKGROUND_ROWS) + 0.5) / BACKGROUND_ROWS
        made_up = {code.column.name: code.at(rng.permutation(shares)) for code in self.codes}
        return pd.DataFrame(made_up, index=range(BACKGROUND_ROWS))

    def require(self, names: Container[str]) -> None:
        if absent := [name for name in self.names if name not in names]:
            raise InputError(
                f"The model needs {listed(absent)}, which these rows lack. Add {'it' if len(absent) == 1 else 'them'}, "
                "spelt as in training; cells may be blank."
            )


def _most_dense_cells(sizes: Sequence[int]) -> int:
    """Categories of one size go the same way, so that their order does not matter."""
    ordered = np.sort(sizes)
    return int((ordered[ordered.cumsum() > DENSE_IN_ALL] - 1).min(initial=DENSE_IN_ONE))


def _ramps_per_column(n_rows: int, n_columns: int) -> int:
    """Ramps let a network bend sharply, but each costs time and needs rows. So the columns share a budget.

    A column or two get no learnt scales, which would prune the idle ramps, and so get fewer.
    """
    budget = min(max(192, n_rows // 40), 512)
    return min(max(budget // max(n_columns, 1), 3), max(n_rows // 50, 4), 24 if n_columns < 3 else 36)
