"""What a site study found, as plain tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import pandas as pd

from segmentr.io.receipt import Receipt
from segmentr.messages import Text
from segmentr.recipes.result import Result

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from shapely import Geometry

    from segmentr.profiling.report.document import Document

Objective: TypeAlias = Literal["coverage", "distance", "share"]


@dataclass(frozen=True, eq=False, repr=False)
class SitesResult(Result):
    """The best places to open, what each adds, and the evidence.

    Demand is the sum of `weight=`, or a count of rows; `people` counts each `id=` once, or else rows.
    A `geometry` is in the demand's own CRS. `lat` and `lon` are degrees, in GCJ-02 or BD-09 if the demand
    was; `points` and `within` are always WGS84.

    Attributes
    ----------
    sites : GeoDataFrame
        By `rank`, the greedy order within the chosen set: `name` (the candidate's own, else its place),
        `place`, `lat`, `lon`, `demand` and `people` in the radius, `new_demand` that no store or
        better-ranked site reaches, `gain` (the same increment in the objective's terms: demand reached,
        demand-km saved or demand won), `served` once all are open, `taken` from existing stores,
        `nearest_store`, `nearest_store_km`, `nearest_competitor`, `nearest_competitor_km`,
        `competitors_in_radius`, `win_rate` (the mean of its rates under other radii and under resamples)
        and, with `candidates=`, its row label there, `candidate`.
    hotspots : GeoDataFrame
        By `hotspot`, most demand first, with outlines: `name`, `lat`, `lon`, `demand`, `share`, `people`,
        `extent_km`, `fits_catchment`, `coverage_before`, `coverage`, `nearest_store`, `nearest_store_km`,
        `nearest_site` (a rank) and `nearest_site_km`.
    stores : GeoDataFrame
        By `store`, one row per existing store: `name`, `lat`, `lon`, `demand_before`, `demand_after`,
        `lost` and `lost_share`. A store serves the demand in its radius that has no nearer one;
        under the `share` objective, its Huff share.
    transfers : DataFrame
        What each site takes from each store, largest first: `rank`, `store`, `store_name`, `demand`.
    competitors : GeoDataFrame
        `name`, `lat`, `lon`.
    returns : DataFrame
        By `n_sites`, from 0 to beyond the shortlist: `coverage`, `new_demand` and `gain` of that site,
        `mean_km` to the nearest store, `market_share` (`share` objective only) and `shortlisted`.
    robustness : DataFrame
        One row per site and scenario: `rank`, `scenario` ("radius" or "resample"), `radius_km`, `runs`, and
        `wins`, the runs that put a site in the same area.
    runners_up : GeoDataFrame
        Areas off the shortlist that won in some runs: `name`, `lat`, `lon`, `win_rate`.
    rings : DataFrame
        Demand by distance from each site, ring by ring: `rank`, `from_km`, `to_km`, `demand`, `people`,
        and `unserved`, the part that no existing store reaches.
    mix : DataFrame
        With `segment=`, each site's catchment: `rank`, `segment`, `demand`, `people`, `share`,
        `overall_share` and `index` (100 is the share in all demand).
    k_distances : DataFrame
        The curve that `eps_km` is read from: `share` of people who have `min_samples` neighbours within `km`.
    points : DataFrame
        Each distinct place of demand: `lat`, `lon`, `weight`, `people`, `covered_before`, `covered` and
        `hotspot` (0 for none). These may be homes, so they are never saved or drawn one by one.
    coverage, coverage_before : float
        The share of all demand within the radius of a store, with and without the new sites.
    method : {"exact", "heuristic", "free"}
        Proven best; greedy with swaps; or the latter followed by moving each site to its best position.
    gap : float or None
        The most by which any other choice could be better, as a share of the objective; None if unknown.
    suggested_sites : int or None
        Where the returns curve bends, if it does.
    weight : str or None
        The column that demand is measured in.
    names : mapping
        Our own place names, as they stand in the tables, to their translatable form.
    """

    sites: GeoDataFrame
    hotspots: GeoDataFrame
    stores: GeoDataFrame
    transfers: pd.DataFrame
    competitors: GeoDataFrame
    returns: pd.DataFrame
    robustness: pd.DataFrame
    runners_up: GeoDataFrame
    rings: pd.DataFrame
    mix: pd.DataFrame
    k_distances: pd.DataFrame
    points: pd.DataFrame
    within: Geometry | None
    coverage: float
    coverage_before: float
    total_demand: float
    objective: Objective
    radius_km: float
    by_road: bool
    method: Literal["exact", "heuristic", "free"]
    gap: float | None
    suggested_sites: int | None
    eps_km: float
    min_samples: int
    weight: str | None
    names: Mapping[str, Text]
    receipt: Receipt
    paths: tuple[Path, ...]

    def document(self) -> Document:
        from segmentr.recipes.sites.pages import document

        return document(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        optional = ("hotspots", "stores", "transfers", "returns", "robustness", "runners_up", "rings", "mix")
        found = {name: getattr(self, name) for name in optional}
        return {"sites": self.sites} | {name: table for name, table in found.items() if len(table)}

    def explore(self, tiles: str | None = None, attribution: str | None = None) -> Any:
        """An interactive map, for a notebook or its own ``.save("map.html")``. Needs the explore extra.

        Parameters
        ----------
        tiles : str, optional
            Street tiles: a provider such as "OpenStreetMap", or a URL with {z}, {x} and {y}. None by
            default, since a tile server learns where you are looking.
        attribution : str, optional
            The credit for tiles given by URL.

        Returns
        -------
        folium.Map
        """
        from segmentr.recipes.sites.explore import interactive_map

        return interactive_map(self, tiles, attribution)
