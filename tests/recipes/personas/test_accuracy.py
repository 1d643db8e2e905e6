"""A few tables of each kind. benchmarks/accuracy/personas.py runs the same studies in full."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import segmentr as sg
from benchmarks.accuracy.personas import public_tables, recovery
from benchmarks.accuracy.planted import CLOUDS, FAULTS, cloud, grid, planted

BEST_PEER = 0.40


def test_the_public_tables_are_recovered_better_than_by_any_peer(data):
    scores = recovery(public_tables(data / "customers"), with_peers=False)
    assert scores.loc["segmentr", "mean"] > BEST_PEER + 0.1


def test_planted_groups_survive_every_fault_at_once():
    tables = [planted(seed, FAULTS, rows=1000) for seed in range(1000, 1006)]
    found = [(sg.personas(table), groups) for table, groups in tables]
    assert np.mean([adjusted_rand_score(groups, each.labels) for each, groups in found]) > 0.75
    assert np.median([abs(len(each.segments) - len(np.unique(groups))) for each, groups in found]) < 1
    assert "none" not in [each.verdict for each, _ in found]


@pytest.mark.parametrize("shape", CLOUDS)
def test_a_cloud_gets_usable_slices_and_no_claim(shape):
    found = sg.personas(cloud(1000, shape, rows=400))
    assert found.verdict == "none"
    assert 3 <= len(found.segments) <= 6
    assert found.segments["share"].min() >= 0.03


@pytest.mark.parametrize("side", [2, 3, 4])
def test_blobs_on_a_grid_are_natural_groups(side):
    table, groups = grid(1000, side)
    found = sg.personas(table)
    assert found.verdict == "strong"
    assert adjusted_rand_score(groups, found.labels) > 0.98


def test_the_mall_has_five_groups(data):
    features = ["Annual Income (k$)", "Spending Score (1-100)"]
    found = sg.personas(data / "customers/Mall_Customers.csv", features=features)
    assert len(found.segments) == 5
    assert found.verdict in ("moderate", "strong")
