"""A box to drop a file on, which hands the file over and forgets it."""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from bqr_core.errors import InputError
from bqr_ui.components import run_script
from bqr_ui.data import Upload
from bqr_ui.text import sentence

_LARGE_BYTES = 4 * 2**20


@dataclass
class _Box:
    """A box's state in this tab. Streamlit keeps each widget's callback, so a new one a file would pin old files."""

    name: str
    take: Callable[[Upload], object]
    files: int = 0
    problem: str = ""

    @property
    def key(self) -> str:
        return f"{self.name}-{self.files}"

    def hand_over(self) -> None:
        if (file := st.session_state.get(self.key)) is None:  # it has been emptied
            self.files += 1
            return
        self.problem = ""
        if file.size > _LARGE_BYTES:
            gc.collect()  # earlier files linger in the cycles of past runs, which the server seldom collects
        try:
            self.take(Upload.of(file.name, file.getvalue()))
        except InputError as error:
            self.problem = f"{file.name}: {error}"


def file_box(label: str, name: str, take: Callable[[Upload], object], **options: Any) -> None:
    """``take`` gets each file once. If it raises an InputError, that is shown under the box until the next file."""
    box = st.session_state.setdefault(f"{name}.box", _Box(name.replace(".", "-"), take))
    box.take = take
    with st.container(gap=None):
        if file := st.file_uploader(label, key=box.key, on_change=box.hand_over, **options):
            # Streamlit would hold its own copy until the tab closes.
            run_script("empty_box", box.name, box=box.key, file=file.file_id)
    if box.problem:
        st.error(sentence(box.problem), icon=":material/error:")
