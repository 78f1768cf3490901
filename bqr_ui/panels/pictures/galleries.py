"""Rows of small pictures, each with a few words."""

from html import escape

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Dataset
from bqr_core.data.pictures.cells import as_shown
from bqr_core.studies.pictures.galleries import Gallery, Tile, by_confidence, examples
from bqr_core.studies.training import Run


def show(*galleries: Gallery, min_confidence: float = 0.0) -> None:
    """A picture below ``min_confidence`` is marked as set aside."""
    for gallery in galleries:
        tiles = "".join(_figure(tile, min_confidence) for tile in gallery.tiles)
        st.html(f'<section class="bqr-gallery"><p>{escape(gallery.title)}</p><div>{tiles}</div></section>')


def show_one(cell: str | None, name: str) -> None:
    show(Gallery(name, (Tile(as_shown(cell), name),)))


def show_examples(dataset: Dataset) -> None:
    show(*ui.cached(examples, dataset))


def show_by_confidence(run: Run, min_confidence: float) -> None:
    if run.dataset.picture:
        show(*ui.cached(_by_confidence, run), min_confidence=min_confidence)


def _by_confidence(run: Run) -> tuple[Gallery, ...]:
    return by_confidence(run.held_out)


def _figure(tile: Tile, min_confidence: float) -> str:
    aside = bool(tile.confidence is not None and tile.confidence < min_confidence)
    lines = (
        tile.said and f"<b>{escape(tile.said)}</b>",
        "" if tile.confidence is None else f"δ {tile.confidence:.2f}{', set aside' * aside}",
        tile.really and f"{'✗' if tile.wrong else '✓'} really {escape(tile.really)}",
    )
    name, words = escape(tile.name[-200:]), "<br>".join(filter(None, lines))
    picture = f'<img src="{escape(tile.picture)}" alt="{name}" title="{name}">' if tile.picture else "missing"
    return f'<figure class="{"bqr-aside" * aside}">{picture}<figcaption>{words}</figcaption></figure>'
