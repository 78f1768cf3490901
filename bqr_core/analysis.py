"""Everything that a user chooses, as one value.

The link and the command's flags are read into it. The report's command, the Python snippets and the model file are
written from it.
"""

from dataclasses import dataclass, field

from bqr_core.data.dataset import Choice
from bqr_core.records import Recipe
from bqr_core.stats.policies.policy import Goal


@dataclass(frozen=True)
class Analysis:
    """``choice`` holds the table, how it is read, the target, the columns' roles and the split."""

    choice: Choice = field(default_factory=Choice)
    recipe: Recipe = field(default_factory=Recipe)
    goal: Goal = field(default_factory=Goal)
