"""What the new sites take from the existing stores.

If a store holds the share a of a place today, and a site will hold the share b of it, the site takes a x b.
That is so both for Huff's shares and when the nearest store holds everything.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from segmentr.core.arrays import Floats
from segmentr.core.location.demand import Demand, Places
from segmentr.core.location.goals import Goal, Share
from segmentr.recipes.sites.catchments import Catchments, Service


@dataclass(frozen=True)
class Impact:
    """`stores` is by position; `served` and `taken` are by rank."""

    stores: pd.DataFrame
    transfers: pd.DataFrame
    served: Floats
    taken: Floats


def impact(demand: Demand, goal: Goal, stores: Places, sites: Places, catchments: Catchments) -> Impact:
    """Who serves the demand before and after `sites` open."""
    n_stores = len(stores)
    if isinstance(goal, Share):
        today = _huff_shares(demand, goal, stores, stores)
        won = _huff_shares(demand, goal, sites, stores + sites)
    else:
        today = iter([_nearest_holds_all(catchments.before, goal.radius_km, 0, n_stores)])
        won = iter([_nearest_holds_all(catchments.after, goal.radius_km, n_stores, len(sites))])
    won_demand = sparse.vstack(list(won), format="csr").multiply(demand.weight).tocsr()
    by_place = won_demand.T.tocsr()
    held, lost = zip(*((shares @ demand.weight, shares @ by_place) for shares in today), strict=True)
    before, moved = np.concatenate(held), sparse.vstack(lost, format="coo")

    table = pd.DataFrame(
        {"demand_before": before, "lost": np.minimum(moved.sum(axis=1), before)}, dtype=float
    )
    table.insert(1, "demand_after", table["demand_before"] - table["lost"])
    table["lost_share"] = table["lost"] / table["demand_before"]
    transfers = pd.DataFrame({"rank": moved.col + 1, "store": moved.row + 1, "demand": moved.data})
    transfers = transfers[transfers["demand"] > 0].sort_values(
        ["demand", "rank", "store"], ascending=[False, True, True]
    )
    return Impact(table, transfers.reset_index(drop=True), won_demand.sum(axis=1), moved.sum(axis=0))


def _nearest_holds_all(service: Service, radius_km: float, first: int, count: int) -> sparse.csr_array:
    """A 1 for each place in the row of its store, among `count` stores numbered from `first`."""
    place = np.flatnonzero((service.km <= radius_km) & (service.store >= first))
    return sparse.csr_array(
        (np.ones(len(place)), (service.store[place] - first, place)), (count, len(service.km))
    )


def _huff_shares(demand: Demand, goal: Share, holders: Places, ours: Places) -> Iterator[sparse.csr_array]:
    """The share of each place (columns) that goes to each of `holders`, a few rows at a time."""
    felt = goal.standing(demand, ours).sum(axis=0)
    for span, pairs in demand.pairs_in_batches(holders, goal.reach_km):
        shares = goal.pull(pairs.km, holders.appeal[span][pairs.site]) / felt[pairs.point]
        yield sparse.csr_array((shares, pairs.point, pairs.start), (len(pairs.start) - 1, len(demand)))
