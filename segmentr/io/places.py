"""Points and areas from tables, geographic files and GeoDataFrames, in degrees on WGS 84."""

from __future__ import annotations

import sys
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.errors import InputError
from segmentr.io.cells import Where
from segmentr.io.coordinates import Coordinates, find_coordinates
from segmentr.io.receipt import EXAMPLE_LINES, Choice, Receipt
from segmentr.io.sources import ReadOptions, Source
from segmentr.io.sources.files import find_files, is_path, refuse_oversized_zip
from segmentr.io.table import Table, read_table
from segmentr.io.values.conventions import too_many
from segmentr.messages import msg

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from pyproj import CRS

_WGS84 = 4326
_GEOGRAPHIC_SUFFIXES = {".geojson", ".gpkg", ".shp", ".kml", ".fgb", ".geoparquet"}
_REASONS = {
    "no_coordinates": msg("no readable coordinates"),
    "placeholder": msg("placeholder coordinates (0, 0)"),
    "off_the_globe": msg("coordinates that are not on the globe"),
    "no_weight": msg("no readable weight"),
    "negative_weight": msg("a negative weight"),
}


@dataclass(frozen=True, eq=False)
class Points:
    """The usable rows of a table of places.

    `frame` has `lat`, `lon`, `weight`, `id` if one was named, and the columns to keep. `rows` are its rows'
    positions in `table`, and `index` their labels. `crs` is the caller's, or None for plain degrees.
    """

    frame: pd.DataFrame
    receipt: Receipt
    paths: tuple[Path, ...]
    index: pd.Index
    crs: CRS | None
    table: Table
    rows: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Areas:
    """The union of some polygons, as one Shapely geometry in degrees."""

    geometry: Any
    paths: tuple[Path, ...]


def read_points(
    source: Source,
    lat: str | None = None,
    lon: str | None = None,
    id: str | None = None,
    weight: str | None = None,
    keep: Sequence[str] = (),
    crs: Any = None,
    where: Where | None = None,
    **reading: Unpack[ReadOptions],
) -> Points:
    """Read places. Only the coordinates are looked for: `id` and `weight` are never guessed."""
    system = None if crs is None else coordinate_system(crs)
    shapes, paths = _shapes(source, reading.get("sheet"))
    if shapes is None or lat is not None or lon is not None:
        table = read_table(source if shapes is None else _attributes(shapes), where, **reading)
        found = find_coordinates(table, lat, lon, projected=system is not None and system.is_projected)
        found = found if system is None else _in_degrees(found, system)
    else:
        table = read_table(_attributes(shapes), where, **reading)
        system = shapes.crs or system
        found = _from_shapes(shapes.iloc[table.positions], system)
    east = np.where((found.east > 180) & (found.east <= 360), found.east - 360, found.east)
    columns: dict[str, Any] = {"lat": found.north, "lon": east, "weight": np.ones(len(table))}
    choices = found.choices
    if weight is not None:
        columns["weight"] = table.numbers(name := table.resolve(weight, "weight")).to_numpy()
        choices += (Choice(msg("Weight column"), name, option="weight"),)
    if id is not None:
        columns["id"] = table.text(table.resolve(id, "id"))
    for name in map(table.resolve, keep):
        columns.setdefault(name, table.typed(name))

    receipt = table.receipt.choosing(*choices)
    if paths:
        receipt = replace(receipt, source=", ".join(path.name for path in paths))
    usable, receipt = _usable(
        table, replace(found, east=east), columns["weight"], weight is not None, receipt
    )
    frame, rows = pd.DataFrame(columns, copy=False), np.flatnonzero(usable)
    if len(rows) < len(frame):
        frame = frame.take(rows).reset_index(drop=True)
    index = table.index if len(rows) == len(table) else table.index[rows]
    return Points(frame, receipt, paths or table.paths, index, system, table, rows)


