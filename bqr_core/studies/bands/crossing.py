"""Where do a model's heads fall out of order, before they are sorted?"""

from dataclasses import dataclass

from bqr_core.nn.network import mean_heads
from bqr_core.records import Bools, Floats
from bqr_core.stats.intervals import Rate
from bqr_core.studies.sweep import sweep_values, varied
from bqr_core.studies.training import Run

SURE = 0.4  # a δ that the outer deciles agree on: a chance under 10%, or over 90%


@dataclass(frozen=True, eq=False)
class Crossing:
    """Unsorted ``heads`` (values, levels) along a column of numbers, and the held-out rows on which heads cross."""

    column: str
    values: Floats
    levels: Floats
    heads: Floats
    out_of_order: Bools
    everywhere: Rate
    where_sure: Rate
    where_unsure: Rate


def crossing(run: Run, *, column: str) -> Crossing:
    network, values = run.network, sweep_values(run.model.encoder[column])
    rows = varied(network.encoder.typical_row(), {column: values})
    heads = mean_heads(network.weights, network.encoder.encode(rows))
    crossed, sure = run.held_out.heads.crossed, run.held_out.scores.confidence > SURE
    return Crossing(
        column=column,
        values=values.to_numpy(),
        levels=run.held_out.heads.levels,
        heads=heads,
        out_of_order=network.read_heads(heads).crossed,
        everywhere=Rate.of(crossed),
        where_sure=Rate.of(crossed[sure]),
        where_unsure=Rate.of(crossed[~sure]),
    )
