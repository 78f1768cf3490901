"""Score a file of new rows with the model in use, and download it."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

import bqr_ui as ui
from bqr_core.data.columns.column import DATE_ORDERS
from bqr_core.data.reading import Limits, ReadOptions
from bqr_core.data.reading.options import ENCODINGS
from bqr_core.errors import InputError
from bqr_core.models.model import Model
from bqr_core.scoring.scored_file import ScoredFile, score_in_memory
from bqr_core.studies.what_if.cases import held_out_file
from bqr_core.words import counted
from bqr_core.work import Work

_REQUEST, _RESULT, _PROBLEM = "score.request", "score.result", "score.problem"
_DOWNLOAD = "Download the scored file"
_ZONE_HELP = "The zone of the times that have no offset, where either these rows or the training rows have one."
_FILE_HELP = (
    "Any format that the Data page reads. Columns match by name, in any order. It is kept in memory, for you alone."
)


@dataclass(frozen=True, eq=False)
class ScoredUpload:
    upload: ui.data.Upload
    options: ReadOptions
    time_zone: str | None
    model_key: Hashable
    file: ScoredFile
    csv: bytes

    @property
    def key(self) -> Hashable:
        return self.model_key, self.upload, self.options, self.time_zone


def scored_by(active: ui.models.ActiveModel) -> ScoredUpload | None:
    """This visitor's last scored file, if it was scored by this model under this policy."""
    kept = ui.visitor().get(_RESULT)
    return kept if kept and kept.model_key == active.key else None


def show(active: ui.models.ActiveModel) -> None:
    megabytes = Limits.from_environment().megabytes
    ui.file_box("Rows to score", "score.file", _ask, help=_FILE_HELP, max_upload_size=megabytes)
    progress = st.container()
    if scored := scored_by(active):
        _show_result(scored)
    elif not ui.visitor().get(_REQUEST):
        _offer_files(active)
    if request := ui.visitor().get(_REQUEST):  # last, so that the old result stays if this one fails or is stopped
        with progress:
            _score(active, *request)
    if problem := st.session_state.get(_PROBLEM):  # kept, since emptying the file box runs the page again
        progress.error(ui.sentence(problem), icon=":material/error:")


def _offer_files(active: ui.models.ActiveModel) -> None:
    with st.container(horizontal=True):
        if stale := ui.visitor().get(_RESULT):
            if ui.downloads.asked_for(_DOWNLOAD, type="primary"):
                _ask(stale.upload, stale.options, stale.time_zone)
            label = f"Score {ui.literal(stale.upload.name)} again, with this model and policy"
            st.button(label, on_click=_ask, args=(stale.upload, stale.options, stale.time_zone), wrap=True)
        if run := active.run:
            st.button(
                "Try it on the held-out rows",
                on_click=lambda: _ask(ui.data.Upload.of("held-out.csv", held_out_file(run))),
            )


def _ask(upload: ui.data.Upload, options: ReadOptions | None = None, time_zone: str | None = None) -> None:
    st.session_state.pop(_PROBLEM, None)
    ui.visitor().keep(_REQUEST, (upload, options or ReadOptions(), time_zone))


def _score(active: ui.models.ActiveModel, upload: ui.data.Upload, options: ReadOptions, time_zone: str | None) -> None:
    try:
        file, csv = ui.await_result("Scoring", _score_upload, active.model, upload, options, time_zone)
        ui.visitor().keep(_RESULT, ScoredUpload(upload, options, time_zone, active.key, file, csv))
    except InputError as error:
        st.session_state[_PROBLEM] = f"{upload.name}: {error}"
        ui.visitor().drop(_REQUEST)
    else:
        ui.visitor().drop(_REQUEST)
        st.rerun()


def _score_upload(
    model: Model, upload: ui.data.Upload, options: ReadOptions, time_zone: str | None
) -> Work[tuple[ScoredFile, bytes]]:
    return (yield from score_in_memory(model, upload.content, options, time_zone))


def _show_result(scored: ScoredUpload) -> None:
    file = scored.file
    with st.container(horizontal=True, vertical_alignment="center"):
        if (request := ui.visitor().get(_REQUEST)) and request[0] is scored.upload:  # it is being read another way
            ui.downloads.asked_for(_DOWNLOAD, type="primary")
        else:
            ui.download(_DOWNLOAD, lambda: scored.csv, scored.upload.name, "scored.csv", type="primary")
        st.markdown(f"{ui.literal(scored.upload.name)} · {ui.sentence(file.verdict)}")
        with st.popover("How it is read"):
            _reading_controls(scored)
    if file.warnings:
        where = ['These settings are under "How it is read".'] * bool(file.rows.doubts)
        st.warning("  \n".join(map(ui.sentence, [*file.warnings, *where])), icon=":material/warning:")
    if file.notes:
        st.caption("  \n".join(map(ui.sentence, file.notes)))
    own = file.rows.cells.shape[1]
    (first, *others), answers = file.preview.columns[:own], file.preview.columns[own:]
    rounded = {name: st.column_config.NumberColumn(format="%.3f") for name in ("bqr_probability", "bqr_confidence")}
    st.dataframe(file.preview[[first, *answers, *others]], height=250, hide_index=True, column_config=rounded)
    st.caption(
        f"{len(file.preview):,} of {counted(len(file.probability), 'row')}, answers first. "
        "In the file they follow your own columns."
    )


def _reading_controls(scored: ScoredUpload) -> None:
    rows, options = scored.file.rows, scored.options
    encodings = {"": "detect"} | {name: name for name in ENCODINGS if rows.encoding}
    settings: dict[str, tuple[str, str | None, dict[str, str]]] = {
        "sheet": ("Sheet", rows.sheet, {name: name for name in rows.sheets}),
        "decimal": ("Decimal mark", options.decimal, {"": "as in training", ".": "point", ",": "comma"}),
        "date_order": ("Date order", options.date_order, {"": "as in training"} | DATE_ORDERS),
        "encoding": ("Encoding", options.encoding, encodings),
    }

    def read_again(name: str, value: Any) -> None:
        _ask(scored.upload, replace(options, **{name: value or getattr(ReadOptions(), name)}), scored.time_zone)

    for name, (label, value, labels) in settings.items():
        if len(labels) > 1:
            ui.select(label, f"score.{name}", labels, value or "", partial(read_again, name))
    if any(dtype.kind == "M" for dtype in rows.typed.dtypes):
        zone = ui.showing("score.time_zone", scored.time_zone or "", lambda name: _ask(scored.upload, options, name))
        st.text_input("Time zone", placeholder="Europe/Paris or UTC-05:00", help=_ZONE_HELP, **zone)
    gaps = ui.showing("score.missing", list(options.missing), partial(read_again, "missing"))
    st.multiselect("Values that mark a gap", options.missing, accept_new_options=True, placeholder="Type one", **gaps)
