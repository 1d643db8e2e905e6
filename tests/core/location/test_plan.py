from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.accuracy import or_library
from segmentr.core.geo.sphere import lat_lon, unit_vectors
from segmentr.core.location import candidates as layouts
from segmentr.core.location import exact
from segmentr.core.location.bounds import Prover
from segmentr.core.location.candidates import Study, lay_out
from segmentr.core.location.demand import Demand, Places, RoadDemand
from segmentr.core.location.goals import Cover, Median, Share
from segmentr.core.location.plan import choose
from tests.places import around, km_between, northwards, town

RADIUS = 1.5
GOALS = ["cover", "median", "share"]


def demand_at(points, weight):
    order = np.argsort(points[:, 0])
    weight = np.asarray(weight, float)[order]
    return Demand(unit_vectors(*points[order].T), weight, weight**2)


def positions(places):
    return np.column_stack(lat_lon(places.vectors))


class Instance:
    """A small study, and the worth of any sites in it by the textbook formulas."""

    def __init__(self, goal, seed, n_stores=0, spacing_km=0.0, n_points=80, n_candidates=11):
        random = np.random.default_rng(seed)
        self.goal, self.weight = goal, random.uniform(0.1, 9, n_points)
        self.points, self.spots, self.stores, self.rivals = (
            around(48, 2, 1.5, n, random) for n in (n_points, n_candidates, n_stores, 2)
        )
        self.appeal = random.uniform(0.5, 2, n_candidates)
        rivals = Places.at(unit_vectors(*self.rivals.T))
        self.study = Study(
            demand_at(self.points, self.weight),
            {"cover": Cover(RADIUS), "median": Median(RADIUS), "share": Share(RADIUS, rivals, 2, 1)}[goal],
            Places.at(unit_vectors(*self.stores.T)),
            Places(unit_vectors(*self.spots.T), self.appeal, np.arange(n_candidates)),
            spacing_km=spacing_km,
        )
        self.km = km_between(self.points, np.vstack([self.spots, self.stores, self.rivals]))

    def worth(self, chosen):
        ours = [*chosen, *range(len(self.spots), len(self.spots) + len(self.stores))]
        if self.goal == "share":
            pull = np.exp(2 - 2 * self.km / RADIUS) * (self.km <= 4 * RADIUS)
            pull[:, : len(self.spots)] *= self.appeal
            own = pull[:, ours].sum(axis=1)
            return self.weight @ (own / (own + pull[:, -2:].sum(axis=1) + 1))
        nearest = self.km[:, ours].min(axis=1)
        return self.weight @ (nearest <= RADIUS if self.goal == "cover" else -nearest)

    def best(self, n_sites):
        clash = km_between(self.spots, self.spots) < self.study.spacing_km
        choices = (list(c) for n in range(1, n_sites + 1) for c in combinations(range(len(self.spots)), n))
        return max(self.worth(c) for c in choices if not np.triu(clash[np.ix_(c, c)], 1).any())


@pytest.mark.parametrize("goal", GOALS)
@settings(max_examples=20)
@given(st.integers(0, 10_000), st.integers(1, 4), st.integers(0, 2), st.sampled_from([0, 2.0]))
def test_equals_trying_every_choice(goal, seed, n_sites, n_stores, spacing_km):
    instance = Instance(goal, seed, n_stores, spacing_km)
    plan = choose(instance.study, n_sites)
    assert (plan.method, plan.gap) == ("exact", 0)
    assert instance.worth(plan.chosen.route) == pytest.approx(instance.best(n_sites), rel=1e-7)


@pytest.mark.parametrize("goal", GOALS)
def test_sites_come_in_greedy_order_with_their_increments(goal):
    instance = Instance(goal, 3, n_stores=1)
    plan = choose(instance.study, 3, n_further=2)
    order = plan.sites.route.tolist()
    np.testing.assert_allclose(
        plan.gains, np.diff([instance.worth(order[:n]) for n in range(len(order) + 1)])
    )
    assert order[0] == max(order[:3], key=lambda site: instance.worth([site]))
    assert plan.gains[0] >= plan.gains[1] >= plan.gains[2]


@pytest.mark.parametrize("goal", GOALS)
def test_swap_gains_are_differences_of_values(goal):
    problem, chosen = lay_out(Instance(goal, 5, n_stores=1).study, 3).problem, np.array([7, 2, 4])
    gains = problem.swap_gains(chosen)
    for slot in range(3):
        for other in set(range(11)) - set(chosen):
            swapped = np.where(np.arange(3) == slot, other, chosen)
            assert gains[slot, other] == pytest.approx(
                problem.value(swapped) - problem.value(chosen), abs=1e-9
            )


