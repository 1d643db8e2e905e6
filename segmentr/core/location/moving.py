"""Sites leave the grid: each in turn goes to the best position nearby, while the others stand still."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from segmentr.core.arrays import Floats
from segmentr.core.geo.sphere import displaced, distance_km, normalised
from segmentr.core.location.candidates import Study
from segmentr.core.location.demand import Demand, Places
from segmentr.core.location.goals import Cover, Median
from segmentr.core.location.search import TIE

# A pass over all sites that adds less than this share of what they gain is the last.
_WORTH_A_PASS = 1e-4
_MOST_PASSES = 12


@dataclass(frozen=True)
class _Zoom:
    """Try a square of positions, `first` steps each way, then `levels` finer ones around the best few."""

    first: int
    levels: int
    followed: int


# Coverage is rugged, with many small peaks. The other goals are smooth hills.
_RUGGED, _SMOOTH = _Zoom(first=8, levels=3, followed=6), _Zoom(first=1, levels=4, followed=1)


def moved(study: Study, sites: Places, fixed: Places, passes: int = _MOST_PASSES) -> Places:
    """`sites` at better positions, beside the stores and the `fixed` sites."""
    goal, demand, vectors = study.goal, study.demand, sites.vectors.copy()
    zoom = _RUGGED if isinstance(goal, Cover) else _SMOOTH
    restless = np.ones(len(sites), bool)
    for _ in range(passes):
        stride_km, sight_km = _ranges(study, Places.at(vectors), fixed)
        for i in range(len(sites)):
            if not restless[i]:
                continue
            others = fixed + Places.at(np.delete(vectors, i, axis=0))
            near = demand[demand.pairs(Places.at(vectors[i]), sight_km[i]).point]
            spot, worthwhile = _best_position(study, near, others, vectors[i], stride_km[i], zoom)
            vectors[i], restless[i] = spot, False
            if worthwhile:
                restless |= distance_km(vectors, spot) <= sight_km + sight_km[i]
        if not restless.any():
            break
    return Places.at(vectors)


def centred(study: Study, sites: Places) -> Places:
    """Covering sites as near the middle of what only they cover as they can go without losing any of it."""
    goal, demand, vectors = study.goal, study.demand, sites.vectors.copy()
    towards = np.linspace(1, 0, 17)[:, None]
    for i, spot in enumerate(sites.vectors):
        others = Places.at(np.delete(vectors, i, axis=0))
        near = demand[demand.pairs(Places.at(spot), goal.reach_km).point]
        standing = goal.standing(near, _in_reach(study.stores + others, spot, 2 * goal.reach_km))
        if standing.all():
            continue
        middle = normalised(np.einsum("i,ij", near.weight * (1 - standing), near.vectors))
        trials = np.vstack([normalised(spot + towards * (middle - spot)), spot])
        gains = goal.gains(near, standing, Places.at(trials))
        keeps = (gains >= gains[-1]) & study.allows(trials, others)
        vectors[i] = trials[keeps.argmax()] if keeps.any() else spot
    return Places.at(vectors)


def _ranges(study: Study, sites: Places, fixed: Places) -> tuple[Floats, Floats]:
    """How far each site may go in one move, and how far away the demand that matters to that move lies."""
    goal, demand = study.goal, study.demand
    if not isinstance(goal, Median):
        stride_km = np.full(len(sites), goal.radius_km / (1 if isinstance(goal, Cover) else 3))
        return stride_km, goal.reach_km + 1.5 * stride_km
    km, which = demand.nearest(sites + fixed + study.stores)
    served, furthest = which < len(sites), np.zeros(len(sites))
    np.maximum.at(furthest, which[served], km[served])
    travel, weight = (
        np.bincount(which[served], each[served], len(sites)) for each in (km * demand.weight, demand.weight)
    )
    stride_km = travel / np.maximum(weight, np.finfo(float).tiny) / 4
    return stride_km, furthest + 2 * stride_km


def _best_position(
    study: Study, near: Demand, others: Places, spot: Floats, stride_km: float, zoom: _Zoom
) -> tuple[Floats, bool]:
    """The best position found around `spot`, and whether it is enough better to disturb the other sites."""
    goal = study.goal
    standing = goal.standing(near, _in_reach(study.stores + others, spot, 2 * (goal.reach_km + stride_km)))
    if isinstance(goal, Cover):
        near, standing = near[standing == 0], standing[standing == 0]
    before = best = goal.gains(near, standing, Places.at(spot))[0]
    leads, steps, step_km = spot[None], zoom.first, stride_km / zoom.first
    for _ in range(1 + zoom.levels):
        offsets = np.arange(-steps, steps + 1) * step_km
        trials = displaced(leads[:, None, None], offsets, offsets[:, None]).reshape(-1, 3)
        trials = np.vstack([trials[study.allows(trials, others)], spot])
        gains = goal.gains(near, standing, Places.at(trials))
        order = np.argsort(-gains, kind="stable")[: zoom.followed]
        if gains[order[0]] > best * (1 + TIE / 1000):
            spot, best = trials[order[0]], gains[order[0]]
        leads, steps, step_km = trials[order], min(steps, 2), step_km / 3
    # A distance saved is measured from an arbitrary start, so it is compared with the length of the stride.
    scale = stride_km * near.weight.sum() if isinstance(goal, Median) else before
    return spot, best - before > _WORTH_A_PASS * scale


def _in_reach(places: Places, spot: Floats, km: float) -> Places:
    return places[distance_km(places.vectors, spot) <= km]
