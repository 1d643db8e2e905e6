"""How good any choice could be, by Lagrangian relaxation.

The relaxation also suggests starts for the swap search, and rules out candidates that cannot be in a
better choice, which often leaves little or nothing for the exact solver.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from segmentr.core.geo.sphere import Floats, Indices, Mask
from segmentr.core.location.problems import Problem
from segmentr.core.location.search import TIE, Spacing, search

# The step is halved after this many rounds without a lower bound, until it is too small to matter.
_PATIENCE = 20
_LAST_STEP = 1 / 500
_MOST_ROUNDS = 1500
# Each direction is mostly the last one, which stops the prices from zigzagging.
_MOMENTUM = 0.7


@dataclass(frozen=True)
class Bounded:
    """The best choice found, and what is known of any better one.

    A better choice uses only `possible` candidates, to which `problem` is cut down, and is worth at most
    `paid` plus its `scores`, which is at most `bound`.
    """

    problem: Problem
    chosen: Indices
    value: float
    bound: float
    possible: Mask
    paid: float
    scores: Floats

    @property
    def proven(self) -> bool:
        return self.bound - self.value <= TIE * abs(self.value)


def tighten(problem: Problem, n_sites: int, spacing: Spacing | None, effort: float) -> Bounded:
    """Search and bound in turn, until they meet, stall, or have looked at `effort` offers."""
    chosen = search(problem, n_sites, spacing)
    value, possible = problem.value(chosen), np.ones(problem.n_candidates, bool)
    price = best_price = problem.received(chosen) / 2
    direction, bound, step, stalled = np.zeros(len(price)), np.inf, 1.0, 0
    ceiling = problem.received(np.flatnonzero(possible))
    # Prices are per point, so dropping offers must keep the points as they are.
    live, n_live = problem, problem.n_candidates
    for _ in range(_MOST_ROUNDS):
        scores = live.scores(price)
        top = np.argpartition(-scores, n_sites - 1)[:n_sites]
        relaxed = live.weight @ price + scores[top].sum()
        possible &= relaxed - scores[top].min() + scores >= value * (1 - TIE)
        stalled += 1
        if relaxed < bound:
            stalled *= relaxed > bound - 1e-3 * (relaxed - value)
            bound, best_price = relaxed, price
        effort -= len(live.offers.site)
        excess = live.claims(price, top) - 1
        excess[(price <= 0) & (excess < 0)] = 0
        settled = not excess.any()
        if stalled == _PATIENCE or settled or effort < 0:
            found = search(live, n_sites, spacing, _allowed(top[np.argsort(-scores[top])], spacing))
            if (worth := live.value(found)) > value * (1 + TIE):
                chosen, value = found, worth
            step, stalled = step / 2, 0
        if bound <= value * (1 + TIE) or step < _LAST_STEP or settled or effort < 0:
            break
        if possible.sum() < 0.7 * n_live:
            live, n_live = Problem.among(live, possible), possible.sum()
        direction = _MOMENTUM * direction + (1 - _MOMENTUM) * excess
        move = (
            step * (relaxed - value) / (live.weight @ np.maximum(direction**2, (1 - _MOMENTUM) * excess**2))
        )
        price = (price + move * direction).clip(0, ceiling)
    paid, scores = float(live.weight @ best_price), live.scores(best_price)
    return Bounded(live.among(possible), chosen, value, max(bound, value), possible, paid, scores)


def _allowed(sites: Indices, spacing: Spacing | None) -> Indices:
    """`sites` without those that are too close to an earlier one."""
    return sites if spacing is None else sites[~np.triu(spacing.clashes(sites, sites), 1).any(axis=0)]
