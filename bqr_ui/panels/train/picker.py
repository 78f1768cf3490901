"""Another table to learn from, without a trip to Data."""

import bqr_ui as ui
from bqr_core.data.dataset import Dataset
from bqr_core.data.samples import UPLOAD_SLUG, samples


def show(dataset: Dataset) -> None:
    kept = ui.data.kept_upload()
    titles = {UPLOAD_SLUG: f"Your file: {kept.upload.name}"} if kept else {}
    titles |= {slug: sample.title for slug, sample in samples().items()}
    in_use = dataset.choice.sample or UPLOAD_SLUG
    ui.select("Table", "train.table", titles, in_use, _pick, width=230, label_visibility="collapsed")


def _pick(slug: str) -> None:
    ui.notices.dismiss()
    ui.link.write(**ui.data.changes_to_use(slug))
    ui.visitor().keep("data.prefers_upload", slug == UPLOAD_SLUG)
