"""Fuzzy c-means: every row belongs to every cluster by degree."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from segmentr.core.arrays import Floats
from segmentr.core.distances import BY_MEANS
from segmentr.core.methods.base import SampledClusterer
from segmentr.core.mixed.encoding import FeatureWeights, Table
from segmentr.core.options import check_number
from segmentr.core.sampling import Seed, sample_rows
from segmentr.core.validation import Labels

# K-Means on this many rows is as good a start as on all of them.
_SEEDING_ROWS = 5_000


class FuzzyCMeans(SampledClusterer):
    """K-Means with memberships: each row's shares in the clusters sum to 1, and its label is the largest.

    Parameters
    ----------
    n_clusters : int, default 2
    fuzziness : float, optional
        The exponent m, above 1. Near 1 it is K-Means; higher values blur the clusters. By default the
        textbook's 2, or less where 2 would let all the centres fall together, as it does with many columns.
    max_iter : int, default 300
    tol : float, default 1e-4
        Stop once no membership changes by more than this.
    metric, feature_weights, max_rows, random_state
        See `SampledClusterer`.

    Attributes
    ----------
    memberships_ : ndarray of shape (n_rows, n_clusters)
    cluster_centers_ : ndarray of shape (n_clusters, n_dimensions)
    fuzziness_ : float
        The exponent that was used.
    n_iter_ : int
    labels_, sample_indices_, metric_
        See `SampledClusterer`.

    References
    ----------
    Bezdek (1981), "Pattern Recognition with Fuzzy Objective Function Algorithms".
    Yu, Cheng and Huang (2004), "Analysis of the weighting exponent in the FCM".
    """

    distances = BY_MEANS
    _quadratic = False

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        fuzziness: float | None = None,
        max_iter: int = 300,
        tol: float = 1e-4,
        metric: str = "auto",
        feature_weights: FeatureWeights = None,
        max_rows: int = 50_000,
        random_state: Seed = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.fuzziness = fuzziness
        self.max_iter = max_iter
        self.tol = tol
        self.metric = metric
        self.feature_weights = feature_weights
        self.max_rows = max_rows
        self.random_state = random_state

    def fit(self, X: Table, y: None = None) -> FuzzyCMeans:
        """Find the centres and every row's memberships. `X` is a frame or an array; `y` is ignored."""
        self.memberships_ = super().fit(X).predict_proba(X)
        return self

    def predict_proba(self, X: Table) -> Floats:
        """The memberships of the new rows in `X`, of shape (n_rows, n_clusters)."""
        return self._in_chunks(X, lambda points: self._memberships(points).T)

    def _cluster(self, points: Floats) -> Labels:
        self._check_count(self.n_clusters, len(points))
        check_number("max_iter", self.max_iter, least=1, whole=True)
        check_number("tol", self.tol, least=0)
        if self.fuzziness is not None:
            check_number("fuzziness", self.fuzziness, least=1, above=True)
        self.fuzziness_ = self.fuzziness or _safe_fuzziness(points)
        seeds = points[sample_rows(len(points), max(_SEEDING_ROWS, self.n_clusters), self.random_state)]
        start = KMeans(self.n_clusters, n_init=10, random_state=self.random_state).fit(seeds)
        self.cluster_centers_ = start.cluster_centers_
        shares, change, self.n_iter_ = self._memberships(points), np.inf, 0
        while change > self.tol and self.n_iter_ < self.max_iter:
            pull = shares**self.fuzziness_
            self.cluster_centers_ = pull @ points / pull.sum(axis=1, keepdims=True)
            before, shares = shares, self._memberships(points)
            change, self.n_iter_ = np.abs(shares - before).max(), self.n_iter_ + 1
        self._anchor(self.cluster_centers_, np.arange(self.n_clusters))
        return shares.argmax(axis=0)

    def _memberships(self, points: Floats) -> Floats:
        squared = np.maximum(cdist(self.cluster_centers_, points, "sqeuclidean"), np.finfo(float).tiny)
        # As ratios to the nearest centre, which cannot overflow under a large exponent.
        shares = (squared.min(axis=0) / squared) ** (1 / (self.fuzziness_ - 1))
        return shares / shares.sum(axis=0)


def _safe_fuzziness(points: Floats) -> float:
    """2, or half way to the exponent from which the grand mean attracts every centre, if that is less."""
    centred = points - points.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    directions = centred / np.where(lengths > 0, lengths, 1)
    strongest = np.linalg.eigvalsh(directions.T @ directions / len(points))[-1]
    if not 0 < strongest < 1 / 3:
        return 2.0
    return float(1 + 1 / (1 - 2 * strongest)) / 2
