"""Which format a file is, told by its content, and its cells under their column names."""

import re

import pandas as pd

from bqr_core.data.reading.arff import ARFF_START, read_arff
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.decoding import to_utf8
from bqr_core.data.reading.delimited import read_delimited
from bqr_core.data.reading.json_tables import JSON_START, read_json
from bqr_core.data.reading.layout import NO_ROWS, find_table
from bqr_core.data.reading.packing import unpack
from bqr_core.data.reading.parquet import read_parquet
from bqr_core.data.reading.pictures.archive import ZIP, is_picture_zip, zipped
from bqr_core.data.reading.pictures.table import read_pictures
from bqr_core.data.reading.statistics_files import read_statistics
from bqr_core.data.reading.workbooks import read_workbook
from bqr_core.errors import InputError

_OLD_EXCEL = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_STATISTICS_FORMATS = {
    rb"\$FL[23]@": ("SPSS", "sav"),
    rb"(?s).{456,470}SPSSPORT": ("SPSS", "por"),
    rb"<stata_dta>|[h-s][\x01\x02]\x01[\x00\x01]": ("Stata", "dta"),
    rb"\x00{12}\xc2\xea\x81\x60": ("SAS", "sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "xport"),
}
_OTHER_FORMATS = {
    rb"%PDF-": "a PDF document",
    rb"SQLite format 3": "an SQLite database",
    rb"(?s).{8}ENCRYPTEDSAV": "an SPSS file that is locked with a password",
    rb"RD[XA]\d\n|X\n\x00\x00": "in R's own format",
    rb"ARROW1\x00": "an Arrow file",
    rb"\x80[\x02-\x05]": "a Python pickle, which is never opened",
    rb"\{\\rtf": "a formatted document",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|\?xml|(html|table)[\s>])": "a web page or XML, whatever its name says",
}
_PICTURES = {
    "png": rb"\x89PNG", "jpg": rb"\xff\xd8\xff", "gif": rb"GIF8[79]a", "tif": rb"II\*\x00|MM\x00\*",
    "bmp": rb"(?s)BM.{4}\x00{4}", "webp": rb"(?s)RIFF.{4}WEBP", "avif": rb"(?s).{4}ftypavif",
}  # fmt: skip
_SAVE_AS_TABLE = "Save the table as CSV, Excel, Parquet, JSON or ARFF."


def find_cells(content: bytes, context: ReadContext) -> pd.DataFrame:
    """Cells as the file gives them: text, or where the format has them also numbers and dates."""
    context.limits.check_size(len(content))
    cells = _read_format(unpack(content, context), context)
    if cells.empty:
        raise InputError(NO_ROWS)
    context.limits.check_shape(*cells.shape)
    return cells


def _read_format(content: bytes, context: ReadContext) -> pd.DataFrame:
    if suffix := next((suffix for suffix, signature in _PICTURES.items() if re.match(signature, content)), None):
        if not context.scoring:
            raise InputError("The file is a picture. To learn from pictures, zip them, with a folder for each class.")
        content = zipped([(f"picture.{suffix}", content)])
    if is_picture_zip(content):
        return read_pictures(content, context, find_cells)
    if content.startswith((ZIP, _OLD_EXCEL)):
        return find_table(read_workbook(content, context), context)
    if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or content[4:5] == b"\x15"):
        return read_parquet(content, context)
    for signature, (program, suffix) in _STATISTICS_FORMATS.items():
        if re.match(signature, content):
            return read_statistics(content, context, program=program, suffix=suffix)
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, content[:1000]):
            raise InputError(f"The file is {what}. {_SAVE_AS_TABLE}")
    text = to_utf8(content, context)
    if not text or text.isspace():
        raise InputError("The file is empty. Export it again.")
    if len(re.findall(rb"[\x02-\x08\x0e-\x19]", head := text[:16384])) > 0.01 * len(head):
        raise InputError(f"The file is not text, or needs its encoding set (utf-16-le, say). {_SAVE_AS_TABLE}")
    if JSON_START.match(text[:10_000]):
        return read_json(text, context)
    return read_arff(text, context) if ARFF_START.match(text) else find_table(read_delimited(text, context), context)
