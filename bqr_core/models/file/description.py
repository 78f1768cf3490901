"""All of a model but its weights, as JSON and back. docs/model-file.md describes each field.

The keys are spelt out rather than taken from the dataclasses, so that a change inside cannot change the format.
"""

import math
import re
from itertools import pairwise
from typing import Any

import numpy as np

from bqr_core.analysis import Analysis
from bqr_core.data.codes import CODE_OF_KIND, CYCLES, HASH_BUCKETS, Code, LevelCode, NumberCode, TextCode
from bqr_core.data.columns import Column
from bqr_core.data.columns.column import DATE_ORDERS, DECIMAL_MARKS
from bqr_core.data.dataset import Choice
from bqr_core.data.encoding import Encoder
from bqr_core.data.reading import ReadOptions
from bqr_core.errors import InputError
from bqr_core.models.file.json_fields import (
    Fields,
    flag,
    list_of,
    number,
    one_of,
    optional,
    positive,
    record,
    require,
    share,
    text,
    whole,
)
from bqr_core.models.model import Model
from bqr_core.models.network import Network, as_network
from bqr_core.models.recipes import checked
from bqr_core.nn.network import Weights
from bqr_core.records import Recipe
from bqr_core.stats.policy import Goal, Policy

Json = dict[str, Any]

_GOAL = ("max_error", "max_missed", "max_false_alarms", "miss_cost", "false_alarm_cost", "review_cost", "capacity")
_DTYPES = re.compile(r"bool|u?int(8|16|32|64)|float(16|32|64)|str|object|(datetime|timedelta)64\[[A-Za-z]{1,2}\]")
_MOST_SECONDS = 9e12  # dates beyond this do not fit in microseconds


def to_json(model: Model) -> Json:
    network, recipe, reading = as_network(model.scorer), model.analysis.recipe, model.reading
    return {
        "target": model.target,
        "class_names": model.class_names,
        "classes": _classes_json(model.classes),
        "input_names": model.input_names,
        "named": model.named,
        "columns": [_column_json(code) for code in model.encoder.codes],
        "reading": {"sheet": reading.sheet, "header_row": reading.header_row, "separator": reading.separator},
        "settings": {
            "levels": recipe.levels,
            "hidden_layer_sizes": recipe.hidden_layer_sizes,
            "n_members": recipe.n_members,
            "max_epochs": recipe.max_epochs,
            "learning_rate": recipe.learning_rate,
            "crossing_weight": recipe.crossing_weight,
            "alpha": "inf" if recipe.alpha == math.inf else recipe.alpha,
            "seed": recipe.seed,
            "split_by": model.analysis.choice.split_by,
        },
        "tilt": network.tilt,
        "noise_rate": network.noise_rate,
        "policy": model.policy and _policy_json(model.policy),
        "leaks": model.leaks,
    }


def from_json(saved: Fields, weights: Weights) -> Model:
    encoder = saved("columns", _encoder)
    no, yes = saved("class_names", list_of(text, length=2))
    recipe, policy = saved("settings", record(_recipe)), saved("policy", optional(record(_policy)))
    split_by = saved("settings", record(lambda settings: settings("split_by", optional(text))))
    return Model(
        Network(encoder, weights, recipe.levels, saved("tilt", positive), saved("noise_rate", optional(share))),
        Analysis(Choice(target=saved("target", text), split_by=split_by), recipe, policy.goal if policy else Goal()),
        input_names=saved("input_names", lambda names: _input_names(names, encoder)),
        named=saved("named", flag),
        classes=saved("classes", record(_classes)),
        class_names=(no, yes),
        policy=policy,
        leaks=saved("leaks", list_of(one_of(encoder.names), distinct=True)) if "leaks" in saved else (),
        reading=saved("reading", record(_reading)),
    )


def _column_json(code: Code) -> Json:
    column = code.column
    common: Json = {
        "name": column.name,
        "kind": column.kind,
        "decimal": column.decimal,
        "date_order": column.date_order,
    }
    common |= {"unit": column.unit, "missing": column.missing}
    if isinstance(code, TextCode):
        return common | {"buckets": code.buckets}
    if isinstance(code, LevelCode):
        own: Json = {"levels": code.levels, "shares": code.shares, "n_common": code.n_common}
    else:
        own = {"quantiles": code.quantiles, "centre": code.centre, "spread": code.spread, "edges": code.edges}
        own |= {"whole": code.whole, "cycles": code.cycles}
    return common | own | {"missing_share": code.missing_share}


