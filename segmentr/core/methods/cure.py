"""CURE: merging clusters that are each represented by a few scattered points."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import cdist

from segmentr.core.arrays import Floats
from segmentr.core.distances import BY_MEANS
from segmentr.core.methods.base import SampledClusterer
from segmentr.core.mixed.encoding import FeatureWeights
from segmentr.core.options import check_number
from segmentr.core.sampling import Seed
from segmentr.core.validation import Labels
from segmentr.errors import InputError

# Outliers merge last. As in the paper, they are dropped when a few times the wanted clusters are left:
# those that by then hold under a fifth of an average cluster's rows.
_PRUNE_AT = 3
_OUTLIER_SIZE = 0.2


class CURE(SampledClusterer):
    """Clustering using representatives: follows long or unequal clusters, and resists outliers.

    The two clusters with the nearest representatives merge. Their new representatives are well-scattered
    members, drawn towards the mean. At the end every row joins its nearest representative.

    Parameters
    ----------
    n_clusters : int, default 2
    n_representatives : int, default 10
        Points per cluster. 1 finds only round clusters; try up to 50 for winding ones.
    shrink : float, default 0.3
        The share of the way to the mean that they move. 0 acts like single linkage, 1 like centroid linkage.
    prune : bool, default True
        Whether tiny clusters are dropped near the end, so that outliers do not use up `n_clusters`.
    metric, feature_weights, max_rows, random_state
        See `SampledClusterer`.

    Attributes
    ----------
    representatives_ : list of ndarray
        Each cluster's representatives.
    labels_, sample_indices_, metric_
        See `SampledClusterer`.

    References
    ----------
    Guha, Rastogi and Shim (1998), "CURE: an efficient clustering algorithm for large databases".
    """

    distances = BY_MEANS

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        n_representatives: int = 10,
        shrink: float = 0.3,
        prune: bool = True,
        metric: str = "auto",
        feature_weights: FeatureWeights = None,
        max_rows: int = 2_500,
        random_state: Seed = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_representatives = n_representatives
        self.shrink = shrink
        self.prune = prune
        self.metric = metric
        self.feature_weights = feature_weights
        self.max_rows = max_rows
        self.random_state = random_state

    def _cluster(self, points: Floats) -> Labels:
        self._check_count(self.n_clusters, len(points))
        check_number("n_representatives", self.n_representatives, least=1, whole=True)
        check_number("shrink", self.shrink, least=0)
        if self.shrink > 1:
            raise InputError(f"shrink is a share, from 0 to 1, not {self.shrink!r}.")
        merger = _Merger(points, self.n_representatives, self.shrink)
        if self.prune:
            merger.merge_down_to(_PRUNE_AT * self.n_clusters)
            merger.drop_outliers(keep=self.n_clusters)
        merger.merge_down_to(self.n_clusters)
        self.representatives_ = [merger.spots[merger.owner == each] for each in merger.members]
        sizes = [len(each) for each in self.representatives_]
        self._anchor(np.vstack(self.representatives_), np.repeat(np.arange(len(sizes)), sizes))
        return self._assign(points)


class _Merger:
    """Clusters, their squared distances and each one's nearest. A cluster is named after one of its rows.

    A cluster never has more representatives than rows, so `spots` keeps them in its own rows' places.
    """

    def __init__(self, points: Floats, n_representatives: int, shrink: float) -> None:
        self.points, self.n_representatives, self.shrink = points, n_representatives, shrink
        self.members = {row: np.array([row]) for row in range(len(points))}
        self.spots, self.owner = points.copy(), np.arange(len(points))
        self.apart = cdist(points, points, "sqeuclidean")
        np.fill_diagonal(self.apart, np.inf)
        self.nearest, self.gap = self.apart.argmin(axis=1), self.apart.min(axis=1)

    def merge_down_to(self, n_clusters: int) -> None:
        while len(self.members) > n_clusters:
            kept = int(self.gap.argmin())
            gone = int(self.nearest[kept])
            rows = self.members[kept] = np.concatenate([self.members[kept], self._remove(gone)])
            spots = self._representatives(self.points[rows])
            self.owner[rows] = -1
            self.spots[rows[: len(spots)]], self.owner[rows[: len(spots)]] = spots, kept
            live = np.flatnonzero(self.owner >= 0)
            apart = np.full(len(self.points), np.inf)
            np.minimum.at(apart, self.owner[live], cdist(spots, self.spots[live], "sqeuclidean").min(axis=0))
            apart[kept] = np.inf
            self.apart[kept], self.apart[:, kept] = apart, apart
            # Only a cluster whose nearest has moved away needs a fresh search.
            stale = ((self.nearest == kept) | (self.nearest == gone)) & (apart > self.gap)
            closer = (apart <= self.gap) & np.isfinite(apart)
            self.nearest[closer], self.gap[closer] = kept, apart[closer]
            self._search(np.flatnonzero(stale))

    def drop_outliers(self, keep: int) -> None:
        least = _OUTLIER_SIZE * len(self.points) / len(self.members)
        for each in sorted(self.members, key=lambda each: len(self.members[each]))[:-keep]:
            if len(self.members[each]) < least:
                self.owner[self._remove(each)] = -1
        self._search(np.array(list(self.members)))

    def _remove(self, cluster: int) -> Labels:
        self.apart[:, cluster] = self.gap[cluster] = np.inf
        return self.members.pop(cluster)

    def _search(self, clusters: Labels) -> None:
        self.nearest[clusters] = self.apart[clusters].argmin(axis=1)
        self.gap[clusters] = self.apart[clusters, self.nearest[clusters]]

    def _representatives(self, rows: Floats) -> Floats:
        mean = rows.mean(axis=0)
        if len(rows) > self.n_representatives:
            chosen = [int(cdist(mean[None], rows, "sqeuclidean").argmax())]
            room = np.full(len(rows), np.inf)
            while len(chosen) < self.n_representatives:
                np.minimum(room, cdist(rows[chosen[-1:]], rows, "sqeuclidean")[0], out=room)
                chosen.append(int(room.argmax()))
            rows = rows[chosen]
        return rows + self.shrink * (mean - rows)
