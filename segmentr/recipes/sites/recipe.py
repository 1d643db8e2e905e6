"""The site study, step by step."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Unpack

import pandas as pd

from segmentr.core.location.candidates import Study
from segmentr.core.location.demand import RoadDemand
from segmentr.core.location.plan import Plan, choose
from segmentr.errors import InputError
from segmentr.io.cells import Where
from segmentr.io.progress import progress
from segmentr.io.receipt import Choice
from segmentr.io.sources import ReadOptions, Source
from segmentr.recipes.sites.catchments import bend, measure
from segmentr.recipes.sites.hotspots import find_hotspots
from segmentr.recipes.sites.impact import impact
from segmentr.recipes.sites.market import Market, Sources, read_market
from segmentr.recipes.sites.options import Options
from segmentr.recipes.sites.result import Objective, SitesResult
from segmentr.recipes.sites.robustness import rerun
from segmentr.recipes.sites.shapes import region
from segmentr.recipes.sites.systems import Systems
from segmentr.recipes.sites.tables import Tables

# The returns curve goes on for as many sites again as were asked for, within these limits.
_FEWEST_FURTHER, _MOST_FURTHER = 5, 20


def sites(
    demand: Source,
    n_sites: int = 5,
    radius_km: float | None = None,
    *,
    lat: str | None = None,
    lon: str | None = None,
    weight: str | None = None,
    id: str | None = None,
    segment: str | None = None,
    existing: Source | None = None,
    competitors: Source | None = None,
    candidates: Source | None = None,
    within: Source | None = None,
    min_spacing_km: float = 0.0,
    distances: Any = None,
    distance_unit: str = "km",
    objective: Objective = "coverage",
    attractiveness: str | None = None,
    decay: float = 2.0,
    outside_option: float = 1.0,
    eps_km: float | None = None,
    min_samples: int | None = None,
    crs: Any = None,
    where: Where | None = None,
    random_state: int = 0,
    **reading: Unpack[ReadOptions],
) -> SitesResult:
    """Find where to open next, what each site adds, and what it takes from your own stores.

    Parameters
    ----------
    demand : path or frame
        One row per customer, order, trip or district, with coordinates or a geometry.
    n_sites : int, default=5
        How many sites to open, up to 500. Fewer are proposed if more would add nothing.
    radius_km : float, optional
        How far customers travel: try 0.5 on foot and 5-15 by car. By default, a round distance within
        which the sites could reach half of the demand.
    lat : str, optional
        The demand's latitude column, if its name does not show it.
    lon : str, optional
        The demand's longitude column, if its name does not show it.
    weight : str, optional
        The column of each row's value, such as spend or population. Without it each row counts 1.
    id : str, optional
        The customer column. A customer with many rows then counts once towards a hotspot.
    segment : str, optional
        A column of groups, such as RFM segments or personas, whose mix is given for each site.
    existing : path or frame, optional
        Your own stores. They stay open, and what they reach is not new.
    competitors : path or frame, optional
        Rivals' stores. They sway the choice only under the share objective.
    candidates : path or frame, optional
        The sites on offer. By default a site may be anywhere.
    within : path or frame, optional
        Polygons that the sites must be in. Demand outside them still counts.
    min_spacing_km : float, default=0
        The least straight-line distance from a new site to another, or to an existing store.
    distances : path, frame or array, optional
        Your own distances from the demand to the candidates and existing stores: a long or wide table
        matched by id, or an array with a row per demand row and a column per candidate, then per store.
    distance_unit : {"km", "m", "mi"}, default="km"
        The unit of the distances.
    objective : {"coverage", "distance", "share"}, default="coverage"
        The most new demand in the radius, the shortest average trip, or the largest Huff market share.
    attractiveness : str, optional
        For the share objective: a column of the stores, competitors or candidates, such as floor area.
    decay : float, default=2
        For the share objective: pull falls by exp(decay) with each radius. Try 1 for destination shopping
        and 4 for convenience.
    outside_option : float, default=1
        For the share objective: the pull of buying elsewhere or not at all. At 1, a lone average store
        wins half of the demand at the radius; at 9, a tenth.
    eps_km : float, optional
        How close people must be to form a hotspot: try 0.1 in a city centre and 2 across a region.
        By default, from the knee of the k-distance curve.
    min_samples : int, optional
        How many people must be that close. By default 5 to 200, by the size of the data.
    crs : str or mapping, optional
        The coordinates' system, such as "EPSG:27700", "GCJ-02" or "BD-09": one for all tables, or one each
        for any of "demand", "existing", "competitors", "candidates", "within" and "output".
    where : mapping, optional
        Keep only the demand rows that match, as in {"segment": "Champions"}.
    random_state : int, default=0
        The seed of the resamples. It does not affect the sites.
    **reading
        sheet, encoding, separator, decimal, date_order and header, for the demand.

    Returns
    -------
    SitesResult
    """
    options = Options(
        n_sites=n_sites,
        radius_km=radius_km,
        objective=objective,
        min_spacing_km=min_spacing_km,
        eps_km=eps_km,
        min_samples=min_samples,
        decay=decay,
        outside_option=outside_option,
        distance_unit=distance_unit,
        random_state=random_state,
    )
    sources = Sources(
        demand=demand,
        columns={"lat": lat, "lon": lon, "id": id, "weight": weight, "where": where},
        reading=reading,
        segment=segment,
        listings={"candidates": candidates, "existing": existing, "competitors": competitors},
        attractiveness=attractiveness,
        within=within,
        distances=distances,
        systems=Systems(crs),
    )
    with progress("Reading the places") as step:
        market = read_market(sources, options)
        step("Choosing the sites")
        study, radius = _study(market, options)
        plan = choose(study, n_sites, min(max(n_sites, _FEWEST_FURTHER), _MOST_FURTHER))
        if not plan.n_chosen:
            raise InputError(
                f"No allowed site adds any demand within {study.goal.radius_km:g} km: the existing stores "
                "already serve it, or it is out of reach. Change radius_km=, or loosen within=, candidates= "
                "or min_spacing_km=."
            )
        step("Finding hotspots and testing the choice")
        return _result(market, options, study, plan, radius)


def _study(market: Market, options: Options) -> tuple[Study, Choice]:
    """The question for the solver, and how its radius was set."""
    demand = market.ground.demand
    demand = demand if demand.weight.all() else demand[demand.weight > 0]
    candidates = None if market.candidates.points is None else market.candidates.places
    radius_km, radius = options.radius(demand, candidates)
    study = Study(
        demand,
        options.goal(radius_km, market.competitors.places),
        market.existing.places,
        region=None if market.area is None else region(market.area),
        spacing_km=options.min_spacing_km,
    )
    if candidates is None:
        return study, radius
    allowed = candidates[study.allows(candidates.vectors)]
    if len(allowed) < options.n_sites:
        rules = "" if len(allowed) == len(candidates) else " that meet within= and min_spacing_km="
        raise InputError(
            f"n_sites is {options.n_sites}, but candidates= has only {len(allowed):,} usable rows{rules}. "
            "Ask for fewer sites, or offer more."
        )
    return replace(study, candidates=allowed), radius


def _result(market: Market, options: Options, study: Study, plan: Plan, radius: Choice) -> SitesResult:
    ground, goal, chosen = market.ground, study.goal, plan.chosen
    catchments = measure(ground, goal, study.stores, plan, market.segments)
    effect = impact(ground.demand, goal, study.stores, chosen, catchments)
    before, after = catchments.returns.loc[0], catchments.returns.loc[plan.n_chosen]
    robustness = rerun(study, plan, after["mean_km"], options.random_state)
    hotspots = find_hotspots(ground, options.eps_km, options.min_samples)
    tables = Tables(market.candidates, market.existing, market.competitors, goal.radius_km, market.output)
    n_candidates = None if study.candidates is None else len(study.candidates)
    choices = [radius, *options.choices(plan, goal.radius_km, n_candidates), *hotspots.choices]
    points = {
        "lat": ground.lat_lon[:, 0],
        "lon": ground.lat_lon[:, 1],
        "weight": ground.demand.weight,
        "people": ground.people,
        "covered_before": catchments.before.km <= goal.radius_km,
        "covered": catchments.after.km <= goal.radius_km,
        "hotspot": hotspots.cluster + 1,
    }
    return SitesResult(
        sites=tables.sites(chosen, catchments, effect, robustness),
        hotspots=tables.hotspots(hotspots, ground, chosen, catchments),
        stores=tables.stores(effect),
        transfers=tables.transfers(effect),
        competitors=tables.competitors(),
        returns=catchments.returns,
        robustness=robustness.table,
        runners_up=tables.runners_up(robustness),
        rings=catchments.rings,
        mix=catchments.mix,
        k_distances=hotspots.k_distances,
        points=pd.DataFrame(points, copy=False),
        within=market.area,
        coverage=float(after["coverage"]),
        coverage_before=float(before["coverage"]),
        total_demand=float(ground.demand.weight.sum()),
        objective=options.objective,
        radius_km=goal.radius_km,
        by_road=isinstance(ground.demand, RoadDemand),
        method=plan.method,
        gap=plan.gap,
        suggested_sites=bend(catchments.returns),
        eps_km=hotspots.eps_km,
        min_samples=hotspots.min_samples,
        weight=market.weight,
        names=tables.names,
        receipt=market.receipt.choosing(*choices).noting(*options.shortfall(plan.n_chosen)),
        paths=market.paths,
    )
