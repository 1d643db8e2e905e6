"""The first screen: where to open, what it is worth, and what to do next."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from segmentr.messages import Message, msg, plural, sentences
from segmentr.profiling.report.document import Grid, Point, Points, Section, Stat, Stats
from segmentr.recipes.sites.maps.figures import Maps
from segmentr.recipes.sites.pages import terms
from segmentr.recipes.sites.result import SitesResult


def recommendation(result: SitesResult, maps: Maps) -> Section:
    heading = _headline(result)
    points = [
        Points(msg("What we found"), list(islice(_findings(result), 3))),
        Points(msg("What to do"), list(islice(_actions(result), 3))),
    ]
    overview = maps.overview(msg("The recommended sites, and the demand around them"), heading)
    return Section("summary", msg("Recommendation"), heading, [_stats(result), Grid(points), overview])


def _headline(result: SitesResult) -> Message:
    n, curve = len(result.sites), result.returns
    if result.objective == "share":
        return plural(
            "One new site would lift the modelled market share from {before:percent} to {after:percent}",
            "{n:count} new sites would lift the modelled market share from {before:percent} to "
            "{after:percent}",
            n=n, before=curve.at[0, "market_share"], after=curve.at[n, "market_share"],
        )  # fmt: skip
    if result.objective == "distance" and len(result.stores):
        return plural(
            "One new site would cut the average distance to a store from {before:km} to {after:km}",
            "{n:count} new sites would cut the average distance to a store from {before:km} to {after:km}",
            n=n, before=curve.at[0, "mean_km"], after=curve.at[n, "mean_km"],
        )  # fmt: skip
    if result.objective == "distance":
        return plural(
            "With one site, the average distance to it would be {after:km}",
            "With {n:count} sites, the average distance to the nearest would be {after:km}",
            n=n, after=curve.at[n, "mean_km"],
        )  # fmt: skip
    if len(result.stores):
        return plural(
            "One new site would lift the demand within {radius:km} of a store from {before:percent} to "
            "{after:percent}",
            "{n:count} new sites would lift the demand within {radius:km} of a store from {before:percent} "
            "to {after:percent}",
            n=n, radius=result.radius_km, before=result.coverage_before, after=result.coverage,
        )  # fmt: skip
    return plural(
        "One site would have {after:percent} of demand within {radius:km}",
        "{n:count} sites would put {after:percent} of demand within {radius:km} of a store",
        n=n, radius=result.radius_km, after=result.coverage,
    )  # fmt: skip


def _stats(result: SitesResult) -> Stats:
    sites = result.sites
    today = msg("{share:percent} today", share=result.coverage_before) if len(result.stores) else ""
    of_all = msg("of {total:number} in all", total=result.total_demand)
    stats = [
        Stat(len(sites), "count", plural("new site", "new sites", n=len(sites))),
        Stat(result.coverage, "percent", msg("of demand within {radius:km}", radius=result.radius_km), today),
    ]
    if result.objective == "share":
        stats.append(Stat(sites["gain"].sum(), "number", msg("demand won"), of_all))
    else:
        stats.append(Stat(sites["new_demand"].sum(), "number", msg("demand newly in reach"), of_all))
    if len(result.stores):
        stats.append(Stat(sites["taken"].sum(), "number", msg("demand taken from existing stores")))
    else:
        stats.append(
            Stat(
                result.returns.at[len(sites), "mean_km"], "km", msg("to the nearest site"), msg("on average")
            )
        )
    return Stats(stats)


def _first_gain(result: SitesResult) -> Message:
    """What the first site does, in the terms of the objective."""
    if result.objective == "distance":
        return msg("It alone makes the average distance {after:km}.", after=result.returns.at[1, "mean_km"])
    share = result.sites["gain"].iloc[0] / result.total_demand
    if result.objective == "share":
        return msg("It wins a further {share:percent} of all demand.", share=share)
    return msg(
        "It brings {share:percent} of all demand newly within {radius:km}.",
        share=share,
        radius=result.radius_km,
    )


def _findings(result: SitesResult) -> Iterator[Point]:
    sites = result.sites
    best = sites.index[0]
    yield Point(
        msg("{site:capital} adds the most", site=terms.site(result, best))
        if len(sites) > 1
        else msg("The best position is {site}", site=terms.site(result, best)),
        _first_gain(result),
    )
    if len(result.stores) and (served := sites["served"].sum()):
        moved = sites["taken"].sum() / served
        yield Point(
            msg("{share:percent} of the new sites' demand comes from existing stores", share=moved)
            if moved
            else msg("No demand moves from existing stores"),
            msg("The rest is demand that none of them serves today.") if 0 < moved < 1 else "",
        )
    # With no store to start from, the first site's saving in travel is not measured against anything.
    is_comparable = result.objective != "distance" or len(result.stores)
    if len(sites) > 2 and is_comparable and (total := sites["gain"].sum()) > 0:
        first = (len(sites) + 1) // 2
        yield Point(
            msg(
                "The first {n:count} sites bring {share:percent} of the gain",
                n=first,
                share=sites["gain"].iloc[:first].sum() / total,
            ),
            msg("The last one brings {share:percent}.", share=sites["gain"].iloc[-1] / total),
        )
    if sites["win_rate"].notna().any():
        safe = int((sites["win_rate"] >= terms.SAFE_WIN_RATE).sum())
        yield Point(
            terms.firmness(safe, len(sites)),
            msg(
                "An area holds if at least {share:percent} of reruns, with other radii and resampled demand, "
                "also choose it.",
                share=terms.SAFE_WIN_RATE,
            ),
        )


def _actions(result: SitesResult) -> Iterator[Point]:
    sites = result.sites
    safe = sites.index[sites["win_rate"] >= terms.SAFE_WIN_RATE]
    first = (safe if len(safe) else sites.index)[0]
    advice = msg("Visit, and check rent, access and premises: this study weighs demand and distance only.")
    if first != sites.index[0]:
        advice = sentences(msg("It is the best site whose area holds under other assumptions."), advice)
    yield Point(msg("Start the search at {site}", site=terms.site(result, first)), advice)
    doubtful = sites.index[sites["win_rate"] < terms.DOUBTFUL_WIN_RATE]
    if len(doubtful):
        yield Point(
            plural("Stay flexible on one site", "Stay flexible on {n:count} sites", n=len(doubtful)),
            msg("Most reruns prefer another area to {site}.", site=terms.site(result, doubtful[0])),
        )
    if len(result.stores) and result.stores["lost"].max() > 0:
        store = result.stores.loc[result.stores["lost"].idxmax()]
        yield Point(
            msg("Plan for the effect on {store}", store=terms.name(result, store["name"])),
            msg("It would pass {share:percent} of its demand to the new sites.", share=store["lost_share"]),
        )
    if result.suggested_sites and result.suggested_sites < len(sites) - 1:
        yield Point(
            plural(
                "Open one first, then review", "Open {n:count} first, then review", n=result.suggested_sites
            ),
            msg("Returns flatten after that: set each further site's gain against its cost."),
        )
    else:
        yield Point(
            msg("Set each site's gain against its cost"),
            msg("Open down the list for as long as a site pays for itself."),
        )
