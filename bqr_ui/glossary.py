"""The terms that pages explain, from assets/glossary.toml."""

import tomllib
from functools import cache

from bqr_core.data.paths import app_folder

ASSETS = app_folder() / "assets"


@cache
def entries() -> dict[str, dict[str, str]]:
    return tomllib.loads((ASSETS / "glossary.toml").read_text(encoding="utf-8"))


def term(name: str) -> str:
    """A term and its meaning, in Markdown: for a widget's ``help``."""
    entry = entries()[name]
    return f"**{entry['title']}.** {entry['text']}"
