"""The chosen sites: their ranking, a page for each, and what they take from existing stores."""

from __future__ import annotations

import pandas as pd

from segmentr.messages import Message, Text, msg, plural
from segmentr.profiling.report.document import (
    SMALLEST_GROUP,
    Block,
    Card,
    Column,
    Grid,
    Paragraph,
    Section,
    Stack,
    Stat,
    Stats,
    Table,
)
from segmentr.recipes.sites.maps.figures import Maps
from segmentr.recipes.sites.pages import terms
from segmentr.recipes.sites.result import SitesResult

# Each page has a map; more would take the report past its size.
_MOST_PAGES = 12
_MOST_DETAIL_ROWS = 6
# Under a Huff model a site takes something from far-off stores. Less than this share of it is not listed.
_TRACE = 0.001


def ranking(result: SitesResult) -> Section:
    sites = terms.numbered(result, result.sites)
    columns = [terms.RANK, Column("title", msg("Site")), Column("demand", msg("Demand in reach"), "number")]
    if result.objective != "coverage":
        columns.append(Column("new_demand", msg("New demand"), "number"))
    columns.append(terms.gain_column(result))
    sites["running"] = result.coverage_before + sites["new_demand"].cumsum() / result.total_demand
    columns.append(Column("running", msg("Coverage so far"), "percent"))
    if len(result.stores):
        columns.append(Column("taken", msg("From existing stores"), "number"))
    if len(result.competitors):
        columns.append(Column("nearest_competitor_km", msg("Nearest competitor"), "km"))
    if sites["win_rate"].notna().any():
        columns.append(Column("win_rate", msg("Chosen in reruns"), "percent"))
    heading = plural(
        "The site brings {share:percent} of all demand newly within reach",
        "The {n:count} sites bring {share:percent} of all demand newly within reach",
        n=len(sites),
        share=sites["new_demand"].sum() / result.total_demand,
    )
    lead = msg(
        "Sites are ranked by what each adds to those above it. Demand in reach is all that lies within "
        "{radius:km}; new demand is the part that no existing store and no higher-ranked site reaches. "
        "{unit}",
        radius=result.radius_km,
        unit=msg("Demand is the sum of “{column}”.", column=result.weight)
        if result.weight
        else msg("Demand is a count of rows in the data."),
    )
    table = Table(
        "shortlist", msg("The shortlist"), sites.head(terms.MOST_ROWS), columns, terms.cut_note(len(sites))
    )
    return Section("shortlist", msg("Shortlist"), heading, [Paragraph(lead), table])


def site_by_site(result: SitesResult, maps: Maps) -> Section:
    sites = result.sites.head(_MOST_PAGES)
    shares = result.sites["demand"] / result.total_demand
    if len(sites) == 1:
        heading = msg("Its catchment holds {most:percent} of demand", most=shares.max())
    else:
        heading = msg(
            "The largest catchment holds {most:percent} of demand, the smallest {least:percent}",
            most=shares.max(),
            least=shares.min(),
        )
    blocks: list[Block] = [_card(result, maps, rank, site) for rank, site in sites.iterrows()]
    if len(result.sites) > len(sites):
        blocks.append(Paragraph(msg("Only the first {n:count} sites have a page.", n=len(sites)), "note"))
    return Section("sites", msg("Site by site"), heading, blocks)


def _card(result: SitesResult, maps: Maps, rank: int, site: pd.Series) -> Card:
    stats = [
        Stat(site["demand"], "number", msg("demand in reach")),
        Stat(site["new_demand"], "number", msg("of it new")),
    ]
    if len(result.stores):
        stats.append(Stat(site["taken"], "number", msg("from existing stores")))
        stats.append(Stat(site["nearest_store_km"], "km", msg("to our nearest store")))
    else:
        stats.append(Stat(site["demand"] / result.total_demand, "percent", msg("of all demand")))
    if len(result.competitors):
        stats.append(Stat(site["nearest_competitor_km"], "km", msg("to the nearest competitor")))
    if pd.notna(site["win_rate"]):
        stats.append(Stat(site["win_rate"], "percent", msg("of reruns choose this area")))
    rings = result.rings[result.rings["rank"] == rank]
    alt = msg("A map of demand around {site}, with distance rings.", site=terms.site(result, rank))
    close_up = maps.close_up(rank, msg("Demand around the site"), alt, rings["to_km"].tolist())
    tables = [_rings(result, rank, rings), _transfers(result, rank), _mix(result, rank)]
    exhibits = Grid([close_up, Stack([table for table in tables if len(table.frame)])])
    title = msg("Site {rank}: {name}", rank=rank, name=terms.name(result, site["name"]))
    return Card(title, [Stats(stats), exhibits], subtitle=_position(result, site))


