"""Pages without a browser, through Streamlit's AppTest. Jobs are waited for, so a page comes back complete."""

import json

import pytest
from streamlit.testing.v1 import AppTest

from bqr_ui.frame import FAULT
from bqr_ui.navigation import page_file


@pytest.fixture
def open_page():
    def open_page(path, **link):
        # AppTest would run a script beside pages/ without its frame, so it is called from elsewhere.
        page = AppTest.from_string("import app; app.navigate()", default_timeout=240)
        page.query_params.update({name: str(value) for name, value in link.items()})
        page.switch_page(str(page_file(path))).run()
        assert not page.exception
        assert FAULT not in [error.value for error in page.error]
        return page

    return open_page


@pytest.fixture
def charts():
    """The figures that a page drew with ``ui.chart``, as Plotly's JSON, by name."""

    def charts(page):
        mounted = (json.loads(element.proto.json) for element in page.get("bidi_component"))
        return {data["name"]: json.loads(data["figure"]) for data in mounted if "figure" in data}

    return charts
