"""The one training loop: a generator over a stack of members."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from math import ceil

import numpy as np
import torch
from torch import Tensor

from bqr_core.nn.devices import CPU, fetched
from bqr_core.nn.graphs import replayable
from bqr_core.nn.inputs import EXPAND_ONCE, Inputs
from bqr_core.nn.network import (
    ABSOLUTE,
    EMBEDDING_SIZE,
    PLAIN,
    Draw,
    Weights,
    first_embedding,
    first_weights,
    with_shortcut,
)
from bqr_core.nn.objectives import Objective
from bqr_core.nn.optimisers import Optimiser, Update
from bqr_core.nn.ordering import Ordering
from bqr_core.nn.scales import Scaling
from bqr_core.nn.stack import Stack
from bqr_core.nn.stopping import EarlyStopping, Probe
from bqr_core.records import Bools, Encoded, Floats, Ints
from bqr_core.work import Needs, Progress, Work

STEPS_PER_TURN = 4  # between chances for the caller to pause
STEPS_PER_LOOK = 12  # at most, between snapshots while someone watches
LONGEST_ROUND = 128  # steps between checks of the validation rows
# The weights, their gradient, two moments and the average; the best so far, a snapshot, and the next of each.
_COPIES_OF_WEIGHTS = 9
_WORDS_PER_ROW = 7  # of four bytes: a member's target, its list of rows, and two epochs' orders
_WORDS_PER_SLOT = 16  # a sparse cell of a batch, on its way through a step


@dataclass(frozen=True, eq=False)
class Member:
    """One network of a stack. Members with equal seeds start alike, and equal rows then come in the same order."""

    rows: Ints  # to train on
    targets: Floats | Bools | Ints  # for every row of the table
    validation_rows: Ints | None = None
    alpha: float = 1.0
    seed: int | tuple[int, ...] = 0
    start: Weights | None = None  # of a stack of one
    team: int = 0  # a team's members stop together, on their pooled validation loss
    row_weights: Floats | None = None  # for every row of the table: above 0, with a mean of 1

    def epoch(self, rng: np.random.Generator) -> Ints:
        """Its rows in a random order. Weighted ones come as often as they weigh, to within one.

        That leaves the step as it is, and no heavy row can throw it as a weighted gradient would.
        """
        if self.row_weights is None:
            return rng.permutation(self.rows)
        ends = self.row_weights[self.rows].cumsum()
        marks = (np.arange(len(ends)) + rng.random()) * ends[-1] / len(ends)
        return rng.permutation(self.rows[np.searchsorted(ends[:-1], marks)])


@dataclass(frozen=True)
class Schedule:
    hidden_layer_sizes: Sequence[int]
    batch_size: int
    max_epochs: int
    patience: int | None = None  # rounds without a better validation loss; None runs every epoch and keeps the last
    shortest_round: int = 1  # a round is an epoch, but at least this many steps
    averaging: float = 0.0  # how much of the weights' moving average a step keeps
    slope: float = ABSOLUTE  # of the activation below zero
    draw: Draw = PLAIN
    scaling: Scaling | None = None
    patience_growth: float = 0.0  # more rounds of patience for each round that it took to get so far
    watch: bool = False  # also take snapshots within rounds, densely at first, and measure the training loss
    shortcut: bool = False  # start with a straight path from the sparse inputs to the heads


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The stack after ``step`` steps. Losses and rates have one entry a member; a loss not measured is NaN."""

    step: int
    epoch: float
    done: float  # an estimate, as early stopping has no known end
    weights: Weights
    training_loss: Floats
    validation_loss: Floats
    rates: Floats


@dataclass(frozen=True, eq=False)
class Trained:
    """The weights that were kept, and for each member the step that they are from."""

    weights: Weights
    kept_steps: Ints
    steps: int


@torch.inference_mode()
def train(
    encoded: Encoded, members: Sequence[Member], objective: Objective, optimiser: Optimiser, schedule: Schedule,
    device: torch.device = CPU,
) -> Generator[Snapshot | None, None, Trained]:  # fmt: skip
    """Train the members as one stack. Yields a snapshot after each round, and None whenever it may be paused.

    The members' losses are summed, so each one's step is its own. Between snapshots nothing is read from the device.
    """
    batch_size = min(schedule.batch_size, *(len(member.rows) for member in members))
    epoch_steps = ceil(max(len(member.rows) for member in members) / batch_size)
    last_step = schedule.max_epochs * epoch_steps
    round_steps = epoch_steps * ceil(schedule.shortest_round / epoch_steps)
    if schedule.patience is not None:
        round_steps = min(round_steps, LONGEST_ROUND)

    batches = _batches(members, batch_size, epoch_steps, device)
    first_rows = next(batches)
    ordering = Ordering.of(encoded)
    members = [replace(member, start=member.start and ordering.apply(member.start)) for member in members]
    stack = build_stack(ordering.encoded, members, objective, schedule, first_rows.clone())
    update = optimiser.bind(stack)
    one_step, average = build_step(stack, update, schedule.averaging)
    weighed = [member.row_weights for member in members]
    training = Probe(stack, [member.rows if schedule.watch else None for member in members], weighed, 128)
    validation = Probe(stack, [member.validation_rows for member in members], weighed, 4096)
    stopping = EarlyStopping([member.team for member in members], schedule.patience, schedule.patience_growth)

    unmeasured = np.full(len(members), np.nan)

    def snapshot(step: int, *, ends_round: bool) -> Snapshot:
        network = stack.network(average)
        weights = ordering.undo({name: fetched(values) for name, values in network.items()})
        measured = ends_round or step < 2 * round_steps  # later, losses move too slowly to be worth it mid-round
        losses = (training.losses(network), validation.losses(network)) if measured else (unmeasured, unmeasured)
        if ends_round:
            stopping.record(step, weights, losses[1])
        done, rates = max(step / last_step, stopping.done), np.array(update.rates.tolist())
        return Snapshot(step, step / epoch_steps, done, weights, losses[0], losses[1], rates)

    if schedule.watch:
        yield snapshot(0, ends_round=False)
    step, next_look = 0, 1
    with replayable(one_step, (stack.flat, average, *update.state)) as advance:
        for step, rows in enumerate(islice(chain([first_rows], batches), last_step), start=1):
            stack.rows.copy_(rows)
            advance()
            ends_round = step % round_steps == 0 or step == last_step
            if ends_round or (schedule.watch and step >= next_look):
                next_look = min(ceil(step * 1.15), step + STEPS_PER_LOOK)
                yield snapshot(step, ends_round=ends_round)
            elif step % STEPS_PER_TURN == 0:
                yield None
            if step % epoch_steps == 0:
                update.renew()
            if stopping.finished:
                break
    return Trained(stopping.weights, stopping.kept_steps, step)


