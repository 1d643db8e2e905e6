"""The back-test of the segments, and the forecast with its own test."""

from __future__ import annotations

from typing import TYPE_CHECKING

from segmentr.messages import Text, msg, plural, sentences
from segmentr.profiling.report import charts
from segmentr.profiling.report.document import Block, Column, Figure, Grid, Paragraph, Point, Section, Table
from segmentr.recipes.rfm.backtest import TOP_SHARE, Backtest
from segmentr.recipes.rfm.pages.columns import CUSTOMERS, SEGMENT, anonymous, anonymous_curve

if TYPE_CHECKING:
    from segmentr.recipes.rfm.result import RFMResult

# A forecast total that missed by more than this is called out, not just stated.
_NOTABLE_MISS = 0.15
# The forecast carries recent trading forward, which readers must know when that was far from usual.
_UNUSUAL_TEMPO = 1.25

_REPURCHASE = Column(
    "repurchase_rate", msg("Bought again"), "percent", "bar", ("repurchase_low", "repurchase_high")
)


def repurchase_finding(test: Backtest) -> Point:
    """The segments surest to be the best and the worst, but only if chance cannot explain the gap."""
    segments = anonymous(test.segments)
    if len(segments) > 1:
        best = segments.loc[segments["repurchase_low"].idxmax()]
        worst = segments.loc[segments["repurchase_high"].idxmin()]
        if best["repurchase_low"] > worst["repurchase_high"]:
            detail = msg(
                "In a {days:count}-day test, {high:percent} of “{best:segment}” bought again, "
                "against {low:percent} of “{worst:segment}”.",
                days=test.horizon_days,
                high=best["repurchase_rate"],
                best=best.name,
                low=worst["repurchase_rate"],
                worst=worst.name,
            )
            return Point(msg("The segments predict who buys again"), detail)
    detail = msg(
        "In a {days:count}-day test, no segment bought again clearly more often than another.",
        days=test.horizon_days,
    )
    return Point(msg("The segments did not predict who buys again"), detail)


def backtest_section(result: RFMResult) -> Section | None:
    if result.why_no_backtest(result.horizon_days):
        return None
    test = result.backtest()
    finding = repurchase_finding(test)
    how = msg(
        "We wound the clock back to {day:date}, built the segments from what was known then, "
        "and counted what each did afterwards.",
        day=test.as_of,
    )
    columns = [
        Column("segment", msg("Segment then"), "segment"),
        CUSTOMERS,
        _REPURCHASE,
        Column("spend_per_customer", msg("Spend per customer"), "money", "bar", ("spend_low", "spend_high")),
    ]
    table = Table(
        "backtest",
        plural("The next day", "The next {n:count} days", n=test.horizon_days),
        test.segments.reset_index(),
        columns,
        msg("The range under each figure shows how far it could be off by chance (95% interval)."),
        people="customers",
    )
    blocks: list[Block] = [Paragraph(finding.detail, "lead"), Paragraph(how), table]
    return Section("backtest", msg("Back-test"), finding.headline, blocks)


def forecast_cautions(result: RFMResult) -> list[Paragraph]:
    """Why there is no forecast, or why its total may mislead."""
    if obstacle := result.why_no_forecast(result.horizon_days):
        return [Paragraph(obstacle, "note")]
    made = result.prediction()
    cautions = [made.caveat] if made.caveat else []
    if made.tempo > _UNUSUAL_TEMPO:
        cautions.append(
            msg(
                "Sales lately ran {gap:percent} above their usual level. If that was a season, the forecast "
                "is too high.",
                gap=made.tempo - 1,
            )
        )
    elif 0 <= made.tempo < 1 / _UNUSUAL_TEMPO:
        cautions.append(
            msg(
                "Sales lately ran {gap:percent} below their usual level. If that was a season, the forecast "
                "is too low.",
                gap=1 - made.tempo,
            )
        )
    return [Paragraph(caution, "note") for caution in cautions]


def forecast_section(result: RFMResult) -> Section | None:
    if result.why_no_forecast(result.horizon_days):
        return None
    stakes = result.at_stake()
    if anonymous(stakes).empty:
        return None
    heading = plural(
        "These customers should bring about {total:short_money} on the next day",
        "These customers should bring about {total:short_money} in the next {n:count} days",
        n=result.horizon_days,
        total=stakes["expected_revenue"].sum(),
    )
    columns = [
        SEGMENT,
        CUSTOMERS,
        Column("p_buy", msg("Chance to buy"), "percent"),
        Column("expected_spend", msg("Per customer"), "money"),
        Column("expected_revenue", msg("Expected revenue"), "money", "bar"),
    ]
    note = msg("The forecast carries recent trading forward. It leaves out new customers and seasons.")
    blocks: list[Block] = [
        Table(
            "forecast",
            msg("Revenue at stake in each segment"),
            stakes.reset_index(),
            columns,
            note,
            people="customers",
        )
    ]
    blocks += forecast_cautions(result)
    if obstacle := result.why_no_backtest(result.horizon_days):
        blocks.append(Paragraph(obstacle, "caution"))
    else:
        blocks += _forecast_test(result.backtest())
    return Section("forecast", msg("Forecast"), heading, blocks)


def _forecast_test(test: Backtest) -> list[Block]:
    if anonymous(test.calibration).empty:
        return []
    is_miss = abs(test.expected_revenue - test.revenue) > _NOTABLE_MISS * abs(test.revenue)
    totals: Text = msg(
        "Made on {day:date}, the same forecast said {expected:short_money}, and those customers brought "
        "{actual:short_money}.",
        day=test.as_of,
        expected=test.expected_revenue,
        actual=test.revenue,
    )
    if is_miss:
        totals = sentences(totals, msg("Treat the total as a rough guide."))
    figures = [figure for figure in (_gains(test), _calibration(test)) if figure]
    return [Paragraph(totals, "caution" if is_miss else "body"), Grid(figures)]


def _gains(test: Backtest) -> Figure | None:
    curve = anonymous_curve(test.gains, test.segments["customers"].sum())
    if curve.empty:
        return None
    reading = msg(
        "The forecast's top fifth brought {forecast:percent} of later revenue, and the top fifth by past "
        "spend {past:percent}.",
        forecast=test.top_fifth["forecast"],
        past=test.top_fifth["past_spend"],
    )
    return charts.lines(
        "gains",
        msg("Did it find the revenue?"),
        reading,
        curve.assign(random=curve["share"]),
        x=Column("share", msg("Share of customers, best first"), "percent"),
        y=msg("Share of later revenue"),
        series=[
            Column("forecast", msg("Forecast"), "percent"),
            Column("past_spend", msg("Past spend"), "percent"),
        ],
        reference=Column("random", msg("At random"), "percent"),
        marker=(TOP_SHARE, msg("Top fifth")),
        note=reading,
    )


def _calibration(test: Backtest) -> Figure:
    reading = msg(
        "Each dot is a group of customers. On average the forecast was {points:number} percentage points "
        "off.",
        points=round(100 * test.calibration_error, 1),
    )
    return charts.bubbles(
        "calibration",
        msg("Did its chances come true?"),
        reading,
        anonymous(test.calibration),
        x=Column("p_buy", msg("Forecast chance to buy"), "percent"),
        y=_REPURCHASE,
        diagonal=msg("As forecast"),
        note=reading,
    )
