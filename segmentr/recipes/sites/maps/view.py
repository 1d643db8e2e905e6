"""The part of the Earth that a map shows, and its projection to pixels."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike
from pyproj import Proj

from segmentr.core.arrays import Floats, Mask
from segmentr.core.geo import sphere

# Up to this far from its centre an azimuthal map keeps shapes well. Beyond, the whole world is shown.
_WIDEST_REGION_KM = 5000
_WORLD = "+proj=eqearth +R={radius}"
_REGION = "+proj=laea +lat_0={lat} +lon_0={lon} +R={radius}"
# The outlines are drawn at 1:50 million: on a closer map their coasts would cut through streets.
_CLOSEST_OUTLINE_KM_PER_PX = 0.35
_MARGIN_PX = 26
# An outline may have one corner for this much of the map: enough for the eye, and it bounds the file.
_PX2_PER_CORNER = 160


@dataclass(frozen=True)
class View:
    """An equal-area projection, so that equal cells on the page hold equal ground. North is up."""

    projection: Proj
    centre: Floats | None  # None for the whole world.
    left_km: float
    top_km: float
    km_per_px: float
    width: int
    height: int

    @classmethod
    def holding(cls, vectors: Floats, width: int, heights: tuple[int, int]) -> View:
        """The closest view of `vectors` that is `width` wide, and between the two `heights`."""
        centre: Floats | None = sphere.normalised(vectors.min(axis=0) + vectors.max(axis=0))
        if centre is None or sphere.distance_km(vectors, centre).max() > _WIDEST_REGION_KM:
            centre, projection = None, Proj(_WORLD.format(radius=sphere.EARTH_RADIUS_KM))
        else:
            lat, lon = sphere.lat_lon(centre)
            projection = Proj(_REGION.format(lat=lat, lon=lon, radius=sphere.EARTH_RADIUS_KM))
        x, y = projection(*sphere.lat_lon(vectors)[::-1])
        room = np.array([width, heights[1]]) - 2 * _MARGIN_PX
        scale = float((np.array([np.ptp(x), np.ptp(y)]) / room).max())
        height = int(np.clip(np.ptp(y) / scale + 2 * _MARGIN_PX, *heights))
        left, top = (x.min() + x.max() - scale * width) / 2, (y.min() + y.max() + scale * height) / 2
        return cls(projection, centre, left, top, scale, width, height)

    def pixels(self, lat: ArrayLike, lon: ArrayLike) -> tuple[Floats, Floats]:
        x, y = self.projection(np.asarray(lon, float), np.asarray(lat, float))
        return (x - self.left_km) / self.km_per_px, (self.top_km - y) / self.km_per_px

    def degrees(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Latitude and longitude; infinite off the edge of the world."""
        east, north = self.left_km + x * self.km_per_px, self.top_km - y * self.km_per_px
        return self.projection(east, north, inverse=True)[::-1]

    def visible(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The `rows`, with `lat` and `lon`, that lie on the map, with their pixel `x` and `y`."""
        rows = rows[self._may_show(rows["lat"].to_numpy())]
        x, y = self.pixels(rows["lat"], rows["lon"])
        return rows.assign(x=x, y=y)[(x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)]

    def shape(self, geometry: object) -> shapely.Geometry:
        """Polygons in degrees as one shape in pixels, cut to the frame and no finer than can be seen."""
        parts = shapely.get_parts(geometry)
        parts = parts[[self._faces_us(part) for part in parts]] if len(parts) else parts
        drawn = shapely.transform(parts, lambda lon, lat: self.pixels(lat, lon), interleaved=False)
        drawn = drawn[shapely.intersects(shapely.envelope(drawn), self.frame) & (shapely.area(drawn) > 1)]
        cut = shapely.intersection(shapely.buffer(shapely.simplify(drawn, 0.4), 0), self.frame)
        pieces, tolerance = shapely.get_parts(cut), 0.5
        while shapely.get_num_coordinates(pieces).sum() > self.width * self.height / _PX2_PER_CORNER:
            tolerance *= 1.4
            pieces = shapely.simplify(pieces[shapely.area(pieces) > 8 * tolerance**2], tolerance)
        return shapely.MultiPolygon([piece for piece in pieces if piece.area])

    def circle(self, vector: Floats, radius_km: float) -> shapely.Geometry:
        """A catchment, in pixels."""
        if self.centre is None:  # Here a true ring could cross the map's edge, and is a dot anyway.
            disc = shapely.Point(self.pixels(*sphere.lat_lon(vector))).buffer(radius_km / self.km_per_px)
        else:
            disc = shapely.Polygon(
                np.column_stack(self.pixels(*sphere.lat_lon(sphere.circle(vector, radius_km, 48))))
            )
        return disc.buffer(0) & self.frame

    @property
    def frame(self) -> shapely.Polygon:
        return shapely.box(0, 0, self.width, self.height)

    def land(self) -> shapely.Geometry | None:
        """Countries, where the map is wide enough for them to be true."""
        return self.shape(_countries()) if self.km_per_px >= _CLOSEST_OUTLINE_KM_PER_PX else None

    def _may_show(self, lat: Floats) -> Mask:
        """A quick first cut by latitude, which spares most points their projection."""
        if self.centre is None:
            return np.ones(len(lat), bool)
        reach = np.hypot(self.width, self.height) * self.km_per_px / sphere.KM_PER_DEGREE
        return np.abs(lat - sphere.lat_lon(self.centre)[0]) <= reach

    def _faces_us(self, polygon: shapely.Geometry) -> bool:
        """A polygon around the far side of the Earth would be turned inside out."""
        if self.centre is None:
            return True
        lat, lon = sphere.lat_lon(-self.centre)
        west, south, east, north = polygon.bounds
        return not (west <= lon <= east and south <= lat <= north)


@cache
def _countries() -> object:
    with files("segmentr.recipes.sites.geodata").joinpath("countries.parquet").open("rb") as file:
        return shapely.from_wkb(pd.read_parquet(file)["outline"].to_numpy())
