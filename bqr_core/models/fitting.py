"""From labelled rows to a fitted network. The estimator, the app and the command all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from bqr_core.data.codes.pictures import pictures_to_read
from bqr_core.data.codes.text.sentences import texts_to_read
from bqr_core.data.columns import Column, convert
from bqr_core.data.encoding import Encoder
from bqr_core.models.network import Network
from bqr_core.models.recipes import checked
from bqr_core.models.variants import Ensemble, Variant, fit_variants
from bqr_core.nn.devices import Device, on_device
from bqr_core.nn.network import select
from bqr_core.pretrained import Pretrained, encode, find
from bqr_core.records import Bools, Encoded, Floats, Recipe
from bqr_core.stats.heads import Prediction
from bqr_core.stats.noise_rate import estimate_noise
from bqr_core.stats.weights import fair_sample, relative
from bqr_core.work import Work, blocking

# Encoding more cells than this takes longer than a turn on the shared worker.
QUICK_CELLS = 200_000
_USUAL = Recipe()


@dataclass(frozen=True, eq=False)
class Fit:
    """``out_of_fold`` is untwisted as the network is. ``ensemble`` holds the raw result, to start other fits from."""

    network: Network
    out_of_fold: Prediction
    ensemble: Ensemble
    device: Device


def fit_network(
    features: pd.DataFrame, columns: Sequence[Column], labels: Bools, recipe: Recipe, weights: Floats | None = None
) -> Work[Fit]:
    """Fit the encoder and the network on these rows. Partial answers are the trainer's snapshots."""
    encoder, encoded = yield from fit_encoder(features, columns, recipe)
    return (yield from fit_encoded(encoder, encoded, labels, recipe, weights=weights))


def text_encoder(columns: Sequence[Column], recipe: Recipe) -> Pretrained | None:
    """The pretrained encoder that fitting these columns takes, if any."""
    has_text = any(column.kind == "text" for column in columns)
    if recipe.text == "words" or (recipe.text == "pretrained" and not has_text):
        return None
    named = find("text", recipe.text)  # a mistyped name is refused even where there is no text
    return named if has_text else None


def picture_encoder(columns: Sequence[Column], recipe: Recipe) -> Pretrained | None:
    has_pictures = any(column.kind == "picture" for column in columns)
    if recipe.pictures == "pixels" or (recipe.pictures == "pretrained" and not has_pictures):
        return None
    named = find("pictures", recipe.pictures)
    return named if has_pictures else None


def read_ahead(features: pd.DataFrame, columns: Sequence[Column], recipe: Recipe) -> Work[object]:
    """As ``Encoder.prepare``, before there is an encoder. Nothing is learnt, so held-out rows may be among these."""

    def items(kind: str) -> Sequence[Any]:
        cells = pd.concat(convert(features[column.name], column) for column in columns if column.kind == kind)
        return texts_to_read(cells) if kind == "text" else pictures_to_read(cells)

    held, wanted = [], {"text": text_encoder(columns, recipe), "picture": picture_encoder(columns, recipe)}
    for kind, pretrained in wanted.items():
        if pretrained:
            held.append((yield from encode(pretrained, (yield from blocking(items, kind)), recipe.device)))
    return held


def fit_encoder(
    features: pd.DataFrame, columns: Sequence[Column], recipe: Recipe = _USUAL
) -> Work[tuple[Encoder, Encoded]]:
    _held = yield from read_ahead(features, columns, recipe)

    def fit_and_encode() -> tuple[Encoder, Encoded]:
        levels = {each.name: convert(features[each.name], each) for each in columns if each.kind == "categorical"}
        rows = pd.DataFrame(dict(features.items()) | levels, features.index, copy=False)  # spellings are read once
        encoder = Encoder.fit(rows, columns, **recipe.reading)
        return encoder, encoder.encode(rows)

    quick = features.size < QUICK_CELLS and all(column.kind not in ("text", "picture") for column in columns)
    return fit_and_encode() if quick else (yield from blocking(fit_and_encode))


def fit_encoded(
    encoder: Encoder,
    encoded: Encoded,
    labels: Bools,
    recipe: Recipe,
    *,
    weights: Floats | None = None,
    watch: bool = False,
) -> Work[Fit]:
    recipe, weights = checked(recipe), relative(weights)
    variant = Variant(labels, 1.0 if recipe.alpha == "auto" else recipe.alpha, row_weights=weights)
    (ensemble,), device = yield from on_device(
        recipe.device, lambda device: fit_variants(encoded, [variant], recipe, device=device, watch=watch)
    )
    network = Network(encoder, select(ensemble.weights, slice(recipe.n_members)), recipe.levels)
    if recipe.alpha == "auto":
        fair = fair_sample(weights)
        noise = estimate_noise(network.read_heads(ensemble.out_of_fold).log_odds[fair], labels[fair])
        network = replace(network, tilt=noise.alpha, noise_rate=noise.rate, one_sided=noise.one_sided)
    return Fit(network, network.read_heads(ensemble.out_of_fold), ensemble, device)
