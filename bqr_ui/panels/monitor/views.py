"""The two answers of the Monitor page. Each has its words at the top, in ``answer``, and its evidence below."""

from pathlib import PurePath

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import bqr_ui as ui
from bqr_core.data.pictures.cells import without_pictures
from bqr_core.data.safe_csv import csv_bytes
from bqr_core.figures.groups import answers_bar
from bqr_core.figures.monitor.promise import by_part, moves, reliability
from bqr_core.models.model import Model
from bqr_core.scoring.sentences import policy_in_brief
from bqr_core.studies.monitor import sentences
from bqr_core.studies.monitor.against import Duel, duel
from bqr_core.studies.monitor.cases import table_to_train_on
from bqr_core.studies.monitor.check import Check, Series, check
from bqr_core.work import Work, blocking
from bqr_ui.panels.data.same_choices import offer_retraining
from bqr_ui.panels.monitor import thresholds
from bqr_ui.panels.monitor.files import Files
from bqr_ui.panels.rows import as_grid

PREVIEW_ROWS = 200


def show_promise(active: ui.models.ActiveModel, files: Files, answer: DeltaGenerator) -> None:
    with answer:
        result, table = ui.await_result("Checking", _check, active.model, files)
        ui.verdict(sentences.verdict(result))
        st.markdown(ui.sentence(sentences.explanation(result)))
        if result.warnings:
            st.warning("  \n".join(map(ui.sentence, result.warnings)), icon=":material/warning:")
    _charts(result.periods, "period")
    if result.fresh and not result.periods:
        ui.chart(answers_bar(result.answers, active.model.class_names, "new cases"), "answers")
    with st.container(horizontal=True, vertical_alignment="center"):
        if result.labelled and not files.demo:
            offer_retraining(active, table or files.cases)
        if active.run and (saved := ui.models.saved_model()):
            ui.page_link("monitor", f"Compare it with {ui.literal(saved.name)}", monitor="against")
        _offer_report(result, active, files)
    if result.labelled:
        thresholds.show(active, files)
    if changes := sentences.changes(result):
        with st.expander("What changed", expanded=result.status == "broken"):
            left, right = st.columns([3, 2])
            left.markdown(ui.bullets(changes))
            if result.changes.calibration:
                with right:
                    ui.chart(reliability(result.changes.calibration), "reliability")
    if result.groups:
        with st.expander("By group", expanded=bool(result.worst and result.worst.group)):
            _charts(result.groups, "group")
    with st.expander("The counts, and what this rests on"):
        method = [sentences.METHOD] * bool(result.watched)
        st.markdown(ui.bullets([*sentences.details(result), policy_in_brief(active.model), *result.notes, *method]))


def show_against(
    active: ui.models.ActiveModel, other: ui.models.ActiveModel, files: Files, answer: DeltaGenerator
) -> None:
    with answer:
        result = ui.await_result("Comparing", _duel, active.model, other.model, (active.name, other.name), files)
        ui.verdict(result.verdict)
        st.caption("  \n".join(map(ui.sentence, result.notes)))
    if result.differences:
        st.dataframe(result.table(), hide_index=True)
    if len(result.changed):
        left, right = st.columns([2, 3])
        with left:
            ui.chart(moves(result), "moves")
        with right:
            preview = result.changed.head(PREVIEW_ROWS)
            first, *others = (name for name in preview if not name.startswith("bqr_"))
            order = [first, *preview.filter(regex="^bqr_"), *others]
            st.dataframe(**as_grid(preview[order]), height=250)
            label = "Download the cases whose decision changes"
            ui.download(label, lambda: csv_bytes(without_pictures(result.changed)), files.cases.name, "changed.csv")


def _charts(series: tuple[Series, ...], name: str) -> None:
    for start in range(0, len(series), 2):
        pair = series[start : start + 2]
        for place, (column, each) in enumerate(zip(st.columns(len(pair)), pair, strict=True), start):
            with column:
                ui.chart(by_part(each, periods=name == "period"), f"{name}_{place}")


def _offer_report(result: Check, active: ui.models.ActiveModel, files: Files) -> None:
    def report() -> str:
        from bqr_core.report.monitor import render_check

        return render_check(result, active.name, files.cases.title)

    ui.download("Download the report", report, files.cases.name, "check.html")


def _check(model: Model, files: Files) -> Work[tuple[Check, ui.data.Upload | None]]:
    """Also the cases as a table to train on, if their own file is not one."""
    cases, name = (yield from files.read(model)), f"{PurePath(files.cases.name).stem} with outcomes.csv"
    table = yield from blocking(table_to_train_on, cases)
    return (yield from blocking(lambda: (check(cases), ui.data.Upload.of(name, table) if table else None)))


def _duel(ours: Model, theirs: Model, names: tuple[str, str], files: Files) -> Work[Duel]:
    return (yield from blocking(duel, (yield from files.read(ours)), (yield from files.read(theirs)), names))
