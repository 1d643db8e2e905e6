"""The result's tables of places: counts joined to names, neighbours and geometry."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame

from segmentr.core.arrays import Floats
from segmentr.core.geo.sphere import distance_km, lat_lon, nearest
from segmentr.core.location.demand import Places
from segmentr.messages import Message, Text
from segmentr.recipes.sites.catchments import Catchments
from segmentr.recipes.sites.gazetteer import place_names
from segmentr.recipes.sites.hotspots import Hotspots
from segmentr.recipes.sites.impact import Impact
from segmentr.recipes.sites.inputs import Ground, Listing
from segmentr.recipes.sites.robustness import Robustness
from segmentr.recipes.sites.shapes import outlines
from segmentr.recipes.sites.systems import Output


@dataclass(frozen=True)
class Tables:
    """`names` gathers the translatable form of each name of ours that a table is given."""

    candidates: Listing
    existing: Listing
    rivals: Listing
    radius_km: float
    output: Output
    names: dict[str, Text] = field(default_factory=dict)

    def sites(
        self, chosen: Places, catchments: Catchments, impact: Impact, robustness: Robustness
    ) -> GeoDataFrame:
        counts = catchments.sites
        in_radius = distance_km(chosen.vectors[:, None], self.rivals.places.vectors) <= self.radius_km
        table = self._named(chosen).set_axis(counts.index).join(counts)
        table = table.assign(
            served=impact.served,
            taken=impact.taken,
            **self._nearest("nearest_store", chosen.vectors, self.existing),
            **self._nearest("nearest_competitor", chosen.vectors, self.rivals),
            competitors_in_radius=in_radius.sum(axis=1),
            win_rate=robustness.win_rate,
        )
        return self.output.located(table, chosen.vectors)

    def runners_up(self, robustness: Robustness) -> GeoDataFrame:
        table = self._named(robustness.runners_up).assign(win_rate=robustness.runner_up_rates)
        return self.output.located(table, robustness.runners_up.vectors)

    def hotspots(
        self, found: Hotspots, ground: Ground, chosen: Places, catchments: Catchments
    ) -> GeoDataFrame:
        inside = np.flatnonzero(found.cluster >= 0)
        cluster, weight = found.cluster[inside], ground.demand.weight[inside]

        def summed(values: Floats) -> pd.Series:
            return pd.Series(np.bincount(cluster, values), dtype=float)

        site_km, site = nearest(found.middles, chosen.vectors)
        demand = summed(weight)
        names = place_names(*lat_lon(found.middles), np.maximum(found.extent_km / 2, found.eps_km))
        table = pd.DataFrame({"name": self._plain(names)}).assign(
            demand=demand,
            share=demand / ground.demand.weight.sum(),
            people=summed(ground.people[inside]),
            extent_km=found.extent_km,
            fits_catchment=found.extent_km <= 2 * self.radius_km,
            coverage_before=summed(weight * (catchments.before.km[inside] <= self.radius_km)) / demand,
            coverage=summed(weight * (catchments.after.km[inside] <= self.radius_km)) / demand,
            **self._nearest("nearest_store", found.middles, self.existing),
            nearest_site=site + 1,
            nearest_site_km=site_km,
        )
        shapes = outlines(ground.lat_lon[inside], cluster, found.middles, found.eps_km / 2)
        return self.output.located(_numbered(table, "hotspot"), found.middles, shapes)

    def stores(self, impact: Impact) -> GeoDataFrame:
        table = impact.stores.assign(name=self._plain(self.existing.titles))
        return self.output.located(_numbered(table, "store"), self.existing.places.vectors)

    def transfers(self, impact: Impact) -> pd.DataFrame:
        names = self._plain(self.existing.titles[store - 1] for store in impact.transfers["store"])
        return impact.transfers.assign(store_name=names)[["rank", "store", "store_name", "demand"]]

    def competitors(self) -> GeoDataFrame:
        table = pd.DataFrame({"name": self._plain(self.rivals.titles)})
        return self.output.located(table, self.rivals.places.vectors)

    def _named(self, sites: Places) -> pd.DataFrame:
        """A candidate keeps its own name and row label. Any other site is named after its place."""
        place = self._plain(place_names(*lat_lon(sites.vectors), self.radius_km))
        if self.candidates.points is None:
            return pd.DataFrame({"name": place, "place": place})
        name = [self.candidates.names[row] or near for row, near in zip(sites.route, place, strict=True)]
        return pd.DataFrame(
            {"name": name, "place": place, "candidate": list(self.candidates.points.index[sites.route])}
        )

    def _nearest(self, column: str, vectors: Floats, listing: Listing) -> dict[str, object]:
        km, which = nearest(vectors, listing.places.vectors)
        if not len(listing.places):
            return {column: None, f"{column}_km": np.nan}
        return {column: self._plain(listing.titles[i] for i in which), f"{column}_km": km}

    def _plain(self, texts: Iterable[Text]) -> list[str]:
        worded = [(str(text), text) for text in texts]
        self.names.update((name, text) for name, text in worded if isinstance(text, Message))
        return [name for name, _ in worded]


def _numbered(table: pd.DataFrame, name: str) -> pd.DataFrame:
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name=name))
