"""How often each area wins when the study is run again with another radius or a resample of the demand."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentr.core.arrays import Floats, Mask
from segmentr.core.geo.sphere import distance_km
from segmentr.core.location.candidates import Study
from segmentr.core.location.demand import Places, RoadDemand
from segmentr.core.location.goals import Median
from segmentr.core.location.plan import Plan, at_other_radii, on_resamples

_RADIUS_FACTORS = (0.5, 0.75, 1.5, 2.0)
# An area that wins less often than this is not worth a second look.
_RUNNER_UP = 0.2


@dataclass(frozen=True)
class Robustness:
    """`table` is the result's `robustness`. The runners-up are the most frequent first."""

    table: pd.DataFrame
    win_rate: Floats
    runners_up: Places
    runner_up_rates: Floats


def rerun(study: Study, plan: Plan, mean_km: float, seed: int) -> Robustness:
    """A run wins an area if it puts a site within the catchment; by road, if it picks the same candidate."""
    radius_km, by_road = study.goal.radius_km, isinstance(study.demand, RoadDemand)
    # The radius plays no part in shortening trips. There, a site's area is as wide as the average trip.
    factors, area_km = ((), mean_km) if isinstance(study.goal, Median) else (_RADIUS_FACTORS, radius_km)
    resampled = on_resamples(plan, seed)
    runs = [*at_other_radii(study, plan.n_chosen, factors), *resampled]
    areas_km = [max(factor, 1) * area_km for factor in factors] + [area_km] * len(resampled)

    def together(first: Places, second: Places, km: float) -> Mask:
        if by_road:
            return first.route[:, None] == second.route
        return distance_km(first.vectors[:, None], second.vectors) <= km

    def wins(places: Places) -> Mask:
        """Runs (rows) by `places`."""
        return np.array(
            [together(run, places, km).any(axis=0) for run, km in zip(runs, areas_km, strict=True)]
        )

    def rate(won: Mask) -> Floats:
        """The few radii weigh as much as the many resamples."""
        return np.mean([runs.mean(axis=0) for runs in np.split(won, [len(factors)]) if len(runs)], axis=0)

    won, ranks = wins(plan.chosen), np.arange(plan.n_chosen) + 1
    scenarios = [("radius", radius_km * factor, won[[i]]) for i, factor in enumerate(factors)]
    scenarios.append(("resample", radius_km, won[len(factors) :]))
    table = pd.concat(
        pd.DataFrame(
            {"rank": ranks, "scenario": name, "radius_km": km, "runs": len(rows), "wins": rows.sum(axis=0)}
        )
        for name, km, rows in scenarios
    )

    elsewhere = (
        run[together(run, plan.chosen, km).sum(axis=1) == 0] for run, km in zip(runs, areas_km, strict=True)
    )
    others = sum(elsewhere, Places.at([]))
    rates, best = rate(wins(others)), list[int]()
    for i in np.argsort(-rates, kind="stable")[: np.count_nonzero(rates >= _RUNNER_UP)]:
        if not together(others[[i]], others[best], 2 * area_km).any():
            best.append(int(i))
    table = table.sort_values("rank", kind="stable", ignore_index=True)
    return Robustness(table, rate(won), others[best], rates[best])
