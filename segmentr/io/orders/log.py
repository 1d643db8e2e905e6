"""Reading an order log, and asking it for each customer's figures as of any day."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import Unpack

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from segmentr.errors import InputError
from segmentr.io.cells import Cells, Where, open_cells
from segmentr.io.engines import EngineTable, Lazy, in_engine
from segmentr.io.orders import figures
from segmentr.io.orders.backends import Backend, Embedded, Remote
from segmentr.io.orders.columns import OrderColumns, find_columns
from segmentr.io.orders.dates import Day, day_date, day_number, parse_day
from segmentr.io.orders.history import CustomerDays, DayBlocks
from segmentr.io.orders.repeats import net_amounts
from segmentr.io.orders.screening import Screened, screen
from segmentr.io.receipt import Receipt
from segmentr.io.sources import ReadOptions, Source
from segmentr.messages import msg

_SECONDS_A_DAY = 86_400
# Working on this many purchases takes about a gigabyte. A longer log is taken in blocks of customers.
_BLOCK_PURCHASES = 12_000_000


def open_log(
    source: Source, where: Where | None = None, **reading: Unpack[ReadOptions]
) -> Cells | EngineTable:
    """Open a source, reading only its first rows. `read_orders` takes the result in the source's place."""
    return (EngineTable if in_engine(source) else open_cells)(source, where, **reading)


def read_orders(
    source: Source | Cells | EngineTable,
    *,
    customer: str | None = None,
    date: str | None = None,
    amount: str | None = None,
    quantity: str | None = None,
    price: str | None = None,
    order: str | None = None,
    order_totals: bool | None = None,
    as_of: Day | None = None,
    where: Where | None = None,
    like: OrderColumns | None = None,
    **reading: Unpack[ReadOptions],
) -> OrderLog:
    """Read a log of orders or order lines.

    Parameters
    ----------
    source : path, glob, frame, Spark DataFrame or Ibis table
    customer, date, amount, quantity, price, order : str, optional
        Column names. Each is found from names and contents if it is not given.
    order_totals : bool, optional
        Whether the amount is the order's total, repeated on each of its lines. By default the data decides.
    as_of : str or date, optional
        The last day that counts. By default, the log's own last day.
    where : mapping, optional
        The value or values that a row must have in each column named.
    like : OrderColumns, optional
        How an earlier log of the same business was read. This one is read likewise where it can be.
    **reading
        sheet, encoding, separator, decimal, date_order and header.
    """
    if order_totals not in (None, True, False):
        raise InputError(f"order_totals= must be True, False or None, not {order_totals!r}.")
    last_day = None if as_of is None else day_number(parse_day(as_of, "as_of"))
    opened = source if isinstance(source, Cells | EngineTable) else open_log(source, where, **reading)
    backend = Embedded(opened) if isinstance(opened, Cells) else Remote(opened)
    given = {"customer": customer, "date": date, "order": order}
    given |= {"amount": amount, "quantity": quantity, "price": price}
    columns, choices = find_columns(backend.cells, given, like)
    if order_totals is None and like is not None and like.order_totals and like.amount == columns.amount:
        order_totals = True
    screened = screen(backend, backend.lines(columns), columns, last_day)
    screened = replace(screened, receipt=screened.receipt.choosing(*choices))
    return OrderLog(backend, net_amounts(backend, screened, order_totals))


