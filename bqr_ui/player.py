"""Training, played in the browser. A small set is learnt in a blink, so its snapshots are played back at leisure."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bqr_core.data.dataset import Dataset
from bqr_core.figures.playback import HEIGHT, UNITS, bands_figure, loss_figure, snapshot
from bqr_core.records import Recipe
from bqr_core.studies.playback import Pinned, kept_position, set_stage
from bqr_core.studies.training import Frame, Run
from bqr_ui.components import mount
from bqr_ui.runs import training
from bqr_ui.waiting import follow

_RESENT = 3  # Streamlit may skip a message when the next one is hard on its heels


def watch_training(
    dataset: Dataset, recipe: Recipe, status: DeltaGenerator, pinned: Pinned | None = None
) -> Run | None:
    """Train, with progress in ``status``, and play it here. Returns the run once there is one."""
    key, make_work, label = training(dataset, recipe)
    name = str(hash(key))
    player, feed = st.container(), st.empty()
    sent = 0

    def send_news(frames: Sequence[Frame]) -> None:
        nonlocal sent
        if not sent or len(frames) < sent:
            st.rerun()  # the figures are built from the first frame
        news = [snapshot(frame) for frame in frames[max(0, sent - _RESENT) :]]
        if len(frames) > sent:
            with feed:
                mount("player", {"run": name, "frames": news}, key=None)
        sent = len(frames)

    with status:
        job = follow(key, make_work, label, send_news)
    ended, run = job.ended, job.result  # in this order, since the job may end in between
    frames: Sequence[Frame] = run.frames if run else job.partial or ()
    sent = len(frames)
    data: dict[str, Any] = {
        "run": name,
        "complete": ended or bool(run),
        "height": HEIGHT,
        "units": UNITS,
        "figures": [],
    }
    data["frames"] = [snapshot(frame) for frame in frames]
    if frames:
        bands = bands_figure(set_stage(dataset, frames[0]), pinned)
        loss = loss_figure(run.kept_step if run else None, pinned)
        data["figures"] = [figure.to_json(validate=False) for figure in (bands, loss)]
    if run:
        data["kept"] = kept_position(frames, run.kept_step)
    with player:
        mount("player", data, key="player")
    return run
