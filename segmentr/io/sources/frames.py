"""Sources whose columns already have names and types: frames, Parquet and JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from segmentr.errors import InputError
from segmentr.io.receipt import FRAME_NAME
from segmentr.io.sources.decoding import TextFile
from segmentr.io.sources.options import Source, check_width
from segmentr.io.sources.parts import HEAD_ROWS, TEXT, Part, column_of, path_sql, positional
from segmentr.io.values.text import is_date, literal


def open_frame(frame: Source) -> Part:
    """A pandas frame, or anything that Arrow can take: Polars, DuckDB, a dict of columns."""
    if isinstance(frame, pd.DataFrame):
        frame = with_named_index(frame)
        check_width(frame.shape[1], FRAME_NAME)
        columns = [_from_pandas(column) for _, column in frame.items()]
        return _typed_part(FRAME_NAME, [str(name) for name in frame.columns], columns)
    # Spark's frames and Polars' lazy ones must be asked for their rows.
    if hasattr(frame, "toArrow"):
        frame = frame.toArrow()
    elif hasattr(frame, "collect_schema") and hasattr(frame, "collect"):
        frame = frame.collect()
    try:
        table = pa.table(frame)
    except (TypeError, ValueError, pa.ArrowException):
        raise InputError(
            f"A table must be a path or a pandas, Polars, Arrow or DuckDB frame, not {type(frame).__name__}."
        ) from None
    check_width(table.num_columns, FRAME_NAME)
    return _typed_part(FRAME_NAME, table.column_names, table.columns)


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """`frame` with each named index level as a column too: that is where results keep their ids."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def _from_pandas(column: pd.Series) -> pa.Array | pa.ChunkedArray:
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        codes = pa.array(column.cat.codes.to_numpy(), mask=column.isna().to_numpy())
        return pa.DictionaryArray.from_arrays(
            codes, [str(each) for each in column.cat.categories], ordered=True
        )
    if isinstance(column.dtype, pd.PeriodDtype):
        return pa.array(column.dt.to_timestamp())
    if column.dtype != object:
        try:
            return pa.array(column, from_pandas=True)
        except (TypeError, pa.ArrowException):
            pass
    return column_of(column.astype(object).where(column.notna(), None).tolist())


def _typed_part(name: str, header: Sequence[str], columns: Sequence[Any], **fields: Any) -> Part:
    levels = {
        position: _levels(column)
        for position, column in enumerate(columns)
        if pa.types.is_dictionary(column.type) and column.type.ordered
    }
    return Part(
        name=name, header=header, rows=positional([_plain(each) for each in columns]), levels=levels, **fields
    )


def _levels(column: pa.Array | pa.ChunkedArray) -> list[str]:
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    return list(dict.fromkeys(str(level) for chunk in chunks for level in chunk.dictionary.to_pylist()))


def _is_plain(kind: pa.DataType) -> bool:
    numeric = pa.types.is_integer(kind) or pa.types.is_decimal(kind) or kind in (pa.float32(), pa.float64())
    return (
        numeric
        or pa.types.is_boolean(kind)
        or kind == TEXT
        or (is_date(kind) and not getattr(kind, "tz", None))
    )


def _plain(column: Any) -> Any:
    """`column` as text, numbers, booleans or local times, which are all that later steps know."""
    kind = column.type
    if _is_plain(kind):
        return column
    if pa.types.is_dictionary(kind):
        values = TEXT if pa.types.is_string_view(kind.value_type) else kind.value_type
        return _plain(column.cast(pa.dictionary(kind.index_type, values)).cast(values))
    if pa.types.is_timestamp(kind):
        return pa.array(column.to_pandas().dt.tz_localize(None))
    if pa.types.is_duration(kind):
        return pc.divide(column.cast(pa.duration("s"), safe=False).cast(pa.int64()), 86400.0)
    if pa.types.is_floating(kind):
        return column.cast(pa.float64())
    if pa.types.is_string(kind) or pa.types.is_string_view(kind) or pa.types.is_null(kind):
        return column.cast(TEXT)
    return pa.array([None if each is None else str(each) for each in column.to_pylist()], TEXT)


def open_parquet(path: Path, name: str) -> Part:
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            schema = file.schema_arrow
            check_width(len(schema), name)
            small = file.metadata.num_rows <= HEAD_ROWS
            head = file.read() if small else next(file.iter_batches(HEAD_ROWS))
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{name} is not a whole Parquet file ({error}). Export or download it again."
        ) from None
    header = [each for each in schema.names if each != "__index_level_0__"]
    columns = [head.column(each) for each in header]
    if small:
        return _typed_part(name, header, columns)
    cells = ", ".join(f"{_parquet_cell(schema, each)} AS c{at}" for at, each in enumerate(header))
    scan = f"(SELECT {cells} FROM read_parquet({path_sql(path)}, hive_partitioning = false))"
    part = _typed_part(name, header, columns, scan=scan)
    return replace(part, last_rows=part.rows[:0])


def _parquet_cell(schema: pa.Schema, name: str) -> str:
    """SQL that gives a Parquet column the type that `_plain` gives its first rows."""
    cell, kind = f"#{schema.get_field_index(name) + 1}", schema.field(name).type
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if zone := getattr(kind, "tz", None):
        if zone == "UTC":
            return f"make_timestamp(epoch_us({cell}))"
        if zone[0] in "+-":
            return f"make_timestamp(epoch_us({cell})) + {literal(zone.lstrip('+'))}::INTERVAL"
        return f"timezone({literal(zone)}, {cell})"
    if pa.types.is_duration(kind):
        return f"{cell} / {pd.Timedelta(days=1) // pd.Timedelta(1, kind.unit)}"
    return cell if _is_plain(kind) or pa.types.is_floating(kind) else f"{cell}::VARCHAR"


def open_json(file: TextFile) -> Part:
    """One object on each line, or one list of them. Inner objects give columns such as `customer.id`."""
    records, lines, line = [], [], 1
    with file.open() as stream:
        try:
            if stream.read(100).lstrip().startswith("["):
                stream.seek(0)
                records = json.load(stream)
                lines = list(range(1, len(records) + 1))
            else:
                stream.seek(0)
                for line, text in enumerate(stream, 1):
                    if not text.isspace():
                        records.append(json.loads(text))
                        lines.append(line)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(
                f"Line {line:,} of {file.name} is not a whole JSON object ({error}). The file must have one "
                "object on each line, or one list of objects. If it was cut off, export it again."
            ) from None
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"{file.name} is not a table: each of its rows must be a JSON object.")
    columns = _json_columns(records, file.name)
    return _typed_part(file.name, list(columns), list(columns.values()), row_lines=np.array(lines, np.int64))


def _json_columns(records: Sequence[dict[str, Any]], name: str, prefix: str = "") -> dict[str, pa.Array]:
    keys = dict.fromkeys(chain.from_iterable(records))
    check_width(len(keys), name)
    columns: dict[str, pa.Array] = {}
    for key in keys:
        values = [record.get(key) for record in records]
        if set(map(type, values)) - {type(None)} == {dict}:
            columns |= _json_columns([each or {} for each in values], name, f"{prefix}{key}.")
        else:
            columns[prefix + key] = column_of(values)
    return columns
