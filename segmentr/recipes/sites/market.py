"""Everything that a study reads, tied together by one kind of distance."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from segmentr.core.arrays import Floats
from segmentr.core.geo.sphere import distance_km, unit_vectors
from segmentr.errors import InputError
from segmentr.io.engines import in_engine
from segmentr.io.places import Points, read_points
from segmentr.io.receipt import Choice, Receipt
from segmentr.io.reducing import read_demand_cells
from segmentr.io.sources import ReadOptions, Source
from segmentr.messages import Message, msg, plural
from segmentr.recipes.sites.inputs import Ground, Kind, Listing, read_customers, read_segments, with_appeal
from segmentr.recipes.sites.options import Options
from segmentr.recipes.sites.roads import read_roads
from segmentr.recipes.sites.systems import Output, Systems

# Roads are one to three times as long as the straight line. This many times as long, they are in metres.
_METRES_RATIO = (700, 3_000)
# A radius beyond this was given in the same wrong unit as the distances, so the two still agree.
_WIDEST_CATCHMENT_KM = 100


@dataclass(frozen=True)
class Sources:
    """The tables that `sites` was given. `columns` are those of the demand, for `read_points`."""

    demand: Source
    columns: Mapping[str, Any]
    reading: ReadOptions
    segment: str | None
    listings: Mapping[Kind, Source | None]
    attractiveness: str | None
    within: Source | None
    distances: Any
    systems: Systems


@dataclass(frozen=True)
class Market:
    ground: Ground
    segments: pd.Categorical | None
    weight: str | None
    candidates: Listing
    existing: Listing
    competitors: Listing
    area: shapely.Geometry | None
    output: Output
    receipt: Receipt
    paths: tuple[Path, ...]


def read_market(sources: Sources, options: Options) -> Market:
    """Read the small tables first, so that a slip in one is refused before the demand is loaded."""
    systems = sources.systems
    if sources.distances is not None and sources.listings["candidates"] is None:
        raise InputError("distances= needs candidates=: a site that may be anywhere has no road distances.")
    listings = [Listing.read(kind, source, systems) for kind, source in sources.listings.items()]
    if sources.attractiveness is not None:
        if options.objective != "share":
            raise InputError("attractiveness= matters only to objective='share'. Set that, or leave it out.")
        listings = with_appeal(listings, sources.attractiveness)
    areas = None if sources.within is None else systems.areas(sources.within)
    # Road distances belong to single rows, which cells would merge.
    by_cell = in_engine(sources.demand) and sources.distances is None
    read = partial(read_demand_cells, keep=[*filter(None, [sources.segment])]) if by_cell else read_points
    points, lat, lon = systems.points("demand", sources.demand, sources.columns, read, **sources.reading)
    segments = None if sources.segment is None else read_segments(points, sources.segment)

    # Places are numbered through the tables, candidates first, as the rows of a road matrix are.
    starts = np.cumsum([0, *(len(listing.places) for listing in listings)])
    listings = [
        replace(listing, places=replace(listing.places, route=np.arange(start, stop)))
        for listing, start, stop in zip(listings, starts, starts[1:], strict=False)
    ]
    receipt = points.receipt.choosing(*systems.choices())
    receipt = receipt.noting(*(note for listing in listings for note in listing.account()))
    paths = [*points.paths, *(path for each in listings if each.points for path in each.points.paths)]
    km = None
    if sources.distances is not None:
        # Competitors need distances only where they draw demand.
        routed = listings if options.objective == "share" else listings[:2]
        tables: dict[str, Points] = {each.kind: each.points for each in routed if each.points}
        roads = read_roads(sources.distances, points, tables, options.distance_unit)
        km, paths = roads.km, [*paths, *roads.paths]
        straight = distance_km(listings[0].places.vectors[0], unit_vectors(lat, lon))
        receipt = receipt.choosing(_by_road()).noting(*_road_notes(km, straight, options))
    column = sources.columns["weight"] and points.table.resolve(sources.columns["weight"])
    weight, customer, output = (
        points.frame["weight"].to_numpy(),
        read_customers(points),
        systems.output(points),
    )
    cells = points.frame[["people", "lump"]].to_numpy().T if by_cell else None
    # The cells as read take more memory than all that follows.
    del points
    return Market(
        Ground.of(lat, lon, weight, customer, km, cells),
        segments,
        column,
        listings[0],
        listings[1],
        listings[2],
        None if areas is None else areas.geometry,
        output,
        receipt,
        (*paths, *(areas.paths if areas else ())),
    )


def _by_road() -> Choice:
    reason = msg(
        "Used for every trip from demand to a store. Hotspots, spacing and distances between stores, "
        "which the table does not hold, are straight lines."
    )
    return Choice(msg("Distances"), msg("From the table supplied"), reason, "distances")


def _road_notes(km: Floats, straight_km: Floats, options: Options) -> list[Message]:
    """Notes on gaps and on the unit, or a refusal where either would make the answer wrong.

    `straight_km` are the straight lines for the first row of `km`.
    """
    notes = []
    if gaps := int(np.isinf(km).sum()):
        if options.objective == "distance":
            raise InputError(
                f"distances= lacks {gaps:,} of the {km.size:,} pairs of demand and site, and "
                "objective='distance' needs them all. Fill them in, with a long distance for no route."
            )
        notes.append(
            plural(
                "One pair of demand and site has no distance, and counts as out of reach.",
                "{n:count} pairs of demand and site have no distance, and count as out of reach.",
                n=gaps,
            )
        )
    comparable = np.isfinite(km[0]) & (straight_km > 0)
    ratio = np.median(km[0, comparable] / straight_km[comparable]) if comparable.any() else 1
    if _METRES_RATIO[0] < ratio < _METRES_RATIO[1]:
        if options.objective != "distance" and (options.radius_km or np.inf) < _WIDEST_CATCHMENT_KM:
            raise InputError(
                f"distances= are about {ratio:,.0f} times the straight lines, so they seem to be in metres. "
                "Say so with distance_unit='m'."
            )
        notes.append(
            msg(
                "The distances are about {ratio:count} times the straight lines: they may be metres.",
                ratio=ratio,
            )
        )
    return notes
