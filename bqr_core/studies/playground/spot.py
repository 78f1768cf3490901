"""What does the model say of one spot of a drawing?"""

from dataclasses import dataclass

from bqr_core.records import Floats
from bqr_core.words import chance


@dataclass(frozen=True, eq=False)
class Spot:
    """The deciles of the hidden score at ``place``. ``remark`` ends the sentence on its chance of yes."""

    place: tuple[float, ...]
    probability: float
    quantiles: Floats
    remark: str

    @property
    def verdict(self) -> str:
        where = ", ".join(f"{axis} = {_signed(value)}" for axis, value in zip("xy", self.place, strict=False))
        return f"At {where}: {chance(self.probability)} yes{self.remark}."

    @property
    def band(self) -> str:
        low, middle, high = map(_signed, self.quantiles[[0, len(self.quantiles) // 2, -1]])
        return f"Hidden score: median {middle}, 80% band {low} to {high}."


def _signed(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")
