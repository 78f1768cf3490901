"""Parquet, whose numbers and dates keep their types. Its sizes are checked before any cell is read."""

import json

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bqr_core.data.columns.spellings import TEXT, str_array, text_array
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.layout import ROW_NAME, unique_names
from bqr_core.data.reading.limits import Limits
from bqr_core.errors import InputError


def read_parquet(content: bytes, context: ReadContext) -> pd.DataFrame:
    try:
        table = _checked_table(pa.BufferReader(content), context.limits)
        names = [ROW_NAME if name == "__index_level_0__" else name for name in table.column_names]
        columns = zip(unique_names(names, context), table.columns, strict=True)
        return pd.DataFrame({name: _series(cells) for name, cells in columns}, copy=False)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, LookupError, TypeError, AttributeError) as error:
        raise InputError("The Parquet file is damaged or cut short. Export it again.") from error


def _checked_table(source: pa.BufferReader, limits: Limits) -> pa.Table:
    about = pq.read_metadata(source)
    limits.check_shape(about.num_rows, about.num_columns)
    groups = [about.row_group(index) for index in range(about.num_row_groups)]
    limits.check_shape(sum(group.num_rows for group in groups), about.num_columns)
    limits.check_size(sum(group.total_byte_size for group in groups), unpacked=True)
    # Texts stay in their dictionaries until it is known what they would expand to.
    leaves = [about.schema.column(index) for index in range(about.num_columns)]
    texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    file = pq.ParquetFile(source, metadata=about, read_dictionary=texts, coerce_int96_timestamp_unit="us")
    batches, size = [], 0
    for batch in file.iter_batches(2**14, use_threads=False):
        batch.validate(full=True)
        size += sum(map(_expanded_size, batch.columns))
        limits.check_size(size, unpacked=True)
        batches.append(batch)
    table = pa.Table.from_batches(batches, None if batches else file.schema_arrow)
    for column in (file.schema_arrow.pandas_metadata or {}).get("columns", []):
        if (kind := column["numpy_type"]).startswith("period["):  # kept as a count of months, days or the like
            periods = table[name := column["field_name"]].cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
            starts = pd.PeriodIndex.from_ordinals(periods, freq=kind[7:-1]).to_timestamp()
            table = table.set_column(table.column_names.index(name), name, pa.array(starts))
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _expanded_size(cells: pa.Array) -> int:
    """Bytes of text, and of the items of lists. Plain numbers are bounded by the limit on cells."""
    if pa.types.is_dictionary(cells.type):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    if pa.types.is_struct(cells.type):
        return sum(map(_expanded_size, cells.flatten()))
    if pa.types.is_nested(cells.type):
        return 8 * len(cells.values) + _expanded_size(cells.values)
    return cells.nbytes if pa.types.is_fixed_size_binary(cells.type) else 0


def _series(cells: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    kind = cells.type
    if pa.types.is_decimal(kind) and kind.scale > 0:
        return pd.Series(cells.cast(TEXT).cast(pa.float64()).to_numpy())
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_decimal(kind):
        return pd.Series(str_array(cells.cast(TEXT).fill_null("")))
    if pa.types.is_integer(kind):
        return cells.to_pandas(types_mapper=pd.ArrowDtype)  # long keys would lose digits as floats
    if pa.types.is_floating(kind):
        return pd.Series(cells.to_numpy())
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        moments = pd.Series(cells.cast(pa.timestamp("us"), safe=False).to_numpy())
        return moments.dt.tz_localize("UTC").dt.tz_convert(kind.tz) if getattr(kind, "tz", None) else moments
    values = cells.to_pylist()
    if pa.types.is_nested(kind):
        values = [value and json.dumps(value, default=str, ensure_ascii=False) for value in values]
    return pd.Series(str_array(text_array(values)))
