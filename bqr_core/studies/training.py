"""What does a model learn from this dataset? The run that every other study starts from."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bqr_core.data.codes import LevelCode, NumberCode, TextCode
from bqr_core.data.dataset import Dataset
from bqr_core.data.encoding import Encoder
from bqr_core.data.split import Split, split_rows
from bqr_core.models.fitting import QUICK_CELLS, fit_encoded, fit_encoder
from bqr_core.models.model import Model
from bqr_core.nn.devices import CPU, Device
from bqr_core.nn.inputs import Inputs
from bqr_core.nn.network import mean_heads
from bqr_core.nn.trainer import Snapshot
from bqr_core.records import Bools, Encoded, Recipe
from bqr_core.stats.heads import Prediction
from bqr_core.studies.sweep import sweep_values, varied
from bqr_core.work import Progress, Work, blocking, relay

SWEEP_POINTS = 121
DENSE_FRAMES = 130  # after these, frames grow ever further apart


@dataclass(frozen=True, eq=False)
class Frame:
    """One moment of training: the members' mean losses, and the prediction as ``column`` takes ``values``.

    The other columns stay at a typical row. With only text to learn from, ``values`` are some training rows, sorted
    by label, and ``column`` is None. Losses that were not measured at this step are NaN.
    """

    step: int
    epoch: float
    training_loss: float
    validation_loss: float
    column: str | None
    values: pd.Series
    prediction: Prediction


@dataclass(frozen=True, eq=False)
class Run:
    """``out_of_fold`` is for the rows ``split.train``, and ``held_out`` for ``split.held_out``.

    The model has the weights of ``kept_step``, where the validation loss was lowest; later frames were discarded.
    """

    dataset: Dataset
    recipe: Recipe
    split: Split
    model: Model
    out_of_fold: Prediction
    held_out: Prediction
    frames: tuple[Frame, ...]
    kept_step: int
    device: Device

    @property
    def key(self) -> tuple[str, Recipe]:
        return self.dataset.fingerprint, self.recipe

    @property
    def notes(self) -> tuple[str, ...]:
        return (self.device.description,) if self.device.fell_back else ()


def train(dataset: Dataset, recipe: Recipe, *, watch: bool = True) -> Work[Run]:
    """Split, fit and predict the held-out rows. With ``watch``, partial answers are the frames so far."""

    def divide() -> tuple[Split, pd.DataFrame]:
        split = split_rows(dataset, seed=recipe.seed, by=recipe.split_by)
        return split, dataset.features.iloc[split.train]

    large = dataset.features.size >= QUICK_CELLS
    yield Progress(0.0, "Preparing")
    split, features = (yield from blocking(divide)) if large else divide()
    labels = dataset.labels[split.train]
    encoder, encoded = yield from fit_encoder(features, dataset.columns)
    del features

    film = _Film(encoder, encoded, labels, recipe) if watch else None
    fitting = fit_encoded(encoder, encoded, labels, recipe, watch=watch)
    fit = yield from relay(fitting, lambda step: replace(step, partial=film and film.add(step.partial)))
    model = replace(fit.model, class_names=dataset.class_names, target=dataset.target, reading=dataset.reading)

    def predict() -> Prediction:
        return model.predict(dataset.features.iloc[split.held_out])

    held_out = (yield from blocking(predict)) if large else predict()
    frames = film.frames if film else ()
    return Run(dataset, recipe, split, model, fit.out_of_fold, held_out, frames, fit.ensemble.kept_step, fit.device)


class _Film:
    """Turns the trainer's snapshots into frames, which are small enough to keep."""

    def __init__(self, encoder: Encoder, encoded: Encoded, labels: Bools, recipe: Recipe) -> None:
        self.frames: tuple[Frame, ...] = ()
        self._recipe, self._gap = recipe, 0
        code = _most_telling(encoder, encoded, labels)
        self._column = code.column.name if code else None
        if code is None:
            rows = np.argsort(labels, kind="stable")[:: len(labels) // SWEEP_POINTS + 1]
            self._values, self._rows = pd.Series(np.arange(len(rows))), encoded[rows]
            return
        self._values = sweep_values(code, points=SWEEP_POINTS)
        self._rows = encoder.encode(varied(encoder.typical_row(), {code.column.name: self._values}))

    def add(self, snapshot: Snapshot | None) -> tuple[Frame, ...] | None:
        if snapshot is None or (snapshot.step and snapshot.step < self.frames[-1].step + self._gap):
            return None
        heads = mean_heads(snapshot.weights, self._rows)
        losses = float(snapshot.training_loss.mean()), float(snapshot.validation_loss.mean())
        prediction = Prediction.from_heads(np.nan_to_num(heads), self._recipe.levels)
        frame = Frame(snapshot.step, snapshot.epoch, *losses, self._column, self._values, prediction)
        # Step 0 comes again when a failed GPU's work restarts on the CPU.
        self.frames = (*self.frames, frame) if snapshot.step else (frame,)
        self._gap = snapshot.step // 16 if len(self.frames) > DENSE_FRAMES else 0
        return self.frames


def _most_telling(encoder: Encoder, encoded: Encoded, labels: Bools) -> NumberCode | LevelCode | None:
    """The column whose inputs follow the labels most closely. One with a range of numbers makes the better picture."""
    rows = slice(None, None, len(labels) // 2000 + 1)
    dense, centred = Inputs(encoded[rows], CPU)[:].numpy(), labels[rows] - labels[rows].mean()
    strength = np.zeros(len(encoder.codes))
    np.maximum.at(strength, encoder.owners, np.abs(centred @ dense) / (dense.std(axis=0) + 1e-6))
    ranks = {
        index: (isinstance(code, NumberCode) and len(set(code.quantiles)) > 5, strength[index])
        for index, code in enumerate(encoder.codes)
        if not isinstance(code, TextCode)
    }
    best = encoder.codes[max(ranks, key=ranks.__getitem__)] if ranks else None
    return None if isinstance(best, TextCode) else best
