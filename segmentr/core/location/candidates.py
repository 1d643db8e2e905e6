"""A study, and the discrete problem that stands for it: on the real points if it fits, else on a summary."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from segmentr.core.arrays import Floats, Indices, Mask, sums_by
from segmentr.core.geo.sphere import EARTH_RADIUS_KM, circle, nearest, normalised
from segmentr.core.location.demand import Demand, Places, RoadDemand
from segmentr.core.location.goals import Cover, Goal
from segmentr.core.location.problems import Problem
from segmentr.core.location.search import Spacing

# Pairs of a candidate and a point in one problem: about 500 MB while it is built.
_MOST_PAIRS = 8_000_000
# Groups of demand for a p-median search. Moving the sites afterwards makes up for the coarseness.
_GROUPS, _GROUPS_PER_SITE, _MOST_GROUPS = 600, 10, 2_500
# A site overlaps some 200 cells, so with 300 candidates each, none that is left out could do better.
_CANDIDATES_PER_SITE, _FEWEST_CANDIDATES, _MOST_CANDIDATES = 300, 3_000, 40_000
# Up to this many pairs of points, every position that could be best for covering is listed.
_MOST_CROSSINGS = 4_000
# Positions on a limit are set this share inside it, so that rounding cannot put them outside.
_MARGIN = 1e-6


@dataclass(frozen=True)
class Region:
    """Where sites may be: a test for points, and some points just inside its edges."""

    contains: Callable[[Floats], Mask]
    edge: Floats


@dataclass(frozen=True)
class Study:
    """Demand, with weights above 0, and the rules for new sites. With no `candidates`, they go anywhere."""

    demand: Demand
    goal: Goal
    stores: Places = field(default_factory=lambda: Places.at([]))
    candidates: Places | None = None
    region: Region | None = None
    spacing_km: float = 0.0

    def allows(self, vectors: Floats, others: Places | None = None) -> Mask:
        """Whether each position is in the region, and far enough from the stores and `others`."""
        allowed = np.ones(len(vectors), bool) if self.region is None else self.region.contains(vectors)
        if self.spacing_km:
            taken = self.stores if others is None else self.stores + others
            allowed &= nearest(vectors, taken.vectors, 2 * self.spacing_km)[0] >= self.spacing_km
        return allowed

    @cached_property
    def edges(self) -> Floats:
        """Allowed positions next to where sites may not be."""
        stores = self.stores.vectors if self.spacing_km else self.stores.vectors[:0]
        rings = circle(stores[:, None], self.spacing_km * (1 + _MARGIN), 12).reshape(-1, 3)
        edges = rings if self.region is None else np.vstack([rings, self.region.edge])
        return edges[self.allows(edges)]


@dataclass(frozen=True)
class Layout:
    """A discrete problem. It is `faithful` if its best choice is the study's best."""

    demand: Demand
    candidates: Places
    problem: Problem
    spacing: Spacing | None
    faithful: bool


def lay_out(study: Study, n_sites: int) -> Layout:
    """The problem to solve for up to `n_sites`."""
    demand, goal = study.demand, study.goal
    if study.candidates is not None:
        demand, candidates = _within_budget(demand, study.candidates, goal.reach_km)
        faithful = demand is study.demand
    elif goal.cells_per_radius is None:
        demand = demand.summarised(min(_GROUPS + _GROUPS_PER_SITE * n_sites, _MOST_GROUPS))
        candidates, faithful = Places.at(_nearest_allowed(study, demand)[0]), False
    elif isinstance(goal, Cover) and (crossings := _crossings(demand, goal.radius_km)) is not None:
        spots = np.vstack([_nearest_allowed(study, demand)[0], crossings[study.allows(crossings)]])
        candidates, faithful = Places.at(spots), study.region is None and not study.spacing_km
    else:
        demand = demand.pooled(goal.radius_km / goal.cells_per_radius)
        candidates, faithful = _promising(study, demand, n_sites), False
    problem = goal.problem(demand, goal.standing(demand, study.stores), candidates)
    spacing = Spacing(candidates.vectors, study.spacing_km) if study.spacing_km else None
    return Layout(demand, candidates, problem, spacing, faithful)


