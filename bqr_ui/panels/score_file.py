"""Score a file of new rows with the model in use, and download it."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

import bqr_ui as ui
from bqr_core.data.columns.column import DATE_ORDERS
from bqr_core.data.pictures.cells import names_a_picture, picture_columns
from bqr_core.data.reading import Limits, ReadOptions
from bqr_core.data.reading.options import ENCODINGS
from bqr_core.data.reading.pictures.archive import zipped
from bqr_core.errors import InputError
from bqr_core.figures.groups import answer_names
from bqr_core.models.model import Model
from bqr_core.scoring.audit import Audit
from bqr_core.scoring.new_rows import ANY_SIZE
from bqr_core.scoring.scored_file import ScoredFile, score_in_memory
from bqr_core.scoring.writers import FORMATS
from bqr_core.studies.pictures.galleries import of_scored
from bqr_core.studies.what_if.cases import held_out_file
from bqr_core.words import counted
from bqr_core.work import Work
from bqr_ui.panels.pictures import galleries
from bqr_ui.panels.rows import as_grid

_REQUEST, _RESULT, _PROBLEM = "score.request", "score.result", "score.problem"
_DOWNLOAD = "Download the scored file"
_ZONE_HELP = "The zone of the times that have no offset, where either these rows or the training rows have one."
_FILE_HELP = (
    "Any format that the Data page reads. Columns match by name, in any order. It is kept in memory, for you alone. "
    + ANY_SIZE
)
_AUDIT_HELP = (
    "The column bqr_audit marks this share of them at random. Have a person find the truth of those, and Monitor can "
    "measure the error without bias."
)


@dataclass(frozen=True)
class Request:
    """A file, how to read it, and what to write. The audit's draw stays the same while the other settings change."""

    upload: ui.data.Upload
    options: ReadOptions = field(default_factory=ReadOptions)
    time_zone: str | None = None
    audit: Audit | None = None
    file_format: str = "csv"


@dataclass(frozen=True, eq=False)
class ScoredUpload:
    request: Request
    model_key: Hashable
    file: ScoredFile
    content: bytes

    @property
    def key(self) -> Hashable:
        return self.model_key, self.request


def scored_by(active: ui.models.ActiveModel) -> ScoredUpload | None:
    """This visitor's last scored file, if it was scored by this model under this policy."""
    kept = ui.visitor().get(_RESULT)
    return kept if kept and kept.model_key == active.key else None


def show(active: ui.models.ActiveModel) -> None:
    megabytes = Limits.from_environment().megabytes
    if any(column.kind == "picture" for column in active.model.needs.columns):
        options = {"accept_multiple_files": True, "max_upload_size": megabytes}
        ui.file_box("Pictures to score, loose or in a zip", "score.pictures", _take_pictures, **options)
    else:
        ui.file_box("Rows to score", "score.file", _take, help=_FILE_HELP, max_upload_size=megabytes)
    progress = st.container()
    if scored := scored_by(active):
        _show_result(scored, active.model.class_names)
    elif not ui.visitor().get(_REQUEST):
        _offer_files(active)
    if request := ui.visitor().get(_REQUEST):  # last, so that the old result stays if this one fails or is stopped
        with progress:
            _score(active, request)
    if problem := st.session_state.get(_PROBLEM):  # kept, since emptying the file box runs the page again
        progress.error(ui.sentence(problem), icon=":material/error:")


def _offer_files(active: ui.models.ActiveModel) -> None:
    with st.container(horizontal=True):
        if stale := ui.visitor().get(_RESULT):
            if ui.downloads.asked_for(_DOWNLOAD, type="primary"):
                _ask(stale.request)
            label = f"Score {ui.literal(stale.request.upload.name)} again, with this model and policy"
            st.button(label, on_click=_ask, args=(stale.request,), wrap=True)
        if run := active.run:
            st.button(
                "Try it on the held-out rows",
                on_click=lambda: _take(ui.data.Upload.of("held-out.csv", held_out_file(run))),
            )


def _take(upload: ui.data.Upload) -> None:
    """A new file is audited at the last one's share, in a draw of its own."""
    audit = last.request.audit if (last := ui.visitor().get(_RESULT)) else None
    _ask(Request(upload, audit=Audit(audit.share) if audit else None))


def _take_pictures(*uploads: ui.data.Upload) -> None:
    if len(uploads) == 1 and not names_a_picture(uploads[0].name):
        _take(uploads[0])
    else:
        _take(ui.data.Upload.of("pictures.zip", zipped((one.name, one.content) for one in uploads)))


def _ask(request: Request) -> None:
    st.session_state.pop(_PROBLEM, None)
    ui.visitor().keep(_REQUEST, request)


def _amend(scored: ScoredUpload, **changes: Any) -> None:
    """On top of any change that is still being scored."""
    _ask(replace(_latest(scored), **changes))


