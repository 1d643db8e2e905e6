"""scikit-learn's density methods, with their settings chosen from the data and for any distance."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

from segmentr.core.arrays import Floats
from segmentr.core.knee import knee
from segmentr.core.methods.base import SampledClusterer
from segmentr.core.mixed.encoding import FeatureWeights
from segmentr.core.options import check_number
from segmentr.core.sampling import Seed
from segmentr.core.validation import NOISE, Labels

# At the knee a thin cluster may still be in pieces. The radius grows by a fifth, up to three times, to
# find clusters that the next step leaves unchanged; further out, true neighbours begin to merge.
_WIDER, _WIDENINGS, _UNCHANGED = 1.2, 3, 0.95


class DBSCAN(SampledClusterer):
    """Clusters of any shape, as dense regions; the rows between them are noise, labelled -1.

    Parameters
    ----------
    eps : float, optional
        Rows at most this far apart are neighbours. By default it comes from the knee of the k-distances.
        Too small, and all is noise; too large, and all is one cluster.
    min_samples : int, optional
        The neighbours, itself included, that make a row a core row. More gives more noise. By default twice
        the columns, from 4 to 20. On a sample with a given `eps`, it shrinks with the share sampled.
    metric, feature_weights, max_rows, random_state
        See `SampledClusterer`.

    Attributes
    ----------
    eps_, min_samples_ : float, int
        The settings that were used.
    k_distances_ : ndarray
        Each sampled row's distance to its `min_samples_`-th neighbour, rising: the curve to plot.
    core_sample_indices_ : ndarray
        The positions of the sampled core rows. A new row joins the nearest within `eps_`, or is noise.
    labels_, sample_indices_, metric_
        See `SampledClusterer`.

    References
    ----------
    Ester, Kriegel, Sander and Xu (1996), "A density-based algorithm for discovering clusters".
    """

    def __init__(
        self,
        eps: float | None = None,
        *,
        min_samples: int | None = None,
        metric: str = "auto",
        feature_weights: FeatureWeights = None,
        max_rows: int = 8_000,
        random_state: Seed = 0,
    ) -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.metric = metric
        self.feature_weights = feature_weights
        self.max_rows = max_rows
        self.random_state = random_state

    def _cluster(self, points: Floats) -> Labels:
        self.min_samples_ = self._neighbours_needed()
        rank = min(self.min_samples_, len(points))
        self.k_distances_ = np.sort(self._ruler.nearest(points, points, rank)[0])
        X, metric = self._ruler.for_sklearn(points)

        def run(eps: float) -> cluster.DBSCAN:
            radius = min(self._ruler.length(eps), np.finfo(float).max)
            return cluster.DBSCAN(radius, min_samples=self.min_samples_, metric=metric).fit(X)

        if self.eps is None:
            self.eps_, found = _settled(run, self.k_distances_)
        else:
            check_number("eps", self.eps, least=0, above=True)
            self.eps_, found = float(self.eps), run(self.eps)
        core = found.core_sample_indices_
        self.core_sample_indices_ = self.sample_indices_[core]
        self._anchor(points[core], found.labels_[core])
        return found.labels_

    def _neighbours_needed(self) -> int:
        if self.min_samples is None:
            # Sander et al. (1998) advise twice the dimensions; real tables fill far fewer than they have.
            return int(np.clip(2 * self.n_features_in_, 4, 20))
        check_number("min_samples", self.min_samples, least=1, whole=True)
        share = 1 if self.eps is None else self._sampled_share
        return max(round(self.min_samples * share), min(self.min_samples, 2))

    def _assign(self, points: Floats) -> Labels:
        if self._anchors is None or not len(self._anchors):
            return np.full(len(points), NOISE)
        apart, which = self._ruler.nearest(points, self._anchors)
        return np.where(apart <= self.eps_, self._anchor_labels[which], NOISE)


def _settled(run: Callable[[float], cluster.DBSCAN], k_distances: Floats) -> tuple[float, cluster.DBSCAN]:
    """The radius at the knee and its clusters, or a slightly wider one if they only settle there."""
    # Most rows are not noise, so a bend in the lower half only parts a dense cluster from a sparse one.
    upper = k_distances[len(k_distances) // 2 :]
    # A row exactly at the radius must not be lost to rounding, and identical rows need a radius too.
    at_knee = max(float(upper[knee(upper)]) * (1 + 1e-9), 1e-12)
    first = current = at_knee, run(at_knee)
    for _ in range(_WIDENINGS):
        wider = current[0] * _WIDER, run(current[0] * _WIDER)
        if wider[1].labels_.max() < 1:
            break
        if adjusted_rand_score(current[1].labels_, wider[1].labels_) > _UNCHANGED:
            return current
        current = wider
    return first


class HDBSCAN(SampledClusterer):
    """Clusters of any shape and of differing density, with no radius to choose. Noise is labelled -1.

    Parameters
    ----------
    min_cluster_size : int, optional
        The fewest rows that count as a cluster; by default the square root of their number. On a sample it
        shrinks with the share sampled.
    min_samples : int, default 3
        The neighbours that measure a row's density. More gives more noise and fewer bridges.
    metric, feature_weights, max_rows, random_state
        See `SampledClusterer`.

    Attributes
    ----------
    min_cluster_size_ : int
        The size that was used, in sampled rows.
    labels_, sample_indices_, metric_
        See `SampledClusterer`.

    References
    ----------
    Campello, Moulavi and Sander (2013), "Density-based clustering based on hierarchical density estimates".
    """

    def __init__(
        self,
        min_cluster_size: int | None = None,
        *,
        min_samples: int = 3,
        metric: str = "auto",
        feature_weights: FeatureWeights = None,
        max_rows: int = 8_000,
        random_state: Seed = 0,
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.metric = metric
        self.feature_weights = feature_weights
        self.max_rows = max_rows
        self.random_state = random_state

    def _cluster(self, points: Floats) -> Labels:
        check_number("min_samples", self.min_samples, least=1, whole=True)
        if self.min_cluster_size is None:
            self.min_cluster_size_ = max(int(len(points) ** 0.5), 2)
        else:
            check_number("min_cluster_size", self.min_cluster_size, least=2, whole=True)
            self.min_cluster_size_ = max(round(self.min_cluster_size * self._sampled_share), 2)
        X, metric = self._ruler.for_sklearn(points)
        method = cluster.HDBSCAN(
            self.min_cluster_size_,
            min_samples=min(self.min_samples, len(points)),
            metric=metric,
            # A matrix of distances is ours to overwrite; the points are needed again.
            copy=X is points,
        )
        return method.fit(X).labels_
