"""Points on the Earth as unit vectors, which have no seam at longitude 180 and no pinch at the poles.

The straight chord between two vectors grows with their great-circle distance, so either orders neighbours.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from segmentr.core.arrays import Floats, Indices

EARTH_RADIUS_KM = 6371.0088
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180


def unit_vectors(lat: ArrayLike, lon: ArrayLike) -> Floats:
    """Degrees to vectors of shape (..., 3)."""
    north, east = np.radians(np.asarray(lat, float)), np.radians(np.asarray(lon, float))
    across = np.cos(north)
    return np.stack([across * np.cos(east), across * np.sin(east), np.sin(north)], axis=-1)


def lat_lon(vectors: Floats) -> tuple[Floats, Floats]:
    """Vectors of any length to degrees."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.degrees(np.arctan2(z, np.sqrt(x * x + y * y))), np.degrees(np.arctan2(y, x))


def normalised(vectors: Floats) -> Floats:
    """`vectors` brought to the surface. Points that cancel out have no direction and stay at zero."""
    length = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return vectors / np.maximum(length, np.finfo(float).tiny)


def chord(km: float) -> float:
    """The chord of a great-circle distance. Half way round or more reaches every point."""
    angle = km / EARTH_RADIUS_KM
    return float(2 * np.sin(angle / 2)) if angle < np.pi else np.inf


def arc_km(chords: Floats) -> Floats:
    """The great-circle distances of chords."""
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / 2, 1))


def distance_km(first: Floats, second: Floats) -> Floats:
    """Great-circle (haversine) distances between unit vectors, which broadcast."""
    squares = (first[..., 0] - second[..., 0]) ** 2
    for axis in (1, 2):
        squares += (first[..., axis] - second[..., axis]) ** 2
    return arc_km(np.sqrt(squares))


def centres(vectors: Floats, weight: Floats, group: Indices) -> Floats:
    """The weighted centre, on the surface, of each group 0, 1, ... of points."""
    return normalised(np.array([np.bincount(group, axis * weight) for axis in vectors.T], float).T)


def displaced(vectors: Floats, east_km: ArrayLike, north_km: ArrayLike) -> Floats:
    """Where a straight walk from each of `vectors` ends. The offsets broadcast against the points."""
    lat, lon = lat_lon(vectors)
    east, north = unit_vectors(np.zeros_like(lon), lon + 90), unit_vectors(lat + 90, lon)
    x, y = (np.asarray(km)[..., None] / EARTH_RADIUS_KM for km in (east_km, north_km))
    angle = np.hypot(x, y)
    return vectors * np.cos(angle) + (east * x + north * y) * np.sinc(angle / np.pi)


def circle(vector: Floats, radius_km: float, corners: int = 72) -> Floats:
    """A closed, anticlockwise ring of points at `radius_km` from one point."""
    turn = np.arange(corners + 1) % corners * 2 * np.pi / corners
    return displaced(vector, radius_km * np.cos(turn), radius_km * np.sin(turn))


def nearest(vectors: Floats, targets: Floats, within_km: float = np.inf) -> tuple[Floats, Indices]:
    """For each point, the km to its nearest target and that target's position: (inf, -1) if there is none."""
    from scipy.spatial import KDTree

    if not len(targets):
        return np.full(len(vectors), np.inf), np.full(len(vectors), -1)
    tree = KDTree(targets, balanced_tree=False)
    chords, which = tree.query(vectors, distance_upper_bound=chord(within_km))
    found = np.isfinite(chords)
    return np.where(found, arc_km(chords), np.inf), np.where(found, which, -1)
