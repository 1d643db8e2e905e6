"""K-Medoids: clusters around real rows, under any distance."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixed.centres import Centres
from segmentr.core.mixed.encoding import Categorical, Encoded, FeatureWeights, Table, encode
from segmentr.core.mixed.estimator import CentreClusterer
from segmentr.core.mixed.gower import GowerRows, gower_rows, nearest_of
from segmentr.core.mixed.medoid_search import Medoids, find_medoids, settle
from segmentr.core.mixed.spaces import DemandingRows, MatrixRows, PointRows, Space
from segmentr.core.mixed.starts import TooFewDistinctRows
from segmentr.errors import InputError


class KMedoids(CentreClusterer):
    """Cluster rows around the real rows that keep their total distance least.

    Up to 6,000 rows, medoids are swapped until no swap helps (PAM's optimum, by FasterPAM). On a larger table
    each start does that on a sample, as in CLARA, and the best is refined on all rows, in linear memory.

    Parameters
    ----------
    n_clusters : int, default 8
    metric : str, default "gower"
        "gower" suits any mix of types and missing cells. Also "euclidean", "sqeuclidean", "manhattan",
        "cosine", "mahalanobis" and "haversine". With "precomputed", `X` is a square matrix of distances.
    n_init : int, default 4
        Starts, of which the best is kept. Try 10 or more for many clusters with little to separate them.
    complete_medoids : bool, default False
        Under Gower distance the least loss goes to medoids with many missing cells, which describe their
        clusters poorly. True chooses medoids that know what their rows know, at a higher loss.
        Set it whenever cells are missing; it changes nothing in a complete table.
    feature_weights : dict or array of shape (n_columns,), optional
        Each column's weight, 1 unless given. 0 leaves it out; 2 counts it twice.
    random_state : int or RandomState, optional
    n_jobs : int, optional
        Threads; by default every core. The result is the same for any number.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
    medoid_indices_ : ndarray of shape (n_clusters,)
        The medoids' positions in `X`.
    inertia_ : float
        The rows' distances to their medoids, times their weights, summed.
    centres_ : Centres
        Under Gower distance, the medoids and the fitted ranges as plain values that can be stored
        and score new rows.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        metric: str = "gower",
        *,
        n_init: int = 4,
        complete_medoids: bool = False,
        feature_weights: FeatureWeights = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.n_init = n_init
        self.complete_medoids = complete_medoids
        self.feature_weights = feature_weights
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Table,
        y: object = None,
        categorical: Categorical = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Find the clusters.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)
        y : ignored
        categorical : int, str or list, optional
            Columns to treat as nominal whatever their type: positions, names or a boolean mask.
        sample_weight : array of shape (n_rows,), optional
            How many rows each stands for. A row of weight 0 gets a label but is never a medoid.
        """
        self._check_counts()
        space: Space
        if self.metric == "precomputed":
            space = MatrixRows(matrix := self._distance_matrix(X), np.arange(len(matrix)))
            self.n_features_in_, self._n_features_out = len(matrix), self.n_clusters
        else:
            table = encode(X, categorical, self.feature_weights, self.n_jobs)
            self._remember_columns(table)
            if self.metric != "gower":
                from segmentr.core.distances import make_ruler

                self._ruler = make_ruler(table, self.metric)
            space = self._space(table)
        weights = self._row_weights(sample_weight, space.n_rows)
        counted = np.flatnonzero(weights)
        try:
            found = self._search(space if weights.all() else space.take(counted), weights[counted])
        except TooFewDistinctRows:
            raise self._too_few_distinct_rows() from None
        self.medoid_indices_, self.labels_, self.inertia_ = counted[found.rows], found.labels, found.loss
        if not weights.all():
            self.labels_ = nearest_of(space.take(self.medoid_indices_).distances(space))
        if self.metric != "precomputed":
            self._medoids = space.take(self.medoid_indices_)
        if isinstance(space, GowerRows):
            self.centres_ = Centres.decode(table.columns, table.values.T[self.medoid_indices_])
        return self

    def transform(self, X: Table) -> Floats:
        """Of shape (n_rows, n_clusters): each row's distance to each medoid, by the fitted ranges.

        With "precomputed", `X` holds each new row's distances to the fitted rows.
        """
        return self._distances(X).T

    def predict(self, X: Table) -> Indices:
        """Each row's nearest medoid. A frame's columns are found by name, and any others ignored."""
        return nearest_of(self._distances(X))

    def _search(self, space: Space, weights: Floats) -> Medoids:
        options = self.n_clusters, self.n_init, self._generator(), self.n_jobs
        if self.complete_medoids and isinstance(space, GowerRows) and space.gappy.any():
            chosen = find_medoids(DemandingRows(space), weights, *options)
            return settle(space, weights, chosen.rows, self.n_jobs)
        return find_medoids(space, weights, *options)

    def _distances(self, X: Table) -> Floats:
        check_is_fitted(self, "labels_")
        if self.metric == "precomputed":
            return self._distance_matrix(X, self.n_features_in_).T[self.medoid_indices_]
        return self._medoids.distances(self._space(self._new_rows(X)), self.n_jobs)

    def _space(self, table: Encoded) -> Space:
        if self.metric == "gower":
            return gower_rows(table)
        return PointRows(self._ruler.points(table), self._ruler.between)

    def _distance_matrix(self, X: Table, n_fitted: int | None = None) -> Floats:
        if self.feature_weights is not None:
            raise InputError("feature_weights cannot change precomputed distances. Apply them beforehand.")
        try:
            matrix = check_array(X, dtype=[np.float64, np.float32], ensure_non_negative=True)
        except (TypeError, ValueError) as error:
            raise InputError(f"With metric='precomputed', X must hold distances. {error}") from error
        if matrix.shape[1] != (wanted := n_fitted or len(matrix)):
            raise InputError(
                f"With metric='precomputed', X needs a column for each of the {wanted:,} fitted rows, "
                f"but has shape {matrix.shape}."
            )
        return matrix

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.metric != "precomputed"
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
