"""What the methods share: a mixed table in, a frozen distance, and a sample that stands for a large table."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from segmentr.core.arrays import Floats
from segmentr.core.distances import ANY_DISTANCE, check_pairs, make_ruler
from segmentr.core.mixed.encoding import FeatureWeights, Table, encode, encode_like
from segmentr.core.options import check_number
from segmentr.core.sampling import Seed, sample_rows
from segmentr.core.threads import spans
from segmentr.core.validation import Labels
from segmentr.errors import InputError

# Rows turned into points at a time, so that a one-hot copy of the whole table is never held.
_CHUNK_ROWS = 50_000


class SampledClusterer(ClusterMixin, BaseEstimator):
    """A method that clusters up to `max_rows` rows, and gives any other row its nearest anchor's label.

    A subclass writes `_cluster`. The anchors are the sampled rows, unless it calls `_anchor`.

    Parameters
    ----------
    metric : str, default "auto"
        "euclidean", "sqeuclidean", "manhattan", "cosine", "mahalanobis", "gower" or "haversine", if it suits
        the method. "auto" is Gower where there are categories and the method can use it, else Euclidean.
    feature_weights : dict or array of shape (n_columns,), optional
        Each column's weight, 1 unless given. 0 leaves it out; 2 counts it twice.
    max_rows : int
        A longer table is clustered on a sample of this many rows, and `predict` labels the others.
    random_state : int, default 0
        Seeds the sample, and the method if it draws at random.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
    sample_indices_ : ndarray
        The positions of the rows that were clustered directly: all of them, up to `max_rows`.
    metric_ : str
        The distance that was used.
    """

    metric: str
    feature_weights: FeatureWeights
    max_rows: int
    random_state: Seed

    #: The distances that make sense for the method.
    distances = ANY_DISTANCE
    #: Whether it may hold every pair of its rows at once.
    _quadratic = True

    def fit(self, X: Table, y: None = None) -> Self:
        """Find the clusters.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)
            Numbers and categories, with or without missing cells. Numbers are not rescaled.
        y : None
            Ignored.
        """
        check_number("max_rows", self.max_rows, least=2, whole=True)
        table = encode(X, feature_weights=self.feature_weights)
        if len(table) < 2:
            raise InputError("There is only 1 sample row; clustering needs at least 2.")
        if self._quadratic:
            check_pairs(min(len(table), self.max_rows), type(self).__name__, "Lower max_rows.")
        self._ruler = make_ruler(table, self.metric, self.allowed_distances(), type(self).__name__)
        self.metric_, self.n_features_in_ = self._ruler.distance, len(table.columns)
        self.sample_indices_ = sample_rows(len(table), self.max_rows, self.random_state)
        self._sampled_share = len(self.sample_indices_) / len(table)
        points = self._ruler.points(table.take(self.sample_indices_))
        self._anchors: Floats | None = None
        labels = self._cluster(points)
        if self._anchors is None:
            self._anchor(points, labels)
        self.labels_ = self.predict(table) if self._sampled_share < 1 else np.empty(len(table), np.intp)
        self.labels_[self.sample_indices_] = labels
        return self

    def predict(self, X: Table) -> Labels:
        """The cluster of each new row.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)
            A frame's columns are found by name.
        """
        return self._in_chunks(X, self._assign)

    def allowed_distances(self) -> tuple[str, ...]:
        return self.distances

    def _cluster(self, points: Floats) -> Labels:
        raise NotImplementedError

    def _anchor(self, points: Floats, labels: Labels) -> None:
        self._anchors, self._anchor_labels = points, np.asarray(labels, np.intp)

    def _assign(self, points: Floats) -> Labels:
        assert self._anchors is not None
        return self._anchor_labels[self._ruler.nearest(points, self._anchors)[1]]

    def _in_chunks(self, X: Table, work: Callable[[Floats], Any]) -> Any:
        check_is_fitted(self, "metric_")
        table = encode_like(X, self._ruler.columns)
        chunks = (table.take(np.arange(*span)) for span in spans(len(table), _CHUNK_ROWS))
        return np.concatenate([work(self._ruler.points(chunk)) for chunk in chunks])

    @staticmethod
    def _check_count(n_clusters: Any, n_rows: int) -> None:
        check_number("n_clusters", n_clusters, least=1, whole=True)
        if n_clusters > n_rows:
            raise InputError(f"{n_rows:,} rows cannot form {n_clusters:,} clusters. Ask for fewer.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags
