"""The report's building blocks. Each takes plain text and escapes it, so no other module writes a tag."""

from collections.abc import Iterable
from html import escape, unescape
from importlib.resources import files
from string import Template

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs


def page(title: str, blocks: Iterable[str]) -> str:
    template = Template(files("bqr_core.report").joinpath("page.html").read_text(encoding="utf-8"))
    return template.substitute(title=escape(title), body="\n".join(blocks), plotly=get_plotlyjs())


def heading(text: str) -> str:
    return f"<h2>{escape(text)}</h2>"


def paragraph(text: str, style: str = "plain") -> str:
    return f'<p class="{style}">{escape(text)}</p>'


def bullets(lines: Iterable[str]) -> str:
    items = "".join(f"<li>{escape(line)}</li>" for line in lines if line)
    return f"<ul>{items}</ul>" if items else ""


def numbered(lines: Iterable[str]) -> str:
    return f"<ol>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ol>"


def code(text: str) -> str:
    words = (f"<span>{escape(word)}</span>" for word in text.split(" "))  # so that a line never breaks inside a flag
    return f"<pre><code>{' '.join(words)}</code></pre>"


def table(frame: pd.DataFrame) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in frame.columns)
    rows = ("".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in frame.to_numpy())
    return f'<div class="table"><table><tr>{head}</tr>{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>'


def charts(*figures: go.Figure) -> str:
    """Figures side by side where there is room. Their titles are already escaped, but for Plotly."""
    drawn = (
        f"<figure><figcaption>{escape(unescape(figure.layout.title.text))}</figcaption>"
        f'<div data-figure="{escape(figure.to_json(validate=False))}"></div></figure>'
        for figure in figures
    )
    return f'<div class="charts">{"".join(drawn)}</div>'
