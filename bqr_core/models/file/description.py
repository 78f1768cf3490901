"""All of a model but its weights, to the file's schema and back."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any, get_args

import msgspec
import numpy as np
from msgspec.structs import asdict

from bqr_core.analysis import Analysis
from bqr_core.data.codes import CODE_OF_KIND, Code, FirstWordsCode, PhotographCode, SentenceCode, WeightedWordsCode
from bqr_core.data.columns import Column
from bqr_core.data.dataset import Choice
from bqr_core.data.encoding import Encoder
from bqr_core.data.reading import ReadOptions
from bqr_core.data.roles import Roles
from bqr_core.errors import InputError
from bqr_core.models.baseline import Baseline, Grouping
from bqr_core.models.file import schema
from bqr_core.models.file.tensors import Tensors, scorer_of
from bqr_core.models.model import Model
from bqr_core.models.network import Network
from bqr_core.models.recipes import checked
from bqr_core.models.rivals.mix import Mix
from bqr_core.records import Recipe
from bqr_core.stats.policies.policy import Goal, Policy

NEWEST_VERSION = 2

_SCHEMA_OF_KIND = {kind.__struct_config__.tag: kind for kind in get_args(schema.Column)}
# A text or picture column's kind in the file also says how it is read. Its last word is the column's own kind.
_READ_CODES = {
    "text": FirstWordsCode, "weighted text": WeightedWordsCode, "pretrained text": SentenceCode,
    "pretrained picture": PhotographCode,
}  # fmt: skip


def to_json(model: Model) -> dict[str, Any]:
    scorer, recipe, policy = model.scorer, model.analysis.recipe, model.policy
    network = scorer.network if isinstance(scorer, Mix) else scorer
    one_sided = network.one_sided if isinstance(network, Network) else None
    settings = {
        "alpha": "inf" if recipe.alpha == math.inf else recipe.alpha,
        "split_by": model.analysis.choice.split_by,
    }
    description = schema.Description(
        format_version=NEWEST_VERSION,
        target=model.target,
        choices=_saved_choices(model.analysis.choice),
        baseline=_saved_baseline(model.baseline) if model.baseline else None,
        amount=_saved(schema.Numeric, model.amount, model.amount.column) if model.amount else None,
        class_names=model.class_names,
        classes=_saved_classes(model.classes),
        input_names=model.input_names,
        named=model.named,
        columns=tuple(map(_saved_code, model.encoder.codes)),
        reading=_saved(schema.Reading, model.reading),
        settings=_saved(schema.Settings, recipe, **settings),
        tilt=network.tilt if isinstance(network, Network) else 1.0,
        noise_rate=network.noise_rate if isinstance(network, Network) else None,
        one_sided=_saved(schema.OneSided, one_sided) if one_sided else None,
        policy=_saved(schema.Policy, policy, goal=_saved(schema.Goal, policy.goal)) if policy else None,
        leaks=model.leaks,
        model=scorer.name,  # type: ignore[arg-type]
        mix_weights=scorer.weights if isinstance(scorer, Mix) else None,
    )
    return msgspec.to_builtins(description)


def from_json(description: str, tensors: Tensors) -> Model:
    """Raises ``FieldError`` for a description that is not valid, and ``TensorError`` for such tensors."""
    saved = schema.decoded(description, schema.Description)
    with _field("settings"):
        alpha = math.inf if saved.settings.alpha == "inf" else saved.settings.alpha
        recipe = checked(_restored(Recipe, saved.settings, alpha=alpha, model=saved.model))
    with _field("policy"):
        policy = _restored(Policy, saved.policy, goal=_restored(Goal, saved.policy.goal)) if saved.policy else None
    amount = _code(saved.amount) if saved.amount else None
    if policy and policy.varies and amount is None:
        raise schema.FieldError("amount")
    with _field("reading"):
        reading = _restored(ReadOptions, saved.reading)
    with _field("classes"):
        classes = _classes(saved.classes)
    scorer = scorer_of(tensors, saved, Encoder(tuple(map(_code, saved.columns))), recipe)
    with _field("choices"):
        choice = _choice(saved)
    analysis = Analysis(choice, recipe, policy.goal if policy else Goal())
    return Model(
        scorer, analysis, saved.input_names, saved.class_names, classes, saved.named, reading, policy, saved.leaks,
        amount, _baseline(saved.baseline) if saved.baseline else None,
    )  # fmt: skip


def _saved(kind: type[schema.S], *records: object, **given: object) -> schema.S:
    """The schema's fields, each from the first record that has it, unless given."""
    wanted = (name for name in kind.__struct_fields__ if name not in given)
    return kind(**{name: next(getattr(one, name) for one in records if hasattr(one, name)) for name in wanted}, **given)