def _latest(scored: ScoredUpload) -> Request:
    waiting = ui.visitor().get(_REQUEST)
    return waiting if waiting and waiting.upload is scored.request.upload else scored.request


def _score(active: ui.models.ActiveModel, request: Request) -> None:
    try:
        file, content = ui.await_result("Scoring", _score_upload, active.model, request)
        ui.visitor().keep(_RESULT, ScoredUpload(request, active.key, file, content))
    except InputError as error:
        st.session_state[_PROBLEM] = f"{request.upload.name}: {error}"
        ui.downloads.finish()  # or a click meant for this file would fetch the last one
    ui.visitor().drop(_REQUEST)
    st.rerun()


def _score_upload(model: Model, request: Request) -> Work[tuple[ScoredFile, bytes]]:
    how = request.options, request.time_zone, request.audit, request.file_format
    return (yield from score_in_memory(model, request.upload.content, *how))


def _show_result(scored: ScoredUpload, class_names: tuple[str, str]) -> None:
    file, request = scored.file, scored.request
    st.markdown(f"{ui.literal(request.upload.name)} · {ui.sentence(file.verdict)}")
    with st.container(horizontal=True, vertical_alignment="center"):
        if _latest(scored) is not request:  # it is being read or written another way
            ui.downloads.asked_for(_DOWNLOAD, type="primary")
        else:
            ending = f"scored.{request.file_format}"
            ui.download(_DOWNLOAD, lambda: scored.content, request.upload.name, ending, type="primary")
        _writing_controls(scored)
        with st.popover("How it is read"):
            _reading_controls(scored)
    if file.warnings:
        where = ['These settings are under "How it is read".'] * bool(file.rows.doubts)
        st.warning("  \n".join(map(ui.sentence, [*file.warnings, *where])), icon=":material/warning:")
    if file.notes:
        st.caption("  \n".join(map(ui.sentence, file.notes)))
    headings: dict[str, Any] = {"bqr_row": "Row", "bqr_decision": "Decision"}
    headings |= {name: st.column_config.NumberColumn(format="%.3f") for name in ("bqr_probability", "bqr_confidence")}
    if picture_columns(file.rows.typed):
        galleries.show(of_scored(file, class_names))
    st.dataframe(**as_grid(file.decisions_first(answer_names(class_names)), headings), height=250)
    st.caption(
        f"{len(file.preview):,} of {counted(len(file.probability), 'row')}, answers first. "
        "In the file they follow your own columns, and the decision is in bqr_prediction and bqr_decision."
    )


def _writing_controls(scored: ScoredUpload) -> None:
    request = _latest(scored)

    def set_format(name: str) -> None:
        _amend(scored, file_format=name)

    def set_audit(points: float) -> None:
        _amend(scored, audit=Audit(points / 100) if points else None)

    ui.select(
        "Format", "score.format", FORMATS, request.file_format, set_format, label_visibility="collapsed", width=120
    )
    with st.popover("Audit"):
        shown = ui.showing("score.audit", round(100 * request.audit.share, 6) if request.audit else 0.0, set_audit)
        st.number_input("Automatic answers to check (%)", 0.0, 100.0, step=1.0, format="%g", **shown)
        st.caption(_AUDIT_HELP)


def _reading_controls(scored: ScoredUpload) -> None:
    rows, options, time_zone = scored.file.rows, scored.request.options, scored.request.time_zone
    encodings = {"": "detect"} | {name: name for name in ENCODINGS if rows.encoding}
    settings: dict[str, tuple[str, str | None, dict[str, str]]] = {
        "sheet": ("Sheet", rows.sheet, {name: name for name in rows.sheets}),
        "decimal": ("Decimal mark", options.decimal, {"": "as in training", ".": "point", ",": "comma"}),
        "date_order": ("Date order", options.date_order, {"": "as in training"} | DATE_ORDERS),
        "encoding": ("Encoding", options.encoding, encodings),
    }

    def read_again(name: str, value: Any) -> None:
        _amend(scored, options=replace(options, **{name: value or getattr(ReadOptions(), name)}))

    for name, (label, value, labels) in settings.items():
        if len(labels) > 1:
            ui.select(label, f"score.{name}", labels, value or "", partial(read_again, name))
    if any(dtype.kind == "M" for dtype in rows.typed.dtypes):
        zone = ui.showing("score.time_zone", time_zone or "", lambda name: _amend(scored, time_zone=name))
        st.text_input("Time zone", placeholder="Europe/Paris or UTC-05:00", help=_ZONE_HELP, **zone)
    gaps = ui.showing("score.missing", list(options.missing), partial(read_again, "missing"))
    st.multiselect("Values that mark a gap", options.missing, accept_new_options=True, placeholder="Type one", **gaps)
