"""The study on an interactive map. As in the report, demand is summed into cells and never shown by home."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame

from segmentr.core.geo.sphere import KM_PER_DEGREE, unit_vectors
from segmentr.errors import InputError
from segmentr.messages import Wording
from segmentr.profiling.report.document import SMALLEST_GROUP
from segmentr.recipes.sites.maps.hexagons import holds_enough
from segmentr.recipes.sites.shapes import discs

if TYPE_CHECKING:
    from segmentr.recipes.sites.result import SitesResult

# A browser stays responsive with this many shapes in a layer.
_MOST_SHAPES = 4_000
# Cells grow no taller than this many degrees.
_TALLEST = 10.0
_SHADES = ("#dbe7f3", "#a9c6e2", "#6fa0cd", "#3b76b0", "#174a80")
_SITE, _STORE, _COMPETITOR, _OUTLINE = "#c8500a", "#1b2733", "#7a4fa3", "#52606d"
_BADGE = (
    '<div style="width:24px;line-height:24px;border-radius:50%;text-align:center;font:bold 12px/24px '
    'sans-serif;color:#fff;background:{colour}">{rank}</div>'
)


def interactive_map(result: SitesResult, tiles: str | None, attribution: str | None) -> Any:
    """A folium map with a layer for each of the result's tables."""
    try:
        import folium
    except ImportError:
        raise InputError("explore() needs the explore extra: pip install folium") from None
    try:
        canvas = folium.Map(tiles=tiles, attr=attribution, control_scale=True, prefer_canvas=True)
    except ValueError:
        raise InputError(
            f"tiles={tiles!r} is not a known provider such as 'OpenStreetMap'. For a URL, add attribution=."
        ) from None

    def layer(name: str, shapes: GeoDataFrame, shown: list[str], **style: Any) -> None:
        if len(shapes):
            folium.GeoJson(
                _labelled(shapes, shown),
                name=name,
                style_function=lambda shape: {"fillColor": shape["properties"].get("shade"), **style},
                marker=folium.CircleMarker(radius=4, fill=True),
                tooltip=folium.GeoJsonTooltip(["label"], labels=False) if shown else None,
            ).add_to(canvas)

    sites, cells = result.sites.to_crs(4326), _cells(result.points, result.radius_km)
    catchments = discs(unit_vectors(sites.geometry.y, sites.geometry.x), result.radius_km)
    hotspots = result.hotspots[result.hotspots["people"] >= SMALLEST_GROUP].head(_MOST_SHAPES)
    area = GeoDataFrame(geometry=[] if result.within is None else [result.within], crs=4326)
    layer("Demand", cells, ["demand"], stroke=False, fillOpacity=0.75)
    layer("Allowed area", area, [], color=_OUTLINE, weight=1, fill=False)
    layer("Hotspots", hotspots, ["name", "demand"], color=_STORE, weight=1, fill=False)
    layer("Catchments", GeoDataFrame(geometry=catchments, crs=4326), [], color=_SITE, weight=2, fill=False)
    layer("Competitors", result.competitors, ["name"], stroke=False, fillColor=_COMPETITOR, fillOpacity=1)
    layer("Stores", result.stores, ["name", "lost"], stroke=False, fillColor=_STORE, fillOpacity=1)
    badges = folium.FeatureGroup("New sites").add_to(canvas)
    for rank, site in _labelled(sites, ["name", "demand", "new_demand"]).iterrows():
        icon = folium.DivIcon(
            _BADGE.format(colour=_SITE, rank=rank), icon_size=(24, 24), icon_anchor=(12, 12)
        )
        folium.Marker((site.geometry.y, site.geometry.x), tooltip=site["label"], icon=icon).add_to(badges)
    folium.LayerControl().add_to(canvas)
    west, south, east, north = shapely.total_bounds(catchments)
    canvas.fit_bounds([(south, west), (north, east)])
    return canvas


def _cells(points: pd.DataFrame, radius_km: float) -> GeoDataFrame:
    """Squares of half a radius, or as much larger as leaves most people in one that may be shown."""
    height = min(radius_km / 2 / KM_PER_DEGREE, _TALLEST)
    stretch = 1 / max(np.cos(np.radians(points["lat"].median())), 0.1)
    while True:
        keys = [np.floor(points["lat"] / height), np.floor(points["lon"] / (height * stretch))]
        cells = points[["weight", "people"]].groupby(keys).sum()
        shown = cells[cells["people"] >= SMALLEST_GROUP].nlargest(_MOST_SHAPES, "weight")
        if holds_enough(shown, cells) or height >= _TALLEST:
            break
        height *= 2
    row, column = (shown.index.get_level_values(level).to_numpy() for level in (0, 1))
    width = height * stretch
    squares = shapely.box(column * width, row * height, (column + 1) * width, (row + 1) * height)
    shade = np.ceil(shown["weight"].rank(pct=True).to_numpy() ** 2 * len(_SHADES)).astype(int) - 1
    table = {"demand": shown["weight"].to_numpy(), "shade": np.take(_SHADES, shade)}
    return GeoDataFrame(table, geometry=squares, crs=4326)


def _labelled(shapes: GeoDataFrame, shown: list[str]) -> GeoDataFrame:
    """`shapes` in degrees, with only a shade and a tooltip."""

    def line(column: str, value: Any) -> str:
        if column != "name":
            return f"{column.replace('_', ' ').capitalize()}: {Wording().number(value)}"
        # folium puts tooltips in JavaScript templates, and those through Jinja.
        return escape(value).translate({ord(mark): f"&#{ord(mark)};" for mark in "`${}\\"})

    rows = zip(*(shapes[column] for column in shown), strict=True)
    labels = ["<br>".join(map(line, shown, row)) for row in rows] if shown else ""
    return shapes.filter(["shade", "geometry"]).assign(label=labels).to_crs(4326)
