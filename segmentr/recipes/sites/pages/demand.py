"""Where demand is: what today's stores miss, and the hotspots."""

from __future__ import annotations

from segmentr.messages import msg, plural
from segmentr.profiling.report.document import SMALLEST_GROUP, Block, Column, Paragraph, Section, Table
from segmentr.recipes.sites.maps.figures import Maps
from segmentr.recipes.sites.pages import terms
from segmentr.recipes.sites.result import SitesResult

_MOST_HOTSPOTS = 10


def white_space(result: SitesResult, maps: Maps) -> Section | None:
    if result.stores.empty:
        return None
    heading = msg(
        "{share:percent} of demand has no store within {radius:km} today",
        share=1 - result.coverage_before,
        radius=result.radius_km,
    )
    lead = msg(
        "Of a total demand of {total:number}, existing stores reach {reached:number} and miss "
        "{missed:number}.",
        total=result.total_demand,
        reached=result.coverage_before * result.total_demand,
        missed=(1 - result.coverage_before) * result.total_demand,
    )
    figure = maps.white_space(msg("Demand in and out of today's reach"), heading)
    return Section("white_space", msg("White space"), heading, [Paragraph(lead), figure])


def hotspots(result: SitesResult, maps: Maps) -> Section:
    found = result.hotspots
    shown = found[found["people"] >= SMALLEST_GROUP].head(_MOST_HOTSPOTS)
    if shown.empty:
        text = msg(
            "Demand is too thin or too evenly spread to show a hotspot. The choice of sites does not depend "
            "on one."
        )
        return Section("hotspots", msg("Hotspots"), msg("No hotspot stands out"), [Paragraph(text)])
    heading = plural(
        "One hotspot holds {share:percent} of demand",
        "{n:count} hotspots hold {share:percent} of demand",
        n=len(found),
        share=found["share"].sum(),
    )
    lead = msg(
        "A hotspot is an unbroken patch of dense demand. It shows where to look; the sites are chosen apart "
        "from it, since a patch's centre is seldom the position that reaches most."
    )
    columns = [
        terms.RANK,
        Column("title", msg("Hotspot")),
        Column("demand", msg("Demand"), "number"),
        Column("share", msg("Share of all demand"), "percent", "bar"),
        Column("extent_km", msg("End to end"), "km"),
    ]
    if len(result.stores):
        columns += [
            Column("nearest_store_km", msg("Nearest store"), "km"),
            Column("coverage_before", msg("In reach today"), "percent"),
        ]
    columns.append(Column("coverage", msg("In reach with the new sites"), "percent"))
    too_long = int((~shown["fits_catchment"]).sum())
    note = plural(
        "One of these is too large for a single catchment.",
        "{n:count} of these are too large for a single catchment.",
        n=too_long,
    )
    blocks: list[Block] = [
        Paragraph(lead),
        maps.hotspots(msg("Where demand is densest"), heading, shown),
        Table(
            "largest_hotspots",
            msg("The largest hotspots"),
            terms.numbered(result, shown),
            columns,
            note if too_long else "",
        ),
    ]
    return Section("hotspots", msg("Hotspots"), heading, blocks)
