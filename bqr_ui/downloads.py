"""Files that a visitor takes away."""

import mimetypes
import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import streamlit as st


def download(label: str, make: Callable[[], bytes | str], source: str, ending: str, **options: Any) -> None:
    """A button whose file, named after its ``source``, is only made when it is clicked."""
    stem = re.sub(r"\W+", "_", PurePath(source).stem).strip("_")[:60] or "bqr"
    mime = mimetypes.guess_type(ending)[0] or "application/octet-stream"
    st.download_button(label, make, f"{stem}_{ending}", mime, on_click="ignore", icon=":material/download:", **options)
