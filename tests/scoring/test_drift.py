import numpy as np
import pytest

from segmentr.scoring.drift import Histogram, shift


def test_a_value_at_an_edge_counts_above_it():
    assert Histogram.of([1, 2, 2, 3, 9], [2, 2, 5]).counts == (1, 0, 3, 1)


def test_the_index_by_hand():
    drift = shift("spend", [50_000, 50_000], [20_000, 80_000])
    assert drift.index == pytest.approx(0.3 * np.log(4), rel=1e-3)
    assert "spend" in str(drift)
    assert "30%" in str(drift)


@pytest.mark.parametrize("batch", [1, 10, 100, 5000])
def test_chance_alone_is_seldom_drift(batch):
    rng = np.random.default_rng(0)
    alarms = sum(shift("x", [200] * 5, rng.multinomial(batch, [0.2] * 5)) is not None for _ in range(200))
    assert alarms <= 2
