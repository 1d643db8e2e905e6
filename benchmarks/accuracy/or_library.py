"""The p-median solver on OR-Library's 40 problems (Beasley, 1990), beside their published optima.

Run as ``python -m benchmarks.accuracy.or_library`` with SEGMENTR_TEST_DATA set.
"""

import sys
import time

import numpy as np
from scipy.sparse.csgraph import shortest_path

from benchmarks.data import public_data
from segmentr.core.location.candidates import Study
from segmentr.core.location.demand import Places, RoadDemand
from segmentr.core.location.goals import Median
from segmentr.core.location.plan import choose

TOLERANCE = 0.005


def published_optima(folder):
    rows = (line.split() for line in (folder / "pmedopt.txt").read_text().splitlines()[1:])
    return {row[0]: float(row[1]) for row in rows if row}


def read_problem(path):
    """The shortest paths between all nodes, and the number of sites. A repeated edge takes its last cost."""
    (n_nodes, _, n_sites), *edges = np.loadtxt(path, dtype=int)
    graph = np.zeros((n_nodes, n_nodes))
    for first, second, cost in edges:
        graph[first - 1, second - 1] = graph[second - 1, first - 1] = cost
    return shortest_path(graph), int(n_sites)


def solve_problem(roads, n_sites):
    """The total distance of the chosen sites, and the plan."""
    n_nodes = len(roads)
    nowhere, ones = np.zeros((n_nodes, 3)), np.ones(n_nodes)
    candidates = Places(nowhere, ones, np.arange(n_nodes))
    plan = choose(Study(RoadDemand(nowhere, ones, ones, roads), Median(1), candidates=candidates), n_sites)
    return roads[plan.chosen.route].min(axis=0).sum(), plan


def main():
    folder = public_data("places/orlib_pmed")
    print("problem  nodes  sites  optimum    found   excess  method     stated gap  seconds")
    excesses, proven = [], 0
    for name, optimum in published_optima(folder).items():
        roads, n_sites = read_problem(folder / f"{name}.txt")
        started = time.process_time()
        total, plan = solve_problem(roads, n_sites)
        excesses.append(total / optimum - 1)
        proven += plan.method == "exact"
        print(
            f"{name:8} {len(roads):5} {n_sites:6} {optimum:8.0f} {total:8.0f} {excesses[-1]:8.3%}  "
            f"{plan.method:10} {plan.gap:10.3%} {time.process_time() - started:8.2f}",
            flush=True,
        )
    print(f"{excesses.count(0)} at the optimum, {proven} proven so; the worst is {max(excesses):.3%} above.")
    return max(excesses) > TOLERANCE


if __name__ == "__main__":
    sys.exit(int(main()))
