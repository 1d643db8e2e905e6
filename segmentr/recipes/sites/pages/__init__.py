"""The site report: the recommendation first, then where demand is, each site, and the evidence."""

from __future__ import annotations

from segmentr.messages import msg, plural
from segmentr.profiling.report.document import Document
from segmentr.recipes.sites import gazetteer
from segmentr.recipes.sites.maps.figures import Maps
from segmentr.recipes.sites.pages import demand, evidence, shortlist, summary
from segmentr.recipes.sites.result import SitesResult


def document(result: SitesResult) -> Document:
    maps = Maps(result)
    sections = [
        summary.recommendation(result, maps),
        shortlist.ranking(result),
        demand.white_space(result, maps),
        demand.hotspots(result, maps),
        shortlist.site_by_site(result, maps),
        shortlist.impact(result),
        evidence.how_many(result),
        evidence.robustness(result),
        evidence.method(result),
    ]
    subtitle = plural(
        "From one row of demand, with a catchment of {radius:km}",
        "From {n:count} rows of demand, with a catchment of {radius:km}",
        n=result.receipt.rows_used,
        radius=result.radius_km,
    )
    found = [section for section in sections if section]
    return Document(msg("Where to open next"), subtitle, found, credits=[gazetteer.CREDIT])