def read_areas(source: Source) -> Areas:
    """Read polygons from a geographic file, a GeoDataFrame or a Shapely geometry in degrees."""
    import geopandas
    import shapely

    if isinstance(source, shapely.Geometry):
        source = geopandas.GeoSeries([source], crs=_WGS84)
    shapes, paths = _shapes(source, None)
    polygons = None if shapes is None else shapes.geometry.make_valid().explode().explode()
    if polygons is None or not len(
        polygons := polygons[(polygons.geom_type == "Polygon") & ~polygons.is_empty]
    ):
        raise InputError(
            "An area must be polygons: a GeoJSON, GeoPackage or zipped shapefile, or a GeoDataFrame. "
            "None were found."
        )
    if polygons.crs is not None:
        polygons = polygons.to_crs(_WGS84).make_valid()
    if not (np.abs(polygons.total_bounds) <= (360, 90, 360, 90)).all():
        raise InputError(
            "The areas are not in degrees of longitude and latitude, and do not say what they are in. "
            "Save them with their coordinate system (a shapefile's .prj), or call set_crs on the frame."
        )
    return Areas(polygons.union_all(), paths)


def _usable(
    table: Table, found: Coordinates, weights: NDArray[np.float64], weighted: bool, receipt: Receipt
) -> tuple[NDArray[np.bool_], Receipt]:
    """Which rows can be used, and the receipt with the others set aside."""
    north, east = found.north, found.east
    faults = {
        "no_coordinates": np.isnan(north) | np.isnan(east),
        "placeholder": (north == 0) & (east == 0),
        "off_the_globe": (np.abs(north) > 90) | (np.abs(east) > 180),
        "no_weight": np.isnan(weights),
        "negative_weight": weights < 0,
    }
    _refuse_off_the_globe(table, found, np.flatnonzero(faults["off_the_globe"] & ~faults["no_coordinates"]))
    if weighted:
        receipt = replace(receipt, amount_read=float(np.nansum(weights)))
    usable = np.ones(len(table), bool)
    for key, fault in faults.items():
        rows = np.flatnonzero(fault & usable)
        amount = np.nansum(weights[rows]) if weighted else None
        receipt = receipt.setting_aside(
            key, _REASONS[key], len(rows), amount, table.lines_of(rows[:EXAMPLE_LINES])
        )
        usable[rows] = False
    if not usable.any():
        reasons = "; ".join(
            f"{entry.rows:,} with {entry.reason}" for entry in receipt.set_aside if entry.key in faults
        )
        raise InputError(f"No row of {receipt.source} can be used: {reasons}. Check lat=, lon= and weight=.")
    return usable, receipt


def _refuse_off_the_globe(table: Table, found: Coordinates, rows: NDArray[np.intp]) -> None:
    """A few placeholders such as 999 are set aside. Swapped columns and map grids are refused."""
    north, east = found.north[rows], found.east[rows]
    swapped = (np.abs(north) <= 180) & (np.abs(east) <= 90)
    if swapped.any():
        rows, way_out = (
            rows[swapped],
            "Are lat and lon swapped? Name them with lat= and lon=, or mend those rows.",
        )
    elif too_many(len(rows), len(table)):
        way_out = "If they are on a map grid, name it, as in crs='EPSG:27700'. Or are lat and lon swapped?"
    else:
        return
    axis = 0 if abs(found.north[rows[0]]) > 90 else 1
    limit, value = ((90, found.north), (180, found.east))[axis]
    raise InputError(
        f"Column {found.columns[axis]!r} must lie in [-{limit}, {limit}], but {len(rows):,} "
        f"{'row does' if len(rows) == 1 else 'rows do'} not (first: {value[rows[0]]:.10g}, "
        f"line {table.lines_of(rows[:1])[0]:,}). {way_out}"
    )


