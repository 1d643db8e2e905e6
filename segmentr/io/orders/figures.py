"""Lines to orders to customers, as Narwhals expressions that run on DuckDB, Spark and Ibis alike."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import narwhals as nw

from segmentr.io.engines import Lazy

#: `earlier_purchase` is the last one at least this long ago, which shows who came back after a silence.
COMEBACK_DAYS = 90
#: Money is rounded to this many places, so that the order of a sum never breaks a tie.
MONEY_PLACES = 6
_SMALLEST_TOTAL = 0.5 * 10**-MONEY_PLACES

day, amount = nw.col("day"), nw.col("amount")


@dataclass(frozen=True)
class Lines:
    """The lines that count: customer, order, day (days since 1970) and amount.

    Grouping is the dearest step, so lines that are known to be a whole order wait in `alone`.
    """

    grouped: Lazy
    alone: Lazy | None = None

    def map(self, step: Callable[[Lazy], Lazy]) -> Lines:
        return Lines(step(self.grouped), None if self.alone is None else step(self.alone))

    def orders(self, *summed: str) -> Lazy:
        """Per order: customer, amount, the `summed` columns, and `bought`: its day if it is a purchase."""
        # A later refund under the same order id must not make the purchase look recent.
        lines = self.map(lambda part: part.with_columns(bought=nw.when(amount > 0).then(day)))
        columns = ["customer", "bought", "amount", *summed]
        totals = [nw.col("bought").min(), nw.col("amount", *summed).sum()]
        orders = lines.grouped.group_by("customer", "order").agg(*totals).select(columns)
        if lines.alone is not None:
            orders = nw.concat([orders, lines.alone.select(columns)])
        return orders.with_columns(bought=nw.when(amount > _SMALLEST_TOTAL).then("bought"))


def per_customer(lines: Lines, as_of: int, window_days: int | None) -> Lazy:
    """Everyone with a line up to `as_of`. Those who never made a purchase have no `last_purchase`."""
    bought = nw.col("bought")
    lines = lines.map(lambda part: part.filter(day <= as_of))
    if window_days is None:
        orders = lines.orders()
        figures = [bought.count().alias("frequency"), amount.sum().alias("monetary")]
    else:
        start = as_of - window_days
        recent = nw.when(day > start).then(amount).otherwise(0.0)
        orders = lines.map(lambda part: part.with_columns(monetary=recent)).orders("monetary")
        orders = orders.with_columns(frequency=nw.when(bought > start).then(bought))
        figures = [nw.col("frequency").count(), nw.col("monetary").sum()]
    return (
        orders.with_columns(earlier_purchase=nw.when(bought <= as_of - COMEBACK_DAYS).then(bought))
        .group_by("customer")
        .agg(
            bought.min().alias("first_purchase"),
            bought.max().alias("last_purchase"),
            nw.col("earlier_purchase").max(),
            bought.count().alias("purchases"),
            *figures,
        )
        .with_columns(
            recency=as_of - nw.col("last_purchase"),
            # Adding zero turns a rounded -0.0 into 0.0.
            monetary=nw.col("monetary").round(MONEY_PLACES) + 0.0,
        )
    )


def per_day(lines: Lines) -> Lazy:
    """Purchases and net amounts by customer and day, which may repeat. A refund stays on its own day."""
    purchases = Lines(lines.grouped).orders().drop_nulls("bought")
    events = [
        purchases.select("customer", day="bought", purchases=nw.lit(1), amount=nw.lit(0.0, nw.Float64)),
        lines.grouped.select("customer", "day", purchases=nw.lit(0), amount=amount),
    ]
    totals = [nw.col("purchases").sum().cast(nw.Int32), amount.sum()]
    days = nw.concat(events).group_by("customer", "day").agg(*totals)
    if lines.alone is None:
        return days
    is_purchase = (amount > _SMALLEST_TOTAL).cast(nw.Int32)
    return nw.concat([days, lines.alone.select("customer", "day", purchases=is_purchase, amount=amount)])


def revised_later(lines: Lazy) -> bool:
    """Whether any order has a negative line on another day, so that it may be a purchase only for a time."""
    refunds = lines.filter(amount < 0).select("customer", "order", refunded="day")
    other_days = lines.join(refunds, on=["customer", "order"]).filter(day != nw.col("refunded"))
    return len(other_days.select("day").head(1).collect("pyarrow")) > 0
