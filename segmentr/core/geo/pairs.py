"""Which points lie within a distance of each site.

The points run from south to north, so each site scans only its own strip of latitude and no tree is built.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmentr.core.arrays import Floats, Indices
from segmentr.core.geo.sphere import arc_km, chord
from segmentr.core.threads import in_threads, kernel, kernel_array, spans

# A task of fewer distances than this is over before a thread has started.
_DISTANCES_PER_TASK = 4_000_000
# Sorted latitudes give heights that are sorted only to within rounding.
_SLACK = 1e-15


class Pairs(NamedTuple):
    """Site i is ``km[start[i]:start[i + 1]]`` away from the points ``point[start[i]:start[i + 1]]``."""

    start: Indices
    point: NDArray[np.int32]
    km: Floats

    @property
    def site(self) -> NDArray[np.int32]:
        """The site of each pair."""
        return np.repeat(np.arange(len(self.start) - 1, dtype=np.int32), np.diff(self.start))


class _Strips(NamedTuple):
    sites: Floats
    points: Floats
    first: Indices
    stop: Indices
    limit: float


def count_within(sites: Floats, points: Floats, km: float, units: Indices | None = None) -> Indices:
    """How many points, or how many of their whole `units`, lie within `km` of each site."""
    return _counts(_strips(sites, points, km), np.ones(len(points), np.int64) if units is None else units)


def pairs_within(sites: Floats, points: Floats, km: float) -> Pairs:
    """Every site and point that are at most `km` apart."""
    strips = _strips(sites, points, km)
    start = np.append(0, np.cumsum(_counts(strips, np.ones(len(points), np.int64))))
    point, chords = np.empty(start[-1], np.int32), np.empty(start[-1])
    in_threads(lambda span: _collect(strips, *span, start, point, chords), _tasks(strips))
    return Pairs(start, point, arc_km(chords))


def _strips(sites: Floats, points: Floats, km: float) -> _Strips:
    axes, reach = kernel_array(points.T, np.float64), chord(km)
    # Near a pole, a step of latitude changes the height by much less than its length.
    rise = min(reach, 2) * np.minimum(np.hypot(sites[:, 0], sites[:, 1]) + reach, 1) + _SLACK
    first, stop = axes[2].searchsorted(sites[:, 2] - rise), axes[2].searchsorted(sites[:, 2] + rise)
    return _Strips(kernel_array(sites, np.float64), axes, first, stop, reach**2)


def _tasks(strips: _Strips) -> list[tuple[int, int]]:
    n_sites, distances = len(strips.sites), int((strips.stop - strips.first).sum())
    return spans(n_sites, 1 + n_sites * _DISTANCES_PER_TASK // (distances + 1))


def _counts(strips: _Strips, units: Indices) -> Indices:
    counts = np.empty(len(strips.sites), np.int64)
    in_threads(lambda span: _count(strips, *span, units, counts), _tasks(strips))
    return counts


@kernel
def _count(strips: _Strips, first: int, stop: int, units: Indices, counts: Indices) -> None:
    points = strips.points
    for site in range(first, stop):
        x, y, z = strips.sites[site, 0], strips.sites[site, 1], strips.sites[site, 2]
        count = 0
        # Whole numbers and unsigned positions let this loop use vector instructions.
        for j in range(np.uint64(strips.first[site]), np.uint64(strips.stop[site])):
            gap = (x - points[0, j]) ** 2 + (y - points[1, j]) ** 2 + (z - points[2, j]) ** 2
            count += units[j] * (gap <= strips.limit)
        counts[site] = count


@kernel
def _collect(
    strips: _Strips, first: int, stop: int, start: Indices, point: NDArray[np.int32], chords: Floats
) -> None:
    points = strips.points
    for site in range(first, stop):
        x, y, z = strips.sites[site, 0], strips.sites[site, 1], strips.sites[site, 2]
        pair = start[site]
        for j in range(np.uint64(strips.first[site]), np.uint64(strips.stop[site])):
            gap = (x - points[0, j]) ** 2 + (y - points[1, j]) ** 2 + (z - points[2, j]) ** 2
            if gap <= strips.limit:
                point[pair], chords[pair] = j, np.sqrt(gap)
                pair += 1
