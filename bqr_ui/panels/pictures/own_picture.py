"""A picture of the visitor's own, in place of a case's."""

import bqr_ui as ui
from bqr_core.data.reading.pictures.archive import one_picture
from bqr_core.models.model import Model
from bqr_core.studies.pictures.parts import picture_code
from bqr_ui.panels.what_if.choices import CaseSettings


def show(model: Model, choices: CaseSettings) -> None:
    """Not for a sample, whose edits go in the link."""
    if (code := picture_code(model)) and not choices.linked:

        def take(upload: ui.data.Upload) -> None:
            choices.edit({code.column.name: one_picture(upload.name, upload.content)})

        ui.file_box("Try another picture", "what_if.picture", take)
