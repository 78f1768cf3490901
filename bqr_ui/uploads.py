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
from bqr_ui.widgets import note_box

_LARGE_BYTES = 4 * 2**20


@dataclass
class _Box:
    """A box's state in this tab. Streamlit keeps each widget's callback, so a new one a file would pin old files."""

    name: str
    take: Callable[..., object]
    files: int = 0
    taken: frozenset[str] = frozenset()
    problem: str = ""

    @property
    def key(self) -> str:
        return f"{self.name}-{self.files}"

    def hand_over(self) -> None:
        if not (held := _listed(st.session_state.get(self.key))):  # it has been emptied
            self.files += 1
        if not (new := [file for file in held if file.file_id not in self.taken]):  # several leave one by one
            return
        self.problem, self.taken = "", frozenset(file.file_id for file in held)
        if sum(file.size for file in new) > _LARGE_BYTES:
            gc.collect()  # earlier files linger in the cycles of past runs, which the server seldom collects
        try:
            self.take(*(Upload.of(file.name, file.getvalue()) for file in new))
        except InputError as error:
            self.problem = f"{', '.join(file.name for file in new)}: {error}"


def _listed(held: Any) -> list[Any]:
    return held if isinstance(held, list) else [] if held is None else [held]


def file_box(label: str, name: str, take: Callable[..., object], **options: Any) -> None:
    """``take`` gets each file once, as an ``Upload``; several that come together, in one call.

    If it raises an InputError, that is shown under the box until the next file.
    """
    box = st.session_state.setdefault(f"{name}.box", _Box(name.replace(".", "-"), take))
    box.take = take
    with st.container(gap=None):
        held = _listed(st.file_uploader(label, key=box.key, on_change=box.hand_over, **options))
        note_box(name, box.key, len(held))
        if held:
            # Streamlit would hold its own copy until the tab closes.
            run_script("empty_box", box.name, box=box.key, file=held[-1].file_id)
    if box.problem:
        st.error(sentence(box.problem), icon=":material/error:")
