"""Weighted points, places that may serve them, and the distances between the two."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from segmentr.core.arrays import Floats, Indices, sums_by
from segmentr.core.geo.cells import into_cells
from segmentr.core.geo.pairs import Pairs, count_within, pairs_within
from segmentr.core.geo.sphere import EARTH_RADIUS_KM, centres, distance_km, lat_lon, nearest

# Pairs held at once while summing over many places: about 100 MB with their temporaries.
_PAIRS_PER_BATCH = 2_000_000
# Groups are cut from this many times as many cells, so that the cells' edges hardly show in them.
_CELLS_PER_GROUP = 16
_FEWEST_CELLS = 20_000
_FIRST_CELL_KM = 0.01


def weighted_sum(weight: Floats, values: np.ndarray) -> float:
    """A dot product without BLAS, whose threads would compete with ours and change the last digits."""
    return float(np.einsum("i,i", weight, values))


@dataclass(frozen=True)
class Places:
    """Stores or candidates. `appeal` is 1 for an average one; `route` is its row of any road matrix."""

    vectors: Floats
    appeal: Floats
    route: Indices

    @classmethod
    def at(cls, vectors: ArrayLike) -> Self:
        """Average places that no road matrix knows."""
        spots = np.reshape(np.asarray(vectors, float), (-1, 3))
        return cls(spots, np.ones(len(spots)), np.full(len(spots), -1))

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, which: np.ndarray | slice | list[int]) -> Places:
        return Places(self.vectors[which], self.appeal[which], self.route[which])

    def __add__(self, other: Places) -> Places:
        return Places(
            np.vstack([self.vectors, other.vectors]),
            np.append(self.appeal, other.appeal),
            np.append(self.route, other.route),
        )

    def __iter__(self) -> Iterator[Places]:
        return (self[i : i + 1] for i in range(len(self)))


@dataclass(frozen=True)
class Demand:
    """Points from south to north, at straight-line distances from places.

    `variance` sums the squares of the independent weights at each point: how much a resample would vary.
    """

    vectors: Floats
    weight: Floats
    variance: Floats

    def __post_init__(self) -> None:
        # The distance kernels read one axis at a time.
        object.__setattr__(self, "vectors", np.asfortranarray(self.vectors))

    def __len__(self) -> int:
        return len(self.weight)

    def __getitem__(self, which: np.ndarray) -> Demand:
        """The points at a mask or at ascending positions."""
        rows = np.flatnonzero(which) if which.dtype == bool else which
        return Demand(self.vectors.T.take(rows, axis=1).T, self.weight[rows], self.variance[rows])

    def km_to(self, place: Places) -> Floats:
        """The distance from every point to one place."""
        return distance_km(self.vectors, place.vectors[0])

    def nearest(self, places: Places) -> tuple[Floats, Indices]:
        """The km to each point's nearest place, and which it is: (inf, -1) if there is none."""
        return nearest(self.vectors, places.vectors)

    def pairs(self, places: Places, km: float) -> Pairs:
        """Every place and point at most `km` apart."""
        return pairs_within(places.vectors, self.vectors, km)

    def counts(self, places: Places, km: float) -> Indices:
        """The number of points within `km` of each place."""
        return count_within(places.vectors, self.vectors, km)

    def pairs_in_batches(self, places: Places, km: float) -> Iterator[tuple[slice, Pairs]]:
        """`pairs` for a few places at a time, so that memory stays bounded."""
        edges = [0, len(places)]
        if len(places) * len(self) > _PAIRS_PER_BATCH:
            batch = np.cumsum(self.counts(places, km)) // _PAIRS_PER_BATCH
            edges[1:1] = np.flatnonzero(np.diff(batch)) + 1
        for span in map(slice, edges, edges[1:]):
            yield span, self.pairs(places[span], km)

    def cell_of_points(self, cell_km: float) -> Indices:
        """The number, from 0, of each point's square cell."""
        return into_cells(np.column_stack(lat_lon(self.vectors)), cell_km / EARTH_RADIUS_KM).of_points()

    def pooled(self, cell_km: float) -> Demand:
        """One point per cell, at its centre of weight."""
        return self._merged(self.cell_of_points(cell_km))

    def summarised(self, n_groups: int) -> Demand:
        """At most `n_groups` points, set closest where demand is heaviest, at any scale of map."""
        if len(self) <= n_groups:
            return self
        cells, cell_km, most = self, _FIRST_CELL_KM, max(_CELLS_PER_GROUP * n_groups, _FEWEST_CELLS)
        while len(cells) > most:
            cell_km *= max(2, np.sqrt(len(cells) / most))
            cells = cells.pooled(cell_km)
        return cells._merged(_halved(cells, n_groups))

    def _merged(self, group: Indices) -> Demand:
        vectors = centres(self.vectors, self.weight, group)
        northwards = np.argsort(vectors[:, 2])
        weight, variance = sums_by(group, self.weight), sums_by(group, self.variance)
        return Demand(vectors, weight, variance)[northwards]


@dataclass(frozen=True)
class RoadDemand(Demand):
    """Points, in any order, whose distances are given: ``roads[place.route, point]``, in km or infinite."""

    roads: Floats

    def __getitem__(self, which: np.ndarray) -> RoadDemand:
        return RoadDemand(self.vectors[which], self.weight[which], self.variance[which], self.roads[:, which])

    def km_to(self, place: Places) -> Floats:
        return self.roads[place.route[0]]

    def nearest(self, places: Places) -> tuple[Floats, Indices]:
        km = np.vstack([np.full(len(self), np.inf), self.roads[places.route]])
        return km.min(axis=0), km.argmin(axis=0) - 1

    def pairs(self, places: Places, km: float) -> Pairs:
        roads = self.roads[places.route]
        near = roads <= km
        start = np.append(0, np.cumsum(near.sum(axis=1)))
        return Pairs(start, np.nonzero(near)[1].astype(np.int32), roads[near])

    def counts(self, places: Places, km: float) -> Indices:
        return (self.roads[places.route] <= km).sum(axis=1)


def _halved(demand: Demand, n_groups: int) -> Indices:
    """Each point's group, from cutting in two, again and again, the groups whose points travel furthest."""
    group, count, every = np.zeros(len(demand), np.int64), 1, np.arange(len(demand))
    while count < n_groups:
        total = np.bincount(group, demand.weight)
        means = np.array([np.bincount(group, demand.weight * axis) for axis in demand.vectors.T]) / total
        offsets = demand.vectors.T - means[:, group]
        spreads = np.array([np.bincount(group, demand.weight * offset**2) for offset in offsets])
        beyond = offsets[spreads.argmax(axis=0)[group], every] > 0
        n_beyond = np.bincount(group, beyond)
        travel = np.sqrt(spreads.max(axis=0) * total) * ((n_beyond > 0) & (n_beyond < np.bincount(group)))
        cut = np.argsort(-travel, kind="stable")[: min((count + 1) // 2, n_groups - count)]
        cut = cut[travel[cut] > 0]
        if not len(cut):
            break
        renumbered = np.arange(count)
        renumbered[cut] = count + np.arange(len(cut))
        group, count = np.where(beyond, renumbered[group], group), count + len(cut)
    return group
