"""The steps behind the report, for its appendix."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from segmentr.messages import Message, msg
from segmentr.profiling.report.appendix import method_section
from segmentr.profiling.report.document import Point, Section
from segmentr.recipes.rfm.ledger import HALF_LIFE_DAYS

if TYPE_CHECKING:
    from segmentr.recipes.rfm.result import RFMResult


def method(result: RFMResult) -> Section:
    return method_section(result.receipt, list(_steps(result)))


def _steps(result: RFMResult) -> Iterator[Point]:
    if result.log:
        detail = msg(
            "Recency is the days from the last purchase to {day:date}. Frequency counts orders with a "
            "positive total. Spend is net of refunds.",
            day=result.log.as_of,
        )
        yield Point(msg("Measure each customer"), detail)
    if result.plan.edges:
        scoring = msg(
            "Scores follow the cut-offs given in the options, and otherwise bands of about equal size."
        )
    else:
        scoring = msg(
            "Each measure is cut into {bins:count} bands of about equal size, keeping ties together.",
            bins=result.plan.bins,
        )
    yield Point(msg("Score them"), scoring)
    yield Point(msg("Put them in segments"), _scheme(result))
    if not result.why_no_forecast(result.horizon_days):
        detail = msg(
            "Customers' spend and purchases, fading with a half-life of {half_life:count} days, were "
            "compared with what they did next on earlier days of this log: by logistic regression for the "
            "chance to buy, and by Tweedie regression for spend.",
            half_life=HALF_LIFE_DAYS,
        )
        yield Point(msg("Forecast"), detail)
    if not result.why_no_backtest(result.horizon_days):
        detail = msg(
            "Every step was repeated on the orders up to {day:date} alone. Rates have Wilson intervals, and "
            "spend has normal intervals on the log scale, which are rough where a few customers dominate.",
            day=result.backtest().as_of,
        )
        yield Point(msg("Test on the past"), detail)


def _scheme(result: RFMResult) -> Message:
    if result.plan.scheme == "eight":
        return msg(
            "Each measure is either better than the customers' average or not, which gives eight segments."
        )
    if result.plan.scheme == "clusters":
        return msg("Customers were clustered on the standardised logarithms of the three measures.")
    names = dict.fromkeys(rule.segment for rule in result.model.rules)
    order = [msg("{name:segment}", name=name) for name in names if name in result.segments.index]
    return msg("The first rule that fits gives the segment, in this order: {order:list}.", order=order)
