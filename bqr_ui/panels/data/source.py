"""Where the table comes from: a sample, or files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

import bqr_ui as ui
from bqr_core.data.matching import match_names
from bqr_core.data.reading import ReadOptions
from bqr_core.data.samples import UPLOAD_SLUG, folder_notes, samples
from bqr_core.data.targets import asked_again
from bqr_core.errors import InputError
from bqr_core.models.file.storage import is_model_file, parse_model
from bqr_ui.panels.data import same_choices
from bqr_ui.panels.data.drafts import Draft

FORMATS = (
    "CSV or other delimited text, Excel, ODS, Parquet, JSON, ARFF, SPSS, Stata or SAS. "
    "Pictures go in a zip, with a folder for each class or a table of their labels. "
    "Several files with the same columns are stacked, and a saved model among them brings its choices. "
    "All is kept in the server's memory, for you alone."
)


def show(draft: Draft) -> None:
    known, kept, earlier = samples(), ui.data.kept_upload(), ui.data.earlier_uploads()
    upload = draft.upload or (kept.upload if kept else None)
    # A file that is still on trial has replaced nothing, yet it is the one called "Your file".
    waiting = (kept.remembered,) if kept and upload and upload.key != kept.upload.key else ()
    others = {f"earlier {place}": one for place, one in enumerate((*waiting, *earlier), 1)}
    titles = {UPLOAD_SLUG: f"Your file: {upload.title}"} if upload else {}
    titles |= {slug: f"{slug.capitalize()}: {one.upload.title}" for slug, one in others.items()}
    titles |= {slug: sample.title for slug, sample in sorted(known.items(), key=lambda item: item[1].path is None)}

    def pick(slug: str) -> None:
        same_choices.cancel()
        if slug in others:
            draft.propose(others[slug].choice, others[slug].upload)
        elif slug in known:
            draft.propose(ui.data.starting_choice(known[slug]))
        elif kept:
            draft.propose(kept.dataset.choice, kept.upload)

    sample = known.get(draft.choice.sample or "")
    ui.select("Table", "data.table", titles, sample.slug if sample else UPLOAD_SLUG, pick)
    ui.file_box("Or upload your own", "data.file", partial(_take, draft), accept_multiple_files=True, help=FORMATS)
    if (saved := ui.models.saved_model()) and draft.upload:
        asking = partial(same_choices.ask, same_choices.Request(saved, draft.upload))
        _offer(f"Use the choices of {ui.literal(saved.name)}", asking, "replay")
    if kept and earlier and draft.upload and not waiting:
        _offer_stack(draft, kept.remembered, earlier[0])
        _offer(f"Bring back {ui.literal(earlier[0].upload.title)}", partial(pick, "earlier 1"), "undo")


def _take(draft: Draft, *uploads: ui.data.Upload) -> None:
    """Tables are stacked. A model among them, or one that waits for a table, brings its choices."""
    models = [one for one in uploads if is_model_file(one.content)]
    tables = [one for one in uploads if one not in models]
    if len(models) > 1:
        raise InputError("The choices can come from only one model. Upload one, with the tables.")
    upload = ui.data.Upload.stack(tables) if tables else draft.upload
    if models:
        saved = ui.models.ActiveModel(parse_model(models[0].content), models[0].digest, models[0].name)
        same_choices.ask(same_choices.Request(saved, upload))
    elif request := same_choices.pending():
        same_choices.ask(same_choices.Request(request.saved, upload))
    elif upload:
        draft.propose(upload.first_choice, upload)


def _offer_stack(draft: Draft, new: ui.data.EarlierUpload, old: ui.data.EarlierUpload) -> None:
    """If the last two uploads look like parts of one table, and neither holds the other already."""
    alike = 2 * len(match_names(list(old.columns), new.columns)) > len(old.columns)
    if alike and {file.content for file in old.upload.files}.isdisjoint(file.content for file in new.upload.files):
        both = ui.data.Upload.stack([old.upload, new.upload])
        choice = asked_again(new.choice if new.columns == old.columns else old.choice, both.first_choice)
        choice = replace(choice, reading=_shared_layout(choice.reading, old.choice.reading, new.choice.reading))
        _offer(f"Stack it with {ui.literal(old.upload.title)}", partial(draft.propose, choice, both), "stacks")


def _shared_layout(reading: ReadOptions, old: ReadOptions, new: ReadOptions) -> ReadOptions:
    """What settles a doubt in one file does the other no harm. A layout is kept only if both were given it."""
    settled = {name: getattr(new, name) or getattr(old, name) for name in ("decimal", "date_order", "encoding")}
    layout = (name for name in ("sheet", "header_row", "separator") if getattr(old, name) == getattr(new, name))
    return replace(reading, **settled, **{name: getattr(new, name) for name in layout})


def _offer(label: str, action: Callable[[], None], icon: str) -> None:
    st.button(label, on_click=action, icon=f":material/{icon}:", type="tertiary", wrap=True)


def show_sample(draft: Draft) -> None:
    """What the sample is, and the size and seed of a generated one."""
    sample = samples().get(draft.choice.sample or "")
    if sample and sample.generated:
        with st.container(horizontal=True):
            ui.number("Rows", "rows", *ui.data.ROWS, step=1000, on_change=ui.data.leave_rows)
            hint = "Another seed draws other rows in the same way."
            ui.number("Seed", "data_seed", *ui.data.SEEDS, help=hint, on_change=ui.data.leave_rows)
    if sample:
        st.caption(ui.sentence(sample.about))
    if sample and (notes := folder_notes()):
        st.expander("For the host: check the samples folder").markdown("\n".join(f"- {ui.sentence(n)}" for n in notes))
