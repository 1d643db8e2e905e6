import numpy as np
import pytest

from segmentr.core.geo import china, sphere
from segmentr.core.geo.pairs import count_within, pairs_within
from tests.places import around, km_between

CENTRES = [(90, 0), (-89.99, 10), (0, 180), (51.5, -0.1)]


def test_distance_by_hand():
    ends = sphere.unit_vectors([60, 60], [10, 10.015])
    assert sphere.distance_km(*ends) == pytest.approx(0.834, abs=5e-4)


@pytest.mark.parametrize("centre", CENTRES)
def test_a_circle_is_at_its_radius_and_centred(centre):
    ring = sphere.circle(sphere.unit_vectors(*centre), 700)[:-1]
    np.testing.assert_allclose(km_between(np.column_stack(sphere.lat_lon(ring)), [centre]), 700)
    middle = sphere.centres(ring, np.ones(len(ring)), np.zeros(len(ring), int))
    assert km_between(np.column_stack(sphere.lat_lon(middle)), [centre]) < 1e-6


@pytest.mark.parametrize("centre", CENTRES)
@pytest.mark.parametrize("km", [0.002, 5, 9_000])
def test_pairs_and_nearest_equal_brute_force(centre, km):
    points, sites = np.split(around(*centre, km, 330, np.random.default_rng(0)), [300])
    points = points[points[:, 0].argsort()]
    true = km_between(sites, points)
    from_, to = sphere.unit_vectors(*sites.T), sphere.unit_vectors(*points.T)
    pairs = pairs_within(from_, to, km)
    np.testing.assert_array_equal(np.column_stack([pairs.site, pairs.point]), np.argwhere(true <= km))
    np.testing.assert_allclose(pairs.km, true[true <= km], atol=1e-9)
    np.testing.assert_array_equal(count_within(from_, to, km, np.arange(300)), (true <= km) @ np.arange(300))
    np.testing.assert_array_equal(sphere.nearest(to, from_)[1], true.argmin(axis=0))


def test_the_published_shifts():
    beijing = np.array([39.915]), np.array([116.404])
    assert np.ravel(china.from_wgs84(*beijing, "GCJ-02")) == pytest.approx([39.916404, 116.410244], abs=1e-6)
    assert np.ravel(china.gcj02_to_bd09(*beijing)) == pytest.approx([39.921337, 116.410369], abs=1e-6)


@pytest.mark.parametrize("datum", ["GCJ-02", "BD-09"])
def test_shifts_are_undone_and_stop_outside_china(datum):
    true = np.vstack([np.random.default_rng(0).uniform([20, 80], [50, 130], (500, 2)), [51.5, -0.1]])
    shifted = china.from_wgs84(*true.T, datum)
    assert np.column_stack(shifted)[-1].tolist() == [51.5, -0.1]
    np.testing.assert_allclose(np.column_stack(china.to_wgs84(*shifted, datum)), true, atol=1e-8, rtol=0)
