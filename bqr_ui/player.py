"""Training, played in the browser. A small set is learnt in a blink, so its snapshots are played back at leisure."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bqr_core.data.dataset import Dataset
from bqr_core.figures.train.playback import HEIGHT, UNITS, bands_figure, loss_figure, snapshot
from bqr_core.records import Recipe
from bqr_core.studies.train.playback import Pinned, first_shape, kept_position, set_stage
from bqr_core.studies.training import Moment, Run, train
from bqr_ui.components import mount
from bqr_ui.waiting import follow

_RESENT = 3  # Streamlit may skip a message when the next one is hard on its heels


@dataclass
class _Playback:
    """A run as the browser wants it. The tab keeps it, as making it anew is half the cost of drawing the page."""

    first: Moment
    pinned: Pinned | None
    bands: str
    snapshots: list[dict[str, Any]] = field(default_factory=list)

    def add(self, frames: Sequence[Moment]) -> None:
        self.snapshots += map(snapshot, frames[len(self.snapshots) :])


def watch_training(
    dataset: Dataset, recipe: Recipe, status: DeltaGenerator, pinned: Pinned | None = None, *, hurry: bool = False
) -> Run | None:
    """Train, with progress in ``status``, and play it here. Returns the run once there is one.

    In a ``hurry``, the first showing races through the snapshots that have no shape yet.
    """
    player, feed = st.container(), st.empty()

    def send_news(frames: Sequence[Moment]) -> None:
        if playback is None or frames[0] is not playback.first:
            st.rerun()  # the figures are built from the first frame
        sent = len(playback.snapshots)
        if len(frames) > sent:
            playback.add(frames)
            with feed:
                mount("player", {"run": name, "frames": playback.snapshots[max(0, sent - _RESENT) :]}, key=None)

    with status:
        job = follow("Training", train, dataset, recipe, on_news=send_news)
    name = str(hash(job.key))
    ended, run = job.ended, job.result  # in this order, since the job may end in between
    frames: Sequence[Moment] = run.moments if run else job.partial or ()
    playback = _playback(dataset, frames, pinned) if frames else None
    data = {"run": name, "complete": ended or bool(run), "height": HEIGHT, "units": UNITS, "figures": [], "frames": []}
    if playback:
        loss = loss_figure(run.kept_step if run else None, pinned).to_json(validate=False)
        data |= {"figures": [playback.bands, loss], "frames": playback.snapshots[: len(frames)]}
        data["opening"] = first_shape(frames) if hurry else 0
    if run:
        data["kept"] = kept_position(frames, run.kept_step)
    with player:
        mount("player", data, key="player")
    return run


def _playback(dataset: Dataset, frames: Sequence[Moment], pinned: Pinned | None) -> _Playback:
    playback: _Playback | None = st.session_state.get("player.playback")
    if playback is None or playback.first is not frames[0] or playback.pinned is not pinned:
        bands = bands_figure(set_stage(dataset, frames[0]), pinned).to_json(validate=False)
        playback = st.session_state["player.playback"] = _Playback(frames[0], pinned, bands)
    playback.add(frames)
    return playback
