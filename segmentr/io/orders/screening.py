"""Which of a log's lines count, with every other line on the receipt under one reason."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import narwhals as nw
import numpy as np

from segmentr.errors import InputError
from segmentr.io.cells import WHERE_REASON
from segmentr.io.engines import Lazy
from segmentr.io.orders.backends import Backend
from segmentr.io.orders.columns import OrderColumns, filtered_columns
from segmentr.io.orders.dates import believable_span, day_date
from segmentr.io.orders.figures import amount, day
from segmentr.io.orders.statuses import void_kind, void_values
from segmentr.io.receipt import Receipt
from segmentr.io.values.text import fold, words
from segmentr.messages import Message, msg

_REASONS: dict[str, Message] = {
    "where": WHERE_REASON,
    "no_customer": msg("no customer id"),
    "no_date": msg("no readable date"),
    "no_amount": msg("no readable amount"),
    "stray_date": msg("dated far from the rest of the log"),
    "after_as_of": msg("dated after the day of the analysis"),
    "cancelled": msg("cancelled orders"),
    "unpaid": msg("unpaid orders"),
    "refunded": msg("orders refunded in full"),
}
_CODES = {key: code for code, key in enumerate(_REASONS, 1)}
# An amount with one of these in its name is in one currency, whatever the customer paid in.
_ONE_CURRENCY = {"base", "home", "reporting", "settlement", "usd", "eur", "gbp", "cny", "rmb"}

reason = nw.col("reason")


@dataclass(frozen=True)
class Screened:
    """The lines that count, and the days (since 1970) on which the log starts and ends."""

    lines: Lazy
    columns: OrderColumns
    receipt: Receipt
    first_day: int
    as_of: int


def screen(backend: Backend, lines: Lazy, columns: OrderColumns, as_of: int | None) -> Screened:
    """Give each of the typed `lines` the first reason that it has to be set aside, if any."""
    if columns.from_first_line:
        lines = backend.keep(_filled_within_orders(lines, columns, filtered_columns(backend.cells)))
    texts = [*columns.statuses(), *(["currency"] if columns.currency else [])]
    survey = lines.filter("wanted").group_by("day", *texts).agg(rows=nw.len()).collect("pyarrow").to_pandas()
    if survey.empty:
        raise backend.cells.no_rows() if not _any(lines) else backend.cells.no_match()
    calendar = survey.groupby("day")["rows"].sum()
    if calendar.empty:
        raise InputError(f"Column {columns.date!r} has no dates. Name another column with date=.")
    first, last = believable_span(calendar.index.to_numpy(np.int64), calendar.to_numpy())
    if as_of is not None and as_of < first:
        raise InputError(f"as_of={day_date(as_of)} is before the log's first day, {day_date(first)}.")
    as_of = last if as_of is None else as_of

    customer = nw.col("customer")
    tests = {
        "where": ~nw.col("wanted"),
        "no_customer": customer.is_null() | customer.is_in(columns.guests)
        if columns.guests
        else customer.is_null(),
        "no_date": day.is_null(),
        "no_amount": amount.is_null(),
        "stray_date": (day < first) | (day > max(last, as_of)),
        "after_as_of": day > as_of,
    }
    seen = {part: survey[part].dropna().unique().tolist() for part in columns.statuses()}
    voids = _void_tests(seen, columns)
    lines = lines.with_columns(reason=_first_reason(tests | voids))
    if voids:
        lines = _without_double_refunds(backend, lines)
    receipt = _account(backend, lines)
    used = lines.filter(reason == 0) if receipt.set_aside else lines
    if columns.currency and survey["currency"].nunique() > 1:
        _refuse_mixed_currencies(used, columns)
    void = {column: void_values(column, seen[part]) for part, column in columns.statuses().items()}
    return Screened(used, replace(columns, void=void), receipt, first, as_of)


def _any(lines: Lazy) -> bool:
    return len(lines.select("day").head(1).collect("pyarrow")) > 0


def _filled_within_orders(lines: Lazy, columns: OrderColumns, filtered: list[str]) -> Lazy:
    """Give every line its order's customer, day and status. The order's total stays on its one line."""
    names = {"date": "day"}
    parts = [
        names.get(part, part)
        for part, column in columns.named().items()
        if column in columns.from_first_line and part != "order"
    ]
    if filtered and {*filtered} <= {*columns.from_first_line}:
        parts.append("wanted")
    orders = lines.group_by("order").agg(nw.col(part).max().alias(f"order_{part}") for part in parts)
    filled = {part: nw.coalesce(part, f"order_{part}") for part in parts}
    if "amount" in parts:
        filled["amount"] = nw.coalesce("amount", nw.col("order_amount") * 0)
    filled |= {flag: nw.col(f"order_{flag}") for flag in ("cancelled", "wanted") if flag in parts}
    return lines.join(orders, on="order", how="left").with_columns(**filled).select(lines.columns)


def _void_tests(seen: Mapping[str, list[str]], columns: OrderColumns) -> dict[str, nw.Expr]:
    """For each kind of void order that the log has, the test for its lines. Negative lines always net."""
    marks: dict[str, list[nw.Expr]] = {"cancelled": [nw.col("cancelled")] if columns.cancelled else []}
    for part, column in columns.statuses().items():
        kinds = {value: void_kind(column, value) for value in seen[part]}
        for kind in filter(None, set(kinds.values())):
            spellings = [value for value in kinds if kinds[value] == kind]
            marks.setdefault(kind, []).append(nw.col(part).is_in(spellings))
    return {
        key: nw.any_horizontal(*marks[key], ignore_nulls=False) & (amount >= 0)
        for key in _REASONS
        if marks.get(key)
    }


def _first_reason(tests: Mapping[str, nw.Expr]) -> nw.Expr:
    code = nw.lit(0)
    for key, test in reversed(list(tests.items())):
        code = nw.when(test).then(_CODES[key]).otherwise(code)
    return code


def _without_double_refunds(backend: Backend, lines: Lazy) -> Lazy:
    """Count a void line after all where a negative line takes its money back: it must not go twice."""
    credits = lines.filter(amount < 0, reason.is_in([0, _CODES["after_as_of"]]))
    if not _any(credits):
        return lines
    voided = reason.is_in([_CODES["cancelled"], _CODES["refunded"]])
    marked = lines
    for key, values in (("order", nw.col("order")), ("amount", amount * -1)):
        credited = credits.select("customer", values.alias(key)).group_by("customer", key)
        marked = marked.join(credited.agg(nw.len().alias(f"by_{key}")), on=["customer", key], how="left")
    netted = voided & ~nw.coalesce("by_order", "by_amount").is_null()
    return backend.keep(
        marked.with_columns(reason=nw.when(netted).then(0).otherwise(reason)).select(lines.columns)
    )


def _account(backend: Backend, lines: Lazy) -> Receipt:
    totals = lines.group_by("reason").agg(rows=nw.len(), amount=amount.sum()).sort("reason")
    tally = {code: (rows, worth) for code, rows, worth in totals.collect("pyarrow").rows()}
    receipt = backend.receipt(*map(sum, zip(*tally.values(), strict=True)))
    for key, code in _CODES.items():
        if code in tally:
            examples = backend.examples(lines.filter(reason == code))
            receipt = receipt.setting_aside(key, _REASONS[key], *tally[code], examples)
    if 0 not in tally:
        reasons = "; ".join(f"{entry.reason}: {entry.rows:,}" for entry in receipt.set_aside)
        raise InputError(
            f"No row of {receipt.source} can be used ({reasons}). Check customer=, date=, amount= and "
            "as_of=, or choose the statuses to count with where=."
        )
    return receipt


def _refuse_mixed_currencies(used: Lazy, columns: OrderColumns) -> None:
    spellings = used.drop_nulls("currency").group_by("currency").agg(nw.len()).collect("pyarrow")["currency"]
    currencies = sorted({fold(each) for each in spellings})
    if len(currencies) > 1 and not {*_ONE_CURRENCY, *currencies} & {
        *words(columns.amount or columns.price or "")
    }:
        raise InputError(
            f"Column {columns.currency!r} shows amounts in {', '.join(currencies[:6]).upper()}, which cannot "
            "be summed. Name a converted amount with amount=, or take one currency at a time with "
            f"where={{{columns.currency!r}: {currencies[0].upper()!r}}}."
        )
