"""`rfm`: read, fit, score."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal, Unpack

import numpy as np

from segmentr.core.options import check_number
from segmentr.errors import InputError, unknown_name
from segmentr.io.cells import Cells, Where
from segmentr.io.orders import open_log, read_orders
from segmentr.io.progress import progress
from segmentr.io.sources import ReadOptions, Source
from segmentr.recipes.rfm.choices import with_choices
from segmentr.recipes.rfm.fitting import Plan
from segmentr.recipes.rfm.own_rules import Rules, own_scheme, review
from segmentr.recipes.rfm.result import RFMResult
from segmentr.recipes.rfm.scores import MOST_BINS, checked_edges
from segmentr.recipes.rfm.segments import Scheme
from segmentr.scoring.rfm_table import head_of, is_ready_table, read_ready_table

_SCHEMES = ("standard", "eight", "clusters")


def rfm(
    source: Source,
    *,
    customer: str | None = None,
    date: str | None = None,
    amount: str | None = None,
    quantity: str | None = None,
    price: str | None = None,
    order: str | None = None,
    order_totals: bool | None = None,
    as_of: str | dt.date | None = None,
    window_days: int | None = None,
    where: Where | None = None,
    horizon_days: int = 90,
    bins: int = 5,
    recency_edges: Sequence[float] | None = None,
    frequency_edges: Sequence[float] | None = None,
    monetary_edges: Sequence[float] | None = None,
    rules: Rules | None = None,
    scheme: Literal["standard", "eight", "clusters"] = "standard",
    k: int | Literal["auto"] = "auto",
    algorithm: Any = "kmeans",
    recency: str | None = None,
    frequency: str | None = None,
    monetary: str | None = None,
    **reading: Unpack[ReadOptions],
) -> RFMResult:
    """Score customers by recency, frequency and spend, and put each in a named segment.

    Parameters
    ----------
    source : path or frame
        An order log, one row per order or per line; or a ready table, one row per customer.
    customer, date, amount : str, optional
        The log's columns, where their names do not make them plain.
    quantity, price : str, optional
        Multiplied to give the amount, where there is no amount column.
    order : str, optional
        The order id. Without one, a customer's rows on one day are one order.
    order_totals : bool, optional
        Whether the amount is the order's total, repeated on each line. By default the data decides.
    as_of : date or str, optional
        The last day counted, as yyyy-mm-dd. By default the log's last day, not today.
    window_days : int, optional
        Count orders and spend over this many days up to `as_of`; try 365. By default the whole log.
        Customers with no purchase in the window are kept, as Lapsed.
    where : mapping, optional
        Keep only matching rows, such as ``{"status": "paid"}``.
    horizon_days : int
        The days that the forecast looks ahead and the back-test holds out.
    bins : int
        The highest score, from 2 to 10. Try 3 or 4 for a few hundred customers.
    recency_edges, frequency_edges, monetary_edges : list of float, optional
        Your own cut-offs in days, orders and money. A value at an edge is in the band above it, so
        ``recency_edges=[30, 60, 90]`` scores 29 days 4 and 30 days 3.
    rules : mapping or path, optional
        Your own segments, first match first: ``{"Best": "r >= 4 and monetary >= 500", ...}``, or a TOML
        file of such lines. A rule may use r, f, m, recency, frequency, monetary and tenure (days since
        the first purchase), and may also be ranges: ``{"r": (4, 5), "monetary": (500, None)}``.
    scheme : {"standard", "eight", "clusters"}
        Ten segments judged by the purchase cycle; eight by above or below average; or clusters.
    k : int or "auto"
        The number of clusters. "auto" chooses from 3 to 8.
    algorithm : str or scikit-learn clusterer
        How to cluster: "kmeans", "ward", "kmedoids" or any other that `compare` knows.
    recency, frequency, monetary : str, optional
        The columns of a ready table, where their names do not make them plain.
    **reading
        sheet, encoding, separator, decimal, date_order and header.

    Returns
    -------
    RFMResult
    """
    _check_numbers(bins, horizon_days, window_days, k)
    edges = {"recency": recency_edges, "frequency": frequency_edges, "monetary": monetary_edges}
    plan = Plan(
        bins=bins,
        edges={name: checked_edges(own, f"{name}_edges") for name, own in edges.items() if own is not None},
        scheme=_scheme(scheme, rules, asks_for_clusters=k != "auto" or algorithm != "kmeans"),
        k=k,
        algorithm=algorithm,
        window_days=window_days and int(window_days),
    )
    given = {"customer": customer, "date": date, "amount": amount}
    given |= {"recency": recency, "frequency": frequency, "monetary": monetary}

    with progress("Reading the orders"):
        opened = open_log(source, where, **reading)
        head = head_of(opened)
        if is_ready_table(head, given):
            if as_of is not None or window_days is not None:
                raise InputError("as_of= and window_days= need an order log: a ready table has no dates.")
            table, log = read_ready_table(source, given, where, **reading), None
            fit, receipt, paths = plan.fit_table(table), table.receipt, table.paths
        else:
            log = read_orders(
                opened,
                customer=customer,
                date=date,
                amount=amount,
                quantity=quantity,
                price=price,
                order=order,
                order_totals=order_totals,
                as_of=as_of,
            )
            fit, receipt, paths = plan.fit_log(log), log.receipt, log.paths
    receipt = with_choices(receipt, plan, fit)
    if isinstance(plan.scheme, Scheme):
        receipt = receipt.noting(*review(plan.scheme, fit.model.measures(fit.figures)))
    model = replace(fit.model, where=_frozen(where or {}, head))
    return RFMResult(model.apply(fit.figures), model, fit.pace, int(horizon_days), receipt, paths, plan, log)


def _check_numbers(bins: int, horizon_days: int, window_days: int | None, k: int | str) -> None:
    check_number("bins", bins, least=2, whole=True)
    if bins > MOST_BINS:
        raise InputError(f"bins must be at most {MOST_BINS}, not {bins}.")
    check_number("horizon_days", horizon_days, least=1, whole=True)
    if window_days is not None:
        check_number("window_days", window_days, least=1, whole=True)
    if k != "auto":
        check_number("k", k, least=2, whole=True)


def _scheme(name: Any, rules: Rules | None, *, asks_for_clusters: bool) -> Any:
    if name not in _SCHEMES:
        raise unknown_name("scheme", name, _SCHEMES)
    if asks_for_clusters and name != "clusters":
        raise InputError(
            "k= and algorithm= apply only to clusters. Add scheme='clusters', or leave them out."
        )
    if rules is None:
        return name
    if name != "standard":
        raise InputError(f"rules= and scheme={name!r} each decide the segments. Give only one of them.")
    return own_scheme(rules)


def _frozen(where: Where, cells: Cells) -> dict[str, tuple[Any, ...]]:
    """`where` by the columns' own names, in values that JSON can hold."""

    def plain(value: Any) -> Any:
        value = value.item() if isinstance(value, np.number | np.bool_) else value
        return value if value is None or isinstance(value, str | int | float) else str(value)

    return {
        cells.resolve(name): tuple(
            map(plain, each if isinstance(each, Iterable) and not isinstance(each, str) else [each])
        )
        for name, each in where.items()
    }
