"""The site report's maps: the overview, today's white space, the hotspots and each site's close-up."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import shapely

from segmentr.core.arrays import Floats
from segmentr.core.geo import sphere
from segmentr.messages import Text, msg, plural
from segmentr.profiling.report.canvas import NARROW_PX, WIDE_PX, Canvas, Spec
from segmentr.profiling.report.document import Column, Figure
from segmentr.profiling.report.palette import ACCENT, INK, WHITE
from segmentr.recipes.sites.maps.hexagons import Hexagons
from segmentr.recipes.sites.maps.sheet import Sheet
from segmentr.recipes.sites.maps.view import View

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

    from segmentr.recipes.sites.result import SitesResult

# Fixed whatever the brand's colour: demand, sites and competitors must always be told apart.
_DEMAND, _SERVED, _COMPETITOR = "#14629c", "#7d8793", "#882255"
_HEIGHTS = {WIDE_PX: (360, 440), NARROW_PX: (280, 400)}
_CLOSE_UP_PX = 290
# The overview frames this share of demand, so that a few far-off rows do not shrink the rest to a speck.
_FRAMED_SHARE = 0.92
_FRAMING_POINTS = 20_000
# Beyond this many, numbers would hide the map; the rest are plain dots.
_MOST_BADGES = 30
_MOST_CIRCLES = 100


def _positions(places: GeoDataFrame) -> pd.DataFrame:
    """WGS84 positions on the table's index. Its own `lat` and `lon` may be on China's shifted grids."""
    points = places.geometry.to_crs(4326)
    return pd.DataFrame({"lat": points.y, "lon": points.x})


def _vectors(rows: pd.DataFrame) -> Floats:
    return sphere.unit_vectors(rows["lat"], rows["lon"])


class Maps:
    """The maps of one study. Those of the whole area share their view and their cells."""

    def __init__(self, result: SitesResult) -> None:
        self._result = result
        self._sites = _positions(result.sites)
        self._stores, self._competitors = _positions(result.stores), _positions(result.competitors)
        self._grounds: dict[tuple[int, int | None], tuple[View, Hexagons]] = {}

    def overview(self, title: Text, alt: Text) -> Figure:
        def paint(sheet: Sheet, hexagons: Hexagons) -> None:
            sheet.demand(hexagons, [(msg("Demand"), _DEMAND, True)])
            self._catchments(sheet)
            self._neighbours(sheet)
            sheet.markers(self._sites.iloc[_MOST_BADGES:], msg("Further new site"), "circle", ACCENT)
            sheet.badges(self._sites.iloc[:_MOST_BADGES], msg("New site, by rank"), ACCENT)

        return self._figure("map_overview", title, alt, paint)

    def white_space(self, title: Text, alt: Text) -> Figure:
        def paint(sheet: Sheet, hexagons: Hexagons) -> None:
            served = hexagons.cells["served"] >= hexagons.cells["weight"] / 2
            parts = [(msg("Mostly out of reach"), ACCENT, ~served), (msg("Mostly in reach"), _SERVED, served)]
            sheet.demand(hexagons, parts)
            self._neighbours(sheet)

        return self._figure("map_white_space", title, alt, paint)

    def hotspots(self, title: Text, alt: Text, shown: GeoDataFrame) -> Figure:
        outlines = shown.geometry.to_crs(4326)
        inside = outlines.representative_point()
        spots = pd.DataFrame({"lat": inside.y, "lon": inside.x})

        def paint(sheet: Sheet, hexagons: Hexagons) -> None:
            sheet.demand(hexagons, [(msg("Demand"), _DEMAND, True)])
            # Rounded off, an outline's corners no longer point at the homes that made them.
            shapes = [sheet.view.shape(outline).buffer(6).buffer(-4).simplify(0.4) for outline in outlines]
            sheet.area(shapely.union_all(shapes) & sheet.view.frame, stroke=ACCENT, strokeWidth=1.8)
            sheet.badges(spots, msg("Hotspot, by demand"), INK)

        figure = self._figure("map_hotspots", title, alt, paint)
        beyond = spots.index.difference(self._ground(WIDE_PX, None)[0].visible(spots).index)
        note = plural(
            "Hotspot {numbers:list} lies beyond the map.",
            "Hotspots {numbers:list} lie beyond the map.",
            n=len(beyond),
            numbers=list(map(str, beyond)),
        )
        return replace(figure, note=note) if len(beyond) else figure

    def close_up(self, rank: int, title: Text, alt: Text, rings_km: list[float]) -> Figure:
        site = self._sites.loc[[rank]]
        centre = _vectors(site)[0]

        def paint(sheet: Sheet, hexagons: Hexagons) -> None:
            sheet.demand(hexagons, [(msg("Demand"), _DEMAND, True)])
            for km in rings_km:
                is_catchment = np.isclose(km, self._result.radius_km)
                look = {"strokeWidth": 1.8} if is_catchment else {"strokeWidth": 1, "strokeDash": [3, 3]}
                sheet.area(sheet.view.circle(centre, km), stroke=ACCENT, **look)
            self._neighbours(sheet)
            for km in rings_km[1:]:  # The innermost ring has no room for its label.
                x, y = sheet.view.pixels(*sphere.lat_lon(sphere.displaced(centre, 0, km)))
                sheet.caption(float(x), float(y), msg("{km:km}", km=km))
            sheet.badges(self._sites.loc[[rank, *self._sites.index.drop(rank)]], msg("New site"), ACCENT)

        return self._figure(f"map_site_{rank}", title, alt, paint, rank)

    def _figure(
        self,
        key: str,
        title: Text,
        alt: Text,
        paint: Callable[[Sheet, Hexagons], None],
        rank: int | None = None,
    ) -> Figure:
        def draw(canvas: Canvas) -> Spec:
            view, hexagons = self._ground(canvas.width if rank is None else NARROW_PX, rank)
            sheet = Sheet(view, canvas, self._result.within)
            paint(sheet, hexagons)
            return sheet.finish()

        view, hexagons = self._ground(WIDE_PX if rank is None else NARROW_PX, rank)
        lat, lon = view.degrees(hexagons.cells["x"].to_numpy(float), hexagons.cells["y"].to_numpy(float))
        cells = hexagons.cells.assign(lat=np.round(lat, 4), lon=np.round(lon, 4))
        columns = [
            Column("lat", msg("Latitude of the cell")),
            Column("lon", msg("Longitude of the cell")),
            Column("weight", msg("Demand"), "number"),
            Column("served", msg("Within reach today"), "number"),
        ]
        return Figure(key, title, alt, cells, columns, draw)

    def _ground(self, width: int, rank: int | None) -> tuple[View, Hexagons]:
        if (width, rank) not in self._grounds:
            if rank is None:
                view = View.holding(self._framed, width, _HEIGHTS[width])
            else:
                reach_km = self._result.rings["to_km"].max()
                ring = sphere.circle(_vectors(self._sites.loc[[rank]])[0], reach_km, 8)
                view = View.holding(ring, width, (_CLOSE_UP_PX, _CLOSE_UP_PX))
            hexagons = Hexagons.of(view.visible(self._result.points), view.width * view.height)
            self._grounds[width, rank] = view, hexagons
        return self._grounds[width, rank]

    @cached_property
    def _framed(self) -> Floats:
        """What the whole-area maps must hold: every catchment, and the bulk of demand."""
        points = self._result.points
        spaced = np.linspace(0, 1, _FRAMING_POINTS + 2)[1:-1] * points["weight"].sum()
        vectors = _vectors(points.iloc[np.searchsorted(points["weight"].cumsum(), spaced)])
        away = sphere.distance_km(vectors, sphere.normalised(np.median(vectors, axis=0)))
        rings = [sphere.circle(site, self._result.radius_km, 8) for site in _vectors(self._sites)]
        return np.concatenate([vectors[away <= np.quantile(away, _FRAMED_SHARE)], *rings])

    def _catchments(self, sheet: Sheet) -> None:
        if self._result.by_road:  # A circle would misstate a reach that is measured along roads.
            return
        circles = [
            sheet.view.circle(site, self._result.radius_km) for site in _vectors(self._sites[:_MOST_CIRCLES])
        ]
        pieces = [piece for piece in shapely.get_parts(circles) if piece.area]
        sheet.area(shapely.MultiPolygon(pieces), stroke=ACCENT, strokeWidth=1.3)
        label = msg("Within {radius:km}", radius=self._result.radius_km)
        sheet.key(label, shape="circle", size=150, stroke=ACCENT, strokeWidth=1.3, fill=WHITE, opacity=1)

    def _neighbours(self, sheet: Sheet) -> None:
        sheet.markers(self._competitors, msg("Competitor"), "triangle-up", _COMPETITOR)
        sheet.markers(self._stores, msg("Existing store"), "square", INK)
