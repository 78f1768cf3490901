"""A table whose every name is Markdown, HTML, a Plotly template, one of Streamlit's additions, or dotted."""

import numpy as np
import pandas as pd

NUMBER, LEVELS, FLAG, TARGET = "**a** <b>b</b> %{x}", "[c](http://localhost/c)", "d.e :red[f] $g$", "_h_ <i>i</i>"
NO, YES = "<u>no</u> %{y}", "![yes](yes.png)"
FILE = "__j__ <s>k<s> `l`.csv"


def odd_table():
    """It has gaps and a leak, so that notes and warnings quote the names too."""
    rng = np.random.default_rng(0)
    y, level = rng.random(400) < 0.4, rng.random(400) < 0.5
    return pd.DataFrame(
        {
            NUMBER: np.where(np.arange(400) < 3, np.nan, rng.normal(2 * y)),
            LEVELS: np.where(level ^ (y & (rng.random(400) < 0.7)), "**m** ~~o~~", "<b>n</b> %{x}"),
            FLAG: 1 * (y & (rng.random(400) < 0.25)),
            TARGET: np.where(y, YES, NO),
        }
    )
