"""What each site reaches and adds, counted on the real points."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentr.core.arrays import Floats, Indices, Mask, sums_by
from segmentr.core.knee import knee
from segmentr.core.location.demand import Places, weighted_sum
from segmentr.core.location.goals import Goal, Median, Share
from segmentr.core.location.plan import Plan
from segmentr.recipes.sites.inputs import Ground

# The outer edges of the rings around a site, in radii.
_RINGS = np.array([0.25, 0.5, 1.0, 1.5, 2.0])
# A bend in the returns counts only if sites after it add, on average, under half as much as those before.
_FLATTENED = 0.5


@dataclass(frozen=True)
class Service:
    """For each place of demand, the km to its nearest store and which that is (-1 for none)."""

    km: Floats
    store: Indices


@dataclass(frozen=True)
class Catchments:
    """`sites` is by rank. In `after`, the new sites are numbered on from the existing stores."""

    sites: pd.DataFrame
    returns: pd.DataFrame
    rings: pd.DataFrame
    mix: pd.DataFrame
    before: Service
    after: Service


def measure(
    ground: Ground, goal: Goal, stores: Places, plan: Plan, segments: pd.Categorical | None
) -> Catchments:
    """Open the plan's sites one by one, and count."""
    demand, radius_km = ground.demand, goal.radius_km
    weight, total = demand.weight, demand.weight.sum()
    before = Service(*demand.nearest(stores))
    after, closest = Service(before.km.copy(), before.store.copy()), before.km.copy()
    returns = [(weight[closest <= radius_km].sum(), np.nan, _mean_km(closest, weight))]
    reached, rings, mixes = [], [], []
    for rank, site in enumerate(plan.sites, 1):
        km = demand.km_to(site)
        inside = km <= radius_km
        new_demand = weight[inside & (closest > radius_km)].sum()
        if rank <= plan.n_chosen:
            after.store[km < closest] = len(stores) + rank - 1
            np.minimum(after.km, km, out=after.km)
            reached.append((weight[inside].sum(), new_demand, ground.people[inside].sum()))
            rings.append(_rings(ground, km, radius_km, before.km).assign(rank=rank))
            if segments is not None:
                mixes.append(_mix(ground, segments, inside).assign(rank=rank))
        np.minimum(closest, km, out=closest)
        returns.append((weight[closest <= radius_km].sum(), new_demand, _mean_km(closest, weight)))

    curve = pd.DataFrame(returns, columns=["coverage", "new_demand", "mean_km"]).rename_axis("n_sites")
    curve["coverage"] = (curve["coverage"] / total).clip(upper=1)
    curve["gain"] = [np.nan, *plan.gains]
    if isinstance(goal, Median) and not len(stores):
        # With no store today there is no trip for the first site to shorten.
        curve.loc[1, "gain"] = np.nan
    if isinstance(goal, Share):
        ours, theirs = goal.standing(demand, stores)
        curve["market_share"] = np.cumsum([weighted_sum(weight, ours / (ours + theirs)), *plan.gains]) / total
    curve["shortlisted"] = (curve.index > 0) & (curve.index <= plan.n_chosen)
    ranks = pd.RangeIndex(1, plan.n_chosen + 1, name="rank")
    sites = pd.DataFrame(reached, ranks, ["demand", "new_demand", "people"]).assign(gain=curve["gain"])
    return Catchments(sites, curve, _by_rank(rings), _with_index(mixes, ground, segments), before, after)


def bend(returns: pd.DataFrame) -> int | None:
    """The number of sites after which more add much less, if there is one."""
    gains = returns["gain"].dropna()
    if len(gains) < 3:
        return None
    count = knee(-np.cumsum([0, *gains]))
    flattens = count < len(gains) and gains.iloc[count:].mean() < _FLATTENED * gains.iloc[:count].mean()
    return int(gains.index[count - 1]) if flattens else None


def _mean_km(km: Floats, weight: Floats) -> float:
    """NaN while any demand has no way to a store."""
    mean = weighted_sum(weight, np.where(weight > 0, km, 0)) / weight.sum()
    return mean if np.isfinite(mean) else np.nan


def _rings(ground: Ground, km: Floats, radius_km: float, store_km: Floats) -> pd.DataFrame:
    edges = _RINGS * radius_km
    near = np.flatnonzero(km <= edges[-1])
    ring, weight = edges.searchsorted(km[near]), ground.demand.weight[near]
    sums = {
        "demand": weight,
        "people": ground.people[near],
        "unserved": weight * (store_km[near] > radius_km),
    }
    counted = {name: sums_by(ring, values, len(edges)) for name, values in sums.items()}
    return pd.DataFrame({"from_km": [0, *edges[:-1]], "to_km": edges, **counted})


def _mix(ground: Ground, segments: pd.Categorical, inside: Mask) -> pd.DataFrame:
    """Demand and people by segment at the places `inside`. Rows with no segment are left out."""
    rows = np.flatnonzero(inside[ground.place_of_row] & (segments.codes >= 0))
    demand, people = (
        sums_by(segments.codes[rows], values[rows], len(segments.categories))
        for values in (ground.row_weight, ground.row_people)
    )
    mix = pd.DataFrame({"segment": segments.categories, "demand": demand, "people": people.round(9)})
    return mix.assign(share=mix["demand"] / mix["demand"].sum())


def _with_index(mixes: list[pd.DataFrame], ground: Ground, segments: pd.Categorical | None) -> pd.DataFrame:
    if segments is None:
        return pd.DataFrame(
            columns=["rank", "segment", "demand", "people", "share", "overall_share", "index"]
        )
    overall = _mix(ground, segments, np.ones(len(ground.people), bool))["share"]
    return _by_rank([mix.assign(overall_share=overall, index=100 * mix["share"] / overall) for mix in mixes])


def _by_rank(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables).set_index("rank").reset_index()
