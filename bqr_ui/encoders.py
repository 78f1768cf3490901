"""A pretrained encoder is downloaded when a visitor presses the button here, and never because of a link or a file."""

from contextlib import suppress

import streamlit as st

from bqr_core.data.dataset import Dataset
from bqr_core.errors import InputError
from bqr_core.models.fitting import picture_encoder, text_encoder
from bqr_core.pretrained import Pretrained, download, download_size, is_here
from bqr_core.records import Recipe
from bqr_ui.hosting.visitors import visitor
from bqr_ui.recipe import do_without_encoders
from bqr_ui.text import literal, sentence
from bqr_ui.waiting import await_result, cached


def require(*needed: Pretrained | None) -> None:
    """The page goes no further until these are on the server."""
    for pretrained in filter(None, needed):
        if is_here(pretrained):
            continue
        asked = f"encoders.asked {pretrained.source}"
        if not visitor().get(asked):
            megabytes = cached(download_size, pretrained)
            st.info(
                f"This model reads {pretrained.kind} with the pretrained encoder {literal(pretrained.name)}, which is "
                "not here yet. It comes from huggingface.co, once. None of your data is sent.",
                icon=":material/cloud_download:",
            )
            st.button(f"Download it ({megabytes:,} MB)", type="primary", on_click=visitor().keep, args=(asked, True))
            st.stop()
        await_result("Downloading", download, pretrained)


def require_to_train(dataset: Dataset, recipe: Recipe) -> None:
    """The same for a model that is yet to be trained, and so can do without."""
    needed = [one for encoder_of in (text_encoder, picture_encoder) if (one := encoder_of(dataset.columns, recipe))]
    with suppress(InputError):
        if all(map(is_here, needed)):
            return
    asking, way_out = st.container(), st.empty()
    way_out.button("Do without the encoder", on_click=do_without_encoders)
    try:
        with asking:
            require(*needed)
    except InputError as error:
        asking.error(sentence(error), icon=":material/error:")
        st.stop()
    way_out.empty()
