"""The promises that are made for the three public logs."""

import numpy as np
import pytest

from benchmarks.accuracy.rfm_forecast import LOGS, hold_outs


@pytest.fixture(scope="module", params=LOGS)
def outcomes(request, data):
    return request.param, list(hold_outs(request.param, days_back=(90, 180, 270)))


def test_the_forecast_beats_decayed_spend_and_is_calibrated(outcomes):
    _, held = outcomes
    assert (
        np.mean([each.capture(each.forecast["expected_spend"]) - each.capture(each.decayed) for each in held])
        > 0
    )
    assert max(each.calibration_error for each in held) < 0.1


def test_the_lost_stay_away_and_champions_spend_most(outcomes):
    name, held = outcomes
    for each in held:
        lost = each.segment == "Lost"
        assert each.bought[lost].sum() <= lost.sum() / 3
        assert each.spend.groupby(each.segment).mean().idxmax() == "Champions"
    assert (held[0].segment == "Lost").mean() >= {"CDNOW": 0.3, "Online Retail": 0.1, "Complete Journey": 0}[
        name
    ]