class OrderLog:
    """The lines of a log that count.

    An order is a customer's lines with one order id or, without one, on one day. A purchase is an order with
    a positive total, and is dated by its first positive line. Money is net of refunds, each on its own day.
    """

    def __init__(self, backend: Backend, screened: Screened) -> None:
        self._backend, self._screened = backend, screened
        self._lines = backend.apart(screened.lines)
        self._latest: dict[int | None, pa.Table] = {}
        self._only_credited = pa.chunked_array([], pa.string())
        self.columns, self.paths = screened.columns, backend.cells.paths
        self.first_day, self.as_of = day_date(screened.first_day), day_date(screened.as_of)
        self.in_engine = isinstance(backend, Remote)

    def customers(self, as_of: date | None = None, window_days: int | None = None) -> pd.DataFrame:
        """Each customer with a purchase up to `as_of`, sorted by id. No later line has any effect.

        `frequency` and `monetary` cover the `window_days` that end on `as_of`. `recency` (in days),
        `purchases`, `first_purchase`, `last_purchase` and `earlier_purchase` (the last one at least
        `COMEBACK_DAYS` before `as_of`) cover all history.
        """
        day = self._screened.as_of if as_of is None else day_number(parse_day(as_of, "as_of"))
        window = self._window(day, window_days)
        if day == self._screened.as_of and not (self._latest and self._can_rewind(fetch=False)):
            table = self._at_the_end(window)
        elif self._can_rewind(fetch=True):
            table = self.days().rewound(self._ids, day, window)
        else:
            table = _buyers(self._fetch(day, window))
        return _as_frame(table)

    def lazy_customers(self, window_days: int | None = None) -> Lazy:
        """The figures of `customers`, left in the engine, with dates as day numbers and `tenure` in days."""
        as_of = self._screened.as_of
        everyone = figures.per_customer(self._lines, as_of, self._window(as_of, window_days))
        return everyone.drop_nulls("last_purchase").with_columns(tenure=as_of - nw.col("first_purchase"))

    def days(self, known_on: date | None = None) -> DayBlocks:
        """Each customer's purchases and net amount, day by day. It is computed on the first call.

        With `known_on`, what was a purchase on that day stays one, though refunded in full later. Where that
        can matter, the positions are those of `customers(as_of=known_on)`.
        """
        if known_on is None or not self._revised_later:
            return self._days
        last = day_number(known_on)
        return self._fetch_blocks(_buyers(self._fetch(last, None)), last)

    @cached_property
    def receipt(self) -> Receipt:
        """The account of every row. It needs the customers, so it is free after a call to `customers`."""
        receipt = self._screened.receipt
        if not len(self._ids) or not len(self._only_credited):
            return receipt
        others = self._backend.upload(pa.table({"customer": self._only_credited}))
        lines = self._backend.keep(self._screened.lines.join(others, on="customer", how="semi"))
        rows, worth = lines.select(rows=nw.len(), worth=figures.amount.sum()).collect("pyarrow").rows()[0]
        why = msg("customers with no purchase, only refunds or free items")
        return receipt.setting_aside("no_purchase", why, rows, worth, self._backend.examples(lines))

    @property
    def _ids(self) -> pa.ChunkedArray:
        return self._all_buyers["customer"]

    @property
    def _all_buyers(self) -> pa.Table:
        return self._at_the_end(next(iter(self._latest), None))

    @cached_property
    def _days(self) -> DayBlocks:
        return self._fetch_blocks(self._all_buyers, None)

    @cached_property
    def _revised_later(self) -> bool:
        return figures.revised_later(self._screened.lines)

    def _can_rewind(self, fetch: bool) -> bool:
        """Whether `days` is at hand, or worth fetching, and holds all that was known on each earlier day."""
        return ("_days" in vars(self) or (fetch and not self.in_engine)) and not self._revised_later

    def _window(self, as_of: int, window_days: int | None) -> int | None:
        """`window_days`, unless it covers all history anyway."""
        return None if window_days is None or as_of - window_days < self._screened.first_day else window_days

    def _at_the_end(self, window_days: int | None) -> pa.Table:
        if window_days not in self._latest:
            everyone = self._fetch(self._screened.as_of, window_days)
            if everyone["last_purchase"].null_count == len(everyone):
                raise InputError(
                    f"{self._screened.receipt.source} has no order with a positive total. "
                    "Name the column that holds what customers paid with amount=."
                )
            self._only_credited = everyone["customer"].filter(everyone["last_purchase"].is_null())
            self._latest[window_days] = _buyers(everyone)
        return self._latest[window_days]

    def _fetch_blocks(self, buyers: pa.Table, known_on: int | None) -> DayBlocks:
        block = buyers["purchases"].to_numpy().cumsum() // _BLOCK_PURCHASES
        edges = [0, *np.flatnonzero(np.diff(block)) + 1, len(buyers)]
        runs = (buyers["customer"][start:stop] for start, stop in pairwise(edges))
        return DayBlocks((self._fetch_days(ids, known_on) for ids in runs), on_disk=len(edges) > 2)

    def _fetch_days(self, ids: pa.ChunkedArray, known_on: int | None) -> CustomerDays:
        positions = pa.table({"customer": ids, "position": np.arange(len(ids), dtype=np.int32)})
        known = self._backend.upload(positions)
        numbered = self._lines.map(
            lambda part: part.join(known, on="customer").select("order", "day", "amount", customer="position")
        )
        lines = replace(numbered, grouped=self._backend.keep(numbered.grouped))
        if known_on is None:
            days = figures.per_day(lines)
        else:
            before = lines.map(lambda part: part.filter(figures.day <= known_on))
            after = lines.map(lambda part: part.filter(figures.day > known_on))
            days = nw.concat([figures.per_day(before), figures.per_day(after)])
        return CustomerDays.of(days.collect("pyarrow").to_native())

    def _fetch(self, as_of: int, window_days: int | None) -> pa.Table:
        everyone = figures.per_customer(self._lines, as_of, window_days)
        if not self.in_engine:
            return everyone.sort("customer").collect("pyarrow").to_native()
        # A database may sort text by the rules of a language.
        return everyone.collect("pyarrow").to_native().sort_by("customer")


def _buyers(everyone: pa.Table) -> pa.Table:
    last = everyone["last_purchase"]
    return everyone.filter(last.is_valid()) if last.null_count else everyone


def _as_frame(table: pa.Table) -> pd.DataFrame:
    def dates(name: str) -> np.ndarray:
        return pc.multiply(table[name].cast(pa.int64()), _SECONDS_A_DAY).cast(pa.timestamp("s")).to_numpy()

    columns = {name: dates(name) for name in ("first_purchase", "last_purchase", "earlier_purchase")}
    columns |= {name: table[name].cast(pa.int64()).to_numpy() for name in ("recency", "frequency")}
    columns |= {"monetary": table["monetary"].to_numpy(), "purchases": table["purchases"].to_numpy()}
    return pd.DataFrame(columns, pd.Index(table["customer"].to_pandas(), name="customer"), copy=False)
