"""Which pictures are one picture, resized or saved again? A model knows those by heart, so no split may part them."""

import numpy as np
import pandas as pd
import scipy

from bqr_core.data.pictures.cells import pixels_of
from bqr_core.records import Bools, Ints
from bqr_core.words import counted

SIDE = 8
# Copies differ by less than this many of 255 shades on average, and less than this share of what most pairs do.
MOST_SHADES, SHARE_OF_USUAL = 6.0, 0.15
NEIGHBOURS, SEARCHED_AXES = 8, 10
LARGEST_SHARE = 0.2  # a larger set is a kind of picture, and no split could keep it whole


def first_copies(cells: pd.Series) -> Ints:
    """For each row, the position of the first row with the same picture or nearly. Most rows have their own."""
    rows, distinct = pd.factorize(cells)
    sets = np.where(rows < 0, -1 - np.arange(len(rows)), np.r_[_sets(distinct), 0][rows])
    _, first, places, sizes = np.unique(sets, return_index=True, return_inverse=True, return_counts=True)
    return np.where(sizes[places] > max(LARGEST_SHARE * len(rows), 2), np.arange(len(rows)), first[places])


def copies_note(first: Ints, labels: Bools) -> tuple[str, ...]:
    if not (copies := int((first != np.arange(len(first))).sum())):
        return ()
    note = f"{counted(copies, 'picture')} {'repeats' if copies == 1 else 'repeat'} another, or nearly. "
    differing = int((labels != labels[first]).sum())
    conflict = f" The label differs in {differing:,}." * bool(differing)
    return (f"{note}Copies stay on one side of the split.{conflict}",)


def _sets(cells: pd.Index) -> Ints:
    """A tree finds neighbours along the main axes, where no distance is longer than in full. All pairs are slow."""
    if len(cells) < 2:
        return np.zeros(len(cells), dtype=int)
    sketches = pixels_of(cells, SIDE).reshape(len(cells), -1) / np.float32(np.sqrt(3) * SIDE)
    sketches -= sketches.mean(axis=0)
    usual = np.median(scipy.spatial.distance.pdist(sketches[:: len(cells) // 300 + 1]))
    limit = min(MOST_SHADES, SHARE_OF_USUAL * usual)
    outlines = sketches @ np.linalg.eigh(sketches.T @ sketches)[1][:, -SEARCHED_AXES:]
    neighbours = scipy.spatial.KDTree(outlines).query(outlines, NEIGHBOURS, distance_upper_bound=limit)[1]
    own = np.arange(len(cells))
    neighbours = np.where(neighbours < len(cells), neighbours, own[:, None]).T
    close = [np.where(np.linalg.norm(sketches - sketches[other], axis=1) <= limit, other, own) for other in neighbours]
    return linked(np.tile(own, NEIGHBOURS), np.concatenate(close), len(cells))


def linked(these: Ints, those: Ints, count: int) -> Ints:
    """A number for each of ``count`` things, shared by all that these pairs join."""
    pairs = scipy.sparse.coo_array((np.ones(len(these), dtype=bool), (these, those)), shape=(count, count))
    return scipy.sparse.csgraph.connected_components(pairs, directed=False)[1]
