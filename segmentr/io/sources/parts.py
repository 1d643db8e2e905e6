"""One file's or frame's table, before any cell is typed."""

from __future__ import annotations

import glob
import shutil
import tempfile
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from segmentr.io.receipt import Choice
from segmentr.io.values.text import literal
from segmentr.messages import Text

# Enough to find the columns and to propose their formats; every value is checked later.
HEAD_ROWS = 10_000
# Totals and remarks under a table take a few rows.
TAIL_ROWS = 20
TEXT = pa.large_string()


class Scratch:
    """A private folder, made on first use and removed with its owner."""

    @cached_property
    def folder(self) -> Path:
        folder = tempfile.mkdtemp(prefix="segmentr-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def new_file(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder)) / "table"


@dataclass(frozen=True)
class InPlace:
    """What a text file needs when it is scanned as it is, with its empty rows and its faults.

    `lines` takes row positions and a function that counts the rows. `tidied` gives a copy that has no fault.
    """

    lines: Callable[[NDArray[np.int64], Callable[[], int]], NDArray[np.int64]]
    tidied: Callable[[], Part]


@dataclass(frozen=True, eq=False, kw_only=True)
class Part:
    """A table whose columns are `c0`, `c1`, ... by position, under the names in `header`.

    `rows` is the whole table or, where `scan` gives the SQL that reads it from disk, only its first rows.
    """

    name: str
    header: Sequence[str]
    rows: pa.Table
    scan: str | None = None
    last_rows: pa.Table | None = None
    row_lines: NDArray[np.int64] | None = None
    ragged_lines: Sequence[int] = ()
    separator: str | None = None
    in_place: InPlace | None = None
    choices: tuple[Choice, ...] = ()
    notes: tuple[Text, ...] = ()
    #: The caller's ordered categories, by column position.
    levels: dict[int, list[str]] = field(default_factory=dict)

    @property
    def tail(self) -> pa.Table:
        return self.rows[-TAIL_ROWS:] if self.last_rows is None else self.last_rows

    def lines(self, positions: NDArray[np.int64], count: Callable[[], int]) -> NDArray[np.int64]:
        """The line of each row at `positions`; `count` counts the rows. A frame's rows count from 1."""
        if self.in_place:
            return self.in_place.lines(positions, count)
        return positions + 1 if self.row_lines is None else self.row_lines[positions]


def path_sql(path: Path) -> str:
    """`path` as a SQL string that names this one file, though DuckDB takes `*` and `[` for patterns."""
    return literal(glob.escape(str(path.resolve())))


def positional(columns: Sequence[Any]) -> pa.Table:
    return pa.table({f"c{position}": column for position, column in enumerate(columns)})


def column_of(values: Sequence[Any]) -> pa.Array:
    """Python values as one column: of their own type if they share one, else as text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {date, datetime}:
        values = [datetime.combine(each, time()) if type(each) is date else each for each in values]
    # Arrow would round long whole numbers beside fractions, and shift times to one zone.
    exact = len(kinds) == 1 or kinds in ({date, datetime}, {int, float})
    if exact and not any(issubclass(kind, datetime) and _zoned(values) for kind in kinds):
        try:
            column = pa.array(values, from_pandas=True)
            if not (pa.types.is_nested(column.type) or pa.types.is_time(column.type)):
                return column.cast(TEXT) if kinds == {str} else column
        except (pa.ArrowException, OverflowError):
            pass
    return pa.array([as_text(each) for each in values], TEXT)


def _zoned(values: Sequence[Any]) -> bool:
    return any(getattr(each, "tzinfo", None) for each in values)


def as_text(value: Any) -> str | None:
    """A typed value among text, written so that it has one reading."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        text = str(int(value)) if value.is_integer() and abs(value) < 2**53 else str(value)
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    return str(value)
