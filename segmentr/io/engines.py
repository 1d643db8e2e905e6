"""Spark DataFrames and Ibis tables, which stay in their engine while their columns are found and typed."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeAlias, Unpack

import narwhals as nw
import pyarrow as pa
import pyarrow.compute as pc

from segmentr.errors import InputError
from segmentr.io.cells import Cells, Where, open_cells
from segmentr.io.receipt import Choice
from segmentr.io.sources import ReadOptions
from segmentr.io.table import Table, read_table
from segmentr.io.values.text import NO_TEXT

Lazy: TypeAlias = nw.LazyFrame[Any]

# Enough rows to tell the columns apart by their contents.
_HEAD_ROWS = 200
# Text is typed by fetching its distinct values. Past this many, the engine should do the casting.
_MOST_SPELLINGS = 2_000_000
_TIME_OF_DAY = r"[ T]\d\d?:\d\d.*$"


def in_engine(source: object) -> bool:
    """Whether `source` is a Spark DataFrame or an Ibis table."""
    return in_spark(source) or type(source).__module__.startswith("ibis.")


def in_spark(source: object) -> bool:
    return type(source).__module__.startswith("pyspark.sql.")


class EngineTable:
    """A table in an engine. Its methods give expressions for `frame`, whose columns are c0, c1 and so on.

    Text that holds numbers or dates is typed here, one distinct value at a time and just as a file's is,
    and joined to `frame`. So take `frame` after the expressions.
    """

    def __init__(self, source: Any, where: Where | None = None, **reading: Unpack[ReadOptions]) -> None:
        self.native, self.where, self._reading = source, where, reading
        self.is_spark = in_spark(source)
        self.name = "Spark" if self.is_spark else "Ibis"
        # Plain names spare every later step the engines' rules for dots, spaces and case.
        cells = [f"c{at}" for at in range(len(source.columns))]
        renamed = (
            source.toDF(*cells)
            if self.is_spark
            else source.rename(dict(zip(cells, source.columns, strict=True)))
        )
        self.frame: Lazy = nw.from_native(renamed)
        self._kinds = self.frame.collect_schema()
        head = self.fetch(self.frame.head(_HEAD_ROWS))
        self.head: Cells = open_cells(head, where, **reading)
        self.columns = self.head.columns
        self.choices: tuple[Choice, ...] = ()

    def fetch(self, rows: Lazy) -> pa.Table:
        """Some `rows` of `frame`, under the columns' own names and with moments as the engine shows them."""
        native = rows.select(*self._kinds).to_native()
        if self.is_spark:
            zoned = (cell for cell, kind in native.dtypes if kind == "timestamp")
            native = native.withColumns({cell: native[cell].cast("timestamp_ntz") for cell in zoned})
        return nw.from_native(native).collect("pyarrow").to_native().rename_columns([*self.native.columns])

    def sample(self, rows: Lazy, share: float) -> Lazy:
        """About this `share` of `rows`, the same each time."""
        native = rows.to_native()
        return nw.from_native(
            native.sample(False, share, 0) if self.is_spark else native.sample(share, seed=0)
        )

    def upload(self, table: pa.Table) -> Lazy:
        """A small `table` of ours, in the engine."""
        if self.is_spark:
            return nw.from_native(self.native.sparkSession.createDataFrame(table))
        import ibis

        return nw.from_native(ibis.memtable(table))

    def text(self, column: str) -> nw.Expr:
        """`column` as written but for spaces at either end, and null where it is empty."""
        cell = self.head.cell(column)
        value = nw.col(cell)
        if self._kinds[cell].is_float():
            whole = nw.when(value.is_finite()).then(value).cast(nw.Int64)
            return (
                nw.when(whole == value)
                .then(whole.cast(nw.String))
                .otherwise(nw.when(value.is_finite()).then(value.cast(nw.String)))
            )
        trimmed = value.cast(nw.String).str.strip_chars()
        return nw.when(~trimmed.str.to_lowercase().is_in([*NO_TEXT, "none"])).then(trimmed)

    def ids(self, column: str) -> nw.Expr:
        self.head.id_sql(column)  # Refuses ids that have lost digits.
        return self.text(column)

    def numbers(self, column: str) -> nw.Expr:
        cell = self.head.cell(column)
        if self._kinds[cell] == nw.Float32:  # Through text, 12.1 is 12.1 and not 12.100000381.
            value = nw.col(cell).cast(nw.String).cast(nw.Float64)
        elif self._kinds[cell].is_numeric():
            value = nw.col(cell).cast(nw.Float64)
        else:
            return self._looked_up(column, self.text(column), lambda table: table.numbers(column))
        return nw.when(value.is_finite()).then(value)

    def days(self, column: str) -> nw.Expr:
        """`column` as days since 1970. A moment falls on the day that the engine's own session shows."""
        cell = self.head.cell(column)
        if self._kinds[cell] not in (nw.Date, nw.Datetime):

            def read(table: Table) -> pa.Array:
                return pa.array(table.dates(column)).cast(pa.date32(), safe=False).cast(pa.int32())

            return self._looked_up(column, self.text(column).str.replace_all(_TIME_OF_DAY, ""), read)
        # Engines share no function for the days between two dates, but all know the year and its day.
        past = nw.col(cell).dt.year().cast(nw.Int32) - 1
        since_year_one = past * 365 + past // 4 - past // 100 + past // 400 + nw.col(cell).dt.ordinal_day()
        return (since_year_one - 719_163).cast(nw.Int32)

    def joined(self, columns: Iterable[str]) -> nw.Expr:
        """One value that rows share if they agree in `columns`."""
        cells = (cell for cell in map(self.head.cell, columns) if not self._kinds[cell].is_nested())
        texts = (nw.col(cell).cast(nw.String).fill_null("") for cell in cells)
        return nw.concat_str(nw.lit(""), *texts, separator="\t")

    def matching(self) -> Lazy:
        """The rows of `frame` that pass `where=`."""
        return self.frame.filter(self.wanted) if self.where else self.frame

    @cached_property
    def wanted(self) -> nw.Expr:
        """Whether a row passes `where=`, as it would in a file."""
        passes = nw.lit(True)
        for name, values in (self.where or {}).items():
            column = self.head.resolve(name)
            key = self.text(column).fill_null("")
            spellings = self._spellings(column, key)
            matching = read_table(spellings, {column: values}).raw(column)
            passes &= key.is_in(pc.fill_null(matching, "").to_pylist())
        return passes

    def _spellings(self, column: str, key: nw.Expr) -> pa.Table:
        """The distinct values of `key`, under the name `column`."""
        distinct = self.frame.select(key=key).drop_nulls().group_by("key").agg(nw.len())
        found = distinct.head(_MOST_SPELLINGS + 1).collect("pyarrow").to_native()
        if len(found) > _MOST_SPELLINGS:
            raise InputError(
                f"Column {column!r} is text with more than {_MOST_SPELLINGS:,} different values. "
                "Cast or filter it in the engine first."
            )
        return found.select(["key"]).rename_columns([column])

    def _looked_up(self, column: str, key: nw.Expr, read: Callable[[Table], Any]) -> nw.Expr:
        spellings = self._spellings(column, key)
        if not len(spellings):
            return nw.lit(None, nw.Float64)
        table = read_table(spellings, **self._reading)
        values = pa.array(read(table), from_pandas=True)
        self.choices += table.receipt.choices
        name = f"typed{len(self.frame.columns)}"
        lookup = self.upload(pa.table({"key": table.raw(column).cast(pa.string()), name: values}))
        self.frame = self.frame.with_columns(key=key).join(lookup, on="key", how="left").drop("key")
        return nw.col(name)
