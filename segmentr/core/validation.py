"""Whether clusters can be believed: do they come back on resampling, and do other labellings agree?"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from segmentr.core.arrays import Indices
from segmentr.errors import InputError

#: The label of a row that belongs to no cluster.
NOISE = -1

Labels: TypeAlias = Indices


@dataclass(frozen=True)
class Agreement:
    """Each is 1 for the same grouping under any names, and near 0 for chance."""

    adjusted_rand: float
    adjusted_mutual_information: float


def agreement(first: ArrayLike, second: ArrayLike) -> Agreement:
    """How far two labellings of the same rows agree.

    Parameters
    ----------
    first, second : array-like of shape (n_rows,)
        Labels of any type. A row whose label is missing in either is left out; noise counts as a group.
    """
    a, b = (pd.factorize(pd.Series(labels))[0] for labels in (first, second))
    if len(a) != len(b):
        raise InputError(f"The two labellings must cover the same rows, but have {len(a):,} and {len(b):,}.")
    both = (a >= 0) & (b >= 0)
    if not both.any():
        raise InputError("No row has a label in both labellings, so they cannot be compared.")
    a, b = a[both], b[both]
    return Agreement(float(adjusted_rand_score(a, b)), float(adjusted_mutual_info_score(a, b)))


def by_size(labels: ArrayLike) -> Labels:
    """`labels` renumbered from 0, the largest cluster first. Every negative label is noise."""
    given = np.asarray(labels)
    clustered = given >= 0
    codes = pd.factorize(given[clustered])[0]
    ranks = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    renumbered = np.full(len(given), NOISE)
    renumbered[clustered] = ranks[codes]
    return renumbered


def best_jaccard(labels: Labels, others: Labels, n_clusters: int) -> NDArray[np.float64]:
    """For each cluster of `labels`, its Jaccard overlap with the most similar cluster of `others`.

    Noise matches nothing. A cluster with no rows gets NaN.
    """
    # Shifted by one, so that noise takes the first row and column.
    width = others.max() + 2
    shared = np.bincount((labels + 1) * width + others + 1, minlength=(n_clusters + 1) * width)
    shared = shared.reshape(-1, width)
    sizes = shared.sum(axis=1)
    overlap = shared / np.maximum(sizes[:, None] + shared.sum(axis=0) - shared, 1)
    return np.where(sizes[1:] > 0, overlap[1:, 1:].max(axis=1, initial=0.0), np.nan)


def bootstrap_jaccard(
    labels: ArrayLike,
    refit: Callable[[Indices], ArrayLike],
    n_resamples: int = 20,
    random_state: int = 0,
) -> NDArray[np.float64]:
    """How well each cluster comes back when the rows are resampled (Hennig, 2007).

    Parameters
    ----------
    labels : array-like of shape (n_rows,)
        Clusters numbered from 0, with -1 for noise.
    refit : callable
        Takes row positions and gives those rows' labels from a fresh fit. A row drawn twice is passed
        once, since copies would look like dense spots.
    n_resamples : int, default 20
        10 is enough to grade clusters; 100 steadies the second decimal.
    random_state : int, default 0
        Seeds the resamples.

    Returns
    -------
    ndarray of shape (n_clusters,)
        Mean Jaccard overlap. From 0.75 a cluster is stable; at 0.5 or less it has dissolved.
    """
    if n_resamples < 1:
        raise InputError(f"n_resamples must be at least 1, not {n_resamples}.")
    found = np.asarray(labels, dtype=np.intp)
    rng = np.random.default_rng(random_state)
    overlaps = []
    for _ in range(n_resamples):
        rows = np.unique(rng.integers(len(found), size=len(found)))
        try:
            again = np.asarray(refit(rows), dtype=np.intp)
        except InputError:  # Too few distinct rows are left: none of the clusters came back.
            again = np.full(len(rows), NOISE)
        overlaps.append(best_jaccard(found[rows], again, found.max() + 1))
    return pd.DataFrame(overlaps).mean().fillna(0.0).to_numpy()


def common_groups(labellings: Sequence[Labels], min_rows: int) -> Labels:
    """The groups of at least `min_rows` rows that every labelling keeps together, the largest first.

    A row in a smaller group, or that any labelling calls noise, is noise.
    """
    table = pd.DataFrame(dict(enumerate(labellings)))
    cells = table.groupby(list(table.columns), sort=False).ngroup().to_numpy()
    kept = (np.bincount(cells)[cells] >= min_rows) & (table != NOISE).all(axis=1).to_numpy()
    return by_size(np.where(kept, cells, NOISE))
