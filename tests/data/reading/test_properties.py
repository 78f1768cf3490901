import contextlib
import csv
import datetime as dt
import gzip
import io
import json

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bqr_core import InputError
from bqr_core.data.columns import convert
from bqr_core.data.columns.summary import summarise
from bqr_core.data.reading import load_table
from tests.raw_cells import raw_cells

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)

WORDS = ["Köln", "New York", "a,b", "x;y", 'say "hi"', "O'Neil", "50€ off", "p|q", "None", "<b>", "red"]
SWAP_MARKS = str.maketrans(",.", ".,")
NUMBER_STYLES = [
    "{:.2f}".format,
    "{:,.2f}".format,
    "{:.8e}".format,
    "{:.2f} kg".format,
    "{:.2f}%".format,
    lambda number: f"{number:,.2f} €".translate(SWAP_MARKS),
    lambda number: f"{number:,.2f}".replace(",", "\u00a0").replace(".", ","),
    lambda number: f"(${-number:,.2f})" if number < 0 else f"${number:,.2f}",
]
DATE_STYLES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d %H:%M"]


@st.composite
def tables(draw):
    """Columns of true values, and of the same values as text in some style."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.sampled_from([6, 30, 250]))
    kinds = ["number", *draw(st.lists(st.sampled_from(["number", "date", "word"]), min_size=1, max_size=4))]
    values, texts = {}, {}
    for position, kind in enumerate(draw(st.permutations(kinds))):
        if kind == "number":
            cells = (random.integers(-(10**6), 10**7, rows) / 100).tolist()
            spell, gap = draw(st.sampled_from(NUMBER_STYLES)), draw(st.sampled_from(["", "NA", "?", "-", "null"]))
        elif kind == "date":
            cells = [
                dt.datetime(2020, 1, 25) + dt.timedelta(int(days)) for days in [0, *random.integers(0, 999, rows - 1)]
            ]
            spell, gap = f"{{:{draw(st.sampled_from(DATE_STYLES))}}}".format, ""
        else:
            levels = draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=3, unique=True))
            cells, spell, gap = [*levels, *random.choice(levels, rows - len(levels)).tolist()], str, ""
        if position == 1:
            cells[-2] = None
        values[f"{kind} {'abcde'[position]}"] = cells
        texts[f"{kind} {'abcde'[position]}"] = [gap if cell is None else spell(cell) for cell in cells]
    return values, texts


def assert_reads_as(content, values):
    table, raw = load_table(content), raw_cells(content)
    assert table.frame.astype(object).where(table.frame.notna(), None).to_dict("list") == values
    for column in table.columns:  # which is how a later file is scored
        pd.testing.assert_series_equal(convert(raw[column.name], column), table.frame[column.name])


@seeded
@given(
    tables(),
    st.sampled_from(",;\t| "),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([[], [["Quarterly report"], []]]),
)
def test_any_spelling_of_a_text_table_reads_back_the_same(table, separator, quoting, line_end, encoding, titles):
    values, texts = table
    quoting = csv.QUOTE_ALL if separator == " " else quoting
    writer = csv.writer(file := io.StringIO(), delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerows([*titles, list(texts), *zip(*texts.values(), strict=True)])
    assert_reads_as(file.getvalue().encode(encoding), values)


@settings(seeded, max_examples=20)
@given(tables(), st.booleans(), st.sampled_from(["parquet", "records", "columns", "split"]))
def test_typed_formats_read_back_the_same(table, typed, format_name):
    frame = pd.DataFrame(table[0] if typed else table[1])
    content = (
        frame.to_parquet()
        if format_name == "parquet"
        else frame.to_json(orient=format_name, date_format="iso").encode()
    )
    assert_reads_as(content, table[0])


FRAGMENTS = [
    *b",;\t| \n\n\n\r\"'\\#{}[]:.-%(\x00\xff".decode("latin-1"),
    *["1", "25", "1,5", "1.234", "1e999", "a", "b c", "NA", "2024-01-31", "1/2/24", "Total", "sep=", "9" * 30, "---"],
    *["@relation r\n", "@attribute a real\n", "@data\n", '{"a":', '"data"', "null", "\xc3\xa9", '"\\ud800"'],
]
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "", "0", "data", "columns"]), inner)
    ),
    max_leaves=12,
)
_SOUND = pd.DataFrame({"a": [1.5, None, 3], "b": ["x", "y", None]})
SOUND_FILES = [
    _SOUND.to_parquet(),
    _SOUND.to_csv().encode(),
    gzip.compress(b"a,b\n1,2\n", mtime=0),
    _SOUND.to_json().encode(),
]


@st.composite
def damaged_files(draw):
    content = bytearray(draw(st.sampled_from(SOUND_FILES)))
    for _ in range(draw(st.integers(1, 3))):
        content[draw(st.integers(0, len(content) - 1))] = draw(st.integers(0, 255))
    return bytes(content)


@settings(seeded, max_examples=300)
@given(
    st.binary(max_size=200)
    | st.lists(st.sampled_from(FRAGMENTS), min_size=5, max_size=60).map(lambda parts: "".join(parts).encode("latin-1"))
    | JSON_VALUES.map(lambda value: json.dumps(value).encode())
    | damaged_files()
)
def test_any_bytes_give_a_sound_table_or_an_input_error(content):
    with contextlib.suppress(InputError):
        table, raw = load_table(content), raw_cells(content)
        assert raw.shape == table.frame.shape
        assert [column.name for column in table.columns] == list(raw) == list(table.frame)
        json.dumps([summarise(table.frame[column.name], column) for column in table.columns], allow_nan=False)