def _encoder(value: Any) -> Encoder:
    encoder = Encoder(list_of(record(_code))(value))
    require(len(set(encoder.names)) == len(encoder.codes))
    return encoder


def _code(saved: Fields) -> Code:
    column = Column(
        name=saved("name", text),
        kind=saved("kind", one_of(CODE_OF_KIND)),
        decimal=saved("decimal", one_of(DECIMAL_MARKS)),
        date_order=saved("date_order", one_of(DATE_ORDERS)),
        unit=saved("unit", text),
        missing=saved("missing", list_of(text)),
    )
    if column.kind == "text":
        buckets = saved("buckets", list_of(whole, distinct=True))
        require(len(buckets) < 2**15 and all(bucket < HASH_BUCKETS for bucket in buckets))
        return TextCode(column, buckets)
    missing_share = saved("missing_share", share)
    if column.kind == "categorical":
        levels, n_common = saved("levels", list_of(text, distinct=True)), saved("n_common", whole)
        require(n_common <= len(levels))
        return LevelCode(column, levels, saved("shares", list_of(share, length=len(levels))), n_common, missing_share)
    quantiles, edges = saved("quantiles", list_of(number)), saved("edges", list_of(number, distinct=True))
    require(len(quantiles) > 2 and all(low <= high for part in (quantiles, edges) for low, high in pairwise(part)))
    require(column.kind != "date" or max(map(abs, quantiles)) < _MOST_SECONDS)
    return NumberCode(
        column,
        quantiles=quantiles,
        centre=saved("centre", number),
        spread=saved("spread", positive),
        edges=edges,
        whole=saved("whole", flag),
        missing_share=missing_share,
        cycles=saved("cycles", list_of(one_of(CYCLES), distinct=True)),
    )


def _input_names(value: Any, encoder: Encoder) -> tuple[str, ...]:
    names = list_of(text, distinct=True)(value)
    require(set(encoder.names) <= set(names))
    return names


def _recipe(saved: Fields) -> Recipe:
    recipe = Recipe(
        levels=saved("levels", list_of(number)),
        hidden_layer_sizes=saved("hidden_layer_sizes", list_of(whole)),
        n_members=saved("n_members", whole),
        max_epochs=saved("max_epochs", whole),
        learning_rate=saved("learning_rate", lambda rate: rate if rate in ("auto", "lalr") else positive(rate)),
        crossing_weight=saved("crossing_weight", number),
        alpha=saved(
            "alpha", lambda alpha: math.inf if alpha == "inf" else alpha if alpha == "auto" else positive(alpha)
        ),
        seed=saved("seed", whole),
    )
    return checked(recipe)


def _reading(saved: Fields) -> ReadOptions:
    return ReadOptions(
        sheet=saved("sheet", optional(text)),
        header_row=saved("header_row", optional(whole)),
        separator=saved("separator", optional(text)),
    )


def _policy_json(policy: Policy) -> Json:
    goal = {name: getattr(policy.goal, name) for name in _GOAL}
    return {"no_below": policy.no_below, "yes_above": policy.yes_above, "standing": policy.standing, "goal": goal}


def _policy(saved: Fields) -> Policy:
    goal = saved("goal", record(lambda asked: Goal(**{name: asked(name, optional(number)) for name in _GOAL})))
    standing = saved("standing", one_of(("guarantee", "back-test", "estimate", "uncertified")))
    return Policy(saved("no_below", share), saved("yes_above", share), goal, standing)


def _classes_json(classes: np.ndarray) -> Json:
    dtype = {"U": "str", "T": "object"}.get(classes.dtype.kind, classes.dtype.name)
    plain = (classes.astype(np.int64) if classes.dtype.kind in "Mm" else classes).tolist()
    values = [value.item() if isinstance(value, np.generic) else value for value in plain]
    if not _DTYPES.fullmatch(dtype) or not all(isinstance(value, str | int | float) for value in values):
        raise InputError(f"Labels such as {classes[0]!r} cannot be saved. Fit on text, numbers or booleans.")
    return {"dtype": dtype, "values": values}


def _classes(saved: Fields) -> np.ndarray:
    dtype = saved("dtype", text)
    require(_DTYPES.fullmatch(dtype))
    values = saved("values", list_of(_label, length=2))
    classes = np.array(values, dtype=dtype)
    require(classes[0] < classes[1] and _classes_json(classes)["values"] == list(values))
    return classes


def _label(value: Any) -> Any:
    return text(value) if isinstance(value, str) else value if isinstance(value, int) else number(value)
