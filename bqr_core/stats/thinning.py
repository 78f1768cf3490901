"""Which rows to use where a picture or a search needs only some. The places rise, and are the same every time."""

import numpy as np

from bqr_core.records import Ints


def evenly(rows: int, most: int) -> Ints:
    """All places among ``rows``, or ``most`` of them at even steps from the first to the last."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(np.int64)


def at_random(rows: int, most: int) -> Ints:
    """All places among ``rows``, or ``most`` of them drawn at random."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