def needs_of(encoded: Encoded, n_members: int, schedule: Schedule) -> Needs:
    """About the most memory that ``train`` will hold, from the encoded width and the size of the stack."""
    sizes = (encoded.width, *schedule.hidden_layer_sizes)
    weights = sum(below * above for below, above in pairwise(sizes)) + EMBEDDING_SIZE * encoded.n_sparse
    n_present = 0 if encoded.sparse is None else encoded.sparse.nnz
    batch = schedule.batch_size * (2 * sum(sizes) + _WORDS_PER_SLOT * n_present // len(encoded))
    per_member = _COPIES_OF_WEIGHTS * weights + batch + _WORDS_PER_ROW * len(encoded)
    inputs = 2 * (min(len(encoded) * encoded.width, EXPAND_ONCE) + n_present)
    return Needs(memory=4 * (n_members * per_member + inputs))


def as_work(steps: Generator[Snapshot | None, None, Trained], share: float = 1.0) -> Work[Trained]:
    """Training as the first ``share`` of a job. Its partial answers are the snapshots."""
    pause = Progress(0.0, "Training")
    while True:
        try:
            snapshot = next(steps)
        except StopIteration as finished:
            return finished.value
        if snapshot:
            pause = Progress(share * snapshot.done, f"Training, epoch {snapshot.epoch:.0f}")
        yield Progress(pause.done, pause.text, snapshot) if snapshot else pause


def build_stack(
    encoded: Encoded, members: Sequence[Member], objective: Objective, schedule: Schedule, rows: Tensor
) -> Stack:
    """The members at their starting weights, on the device of ``rows`` (models, batch)."""
    sizes = (encoded.width, *schedule.hidden_layer_sizes, objective.n_heads)
    inputs = Inputs(encoded, rows.device)

    def fresh(member: Member) -> Weights:
        heads = objective.first_heads(member.targets[member.epoch(np.random.default_rng(0))].astype(float))
        rng = np.random.default_rng(member.seed)
        weights = first_weights(sizes, heads, rng, schedule.draw)
        if scaling := schedule.scaling:
            weights["weight_0"][..., inputs.ramps] *= scaling.ramps
        weights = first_embedding(encoded.n_sparse, sizes[1], rng) | weights
        weights = with_shortcut(weights) if schedule.shortcut else weights
        return {name: values.astype(np.float32) for name, values in weights.items()}

    starts = [member.start or fresh(member) for member in members]
    start = {name: np.concatenate([weights[name] for weights in starts]) for name in starts[0]}
    targets = torch.as_tensor(np.array([member.targets for member in members], dtype=np.float32), device=rows.device)
    exponents = targets.new_tensor([1 - 1 / member.alpha for member in members]).view(-1, 1, 1)
    n_slots = None if rows.device == CPU else _most_slots(encoded, members, rows.shape[1])
    return Stack(start, inputs, targets, exponents, objective, rows, schedule.slope, n_slots, schedule.scaling)


def _most_slots(encoded: Encoded, members: Sequence[Member], batch_size: int) -> int:
    """The most sparse cells that one step can meet. No epoch has a row more than once more often than another has."""
    if encoded.sparse is None:
        return 0
    lengths, rng = np.diff(encoded.sparse.indptr), np.random.default_rng(0)
    return sum(int(np.sort(lengths[np.r_[each.rows, each.epoch(rng)]])[-batch_size:].sum()) for each in members)


def build_step(stack: Stack, update: Update, averaging: float) -> tuple[Callable[[], None], Tensor]:
    """One whole step on ``stack.rows``, the same function on every device, and the average weights that it keeps."""
    average = stack.flat.clone() if averaging else stack.flat

    def step() -> None:
        stack.forward()
        stack.backward()
        update.step()
        if averaging:
            average.lerp_(stack.flat, 1 - averaging)

    return step, average


def _batches(members: Sequence[Member], batch_size: int, epoch_steps: int, device: torch.device) -> Iterator[Tensor]:
    """Row numbers (models, batch) without end. An epoch's last batch is filled up from its first rows."""
    rngs = [np.random.default_rng(member.seed).spawn(1)[0] for member in members]
    while True:
        order = np.empty((epoch_steps, len(members), batch_size), dtype=np.int64)
        for index, (member, rng) in enumerate(zip(members, rngs, strict=True)):
            order[:, index] = np.resize(member.epoch(rng), (epoch_steps, batch_size))
        yield from torch.from_numpy(order).to(device)
