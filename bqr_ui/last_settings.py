"""An address that says nothing of data, training or policy carries on with the visitor's last ones.

They are written into the address, so a copied link is whole. And since every copied link names its data or its
model, none is ever mixed with its reader's own settings.
"""

from contextlib import suppress

import streamlit as st

from bqr_core.data.samples import UPLOAD_SLUG
from bqr_core.errors import InputError
from bqr_ui import link, policy
from bqr_ui.hosting.visitors import visitor
from bqr_ui.notices import notify
from bqr_ui.recipe import SETTINGS

DEFAULT_SAMPLE = "d1"
ROLE_PARAMETERS = ("current_score", "protect", "amount", "weight")
QUESTION_PARAMETERS = ("target", "positive", "threshold", "drop", "split_by", *ROLE_PARAMETERS)
_GROUPS = {
    "data": {"data", "rows", "data_seed", "drawing", "noise_shape", "noise_size", *QUESTION_PARAMETERS},
    "training settings": {setting.name for setting in SETTINGS.values()},
    "choice of model": {"use"},
    "policy": policy.PARAMETERS,
    "saved model": {"model"},
}
_KEPT = "link.last"


def carry_on() -> None:
    """Remember the settings in the address or, if it has none, bring the last ones back."""
    if settings := _in_link():
        with suppress(InputError):  # a visitor with no room left loses only this convenience
            visitor().keep(_KEPT, settings)
    elif last := visitor().get(_KEPT):
        link.write(**last)
        if last.keys() - {"data"} or last["data"] not in (DEFAULT_SAMPLE, UPLOAD_SLUG):
            *others, final = (words for words, names in _GROUPS.items() if names & last.keys())
            kept = f"{', '.join(others)} and {final}" if others else final
            data = UPLOAD_SLUG if last.get("data") == UPLOAD_SLUG else DEFAULT_SAMPLE
            notify(
                f"This address holds no settings, so the page carries on with your last {kept}. "
                f"[Open it with the defaults](?data={data})"
            )
            st.rerun()  # the menu's links are already drawn


def _in_link() -> dict[str, str]:
    return {name: text for name, text in link.current().items() if any(name in names for names in _GROUPS.values())}
