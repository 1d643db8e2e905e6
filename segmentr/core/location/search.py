"""Good choices quickly: add the best candidate each time, then swap while that helps."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from segmentr.core.arrays import Floats, Indices, Mask
from segmentr.core.geo.sphere import distance_km
from segmentr.core.location.problems import Problem

#: Values that differ by less than this share are equal: the rest is rounding.
TIE = 1e-9
# Offers and pairs that one round of swaps may look at: a few seconds. Work, unlike time, repeats exactly.
_MOST_SWAP_WORK = 1e9

NOTHING: Indices = np.empty(0, np.int64)


@dataclass(frozen=True)
class Spacing:
    """No two chosen candidates may be less than `km` apart in a straight line."""

    vectors: Floats
    km: float

    def clashes(self, sites: Indices, others: Indices | slice = slice(None)) -> Mask:
        """Whether each of `sites` (rows) rules out each other candidate (columns)."""
        return distance_km(self.vectors[sites, None], self.vectors[others]) < self.km


def greedy(problem: Problem, n_sites: int, spacing: Spacing | None, chosen: Indices = NOTHING) -> Indices:
    """`chosen`, extended to `n_sites` or until no allowed candidate adds anything."""
    barred = np.zeros(problem.n_candidates, bool)
    if spacing is not None:
        barred |= spacing.clashes(chosen).any(axis=0)
    barred[chosen] = True
    while len(chosen) < n_sites:
        gains = np.where(barred, 0, problem.gains(chosen))
        if not gains.any():
            break
        chosen = np.append(chosen, np.argmax(gains >= gains.max() * (1 - TIE)))
        barred[chosen[-1]] = True
        if spacing is not None:
            barred |= spacing.clashes(chosen[-1:])[0]
    return chosen


def search(problem: Problem, n_sites: int, spacing: Spacing | None, start: Indices = NOTHING) -> Indices:
    """A choice of up to `n_sites` that no single swap improves, from `start` completed greedily."""
    chosen = greedy(problem, n_sites, spacing, start).copy()
    work = len(problem.offers.site) + len(chosen) * problem.n_candidates
    noticeable = TIE * problem.value(chosen)
    for _ in range(int(_MOST_SWAP_WORK / work) if len(chosen) else 0):
        gains = problem.swap_gains(chosen)
        gains[:, chosen] = 0
        if spacing is not None:
            clashes = spacing.clashes(chosen)
            gains[clashes.sum(axis=0) > clashes] = 0
        slot, candidate = np.unravel_index(gains.argmax(), gains.shape)
        if gains[slot, candidate] <= noticeable:
            break
        chosen[slot] = candidate
        # The swap may have made room for one more.
        chosen = greedy(problem, n_sites, spacing, chosen)
    return chosen
