"""The parts of the app that run in the browser. Their code is in web/."""

from typing import Any

import plotly
import plotly.graph_objects as go
import streamlit as st

PLOTLY_FILE = f"plotly-{plotly.__version__}.js"


def mount(module: str, data: dict[str, Any], *, key: str | None, height: int | str = "content", **options: Any) -> None:
    """Run web/MODULE.js on ``data``. With a key, its element stays in the page when the data changes."""
    loader = f'const url = new URL("web/{module}.js", location);\nexport default (await import(url)).default;'
    # Plotly styles its charts from the document's head, which a shadow root would shut out.
    component = st.components.v2.component(f"bqr_{module}", js=loader, isolate_styles=False)
    component(key=key, data=data | {"plotly": PLOTLY_FILE}, height=height, **options)  # type: ignore[arg-type]


def run_script(module: str, name: str, **data: Any) -> None:
    """Run web/MODULE.js, which draws nothing. It runs again whenever ``data`` changes."""
    mount(module, data, key=f"unseen-{module}-{name}")


def chart(figure: go.Figure, name: str) -> None:
    """Draw a figure under a name that is unique in the page. Unlike ``st.plotly_chart``, it is updated in place."""
    mount("chart", {"name": name, "figure": figure.to_json(validate=False)}, key=f"chart-{name}")


def copy_link_button(note: str) -> None:
    mount("copy_link", {"note": note}, key="copy-link", width="content")
