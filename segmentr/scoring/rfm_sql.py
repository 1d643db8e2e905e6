"""An RFM model as one SQL query, from order lines to segments, by the same rules as `io.orders`."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sqlglot import exp, parse_one

from segmentr.io.orders import OrderColumns
from segmentr.io.orders.dates import parse_day
from segmentr.io.orders.statuses import void_kind
from segmentr.io.values.text import NO_ID
from segmentr.scoring import sql
from segmentr.scoring.rfm_rules import MEASURES, SCORES, logs_of

if TYPE_CHECKING:
    from segmentr.scoring.rfm import RFMModel

# Templates are in DuckDB's dialect. Each $name is replaced by a syntax tree, never by text.
_LINES = """
SELECT $customer AS customer, COALESCE(CAST($order AS TEXT), CAST(CAST($date AS DATE) AS TEXT)) AS order_id,
    CAST($date AS DATE) AS order_day, CAST($amount AS DOUBLE) AS amount, $refund AS refund,
    $void AS void_kind, $wanted AS is_wanted
FROM $source
"""
_COUNTED = """
SELECT l.customer, l.order_id, l.amount, CASE WHEN l.amount >= 0 THEN l.refund ELSE 0 END AS refund,
    DATE_DIFF('day', l.order_day, d.as_of) AS age
FROM rfm_lines AS l CROSS JOIN rfm_day AS d
WHERE l.is_wanted = 1 AND l.order_day <= d.as_of AND l.amount IS NOT NULL AND $is_customer
"""
# A cancelled line counts after all where a negative line takes its money back: it must not go twice.
_CREDITS = "SELECT DISTINCT customer, $key FROM rfm_lines WHERE amount < 0 AND is_wanted = 1"
_NOT_VOID = """
l.void_kind = '' OR l.amount < 0 OR l.void_kind = 'cancelled' AND COALESCE(o.customer, a.customer) IS NOT NULL
"""
_LAST_DAY = """
SELECT COALESCE(MAX(CASE WHEN order_day <= CURRENT_DATE THEN order_day END), MAX(order_day)) AS as_of
FROM rfm_lines WHERE is_wanted = 1
"""
# Equal refunds on different days are different refunds.
_TOTALS_ONCE = """
SELECT customer, order_id, amount, MAX(refund) AS refund, MAX(age) AS age FROM rfm_counted
GROUP BY customer, order_id, amount, CASE WHEN amount < 0 THEN age END
"""
_ORDERS = """
SELECT customer,
    CASE WHEN SUM(amount - refund) > 0.0000005 THEN MAX(CASE WHEN amount > refund THEN age END) END AS age,
    SUM(CASE WHEN age < $window THEN amount - refund ELSE 0 END) AS spend
FROM $lines GROUP BY customer, order_id
"""
_CUSTOMERS = """
SELECT customer AS "customer", MIN(age) AS "recency",
    COUNT(CASE WHEN age < $window THEN 1 END) AS "frequency",
    CAST(SUM(spend) AS DECIMAL(28, 6)) AS "monetary", MAX(age) AS "tenure"
