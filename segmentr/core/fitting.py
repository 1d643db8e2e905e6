"""Fit any algorithm on any table, and say what had to be done to the table for it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import has_fit_parameter

from segmentr.core.algorithms import ALGORITHMS, Algorithm, find_algorithm
from segmentr.core.distances import Ruler, pick_distance
from segmentr.core.methods.density import DBSCAN
from segmentr.core.methods.kmodes import FEWEST_BANDS, in_bands
from segmentr.core.mixed.encoding import Encoded, FeatureWeights, Table, checked_weights, encode
from segmentr.core.mixed.kprototypes import KPrototypes
from segmentr.core.options import check_number
from segmentr.core.validation import Labels, by_size
from segmentr.errors import InputError, unknown_name
from segmentr.messages import Text, msg, plural


@dataclass(frozen=True, eq=False)
class Clustering:
    """One fit. `labels` run from 0, the largest cluster, with -1 for noise; the estimator keeps its own."""

    algorithm: Algorithm
    distance: str
    labels: Labels
    estimator: Any
    notes: tuple[Text, ...]

    @property
    def n_clusters(self) -> int:
        return int(self.labels.max()) + 1


def cluster(
    X: Table,
    algorithm: Any = "kmeans",
    k: int | None = None,
    *,
    distance: str | None = None,
    feature_weights: FeatureWeights = None,
    sample_weight: ArrayLike | None = None,
    random_state: int = 0,
    **options: Any,
) -> Clustering:
    """Cluster every row of a table, whatever its size and types.

    Parameters
    ----------
    X : DataFrame or array of shape (n_rows, n_columns)
        Numbers and categories, with or without missing cells. Numbers are not rescaled.
    algorithm : str or estimator, default "kmeans"
        A name in `ALGORITHMS`, or any scikit-learn clusterer, which is copied and not changed.
    k : int, optional
        The number of clusters. A tree may be cut by ``height=`` instead; DBSCAN and HDBSCAN need neither.
    distance : str, optional
        By default Gower where there are categories and the method can use it, else Euclidean.
    feature_weights : dict or array of shape (n_columns,), optional
        Each column's weight, 1 unless given. 0 leaves it out; 2 counts it twice.
    sample_weight : array of shape (n_rows,), optional
        How many rows each stands for, in K-Means, K-Modes, K-Prototypes and K-Medoids.
    random_state : int, default 0
        Seeds samples and starts.
    **options
        Parameters of the estimator, such as ``eps=0.3``, ``height=2`` or ``max_rows=10_000``.

    Returns
    -------
    Clustering
    """
    method = find_algorithm(algorithm)
    estimator = method.make()
    own = estimator.get_params(deep=False)
    # An estimator that the caller has set up keeps its own distance and seed.
    is_instance = method not in ALGORITHMS.values()
    if feature_weights is None:
        feature_weights = own.get("feature_weights")
    table = encode(X, feature_weights=feature_weights)
    distance = distance or options.pop("metric", own.get("metric") if is_instance else None)
    distance = pick_distance(distance, table, method.distances, str(method.label))
    settings: dict[str, Any] = {"metric": distance, "feature_weights": None}
    if not is_instance or own.get("random_state") is None:
        settings["random_state"] = random_state
    estimator.set_params(**{name: value for name, value in settings.items() if name in own})
    _set_options(estimator, method, options | _count(estimator, method, k, options))

    fitted_on: Any = _banded(table, k or 1) if method.needs == "categories" else table
    if k is not None and (distinct := count_distinct(fitted_on, k)) < k and method.takes_k:
        raise InputError(
            f"The table has only {distinct:,} distinct rows for {method.label}, too few for {k:,} clusters. "
            "Ask for fewer, or add columns."
        )
    if method.needs == "vectors":
        fitted_on = Ruler(distance, table).points(table)
    _fit(estimator, method, fitted_on, sample_weight)
    notes = tuple(_notes(estimator, method, table, distance, k))
    return Clustering(method, distance, by_size(estimator.labels_), estimator, notes)


def count_distinct(table: Encoded, enough: int) -> int:
    """The number of distinct rows, counted no further than `enough`."""
    seen = set()
    for row in table.values.T:
        seen.add(row.tobytes())
        if len(seen) >= enough:
            break
    return len(seen)


def _banded(table: Encoded, k: int) -> Encoded:
    """In as few bands as leave `k` distinct rows."""
    for n_bands in range(FEWEST_BANDS, max(FEWEST_BANDS, count_distinct(table, k)) + 1):
        if count_distinct(banded := in_bands(table, n_bands), k) == k:
            break
    return banded


def _count(estimator: Any, method: Algorithm, k: int | None, options: dict[str, Any]) -> dict[str, int]:
    """The estimator's own parameter for the number of clusters, set to `k`."""
    if k is None:
        if method.takes_k and options.get("height") is None and "n_clusters" not in options:
            raise InputError(f"{method.label} needs the number of clusters. Give k.")
        return {}
    check_number("k", k, least=1, whole=True)
    names = ("n_clusters", "estimator__n_clusters", "estimator__n_components")
    return dict.fromkeys([name for name in names if name in estimator.get_params()][:1], k)


