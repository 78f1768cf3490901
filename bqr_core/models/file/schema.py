"""What a model file's description may hold. docs/model-file.md explains each field.

These are apart from the records that the code works with, so that a change to those cannot change the format.
msgspec itself refuses what is no JSON: NaN, infinity and half a character.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from bqr_core.data.codes import HASH_BUCKETS
from bqr_core.data.columns.column import ZONE_PATTERN

S = TypeVar("S", bound=Struct)

_MOST_SECONDS = 9e12  # dates beyond this do not fit in microseconds
DTYPES = r"^(bool|u?int(8|16|32|64)|float(16|32|64)|str|object|(datetime|timedelta)64\[[A-Za-z]{1,2}\])\Z"

Whole = Annotated[int, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]
Amount = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
FlipRate = Annotated[float, Meta(ge=0, lt=0.5)]
Tilt = Annotated[float, Meta(ge=1, le=100)]
MixWeight = Annotated[float, Meta(ge=0, le=10)]


class FieldError(Exception):
    """The message is the path of the field that is absent or wrong, or empty if there is no JSON object at all."""


class Version(Struct):
    format_version: Whole


class _Column(Struct, tag_field="kind"):
    name: str
    decimal: Literal[".", ","]
    date_order: Literal["dmy", "mdy", "ymd"]
    unit: str
    missing: tuple[str, ...]


class Numeric(_Column, tag="numeric"):
    quantiles: Annotated[tuple[float, ...], Meta(min_length=3)]
    centre: float
    spread: Positive
    edges: tuple[float, ...]
    whole: bool
    cycles: tuple[Literal["day", "week", "year"], ...]
    missing_share: Share

    def __post_init__(self) -> None:
        _require("quantiles", all(low <= high for low, high in pairwise(self.quantiles)))
        _require("edges", all(low < high for low, high in pairwise(self.edges)))
        _require("cycles", _distinct(self.cycles))


class Date(Numeric, tag="date"):
    date_mark: Literal["", "-", "/", ".", " "] | None = None
    zone: Annotated[str, Meta(pattern=rf"^({ZONE_PATTERN})?\Z")] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _require("quantiles", max(map(abs, self.quantiles)) < _MOST_SECONDS)


class Categorical(_Column, tag="categorical"):
    levels: tuple[str, ...]
    shares: tuple[Share, ...]
    n_common: Whole
    missing_share: Share
    sparse: bool = False

    def __post_init__(self) -> None:
        _require("levels", _distinct(self.levels))
        _require("shares", len(self.shares) == len(self.levels))
        _require("n_common", self.n_common <= len(self.levels))


class FreeText(_Column, tag="text"):
    buckets: Annotated[tuple[Annotated[int, Meta(ge=0, lt=HASH_BUCKETS)], ...], Meta(max_length=2**15 - 1)]
    sparse: bool = False

    def __post_init__(self) -> None:
        _require("buckets", _distinct(self.buckets))


class _WatchedText(_Column):
    known: bytes
    allowance: Share
    limit: Amount
    missing_share: Share

    def __post_init__(self) -> None:
        _require("known", len(self.known) % 4 == 0)


class WeightedText(_WatchedText, tag="weighted text"):
    terms: bytes
    rarities: bytes
    sparse: Literal[True]

    def __post_init__(self) -> None:
        super().__post_init__()
        _require("terms", len(self.terms) % 4 == 0 and _distinct(np.frombuffer(self.terms, "<u4").tolist()))
        _require("rarities", 2 * len(self.rarities) == len(self.terms) and _halves_within(self.rarities, 1, 100))


class PretrainedText(_WatchedText, tag="pretrained text"):
    encoder: Annotated[str, Meta(min_length=1)]
    digest: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
    mean: Annotated[bytes, Meta(min_length=2)]
    axes: Annotated[bytes, Meta(min_length=2)]
    scale: Annotated[float, Meta(gt=0, le=1e7)]

    def __post_init__(self) -> None:
        super().__post_init__()
        _require("mean", _halves_within(self.mean, -1, 1))
        _require("axes", len(self.axes) % len(self.mean) == 0 and _halves_within(self.axes, -1, 1))


class Picture(_Column, tag="picture"):
    side: Annotated[int, Meta(ge=1, le=64)]
    mean: bytes
    axes: bytes
    spreads: Annotated[tuple[Positive, ...], Meta(min_length=1)]
    reach: tuple[Amount, Amount, Amount, Amount]

    def __post_init__(self) -> None:
        _require("mean", len(self.mean) == 2 * 3 * self.side**2 and _halves_within(self.mean, 0, 1))
        _require("axes", len(self.axes) == len(self.mean) * len(self.spreads) and _halves_within(self.axes, -1, 1))


class PretrainedPicture(Picture, tag="pretrained picture"):
    encoder: Annotated[str, Meta(min_length=1)]
    digest: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
    vector_mean: Annotated[bytes, Meta(min_length=2)]
    vector_axes: bytes
    vector_spreads: Annotated[tuple[Positive, ...], Meta(min_length=1)]
    farthest: Amount

    def __post_init__(self) -> None:
        super().__post_init__()
        whole = len(self.vector_axes) == len(self.vector_mean) * len(self.vector_spreads)
        _require("vector_mean", _halves_within(self.vector_mean, -1, 1))
        _require("vector_axes", whole and _halves_within(self.vector_axes, -1, 1))


Column = Numeric | Date | Categorical | FreeText | WeightedText | PretrainedText | Picture | PretrainedPicture


class Classes(Struct):
    dtype: Annotated[str, Meta(pattern=DTYPES)]
    values: Annotated[tuple[str | bool | int | float, ...], Meta(min_length=2, max_length=2)]


class Reading(Struct):
    sheet: str | None
    header_row: Whole | None
    separator: str | None
    encoding: str | None = None


class Overrides(Reading, kw_only=True):
    decimal: str | None
    date_order: str | None
    kinds: tuple[tuple[str, str], ...]
    missing: tuple[str, ...]
    missing_in: tuple[tuple[str, str], ...]
    not_missing: tuple[str, ...]


class Roles(Struct):
    current_score: str | None
    protect: tuple[str, ...]
    amount: str | None
    weight: str | None


class Choices(Struct):
    positives: tuple[str, ...]
    threshold: float | None
    drop: tuple[str, ...]
    roles: Roles
    reading: Overrides


class Settings(Struct):
    levels: tuple[float, ...]
    hidden_layer_sizes: tuple[Whole, ...]
    n_members: Whole
    max_epochs: Whole
    learning_rate: Positive | Literal["auto", "lalr"]
    crossing_weight: float
    alpha: Positive | Literal["auto", "inf"]
    seed: Whole
    split_by: str | None
    text: str = "words"
    pictures: str = "pixels"


class Goal(Struct, omit_defaults=True):
    max_error: Share | None
    max_missed: Share | None
    max_false_alarms: Share | None
    miss_cost: float | None
    false_alarm_cost: float | None
    review_cost: float | None
    capacity: Share | None
    miss_share: Share = 0.0
    false_alarm_share: Share = 0.0
    max_missed_amount: Share | None = None
    in_each_group: bool = False


class Policy(Struct):
    no_below: Share
    yes_above: Share
    standing: Literal["guarantee", "back-test", "estimate", "uncertified"]
    goal: Goal
    review_above: Amount | None = None
    ceiling: Amount | None = None
    untested: tuple[str, ...] = ()
    basis: Literal["held out", "refit", "later cases"] = "held out"


class Grouping(Struct):
    column: str
    kind: Literal["numeric", "date", "categorical"]
    names: tuple[str, ...]
    tops: tuple[float, ...]
    pooled: bool
    promised: tuple[str, ...]

    def __post_init__(self) -> None:
        _require("tops", len(self.tops) == (0 if self.kind == "categorical" else len(self.names)))


class Baseline(Struct):
    trained: bytes
    tested: bytes
    rows: Whole
    base_rate: Share
    auc: Share | None
    cost: Amount | None
    heaviest: Positive
    groupings: tuple[Grouping, ...]

    def __post_init__(self) -> None:
        _require("trained", len(self.trained) % 4 == 0)
        _require("tested", len(self.tested) % 4 == 0)


class OneSided(Struct):
    flip_rates: tuple[FlipRate, FlipRate]
    boundary: Annotated[float, Meta(ge=-100, le=100)]
    alphas: tuple[Tilt, Tilt]


class Description(Struct):
    format_version: Annotated[int, Meta(ge=1)]
    target: str
    class_names: tuple[str, str]
    classes: Classes
    input_names: tuple[str, ...]
    named: bool
    columns: tuple[Column, ...]
    reading: Reading
    settings: Settings
    tilt: Positive
    noise_rate: Share | None
    policy: Policy | None
    choices: Choices | None = None
    baseline: Baseline | None = None
    amount: Numeric | None = None
    one_sided: OneSided | None = None
    leaks: tuple[str, ...] = ()
    model: Literal["bqr", "logistic", "trees", "mix"] = "bqr"
    mix_weights: tuple[MixWeight, MixWeight] | None = None

    def __post_init__(self) -> None:
        _require("model", self.model == "bqr" or self.format_version > 1)
        _require("mix_weights", (self.mix_weights is not None) == (self.model == "mix"))
        used = [column.name for column in self.columns]
        _require("columns", _distinct(used))
        _require("input_names", _distinct(self.input_names) and set(used) <= set(self.input_names))
        _require("leaks", _distinct(self.leaks) and set(self.leaks) <= set(used))
        numeric = (type(one) is Numeric for one in self.columns if self.amount and one.name == self.amount.name)
        _require("amount", self.amount is None or (self.format_version > 1 and all(numeric)))


def decoded(text: str, schema: type[S]) -> S:
    """Unknown keys are ignored."""
    try:
        return msgspec.json.decode(text, type=schema)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        holder, field = re.search(r"at `\$\.(.*)`$", str(error)), re.search(r"required field `(\w+)`", str(error))
        raise FieldError(".".join(found[1] for found in (holder, field) if found)) from error


def _require(field: str, holds: bool) -> None:
    if not holds:
        raise ValueError(f"Invalid required field `{field}`")


def _distinct(values: Sequence[object]) -> bool:
    return len(set(values)) == len(values)


def _halves_within(content: bytes, low: float, high: float) -> bool:
    """Whether it is 16-bit floats, all in this range."""
    values = np.frombuffer(content, "<f2", len(content) // 2)
    return len(content) % 2 == 0 and bool(((values >= low) & (values <= high)).all())
