"""What makes a set of sites good, in terms of each point's distances.

A point's *standing* is how well the open stores serve it; a *lift* is what one more place adds to that.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from segmentr.core.arrays import Floats
from segmentr.core.geo.pairs import count_within
from segmentr.core.location.demand import Demand, Places, RoadDemand, weighted_sum
from segmentr.core.location.problems import BestOf, Huff, Offers, Problem

# With no store at all, trips count as this long, so that the first site's saving is finite.
_NO_STORE_KM = 1e6
# A store's pull is dropped where it has fallen to exp(-6), a quarter of a per cent, of that at the radius.
_FADED = 6.0


@dataclass(frozen=True)
class Goal(ABC):
    """Standings have one column per point."""

    radius_km: float

    #: Generated candidates are spaced this many to a radius; None if the radius plays no part.
    cells_per_radius: ClassVar[int | None]

    @property
    @abstractmethod
    def reach_km(self) -> float:
        """The distance beyond which a place does nothing for a point."""

    @abstractmethod
    def standing(self, demand: Demand, stores: Places) -> Floats:
        """How each point is served by `stores`."""

    @abstractmethod
    def lift(self, standing: Floats, km: Floats, appeal: Floats) -> Floats:
        """The gain per unit of weight from one more place within reach."""

    @abstractmethod
    def joined(self, standing: Floats, km: Floats, appeal: Floats) -> Floats:
        """The standing once that place is open."""

    def scaled(self, factor: float) -> Self:
        return replace(self, radius_km=self.radius_km * factor)

    def gains(self, demand: Demand, standing: Floats, places: Places) -> Floats:
        """What each of `places` would add by itself."""
        gains = np.zeros(len(places))
        for span, pairs in demand.pairs_in_batches(places, self.reach_km):
            site = pairs.site
            lift = self.lift(standing[..., pairs.point], pairs.km, places.appeal[span][site])
            gains[span] = np.bincount(site, lift * demand.weight[pairs.point], len(pairs.start) - 1)
        return gains

    def open(self, demand: Demand, standing: Floats, place: Places) -> float:
        """Update `standing` for one more place, and return what it adds."""
        _, point, km = demand.pairs(place, self.reach_km)
        before = standing[..., point]
        standing[..., point] = self.joined(before, km, place.appeal)
        return weighted_sum(demand.weight[point], self.lift(before, km, place.appeal))

    def problem(self, demand: Demand, standing: Floats, candidates: Places) -> Problem:
        """The choice among `candidates` as a discrete problem."""
        pairs = demand.pairs(candidates, self.reach_km)
        lift = self.lift(standing[pairs.point], pairs.km, candidates.appeal[pairs.site])
        offers = Offers.of(pairs, lift, len(demand))
        return BestOf(offers, len(candidates), demand.weight, demand.variance, None).merged()


@dataclass(frozen=True)
class Cover(Goal):
    """Most demand within the radius of a store (Church and ReVelle, 1974). The standing is 1 or 0."""

    cells_per_radius = 4

    @property
    def reach_km(self) -> float:
        return self.radius_km

    def standing(self, demand: Demand, stores: Places) -> Floats:
        covered = np.zeros(len(demand))
        for _, pairs in demand.pairs_in_batches(stores, self.radius_km):
            covered[pairs.point] = 1
        return covered

    def lift(self, standing: Floats, km: Floats, appeal: Floats) -> Floats:
        return 1 - standing

    def joined(self, standing: Floats, km: Floats, appeal: Floats) -> Floats:
        return np.ones_like(standing)

    def gains(self, demand: Demand, standing: Floats, places: Places) -> Floats:
        if isinstance(demand, RoadDemand) or not len(demand):
            return super().gains(demand, standing, places)
        # Counting whole units of weight lists no pairs, and is many times faster.
        unit = 2.0 ** (np.ceil(np.log2(demand.weight.sum())) - 60)
        units = (demand.weight * (1 - standing) / unit).astype(np.int64)
        return count_within(places.vectors, demand.vectors, self.radius_km, units) * unit


@dataclass(frozen=True)
class Median(Goal):
    """The least total distance to the nearest store (Hakimi, 1964). The standing is that distance."""

    cells_per_radius = None

    @property
    def reach_km(self) -> float:
        return np.inf

    def standing(self, demand: Demand, stores: Places) -> Floats:
        return np.minimum(demand.nearest(stores)[0], _NO_STORE_KM)

    def lift(self, standing: Floats, km: Floats, appeal: Floats) -> Floats:
        return np.maximum(standing - km, 0)

    def joined(self, standing: Floats, km: Floats, appeal: Floats) -> Floats:
        return np.minimum(standing, km)

    def problem(self, demand: Demand, standing: Floats, candidates: Places) -> Problem:
        # Savings are measured from just beyond the worst candidate, so that no huge constant drowns them.
        worst = np.zeros(len(demand))
        for candidate in candidates:
            np.maximum(worst, demand.km_to(candidate), out=worst)
        standing = np.minimum(standing, worst + 1e-3)
        return replace(
            super().problem(demand, standing, candidates), cost=weighted_sum(demand.weight, standing)
        )


@dataclass(frozen=True)
class Share(Goal):
    """The most demand won when it is split in proportion to pull (Huff, 1964).

    A store's pull is its appeal times ``exp(decay * (1 - km / radius_km))``: 1 for an average store at the
    radius. `outside` is the pull of buying elsewhere or not at all. The standing is our pull and all other.
    """

    rivals: Places
    decay: float
    outside: float

    cells_per_radius = 2

    @property
    def reach_km(self) -> float:
        return self.radius_km * (1 + _FADED / self.decay)

    def pull(self, km: Floats, appeal: Floats) -> Floats:
        return appeal * np.exp(self.decay * (1 - km / self.radius_km))

    def standing(self, demand: Demand, stores: Places) -> Floats:
        standing = np.zeros((2, len(demand)))
        standing[1] = self.outside
        for total, places in zip(standing, (stores, self.rivals), strict=True):
            for span, pairs in demand.pairs_in_batches(places, self.reach_km):
                total += np.bincount(
                    pairs.point, self.pull(pairs.km, places.appeal[span][pairs.site]), len(total)
                )
        return standing

    def lift(self, standing: Floats, km: Floats, appeal: Floats) -> Floats:
        felt, pull = standing[0] + standing[1], self.pull(km, appeal)
        return standing[1] * pull / (felt * (felt + pull))

    def joined(self, standing: Floats, km: Floats, appeal: Floats) -> Floats:
        return np.stack([standing[0] + self.pull(km, appeal), standing[1]])

    def problem(self, demand: Demand, standing: Floats, candidates: Places) -> Problem:
        pairs, felt = demand.pairs(candidates, self.reach_km), standing.sum(axis=0)
        benefit = self.pull(pairs.km, candidates.appeal[pairs.site]) / felt[pairs.point]
        offers = Offers.of(pairs, benefit, len(demand))
        reached = np.diff(offers.start) > 0
        to_win = (standing[1] / felt)[reached]
        weight, variance = demand.weight[reached] * to_win, demand.variance[reached] * to_win**2
        return Huff(offers.for_points(reached), len(candidates), weight, variance, None)