def _restored(kind: Any, saved: msgspec.Struct, /, **given: object) -> Any:
    """A dataclass from those of the saved fields that it has, unless given."""
    own = {field.name for field in fields(kind)}
    return kind(**{name: value for name, value in asdict(saved).items() if name in own} | given)


@contextmanager
def _field(name: str) -> Iterator[None]:
    """Records check their own values too. What they refuse is the fault of this field."""
    try:
        yield
    except (TypeError, ValueError, OverflowError) as error:
        raise schema.FieldError(name) from error


def _saved_choices(choice: Choice) -> schema.Choices:
    """Not the table's name, which is the user's own business."""
    roles, reading = _saved(schema.Roles, choice.roles), _saved(schema.Overrides, choice.reading)
    return _saved(schema.Choices, choice, roles=roles, reading=reading)


def _choice(saved: schema.Description) -> Choice:
    choice = Choice(target=saved.target, split_by=saved.settings.split_by)
    if saved.choices is None:
        return replace(choice, roles=Roles(amount=saved.amount.name if saved.amount else None))
    roles, reading = _restored(Roles, saved.choices.roles), _restored(ReadOptions, saved.choices.reading)
    return replace(choice, **asdict(saved.choices) | {"roles": roles, "reading": reading})


def _saved_baseline(baseline: Baseline) -> schema.Baseline:
    return _saved(
        schema.Baseline, baseline, groupings=tuple(_saved(schema.Grouping, one) for one in baseline.groupings)
    )


def _baseline(saved: schema.Baseline) -> Baseline:
    return _restored(Baseline, saved, groupings=tuple(_restored(Grouping, one) for one in saved.groupings))


def _saved_code(code: Code) -> schema.Column:
    tag = next((tag for tag, kind in _READ_CODES.items() if isinstance(code, kind)), code.column.kind)
    return _saved(_SCHEMA_OF_KIND[tag], code, code.column)


def _code(saved: schema.Column) -> Code:
    tag = str(saved.__struct_config__.tag)
    column = _restored(Column, saved, kind=tag.split()[-1])
    return _restored((CODE_OF_KIND | _READ_CODES)[tag], saved, column=column)


def _saved_classes(classes: np.ndarray) -> schema.Classes:
    dtype = {"U": "str", "T": "object"}.get(classes.dtype.kind, classes.dtype.name)
    plain = (classes.astype(np.int64) if classes.dtype.kind in "Mm" else classes).tolist()
    values = tuple(value.item() if isinstance(value, np.generic) else value for value in plain)
    if not re.match(schema.DTYPES, dtype) or not all(isinstance(value, str | int | float) for value in values):
        raise InputError(f"Labels such as {classes[0]!r} cannot be saved. Fit on text, numbers or booleans.")
    return schema.Classes(dtype, values)


def _classes(saved: schema.Classes) -> np.ndarray:
    classes = np.array(saved.values, dtype=saved.dtype)
    if not classes[0] < classes[1] or _saved_classes(classes).values != saved.values:
        raise ValueError("The classes must rise, and fit their type.")
    return classes
