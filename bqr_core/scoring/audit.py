"""Which automatic answers should a person check anyway? A random share, so that their outcomes stand for all."""

import secrets
from dataclasses import dataclass, field

import numpy as np

from bqr_core.errors import InputError
from bqr_core.records import Bools
from bqr_core.words import counted, percent

AUDIT = "bqr_audit"


@dataclass(frozen=True)
class Audit:
    """The seed is new each time. A fixed one would pick the same places, and so the same customers, every month."""

    share: float
    seed: int = field(default_factory=lambda: secrets.randbits(64))

    def __post_init__(self) -> None:
        if not 0 < self.share <= 1:
            raise InputError(f"The share to audit must be above 0 and at most 1, as in 0.05 or 5%; got {self.share:g}.")

    def draw(self, rows: int) -> Bools:
        """A lot for every row, cast before any is looked at. It counts if the row is then answered automatically."""
        return np.random.default_rng(self.seed).random(rows) < self.share

    def note(self, marked: int, automatic: int) -> str:
        return (
            f"{AUDIT} marks {marked:,} of {counted(automatic, 'automatic answer')} for a person to check, "
            f"each drawn with a chance of {percent(self.share)}. Keep this file: scoring again draws others."
        )
