"""Where people are dense: DBSCAN, with its two settings read from the data."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from segmentr.core.arrays import Floats, Indices
from segmentr.core.geo.density import dbscan
from segmentr.core.geo.sphere import arc_km, centres, distance_km
from segmentr.core.knee import knee
from segmentr.io.receipt import Choice
from segmentr.messages import Message, msg
from segmentr.profiling.report.document import SMALLEST_GROUP
from segmentr.recipes.sites.inputs import Ground

# More data asks more of a hotspot, or every busy corner would be one: 25 of 10,000 people, at most 200.
_MOST_MIN_SAMPLES = 200
# A line of points has only its two neighbours and itself.
_FEWEST_MIN_SAMPLES = 3
# The curve is measured from this many people, among a thinned crowd that leaves each this many neighbours.
_MEASURED, _SMALLEST_CROWD, _FEWEST_NEIGHBOURS = 2_000, 50_000, 10
# The furthest few per cent are strays, whose distances would set the curve's scale.
_CURVE = np.linspace(0.01, 0.95, 95)
# Geocoding is no finer than this.
_SMALLEST_EPS_KM = 0.025
# A cluster with over half of everyone that is longer than a walk is the city, not a hotspot in it.
_SWALLOWED_SHARE, _SWALLOWED_KM = 0.5, 2.0
_SHRINK = 0.75


@dataclass(frozen=True)
class Hotspots:
    """`cluster` numbers each place's hotspot from 0, most demand first; -1 is none."""

    cluster: Indices
    middles: Floats
    extent_km: Floats
    eps_km: float
    min_samples: int
    k_distances: pd.DataFrame
    choices: tuple[Choice, ...]


def find_hotspots(ground: Ground, eps_km: float | None, min_samples: int | None) -> Hotspots:
    """The clusters of people. A setting that is None is chosen here."""
    crowd = int(min_samples or np.clip(np.sqrt(ground.people.sum()) / 4, SMALLEST_GROUP, _MOST_MIN_SAMPLES))
    crowd_reason = msg("Named in the options.") if min_samples else msg("Set by the number of people.")
    curve = _k_distances(ground, crowd)
    if eps_km is None:
        eps_km, cluster, eps_reason = _from_knee(ground, curve, crowd)
    else:
        cluster, eps_reason = _clusters(ground, eps_km, crowd), msg("Named in the options.")
        if min_samples is None and cluster.max() < 0:
            crowd, crowd_reason = _FEWEST_MIN_SAMPLES, msg("The least that is used: more found no hotspot.")
            curve, cluster = _k_distances(ground, crowd), _clusters(ground, eps_km, crowd)

    inside = np.flatnonzero(cluster >= 0)
    demand, people = (
        np.bincount(cluster[inside], each[inside]) for each in (ground.demand.weight, ground.people)
    )
    cluster[inside] = np.argsort(np.lexsort((-people, -demand)))[cluster[inside]]
    vectors = ground.demand.vectors[inside]
    middles = centres(vectors, ground.people[inside], cluster[inside])
    choices = (
        Choice(msg("Reach within a hotspot"), msg("{km:km}", km=eps_km), eps_reason, "eps_km"),
        Choice(msg("People within that reach"), msg("{n:count}", n=crowd), crowd_reason, "min_samples"),
    )
    k_distances = pd.DataFrame({"share": _CURVE[: len(curve)], "km": curve})
    return Hotspots(
        cluster, middles, _extents(vectors, cluster[inside], middles), eps_km, crowd, k_distances, choices
    )


def _clusters(ground: Ground, eps_km: float, min_samples: int) -> Indices:
    return dbscan(ground.lat_lon, ground.people, eps_km, min_samples)[0]


def _k_distances(ground: Ground, min_samples: int) -> Floats:
    """Quantiles of how far a person must look to count `min_samples` people. Empty if there are fewer."""
    running = np.cumsum(ground.people)
    everyone = round(running[-1])
    if everyone < min_samples:
        return np.empty(0)
    size = min(everyone, max(_SMALLEST_CROWD, everyone * _FEWEST_NEIGHBOURS // min_samples))
    crowd = running.searchsorted((np.arange(size) + 0.5) * running[-1] / size)
    # A tree cannot split people at one address, so each address is held once, with its count.
    places, counts = np.unique(crowd, return_counts=True)
    needed = max(1, round(min_samples * size / everyone))
    measured = ground.demand.vectors[crowd[:: max(1, size // _MEASURED)]]
    tree = KDTree(ground.demand.vectors[places], balanced_tree=False)
    chords, which = tree.query(measured, k=np.arange(min(needed, len(places))) + 1)
    enough = (counts[which].cumsum(axis=1) >= needed).argmax(axis=1)
    return np.quantile(arc_km(chords[np.arange(len(chords)), enough]), _CURVE)


def _from_knee(ground: Ground, curve: Floats, min_samples: int) -> tuple[float, Indices, Message]:
    """The curve's knee, lowered for as long as one chain swallows the city."""
    eps_km = _rounded(curve[knee(curve)] if len(curve) else 0)
    reason = msg("Where the curve of distances to the nearest neighbours bends upwards.")
    while True:
        cluster = _clusters(ground, eps_km, min_samples)
        if eps_km == _SMALLEST_EPS_KM or not _swallows(ground, cluster):
            return eps_km, cluster, reason
        eps_km = _rounded(eps_km * _SHRINK)
        reason = msg(
            "Lowered from the bend in the curve of distances to the nearest neighbours, "
            "where one hotspot chained most of the people together."
        )


def _rounded(km: float) -> float:
    return max(float(f"{km:.2g}"), _SMALLEST_EPS_KM)


def _swallows(ground: Ground, cluster: Indices) -> bool:
    people = np.bincount(cluster + 1, ground.people)[1:]
    if people.max(initial=0) <= _SWALLOWED_SHARE * ground.people.sum():
        return False
    vectors = ground.demand.vectors[cluster == people.argmax()]
    return _extents(vectors, np.zeros(len(vectors), np.int64), vectors[:1])[0] > _SWALLOWED_KM


def _extents(vectors: Floats, cluster: Indices, starts: Floats) -> Floats:
    """Each cluster's length: from its start to the furthest point, and from there to the furthest again."""
    ends, extent_km = starts.copy(), np.zeros(len(starts))
    for _ in range(2):
        km = distance_km(vectors, ends[cluster])
        extent_km[:] = 0
        np.maximum.at(extent_km, cluster, km)
        furthest = km == extent_km[cluster]
        ends[cluster[furthest]] = vectors[furthest]
    return extent_km
