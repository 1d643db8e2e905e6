"""Who responded to a campaign and what they spent: from an order log, a table of customers or bare ids."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from segmentr.errors import InputError
from segmentr.io.cells import Cells
from segmentr.io.columns import AMOUNT, CUSTOMER, DATE, ID, PRICE, Role
from segmentr.io.orders.dates import Day, parse_day
from segmentr.io.orders.log import OrderLog, open_log, read_orders
from segmentr.io.orders.statuses import NO, YES
from segmentr.io.sources import Source
from segmentr.io.table import Table
from segmentr.messages import msg

_RESPONDED = Role("responded", msg("Response column"), "text", (
    "(?:has|is)?(?:responded|response|responder|converted|conversion|purchased|bought|redeemed)|(?:是否)?响应",
))  # fmt: skip
_COLUMNS = ("customer", "date", "amount", "quantity", "price", "order", "order_totals")
# A longer log is more likely the whole history than what followed the campaign.
_LONGEST_CAMPAIGN_DAYS = 183


def read_responses(
    source: Source | Iterable[object], start: Day | None, end: Day | None, **options: Any
) -> pd.DataFrame:
    """By customer id: `responded` (0 or 1) and, if there are amounts, net `spend`, from `start` to `end`."""
    first = None if start is None else parse_day(start, "start")
    last = None if end is None else parse_day(end, "end")
    if first and last and last < first:
        raise InputError(f"end={last} is before the campaign's start, {first}.")
    if isinstance(source, list | tuple | set | frozenset | np.ndarray | pd.Index | pd.Series):
        if isinstance(source, pd.Series) and source.dtype == bool:
            source = source.index[source]
        if not len(source):
            return pd.DataFrame({"responded": []})
        source = pd.DataFrame({"customer": list(source)})
    given = {name: options.pop(name, None) for name in _COLUMNS}
    flag = options.pop("responded", None)
    opened = open_log(source, **options)
    if not isinstance(opened, Cells) or (flag is None and _is_log(opened, given)):
        return _from_log(read_orders(opened, **given, as_of=last), first)
    return _from_table(Table(opened, None), given, flag, first, last)


def _is_log(cells: Cells, given: dict[str, Any]) -> bool:
    dated, *priced = (given[role.option] or cells.candidates(role) for role in (DATE, AMOUNT, PRICE))
    return bool(dated and any(priced) and not cells.candidates(_RESPONDED))


def _from_log(log: OrderLog, start: dt.date | None) -> pd.DataFrame:
    _check_period(log.first_day, log.as_of, start)
    customers = log.customers(window_days=(log.as_of - (start or log.first_day)).days + 1)
    return pd.DataFrame(
        {"responded": (customers["frequency"] > 0).astype(int), "spend": customers["monetary"]}
    )


def _from_table(
    table: Table, given: dict[str, Any], flag: str | None, start: dt.date | None, end: dt.date | None
) -> pd.DataFrame:
    ids = table.text(table.find(ID, given["customer"], required=False) or table.find(CUSTOMER))
    rows = pd.DataFrame({"responded": 1}, ids.index)
    if amount := table.find(AMOUNT, given["amount"], required=False):
        rows["spend"] = table.numbers(amount).fillna(0)
        rows["responded"] = rows["spend"] > 0
    if flag := table.find(_RESPONDED, flag, required=False):
        answers = table.text(flag).str.lower().fillna(NO[0])
        if odd := set(answers) - {*YES, *NO}:
            raise InputError(f"Column {flag!r} must say yes or no (or 1 or 0), not {min(odd)!r}.")
        rows["responded"] = answers.isin(YES)
    elif dated := table.find(DATE, given["date"], required=False):
        days = table.dates(dated).dt.normalize()
        _check_period(days.min().date(), days.max().date(), start)
        rows = rows[days.between(pd.Timestamp(start or days.min()), pd.Timestamp(end or days.max()))]
    totals = rows.groupby(ids).sum()
    return totals.assign(responded=(totals["responded"] > 0).astype(int))


def _check_period(first: dt.date, last: dt.date, start: dt.date | None) -> None:
    if start is None and (last - first).days > _LONGEST_CAMPAIGN_DAYS:
        raise InputError(
            f"The responses run from {first} to {last}, and purchases before the campaign must not count. "
            "Give its first day with start=."
        )
    if start is not None and start > last:
        raise InputError(
            f"The responses end on {last}, before the campaign's start, {start}. Give a newer export, or "
            "start=."
        )
