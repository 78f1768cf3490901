"""How a file is read: the doubts that it left, and the controls that overrule each guess."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import bqr_ui as ui
from bqr_core.data.columns import KINDS, Question
from bqr_core.data.columns.column import DATE_ORDERS
from bqr_core.data.dataset import Source
from bqr_core.data.reading import SEPARATORS, ReadOptions
from bqr_core.data.reading.options import ENCODINGS
from bqr_ui.panels.data.drafts import Draft

MOST_QUESTIONS = 3
MOST_BUTTONS = 4
WIDTH = 205
DETECT = "(detect)"
CHOICES: dict[str, Mapping[str, str]] = {
    "separator": {mark: name.capitalize() for name, mark in SEPARATORS.items()},
    "decimal": {".": "Point (1.5)", ",": "Comma (1,5)"},
    "date_order": {order: words.capitalize() for order, words in DATE_ORDERS.items()},
    "encoding": {name: name for name in ENCODINGS},
}
# These decide what the columns are called, so what was said about single columns cannot outlive them.
_RENAMING = {"sheet", "header_row", "separator", "encoding"}


def open_questions(draft: Draft, source: Source) -> tuple[Question, ...]:
    """The first few doubts about an upload. Answering one brings up the next."""
    return source.questions[:MOST_QUESTIONS] if draft.upload else ()


def show_questions(draft: Draft, source: Source) -> None:
    for place, question in enumerate(open_questions(draft, source)):
        text = f":blue[:material/help:] {ui.sentence(question.text)}"
        box = st.container(border=True)
        row = box.container(horizontal=True, vertical_alignment="center")
        if question.examples:  # its buttons are too wide to stand beside it
            row.markdown(text)
            row = box.container(horizontal=True)
        else:
            row.markdown(text, width="stretch")
        _show_answers(draft, question, row, f"data.answer.{place}")


def _show_answers(draft: Draft, question: Question, row: DeltaGenerator, key: str) -> None:
    for count, answer in enumerate(question.choices):
        if count == MOST_BUTTONS:
            row = row.popover("Others").container(horizontal=True)
        value = getattr(draft.choice.reading.answered(question, answer), question.option)
        label = _answer_label(question, answer)
        row.button(label, f"{key}.{answer}", on_click=_set, args=(draft, question.option, value))


def show_overrides(draft: Draft, source: Source | None) -> None:
    """Shown for a file that could not be read too, since a setting here may be why, or the cure."""
    asked, found = draft.choice.reading, source.reading if source else ReadOptions()
    sheets = source.sheets if source else ()
    with st.container(horizontal=True):
        if sheets or asked.sheet:
            _override(draft, found, "Sheet", "sheet", {name: name for name in sheets})
        st.number_input(
            "Header row",
            0,
            1_000_000,
            value=None,
            placeholder="Detect" if found.header_row is None else f"Detected: {found.header_row or 'none'}",
            width=WIDTH,
            help="The row with the columns' names, counting from 1. Enter 0 if there is none.",
            **ui.showing("data.header_row", asked.header_row, lambda row: _set(draft, "header_row", row)),
        )
        for label, option in (("Separator", "separator"), ("Encoding", "encoding")) if not sheets else ():
            _override(draft, found, label, option, CHOICES[option])
        _override(draft, found, "Decimal mark", "decimal", CHOICES["decimal"])
        _override(draft, found, "Date order", "date_order", CHOICES["date_order"])
    with st.container(horizontal=True):
        _words(draft, "Values that mean missing, in any column", "missing", "Type 999, say")
        _words(draft, "Words that are real categories", "not_missing", "Type NA, say")
    if source:
        _show_one_column(draft, source)
    if asked != ReadOptions():
        st.button("Detect everything again", on_click=lambda: draft.change(reading=ReadOptions()))


def _show_one_column(draft: Draft, source: Source) -> None:
    asked, kinds = draft.choice.reading, {column.name: column.kind for column in source.columns}
    row = st.container(horizontal=True)
    name = row.selectbox("For one column", list(kinds), key="data.one_column")

    def set_kind(kind: str) -> None:
        _set(draft, "kinds", dict(asked.kinds) | {name: kind})

    def set_missing(values: list[str]) -> None:
        others = [pair for pair in asked.missing_in if pair[0] != name]
        _set(draft, "missing_in", [*others, *((name, value) for value in values)])

    missing = [value for column, value in asked.missing_in if column == name]
    row.selectbox("Its kind", KINDS, **ui.showing("data.kind", kinds[name], set_kind))
    shown = ui.showing("data.missing_in", missing, set_missing)
    row.multiselect("Its missing values", missing, accept_new_options=True, placeholder="Type one", **shown)


def _override(draft: Draft, found: ReadOptions, label: str, option: str, choices: Mapping[str, str]) -> None:
    asked, detected = getattr(draft.choice.reading, option), getattr(found, option)
    guess = "Detect" if asked is not None or detected is None else f"Detected: {choices.get(detected, detected)}"
    labels = {DETECT: guess, **choices} | ({} if asked is None else {asked: choices.get(asked, asked)})
    value = DETECT if asked is None else asked
    ui.select(label, f"data.{option}", labels, value, lambda picked: _set(draft, option, picked), width=WIDTH)


def _words(draft: Draft, label: str, option: str, placeholder: str) -> None:
    words = list(getattr(draft.choice.reading, option))
    shown = ui.showing(f"data.{option}", words, lambda values: _set(draft, option, values))
    st.multiselect(label, words, accept_new_options=True, placeholder=placeholder, **shown)


def _set(draft: Draft, option: str, value: Any) -> None:
    reading = draft.choice.reading
    if option in _RENAMING:
        reading = replace(reading, kinds=(), missing_in=())
    setting: Any = None if value == DETECT else value
    draft.change(reading=replace(reading, **{option: setting}))


def _answer_label(question: Question, answer: str) -> str:
    if question.examples:
        return f"{ui.literal(question.examples[question.choices.index(answer)])} ({answer})"
    if question.option == "missing_in":
        return f"Treat {ui.literal(answer)} as missing"
    if question.option == "header_row":
        return "No header" if answer == "0" else f"Names in row {answer}"
    return ui.literal(CHOICES.get(question.option, {}).get(answer, answer))
