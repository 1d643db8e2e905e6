"""The best choice of candidates: proven where that is quick, and otherwise with its gap to a bound."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from segmentr.core.arrays import Indices
from segmentr.core.location.bounds import Prover
from segmentr.core.location.problems import BestOf, Problem
from segmentr.core.location.search import TIE, Spacing

# Offers to look at while bounding, and again while branching: a second or two each.
_EFFORT = 1.5e9
# HiGHS mostly needs seconds up to this size. Counting nodes keeps its answer repeatable;
# the clock is only a backstop.
_MOST_ROWS = 6_000
_MOST_ENTRIES = 30_000
_HIGHS_LIMITS = {"node_limit": 500, "time_limit": 20.0, "mip_rel_gap": 0.0}


@dataclass(frozen=True)
class Solution:
    """`gap` is the most by which another choice could be better, as a share; 0 means proven best."""

    chosen: Indices
    gap: float


def solve(problem: Problem, n_sites: int, spacing: Spacing | None = None) -> Solution:
    """The best choice of at most `n_sites` candidates."""
    known = Prover(problem, n_sites, spacing, _EFFORT)
    known.branch(_EFFORT)
    bound = known.bound
    if bound > known.value and isinstance(problem, BestOf):
        found, proven = _by_highs(problem.among(known.possible).merged(), known, n_sites, spacing)
        known.offer(problem, found)
        bound = min(bound, proven)
    short, size = bound - known.value, problem.size(known.value)
    return Solution(known.chosen, short / size if short > 100 * TIE * known.value and size > 0 else 0.0)


def _by_highs(problem: BestOf, known: Prover, n_sites: int, spacing: Spacing | None) -> tuple[Indices, float]:
    """A choice and a bound, from a mixed-integer model with a variable for each of a point's benefits.

    It says "the point gets at least this much", which needs the step above or an open site that offers
    just this (Elloumi, 2010). With one benefit per point, that is the usual covering model.
    """
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    candidates = np.flatnonzero(known.possible)
    start, site, benefit = problem.offers
    point = np.repeat(np.arange(len(problem.weight)), np.diff(start))
    new_step = (np.diff(point, prepend=-1) != 0) | (np.diff(benefit, prepend=np.inf) != 0)
    step, point, benefit = np.cumsum(new_step) - 1, point[new_step], benefit[new_step]
    n_steps, n_open = len(point), len(candidates)
    if n_steps > _MOST_ROWS or len(site) > _MOST_ENTRIES:
        return known.chosen, np.inf
    follows = (point[1:] == point[:-1]).astype(float)
    worth = problem.weight[point] * (benefit - np.append(benefit[1:] * follows, 0))

    offered = sparse.coo_array((np.ones(len(site)), (step, candidates.searchsorted(site))), (n_steps, n_open))
    ladder = sparse.eye_array(n_steps) - sparse.diags_array(follows, offsets=-1, shape=(n_steps, n_steps))
    blocks = [[-offered, ladder], [np.ones((1, n_open)), None]]
    limits = [np.zeros(n_steps), np.full(1, n_sites, float)]
    if spacing is not None:
        if n_open**2 > 200 * _MOST_ENTRIES:
            return known.chosen, np.inf
        clashing = np.argwhere(np.triu(spacing.clashes(candidates, candidates), 1))
        if clashing.size > _MOST_ENTRIES:
            return known.chosen, np.inf
        rows = np.arange(clashing.size) // 2
        blocks += [
            [sparse.coo_array((np.ones(len(rows)), (rows, clashing.ravel())), (len(clashing), n_open)), None]
        ]
        limits += [np.ones(len(clashing))]

    # The solver's tolerances are absolute, so it sees the same scale whatever the unit of demand.
    unit = known.value * 1e-6
    answer = milp(
        np.append(np.zeros(n_open), -worth / unit),
        constraints=LinearConstraint(sparse.block_array(blocks), ub=np.concatenate(limits)),
        integrality=np.arange(n_open + n_steps) < n_open,
        bounds=Bounds(0, 1),
        options=dict(_HIGHS_LIMITS),
    )
    if answer.x is None:
        return known.chosen, np.inf
    return candidates[answer.x[:n_open] > 0.5], -answer.mip_dual_bound * unit
