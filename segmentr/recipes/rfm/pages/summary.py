"""The first screen: what we found, what to do, and what it is worth."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import pandas as pd

from segmentr.messages import Text, msg, plural, sentences
from segmentr.profiling.report import charts
from segmentr.profiling.report.document import (
    SMALLEST_GROUP,
    Block,
    Column,
    Grid,
    Point,
    Points,
    Section,
    Stat,
    Stats,
)
from segmentr.recipes.rfm.pages.columns import SEGMENT, anonymous
from segmentr.recipes.rfm.pages.evidence import forecast_cautions, repurchase_finding
from segmentr.recipes.rfm.segments import HIBERNATING, LAPSED, LOST, UNASSIGNED

if TYPE_CHECKING:
    from segmentr.recipes.rfm.result import RFMResult

# A segment must spend a quarter more than the average customer before the headline singles it out.
_STANDS_OUT_INDEX = 125
# Their actions save money rather than make it, so they do not lead the report.
_NO_PRIORITY = (HIBERNATING, LOST, LAPSED, UNASSIGNED)


def summary_section(result: RFMResult) -> Section:
    segments = anonymous(result.segments)
    leader = _leader(segments)
    heading: Text
    if leader is not None:
        heading = msg(
            "{share:percent} of customers bring {revenue:percent} of revenue",
            share=leader["share"],
            revenue=leader["value_share"],
        )
    elif segments["share"].sum() < 0.5:
        heading = msg("There are too few customers to compare segments")
    else:
        heading = msg("No segment spends much more than the average customer")

    blocks: list[Block] = [Stats(list(_stats(result))), *forecast_cautions(result)]
    lists = (
        Points(msg("What we found"), list(islice(_findings(result, leader), 3))),
        Points(msg("What to do"), list(_actions(result))),
    )
    if filled := [points for points in lists if points.items]:
        blocks.append(Grid(filled))
    if len(segments) > 1 and segments["value_share"].notna().all():
        blocks.append(
            charts.bars(
                "revenue_by_segment",
                msg("Each segment's share of customers and of revenue"),
                msg("Bars compare each segment's share of customers with its share of revenue."),
                segments.reset_index(),
                label=SEGMENT,
                values=[
                    Column("share", msg("Share of customers"), "percent"),
                    Column("value_share", msg("Share of revenue"), "percent"),
                ],
            )
        )
    return Section("summary", msg("Summary"), heading, blocks)


def _leader(segments: pd.DataFrame) -> pd.Series | None:
    """Of the segments that spend well above average, the one that brings most."""
    above = segments[segments["value_index"] >= _STANDS_OUT_INDEX]
    return None if above.empty else above.loc[(above["value_share"] - above["share"]).idxmax()]


def _stats(result: RFMResult) -> Iterator[Stat]:
    customers, days = result.customers, result.model.window_days
    count = len(customers)
    groups = plural("in one segment", "in {n:count} segments", n=len(result.segments))
    yield Stat(count, "count", plural("customer", "customers", n=count), groups)
    if count < SMALLEST_GROUP:
        return
    period = "" if days is None else plural("in one day", "in {n:count} days", n=days)
    yield Stat(customers["monetary"].sum(), "short_money", msg("net revenue"), period)
    if result.why_no_forecast(result.horizon_days):
        return
    expected = result.prediction().expected_spend
    ahead = plural("expected in a day", "expected in {n:count} days", n=result.horizon_days)
    yield Stat(expected.sum(), "short_money", msg("revenue at stake"), ahead)
    overdue = customers["recency"].to_numpy() > result.pace.active_days
    if overdue.sum() >= SMALLEST_GROUP:
        who = msg("silent for over {days:count} days", days=result.pace.active_days)
        yield Stat(expected[overdue].sum(), "short_money", msg("of that from overdue customers"), who)


def _findings(result: RFMResult, leader: pd.Series | None) -> Iterator[Point]:
    """Findings that the data supports, the most useful first."""
    customers = result.customers.reset_index(drop=True)  # Selecting by a mask would copy the ids.
    if leader is not None:
        yield Point(
            msg(
                "“{name:segment}” spend {times:times} the average",
                name=leader.name,
                times=leader["value_index"] / 100,
            ),
            msg(
                "These {count:count} customers brought {value:short_money}, or {each:money} each.",
                count=leader["customers"],
                value=leader["value"],
                each=leader["value_per_customer"],
            ),
        )
    silent = customers["recency"] > result.pace.risk_days
    if silent.sum() >= SMALLEST_GROUP:
        spent = customers["monetary"][silent].sum()
        cycle = result.pace.cycle_days
        yield Point(
            msg(
                "{share:percent} have not bought for over {days:count} days",
                share=silent.mean(),
                days=result.pace.risk_days,
            ),
            msg("They had brought {spent:short_money}.", spent=spent)
            if cycle is None
            else plural(
                "They had brought {spent:short_money}. A typical repeat buyer orders every day.",
                "They had brought {spent:short_money}. A typical repeat buyer orders every {n:count} days.",
                n=cycle,
                spent=spent,
            ),
        )
    if not result.why_no_backtest(result.horizon_days):
        yield repurchase_finding(result.backtest())
    once = customers["frequency"] == 1
    if once.sum() >= SMALLEST_GROUP:
        yield Point(
            msg("{share:percent} ordered only once", share=once.mean()),
            msg("Those orders averaged {each:money}.", each=customers["monetary"][once].mean()),
        )


def _actions(result: RFMResult) -> Iterator[Point]:
    """The best active segment, then those with most at stake among the overdue and the light buyers."""
    segments = anonymous(result.segments)
    segments = segments[~segments["action"].isin([str(each.action) for each in _NO_PRIORITY])]
    has_forecast = not result.why_no_forecast(result.horizon_days)
    worth = result.at_stake()["expected_revenue"] if has_forecast else segments["value"]
    segments = segments.assign(worth=worth.reindex(segments.index)).sort_values("worth", ascending=False)
    is_active = segments["median_recency"] <= result.pace.active_days
    overdue = list(segments.index[~is_active])
    light = list(segments.index[is_active & (segments["value_index"] < 100)])
    core = _leader(segments[is_active])
    first = [*([] if core is None else [core.name]), *overdue[:1], *light[:1]]
    for name in list(dict.fromkeys([*first, *segments.index]))[:3]:
        if name in overdue:
            headline = msg("Win back the overdue: {name:segment}", name=name)
        elif name in light:
            headline = msg("Grow the lighter buyers: {name:segment}", name=name)
        else:
            headline = msg("Protect the core: {name:segment}", name=name)
        count, amount = segments.at[name, "customers"], segments.at[name, "worth"]
        if has_forecast:
            detail = msg(
                "{count:count} customers, {amount:short_money} expected.", count=count, amount=amount
            )
        else:
            detail = msg(
                "{count:count} customers, who spent {amount:short_money}.", count=count, amount=amount
            )
        if known := result.described(name):
            detail = sentences(detail, known.action)
        yield Point(headline, detail)
