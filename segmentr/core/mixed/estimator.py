"""What KPrototypes and KMedoids share as scikit-learn estimators: their options and input checks."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from segmentr.core.mixed.encoding import Encoded, Floats, Table, checked_weights, encode_like
from segmentr.errors import InputError

# Enough of a column's unseen categories for the reader to recognise the cause.
_UNSEEN_SHOWN = 5


class CentreClusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """A clusterer in which each row belongs to its nearest centre."""

    n_clusters: int
    random_state: Any
    n_jobs: int | None

    def _check_counts(self, **least: int) -> None:
        for option, minimum in least.items():
            value = getattr(self, option)
            if not isinstance(value, Integral) or isinstance(value, bool) or value < minimum:
                raise InputError(f"{option} must be a whole number of at least {minimum}, not {value!r}.")

    def _row_weights(self, sample_weight: ArrayLike | None, n_rows: int) -> Floats:
        weights = np.ones(n_rows)
        if sample_weight is not None:
            weights = checked_weights(sample_weight, n_rows, "sample_weight", "row")
        if (counted := np.count_nonzero(weights)) < self.n_clusters:
            raise InputError(
                f"n_clusters={self.n_clusters} needs as many rows, but n_samples={counted}. Ask for fewer clusters."
            )
        return weights

    def _too_few_distinct_rows(self) -> InputError:
        return InputError(
            f"The table has fewer than {self.n_clusters} distinct rows, so some of n_clusters={self.n_clusters} "
            "would be empty. Ask for fewer clusters, or add columns."
        )

    def _generators(self, count: int) -> list[np.random.Generator]:
        """Independent streams, so that a start's draws do not depend on which thread runs it, or when."""
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        try:
            return np.random.default_rng(seed).spawn(count)
        except (TypeError, ValueError) as error:
            raise InputError(f"random_state must be a whole number of at least 0, not {seed!r}.") from error

    def _remember_columns(self, table: Encoded) -> None:
        self._columns = table.columns
        names = [column.name for column in table.columns]
        self.n_features_in_, self._n_features_out = len(names), self.n_clusters
        vars(self).pop("feature_names_in_", None)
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
