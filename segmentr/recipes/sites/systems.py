"""Each table's coordinate system: everything is worked in WGS84 and handed back as it came."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame

from segmentr.core.arrays import Floats
from segmentr.core.geo.china import Datum, datum_named, from_wgs84, to_wgs84
from segmentr.core.geo.sphere import lat_lon
from segmentr.errors import InputError, unknown_name
from segmentr.io.places import Areas, Points, coordinate_system, read_areas, read_points
from segmentr.io.receipt import Choice
from segmentr.io.sources import ReadOptions, Source
from segmentr.messages import msg

_TABLES = ("demand", "existing", "competitors", "candidates", "within", "output")
_WGS84 = "EPSG:4326"


@dataclass(frozen=True)
class Systems:
    """The `crs=` option: one system for every table, or one for each by name."""

    option: Any

    def __post_init__(self) -> None:
        for table in self.option if isinstance(self.option, Mapping) else ():
            if table not in _TABLES:
                raise unknown_name("crs= table", table, _TABLES)

    def of(self, table: str) -> Any:
        return self.option.get(table) if isinstance(self.option, Mapping) else self.option

    def points(
        self,
        table: str,
        source: Source,
        columns: Mapping[str, Any],
        read: Callable[..., Points] = read_points,
        **reading: Unpack[ReadOptions],
    ) -> tuple[Points, Floats, Floats]:
        """A table of places, and their true latitudes and longitudes."""
        system = self.of(table)
        datum = datum_named(system)
        if table != "demand" and system is self.option and self._is_grid():
            # Stores are often in degrees beside demand on a map grid. Grid figures fail as degrees.
            try:
                return Systems(None).points(table, source, columns, **reading)
            except InputError:
                pass
        points = read(source, **columns, crs=None if datum else system, **reading)
        lat, lon = points.frame["lat"].to_numpy(), points.frame["lon"].to_numpy()
        lat, lon = to_wgs84(lat, lon, datum) if datum else (lat, lon)
        return points, lat, lon

    def areas(self, source: Source) -> Areas:
        areas, datum = read_areas(source), datum_named(self.of("within"))
        if datum is None:
            return areas
        true = shapely.transform(areas.geometry, lambda x, y: to_wgs84(y, x, datum)[::-1], interleaved=False)
        return Areas(true, areas.paths)

    def output(self, demand: Points) -> Output:
        if not (isinstance(self.option, Mapping) and "output" in self.option):
            return Output(demand.crs, datum_named(self.of("demand")))
        datum = datum_named(self.option["output"])
        return Output(None if datum else coordinate_system(self.option["output"]), datum)

    def choices(self) -> list[Choice]:
        """The receipt's line for the Chinese datums, which nothing in a file reveals."""
        datums = dict.fromkeys(filter(None, (datum_named(self.of(table)) for table in _TABLES)))
        reason = msg("Converted to WGS84 for measuring and for the maps.")
        return [Choice(msg("Coordinate system"), ", ".join(datums), reason, "crs")] if datums else []

    def _is_grid(self) -> bool:
        named = self.option is not None and not datum_named(self.option)
        return named and coordinate_system(self.option).is_projected


@dataclass(frozen=True)
class Output:
    """The CRS of the results' geometry, and the datum of their `lat` and `lon`."""

    crs: Any
    datum: Datum | None

    def located(self, table: pd.DataFrame, vectors: Floats, shapes: np.ndarray | None = None) -> GeoDataFrame:
        """`table` with `lat` and `lon` after its name, and a geometry: `shapes` in degrees, or the points."""
        # Unit vectors give degrees back with noise in the last digits. This is a hundredth of a micrometre.
        lat, lon = (degrees.round(13) for degrees in lat_lon(vectors))
        geometry = shapely.points(lon, lat) if shapes is None else shapes
        lat, lon = from_wgs84(lat, lon, self.datum) if self.datum else (lat, lon)
        ordered = table[["name"]].assign(lat=lat, lon=lon).join(table.drop(columns="name"))
        frame = GeoDataFrame(ordered, geometry=geometry, crs=_WGS84)
        return frame if self.crs is None else frame.to_crs(self.crs)
