"""Figures that an export repeats on an order's lines, told from lines that are really alike."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import narwhals as nw

from segmentr.io.engines import Lazy
from segmentr.io.orders.backends import Backend
from segmentr.io.orders.columns import MANY_ORDERS, NEARLY_ALL, OrderColumns
from segmentr.io.orders.figures import amount, day
from segmentr.io.orders.screening import Screened
from segmentr.io.receipt import Choice, Receipt, SetAside
from segmentr.io.values.text import words
from segmentr.messages import Message, msg, plural

_ORDER_TOTAL = r"\b(order|invoice|basket|grand) (total|amount|value)|订单总?金额|实际支付"
_LINE_AMOUNT = r"\b(line|lineitem|item|unit|product)\b|单价"
# Where one price makes up most orders, equal amounts within an order are no sign of a total.
_COMMON_PRICE = 0.5

rows = nw.col("rows")


@dataclass(frozen=True)
class _Habit:
    """How a figure behaves in the orders of several lines. `varied` ones have lines that differ somehow."""

    orders: int
    constant: int
    varied: int
    varied_constant: int
    commonest: int
    identical_lines: int

    @classmethod
    def of(cls, lines: Lazy, figure: str) -> _Habit:
        value, low, kinds = nw.col(figure), nw.col("low"), nw.col("kinds")
        alike = lines.filter(value != 0).group_by("customer", "order", "day", "details", figure)
        orders = (
            alike.agg(rows=nw.len())
            .group_by("customer", "order")
            .agg(rows.sum(), low=value.min(), high=value.max(), kinds=nw.len())
            .filter(rows > 1)
        )
        constant, varied = low == nw.col("high"), kinds > 1
        by_value = (
            orders.select(
                value=nw.when(constant).then(low),
                orders=nw.lit(1),
                constant=constant.cast(nw.Int32),
                varied=varied.cast(nw.Int32),
                varied_constant=(varied & constant).cast(nw.Int32),
                identical_lines=rows - kinds,
            )
            .group_by("value")
            .agg(nw.all().sum())
        )
        counts = nw.col("orders", "constant", "varied", "varied_constant", "identical_lines")
        found = by_value.select(counts.sum(), commonest=nw.col("varied_constant").max()).collect("pyarrow")
        return cls(**{name: int(found[name][0] or 0) for name in found.columns})

    @property
    def repeated(self) -> bool:
        return self.constant >= NEARLY_ALL * self.orders > 0

    def is_total(self, name: str) -> bool:
        """Whether the figure, in a column of this `name`, is the order's and not the line's."""
        name = " ".join(words(name))
        if re.search(_LINE_AMOUNT, name):
            return False
        if re.search(_ORDER_TOTAL, name):
            return self.repeated
        return (
            self.varied >= MANY_ORDERS
            and self.varied_constant >= NEARLY_ALL * self.varied
            and self.commonest <= _COMMON_PRICE * self.varied
        )


def net_amounts(backend: Backend, screened: Screened, order_totals: bool | None) -> Screened:
    """Count a repeated order total once, and take any refund column off the amounts."""
    lines, columns, receipt = screened.lines, screened.columns, screened.receipt
    studied, step = backend.studied(lines)
    habit = _Habit.of(studied, "amount")
    judged = order_totals is None
    if order_totals is None:
        order_totals = columns.amount is not None and habit.is_total(columns.amount)
    if order_totals:
        lines, receipt = _totals_once(backend, lines, columns, receipt)
        why = msg("It is the same on all the lines of nearly every order.") if judged else ""
        decision = msg("an order's total, counted once")
        receipt = receipt.choosing(Choice(msg("Each amount"), decision, why, "order_totals"))
    elif habit.identical_lines:
        receipt = receipt.noting(_identical_note(habit.identical_lines, step))
    if columns.refund:
        refund = nw.when(amount >= 0).then(nw.col("refund").abs().fill_null(0.0)).otherwise(0.0)
        lines = lines.with_columns(refund=refund)
        if not order_totals and _Habit.of(studied, "refund").repeated:
            shares = (nw.col("refund") > 0).cast(nw.Int32).sum().over("customer", "order").clip(1)
            lines = backend.keep(lines.with_columns(refund=nw.col("refund") / shares))
        receipt = _with_refunds(backend, lines, columns.refund, receipt)
        lines = lines.with_columns(amount=amount - nw.col("refund"))
    lines = lines.select("line", "customer", "order", "day", "amount")
    return replace(
        screened, lines=lines, columns=replace(columns, order_totals=order_totals), receipt=receipt
    )


def _totals_once(
    backend: Backend, lines: Lazy, columns: OrderColumns, receipt: Receipt
) -> tuple[Lazy, Receipt]:
    # Equal refunds on different days are different refunds.
    lines = lines.with_columns(refunded=nw.when(amount < 0).then(day).otherwise(0))
    kept = [day.min(), nw.col("line").min(), *([nw.col("refund").max()] if columns.refund else [])]
    once = backend.keep(
        lines.group_by("customer", "order", "amount", "refunded").agg(
            *kept, rows=nw.len(), repeat=nw.col("line").max()
        )
    )
    repeats = once.select(rows=(rows - 1).sum(), amount=((rows - 1) * amount).sum()).collect("pyarrow")
    examples = backend.examples(once.filter(rows > 1).select(line="repeat"))
    why = msg("an order's total, repeated on its other lines")
    return once, receipt.setting_aside(
        "repeated_total", why, int(repeats.item(0, 0)), repeats.item(0, 1), examples
    )


def _identical_note(lines: int, step: int) -> Message:
    if step > 1:
        return msg(
            "About {n:count} lines are identical to another in their order. The repeats were kept, as items "
            "bought again.",
            n=float(f"{lines * step:.2g}"),
        )
    return plural(
        "One line is identical to another in its order. The repeat was kept, as an item bought twice.",
        "{n:count} lines are identical to another in their order. The repeats were kept, as items bought "
        "again.",
        n=lines,
    )


def _with_refunds(backend: Backend, lines: Lazy, column: str, receipt: Receipt) -> Receipt:
    """The rows stay in use, so this entry has an amount and no rows."""
    refunded = lines.filter(nw.col("refund") > 0)
    worth = refunded.select(nw.col("refund").sum()).collect("pyarrow").item()
    if not worth:
        return receipt
    why = msg("refunds in {column}, taken off the rows used", column=column)
    entry = SetAside("refunds", why, 0, worth, tuple(backend.examples(refunded)))
    return replace(receipt, set_aside=(*receipt.set_aside, entry))
