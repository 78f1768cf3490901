"""What-if choices that name columns or values: in the link for a sample, private to the visitor otherwise."""

import json
import math
from collections.abc import Collection, Sequence
from typing import Any

import streamlit as st

import bqr_ui as ui
from bqr_core.studies.what_if.edits import Edits, Plain

_LONGEST = 20_000


class CaseSettings:
    def __init__(self, active: ui.models.ActiveModel) -> None:
        run = active.run
        self._linked = bool(run and run.dataset.choice.sample)
        self._subject = run.dataset.fingerprint if run else active.key
        self._columns = active.model.encoder.names

    def get(self, name: str) -> str | None:
        return ui.link.get(name) if self._linked else self._private().get(name)

    def write(self, **changes: object) -> None:
        if self._linked:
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
                kind() if text is None else json.loads(text[:_LONGEST] if self._linked else text, parse_int=float)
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

    def edit(self, edits: Edits) -> None:
        self.write_json("edits", self.edits | dict(edits))

    def _private(self) -> dict[str, str | None]:
        subject, choices = ui.visitor().get("what_if.choices", (None, {}))
        return choices if subject == self._subject else {}


def _is_plain(cell: object) -> bool:
    return cell is None or isinstance(cell, str) or (isinstance(cell, float) and math.isfinite(cell))
