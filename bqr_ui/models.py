"""The model that answers cases: the one trained here under the link's policy, or one that the visitor has opened."""

from collections.abc import Hashable
from dataclasses import dataclass

from bqr_core.jobs.calls import give_key, key_of
from bqr_core.models.file.storage import MOST_MEGABYTES, parse_model
from bqr_core.models.model import Model
from bqr_core.stats.policies.policy import Policy
from bqr_core.studies.training import Run
from bqr_ui import encoders, link, notices
from bqr_ui.data import Upload
from bqr_ui.hosting.visitors import visitor
from bqr_ui.last_settings import carry_on
from bqr_ui.policy import current_policy
from bqr_ui.recipe import model_in_use
from bqr_ui.runs import current_run, name_in_sidebar
from bqr_ui.uploads import file_box

TRAINED, UPLOAD = "trained", "upload"
FILE_NEEDED = (
    "This link is to a saved model, and its file is needed: a link holds settings, never a model. "
    "Open the file on the Score page, under “Saved model”. Until then, a model trained here is shown."
)


@dataclass(frozen=True, eq=False)
class ActiveModel:
    """``key`` stands for the model with its policy. A saved model has no run."""

    model: Model
    key: Hashable
    name: str
    run: Run | None = None

    def __post_init__(self) -> None:
        give_key(self.model, key_of(self.key))


def current_model() -> ActiveModel:
    carry_on()
    if saved := answering_saved_model():
        name_in_sidebar(saved.name, "A saved model")
        encoders.require(*(code.pretrained for code in saved.model.encoder.codes))
        return saved
    if link.get("model") == UPLOAD:
        notices.notify(FILE_NEEDED)
    run = current_run()
    return trained_model(run, current_policy(run))


def trained_model(run: Run, policy: Policy) -> ActiveModel:
    return ActiveModel(run.model_under(policy), (run.key, policy), run.dataset.name, run)


def saved_model() -> ActiveModel | None:
    return visitor().get("models.saved")


def answering_saved_model() -> ActiveModel | None:
    """The saved model, if the link has it answer in place of the one trained here."""
    model_in_use()  # first, as it takes a trained model's name out of this setting
    return saved_model() if link.slug("model", (TRAINED, UPLOAD), TRAINED) == UPLOAD else None


def model_box() -> None:
    file_box("Open a saved model", "models.file", _open, max_upload_size=MOST_MEGABYTES, help="A .bqr file.")


def _open(upload: Upload) -> None:
    visitor().keep("models.saved", ActiveModel(parse_model(upload.content), upload.digest, upload.name))
    link.write(model=UPLOAD)
    notices.dismiss()
