"""New rows, read as the training rows were. The command, the app and the estimators all come through here.

A model remembers how its columns were written. New cells that are written another way are matched to that where one
reading fits. Where two do, or none, the rows are in doubt.
"""

from bqr_core.data.matching.match import Doubt, Writing
from bqr_core.data.matching.names import match_names
from bqr_core.data.matching.rows import MatchedRows, match_rows, unreadable_doubts

__all__ = ["Doubt", "MatchedRows", "Writing", "match_names", "match_rows", "unreadable_doubts"]
