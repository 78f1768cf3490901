"""The cases to check, their outcomes, and how both are read. Their names stay with the visitor, out of the link."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

import bqr_ui as ui
from bqr_core.data.columns.column import DATE_ORDERS
from bqr_core.data.dataset import Choice
from bqr_core.data.pictures.cells import without_pictures
from bqr_core.data.reading import Limits, ReadOptions, load_cells
from bqr_core.data.samples import samples
from bqr_core.errors import InputError
from bqr_core.models.model import Model
from bqr_core.studies.monitor.cases import Cases, Layout, reading_cases
from bqr_core.studies.monitor.demo import MONTH, fresh_year
from bqr_core.work import Work

_KEPT = "monitor.files"
_CASES_HELP = (
    "All the cases since the model was put to use, as they came or as they were scored, with their outcomes if those "
    "are known. Choose several files together, such as one a month. They are kept in memory, for you alone."
)


@dataclass(frozen=True)
class Files:
    cases: ui.data.Upload
    outcomes: ui.data.Upload | None = None
    layout: Layout = field(default_factory=Layout)
    demo: bool = False

    def read(self, model: Model) -> Work[Cases]:
        outcomes = self.outcomes.content if self.outcomes else None
        try:
            return (yield from reading_cases(model, self.cases.files, outcomes, self.layout))
        except InputError as error:
            raise InputError(f"{self.cases.title}: {error}") from error


def show_box() -> None:
    def take(*uploads: ui.data.Upload) -> None:
        ui.visitor().keep(_KEPT, Files(ui.data.Upload.stack(sorted(uploads, key=_as_a_folder_lists))))

    options = {"help": _CASES_HELP, "max_upload_size": Limits.from_environment().megabytes}
    ui.file_box("Cases to check", "monitor.cases", take, accept_multiple_files=True, **options)


def current(active: ui.models.ActiveModel) -> Files | None:
    """The visitor's own or, for a model of a generated sample, a year of fresh cases."""
    if kept := ui.visitor().get(_KEPT):
        return kept
    choice = active.run.dataset.choice if active.run else Choice()
    return ui.cached(_demo, choice) if choice.sample and samples()[choice.sample].generated else None


def show_settings(files: Files) -> None:
    """Drawn before the check, since they are what mends a failed one."""
    layout = files.layout
    ours, sheets = ui.await_result("Reading the cases", _names, files.cases, layout.reading)
    theirs = ui.await_result("Reading the outcomes", _names, files.outcomes, ReadOptions())[0] if files.outcomes else ()

    def change(**changes: Any) -> None:
        ui.visitor().keep(_KEPT, replace(files, **changes))

    def join(upload: ui.data.Upload) -> None:
        table = load_cells(upload.content).frame
        shared = [name for name in table if name.casefold() in map(str.casefold, ours)]
        if not shared:
            raise InputError("It has no column in common with the cases. Give both files one that names each case.")
        change(outcomes=upload, layout=replace(layout, join_on=str(table[shared].nunique().idxmax()), target=None))

    def pick(label: str, name: str, options: dict[str, str]) -> None:
        def picked(value: str) -> None:
            own: Any = {name: value or None}
            reading = hasattr(layout.reading, name)
            change(layout=replace(layout, **{"reading": replace(layout.reading, **own)} if reading else own))

        value = getattr(layout.reading if hasattr(layout.reading, name) else layout, name) or ""
        ui.select(label, f"monitor.{name}", options, value, picked)

    left, right = st.columns(2)
    with left:
        ui.file_box("Outcomes in a second file", "monitor.outcomes", join, help="It is joined to the cases by a key.")
        if files.outcomes:
            pick("Key", "join_on", {name: name for name in theirs if name.casefold() in map(str.casefold, ours)})
            leave = partial(change, outcomes=None, layout=replace(layout, join_on=None, target=None))
            st.button(f"Do without {ui.literal(files.outcomes.name)}", on_click=leave, type="tertiary", wrap=True)
        st.button("Put these cases away", on_click=ui.visitor().drop, args=(_KEPT,), type="tertiary")
    with right:
        pick("Outcome column", "target", {"": "as in training"} | {name: name for name in theirs or ours})
        pick("Order or group by", "by", {"": "the date, if there is one"} | {name: name for name in ours})
        pick("Date order", "date_order", {"": "as in training"} | DATE_ORDERS)
        pick("Decimal mark", "decimal", {"": "as in training", ".": "point", ",": "comma"})
        if len(sheets) > 1:
            pick("Sheet", "sheet", {"": "detect"} | {name: name for name in sheets})


def _as_a_folder_lists(upload: ui.data.Upload) -> str:
    """So that "month 10" comes after "month 9"."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), upload.name.casefold())


def _demo(choice: Choice) -> Files:
    cases = ui.data.Upload.of("a year of fresh cases from the sample", fresh_year(choice))
    return Files(cases, layout=Layout(by=MONTH), demo=True)


def _names(upload: ui.data.Upload, reading: ReadOptions) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Of its own columns, and of its sheets."""
    raw = load_cells(upload.content, reading, scoring=True)
    return tuple(name for name in without_pictures(raw.frame) if not name.startswith("bqr_")), raw.sheets
