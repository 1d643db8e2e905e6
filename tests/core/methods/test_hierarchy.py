import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, squareform
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from segmentr import InputError
from segmentr.core import DIANA, Agglomerative, gower_matrix


def scatter(seed, rows=40):
    return np.random.default_rng(seed).normal(size=(rows, 3))


def slow_diana(apart):
    """Kaufman and Rousseeuw's steps, word for word: each partition and the diameter that was split."""
    clusters, steps = [list(range(len(apart)))], []
    while len(clusters) < len(apart):
        rest = max(clusters, key=lambda rows: apart[np.ix_(rows, rows)].max())
        diameter = apart[np.ix_(rest, rest)].max()
        splinter = [max(rest, key=lambda row: apart[row, rest].sum())]
        rest.remove(splinter[0])
        while len(rest) > 1:
            pull = {
                row: apart[row, rest].sum() / (len(rest) - 1) - apart[row, splinter].mean() for row in rest
            }
            if max(pull.values()) <= 0:
                break
            splinter.append(max(pull, key=pull.get))
            rest.remove(splinter[-1])
        clusters.append(splinter)
        labels = [next(at for at, rows in enumerate(clusters) if row in rows) for row in range(len(apart))]
        steps.append((diameter, labels))
    return steps


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("metric", "scipy_name"), [("euclidean", "euclidean"), ("manhattan", "cityblock")])
def test_diana_equals_the_textbook_steps(seed, metric, scipy_name):
    points = scatter(seed)
    steps = slow_diana(cdist(points, points, scipy_name))
    for k in (2, 3, 7, 20):
        found = DIANA(k, metric=metric).fit(points)
        assert adjusted_rand_score(found.labels_, steps[k - 2][1]) == 1
    assert hierarchy.is_valid_linkage(found.linkage_)
    assert found.linkage_[::-1, 2] == pytest.approx([diameter for diameter, _ in steps])


def test_diana_cut_by_height_leaves_no_wider_cluster():
    line = np.array([[0], [2], [6], [7], [10.0]])
    found = DIANA(height=3).fit(line)
    assert found.linkage_[:, 2].tolist() == [1, 2, 4, 10]
    assert adjusted_rand_score(found.labels_, [0, 0, 1, 1, 2]) == 1


@pytest.mark.parametrize("linkage", ["ward", "average", "complete", "single"])
@pytest.mark.parametrize("cut", [{"n_clusters": 1}, {"n_clusters": 5}, {"n_clusters": 40}, {"height": 1.3}])
def test_agglomerative_equals_scikit_learn(linkage, cut):
    theirs = AgglomerativeClustering(
        cut.get("n_clusters"), linkage=linkage, distance_threshold=cut.get("height")
    )
    ours = Agglomerative(linkage=linkage, **cut)
    assert adjusted_rand_score(ours.fit_predict(scatter(0)), theirs.fit_predict(scatter(0))) == 1


def test_a_mixed_table_with_gaps_is_linked_by_gower(mixed_blobs):
    frame, _ = mixed_blobs
    expected = hierarchy.linkage(squareform(gower_matrix(frame, dtype=float)), "average")
    assert Agglomerative(linkage="average").fit(frame).linkage_[:, 2] == pytest.approx(expected[:, 2])


@pytest.mark.parametrize("method", [Agglomerative(3, linkage="single"), DIANA(3)])
def test_tied_heights_still_give_the_clusters_asked_for(method):
    assert len(set(method.fit_predict(np.arange(12.0)[:, None]))) == 3
    assert len(set(method.fit_predict(np.zeros((12, 1))))) == 3


def test_min_share_stops_outliers_from_using_up_the_clusters(blobs):
    points, groups = np.vstack([blobs[0], [[40, 0], [0, 50]]]), [*blobs[1], 1, 2]
    assert sorted(np.bincount(Agglomerative(3, linkage="single").fit_predict(points))) == [1, 1, 300]
    found = Agglomerative(3, linkage="single", min_share=0.01).fit(points)
    assert (adjusted_rand_score(found.labels_, groups), found.n_strays_) == (1, 2)


def test_the_dendrogram_holds_every_row_and_is_cut_between_the_clusters(blobs):
    found = Agglomerative(3).fit(blobs[0])
    tree = found.dendrogram(leaves=8)
    assert sorted(np.concatenate(tree.leaves)) == list(range(300))
    assert (len(tree.leaves), tree.x.min(), tree.x.max()) == (8, 0, 7)
    assert (tree.height.max(axis=1) > tree.cut).sum() == 2
    assert all(len(set(found.labels_[rows])) == 1 for rows in tree.leaves)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (Agglomerative(metric="manhattan"), "makes no sense"),
        (Agglomerative(linkage="avarage"), "Did you mean 'average'"),
        (Agglomerative(41), "40 rows cannot form 41"),
        (DIANA(height=-1), "height must be"),
    ],
)
def test_refusals(method, message):
    with pytest.raises(InputError, match=message):
        method.fit(scatter(0))


def test_too_many_pairs_are_refused_before_any_is_measured():
    with pytest.raises(InputError, match="at most 20,000 rows"):
        Agglomerative(max_rows=10**6).fit(np.zeros((20_001, 1)))