def _set_options(estimator: Any, method: Algorithm, options: dict[str, Any]) -> None:
    known = estimator.get_params()
    for name in options:
        if name not in known:
            raise unknown_name(f"{method.label} option", name, known)
    estimator.set_params(**options)


def _fit(estimator: Any, method: Algorithm, X: Any, sample_weight: ArrayLike | None) -> None:
    weighting = {}
    if sample_weight is not None:
        if not has_fit_parameter(estimator, "sample_weight"):
            raise InputError(f"{method.label} cannot weight rows. Use kmeans, kprototypes or kmedoids.")
        weighting["sample_weight"] = checked_weights(sample_weight, len(X), "sample_weight", "row")
    try:
        estimator.fit(X, **weighting)
    except InputError:
        raise
    except ValueError as error:
        # scikit-learn checks its own options, and says well what is wrong with them.
        raise InputError(f"{method.label} cannot run: {error}") from error


def _notes(estimator: Any, method: Algorithm, table: Encoded, distance: str, k: int | None) -> Iterator[Text]:
    name = method.label
    sampled = len(getattr(estimator, "sample_indices_", table))
    if sampled < len(table):
        yield msg(
            "{method} was fitted on a random sample of {sampled:count} of the {rows:count} rows; each other "
            "row joined the nearest cluster that it found.",
            method=name,
            sampled=sampled,
            rows=len(table),
        )
    kinds = {column.kind for column in table.columns}
    if method.needs == "categories" and "numeric" in kinds:
        yield msg("{method} needs categories, so numbers were cut into bands.", method=name)
    if distance != "gower" and not isinstance(estimator, KPrototypes):
        if "nominal" in kinds:
            yield msg("{method} needs numbers, so each category became a column of 0 and 1.", method=name)
        if np.isnan(table.values).any():
            yield msg("{method} needs complete rows, so a missing cell took its column's mean.", method=name)
    if strays := getattr(estimator, "n_strays_", 0):
        yield plural(
            "{method} left {n:count} row on a tiny branch; it joined the nearest cluster.",
            "{method} left {n:count} rows on tiny branches; they joined the nearest cluster.",
            n=strays,
            method=name,
        )
    if isinstance(estimator, DBSCAN) and estimator.eps is None:
        yield msg(
            "DBSCAN took its radius, {eps:number}, from the knee in the distances at which each row has "
            "{rows:count} neighbours.",
            eps=estimator.eps_,
            rows=estimator.min_samples_,
        )
    if k is not None and not _count(estimator, method, k, {}):
        yield msg("{method} finds the number of clusters for itself.", method=name)
