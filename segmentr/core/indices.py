"""Scores of a clustering that need no known labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score, silhouette_score

from segmentr.core.arrays import Floats
from segmentr.core.distances import make_ruler
from segmentr.core.mixed.encoding import FeatureWeights, Table, encode
from segmentr.core.sampling import sample_rows
from segmentr.core.validation import NOISE, Labels
from segmentr.core.vectors import to_vectors

#: The mean silhouette of this many rows is within about 0.01 of the whole table's.
SCORED_ROWS = 2_000


@dataclass(frozen=True)
class Scores:
    """Higher silhouette and Calinski-Harabasz are better, and lower Davies-Bouldin. NaN if undefined."""

    silhouette: float
    calinski_harabasz: float
    davies_bouldin: float


class Judge:
    """Scores any number of labellings of one table, on one seeded sample of its rows.

    The silhouette uses `distance`. The other two are defined by means, so they use one-hot vectors.
    """

    def __init__(
        self,
        X: Table,
        distance: str | None = None,
        feature_weights: FeatureWeights = None,
        random_state: int = 0,
    ) -> None:
        table = encode(X, feature_weights=feature_weights)
        ruler = make_ruler(table, distance)
        self.distance = ruler.distance
        self.rows = sample_rows(len(table), SCORED_ROWS, random_state)
        self.sample = table.take(self.rows)
        self.vectors = to_vectors(self.sample)
        points = ruler.points(self.sample)
        self._apart = ruler.between(points, points)
        np.fill_diagonal(self._apart, 0)

    def indices(self, sample_labels: Labels) -> Scores:
        """The scores of labels for `self.rows`. Noise is left out: it is no cluster."""
        kept = sample_labels != NOISE
        labels = sample_labels[kept]
        if not 1 < len(np.unique(labels)) < len(labels):
            return Scores(np.nan, np.nan, np.nan)
        apart = self._apart if kept.all() else self._apart[np.ix_(kept, kept)]
        return Scores(
            float(silhouette_score(apart, labels, metric="precomputed")),
            float(calinski_harabasz_score(self.vectors[kept], labels)),
            float(davies_bouldin_score(self.vectors[kept], labels)),
        )


def internal_indices(
    X: Table, labels: ArrayLike, distance: str | None = None, feature_weights: FeatureWeights = None
) -> Scores:
    """Silhouette, Calinski-Harabasz and Davies-Bouldin, on up to 2,000 sampled rows.

    Parameters
    ----------
    X : DataFrame or array of shape (n_rows, n_columns)
    labels : array of shape (n_rows,)
        Whole numbers; -1 is noise, which is left out.
    distance : str, optional
        For the silhouette: by default Gower where there are categories, else Euclidean.
    feature_weights : dict or array of shape (n_columns,), optional
        Each column's weight, 1 unless given.
    """
    judge = Judge(X, distance, feature_weights)
    return judge.indices(np.asarray(labels)[judge.rows])


def within_squares(vectors: Floats, labels: Labels) -> float:
    """The summed squared distance of rows from their cluster's mean: the elbow's curve."""
    members = np.unique(labels)[:, None] == labels
    means = members @ vectors / members.sum(axis=1, keepdims=True)
    return float(np.square(vectors - members.T @ means).sum())
