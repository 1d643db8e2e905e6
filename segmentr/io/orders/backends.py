"""Where a log's lines are kept and queried: in the embedded DuckDB, or in the user's own engine.

Both give the same typed lines, and nothing after this step knows which it has:

line         the row's position in the source
wanted       whether it passes `where=`
customer     text, or null
order        the same for the lines of one order id or, without one, of one customer and day
day          days since 1970, or null
amount       a float, or null
details      the same for rows that agree in all their other cells
and, where the log has them: refund, cancelled, currency, status0, status1 and so on.
"""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from itertools import count

import duckdb
import narwhals as nw
import numpy as np
import pyarrow as pa

from segmentr.errors import InputError
from segmentr.io.cells import Cells
from segmentr.io.engines import EngineTable, Lazy
from segmentr.io.formats import Typing
from segmentr.io.orders.columns import OrderColumns
from segmentr.io.orders.figures import Lines
from segmentr.io.receipt import EXAMPLE_LINES, Receipt
from segmentr.io.values.text import blank_sql
from segmentr.messages import msg

# Past this, DuckDB spills to disk. Ten million lines fit, and a hundred million stay well under 4 GB.
_MEMORY = "1400MB"
# The habits of an export are judged from all its orders up to this many lines, and then from a part.
_STUDIED_WHOLE, _STUDIED_PART = 1_000_000, 50_000
# Finding the one-line orders takes a sort in memory, which pays in this range if few orders have more lines.
_SORTED_LINES = range(1_000_000, 25_000_000)
_FEW_LONGER_ORDERS = 0.1
# The lower bits of a row's faults are its unreadable cells.
_UNWANTED, _FILLER = "32::TINYINT", "64::TINYINT"
_TEXTS = ("currency", "status")
_NUMBERS = ("amount", "quantity", "price", "refund")


class Backend(ABC):
    """An opened log. `cells` has its column names and first rows."""

    cells: Cells

    @abstractmethod
    def lines(self, columns: OrderColumns) -> Lazy:
        """The typed lines."""

    @abstractmethod
    def receipt(self, rows: int, amount: float) -> Receipt:
        """The receipt of so many typed lines, with the formats that they were read in."""

    @abstractmethod
    def upload(self, table: pa.Table) -> Lazy:
        """`table`, where it can be joined to the lines."""

    def keep(self, frame: Lazy) -> Lazy:
        """`frame`, which is dear to compute and will be queried again."""
        return frame

    def examples(self, lines: Lazy) -> list[int]:
        """The first few line numbers of `lines` in their source, if it has any."""
        return []

    def studied(self, lines: Lazy) -> tuple[Lazy, int]:
        """The lines of one order in n, and n."""
        return lines, 1

    def apart(self, lines: Lazy) -> Lines:
        """`lines`, with those that are a whole order told from the rest if that saves time."""
        return Lines(lines)


