"""Any source as one lazy SQL view of untyped cells, with the expressions that type them.

Nothing here reads more than a source's first and last rows until a query is run.
"""

from __future__ import annotations

import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, Unpack

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from segmentr.errors import InputError
from segmentr.io import columns as roles
from segmentr.io.columns import Role
from segmentr.io.formats import Formats, Typing
from segmentr.io.receipt import Receipt
from segmentr.io.sources.files import find_files, is_path, open_file
from segmentr.io.sources.frames import open_frame
from segmentr.io.sources.options import ReadOptions, Source, check_options
from segmentr.io.sources.parts import Scratch
from segmentr.io.sources.stacking import Stack
from segmentr.io.values import text
from segmentr.messages import msg

#: For each column, the value or values that a row must have.
Where: TypeAlias = Mapping[str, Any]
Outcome = TypeVar("Outcome")

WHERE_REASON = msg("outside the chosen filter")
_RAGGED_REASON = msg("cells do not line up with the columns")


def open_cells(source: Source, where: Where | None = None, **reading: Unpack[ReadOptions]) -> Cells:
    """Open a path, a glob or a frame."""
    check_options(reading)
    scratch = Scratch()
    if not is_path(source):
        return Cells(Stack([open_frame(source)]), (), where, reading, scratch)
    paths = find_files(source)
    return Cells(Stack([open_file(path, reading, scratch) for path in paths]), paths, where, reading, scratch)


