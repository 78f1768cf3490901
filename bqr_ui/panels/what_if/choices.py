"""Choices about a case that name columns or values: in the link for a sample, private to the visitor otherwise."""

import json
import math
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any

import streamlit as st

import bqr_ui as ui
from bqr_core.studies.what_if.edits import Edits, Plain
from bqr_ui.panels.score_file import scored_by

_LONGEST = 20_000


class CaseSettings:
    def __init__(self, active: ui.models.ActiveModel) -> None:
        run = active.run
        self.linked = bool(run and run.dataset.choice.sample)
        self._subject = None if self.linked else _rows_of(active)
        self._start = "typical"
        self._name_row: Callable[[], str] | None = None
        self._columns = active.model.needs.names

    def get(self, name: str) -> str | None:
        return ui.link.get(name) if self.linked else self._private().get(name)

    def write(self, **changes: object) -> None:
        if self.linked:
            ui.link.write(**changes)
        else:
            spelt = {name: None if value is None else ui.link.spelt(value) for name, value in changes.items()}
            ui.visitor().keep("what_if.choices", (self._subject, self._private() | spelt))

    def column(self, label: str, name: str, options: Sequence[str], default: str, clears: Collection[str] = ()) -> str:
        """A choice of column. One that these data lack is left over from others, and gives the default."""
        chosen = kept if (kept := self.get(name)) and kept in options else default
        shown = ui.showing(
            f"what_if.{name}", chosen, lambda column: self.write(**dict.fromkeys(clears) | {name: column})
        )
        st.selectbox(label, options, **shown)
        return chosen

    def json(self, name: str, kind: type, expected: str) -> Any:
        """A list or an object of plain cells."""
        text = self.get(name)
        try:
            value: Any = (
                kind() if text is None else json.loads(text[:_LONGEST] if self.linked else text, parse_int=float)
            )
            json.dumps(value, ensure_ascii=False).encode()  # refuses half a character
            cells = value.values() if isinstance(value, dict) else value
            if isinstance(value, kind) and all(map(_is_plain, cells)):
                return value
        except (ValueError, RecursionError):
            pass
        ui.link.reject(name, expected)
        return kind()

    def write_json(self, name: str, value: object) -> None:
        self.write(**{name: json.dumps(value, ensure_ascii=False, separators=(",", ":")) if value else None})

    @property
    def edits(self) -> dict[str, Plain]:
        edits = self.json("edits", dict, "a JSON object of columns and values")
        return {name: value for name, value in edits.items() if name in self._columns}

    @property
    def edited_start(self) -> str | None:
        """What the edits are to. A rank would not do: it is another row under another model."""
        return self.get("case") if self.edits else None

    def tie_edits(self, start: str, name_row: Callable[[], str] | None) -> None:
        """Edits are to the row that ``name_row`` names, or else to the typical case. ``start`` is how it was picked."""
        self._start, self._name_row = start, name_row
        if self.edits and self.edited_start not in ("row", "typical"):  # a link may give edits with a rank
            self.edit({})
            st.rerun()  # the menu's links are already drawn

    def edit(self, edits: Edits) -> None:
        self.write(**{"case": "row", "case_id": self._name_row()} if self._name_row else {"case": "typical"})
        self.write_json("edits", self.edits | dict(edits))

    def undo(self) -> None:
        self.start_afresh(self._start)

    def start_afresh(self, start: str, **changes: object) -> None:
        self.write(edits=None, **changes)
        ui.link.write(case=None if start == "unsure" else start)
        ui.notices.dismiss()

    def _private(self) -> dict[str, str | None]:
        subject, choices = ui.visitor().get("what_if.choices", (None, {}))
        return choices if subject == self._subject else {}


def _rows_of(active: ui.models.ActiveModel) -> Hashable:
    """Stands for the rows on offer. Another target, split or model leaves an upload's rows as they are."""
    if active.run and (kept := ui.data.kept_upload()):
        reading = active.run.dataset.reading
        return kept.upload.key, reading.sheet, reading.header_row
    scored = scored_by(active)
    return active.key, scored and (scored.request.upload.key, scored.request.options.sheet)


def _is_plain(cell: object) -> bool:
    return cell is None or isinstance(cell, str) or (isinstance(cell, float) and math.isfinite(cell))
