import numpy as np
import pandas as pd
import pytest
from kmodes.kmodes import KModes as PeerKModes
from scipy.spatial.distance import cdist
from sklearn.cluster import Birch
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from segmentr.core import BIRCH, CURE, DBSCAN, DIANA, HDBSCAN, SOM, Agglomerative, FuzzyCMeans, KModes

ESTIMATORS = [Agglomerative(), DIANA(), DBSCAN(), HDBSCAN(), BIRCH(), CURE(), SOM(n_steps=30), FuzzyCMeans()]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


def test_kmodes_reaches_the_cost_of_the_kmodes_package(data):
    table = pd.read_csv(data / "customers/soybean.csv", header=None)
    found = KModes(4, random_state=0).fit(table.iloc[:, :-1])
    assert found.cost_ <= PeerKModes(4, init="Cao", n_init=1).fit(table.iloc[:, :-1]).cost_
    assert adjusted_rand_score(found.labels_, table.iloc[:, -1]) == 1


def test_kmodes_takes_numbers_as_categories():
    found = KModes(2, random_state=0).fit([[1, 1, 1], [1, 1, 900], [1, 1, 1], [2, 2, 2], [2, 2, 2]])
    assert (found.cost_, adjusted_rand_score(found.labels_, [0, 0, 0, 1, 1])) == (1, 1)


def test_birch_builds_scikit_learns_subclusters_even_far_from_the_origin(blobs):
    expected = Birch(threshold=0.4, n_clusters=None).fit(blobs[0]).subcluster_centers_
    found = BIRCH(3, threshold=0.4).fit(blobs[0] + 1e8)
    assert found.subcluster_centers_ - 1e8 == pytest.approx(expected, abs=1e-5)


def test_som_puts_each_row_on_its_nearest_unit_and_keeps_neighbours_together(blobs):
    found = SOM(3, grid=(5, 7), n_steps=1000).fit(blobs[0])
    nearest = cdist(blobs[0], found.units_.reshape(35, 2)).argsort(axis=1)
    places = np.stack(np.divmod(nearest[:, :2], 7), axis=-1)
    assert (found.winners_ == places[:, 0]).all()
    assert np.mean(np.abs(places[:, 0] - places[:, 1]).max(axis=1) == 1) > 0.9
    assert adjusted_rand_score(found.labels_, blobs[1]) == 1
