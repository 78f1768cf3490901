"""A change of data is a draft until it gives a dataset. Until then, the previous data stays in use."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Choice, Dataset, Source
from bqr_core.data.targets import asked_again, carried_over, flat_last_column
from bqr_core.errors import InputError


@dataclass(frozen=True, eq=False)
class Draft:
    """What the controls show. ``replaces`` is the fingerprint of the data that was in use when it was begun."""

    choice: Choice
    upload: ui.data.Upload | None
    replaces: str

    @property
    def name(self) -> str:
        return self.upload.title if self.upload else self.choice.sample or ""

    def change(self, **changes: Any) -> None:
        self.propose(replace(self.choice, **changes), self.upload)

    def propose(self, choice: Choice, upload: ui.data.Upload | None = None) -> None:
        ui.notices.dismiss()
        try:
            ui.visitor().keep("data.draft", Draft(choice, upload, self.replaces))
        except InputError as error:
            ui.notices.notify(ui.sentence(error))


class UnclearTargetError(InputError):
    """Only the visitor can say which column to predict."""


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
            if not earlier and draft.upload and draft.choice.target not in source.frame and flat_last_column(source):
                unasked = replace(carried_over(source, draft.choice), target="")
                return TriedDraft(replace(draft, choice=unasked), source, UnclearTargetError())
            choice = asked_again(earlier.choice, draft.choice) if earlier else carried_over(source, draft.choice)
            draft = replace(draft, choice=choice)
            ui.data.use(ui.data.dataset_for(draft.choice, draft.upload), draft.upload)
            discard()
            ui.notices.dismiss()
            if earlier:
                ui.notices.notify(
                    ui.sentence(f"It has the columns of {earlier.upload.title}, so your choices about them are kept.")
                )
            st.rerun()
    except InputError as problem:
        return TriedDraft(draft, source, problem)
    return TriedDraft(draft, source)


def _earlier_copy(draft: Draft, source: Source) -> ui.data.EarlierUpload | None:
    """The visitor's latest upload with the same columns, if this is a new file."""
    kept = ui.data.kept_upload()
    if not kept or not draft.upload or draft.choice.target:
        return None
    return next(
        (one for one in (kept.remembered, *ui.data.earlier_uploads()) if one.columns == set(source.frame)), None
    )


def discard() -> None:
    ui.visitor().drop("data.draft")
