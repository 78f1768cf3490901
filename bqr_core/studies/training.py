"""What does a model learn from this dataset? The run that every other study starts from."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from bqr_core.analysis import Analysis
from bqr_core.data.codes import Code
from bqr_core.data.codes.pictures import TOO_FEW_PIXELS
from bqr_core.data.dataset import Dataset
from bqr_core.data.encoding import Encoder
from bqr_core.data.rows import Rows, Selection
from bqr_core.data.split import Split, split_rows
from bqr_core.models.fitting import QUICK_CELLS, fit_encoded, fit_encoder, read_ahead
from bqr_core.models.model import Model
from bqr_core.models.network import Network, as_network
from bqr_core.models.recipes import checked
from bqr_core.models.rivals.inputs import Folds
from bqr_core.models.rivals.logistic import fit_logistic
from bqr_core.models.rivals.mix import Mix, best_weights
from bqr_core.models.rivals.tree_fitting import fit_trees
from bqr_core.models.rivals.trees import BoostedTrees
from bqr_core.models.scorer import Scorer
from bqr_core.nn.devices import CPU, Device
from bqr_core.nn.inputs import Inputs
from bqr_core.nn.network import mean_heads
from bqr_core.nn.trainer import Snapshot
from bqr_core.records import MODELS, Bools, Encoded, Recipe
from bqr_core.stats.heads import Prediction
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.policies.policy import Goal, Policy
from bqr_core.stats.weights import relative
from bqr_core.studies.sweep import sweep_values, varied
from bqr_core.work import Progress, Work, blocking, relay, stage

SWEEP_POINTS = 121
DENSE_MOMENTS = 130  # after these, moments grow ever further apart


@dataclass(frozen=True, eq=False)
class Moment:
    """One moment of training: the members' mean losses, and the prediction as ``column`` takes ``values``.

    The other columns stay at a typical row. With mostly text to learn from, ``values`` are some training rows, sorted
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
    """A scorer with both sides of its split. The scores of the ``training`` rows are out of fold.

    The network also has a history: it kept the weights of ``kept_step``, and discarded the ``moments`` after it.
    """

    dataset: Dataset
    recipe: Recipe
    split: Split
    scorer: Scorer
    training: Rows
    held_out: Rows
    moments: tuple[Moment, ...] = ()
    kept_step: int = 0
    device: Device = field(default_factory=lambda: Device("cpu"))
    held: object = None  # a pretrained encoder's vectors of the rows, which are found again while they are held

    @property
    def key(self) -> tuple[str, Recipe, str]:
        return self.dataset.fingerprint, self.recipe, self.scorer.name

    @property
    def notes(self) -> tuple[str, ...]:
        device = (self.device.description,) if self.device.fell_back or self.device.card_unused else ()
        return *_model_notes(self.scorer, self.recipe), *self.scorer.encoder.notes, *self._pixels_note, *device

    @cached_property
    def _pixels_note(self) -> tuple[str, ...]:
        return (TOO_FEW_PIXELS,) * (self.recipe.pictures == "pixels" and self.dataset.has_large_pictures)

    @property
    def network(self) -> Network:
        return as_network(self.scorer)

    @cached_property
    def model(self) -> Model:
        return self.model_under(None)

    def analysis(self, goal: Goal) -> Analysis:
        return Analysis(self.dataset.choice, self.recipe, goal)

    def model_under(self, policy: Policy | None, leaks: tuple[str, ...] = ()) -> Model:
        """The model to hand over."""
        return Model(
            self.scorer,
            self.analysis(policy.goal if policy else Goal()),
            input_names=tuple(self.scorer.encoder.names),
            class_names=self.dataset.class_names,
            reading=self.dataset.reading,
            policy=policy,
            leaks=leaks,
            amount=self.training.amount_code,
        )


def train(dataset: Dataset, recipe: Recipe, *, watch: bool = True, on_all_rows: bool = False) -> Work[Run]:
    """Split, fit and predict the held-out rows. With ``watch``, partial answers are the network's moments so far.

    A run ``on_all_rows`` has trained on the held-out ones too, so only its scorer is of use.
    """
    recipe = checked(recipe)
    if recipe.model == "mix":
        part = partial(train, dataset, watch=False, on_all_rows=on_all_rows)
        network = yield from stage(part(replace(recipe, model="bqr")), 0.0, 0.5)
        trees = yield from stage(part(replace(recipe, model="trees")), 0.5, 1.0)
        return (yield from blocking(mixed, network, trees))

    def divide() -> tuple[Split, Selection, pd.DataFrame]:
        split = split_rows(dataset, seed=recipe.seed, by=dataset.choice.split_by)
        training = Selection(dataset, np.arange(len(dataset)) if on_all_rows else split.train)
        return split, training, training.features

    large = dataset.features.size >= QUICK_CELLS or dataset.picture is not None
    yield Progress(0.0, "Preparing")
    split, training, features = (yield from blocking(divide)) if large else divide()
    held = yield from read_ahead(dataset.features, dataset.columns, recipe)
    encoder, encoded = yield from fit_encoder(features, dataset.columns, recipe)
    del features
    if recipe.model != "bqr":
        folds = Folds.deal(training.corrected_labels, training.weights, recipe.seed)
        fit_rival = fit_trees if recipe.model == "trees" else fit_logistic
        rival, out_of_fold = yield from fit_rival(encoder, encoded, folds)
        held_out = yield from blocking(_held_out, dataset, split, rival)
        return Run(dataset, recipe, split, rival, training.scored(Scores(out_of_fold)), held_out, held=held)

    labels = training.corrected_labels
    recorder = _Recorder(encoder, encoded, labels, recipe) if watch else None
    fitting = fit_encoded(encoder, encoded, labels, recipe, weights=training.weights, watch=watch)
    fit = yield from relay(fitting, lambda step: replace(step, partial=recorder and recorder.add(step.partial)))

    predict = partial(_held_out, dataset, split, fit.network)
    held_out = (yield from blocking(predict)) if large or encoder.n_sparse or held else predict()
    history = recorder.moments if recorder else (), fit.ensemble.kept_step
    sides = training.scored(fit.out_of_fold), held_out
    return Run(dataset, recipe, split, fit.network, *sides, *history, fit.device, held)