@pytest.mark.parametrize("goal", ["cover", "median"])
@pytest.mark.parametrize("spacing_km", [0, 2.0])
def test_highs_finishes_what_branching_leaves(goal, spacing_km, monkeypatch):
    monkeypatch.setattr(exact, "_EFFORT", 0)
    instance = Instance(goal, 11, spacing_km=spacing_km)
    layout = lay_out(instance.study, 4)
    unfinished = Prover(layout.problem, 4, layout.spacing, 0)
    assert unfinished.bound > unfinished.value
    solution = exact.solve(layout.problem, 4, layout.spacing)
    assert solution.gap == 0
    assert instance.worth(solution.chosen) == pytest.approx(instance.best(4))


@pytest.mark.parametrize("goal", GOALS)
def test_a_search_cut_short_states_a_true_gap(goal, monkeypatch):
    monkeypatch.setattr(exact, "_EFFORT", 0)
    monkeypatch.setattr(exact, "_MOST_ROWS", 0)
    instance = Instance(goal, 11)
    plan = choose(instance.study, 4)
    found = instance.worth(plan.chosen.route)
    assert plan.method == "heuristic"
    assert plan.gap > 0
    assert instance.best(4) - found <= plan.gap * abs(found)


def test_greedy_is_not_enough():
    # The middle candidate covers most, but the two outer ones together cover everything.
    points = northwards(0, 2, 4, 6).to_numpy()
    spots = Places(unit_vectors(*northwards(1, 3, 5).to_numpy().T), np.ones(3), np.arange(3))
    plan = choose(Study(demand_at(points, [4, 5, 5, 3]), Cover(1.1), candidates=spots), 2)
    assert (plan.chosen.route.tolist(), plan.gains.tolist()) == ([0, 2], [9, 8])


def test_a_free_site_goes_between_points_that_no_one_of_them_reaches():
    plan = choose(Study(demand_at(northwards(0, 1.99, 30).to_numpy(), [2, 2, 3]), Cover(1)), 1)
    assert (plan.method, plan.gains.tolist()) == ("exact", [4])


def test_a_free_site_finds_the_empty_middle_of_a_ring():
    turn = np.linspace(0, 2 * np.pi, 500)
    ring = np.column_stack([np.cos(turn), np.sin(turn)]) * 0.97 / 111.195 + (0, 30)
    plan = choose(Study(demand_at(ring, np.ones(500)), Cover(1)), 1)
    assert (plan.method, plan.gap, plan.gains.tolist()) == ("free", None, [500])


def test_a_free_median_is_the_fermat_point():
    corners = np.array([[0, 30], [0, 30.02], [0.01 * np.sqrt(3), 30.01]])
    plan = choose(Study(demand_at(corners, [1, 1, 1]), Median(1)), 1)
    assert km_between(positions(plan.chosen), [corners.mean(axis=0)]) < 0.02


@pytest.mark.parametrize("goal", GOALS)
def test_free_sites_beat_the_best_of_many_candidates(goal):
    instance = Instance(goal, 2, n_stores=1, n_points=600, n_candidates=100)
    study = instance.study
    average = Places(study.candidates.vectors, np.ones(100), np.arange(100))
    listed, free = (
        choose(Study(study.demand, study.goal, study.stores, each), 4) for each in (average, None)
    )
    assert free.gains.sum() > listed.gains.sum()


@pytest.mark.parametrize("goal", GOALS)
def test_too_many_pairs_give_a_near_answer_with_no_claim(goal, monkeypatch):
    study = Instance(goal, 4, n_stores=1, n_points=3000, n_candidates=40).study
    best = choose(study, 3)
    monkeypatch.setattr(layouts, "_MOST_PAIRS", 10_000)
    monkeypatch.setattr(layouts, "_MOST_GROUPS", 300)
    near = choose(study, 3)
    assert (near.method, near.gap) == ("heuristic", None)
    assert 0.95 * best.gains.sum() < near.gains.sum() <= best.gains.sum() * (1 + 1e-9)


def test_a_summary_keeps_the_weight_and_resolves_each_far_town():
    towns = np.vstack([town(15_000, 0, lat, lon)[["lat", "lon"]] for lat, lon in [(48, 2), (-34, 151)]])
    summary = demand_at(towns, np.ones(len(towns))).summarised(200)
    assert (len(summary), summary.weight.sum()) == (200, 30_000)
    assert km_between(towns[::30], positions(summary)).min(axis=1).mean() < 0.4


def test_road_distances_alone_decide():
    roads, anywhere = np.array([[1.0, 9, 9], [5, 2, 2]]), np.zeros((3, 3))
    demand = RoadDemand(anywhere, np.array([3.0, 1, 1]), np.ones(3), roads)
    spots = Places(anywhere[:2], np.ones(2), np.arange(2))
    assert choose(Study(demand, Cover(3), candidates=spots), 1).chosen.route.tolist() == [0]
    assert choose(Study(demand, Median(3), candidates=spots), 1).chosen.route.tolist() == [1]


@pytest.mark.parametrize("name", ["pmed1", "pmed2", "pmed5", "pmed9", "pmed15"])
def test_or_library(data, name):
    folder = data / "places/orlib_pmed"
    total, _ = or_library.solve_problem(*or_library.read_problem(folder / f"{name}.txt"))
    assert total == or_library.published_optima(folder)[name]
