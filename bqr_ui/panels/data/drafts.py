"""A change of data is a draft until it gives a dataset. Until then, the previous data stays in use."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Choice, Dataset, Source
from bqr_core.data.targets import asked_again, carried_over
from bqr_core.errors import InputError


@dataclass(frozen=True, eq=False)
class Draft:
    """What the controls show. ``replaces`` is the fingerprint of the data that was in use when it was begun."""

    choice: Choice
    upload: ui.data.Upload | None
    replaces: str

    @property
    def name(self) -> str:
        return self.choice.file_name or self.choice.sample or ""

    def change(self, **changes: Any) -> None:
        self.propose(replace(self.choice, **changes), self.upload)

    def propose(self, choice: Choice, upload: ui.data.Upload | None = None) -> None:
        ui.notices.dismiss()
        try:
            ui.visitor().keep("data.draft", Draft(choice, upload, self.replaces))
        except InputError as error:
            ui.notices.notify(ui.sentence(error))


class TriedDraft(NamedTuple):
    """A draft's table, if it could be read, and why it gives no dataset, if it does not."""

    draft: Draft
    source: Source | None
    problem: InputError | None = None


def current_draft(in_use: Dataset) -> Draft:
    """The change that is pending, or else the data in use as a draft."""
    pending, kept = ui.visitor().get("data.draft"), ui.data.kept_upload()
    if pending and pending.replaces == in_use.fingerprint:
        return pending
    discard()
    return Draft(in_use.choice, kept.upload if kept and not in_use.choice.sample else None, in_use.fingerprint)


def try_out(draft: Draft) -> TriedDraft:
    """Adopt a pending draft if it works, and start the page again with it."""
    source = None
    try:
        source = ui.data.source_for(draft.choice, draft.upload)
        if draft is ui.visitor().get("data.draft"):
            earlier = _earlier_copy(draft, source)
            choice = asked_again(earlier.choice, draft.choice) if earlier else carried_over(source, draft.choice)
            draft = replace(draft, choice=choice)
            ui.data.use(ui.data.dataset_for(draft.choice, draft.upload), draft.upload)
            discard()
            ui.notices.dismiss()
            if earlier:
                ui.notices.notify(
                    ui.sentence(f"It has the columns of {earlier.name}, so your choices about them are kept.")
                )
            st.rerun()
    except InputError as problem:
        return TriedDraft(draft, source, problem)
    return TriedDraft(draft, source)


def _earlier_copy(draft: Draft, source: Source) -> Dataset | None:
    """The visitor's last upload, if this is a new file with the same columns."""
    kept = ui.data.kept_upload()
    new_file = draft.upload and not draft.choice.target
    return kept.dataset if new_file and kept and set(kept.dataset.table) == set(source.frame) else None


def discard() -> None:
    ui.visitor().drop("data.draft")
