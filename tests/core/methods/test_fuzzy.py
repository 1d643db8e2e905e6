import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from segmentr.core import FuzzyCMeans


@pytest.mark.parametrize("m", [1.5, 2, 3])
def test_the_fit_satisfies_both_of_bezdeks_equations(blobs, m):
    points = blobs[0][:60]
    found = FuzzyCMeans(3, fuzziness=m, tol=1e-12).fit(points)
    for point, shares in zip(points, found.memberships_, strict=True):
        apart = [np.linalg.norm(point - centre) for centre in found.cluster_centers_]
        assert shares == pytest.approx(
            [1 / sum((own / other) ** (2 / (m - 1)) for other in apart) for own in apart]
        )
    for centre, shares in zip(found.cluster_centers_, found.memberships_.T, strict=True):
        assert centre == pytest.approx(np.average(points, axis=0, weights=shares**m))
    assert (found.labels_ == found.memberships_.argmax(axis=1)).all()


def test_memberships_by_hand():
    found = FuzzyCMeans(2).fit([[0], [0], [3], [3]])
    shares = found.predict_proba([[0], [1], [1.5]])[:, found.labels_[0]]
    assert shares == pytest.approx([1, 0.8, 0.5])


def test_many_columns_do_not_make_the_centres_fall_together():
    points, groups = make_blobs(400, 60, centers=5, cluster_std=12, random_state=0)
    assert FuzzyCMeans(5, fuzziness=2).fit(points).memberships_.max() < 0.25
    found = FuzzyCMeans(5).fit(points)
    assert adjusted_rand_score(found.labels_, groups) > 0.9
    assert found.memberships_.max(axis=1).mean() > 0.6