def coordinate_system(crs: Any) -> CRS:
    """The system that a user names by a code, a string or an object."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    try:
        return CRS.from_user_input(crs)
    except CRSError:
        raise InputError(
            f"crs={crs!r} is not a known coordinate system. Give a code such as 'EPSG:27700'."
        ) from None


def _in_degrees(found: Coordinates, system: CRS) -> Coordinates:
    from pyproj import Transformer

    east, north = Transformer.from_crs(system, _WGS84, always_xy=True).transform(found.east, found.north)
    # A placeholder is one on any grid, and must not become a real place.
    zero = (found.east == 0) & (found.north == 0)
    unknown = np.isnan(found.east) | np.isnan(found.north)
    north, east = (np.select([zero, unknown], [0.0, np.nan], each) for each in (north, east))
    choice = Choice(msg("Coordinate system"), system.name, option="crs")
    return Coordinates(north, east, found.columns, (*found.choices, choice))


def _from_shapes(shapes: GeoDataFrame, system: CRS | None) -> Coordinates:
    """Each point, or the centre of each line or area."""
    import shapely

    centres = shapely.centroid(shapes.geometry.to_numpy())
    centres[shapely.is_empty(centres)] = None
    only_points = shapes.geom_type.dropna().eq("Point").all()
    choice = Choice(msg("Positions"), msg("the centre of each shape"))
    found = Coordinates(
        shapely.get_y(centres), shapely.get_x(centres), ("y", "x"), () if only_points else (choice,)
    )
    return found if system is None else _in_degrees(found, system)


def _attributes(shapes: GeoDataFrame) -> pd.DataFrame:
    """The columns beside the geometry or, with none, one that numbers the rows."""
    frame = pd.DataFrame(shapes.drop(columns=shapes.geometry.name))
    return frame if frame.shape[1] else frame.assign(row=range(1, len(frame) + 1))


def _shapes(source: Source, layer: str | int | None) -> tuple[GeoDataFrame | None, tuple[Path, ...]]:
    """`source` as a GeoDataFrame, with its files, if it has geometry."""
    if not is_path(source):
        # Whoever has made a GeoDataFrame has imported GeoPandas.
        if geopandas := sys.modules.get("geopandas"):
            if isinstance(source, geopandas.GeoSeries):
                return geopandas.GeoDataFrame(geometry=source), ()
            if isinstance(source, geopandas.GeoDataFrame) and source.active_geometry_name in source.columns:
                return source, ()
        return None, ()
    paths = find_files(source)
    if not all(map(_is_geographic, paths)):
        return None, ()
    frames = [_read_shapes(path, layer) for path in paths]
    if len(frames) > 1:
        frames = [frame if frame.crs is None else frame.to_crs(_WGS84) for frame in frames]
    return pd.concat(frames, ignore_index=True), paths


def _is_geographic(path: Path) -> bool:
    suffix = path.suffix.lower()
    try:
        if suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                return any(Path(name).suffix.lower() in _GEOGRAPHIC_SUFFIXES for name in archive.namelist())
        if suffix == ".json":
            with path.open("rb") as stream:
                return b'"Feature' in stream.read(1_000)
        if suffix == ".parquet":
            import pyarrow.parquet as pq

            return b"geo" in (pq.read_schema(path).metadata or {})
    except (OSError, ValueError, zipfile.BadZipFile):  # The reader of tables names the fault.
        return False
    return suffix in _GEOGRAPHIC_SUFFIXES


def _read_shapes(path: Path, layer: str | int | None) -> GeoDataFrame:
    import geopandas
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        if path.suffix.lower().endswith("parquet"):
            return geopandas.read_parquet(path)
        location = str(path.resolve())
        if path.suffix.lower() == ".zip":
            location = f"/vsizip/{location}/{_only_geographic_member(path)}"
        layers = geopandas.list_layers(location).dropna()["name"].tolist()
        if layer is None and len(layers) > 1:
            raise InputError(
                f"{path.name} has several layers: {', '.join(map(repr, layers))}. Name one with sheet=, or "
                "read it with geopandas.read_file(..., layer=) and pass the frame."
            )
        shapes = geopandas.read_file(location, layer=layer)
    except (DataLayerError, DataSourceError, zipfile.BadZipFile) as error:
        raise InputError(f"{path.name} cannot be read as a map ({error}). Export it again.") from None
    if not isinstance(shapes, geopandas.GeoDataFrame) or not len(shapes):
        raise InputError(f"{path.name} has no shapes. Export it again.")
    return shapes


def _only_geographic_member(path: Path) -> str:
    refuse_oversized_zip(path, path.name)
    with zipfile.ZipFile(path) as archive:
        names = [Path(name) for name in archive.namelist()]
    maps = [
        name
        for name in names
        if name.suffix.lower() in _GEOGRAPHIC_SUFFIXES and not name.name.startswith(".")
    ]
    if len(maps) != 1:
        raise InputError(
            f"{path.name} must hold one map, but holds {len(maps)}. Unpack it and name the file."
        )
    return maps[0].as_posix()
