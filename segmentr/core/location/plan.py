"""The sites to open, in order, and how often the same areas win when the study is varied."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from segmentr.core.arrays import Floats
from segmentr.core.location.bounds import Prover
from segmentr.core.location.candidates import Layout, Study, lay_out
from segmentr.core.location.demand import Demand, Places, RoadDemand
from segmentr.core.location.exact import solve
from segmentr.core.location.goals import Cover, Median
from segmentr.core.location.moving import centred, moved
from segmentr.core.location.search import NOTHING, Spacing, greedy, search
from segmentr.core.threads import in_threads

# Up to this many points, sites are moved on the points themselves. Beyond it, on cells this many times
# finer than the candidates' cells.
_MOST_POINTS_UNPOOLED = 20_000
_FINER = {4: 16, 2: 4}
_FINE_GROUPS = 8_000
# Offers to look at while bounding a problem that only stands in for the real one: a fraction of a second.
_STAND_IN_EFFORT = 1e8
# Twenty resamples tell a safe area from a doubtful one. A large problem gets fewer.
_RESAMPLES, _RESAMPLE_EFFORT = (5, 20), 4e8


@dataclass(frozen=True)
class Plan:
    """The first `n_chosen` of `sites` are the choice, in greedy order; the rest would be opened next.

    `gains` holds what each adds to those before it, on the real points. A site that adds nothing is left out.
    """

    sites: Places
    n_chosen: int
    gains: Floats
    method: Literal["exact", "heuristic", "free"]
    gap: float | None
    layout: Layout

    @property
    def chosen(self) -> Places:
        return self.sites[: self.n_chosen]


def choose(study: Study, n_sites: int, n_further: int = 0) -> Plan:
    """The best `n_sites` for `study`, and up to `n_further` that would follow them."""
    free = study.candidates is None
    fine = _fine(study) if free else study
    layout = lay_out(fine, n_sites + n_further)
    method: Literal["exact", "heuristic", "free"] = "free" if free else "heuristic"
    gap, chosen = None, layout.candidates
    if layout.faithful and len(chosen):
        solution = solve(layout.problem, n_sites, layout.spacing)
        chosen, gap = chosen[solution.chosen], solution.gap
        method = method if gap else "exact"
    elif len(chosen):
        wanted = min(n_sites, len(chosen))
        chosen = chosen[Prover(layout.problem, wanted, layout.spacing, _STAND_IN_EFFORT).chosen]
    if method == "free":
        chosen = moved(fine, chosen, Places.at([]))
    further = _next_best(fine, layout, chosen, n_further + n_sites - len(chosen))
    if method == "free" and len(further):
        chosen, further = _exchanged(fine, layout, chosen, further, n_sites)
    if free and isinstance(study.goal, Cover):
        chosen = centred(study, chosen)

    standing = study.goal.standing(study.demand, study.stores)
    chosen, gains = _ranked(study, standing, chosen)
    further, further_gains = _ranked(study, standing, further[:n_further])
    return Plan(chosen + further, len(chosen), np.array(gains + further_gains), method, gap, layout)


def at_other_radii(study: Study, n_sites: int, factors: Sequence[float]) -> list[Places]:
    """A quick choice with the radius multiplied by each of `factors`."""

    def at(factor: float) -> Places:
        layout = lay_out(replace(study, goal=study.goal.scaled(factor)), n_sites)
        return layout.candidates[search(layout.problem, n_sites, layout.spacing)]

    return [at(factor) for factor in factors]


def on_resamples(plan: Plan, seed: int) -> list[Places]:
    """A quick choice, from scratch, on each of several resamples of the demand."""
    layout, n_sites = plan.layout, plan.n_chosen
    problem = layout.problem
    # A candidate that by itself has under half of what the weakest site adds will not overtake it.
    found = greedy(problem, n_sites, layout.spacing)
    weakest = problem.value(found) - problem.value(found[:-1])
    problem = problem.among(problem.gains(NOTHING) >= weakest / 2)
    work = n_sites * (len(problem.offers.site) + n_sites * problem.n_candidates)
    n_runs = int(np.clip(_RESAMPLE_EFFORT / work, *_RESAMPLES))

    def run(random: np.random.Generator) -> Places:
        return layout.candidates[search(problem.resampled(random), n_sites, layout.spacing)]

    return in_threads(run, np.random.default_rng(seed).spawn(n_runs))


def typical_trip_km(demand: Demand, n_sites: int, candidates: Places | None) -> float:
    """The distance within which `n_sites` well-placed sites have half of the demand that must travel."""
    if not isinstance(demand, RoadDemand):
        demand, candidates = demand.summarised(_FINE_GROUPS // 4), None
    layout = lay_out(Study(demand, Median(0), candidates=candidates), n_sites)
    km, _ = demand.nearest(layout.candidates[search(layout.problem, n_sites, None)])
    travels = (km > 1e-6) & np.isfinite(km)
    if not travels.any():
        return 0.0
    return float(np.quantile(km[travels], 0.5, weights=demand.weight[travels], method="inverted_cdf"))


def _fine(study: Study) -> Study:
    """The study on no more points than positioning a site needs."""
    demand, goal = study.demand, study.goal
    if isinstance(goal, Cover) and len(study.stores):
        demand = demand[goal.standing(demand, study.stores) == 0]
    if len(demand) > _MOST_POINTS_UNPOOLED:
        if goal.cells_per_radius is None:
            demand = demand.summarised(_FINE_GROUPS)
        else:
            demand = demand.pooled(goal.radius_km / goal.cells_per_radius / _FINER[goal.cells_per_radius])
    return replace(study, demand=demand)


def _next_best(study: Study, layout: Layout, chosen: Places, count: int) -> Places:
    """The candidates that would be added, one by one, to `chosen`."""
    unused = ~np.isin(layout.candidates.route, chosen.route[chosen.route >= 0])
    left = layout.candidates[unused & study.allows(layout.candidates.vectors, chosen)]
    if not (count and len(left)):
        return left[:0]
    problem = study.goal.problem(
        layout.demand, study.goal.standing(layout.demand, study.stores + chosen), left
    )
    return left[greedy(problem, count, layout.spacing and Spacing(left.vectors, study.spacing_km))]


def _exchanged(
    study: Study, layout: Layout, chosen: Places, further: Places, n_sites: int
) -> tuple[Places, Places]:
    """Move the runners-up too, and let any that then beats a chosen site take its place."""
    pool = chosen + moved(study, further, chosen, passes=1)
    problem = study.goal.problem(study.demand, study.goal.standing(study.demand, study.stores), pool)
    best = search(problem, n_sites, None, np.arange(len(chosen)))
    rest = pool[np.setdiff1d(np.arange(len(pool)), best)]
    if (best < len(chosen)).all():
        return chosen, rest
    chosen = moved(study, pool[best], Places.at([]))
    return chosen, moved(study, _next_best(study, layout, chosen, len(rest)), chosen, passes=1)


def _ranked(study: Study, standing: Floats, sites: Places) -> tuple[Places, list[float]]:
    """Open `sites` best first, updating `standing`. Gains only shrink, so stale ones are upper bounds."""
    goal, demand = study.goal, study.demand
    order: list[int] = []
    gains: list[float] = []
    waiting = [(-np.inf, i, -1) for i in range(len(sites))]
    while waiting:
        gain, i, opened = heapq.heappop(waiting)
        if opened < len(order):
            heapq.heappush(waiting, (-goal.gains(demand, standing, sites[[i]])[0], i, len(order)))
        elif gain < 0:
            order.append(i)
            gains.append(goal.open(demand, standing, sites[[i]]))
    return sites[order], gains
