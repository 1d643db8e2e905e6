"""A table seen in two or three dimensions."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA

from segmentr.core.arrays import Floats, Indices
from segmentr.core.distances import plain_name
from segmentr.core.mixed.encoding import FeatureWeights, Table, encode
from segmentr.core.sampling import sample_rows
from segmentr.core.vectors import to_vectors
from segmentr.errors import InputError, unknown_name

# More rows only darken a chart. t-SNE takes seconds for every thousand.
_VIEWED_ROWS = {"pca": 5_000, "tsne": 2_000}
_PERPLEXITY = 30


@dataclass(frozen=True, eq=False)
class View:
    """`coordinates` places the table's `rows`. For PCA, `explained` is each axis's share of the variation."""

    method: str
    rows: Indices
    coordinates: Floats
    explained: tuple[float, ...] | None


def view_name(method: str) -> str:
    """The kind of view that the user means."""
    if plain_name(method) not in _VIEWED_ROWS:
        raise unknown_name("view", method, _VIEWED_ROWS)
    return plain_name(method)


def project(
    X: Table,
    dimensions: int = 2,
    method: str = "pca",
    *,
    feature_weights: FeatureWeights = None,
    max_rows: int | None = None,
    random_state: int = 0,
) -> View:
    """Place a table's rows in two or three dimensions.

    Parameters
    ----------
    X : DataFrame or array of shape (n_rows, n_columns)
        Numbers are not rescaled; categories are one-hot.
    dimensions : {2, 3}, default 2
    method : {"pca", "tsne"}, default "pca"
        PCA keeps large distances true. t-SNE keeps neighbours together, but its gaps and sizes mean nothing.
    feature_weights : dict or array of shape (n_columns,), optional
        Each column's weight, 1 unless given.
    max_rows : int, optional
        The size of the seeded sample that is placed: by default 5,000 for PCA and 2,000 for t-SNE.
    random_state : int, default 0

    Returns
    -------
    View
    """
    name = view_name(method)
    if dimensions not in (2, 3):
        raise InputError(f"A view has 2 or 3 dimensions, not {dimensions!r}.")
    table = encode(X, feature_weights=feature_weights)
    rows = sample_rows(len(table), max_rows or _VIEWED_ROWS[name], random_state)
    vectors = to_vectors(table.take(rows))
    if len(rows) <= dimensions or not np.ptp(vectors, axis=0).any():
        raise InputError(f"A view needs more than {dimensions} rows, and some that differ.")
    # A table with too few columns is flat along the remaining axes.
    vectors = np.pad(vectors, ((0, 0), (0, max(dimensions - vectors.shape[1], 0))))
    if name == "pca":
        axes = PCA(dimensions, random_state=random_state)
        return View(name, rows, axes.fit_transform(vectors), tuple(axes.explained_variance_ratio_.tolist()))
    from sklearn.manifold import TSNE

    # scikit-learn's own rate, but without its floor of 50, which flings a small sample's points apart.
    embedding = TSNE(
        dimensions,
        perplexity=min(_PERPLEXITY, (len(rows) - 1) / 3),
        learning_rate=max(len(rows) / 48, 5),
        random_state=random_state,
    )
    return View(name, rows, embedding.fit_transform(vectors).astype(float), None)