def mixed(network: Run, trees: Run) -> Run:
    """The mix of two runs on one split. Its weights are chosen on their out-of-fold scores."""
    assert isinstance(trees.scorer, BoostedTrees)
    training = network.training
    out_of_fold = training.scores.log_odds, trees.training.scores.log_odds
    mix = Mix(network.network, trees.scorer, best_weights(*out_of_fold, training.labels, relative(training.weights)))
    sides = (
        ours.scored(Scores(mix.mixed(ours.scores.log_odds, theirs.scores.log_odds)))
        for ours, theirs in ((training, trees.training), (network.held_out, trees.held_out))
    )
    run = Run(network.dataset, replace(network.recipe, model="mix"), network.split, mix, next(sides), next(sides))
    return replace(run, device=network.device, held=network.held)


def _held_out(dataset: Dataset, split: Split, scorer: Scorer) -> Rows:
    rows = Selection(dataset, split.held_out)
    return rows.scored(scorer.predict(rows.features))


def _model_notes(scorer: Scorer, recipe: Recipe) -> tuple[str, ...]:
    if recipe.model == "bqr":
        return ()
    note = f"The model in use is {MODELS[recipe.model]}"
    if isinstance(scorer, Mix):
        return (f"{note}.", scorer.account)
    plain = Recipe(seed=recipe.seed, device=recipe.device, model=recipe.model, **recipe.reading)
    return (f"{note}." if recipe == plain else f"{note}, so BQR's training settings do not apply to it.",)


class _Recorder:
    """Turns the trainer's snapshots into moments, which are small enough to keep."""

    def __init__(self, encoder: Encoder, encoded: Encoded, labels: Bools, recipe: Recipe) -> None:
        self.moments: tuple[Moment, ...] = ()
        self._recipe, self._gap = recipe, 0
        code = _most_telling(encoder, encoded, labels)
        self._column = code.column.name if code else None
        if code is None:
            rows = np.argsort(labels, kind="stable")[:: len(labels) // SWEEP_POINTS + 1]
            self._values, self._rows = pd.Series(np.arange(len(rows))), encoded[rows]
            return
        self._values = sweep_values(code, points=SWEEP_POINTS)
        self._rows = encoder.encode(varied(encoder.typical_row(), {code.column.name: self._values}))

    def add(self, snapshot: Snapshot | None) -> tuple[Moment, ...] | None:
        if snapshot is None or (snapshot.step and snapshot.step < self.moments[-1].step + self._gap):
            return None
        heads = mean_heads(snapshot.weights, self._rows)
        losses = float(snapshot.training_loss.mean()), float(snapshot.validation_loss.mean())
        prediction = Prediction.from_heads(np.nan_to_num(heads), self._recipe.levels)
        moment = Moment(snapshot.step, snapshot.epoch, *losses, self._column, self._values, prediction)
        # Step 0 comes again when a failed GPU's work restarts on the CPU.
        self.moments = (*self.moments, moment) if snapshot.step else (moment,)
        self._gap = snapshot.step // 16 if len(self.moments) > DENSE_MOMENTS else 0
        return self.moments


def _most_telling(encoder: Encoder, encoded: Encoded, labels: Bools) -> Code | None:
    """The column whose inputs follow the labels most closely. One with a range of numbers makes the better picture."""
    rows = slice(None, None, len(labels) // 2000 + 1)
    dense, centred = Inputs(encoded[rows], CPU)[:].numpy(), labels[rows] - labels[rows].mean()
    following = np.abs(centred @ dense) / (dense.std(axis=0) + 1e-6)
    if (sparse := encoded[rows].sparse) is not None:
        spread = np.sqrt(sparse.power(2).mean(axis=0))
        following = np.append(following, np.abs(centred @ sparse) / (spread + 1e-6))
    strength = np.zeros(len(encoder.codes))
    np.maximum.at(strength, encoder.owners, following)
    ranks = {index: (code.continuous, strength[index]) for index, code in enumerate(encoder.codes) if code.movable}
    if not ranks or strength.max() > 2 * strength[list(ranks)].max():  # a text says far more than any of them
        return None
    return encoder.codes[max(ranks, key=ranks.__getitem__)]
