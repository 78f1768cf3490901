"""The training settings: what a link may ask for, and the controls that offer exactly that."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import streamlit as st

from bqr_core.data.dataset import Dataset
from bqr_core.pretrained import Kind, offered
from bqr_core.records import DECILES, MODELS, Recipe
from bqr_ui import controls, link
from bqr_ui.glossary import term

DEFAULT = Recipe()


@dataclass(frozen=True)
class ChoiceSetting:
    """A setting that is one of a few values, each with its slug and its label."""

    label: str
    name: str
    term: str
    choices: dict[str, tuple[Any, str]]

    def slug_of(self, value: object) -> str:
        """It is "" for a value that is not on offer."""
        return next((slug for slug, (choice, _) in self.choices.items() if choice == value), "")

    def read(self, default: object) -> Any:
        return self.choices[link.slug(self.name, self.choices, self.slug_of(default))][0]

    def show(self, default: object) -> None:
        labels = {slug: label for slug, (_, label) in self.choices.items()}
        controls.choice(self.label, self.name, labels, self.slug_of(default), "select", help=term(self.term))

    def describe(self, value: object) -> str:
        return self.choices[self.slug_of(value)][1]


@dataclass(frozen=True)
class EncoderSetting(ChoiceSetting):
    """How columns of one kind are read: in the plain way, or by an encoder. "pretrained" is the host's ``first``."""

    column_kind: str
    first: str

    @classmethod
    def of(cls, label: str, kind: Kind, column_kind: str, plain: str) -> "EncoderSetting":
        choices, encoders = {plain: (plain, f"{plain.capitalize()}, no download")}, offered(kind)
        for one in encoders:
            slug = "pretrained" if one is encoders[0] else one.name
            choices[slug] = slug, f"Pretrained, {one.about or one.name}"
        return cls(label, kind, "encoder", choices, column_kind, encoders[0].name if encoders else "")

    def slug_of(self, value: object) -> str:
        name = str(value).rpartition("/")[2]
        return super().slug_of("pretrained" if name == self.first else name)

    def read(self, default: object) -> Any:
        if (named := link.get(self.name)) and (slug := self.slug_of(named)):
            link.write(**{self.name: slug})
        return super().read(default)


@dataclass(frozen=True)
class NumberSetting:
    """A setting that is any number between two."""

    label: str
    name: str
    term: str
    low: Any
    high: Any
    step: Any

    def read(self, default: Any) -> Any:
        return link.number(self.name, self.low, self.high, default)

    def show(self, default: Any) -> None:
        controls.number(self.label, self.name, self.low, self.high, default, self.step, help=term(self.term))

    def describe(self, value: object) -> str:
        return link.spelt(value)


def _numbers(*values: float) -> dict[str, tuple[Any, str]]:
    return {link.spelt(value): (value, link.spelt(value)) for value in values}


_LEVELS = {
    "3": ((0.25, 0.5, 0.75), "3: quartiles"),
    "5": ((0.1, 0.3, 0.5, 0.7, 0.9), "5: 0.1 to 0.9"),
    "9": (DECILES, "9: deciles"),
    "19": (tuple(step / 20 for step in range(1, 20)), "19: 0.05 to 0.95"),
}
_SHAPES = sorted({(8,), (32,), (32, 16), (32, 32), (64, 32), (64, 64), (100, 50), (128, 128), (64, 32, 16, 8)})
_LAYERS = {"-".join(map(str, sizes)): (sizes, " → ".join(map(str, sizes))) for sizes in _SHAPES}
_AUTOMATIC = {"auto": ("auto", "Automatic")}
_RATES = _AUTOMATIC | _numbers(0.0003, 0.001, 0.003, 0.01, 0.03, 0.1) | {"lalr": ("lalr", "Lipschitz (LALR)")}
_ALPHAS = _AUTOMATIC | _numbers(0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0)
_DEVICES = _AUTOMATIC | {"cpu": ("cpu", "CPU"), "cuda": ("cuda", "NVIDIA GPU"), "mps": ("mps", "Apple GPU")}

SETTINGS: dict[str, ChoiceSetting | NumberSetting] = {
    "levels": ChoiceSetting("Levels", "levels", "level", _LEVELS),
    "hidden_layer_sizes": ChoiceSetting("Layers", "layers", "layers", _LAYERS),
    "n_members": NumberSetting("Members", "members", "member", 1, 10, 1),
    "max_epochs": NumberSetting("Most epochs", "epochs", "epoch", 1, 500, 10),
    "learning_rate": ChoiceSetting("Learning rate", "rate", "learning_rate", _RATES),
    "crossing_weight": NumberSetting("Crossing weight", "crossing", "crossing", 0.0, 10.0, 0.5),
    "alpha": ChoiceSetting("Label tolerance (α)", "alpha", "alpha", _ALPHAS),
    "seed": NumberSetting("Seed", "seed", "seed", 0, 999_999, 1),
    "device": ChoiceSetting("Device", "device", "device", _DEVICES),
    "text": EncoderSetting.of("Read text as", "text", "text", "words"),
    "pictures": EncoderSetting.of("Read pictures as", "pictures", "picture", "pixels"),
}


def model_in_use() -> str:
    """It is ``use`` in the link, since ``model`` says whether a saved file answers in its place."""
    if (named := link.get("model")) in MODELS:  # what someone who knows the command's --model would write
        link.write(use=named, model=None)
    return link.slug("use", MODELS, DEFAULT.model)


def use_model(name: str) -> None:
    """From here on this model answers on every page, and no saved one."""
    link.write(use=None if name == DEFAULT.model else name, model=None)


def recipe_in_use() -> Recipe:
    return replace(current_recipe(), model=model_in_use())


def current_recipe() -> Recipe:
    """BQR's, whichever model is in use."""
    return Recipe(**{field: setting.read(getattr(DEFAULT, field)) for field, setting in SETTINGS.items()})


def show_settings() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for field, setting in SETTINGS.items():
            if not isinstance(setting, EncoderSetting):
                with st.container(width=190):
                    setting.show(getattr(DEFAULT, field))
        st.button("Back to the defaults", on_click=_reset)


def show_encoders(dataset: Dataset, width: int | Literal["stretch"] = "stretch") -> None:
    """These matter more than any other setting, and only to some tables. So they are not folded away."""
    for field, setting in SETTINGS.items():
        if isinstance(setting, EncoderSetting) and any(one.kind == setting.column_kind for one in dataset.columns):
            with st.container(width=width):
                setting.show(getattr(DEFAULT, field))
    if dataset.has_large_pictures and current_recipe().pictures == DEFAULT.pictures:
        st.caption(":material/lightbulb: Pixels suit only aligned pictures. For photographs, choose Pretrained.")


def do_without_encoders() -> None:
    link.write(**{setting.name: None for setting in SETTINGS.values() if isinstance(setting, EncoderSetting)})


def _reset() -> None:
    link.write(**{setting.name: None for setting in SETTINGS.values()})


def differences(old: Recipe, new: Recipe) -> list[tuple[str, str, str]]:
    """The label, the old value and the new one of each setting that differs."""
    return [
        (setting.label, setting.describe(getattr(old, field)), setting.describe(getattr(new, field)))
        for field, setting in SETTINGS.items()
        if getattr(old, field) != getattr(new, field)
    ]
