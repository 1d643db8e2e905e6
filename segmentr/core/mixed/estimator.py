"""What KPrototypes and KMedoids share as scikit-learn estimators: their options and input checks."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from segmentr.core.arrays import Floats
from segmentr.core.mixed.encoding import Encoded, Table, checked_weights, encode_like
from segmentr.core.options import check_number
from segmentr.errors import InputError

# Enough of a column's unseen categories for the reader to recognise the cause.
_UNSEEN_SHOWN = 5


class CentreClusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """A clusterer in which each row belongs to its nearest centre."""

    n_clusters: int
    n_init: int
    random_state: Any
    n_jobs: int | None

    def _check_counts(self) -> None:
        check_number("n_clusters", self.n_clusters, least=1, whole=True)
        check_number("n_init", self.n_init, least=1, whole=True)

    def _row_weights(self, sample_weight: ArrayLike | None, n_rows: int) -> Floats:
        weights: Floats = np.ones(n_rows)
        if sample_weight is not None:
            weights = checked_weights(sample_weight, n_rows, "sample_weight", "row")
        if (counted := np.count_nonzero(weights)) < self.n_clusters:
            raise InputError(
                f"n_clusters={self.n_clusters} needs as many rows, but n_samples={counted}. "
                "Ask for fewer clusters."
            )
        return weights

    def _too_few_distinct_rows(self) -> InputError:
        return InputError(
            f"The table has fewer than {self.n_clusters} distinct rows, so a cluster "
            "would be empty. Ask for fewer clusters, or add columns."
        )

    def _generator(self) -> np.random.Generator:
        """Starts spawn their own streams from this, so that no draw depends on which thread comes first."""
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        check_number("random_state", seed, least=0, whole=True)
        return np.random.default_rng(seed)

    def _remember_columns(self, table: Encoded) -> None:
        self._columns = table.columns
        names = [column.name for column in table.columns]
        self.n_features_in_, self._n_features_out = len(names), self.n_clusters
        self.__dict__.pop("feature_names_in_", None)
        if all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)

    def _new_rows(self, X: Table) -> Encoded:
        check_is_fitted(self)
        table = encode_like(X, self._columns, self.n_jobs)
        for name, categories in table.unseen.items():
            warnings.warn(
                f"Column {name!r} has categories that the fit never saw, which favour no cluster: "
                f"{', '.join(map(repr, categories[:_UNSEEN_SHOWN]))} ({len(categories):,} in all).",
                stacklevel=3,
            )
        return table

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
