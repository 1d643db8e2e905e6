"""The exact Gower silhouette, in linear memory."""

from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixed.encoding import Categorical, FeatureWeights, Table, encode
from segmentr.core.mixed.gower import gower_rows
from segmentr.core.mixed.totals import DistanceTotals
from segmentr.core.threads import in_threads
from segmentr.errors import InputError

# Cell comparisons, a minute or two of work. Only large tables with scattered gaps come near it.
MOST_SILHOUETTE_WORK = 4 * 10**11
# With less to do than this, starting threads does not pay.
_THREADED_WORK = 5 * 10**6


def gower_silhouette(
    X: Table,
    labels: ArrayLike,
    *,
    categorical: Categorical = None,
    feature_weights: FeatureWeights = None,
    n_jobs: int | None = None,
) -> float:
    """The exact mean silhouette under Gower distance, from -1 to 1, in about the time of a sort.

    The parameters are those of `gower_silhouette_samples`.
    """
    scores = gower_silhouette_samples(
        X, labels, categorical=categorical, feature_weights=feature_weights, n_jobs=n_jobs
    )
    return float(scores.mean())


def gower_silhouette_samples(
    X: Table,
    labels: ArrayLike,
    *,
    categorical: Categorical = None,
    feature_weights: FeatureWeights = None,
    n_jobs: int | None = None,
) -> Floats:
    """Each row's silhouette (Rousseeuw 1987) under Gower distance; 0 for a row alone in its cluster.

    Parameters
    ----------
    X : DataFrame or array of shape (n_rows, n_columns)
    labels : array of shape (n_rows,)
        Each row's cluster, by position: numbers or names. As in scikit-learn, -1 is a cluster like any other.
    categorical : int, str or list, optional
        Columns to treat as nominal whatever their type: positions, names or a boolean mask.
    feature_weights : dict or array of shape (n_columns,), optional
        Each column's weight, 1 unless given. 0 leaves it out; 2 counts it twice.
    n_jobs : int, optional
        Threads; by default every core.

    Returns
    -------
    ndarray of shape (n_rows,)
    """
    rows = gower_rows(encode(X, categorical, feature_weights, n_jobs))
    clusters = _cluster_codes(labels, rows.n_rows)
    sizes = np.bincount(clusters)
    totals = DistanceTotals(rows, len(sizes))
    if totals.work > MOST_SILHOUETTE_WORK:
        raise InputError(
            f"The exact silhouette of {rows.n_rows:,} rows in {len(sizes):,} clusters, with "
            f"{totals.n_patterns:,} patterns of missing cells, would take minutes or more. "
            "Score a sample of the rows, or fill the gaps."
        )

    n_jobs = n_jobs if totals.work >= _THREADED_WORK else 1
    totals.prepare(n_jobs)
    within, between, lock = np.zeros(rows.n_rows), np.full(rows.n_rows, np.inf), Lock()

    def measure(cluster: int) -> None:
        members = np.flatnonzero(clusters == cluster)
        sums = totals.to_group(members, np.ones(len(members)))
        within[members] = sums[members] / max(len(members) - 1, 1)
        sums[members] = np.inf
        with lock:
            np.minimum(between, sums / len(members), out=between)

    in_threads(measure, range(len(sizes)), n_jobs)
    scale = np.maximum(within, between)
    scored = (sizes[clusters] > 1) & (scale > 0)
    return np.divide(between - within, scale, out=np.zeros(rows.n_rows), where=scored)


def _cluster_codes(labels: Any, n_rows: int) -> Indices:
    if np.shape(labels) != (n_rows,):
        raise InputError(f"labels needs one label per row, {n_rows:,} in all, not shape {np.shape(labels)}.")
    clusters, names = pd.factorize(pd.Series(labels))
    if clusters.min() < 0:
        raise InputError(f"labels is blank for {(clusters < 0).sum():,} of the rows. Leave those rows out.")
    if not 2 <= len(names) < n_rows:
        raise InputError(
            f"A silhouette needs at least 2 clusters and more rows than clusters, "
            f"but labels puts {n_rows:,} rows in {len(names):,}."
        )
    return clusters
