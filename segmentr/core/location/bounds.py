"""How good any choice could be, by Lagrangian relaxation and branching.

The relaxation also suggests starts for the swap search, and rules out candidates that cannot be in a
better choice, which often leaves little or nothing for the exact solver.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from segmentr.core.arrays import Floats, Indices, Mask
from segmentr.core.location.demand import weighted_sum
from segmentr.core.location.problems import Problem
from segmentr.core.location.search import NOTHING, TIE, Spacing, search

# Each direction is mostly the last one, which stops the prices from zigzagging.
_MOMENTUM = 0.7
# The overhead of a round, in offers that could have been looked at meanwhile.
_OVERHEAD = 50_000


@dataclass(frozen=True)
class _Schedule:
    """The step is halved after `patience` rounds that close under `progress` of the gap, `halvings` times."""

    patience: int
    progress: float
    halvings: int


# The first prices are far off. A branch starts from its parent's, and is split again if they stall.
_THOROUGH, _HASTY = _Schedule(20, 0.002, 8), _Schedule(15, 0.02, 2)


@dataclass(frozen=True)
class _Branch:
    """The choices that have all the `forced` sites and otherwise only `free` ones. None beats `bound`."""

    problem: Problem
    forced: Indices
    free: Mask
    price: Floats
    bound: float


class Prover:
    """Holds the best choice found and the branches that might hold a better one.

    Effort is counted in offers looked at: about 1e9 a second. Unlike time, it repeats exactly.
    """

    def __init__(self, problem: Problem, n_sites: int, spacing: Spacing | None, effort: float) -> None:
        self._n_sites, self._spacing, self._effort = n_sites, spacing, effort
        self.chosen = search(problem, n_sites, spacing)
        self.value = problem.value(self.chosen)
        every = np.ones(problem.n_candidates, bool)
        root, _ = self._relax(
            _Branch(problem, NOTHING, every, problem.received(self.chosen) / 2, np.inf), _THOROUGH
        )
        #: A better choice uses only these candidates.
        self.possible = root.free
        self._open = [root]

    @property
    def bound(self) -> float:
        return max([self.value, *(branch.bound for branch in self._open if self._may_improve(branch.bound))])

    def offer(self, problem: Problem, chosen: Indices) -> None:
        """Keep `chosen` if it is the best so far."""
        if self._may_improve(value := problem.value(chosen)):
            self.chosen, self.value = chosen, value

    def branch(self, effort: float) -> None:
        """Split the open branches, depth first, until none is left or the effort is spent."""
        self._effort = effort
        while self._open and self._effort > 0:
            branch = self._open.pop()
            if not self._may_improve(branch.bound):
                continue
            if len(branch.forced) == self._n_sites or not branch.free.any():
                self.offer(branch.problem, branch.forced)
                continue
            branch, usage = self._relax(branch, _HASTY)
            if not self._may_improve(branch.bound):
                continue
            # Doing without a much wanted site lowers the bound most.
            site = np.array([np.where(branch.free, usage, -1).argmax()])
            rest = branch.free.copy()
            rest[site] = False
            apart = rest if self._spacing is None else rest & ~self._spacing.clashes(site)[0]
            self._open += [
                replace(branch, free=rest),
                replace(branch, forced=np.append(branch.forced, site), free=apart),
            ]

    def _may_improve(self, bound: float) -> bool:
        return bound > self.value * (1 + TIE)

    def _relax(self, branch: _Branch, schedule: _Schedule) -> tuple[_Branch, Floats]:
        """`branch` with a lower bound and fewer free candidates, and how often each was wanted lately."""
        problem, forced, price, bound = branch.problem, branch.forced, branch.price, branch.bound
        free, n_listed = branch.free.copy(), np.inf
        ceiling = problem.received(np.append(forced, np.flatnonzero(free)))
        floor = problem.floor(forced)
        price = best_price = price.clip(floor, ceiling)
        direction, usage = np.zeros(len(price)), np.zeros(len(free))
        lowest, halvings, stalled = np.inf, 0, 0
        while halvings <= schedule.halvings:
            if (n_free := int(free.sum())) < 0.7 * n_listed:
                problem, n_listed = problem.among(free | (problem.slots(forced) >= 0)), n_free
            scores = problem.scores(price)
            ranked, wanted = np.where(free, -scores, np.inf), min(self._n_sites - len(forced), n_free)
            top = np.argpartition(ranked, wanted - 1)[:wanted]
            sites = np.append(forced, top)
            relaxed = weighted_sum(problem.weight, price) + scores[sites].sum()
            usage *= 0.9
            usage[top] += 0.1
            stalled = 0 if relaxed < lowest - schedule.progress * (relaxed - self.value) else stalled + 1
            if relaxed < lowest:
                lowest, best_price = relaxed, price
            if not self._may_improve(relaxed):
                break
            free &= relaxed - scores[top].min() + scores > self.value * (1 + TIE)

            excess = problem.claims(price, sites) - 1
            excess[(price <= floor) & (excess < 0)] = 0
            self._effort -= len(problem.offers.site) + _OVERHEAD
            last = not excess.any() or self._effort < 0
            if last or stalled == schedule.patience:
                start = self._spaced(np.append(forced, top[np.argsort(ranked[top])]))
                thorough = schedule is _THOROUGH
                self.offer(
                    problem, search(problem, self._n_sites, self._spacing, start) if thorough else start
                )
                halvings, stalled = halvings + 1, 0
            if last or not self._may_improve(lowest):
                break
            direction = _MOMENTUM * direction + (1 - _MOMENTUM) * excess
            length = weighted_sum(problem.weight, np.maximum(direction**2, (1 - _MOMENTUM) * excess**2))
            step = 2 * (relaxed - self.value) / length / 2**halvings
            price = (price + step * direction).clip(floor, ceiling)
        return _Branch(problem, forced, free, best_price, min(bound, lowest)), usage

    def _spaced(self, sites: Indices) -> Indices:
        """`sites` without those that are too close to an earlier one."""
        if self._spacing is None:
            return sites
        return sites[~np.triu(self._spacing.clashes(sites, sites), 1).any(axis=0)]
