import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from segmentr.core import KPrototypes
from segmentr.core.mixed.encoding import encode
from segmentr.core.mixture.design import split
from segmentr.core.mixture.plain import means_and_modes, means_and_shares, medians_and_modes
from segmentr.core.mixture.search import Search


@pytest.fixture(scope="module")
def leaning():
    """Two groups side by side on one long diagonal, with gaps, in awkward units."""
    rng = np.random.default_rng(0)
    groups = rng.integers(2, size=400)
    numbers = 2 * rng.normal(size=(400, 1)) + rng.normal(0, 0.5, (400, 3)) + np.outer(groups, [2, -2, 0])
    table = pd.DataFrame(1e6 + 30 * numbers).assign(
        kind=np.where(rng.random(400) < 0.8, groups, 2).astype(str)
    )
    return encode(table.mask(rng.random(table.shape) < 0.05)), groups


def test_a_shared_factor_is_not_mistaken_for_the_groups(leaning):
    table, groups = leaning
    agree = (Search(table).best(2).labels == groups).mean()
    assert max(agree, 1 - agree) > 0.97


def test_frozen_costs_are_the_textbook_likelihood(leaning):
    table, _ = leaning
    mixture = Search(table).best(2)
    sizes, centres, variances, shares, loadings = mixture.parameters
    numbers, codes = split(table)
    standard = (numbers.T - mixture.design.means) / mixture.design.deviations
    costs = mixture.frozen().costs(numbers, codes)
    assert (mixture.design.weights == 1).all()
    for row in range(40):
        has = ~np.isnan(standard[row])
        for at in range(2):
            covariance = (np.diag(variances[at]) + np.outer(loadings, loadings))[np.ix_(has, has)]
            density = multivariate_normal(centres[at, has], covariance).logpdf(standard[row, has])
            share = 1 if np.isnan(codes[0, row]) else shares[at, int(codes[0, row])]
            expected = -2 * (density + np.log(sizes[at] * share)) - has.sum() * np.log(2 * np.pi)
            assert costs[at, row] == pytest.approx(expected)
    assert costs == pytest.approx(mixture.costs, abs=1e-3)


def test_outliers_do_not_become_a_cluster():
    rng = np.random.default_rng(0)
    groups = rng.integers(2, size=500)
    numbers = rng.normal(size=(500, 4)) + np.outer(groups, [5, 0, 0, 0])
    numbers[:15, 1:] += rng.choice([-7, 7], (15, 3))
    agree = (Search(encode(numbers)).best(2).labels == groups).mean()
    assert max(agree, 1 - agree) > 0.97


def test_frozen_means_and_modes_cost_as_k_prototypes_does(leaning):
    table, _ = leaning
    fitted = KPrototypes(3, gamma=900, random_state=0).fit(table)
    costs = means_and_modes(table, fitted.labels_, 900).costs(*split(table))
    assert pytest.approx(fitted.transform(table), abs=1e-5) == costs.T


def test_medians_and_shares_by_hand():
    table = encode(pd.DataFrame({"x": [0, 1, 5, 8, 10.0], "kind": list("aabbb")}))
    labels = np.array([0, 0, 0, 1, 1])
    # The last row, (10, b), against (1, a) and (9, b); then against (2, 2/3 a + 1/3 b) and (9, b).
    assert medians_and_modes(table, labels).costs(*split(table))[:, -1] == pytest.approx([1.9, 0.1])
    assert means_and_shares(table, labels).costs(*split(table))[:, -1] == pytest.approx([64 + 8 / 9, 1])


def test_margins_run_from_a_toss_up_to_certainty():
    prototypes = means_and_modes(encode(np.array([[0.0], [4.0]])), np.array([0, 1]), 1)
    labels, margins = prototypes.assign(np.array([[0, 1, 2, 4, np.nan]]), np.empty((0, 5)))
    assert labels.tolist() == [0, 0, 0, 1, 0]
    assert margins == pytest.approx([1, 2 / 3, 0, 1, 0], abs=1e-4)
