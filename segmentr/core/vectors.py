"""A mixed table as plain vectors, for the methods that take means and angles."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixed.encoding import Column, Encoded, FeatureWeights, Table, encode

# Only a column's commonest categories get an indicator, so that 5,000 postcodes do not become 5,000 columns.
MOST_INDICATORS = 50


@dataclass(frozen=True, eq=False)
class OneHot:
    """Numbers as they are, ranks in order, and a 0/1 indicator for each nominal category.

    The lowest and the highest rank lie as far apart as two categories. A missing cell takes its
    column's mean, which draws the row towards no cluster.
    """

    columns: tuple[Column, ...]
    levels: tuple[Indices | None, ...]
    means: tuple[Floats, ...]

    @classmethod
    def of(cls, table: Encoded) -> OneHot:
        levels: list[Indices | None] = []
        means = []
        for column, cells in zip(table.columns, table.values, strict=True):
            known = cells[~np.isnan(cells)]
            if column.kind == "nominal":
                counts = np.bincount(known.astype(np.intp), minlength=1)
                commonest = np.argsort(-counts, kind="stable")[
                    : min(MOST_INDICATORS, (counts > 0).sum() or 1)
                ]
                levels.append(np.sort(commonest))
                means.append(counts[levels[-1]] / max(len(known), 1))
            else:
                levels.append(None)
                means.append(np.array([known.mean() if len(known) else 0.0]))
        return cls(table.columns, tuple(levels), tuple(means))

    @property
    def owners(self) -> Indices:
        """For each position in a vector, the position of the column that it comes from."""
        return np.repeat(np.arange(len(self.columns)), [len(mean) for mean in self.means])

    def vectors(self, table: Encoded, power: float = 2) -> Floats:
        """Weighted so that a column's weight multiplies its differences raised to `power`."""
        vectors = np.empty((len(table), len(self.owners)))
        start = 0
        for column, cells, levels, mean in zip(
            self.columns, table.values, self.levels, self.means, strict=True
        ):
            block = vectors[:, start : start + len(mean)]
            block[:] = cells[:, None] if levels is None else cells[:, None] == levels
            block[np.isnan(cells)] = mean
            scale = column.weight ** (1 / power)
            if column.kind == "ordered":
                scale *= 2 ** (1 / power) / ((column.high - column.low) or 1.0)
            if scale != 1:
                block *= scale
            start += len(mean)
        return vectors


def to_vectors(X: Table, feature_weights: FeatureWeights = None) -> Floats:
    """`X` as a complete matrix of floats, in which squared Euclidean distance honours the weights."""
    table = encode(X, feature_weights=feature_weights)
    return OneHot.of(table).vectors(table)
