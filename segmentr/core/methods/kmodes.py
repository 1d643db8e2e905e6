"""K-Modes, which is K-Prototypes with every column a category."""

from __future__ import annotations

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans

from segmentr.core.mixed.encoding import Categorical, Encoded, Table, encode
from segmentr.core.mixed.kprototypes import KPrototypes
from segmentr.core.sampling import sample_rows

# Low, middle and high. K-Modes takes neighbouring bands as wholly unlike, so finer ones split real groups.
FEWEST_BANDS = 3
# Up to this many distinct numbers, such as a five-point scale, are categories as they stand.
_FEW_VALUES = 5
_BANDING_ROWS = 10_000


class KModes(KPrototypes):
    """Cluster rows of categories around their modes; a row's cost is its number of mismatches.

    Each distinct number is a category too. The parameters and attributes are those of `KPrototypes`, and
    the cost is that of the ``kmodes`` package.
    """

    def fit(
        self,
        X: Table,
        y: object = None,
        categorical: Categorical = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Find the clusters, as `KPrototypes.fit` does. `categorical` is ignored: every column is."""
        return super().fit(X, y, range(len(encode(X).columns)), sample_weight)


def in_bands(table: Encoded, n_bands: int = FEWEST_BANDS) -> Encoded:
    """`table` with its numbers as categories: cut at their natural breaks, unless they take few values."""
    columns, values = list(table.columns), table.values.copy()
    for position, (column, cells) in enumerate(zip(table.columns, values, strict=True)):
        if column.kind != "numeric":
            continue
        known = ~np.isnan(cells)
        # Sorted first, so that the order of the rows cannot matter.
        numbers = np.sort(cells[known])[sample_rows(known.sum(), _BANDING_ROWS)]
        centres = np.unique(numbers)
        if len(centres) > max(_FEW_VALUES, n_bands):
            fitted = KMeans(n_bands, n_init=3, random_state=0).fit(numbers[:, None])
            centres = np.sort(fitted.cluster_centers_[:, 0])
        cells[known] = np.searchsorted((centres[1:] + centres[:-1]) / 2, cells[known])
        columns[position] = replace(
            column, kind="nominal", categories=tuple(centres.tolist()), low=0, high=max(len(centres) - 1, 0)
        )
    return Encoded(tuple(columns), values)