class Embedded(Backend):
    """A file or a frame, scanned once into a table that spills to disk when it outgrows memory."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self._typings: dict[str, Typing] = {}
        self._names = (f"kept{number}" for number in count())
        self._rows = 0

    def lines(self, columns: OrderColumns) -> Lazy:
        cells, named = self.cells, columns.named()
        self._limit_resources()
        readers = {part: cells.numbers for part in _NUMBERS if part in named} | {"date": cells.dates}
        self._typings = {part: read(named[part]) for part, read in readers.items()}
        if failed := self._scan(columns):
            decided = self._typings | {part: readers[part](named[part], thorough=True) for part in failed}
            changed = any(decided[part].sql != self._typings[part].sql for part in failed)
            self._typings = decided
            if changed:
                self._scan(columns)
        select = (
            f"SELECT rowid AS line, faults < {_UNWANTED} AS wanted, * FROM lines WHERE faults < {_FILLER}"
        )
        lines = nw.from_native(cells.connection.sql(select))
        return lines if "details" in lines.columns else lines.with_columns(details=nw.lit(0))

    def receipt(self, rows: int, amount: float) -> Receipt:
        formats = (choice for typing in self._typings.values() for choice in typing.choices)
        return self.cells.receipt(rows, amount).choosing(*formats)

    def upload(self, table: pa.Table) -> Lazy:
        return nw.from_native(self.cells.connection.from_arrow(table))

    def keep(self, frame: Lazy) -> Lazy:
        frame.to_native().create(name := next(self._names))
        return nw.from_native(self.cells.connection.table(name))

    def examples(self, lines: Lazy) -> list[int]:
        first = lines.select("line").sort("line").head(EXAMPLE_LINES).collect("pyarrow")
        return self.cells.lines(first["line"].to_numpy()).tolist()

    def studied(self, lines: Lazy) -> tuple[Lazy, int]:
        if self._rows <= _STUDIED_WHOLE:
            return lines, 1
        step = 1 << (self._rows // _STUDIED_PART).bit_length() - 1
        return nw.from_native(lines.to_native().filter(f'"order" & {step - 1} = 0')), step

    def apart(self, lines: Lazy) -> Lines:
        if self._rows not in _SORTED_LINES:
            return Lines(lines)
        some = _order_keys(self.studied(lines)[0])
        if len(_repeated(some)) > _FEW_LONGER_ORDERS * len(some):
            return Lines(lines)
        longer = self.upload(pa.table({"order": _repeated(_order_keys(lines))}))
        return Lines(lines.join(longer, on="order", how="semi"), lines.join(longer, on="order", how="anti"))

    def _limit_resources(self) -> None:
        settings = {"memory_limit": ("SEGMENTR_MEMORY", _MEMORY), "threads": ("SEGMENTR_THREADS", "")}
        for setting, (variable, default) in settings.items():
            if value := os.environ.get(variable, default):
                try:
                    self.cells.connection.execute(f"SET {setting} = ?", [value])
                except duckdb.Error as error:
                    raise InputError(f"{variable}={value} cannot be used: {error}") from None

    def _scan(self, columns: OrderColumns) -> list[str]:
        """Fill the table `lines` in the source's order, and give the parts that had an unreadable cell."""
        cells, typings, named = self.cells, self._typings, columns.named()
        typed = {part: typing.day_sql or typing.sql for part, typing in typings.items()}
        typed |= {part: cells.id_sql(named[part]) for part in ("customer", "order") if part in named}
        by_day = "hash(customer, date)"
        stored = {
            "customer": "customer",
            "order": f'if("order" IS NULL, {by_day}, hash("order"))' if columns.order else by_day,
            "day": "(date - DATE '1970-01-01')::INTEGER",
            "amount": "amount" if columns.amount else "quantity * price",
            **{part: cells.id_sql(column) for part, column in named.items() if part.startswith(_TEXTS)},
        }
        if columns.refund:
            stored["refund"] = "refund"
        if columns.cancelled:
            stored["cancelled"] = (
                f"NOT {blank_sql(cells.cell(columns.cancelled), cells.sample[columns.cancelled].type)}"
            )
        # Every stored column costs time, so a row's faults share one byte, and a bare log has no details.
        details = [cells.cell(column) for column in columns.details(cells.sample)]
        if details:
            stored["details"] = f"hash({', '.join(details)})"
        read = " AND ".join(f"{part} IS NOT NULL" for part in typings)
        unread = " + ".join(
            f"if({part} IS NULL AND NOT {typing.blank}, {1 << bit}, 0)"
            for bit, (part, typing) in enumerate(typings.items())
        )
        stored[
            "faults"
        ] = f"""CASE WHEN {cells.filler} THEN {_FILLER} WHEN NOT {cells.wanted} THEN {_UNWANTED}
            WHEN {read} THEN 0::TINYINT ELSE ({unread})::TINYINT END"""
        statement = f"""CREATE OR REPLACE TABLE lines AS
            SELECT {_aliased(stored)} FROM (SELECT *, {_aliased(typed)} FROM cells)"""
        self._rows = cells.run(lambda connection: connection.execute(statement).fetchall())[0][0]
        check = f"SELECT DISTINCT faults FROM lines WHERE faults > 0 AND faults < {_UNWANTED}"
        faults = [each for (each,) in cells.connection.execute(check).fetchall()]
        return [part for bit, part in enumerate(typings) if any(each >> bit & 1 for each in faults)]


def _aliased(expressions: dict[str, str]) -> str:
    return ", ".join(f'{sql} AS "{name}"' for name, sql in expressions.items())


def _order_keys(lines: Lazy) -> np.ndarray:
    return lines.to_native().select('"order"').fetchnumpy()["order"]


def _repeated(keys: np.ndarray) -> np.ndarray:
    """Each key that has been seen before."""
    keys.sort()
    return keys[1:][keys[1:] == keys[:-1]]


class Remote(Backend):
    """A Spark DataFrame or an Ibis table. Its rows have no line numbers, and never leave the engine."""

    def __init__(self, table: EngineTable) -> None:
        self.table, self.cells = table, table.head

    def lines(self, columns: OrderColumns) -> Lazy:
        table, named = self.table, columns.named()
        numbers = {part: table.numbers(named[part]) for part in _NUMBERS if part in named}
        typed = {part: table.text(column) for part, column in named.items() if part.startswith(_TEXTS)}
        typed |= {
            "wanted": table.wanted,
            "customer": table.ids(columns.customer),
            "order": table.ids(columns.order) if columns.order else nw.lit(None, nw.String),
            "day": table.days(columns.date).cast(nw.Int32),
            "amount": numbers["amount"] if columns.amount else numbers["quantity"] * numbers["price"],
            "details": table.joined(columns.details(self.cells.sample)),
        }
        if columns.refund:
            typed["refund"] = numbers["refund"]
        if columns.cancelled:
            typed["cancelled"] = ~table.text(columns.cancelled).is_null()
        by_day = nw.concat_str(nw.lit("day"), nw.col("day").cast(nw.String), "customer", separator="\t")
        return table.frame.select(**typed).with_columns(order=nw.coalesce("order", by_day), line=nw.lit(0))

    def receipt(self, rows: int, amount: float) -> Receipt:
        note = msg("The lines were added up where they are stored, and only totals were fetched.")
        return Receipt(self.table.name, rows, amount, choices=self.table.choices, notes=(note,))

    def upload(self, table: pa.Table) -> Lazy:
        return self.table.upload(table)
