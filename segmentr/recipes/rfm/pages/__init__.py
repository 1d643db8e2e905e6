"""What the RFM report says. Every sentence is computed from the result's own tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from segmentr.messages import Text, msg, plural
from segmentr.profiling.report.document import Document
from segmentr.profiling.report.palette import HEALTH_COLOURS, SEGMENT_COLOURS
from segmentr.recipes.rfm.movement import NOT_YET
from segmentr.recipes.rfm.pages.change import cohorts_section, migration_section
from segmentr.recipes.rfm.pages.evidence import backtest_section, forecast_section
from segmentr.recipes.rfm.pages.method import method
from segmentr.recipes.rfm.pages.segments import cards_section, grid_section, revenue_section
from segmentr.recipes.rfm.pages.summary import summary_section
from segmentr.recipes.rfm.segments import LAPSED, UNASSIGNED

if TYPE_CHECKING:
    from segmentr.recipes.rfm.result import RFMResult


def document(result: RFMResult) -> Document:
    sections = [summary_section, revenue_section, grid_section, cards_section]
    sections += [backtest_section, forecast_section, migration_section, cohorts_section, method]
    count = len(result.customers)
    if log := result.log:
        subtitle = plural(
            "One customer, with orders from {start:date} to {end:date}",
            "{n:count} customers, with orders from {start:date} to {end:date}",
            n=count,
            start=log.first_day,
            end=log.as_of,
        )
    else:
        subtitle = plural("One customer", "{n:count} customers", n=count)
    names: dict[str, Text] = {
        name: known.title if (known := result.described(name)) else name for name in result.model.segments
    }
    return Document(
        msg("Customer value segments"),
        subtitle,
        [section for build in sections if (section := build(result))],
        names | {str(NOT_YET): NOT_YET},
        frozenset({LAPSED.name, UNASSIGNED.name, str(NOT_YET)}),
        colours=HEALTH_COLOURS if result.plan.scheme == "standard" else SEGMENT_COLOURS,
    )
