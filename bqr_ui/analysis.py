"""The link, read as one value."""

from bqr_core.analysis import Analysis
from bqr_ui.data import current_dataset
from bqr_ui.policy import current_goal
from bqr_ui.recipe import recipe_in_use


def current_analysis() -> Analysis:
    """All that the visitor has chosen. For an upload, the choices about its columns come from their own store."""
    dataset = current_dataset()
    return Analysis(dataset.choice, recipe_in_use(), current_goal(dataset))
