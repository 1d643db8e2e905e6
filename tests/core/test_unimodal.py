import numpy as np
import pandas as pd
import pytest

from segmentr.core.mixed.encoding import encode
from segmentr.core.unimodal import references, single_peaked


def test_a_valley_is_filled_evenly():
    assert single_peaked(np.array([0, 1, 2, 10, 11, 12.0])) == pytest.approx([0, 1, 2, 16 / 3, 26 / 3, 12])


def test_one_peak_is_left_alone():
    values = np.array([0, 4, 6, 7, 9, 15.0])
    assert single_peaked(values) == pytest.approx(values)


def test_references_keep_correlations_shares_and_gaps_but_not_valleys():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 2000))
    table = encode(
        pd.DataFrame(
            {
                "x": np.where(rng.random(2000) < 0.1, np.nan, x),
                "tilted": 0.8 * x + 0.6 * y,
                "cut": np.array(list("cab"))[np.digitize(x, [-0.5, 0.5])],
                "peaks": rng.choice([-5, 5], 2000) + rng.normal(size=2000),
            }
        )
    )
    real, twin = (pd.DataFrame(each.values.T) for each in (table, next(references(table, 1))))
    assert twin[0].isna().equals(real[0].isna())
    assert twin[0].corr(twin[1]) == pytest.approx(0.8, abs=0.03)
    assert sorted(twin[2]) == sorted(real[2])
    assert twin.groupby(2)[0].mean().tolist() == pytest.approx(real.groupby(2)[0].mean().tolist(), abs=0.15)
    assert real[3].between(-1, 1).sum() < 3 < 100 < twin[3].between(-1, 1).sum()
