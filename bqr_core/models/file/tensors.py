"""Each kind of scorer as named tensors, and back. On the way back nothing about them is taken on trust."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import asdict

from bqr_core.data.encoding import Encoder
from bqr_core.models.file import schema
from bqr_core.models.network import Network, as_network
from bqr_core.models.rivals.forest import MOST_DEPTH, MOST_TREES, Forest
from bqr_core.models.rivals.inputs import plain_owners
from bqr_core.models.rivals.logistic import Logistic
from bqr_core.models.rivals.mix import Mix
from bqr_core.models.rivals.trees import BoostedTrees
from bqr_core.models.scorer import Scorer
from bqr_core.nn.network import weight_shapes
from bqr_core.records import Recipe
from bqr_core.stats.one_sided import OneSided

Tensors = dict[str, np.ndarray]

_TREE = "tree_"
_INPUTS = "tree_inputs"


class TensorError(Exception):
    """The message says what is wrong with the tensors."""


def tensors_of(scorer: Scorer) -> Tensors:
    if isinstance(scorer, Mix):
        return tensors_of(scorer.network) | tensors_of(scorer.trees)
    if isinstance(scorer, BoostedTrees):
        return {_TREE + name: values for name, values in vars(scorer.forest).items()}
    if isinstance(scorer, Logistic):
        return {"slopes": scorer.slopes, "intercept": np.array([scorer.intercept], dtype=np.float32)}
    return as_network(scorer).weights


def scorer_of(tensors: Tensors, saved: schema.Description, encoder: Encoder, recipe: Recipe) -> Scorer:
    def network(own: Tensors) -> Network:
        sizes = (encoder.width, *recipe.hidden_layer_sizes, len(recipe.levels))
        _check(own, weight_shapes(recipe.n_members, sizes, encoder.n_sparse))
        one_sided = OneSided(**asdict(saved.one_sided)) if saved.one_sided else None
        return Network(encoder, own, recipe.levels, saved.tilt, saved.noise_rate, one_sided)

    if recipe.model == "bqr":
        return network(tensors)
    if recipe.model == "logistic":
        _check(tensors, {"slopes": plain_owners(encoder).shape, "intercept": (1,)})
        return Logistic(encoder, tensors["slopes"], float(tensors["intercept"][0]))
    if recipe.model == "trees":
        return _trees(tensors, encoder)
    of_trees = {name: values for name, values in tensors.items() if name.startswith(_TREE)}
    others = {name: values for name, values in tensors.items() if name not in of_trees}
    return Mix(network(others), _trees(of_trees, encoder), saved.mix_weights or (0.0, 0.0))


def _trees(tensors: Tensors, encoder: Encoder) -> BoostedTrees:
    shape, full = np.shape(tensors.get(_INPUTS, ())), [2**depth - 1 for depth in range(1, MOST_DEPTH + 1)]
    if len(shape) != 2 or not 0 < shape[0] <= MOST_TREES or shape[1] not in full:
        raise TensorError(f"it must hold 1 to {MOST_TREES:,} full trees, at most {MOST_DEPTH} deep")
    shapes = {"inputs": shape, "thresholds": shape, "values": (shape[0], 2 * shape[1] + 1)}
    _check(tensors, {_TREE + name: each for name, each in shapes.items()})
    forest = Forest(**{name: tensors[_TREE + name] for name in shapes})
    if not ((forest.inputs >= 0) & (forest.inputs < len(plain_owners(encoder)))).all():
        raise TensorError("its trees read an input that its columns do not give")
    return BoostedTrees(encoder, forest)


def _check(tensors: Tensors, shapes: Mapping[str, tuple[int, ...]]) -> None:
    if {name: values.shape for name, values in tensors.items()} != shapes:
        raise TensorError("its weights do not fit its columns and settings")
    for name, values in tensors.items():
        if values.dtype != (np.int32 if name == _INPUTS else np.float32) or not np.isfinite(values).all():
            raise TensorError("its weights are not all finite 32-bit numbers of the right type")
