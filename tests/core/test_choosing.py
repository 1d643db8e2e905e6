import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from benchmarks.accuracy import shapes
from segmentr import InputError
from segmentr.core import choose_k, cluster, internal_indices
from segmentr.core.knee import knee


@pytest.mark.parametrize("name", shapes.ROUND_SETS)
def test_the_consensus_finds_the_published_k(data, name):
    points, truth = shapes.load(data, name)
    assert choose_k(points).k == len(set(truth))


def test_the_table_holds_each_index(blobs):
    points, groups = blobs
    choice = choose_k(points, "ward", range(2, 7))
    row = choice.table.loc[3]
    scatter = sum(points[groups == group].var(axis=0).sum() / 3 for group in range(3))
    assert row["within"] == pytest.approx(scatter / points.var(axis=0).sum())
    assert row["silhouette"] == pytest.approx(metrics.silhouette_score(points, groups))
    assert row["calinski_harabasz"] == pytest.approx(metrics.calinski_harabasz_score(points, groups))
    assert row["davies_bouldin"] == pytest.approx(metrics.davies_bouldin_score(points, groups))
    assert (row["stability"], row["smallest_share"]) == pytest.approx((1, 1 / 3))
    assert (choice.k, set(choice.picks.values()), len(choice.runners_up)) == (3, {3}, 2)
    assert str(choice.reason) == "All six measures point to 3 groups."


def test_the_gap_is_near_zero_on_a_tilted_uniform_box():
    box = np.random.default_rng(0).uniform(size=(800, 2)) * [4, 1] @ [[0.8, 0.6], [-0.6, 0.8]]
    assert choose_k(box, ks=range(2, 6)).table["gap"].abs().max() < 0.12


def test_a_mixed_table(mixed_blobs):
    assert choose_k(mixed_blobs[0]).k == 3


def test_min_share_passes_over_a_tiny_cluster(blobs):
    points = np.vstack([blobs[0], blobs[0][blobs[1] == 0][:12] + 13])
    assert choose_k(points, ks=range(2, 7)).k == 4
    choice = choose_k(points, ks=range(2, 7), min_share=0.05)
    assert (choice.k, "tiny" in str(choice.reason)) == (3, True)


def test_few_distinct_rows_limit_the_search():
    frame = pd.DataFrame({"shop": list("abc") * 10})
    assert choose_k(frame).table.index.tolist() == [2, 3]
    assert choose_k(frame, ks=[2]).runners_up == ()
    with pytest.raises(InputError, match="at most 3 clusters"):
        choose_k(frame, ks=[4, 5])


def test_noise_is_left_out_of_the_indices(blobs):
    points, groups = blobs
    labels = np.where(np.arange(300) < 30, -1, groups)
    expected = metrics.silhouette_score(points[30:], groups[30:])
    assert internal_indices(points, labels).silhouette == pytest.approx(expected)
    assert np.isnan(internal_indices(points, cluster(points, k=1).labels).silhouette)


@pytest.mark.parametrize(
    ("curve", "position"),
    [([1, 1.1, 1.2, 1.3, 5, 9], 3), ([9, 5, 1.3, 1.2, 1.1, 1], 2), ([1, 2, 3], 2), ([4, 4], 1)],
)
def test_knee(curve, position):
    assert knee(curve) == position