def _within_budget(demand: Demand, candidates: Places, reach_km: float) -> tuple[Demand, Places]:
    """Both as they are if their pairs fit. Else demand is grouped and, if need be, candidates thinned."""
    if isinstance(demand, RoadDemand) or len(demand) * len(candidates) <= _MOST_PAIRS:
        return demand, candidates
    n_pairs = demand.counts(candidates, reach_km).sum()
    if n_pairs <= _MOST_PAIRS:
        return demand, candidates
    # Groups gather where demand is dense, as candidates do, so the estimate is halved.
    groups = demand.summarised(max(int(len(demand) * _MOST_PAIRS / n_pairs / 2), _MOST_GROUPS))
    if groups.counts(candidates, reach_km).sum() > 2 * _MOST_PAIRS:
        candidates = candidates[np.unique(groups.nearest(candidates)[1])]
    return groups[np.arange(len(groups))], candidates


def _nearest_allowed(study: Study, demand: Demand) -> tuple[Floats, Indices]:
    """The points where a site is allowed and the edges nearest to the rest, each with its point."""
    allowed = study.allows(demand.vectors)
    outside = np.flatnonzero(~allowed)
    _, edge = nearest(demand.vectors[outside], study.edges, study.goal.reach_km)
    used, first = np.unique(edge[edge >= 0], return_index=True)
    spots = np.vstack([demand.vectors[allowed], study.edges[used]])
    return spots, np.append(np.flatnonzero(allowed), outside[edge >= 0][first])


def _promising(study: Study, cells: Demand, n_sites: int) -> Places:
    """The cells at which a site by itself would gain most."""
    goal, standing = study.goal, study.goal.standing(cells, study.stores)
    spots, cell = _nearest_allowed(study, cells)
    if len(spots) > _MOST_CANDIDATES:
        block = cells.cell_of_points(2 * goal.radius_km)
        at_stake = sums_by(block, cells.weight * goal.lift(standing, np.zeros(len(cells)), np.ones(1)))
        spots = spots[_largest(at_stake[block[cell]], _MOST_CANDIDATES)]
    # Coarser cells overlap fewer of their own kind.
    per_site = _CANDIDATES_PER_SITE * ((goal.cells_per_radius or 4) / 4) ** 2
    wanted = max(int(per_site * n_sites), _FEWEST_CANDIDATES)
    if len(spots) > wanted:
        spots = spots[_largest(goal.gains(cells, standing, Places.at(spots)), wanted)]
    return Places.at(spots)


def _largest(values: Floats, count: int) -> Indices:
    return np.sort(np.argpartition(-values, count)[:count])


def _crossings(demand: Demand, radius_km: float) -> Floats | None:
    """Where the circles around two points cross, if there are few such places.

    Some best cover uses only these and the points themselves (Church, 1984).
    """
    points, angle = Places.at(demand.vectors), radius_km * (1 - _MARGIN) / EARTH_RADIUS_KM
    if len(demand) > _MOST_CROSSINGS or angle >= np.pi / 2:
        return None
    if demand.counts(points, 2 * radius_km).sum() > len(demand) + 2 * _MOST_CROSSINGS:
        return None
    pairs = demand.pairs(points, 2 * radius_km * (1 - _MARGIN))
    once = (pairs.site < pairs.point) & (pairs.km > 0)
    first, second = demand.vectors[pairs.site[once]], demand.vectors[pairs.point[once]]
    half = pairs.km[once, None] / (2 * EARTH_RADIUS_KM)
    sine = np.sqrt(np.maximum(np.sin(angle - half) * np.sin(angle + half), 0)) / np.cos(half)
    middle = normalised(first + second) * np.sqrt(1 - sine**2)
    aside = normalised(np.cross(first, second - first)) * sine
    return np.vstack([middle + aside, middle - aside])
