"""Polygons in degrees: the area that sites must be in, and the outlines of clusters."""

from __future__ import annotations

import numpy as np
import shapely
import shapely.affinity

from segmentr.core.arrays import Floats, Indices, Mask
from segmentr.core.geo.cells import into_cells
from segmentr.core.geo.sphere import EARTH_RADIUS_KM, KM_PER_DEGREE, circle, lat_lon, unit_vectors
from segmentr.core.location.candidates import Region

# Sites that serve demand beyond the border start from this many points along it, a metre inside.
_EDGE_POINTS = 10_000
_INSET_DEGREES = 1e-5
# 0 would hug every point and 1 is the convex hull. This follows bends and bays but does not fray.
_CONCAVITY = 0.25
_WORLD = shapely.box(-180, -90, 180, 90)


def region(area: shapely.Geometry) -> Region:
    """`area` as the solver sees it."""
    shapely.prepare(area)

    def contains(vectors: Floats) -> Mask:
        lat, lon = lat_lon(vectors)
        # An area across longitude 180 may be drawn from 0 to 360.
        inside = shapely.contains_xy(area, lon, lat)
        return inside | shapely.contains_xy(area, lon + 360, lat) if area.bounds[2] > 180 else inside

    step = area.length / _EDGE_POINTS
    border = shapely.get_coordinates(shapely.segmentize(area.boundary, step))[:, ::-1]
    cells = into_cells(border, np.radians(step))
    nudges = _INSET_DEGREES * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])
    nudged = (border[cells.order[cells.start[:-1]], None] + nudges).reshape(-1, 2)
    # A plot too thin for the nudges still has a point inside it.
    inner = shapely.get_coordinates(shapely.point_on_surface(shapely.get_parts(area)))[:, ::-1]
    return Region(contains, unit_vectors(*np.vstack([nudged, inner]).T))


def outlines(lat_lons: Floats, cluster: Indices, middles: Floats, margin_km: float) -> np.ndarray:
    """A polygon around each cluster 0, 1, ..., about `margin_km` clear of its points, so none is a corner."""
    if not len(middles):
        return np.empty(0, object)
    # One point of a cluster in each small cell gives the same outline much sooner.
    cell = into_cells(lat_lons, margin_km / 1.5 / EARTH_RADIUS_KM).of_points()
    kept = np.unique(cluster * (cell.max() + 1) + cell, return_index=True)[1]
    cluster, (lat, lon) = cluster[kept], lat_lons[kept].T

    # Longitudes are measured from each cluster's middle, and shrunk to the scale of latitudes there.
    middle_lat, middle_lon = lat_lon(middles)
    shrink = np.maximum(np.cos(np.radians(middle_lat)), margin_km / EARTH_RADIUS_KM)
    across = ((lon - middle_lon[cluster] + 180) % 360 - 180) * shrink[cluster]
    hulls = shapely.concave_hull(
        shapely.multipoints(np.column_stack([across, lat]), indices=cluster), _CONCAVITY
    )
    shapes = shapely.buffer(hulls, min(margin_km / KM_PER_DEGREE, 90), quad_segs=3)
    corners, owner = shapely.get_coordinates(shapes, return_index=True)
    corners[:, 0] = corners[:, 0] / shrink[owner] + middle_lon[owner]
    return _on_the_map(shapely.set_coordinates(shapes, corners))


def discs(vectors: Floats, radius_km: float) -> np.ndarray:
    """The catchment of each point, to draw."""
    rings = circle(vectors[:, None], min(radius_km, np.pi / 2 * EARTH_RADIUS_KM))
    lat, lon = lat_lon(rings)
    middle = lat_lon(vectors)[1][:, None]
    corners = np.stack([(lon - middle + 180) % 360 - 180 + middle, lat], axis=-1)
    return _on_the_map(shapely.buffer(shapely.polygons(corners), 0))


def _on_the_map(shapes: np.ndarray) -> np.ndarray:
    """`shapes`, cut at the poles and at longitude 180, with what lies beyond that on the other side."""
    for i in np.flatnonzero((np.abs(shapely.bounds(shapes)) > (180, 90, 180, 90)).any(axis=1)):
        turned = [shapely.affinity.translate(shapes[i], turn) for turn in (-360, 0, 360)]
        shapes[i] = shapely.union_all(shapely.intersection(turned, _WORLD)).buffer(0)
    return shapes
