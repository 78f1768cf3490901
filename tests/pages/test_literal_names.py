"""The views behind a click. The browser test covers what each page shows first."""

import json
import re
from urllib.parse import parse_qsl, urlencode

import pytest

from tests.odd_names import LEVELS, odd_table

LIVE_MARKDOWN = re.compile(r"\*\*[am]\*\*|~~o~~|\[c\]\(|:red\[f|\$g\$|_h_|!\[yes")
LIVE_PLOTLY = re.compile(r"<b>[bn]<|<u>no|<i>i<|/b&gt; %\{|/u&gt; %\{")
CODE_SPAN = re.compile(r"(`+) .*? \1")
PROTECTED = urlencode({"protect": '"' + LEVELS.replace('"', '""') + '"'})
VIEWS = (
    *(f"what_if?what_if={view}" for view in ("changes", "sweep", "map", "all_rows", "score")),
    *(f"noise?lab={lab}" for lab in ("labels", "scores")),
    *(f"decide?goal={goal}" for goal in ("missed", "both", "costs", "capacity")),
    "noise?twist=insider",
    "bands?bands=heads",
    "confidence?trust=1",
    "data",
    f"data?{PROTECTED}",
    f"decide?goal=capacity&{PROTECTED}",
)


def markdown_in(element):
    """Select boxes and data frames show plain text; nearly everything else renders Markdown."""
    proto = getattr(element, "proto", None)
    yield from (getattr(proto, field, "") for field in ("body", "label", "help"))
    yield from getattr(proto, "captions", ())
    if element.type in ("radio", "button_group"):
        yield from (getattr(option, "content", option) for option in proto.options)
    if element.type == "table":
        yield element.value.to_csv()


@pytest.mark.parametrize("view", VIEWS)
def test_names_stay_literal(open_page, charts, tmp_path, monkeypatch, view):
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(tmp_path))
    odd_table().to_csv(tmp_path / "odd.csv", index=False)
    path, _, link = view.partition("?")
    page = open_page(path, data="odd", members=2, epochs=6, layers=32, **dict(parse_qsl(link)))
    texts = [text for element in page.main for text in markdown_in(element) if isinstance(text, str)]
    assert not [text for text in texts if "The link" in text]
    assert not [text for text in texts if LIVE_MARKDOWN.search(CODE_SPAN.sub("", text))]
    assert not [name for name, figure in charts(page).items() if LIVE_PLOTLY.search(json.dumps(figure))]
