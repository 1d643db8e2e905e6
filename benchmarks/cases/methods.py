"""The classic methods, the evidence for k, and the compare and profile recipes."""

import numpy as np
from sklearn import cluster as theirs
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import segmentr as sg
from benchmarks.accuracy.planted import planted
from benchmarks.harness import Peer, Race, case
from segmentr import core

K = 6
# These run on scikit-learn's or SciPy's code, so the race shows what our checks and sampling cost or save.
# Past `max_rows` we fit a sample, and a quadratic peer is not run.
PEERS = {
    "kmeans": lambda: theirs.KMeans(K, n_init=10, random_state=0),
    "minibatch": lambda: theirs.MiniBatchKMeans(K, n_init=10, random_state=0),
    "ward": lambda: theirs.AgglomerativeClustering(K),
    "average": lambda: theirs.AgglomerativeClustering(K, linkage="average"),
    "complete": lambda: theirs.AgglomerativeClustering(K, linkage="complete"),
    "single": lambda: theirs.AgglomerativeClustering(K, linkage="single"),
    "hdbscan": lambda: theirs.HDBSCAN(20, copy=True),
}


def blobs(rows):
    return make_blobs(rows, 8, centers=K, random_state=0)


def recovers(groups, labels_of, least=0.8):
    def check(ours, _):
        score = adjusted_rand_score(groups, labels_of(ours))
        assert score >= least, score
        return f"ARI {score:.2f}"

    return check


def method(name):
    def build(rows):
        points, groups = blobs(rows)
        algorithm = core.ALGORITHMS[name]
        raced = name in PEERS and rows <= (algorithm.max_rows or rows)
        peers = [Peer("scikit-learn", lambda: PEERS[name]().fit(points))] if raced else []
        check = recovers(groups, lambda ours: ours.labels, 0.4 if name == "kmodes" else 0.8)
        return Race(lambda: core.cluster(points, name, K if algorithm.takes_k else None), peers, check)

    return build


for each in core.ALGORITHMS:
    if each not in ("kprototypes", "kmedoids"):
        case(f"cluster, {each}", small=2_000, usual=50_000, large=500_000)(method(each))


@case("choose_k", small=2_000, usual=50_000, large=500_000)
def choose_k(rows):
    def check(ours, _):
        assert ours.k == K

    points = blobs(rows)[0]
    return Race(lambda: core.choose_k(points), check=check)


@case("project", pca="pca", tsne="tsne")
def project(view):
    points, groups = blobs(50_000)

    def check(ours, _):
        found = theirs.KMeans(K, n_init=3, random_state=0).fit_predict(ours.coordinates)
        assert adjusted_rand_score(groups[ours.rows], found) > 0.7

    return Race(lambda: core.project(points, 2, view), check=check)


@case("compare", small=2_000, usual=50_000, large=500_000)
def compare(rows):
    table, groups = planted(0, ("skew",), rows)
    return Race(lambda: sg.compare(table), check=recovers(groups, lambda ours: ours.labels.iloc[:, 0], 0.5))


@case("profile", small=5_000, usual=100_000, large=1_000_000)
def profile(rows):
    table, groups = planted(0, ("skew", "missing"), rows)

    def check(ours, _):
        assert sorted(ours.segments["customers"]) == sorted(np.bincount(groups))

    return Race(lambda: sg.profile(table, groups), check=check)
