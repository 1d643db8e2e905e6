"""Any scikit-learn clusterer, on a mixed table of any size."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import clone

from segmentr.core.arrays import Floats
from segmentr.core.methods.base import SampledClusterer
from segmentr.core.mixed.encoding import FeatureWeights
from segmentr.core.sampling import Seed
from segmentr.core.validation import Labels
from segmentr.errors import InputError


class Wrapped(SampledClusterer):
    """Fit a copy of `estimator` on one-hot vectors.

    Parameters
    ----------
    estimator : object
        Anything with scikit-learn's `fit_predict`. Other rows get their labels from its `predict`, if it
        has one, or else from the nearest sampled row.
    metric, feature_weights, max_rows, random_state
        See `SampledClusterer`.

    Attributes
    ----------
    estimator_ : object
        The fitted copy.
    labels_, sample_indices_, metric_
        See `SampledClusterer`.
    """

    # The estimator measures for itself: these are the distances that only move the points.
    distances = ("euclidean", "mahalanobis")
    _quadratic = False

    def __init__(
        self,
        estimator: Any,
        *,
        metric: str = "auto",
        feature_weights: FeatureWeights = None,
        max_rows: int = 8_000,
        random_state: Seed = 0,
    ) -> None:
        self.estimator = estimator
        self.metric = metric
        self.feature_weights = feature_weights
        self.max_rows = max_rows
        self.random_state = random_state

    def _cluster(self, points: Floats) -> Labels:
        self.estimator_ = clone(self.estimator, safe=False)
        if getattr(self.estimator_, "random_state", 0) is None:
            self.estimator_.random_state = self.random_state
        try:
            return np.asarray(self.estimator_.fit_predict(points), np.intp)
        except ValueError as error:
            raise InputError(f"{type(self.estimator).__name__} refused the table: {error}") from error

    def _assign(self, points: Floats) -> Labels:
        if hasattr(self.estimator_, "predict"):
            return np.asarray(self.estimator_.predict(points), np.intp)
        return super()._assign(points)
