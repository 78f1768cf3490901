"""The words that push most each way."""

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.studies.telling_words import WordRanking


def word_bars(result: WordRanking) -> go.Figure:
    words, places = result.words, list(range(len(result.words)))
    bars = go.Bar(
        x=words["push"].to_numpy(),
        y=places,
        orientation="h",
        marker_color=[theme.YES if push > 0 else theme.NO for push in words["push"]],
        customdata=[f"{agree} of {texts}" for agree, texts in zip(words["agree"], words["texts"], strict=True)],
        hovertemplate="%{x:+.2f} on average, and that way in %{customdata} texts<extra></extra>",
    )
    return theme.figure(
        [bars],
        title="Words that push most",
        x=theme.between_classes(result.class_names, "mean push"),
        height=110 + 19 * len(words),
        yaxis={"tickvals": places, "ticktext": theme.told_apart(words.index, 20), "autorange": "reversed"}
        | {"showgrid": False, "zeroline": False},
    )