class Cells:
    """The view `cells`, which holds every row of a source in order, and how to read its columns.

    Attributes
    ----------
    sample : pyarrow.Table
        The first rows, under the columns' names.
    filler, wanted : str
        SQL conditions: the row is empty, a total or a repeated header; the row passes `where=`.
    """

    def __init__(
        self,
        stack: Stack,
        paths: tuple[Path, ...],
        where: Where | None,
        options: ReadOptions,
        scratch: Scratch,
    ) -> None:
        self.stack, self.paths, self.where, self._scratch = stack, paths, where, scratch
        self.name, self.columns, self.sample = stack.name, stack.columns, stack.sample
        self._positions = {column: position for position, column in enumerate(self.columns)}
        if not len(self.sample):
            raise self.no_rows()
        self.filler = stack.filler
        self.wanted = self._where_sql(where)
        # A strong reference would keep the database and the scratch folder until the next garbage collection.
        self.formats = Formats(
            self.sample, options, stack.semicolons, partial(Cells._tally, weakref.proxy(self))
        )

    def resolve(self, name: object, option: str | None = None) -> str:
        """The column that the user means by `name`."""
        return roles.resolve(name, self.columns, option)

    def find(self, role: Role, given: object = None, required: bool = True) -> str | None:
        """The column `given`, else the one that fits `role` best."""
        return roles.find(role, self.sample, given, required)

    def candidates(self, role: Role) -> list[str]:
        """Every column that fits `role`, best first."""
        return [column for group in roles.ranked(role, self.sample) for column in group]

    def cell(self, column: str) -> str:
        """The name of `column` in the view."""
        return f"c{self._positions[column]}"

    def text_sql(self, column: str) -> str:
        return text.text_sql(self.cell(column), self.sample[column].type)

    def key_sql(self, column: str) -> str:
        """`column` without regard to case, spacing or character width."""
        return text.key_sql(self.text_sql(column))

    def id_sql(self, column: str) -> str:
        """`column` as written, or NULL where it has no id. Ids that have lost digits are refused."""
        text.refuse_rounded_ids(column, self.sample[column])
        return text.id_sql(self.cell(column), self.sample[column].type)

    def numbers(self, column: str, thorough: bool = False) -> Typing:
        """How to read `column` as numbers: as its first rows suggest or, if `thorough`, as all rows do."""
        return self.formats.numbers(column, self.cell(column), thorough)

    def dates(self, column: str, thorough: bool = False) -> Typing:
        """How to read `column` as dates: as its first rows suggest or, if `thorough`, as all rows do."""
        return self.formats.dates(column, self.cell(column), thorough)

    @cached_property
    def connection(self) -> duckdb.DuckDBPyConnection:
        """A private database, which spills to disk and downloads nothing."""
        connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "python_enable_replacements": False,
                "temp_directory": str(self._scratch.folder / "spill"),
            }
        )
        connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        self.stack.show(connection)
        return connection

    def run(self, work: Callable[[duckdb.DuckDBPyConnection], Outcome]) -> Outcome:
        """The outcome of `work`, which must fetch its result, and is repeated if a file needs tidying."""
        try:
            return work(self.connection)
        except duckdb.Error as error:
            # DuckDB has no class for its readers' errors, but each names its reader.
            if not any(word in str(error).lower() for word in ("csv ", "parquet ", "tprotocol", "snappy")):
                raise
            tidied = [part.in_place.tidied() if part.in_place else part for part in self.stack.parts]
            if tidied == self.stack.parts:
                cause = str(error).splitlines()[0]
                raise InputError(f"{self.name} is damaged ({cause}). Export or download it again.") from None
        self.stack = Stack(tidied)
        self.stack.show(self.connection)
        return self.run(work)

    def load(self) -> pa.Table:
        """Every row of the view. It is read once: later queries use this copy."""
        if self.stack.whole is None:
            rows = self.run(lambda connection: connection.sql("FROM cells").to_arrow_table())
            self.stack.whole = rows
            self.stack.show(self.connection)
        return self.stack.whole

    def evaluate(self, select: str, **columns: pa.Array | pa.ChunkedArray) -> pa.Table:
        """The expressions in `select` for each row of `columns`."""
        self.connection.register("given", pa.table(columns))
        return self.connection.sql(f"SELECT {select} FROM given").to_arrow_table()

    def lines(self, positions: ArrayLike) -> NDArray[np.int64]:
        """The line, in its own file, of each row at `positions` in the view."""

        def count(rows: str) -> int:
            [(found,)] = self.run(
                lambda connection: connection.sql(f"SELECT count(*) FROM {rows}").fetchall()
            )
            return found

        return self.stack.lines(np.asarray(positions, np.int64), count)

    def receipt(self, rows: int, amount: float | None = None) -> Receipt:
        """The receipt of a source with `rows` that are not filler. Ask for it after they have been read."""
        ragged = [line for part in self.stack.parts for line in part.ragged_lines]
        receipt = Receipt(
            self.stack.title, rows + len(ragged), amount, (), self.stack.choices, self.stack.notes
        )
        return receipt.setting_aside("ragged", _RAGGED_REASON, len(ragged), lines=ragged)

    def no_rows(self) -> InputError:
        return InputError(
            f"{self.name} has column names but no rows of data. Check the filters of the export."
        )

    def no_match(self) -> InputError:
        """The refusal of a `where=` that keeps no row."""
        seen = []
        for name in self.where or {}:
            column = self.resolve(name)
            common = Counter(self.sample[column].drop_null().to_pylist()).most_common(6)
            seen.append(
                f"Column {column!r} has {', '.join(repr(str(value)) for value, _ in common) or 'no values'}."
            )
        return InputError(f"No row matches where={self.where!r}. {' '.join(seen)}")

    def _where_sql(self, where: Where | None) -> str:
        if where is not None and not isinstance(where, Mapping):
            raise InputError(f"where= must map columns to values, as in {{'status': 'paid'}}, not {where!r}.")
        conditions = []
        for name, wanted in (where or {}).items():
            column = self.resolve(name, "where")
            many = isinstance(wanted, Iterable) and not isinstance(wanted, str)
            tests = [self._equals(column, value) for value in (wanted if many else [wanted])]
            conditions.append(f"coalesce({' OR '.join(tests) or 'false'}, false)")
        return f"({' AND '.join(conditions) or 'true'})"

    def _equals(self, column: str, value: object) -> str:
        if value is None or value == "":
            return f"coalesce({self.text_sql(column)}, '') = ''"
        if isinstance(value, Real) and not isinstance(value, bool):
            number = f"TRY_CAST(replace({self.text_sql(column)}, ',', '.') AS DECIMAL(38, 10))"
            return f"{number} = TRY_CAST('{value}' AS DECIMAL(38, 10))"
        wanted = str(value).strip().removesuffix(" 00:00:00")
        return f"{self.key_sql(column)} = {text.key_sql(f'({text.literal(wanted)})')}"

    def _tally(self, column: str, thorough: bool) -> Callable[[str], list[tuple[Any, ...]]]:
        """Count the values of `column`, in the wanted rows or the sample; give the means to query them."""
        if thorough:
            cell, rows = self.cell(column), f"cells WHERE {self.wanted} AND NOT {self.filler}"
        else:
            cell, rows = "cell", "given"
            self.connection.register("given", pa.table({"cell": self.sample[column]}))
        kind = self.sample[column].type
        statement = f"""CREATE OR REPLACE TEMP TABLE tally AS SELECT {text.text_sql("cell", kind)} AS v, n
            FROM (SELECT {cell} AS cell, count(*) AS n FROM {rows} GROUP BY 1)
            WHERE NOT {text.blank_sql("cell", kind)}"""
        self.run(lambda connection: connection.execute(statement))
        return lambda query: self.connection.execute(query).fetchall()
