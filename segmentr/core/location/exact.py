"""The best choice of candidates: proven where that is quick, and otherwise with its gap to a bound."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from segmentr.core.geo.sphere import Floats, Indices
from segmentr.core.location.bounds import Bounded, tighten
from segmentr.core.location.problems import BestOf, Problem
from segmentr.core.location.search import TIE, Spacing

# Offers to look at while bounding, and again while listing choices: a few seconds each.
_EFFORT = 1e9
_MOST_LISTED = 20_000
# HiGHS mostly needs seconds up to this size. Counting nodes keeps its answer repeatable;
# the clock is only a backstop.
_MOST_ROWS = 6_000
_MOST_ENTRIES = 150_000
_HIGHS_LIMITS = {"node_limit": 500, "time_limit": 30.0, "mip_rel_gap": 0.0}


@dataclass(frozen=True)
class Solution:
    """`gap` is the most by which another choice could be better, as a share; 0 means proven best."""

    chosen: Indices
    value: float
    gap: float


def solve(problem: Problem, n_sites: int, spacing: Spacing | None = None) -> Solution:
    """The best choice of at most `n_sites` candidates."""
    n_sites = min(n_sites, problem.n_candidates)
    known = tighten(problem, n_sites, spacing, _EFFORT)
    chosen, value, bound = known.chosen, known.value, known.bound
    if not known.proven:
        close = _by_highs if isinstance(problem, BestOf) else _by_listing
        found, proven_bound = close(known, n_sites, spacing)
        if (worth := problem.value(found)) > value * (1 + TIE):
            chosen, value = found, worth
        bound = min(bound, proven_bound)
    short, size = bound - value, problem.size(value)
    return Solution(chosen, value, short / size if short > 100 * TIE * value and size > 0 else 0.0)


def _by_highs(known: Bounded, n_sites: int, spacing: Spacing | None) -> tuple[Indices, float]:
    """A choice and a bound, from a mixed-integer model with a variable for each of a point's benefits.

    It says "the point gets at least this much", which needs the step above or an open site that offers
    just this (Elloumi, 2010). With one benefit per point, that is the usual covering model.
    """
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    problem, candidates = known.problem, np.flatnonzero(known.possible)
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
    blocks, limits = [[-offered, ladder], [np.ones((1, n_open)), None]], [np.zeros(n_steps), [n_sites]]
    if spacing is not None:
        if n_open**2 > 100 * _MOST_ENTRIES:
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


def _by_listing(known: Bounded, n_sites: int, spacing: Spacing | None) -> tuple[Indices, float]:
    """A choice and a bound, from trying every choice that the relaxation leaves open, if they are few."""
    candidates = np.flatnonzero(known.possible)
    candidates = candidates[np.argsort(-known.scores[candidates], kind="stable")]
    most = int(min(_MOST_LISTED, _EFFORT / len(known.problem.offers.site)))
    needed = known.value * (1 - TIE) - known.paid
    # Spacing can make a smaller choice the best.
    sizes = range(1 if spacing else n_sites, n_sites + 1)
    listed = (each for size in sizes for each in _reaching(known.scores[candidates], size, needed, 0))
    choices = [candidates[list(each)] for each in islice(listed, most + 1)]
    if len(choices) > most:
        return known.chosen, np.inf
    allowed = [each for each in choices if spacing is None or spacing.allows(each)]
    best = max([known.chosen, *allowed], key=known.problem.value)
    return best, known.problem.value(best)


def _reaching(scores: Floats, size: int, needed: float, first: int) -> Iterator[tuple[int, ...]]:
    """Each set of `size` positions from `first` on whose scores, which descend, sum to `needed` or more."""
    if size == 0:
        yield ()
        return
    for position in range(first, len(scores) - size + 1):
        if scores[position : position + size].sum() < needed:
            return
        for rest in _reaching(scores, size - 1, needed - scores[position], position + 1):
            yield (position, *rest)
