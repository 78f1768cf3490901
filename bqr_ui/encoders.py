"""A pretrained encoder is downloaded when a visitor presses the button here, and never because of a link or a file."""

import streamlit as st

from bqr_core.pretrained import Pretrained, download, download_size, is_here
from bqr_ui.hosting.visitors import visitor
from bqr_ui.text import literal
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
