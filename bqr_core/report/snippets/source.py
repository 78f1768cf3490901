"""Writing Python source. Whatever comes from a user enters it through ``literal``, even in a comment."""

import ast
import datetime as dt
import textwrap
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

import bqr_core

WIDTH = 100

_IMPORTS = {
    "json": "import json",
    "math": "import math",
    "subprocess": "import subprocess",
    "tempfile": "import tempfile",
    "zipfile": "import zipfile",
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "Image": "from PIL import Image",
    "datasets": "from sklearn import datasets",
    "metrics": "from sklearn import metrics",
    "model_selection": "from sklearn import model_selection",
}


def literal(value: object) -> str:
    """An expression on one line whose value is this cell, or this list, tuple or dict of cells."""
    if isinstance(value, str):
        spelt = repr(str(value))
        return spelt if {'"', "'"} & set(value) else f'"{spelt[1:-1]}"'
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(key)}: {literal(cell)}" for key, cell in value.items()) + "}"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if pd.isna(value):
        return "None"
    if isinstance(value, dt.datetime):
        return f"pd.Timestamp({literal(str(value).removesuffix(' 00:00:00'))})"
    return repr(value.item() if isinstance(value, np.generic) else value)


def enclosed(opening: str, items: Iterable[str], closing: str) -> str:
    """A statement around a list of items, on as few lines as fit. No item is split."""
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > WIDTH - 6:
            lines.append("")
        lines[-1] += f"{item}, "
    whole = opening + "".join(lines).removesuffix(", ") + closing
    return whole if len(whole) <= WIDTH else "\n".join([opening, *(f"    {line[:-1]}" for line in lines), closing])


def one_row(name: str, row: pd.DataFrame) -> str:
    cells = (f"{literal(column)}: {literal(values.iloc[0])}" for column, values in row.items())
    return enclosed(f"{name} = pd.DataFrame([{{", cells, "}])")


def comment(text: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False)


def block(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def script(*blocks: str) -> str:
    """The blocks, under the imports that they need."""
    body = "\n\n".join(blocks)
    names = {node.id for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)}
    others = (line for name, line in _IMPORTS.items() if name in names)
    ours = ", ".join(name for name in bqr_core.__all__ if name in names)
    return f"{block(*others, ours and f'from bqr_core import {ours}')}\n\n{body}\n"
