"""Where the table comes from: a sample, or a file."""

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Choice
from bqr_core.data.samples import UPLOAD_SLUG, folder_notes, samples
from bqr_ui.panels.data.drafts import Draft

FORMATS = (
    "CSV or other delimited text, Excel, ODS, Parquet, JSON, ARFF, SPSS, Stata or SAS. "
    "It is kept in the server's memory, for you alone."
)


def show(draft: Draft) -> None:
    known, kept, earlier = samples(), ui.data.kept_upload(), ui.data.earlier_uploads()
    upload = draft.upload or (kept.upload if kept else None)
    # A file that is still on trial has replaced nothing, yet it is the one called "Your file".
    waiting = (kept.remembered,) if kept and upload and upload.key != kept.upload.key else ()
    others = {f"earlier {place}": one for place, one in enumerate((*waiting, *earlier), 1)}
    titles = {UPLOAD_SLUG: f"Your file: {upload.name}"} if upload else {}
    titles |= {slug: f"{slug.capitalize()}: {one.upload.name}" for slug, one in others.items()}
    titles |= {slug: sample.title for slug, sample in sorted(known.items(), key=lambda item: item[1].path is None)}

    def pick(slug: str) -> None:
        if slug in others:
            draft.propose(others[slug].choice, others[slug].upload)
        elif slug in known:
            draft.propose(ui.data.starting_choice(known[slug]))
        elif kept:
            draft.propose(kept.dataset.choice, kept.upload)

    sample = known.get(draft.choice.sample or "")
    ui.select("Table", "data.table", titles, sample.slug if sample else UPLOAD_SLUG, pick)
    ui.file_box(
        "Or upload your own", "data.file", lambda file: draft.propose(Choice(file_name=file.name), file), help=FORMATS
    )
    if earlier and draft.upload and not waiting:
        label = f"Bring back {ui.literal(earlier[0].upload.name)}"
        st.button(label, on_click=pick, args=("earlier 1",), icon=":material/undo:", type="tertiary", wrap=True)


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
