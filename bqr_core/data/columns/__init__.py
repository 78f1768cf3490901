"""What a column holds, and its cells as that kind of value."""

from bqr_core.data.columns.column import KINDS, Column, Kind, Question
from bqr_core.data.columns.converting import convert
from bqr_core.data.columns.judging import judge
from bqr_core.data.columns.levels import level_key

__all__ = ["KINDS", "Column", "Kind", "Question", "convert", "judge", "level_key"]