def _position(result: SitesResult, site: pd.Series) -> Text:
    # A site that reaches only a few people may stand on one's home.
    if site["people"] < SMALLEST_GROUP:
        return ""
    degrees = msg("Latitude {lat}, longitude {lon}", lat=f"{site['lat']:.4f}", lon=f"{site['lon']:.4f}")
    if site["place"] == site["name"]:
        return degrees
    return msg("{place}. {degrees}", place=terms.title(result, site["place"]), degrees=degrees)


def _rings(result: SitesResult, rank: int, rings: pd.DataFrame) -> Table:
    def band(inner: float, outer: float) -> Message:
        if inner:
            return msg("{inner:km} to {outer:km}", inner=inner, outer=outer)
        return msg("Up to {outer:km}", outer=outer)

    frame = rings.assign(band=list(map(band, rings["from_km"], rings["to_km"])))
    columns = [Column("band", msg("Distance")), Column("demand", msg("Demand"), "number", "bar")]
    if len(result.stores):
        columns.append(Column("unserved", msg("Out of reach today"), "number"))
    return Table(f"rings_{rank}", msg("Demand by distance"), frame, columns, people="people")


def _transfers(result: SitesResult, rank: int) -> Table:
    taken = result.transfers[result.transfers["rank"] == rank].head(_MOST_DETAIL_ROWS // 2)
    taken = taken[taken["demand"] >= _TRACE * result.sites.at[rank, "served"]]
    frame = taken.assign(title=[terms.title(result, name) for name in taken["store_name"]])
    columns = [Column("title", msg("Store")), Column("demand", msg("Demand"), "number")]
    return Table(f"taken_{rank}", msg("The stores that it takes most from"), frame, columns)


def _mix(result: SitesResult, rank: int) -> Table:
    mix = result.mix[(result.mix["rank"] == rank) & (result.mix["people"] >= SMALLEST_GROUP)]
    columns = [
        Column("segment", msg("Segment")),
        Column("share", msg("Here"), "percent"),
        Column("overall_share", msg("Overall"), "percent"),
        Column("index", msg("Index"), "count", "index"),
    ]
    largest = mix.sort_values("share", ascending=False, kind="stable").head(_MOST_DETAIL_ROWS)
    return Table(f"mix_{rank}", msg("Its largest segments"), largest, columns)


def impact(result: SitesResult) -> Section | None:
    stores = result.stores
    if stores.empty:
        return None
    losers = pd.DataFrame(stores[stores["lost"] > 0]).sort_values("lost", ascending=False, kind="stable")
    if result.objective == "share":
        rule = msg("Each store's demand is its modelled share of each place, by distance and attractiveness.")
    else:
        rule = msg(
            "A store is taken to serve the demand within {radius:km} that has no nearer store.",
            radius=result.radius_km,
        )
    if losers.empty:
        return Section(
            "impact", msg("Impact on stores"), msg("No existing store loses demand"), [Paragraph(rule)]
        )
    heading = plural(
        "{share:percent} of today's demand would move, from one store",
        "{share:percent} of today's demand would move, from {n:count} stores",
        n=len(losers),
        share=stores["lost"].sum() / stores["demand_before"].sum(),
    )
    columns = [
        Column("title", msg("Store")),
        Column("demand_before", msg("Demand today"), "number"),
        Column("demand_after", msg("Demand after"), "number"),
        Column("lost", msg("Moves to new sites"), "number", "bar"),
        Column("lost_share", msg("Share lost"), "percent"),
    ]
    frame = terms.numbered(result, losers.head(terms.MOST_ROWS))
    table = Table("store_impact", msg("Stores that lose demand"), frame, columns, terms.cut_note(len(losers)))
    return Section("impact", msg("Impact on stores"), heading, [Paragraph(rule), table])
