"""Finding prototypes at any size: starts, then single centres moved elsewhere, on a sample if need be."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from segmentr.core.arrays import Floats
from segmentr.core.mixed.lloyd import (
    Partition,
    Terms,
    converge,
    prototype_costs,
    rows_as_centres,
)
from segmentr.core.mixed.starts import TooFewDistinctRows, draw
from segmentr.core.threads import in_threads

# A weighted sample of this many rows, or this many per cluster, ranks centres nearly as all rows would.
_SAMPLE_ROWS, _SAMPLE_ROWS_PER_CLUSTER = 5_000, 300
# A trial stops when fewer than this share of rows move: the rest of the way hardly changes its rank.
_SETTLED = 0.005
# Trials run side by side. Fixed, and not the number of cores, so that any machine finds the same clusters.
_TRIALS = 4
# Rounds of trials that a large table earns: on a sample they cost little beside the passes over all rows.
_MOST_EXTRA_ROUNDS = 8
# With fewer cell comparisons in a step than this, threads mostly wait for one another in Python.
_THREADED_CELLS = 400_000


@dataclass(frozen=True, eq=False)
class Problem:
    """Weighted rows to be put in `k` clusters. `middle`, their overall centre, fills a seed's gaps."""

    values: Floats
    weights: Floats
    terms: Terms
    middle: Floats
    k: int
    max_iter: int

    def costs(self, centres: Floats) -> Floats:
        return prototype_costs(self.values, self.terms, centres)

    def drawn_centres(self, chances: Floats, count: int, rng: Generator) -> Floats:
        return rows_as_centres(self.values, draw(chances, count, rng), self.middle)

    def trial(self, centres: Floats) -> Partition:
        settled = int(_SETTLED * len(self.weights))
        return converge(self.values, self.weights, self.terms, centres, self.max_iter, settled=settled)

    def finish(self, centres: Floats, n_jobs: int | None) -> Partition:
        return converge(self.values, self.weights, self.terms, centres, self.max_iter, n_jobs)


Seeding: TypeAlias = Callable[[Problem, Generator], Floats]


def find_prototypes(
    problem: Problem, seed: Seeding, n_init: int, rng: Generator, n_jobs: int | None
) -> Partition:
    """The best of `n_init` starts, improved by a round of trials for every four, and finished on all rows."""
    size = max(_SAMPLE_ROWS, _SAMPLE_ROWS_PER_CLUSTER * problem.k)
    rounds, times_larger = n_init // _TRIALS, len(problem.weights) // size
    if times_larger < 2:
        return problem.finish(_explore(problem, seed, n_init, rounds, rng, n_jobs), n_jobs)
    rounds += min(times_larger, _MOST_EXTRA_ROUNDS)
    try:
        centres = _explore(_coreset(problem, size, rng), seed, max(n_init, _TRIALS), rounds, rng, n_jobs)
    except TooFewDistinctRows:  # The whole table may still have enough.
        centres = _plus_plus(problem, rng)
    return problem.finish(centres, n_jobs)


def _explore(
    problem: Problem, seed: Seeding, n_init: int, rounds: int, rng: Generator, n_jobs: int | None
) -> Floats:
    if problem.values.size * problem.k < _THREADED_CELLS:
        n_jobs = 1
    starts = in_threads(lambda own: problem.trial(seed(problem, own)), rng.spawn(n_init), n_jobs)
    starts.sort(key=lambda start: start.cost)
    best = starts[0]
    # Where most starts end at the very same cost, the clusters are plain and there is no better to find.
    if problem.k == 1 or starts[n_init // 2].cost <= best.cost * (1 + 1e-9):
        return best.centres
    for _ in range(rounds):
        best = min(best, *_relocations(problem, best.centres, rng, n_jobs), key=lambda each: each.cost)
    return best.centres


def _relocations(problem: Problem, centres: Floats, rng: Generator, n_jobs: int | None) -> list[Partition]:
    """Trials that each seed one centre anew: the way out of an optimum that Lloyd's steps cannot leave."""
    costs = problem.costs(centres)

    def relocate(own: Generator) -> Partition:
        moved, leaving = centres.copy(), own.integers(problem.k)
        moved[leaving], _ = _next_centre(problem, np.delete(costs, leaving, axis=0).min(axis=0), own)
        return problem.trial(moved)

    return in_threads(relocate, rng.spawn(_TRIALS), n_jobs)


def _coreset(problem: Problem, size: int, rng: Generator) -> Problem:
    """Rows, and weights for them, whose cost at any centres is close to the whole table's.

    Half the draws favour rows far from the middle, so that a few big spenders are not missed
    (Bachem, Lucic and Krause 2018).
    """
    far = problem.costs(problem.middle[None])[0] * problem.weights
    chances = problem.weights / problem.weights.sum() + far / (far.sum() or 1.0)
    rows, times = np.unique(draw(chances, size, rng), return_counts=True)
    weights = problem.weights[rows] * times * (chances.sum() / size) / chances[rows]
    return replace(problem, values=problem.values.take(rows, axis=1), weights=weights)


def _next_centre(problem: Problem, least: Floats, rng: Generator) -> tuple[Floats, Floats]:
    """The best of a few rows drawn by their present cost, `least`, and the costs once it is a centre."""
    tried = problem.drawn_centres(least * problem.weights, 2 + int(np.log(problem.k)), rng)
    costs = problem.costs(tried)
    np.minimum(costs, least, out=costs)
    best = np.einsum("tr,r->t", costs, problem.weights).argmin()
    return tried[best], costs[best]


def _plus_plus(problem: Problem, rng: Generator) -> Floats:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007)."""
    centres = _random(problem, rng)
    least = problem.costs(centres[:1])[0]
    for cluster in range(1, problem.k):
        centres[cluster], least = _next_centre(problem, least, rng)
    return centres


def _random(problem: Problem, rng: Generator) -> Floats:
    return problem.drawn_centres(problem.weights, problem.k, rng)


def _through_kmodes(method: str, problem: Problem, rng: Generator) -> Floats:
    from kmodes.util.dissim import matching_dissim
    from kmodes.util.init_methods import init_cao, init_huang

    # Both methods choose categories only. The numbers come from random rows, so are never far from the data.
    centres, nominal = _random(problem, rng), problem.terms.nominal
    if nominal.any():
        filled = rows_as_centres(problem.values, np.arange(len(problem.weights)), problem.middle)
        codes = filled[:, nominal].astype(int)
        if method == "cao":
            centres[:, nominal] = init_cao(codes, problem.k, matching_dissim)
        else:
            legacy = np.random.RandomState(rng.integers(2**31))
            centres[:, nominal] = init_huang(codes, problem.k, matching_dissim, legacy)
    return centres


SEEDINGS: dict[str, Seeding] = {
    "k-means++": _plus_plus,
    "cao": partial(_through_kmodes, "cao"),
    "huang": partial(_through_kmodes, "huang"),
    "random": _random,
}
