"""The words behind an answer, marked in its text, and those that push most over all."""

from html import escape

import pandas as pd
import streamlit as st

import bqr_ui as ui
from bqr_core.figures.telling_words import word_bars
from bqr_core.models.model import Model
from bqr_core.stats.policies.policy import Policy
from bqr_core.stats.thinning import evenly
from bqr_core.studies.explain import Explanation
from bqr_core.studies.telling_words import MarkedText, mark_text, rank_words, text_columns
from bqr_core.studies.training import Run
from bqr_core.words import quoted

MOST_COLUMNS = 3


def show_case(model: Model, row: pd.DataFrame) -> None:
    for column in text_columns(model.encoder):
        _show_text(model, row, column)


def show_rankings(run: Run, sample: Explanation) -> None:
    """For the text columns that matter most, each beside the sample's likeliest yes and likeliest no."""
    model = ui.models.trained_model(run, Policy()).model
    for place, column in enumerate([name for name in sample.columns if sample.kinds[name] == "text"][:MOST_COLUMNS]):
        result = ui.await_result("Trying the words", rank_words, run, column)
        ui.verdict(result.verdict)
        chart, examples = st.columns(2, gap="medium")
        with chart:
            if len(result.words):
                ui.chart(word_bars(result), f"words-{place}")
            st.caption(result.method)
        with examples:
            rows = sample.cells.dropna(subset=column)
            for position in evenly(len(rows), 2):
                _show_text(model, rows.iloc[[position]], column)
            ui.page_link("what_if", "Try a text of your own")


def _show_text(model: Model, row: pd.DataFrame, column: str) -> None:
    if row[column].notna().all():
        result = ui.await_result("Taking out each word", mark_text, model, row, column)
        with st.container(border=True, gap="xsmall"):
            st.html(_markup(result))
            st.markdown(ui.sentence(result.verdict), help=result.method)


def _markup(result: MarkedText) -> str:
    strongest = max(abs(push) for _, push in result.pieces)

    def mark(text: str, yes: bool, strength: float = 0.5, title: str = "") -> str:
        look = f'class="bqr-{"yes" if yes else "no"}" style="--strength: {strength:.2f}"'
        return f'<mark {look} title="{escape(title)}">{escape(text)}</mark>'

    text = "".join(
        mark(piece, push > 0, abs(push) / strongest, result.claim(piece, push)) if push else escape(piece)
        for piece, push in result.pieces
    )
    key = " ".join(mark(f"towards {quoted(name)}", bool(yes)) for yes, name in enumerate(result.class_names))
    return (
        f'<div class="bqr-words"><p dir="auto">{text}</p>'
        f"<small>Words in {escape(quoted(result.column))} that push {key}</small></div>"
    )
