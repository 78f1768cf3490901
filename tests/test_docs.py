"""The README and the manual: their Python runs, and their links lead somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest

import bqr_core
from bqr_ui.link import PARAMETERS

ROOT = Path(__file__).parents[1]
DOCUMENTS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|\b(?:src|href)=\"([^\"]+)\"")


def text_of(path):
    return path.read_text(encoding="utf-8")


def python_in(path):
    """Each block, padded so that a traceback gives its line in the document."""
    text = text_of(path)
    return [
        "\n" * text.count("\n", 0, block.start(3)) + re.sub(f"(?m)^{block[1]}", "", block[3])
        for block in FENCED.finditer(text)
        if block[2] in ("python", "py")
    ]


def anchors_in(path):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.+)$", FENCED.sub("", text_of(path)))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(path):
    prose = re.sub(r"`[^`\n]+`", "", FENCED.sub("", text_of(path)))
    for link in map("".join, LINK.findall(prose)):
        if not re.match(r"[a-z]+:", link):
            name, _, anchor = unquote(link).partition("#")
            target = path.parent / name if name else path
            if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors_in(target)):
                yield link


@pytest.mark.parametrize("path", [path for path in DOCUMENTS if python_in(path)], ids=lambda path: path.name)
def test_the_python_runs(path, tmp_path, monkeypatch):
    """A document's blocks run in order, as one script, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in python_in(path):
        exec(compile(block, str(path), "exec"), names)


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.name)
def test_relative_links_resolve(path):
    assert not list(broken_links(path))


def test_a_broken_link_and_an_indented_block_are_found(tmp_path):
    path = tmp_path / "page.md"
    path.write_text("# A `b`, c\n[1](#a-b-c) [2](#d) [3](gone.md) `[4](code)`\n- e\n  ```python\n  f = 1\n  ```\n")
    assert list(broken_links(path)) == ["#d", "gone.md"]
    assert python_in(path) == ["\n\n\n\nf = 1\n"]


def test_the_library_manual_uses_every_public_name():
    code = "".join(python_in(ROOT / "docs" / "library.md"))
    assert [name for name in bqr_core.__all__ if len(re.findall(rf"\b{name}\b", code)) < 2] == []


def test_the_manual_names_every_link_parameter():
    assert PARAMETERS - set(re.findall(r"`(\w+)[`=]", text_of(ROOT / "docs" / "links.md"))) == set()
