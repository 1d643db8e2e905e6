"""One or more parts, such as monthly files, as one table with clean column names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from segmentr.errors import InputError
from segmentr.io.sources.layout import find_filler
from segmentr.io.sources.parts import HEAD_ROWS, TEXT, Part
from segmentr.io.values.text import is_date, is_text, text_sql, words


class Stack:
    """Parts matched by column name. `whole` is every row, once they are in memory."""

    def __init__(self, parts: Sequence[Part]) -> None:
        # A month with no orders is no fault.
        self.parts = [part for part in parts if len(part.rows) or part.ragged_lines] or list(parts[:1])
        named = [_named_columns(part) for part in self.parts]
        self.columns, self.first_positions = list(named[0]), list(named[0].values())
        self._sources = [self._matched(part, names) for part, names in zip(self.parts, named, strict=True)]
        heads = [part.rows.select(cells) for part, cells in zip(self.parts, self._sources, strict=True)]
        self._kinds = [_shared_type([head[at] for head in heads]) for at in range(len(self.columns))]
        share = -(-HEAD_ROWS // len(heads))
        schema = pa.schema(zip(self.columns, self._kinds, strict=True))
        self.sample = pa.concat_tables(
            head[:share].rename_columns(self.columns).cast(schema, safe=False) for head in heads
        )
        self.whole = None
        if len(heads) == 1 and self.parts[0].scan is None:
            self.whole = heads[0].rename_columns([f"c{at}" for at in range(len(self.columns))])

        first = self.parts[0]
        self.name = first.name if len(parts) == 1 else f"{first.name} and the other files"
        self.title = first.name if len(parts) == 1 else f"{parts[0].name} … {parts[-1].name} ({len(parts)})"
        self.semicolons = first.separator == ";"
        self.levels = {name: first.levels[at] for name, at in named[0].items() if at in first.levels}
        self.choices = tuple({str(vars(each)): each for part in self.parts for each in part.choices}.values())
        fillers = [find_filler(head, part) for head, part in zip(self._sources, self.parts, strict=True)]
        notes = [note for part in self.parts for note in part.notes]
        notes += [note for filler in fillers for note in filler.notes]
        self.notes = tuple({str(note): note for note in notes}.values())
        conditions = dict.fromkeys(condition for filler in fillers for condition in filler.conditions)
        self.filler = f"coalesce({' OR '.join(conditions)}, false)" if conditions else "false"

    def show(self, connection: duckdb.DuckDBPyConnection) -> None:
        """Make the view `cells` of all the parts, or make it anew."""
        if self.whole is not None:
            connection.register("whole", self.whole)
            connection.execute("CREATE OR REPLACE TEMP VIEW cells AS FROM whole")
            return
        selects = []
        for number, (part, sources) in enumerate(zip(self.parts, self._sources, strict=True)):
            if part.scan is None:
                connection.register(f"part{number}", part.rows)
            cells = (
                f"{_converted(f'c{source}', part.rows[source].type, kind)} AS c{at}"
                for at, (source, kind) in enumerate(zip(sources, self._kinds, strict=True))
            )
            selects.append(f"SELECT {', '.join(cells)} FROM {part.scan or f'part{number}'}")
        connection.execute(f"CREATE OR REPLACE TEMP VIEW cells AS {' UNION ALL '.join(selects)}")

    def lines(self, positions: NDArray[np.int64], count_rows: Callable[[str], int]) -> NDArray[np.int64]:
        """The line, in its own file, of each row at `positions`."""
        lines, start = np.zeros(len(positions), np.int64), 0
        for part in self.parts:

            def size(part: Part = part) -> int:
                if self.whole is not None and len(self.parts) == 1:
                    return len(self.whole)
                return len(part.rows) if part.scan is None else count_rows(part.scan)

            stop = np.inf if part is self.parts[-1] else start + size()
            inside = (positions >= start) & (positions < stop)
            if inside.any():
                lines[inside] = part.lines(positions[inside] - start, size)
            if stop > positions.max(initial=0):
                break
            start = int(stop)
        return lines

    def _matched(self, part: Part, names: dict[str, int]) -> list[int]:
        """Where `part` has each of the first part's columns."""
        if list(names) == self.columns:
            return list(names.values())
        own, wanted = ({"".join(words(name)): name for name in each} for each in (names, self.columns))
        if own.keys() != wanted.keys() or len(wanted) < len(self.columns):
            odd = ", ".join(repr((own | wanted)[key]) for key in sorted(own.keys() ^ wanted.keys())[:8])
            raise InputError(
                f"{self.parts[0].name} and {part.name} do not have the same columns: only one has {odd}. "
                "Narrow the pattern, or give the files the same columns."
            )
        return [names[own[key]] for key in wanted]


def _named_columns(part: Part) -> dict[str, int]:
    """A distinct name for each column, with its position. Columns with no name and no value are dropped."""
    named: dict[str, int] = {}
    taken = set()
    for at, written in enumerate(part.header):
        name = " ".join(written.replace("\ufeff", "").split())
        if not name and part.rows[at].null_count == len(part.rows) and any(part.header):
            continue
        name = name or f"column_{at + 1}"
        if name in taken:
            name = next(each for copy in count(2) if (each := f"{name} ({copy})") not in taken)
        taken.add(name)
        named[name] = at
    return named


def _shared_type(columns: Sequence[pa.ChunkedArray]) -> pa.DataType:
    kinds = {column.type for column in columns}
    if len(kinds) == 1:
        return kinds.pop()
    if all(map(is_date, kinds)):
        return pa.timestamp("us")
    if all(map(pa.types.is_integer, kinds)):
        return pa.int64()
    numeric = all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds)
    return pa.float64() if numeric else TEXT


def _converted(cell: str, kind: pa.DataType, shared: pa.DataType) -> str:
    # The union widens numbers and dates by itself.
    return text_sql(cell, kind) if is_text(shared) and not is_text(kind) else cell
