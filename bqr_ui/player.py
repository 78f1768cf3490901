"""Training, played in the browser. A small set is learnt in a blink, so its snapshots are played back at leisure."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bqr_core.data.dataset import Dataset
from bqr_core.figures.train.playback import HEIGHT, UNITS, bands_figure, loss_figure, snapshot
from bqr_core.records import Recipe
from bqr_core.studies.train.playback import Pinned, kept_position, set_stage
from bqr_core.studies.training import Moment, Run
from bqr_ui.components import mount
from bqr_ui.runs import training
from bqr_ui.waiting import follow

_RESENT = 3  # Streamlit may skip a message when the next one is hard on its heels


@dataclass
class _Reel:
    """A run as the browser wants it. The tab keeps it, as making it anew is half the cost of drawing the page."""

    first: Moment
    pinned: Pinned | None
    bands: str
    snapshots: list[dict[str, Any]] = field(default_factory=list)

    def add(self, frames: Sequence[Moment]) -> None:
        self.snapshots += map(snapshot, frames[len(self.snapshots) :])


def watch_training(
    dataset: Dataset, recipe: Recipe, status: DeltaGenerator, pinned: Pinned | None = None
) -> Run | None:
    """Train, with progress in ``status``, and play it here. Returns the run once there is one."""
    key, make_work, label = training(dataset, recipe)
    name = str(hash(key))
    player, feed = st.container(), st.empty()

    def send_news(frames: Sequence[Moment]) -> None:
        if reel is None or frames[0] is not reel.first:
            st.rerun()  # the figures are built from the first frame
        sent = len(reel.snapshots)
        if len(frames) > sent:
            reel.add(frames)
            with feed:
                mount("player", {"run": name, "frames": reel.snapshots[max(0, sent - _RESENT) :]}, key=None)

    with status:
        job = follow(key, make_work, label, send_news)
    ended, run = job.ended, job.result  # in this order, since the job may end in between
    frames: Sequence[Moment] = run.moments if run else job.partial or ()
    reel = _reel(dataset, frames, pinned) if frames else None
    data = {"run": name, "complete": ended or bool(run), "height": HEIGHT, "units": UNITS, "figures": [], "frames": []}
    if reel:
        loss = loss_figure(run.kept_step if run else None, pinned).to_json(validate=False)
        data |= {"figures": [reel.bands, loss], "frames": reel.snapshots[: len(frames)]}
    if run:
        data["kept"] = kept_position(frames, run.kept_step)
    with player:
        mount("player", data, key="player")
    return run


def _reel(dataset: Dataset, frames: Sequence[Moment], pinned: Pinned | None) -> _Reel:
    reel: _Reel | None = st.session_state.get("player.reel")
    if reel is None or reel.first is not frames[0] or reel.pinned is not pinned:
        bands = bands_figure(set_stage(dataset, frames[0]), pinned).to_json(validate=False)
        reel = st.session_state["player.reel"] = _Reel(frames[0], pinned, bands)
    reel.add(frames)
    return reel