FROM rfm_orders GROUP BY customer HAVING MIN(age) IS NOT NULL
"""


def query(model: RFMModel, dialect: str, table: str, as_of: str | dt.date | None) -> str:
    source = sql.source_table(table, dialect)
    if model.columns is None:
        assert model.table_columns is not None
        measures = {name: sql.column(column) for name, column in asdict(model.table_columns).items()}
        complete = (measure.is_(exp.null()).not_() for measure in measures.values())
        select = exp.select("*", *segment_columns(model, measures | {"tenure": exp.null()})).from_(source)
        return sql.render(select.where(*complete, *_wanted(model)), dialect)

    columns = [sql.column(name) for name in ("customer", *MEASURES)]
    select = exp.select(*columns, *segment_columns(model)).from_("rfm_customers")
    for name, step in _steps(model, model.columns, source, as_of):
        select = select.with_(name, step)
    return sql.render(select, dialect)


def segment_columns(model: RFMModel, measures: dict[str, Any] | None = None) -> list[Any]:
    """The select items r, f, m and segment, from `measures` or from the columns of their names."""
    measures = dict(measures or {name: sql.column(name) for name in (*MEASURES, "tenure")})
    for name, score in zip(MEASURES, SCORES, strict=True):
        edges = getattr(model, name).edges
        scores = range(len(edges) + 1, 0, -1) if name == "recency" else range(1, len(edges) + 2)
        below = {edge: at for at, edge in reversed(list(enumerate(edges)))}
        cases = (
            (measures[name] < sql.number(edge), sql.number(scores[below[edge]])) for edge in sorted(below)
        )
        measures[score] = sql.first_match(cases, sql.number(scores[-1]))
    otherwise = sql.text(model.otherwise)
    if model.centres:
        logs = logs_of(measures, _greatest, lambda value: exp.Ln(this=exp.cast(value, "DOUBLE")))
        distances = [centre.distance(logs) for centre in model.centres]
        otherwise = sql.nearest(distances, [centre.segment for centre in model.centres])
    segment = sql.first_match(
        ((rule.holds(measures), sql.text(rule.segment)) for rule in model.rules), otherwise
    )
    return sql.named({score: measures[score] for score in SCORES} | {"segment": segment})


def _greatest(value: Any, least: float) -> Any:
    return sql.first_match([(value > least, value.copy())], sql.number(least))


def _steps(
    model: RFMModel, columns: OrderColumns, source: Any, as_of: str | dt.date | None
) -> Iterator[tuple[str, Any]]:
    def cell(name: str) -> Any:
        if name not in columns.from_first_line:
            return sql.column(name)
        return _filled(
            "COALESCE($cell, MAX($cell) OVER (PARTITION BY $order))", cell=sql.column(name), order=order
        )

    def has_status(*, unpaid: bool) -> Iterator[Any]:
        for name, values in columns.void.items():
            if chosen := [value for value in values if (void_kind(name, value) == "unpaid") == unpaid]:
                yield _folded(cell(name)).isin(*map(sql.text, chosen))

    order = sql.column(columns.order) if columns.order else exp.cast(exp.null(), "INT")
    if columns.amount:
        amount: Any = sql.column(columns.amount)
        if columns.amount in columns.from_first_line:
            amount = _filled("COALESCE($amount, 0)", amount=amount)
    else:
        amount = sql.column(str(columns.quantity)) * sql.column(str(columns.price))
    cancelled = [
        *has_status(unpaid=False),
        *([_is_written(cell(columns.cancelled))] if columns.cancelled else []),
    ]
    voids = [(test, sql.text("cancelled")) for test in cancelled]
    voids += [(test, sql.text("unpaid")) for test in has_status(unpaid=True)]
    wanted = _wanted(model)
    refund = (
        _filled("ABS(COALESCE($refund, 0))", refund=sql.column(columns.refund)) if columns.refund else None
    )
    yield (
        "rfm_lines",
        _filled(
            _LINES,
            customer=cell(columns.customer),
            order=order,
            date=cell(columns.date),
            amount=amount,
            refund=refund or sql.number(0),
            void=sql.first_match(voids, sql.text("")),
            wanted=sql.first_match([(exp.and_(*wanted), sql.number(1))], sql.number(0))
            if wanted
            else sql.number(1),
            source=source,
        ),
    )
    if as_of is None:
        yield "rfm_day", _filled(_LAST_DAY)
    else:
        day = sql.text(parse_day(as_of, "as_of").isoformat())
        yield "rfm_day", _filled("SELECT CAST($day AS DATE) AS as_of", day=day)

    nobody = map(sql.text, dict.fromkeys([*NO_ID, *map(str.lower, columns.guests)]))
    counted = _filled(_COUNTED, is_customer=_folded(exp.column("customer", "l")).isin(*nobody).not_())
    if voids:
        for alias, key, match in (("o", "order_id", "l.order_id"), ("a", "amount", "-l.amount")):
            credits = _filled(_CREDITS, key=exp.column(key)).subquery(alias)
            same = f"{alias}.customer = l.customer AND {alias}.{key} = {match}"
            counted = counted.join(credits, on=same, join_type="left")
        counted = counted.where(_filled(_NOT_VOID))
    yield "rfm_counted", counted
    if columns.order_totals:
        yield "rfm_once", _filled(_TOTALS_ONCE)
    window = sql.number(model.window_days or 0)
    lines = exp.to_table("rfm_once" if columns.order_totals else "rfm_counted")
    yield "rfm_orders", _filled(_ORDERS, window=window, lines=lines)
    yield "rfm_customers", _filled(_CUSTOMERS, window=window)


def _wanted(model: RFMModel) -> list[Any]:
    """A condition for each column of the fit's `where`."""

    def equals(name: str, value: object) -> Any:
        if value is None or value == "":
            return _is_written(sql.column(name)).not_()
        if isinstance(value, int | float) and not isinstance(value, bool):
            return exp.cast(sql.column(name), "DOUBLE").eq(sql.number(value))
        return _folded(sql.column(name)).eq(sql.text(str(value).strip().lower()))

    return [exp.or_(*(equals(name, value) for value in values)) for name, values in model.where.items()]


def _filled(template: str, **trees: Any) -> Any:
    def fill(node: Any) -> Any:
        is_slot = isinstance(node, exp.Placeholder | exp.Table) and node.name in trees
        return trees[node.name].copy() if is_slot and node.find(exp.Placeholder) else node

    return parse_one(template, dialect="duckdb").transform(fill)


def _folded(value: Any) -> Any:
    return _filled("LOWER(TRIM(CAST($value AS TEXT)))", value=value)


def _is_written(value: Any) -> Any:
    return _filled("COALESCE($value, '') <> ''", value=_folded(value))
