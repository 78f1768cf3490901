"""Which encoders may be used. The host says; a visitor, a link or a model file can only pick among them."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from bqr_core.errors import InputError
from bqr_core.words import listed, quoted

Kind = Literal["text", "pictures"]

VARIABLES: dict[Kind, str] = {"text": "BQR_TEXT_ENCODERS", "pictures": "BQR_PICTURE_ENCODERS"}
_WITHOUT: dict[Kind, str] = {"text": "words", "pictures": "pixels"}


@dataclass(frozen=True)
class Pretrained:
    """``source`` is a name on huggingface.co, or the absolute path of a folder.

    ``megabytes`` is known for the default ones, so that nobody is contacted to show it. With a ``digest``, only files
    that have it will do.
    """

    kind: Kind
    source: str
    about: str = ""
    megabytes: int | None = None
    digest: str = ""

    @property
    def name(self) -> str:
        """The same whether it was downloaded or copied to a folder, and it gives none of the host's paths away."""
        return Path(self.source).name

    @property
    def in_folder(self) -> bool:
        return Path(self.source).is_absolute()


DEFAULTS = (
    Pretrained("text", "sentence-transformers/all-MiniLM-L6-v2", "English", 91),
    Pretrained("text", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "many languages", 480),
    Pretrained("pictures", "facebook/dinov2-small", "photographs", 88),
)


def offered(kind: Kind) -> tuple[Pretrained, ...]:
    """The first is the one that "pretrained" means."""
    defaults = {one.source: one for one in DEFAULTS if one.kind == kind}
    setting = os.environ.get(VARIABLES[kind], "").strip() or ",".join(defaults)
    sources = dict.fromkeys(source.strip() for source in setting.split(","))
    return tuple(defaults.get(source, Pretrained(kind, source)) for source in sources if source not in ("", "none"))


def find(kind: Kind, name: str, digest: str = "") -> Pretrained:
    """By its name, with or without its publisher's."""
    allowed = offered(kind)
    for one in allowed:
        if name == "pretrained" or name.rpartition("/")[2] == one.name:
            return replace(one, digest=digest)
    subject = "No pretrained encoder is" if name == "pretrained" else f"The encoder {quoted(name)} is not"
    others = f" Those allowed are {listed(one.name for one in allowed)}." if allowed else ""
    others += f' "{_WITHOUT[kind]}" needs none.' * (not digest)
    raise InputError(f"{subject} allowed here for {kind}.{others} The host can add one to {VARIABLES[kind]}.")
