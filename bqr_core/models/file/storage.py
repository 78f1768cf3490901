"""A model as one safetensors file, described in docs/model-file.md. Nothing in it is ever run."""

import hashlib
import json
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors
import safetensors.numpy

from bqr_core.data.output import PathLike, write_atomically
from bqr_core.data.paths import as_path
from bqr_core.errors import InputError
from bqr_core.models.file.description import NEWEST_VERSION, from_json, to_json
from bqr_core.models.file.schema import FieldError, Version, decoded
from bqr_core.models.file.tensors import TensorError, Tensors, tensors_of
from bqr_core.models.model import Model
from bqr_core.stats.heads import Prediction

if TYPE_CHECKING:
    from bqr_core.models.classifier import BQRClassifier

MOST_MEGABYTES, MOST_HEADER_MEGABYTES = 200, 64

_KEY = "bqr_model"
_CHECKSUM, _CHECKSUM_BYTES = "sha256", 32
_NO_HEADER = "it was cut short or altered, as its header cannot be read"
_FOREIGN = "This is not a BQR model file. Use one from save_model, bqr fit --out or the app's Decide page."


def save_model(model: "BQRClassifier", path: PathLike) -> None:
    """Write a fitted classifier to one file, which holds no training row.

    Parameters
    ----------
    model : BQRClassifier
        A fitted one.
    path : str or path-like
        Where to write. A failure leaves an old file there as it was.

    Raises
    ------
    InputError
        If the model is no fitted BQRClassifier or is too large, its labels are not text, numbers, booleans or dates,
        or the path cannot be written.
    """
    from sklearn.exceptions import NotFittedError

    from bqr_core.models.classifier import model_of

    try:
        fitted = model_of(model)
    except NotFittedError as error:
        raise InputError("This BQRClassifier is not fitted yet. Call fit, then save it.") from error
    write_atomically(as_path(path), model_bytes(fitted))


def load_model(path: PathLike) -> "BQRClassifier":
    """Open a model file. Nothing in it is run.

    Parameters
    ----------
    path : str or path-like
        A file from ``save_model``, ``bqr fit --out`` or the app.

    Returns
    -------
    BQRClassifier
        Fitted, with ``device="auto"``. If the app or the command wrote it, its classes are False and True.
        From ``bqr fit --model`` with another kind of model, it predicts, but has no quantiles and cannot be fitted.

    Raises
    ------
    InputError
        If the file cannot be opened, is no model file, or is cut, altered, too large or too new.
    """
    from bqr_core.models.classifier import classifier_of
    from bqr_core.models.rivals.classifier import SavedClassifier

    model = read_model(path)
    return classifier_of(model) if model.scorer.name == "bqr" else SavedClassifier()._adopt(model)


def read_model(path: PathLike) -> Model:
    try:
        with as_path(path).open("rb") as file:
            return parse_model(file.read(MOST_MEGABYTES * 2**20 + 1))
    except OSError as error:
        raise InputError(f"Cannot open the model file {path}: {error.strerror}. Check the path.") from error


def model_bytes(model: Model) -> bytes:
    """The same model always gives the same bytes."""
    description = json.dumps(to_json(model), allow_nan=False)
    content = sealed(tensors_of(model.scorer), description)
    if _too_large(content):
        raise InputError("The model is too large to save. Use smaller layers, or leave out columns with many levels.")
    return content


def sealed(weights: Tensors, description: str) -> bytes:
    """A safetensors file whose last tensor is the SHA-256 of every byte before it."""
    tensors: dict[str, Any] = {name: np.ascontiguousarray(values) for name, values in weights.items()}
    tensors[_CHECKSUM] = np.zeros(_CHECKSUM_BYTES, dtype=np.uint8)  # safetensors puts the narrowest type last
    body = safetensors.numpy.save(tensors, {_KEY: description})[:-_CHECKSUM_BYTES]
    return body + hashlib.sha256(body).digest()


def parse_model(content: bytes) -> Model:
    try:
        saved = _description(content)
        # The version comes first: a later format may seal itself in another way.
        if (version := decoded(saved, Version).format_version) > NEWEST_VERSION:
            raise InputError(
                f"The model file has format version {version}, and this BQR Explorer reads up to version "
                f"{NEWEST_VERSION}. Upgrade to a newer one to use it."
            )
        if hashlib.sha256(content[:-_CHECKSUM_BYTES]).digest() != content[-_CHECKSUM_BYTES:]:
            raise _damaged("it was cut short or altered, as its checksum does not match")
        return _able_to_predict(from_json(saved, _tensors(content)))
    except TensorError as error:
        raise _damaged(str(error)) from error
    except FieldError as error:
        raise _damaged(f"its field {error} is not valid" if str(error) else _NO_HEADER) from error


def _header_bytes(content: bytes) -> int:
    return int.from_bytes(content[:8], "little")


def _too_large(content: bytes) -> bool:
    header = min(_header_bytes(content), len(content))
    return len(content) > MOST_MEGABYTES * 2**20 or header > MOST_HEADER_MEGABYTES * 2**20


def is_model_file(content: bytes) -> bool:
    """Whether it claims to be one. It may still be damaged."""
    return content[7:9] == b"\0{" and _KEY.encode() in content[: 8 + _header_bytes(content)]


def _description(content: bytes) -> str:
    if not is_model_file(content):
        raise InputError(_FOREIGN)
    if _too_large(content):
        raise InputError(
            f"The model file is over the limit of {MOST_MEGABYTES} MB, or {MOST_HEADER_MEGABYTES} MB of description. "
            "Check that it is the right file."
        )
    try:
        return str(json.loads(content[8 : 8 + _header_bytes(content)])["__metadata__"][_KEY])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise _damaged(_NO_HEADER) from error


def _tensors(content: bytes) -> Tensors:
    try:
        tensors = safetensors.numpy.load(content)
    except (safetensors.SafetensorError, KeyError, ValueError) as error:  # KeyError: a type that NumPy lacks
        raise _damaged("its weights cannot be read") from error
    return {name: values for name, values in tensors.items() if name != _CHECKSUM}


def _able_to_predict(model: Model) -> Model:
    with np.errstate(all="ignore"):
        said = model.predict(model.encoder.made_up_rows)
    if not np.isfinite(said.quantiles if isinstance(said, Prediction) else said.log_odds).all():
        raise _damaged("it does not give finite predictions")
    return model


def _damaged(cause: str) -> InputError:
    return InputError(f"The model file is damaged: {cause}. Copy it again from its source, or save the model anew.")
