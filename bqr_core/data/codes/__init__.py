"""How one column becomes inputs of a model, and what is remembered of it. One class a kind of column."""

from bqr_core.data.codes.code import Code, Drift
from bqr_core.data.codes.levels import LevelCode
from bqr_core.data.codes.numbers import CYCLES, NumberCode, as_numbers
from bqr_core.data.codes.pictures import PhotographCode, PictureCode
from bqr_core.data.codes.text.code import WatchfulCode
from bqr_core.data.codes.text.first_release import HASH_BUCKETS, FirstWordsCode
from bqr_core.data.codes.text.sentences import SentenceCode
from bqr_core.data.codes.text.weighted import WeightedWordsCode

CODE_OF_KIND: dict[str, type[Code]] = {
    "numeric": NumberCode, "date": NumberCode, "categorical": LevelCode, "text": WeightedWordsCode,
    "picture": PictureCode,
}  # fmt: skip

__all__ = [
    "CODE_OF_KIND",
    "CYCLES",
    "HASH_BUCKETS",
    "Code",
    "Drift",
    "FirstWordsCode",
    "LevelCode",
    "NumberCode",
    "PhotographCode",
    "PictureCode",
    "SentenceCode",
    "WatchfulCode",
    "WeightedWordsCode",
    "as_numbers",
]
