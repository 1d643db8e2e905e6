"""Cluster centres as plain values: all that is needed to score new rows, and ready to store as JSON."""

from dataclasses import dataclass

import numpy as np

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixed.encoding import Column, Encoded, Table, Value, encode_like
from segmentr.core.mixed.gower import gower_rows, nearest_of
from segmentr.core.mixed.lloyd import cost_terms, prototype_costs


@dataclass(frozen=True)
class Centres:
    """Prototypes or medoids, with the columns that they are measured on.

    Attributes
    ----------
    columns : tuple of Column
    rows : tuple of tuple
        One per cluster: a number (days, for a date), a category or None for each column.
    gamma : float or None
        The cost of a mismatch in K-Prototypes. None means Gower distance.
    """

    columns: tuple[Column, ...]
    rows: tuple[tuple[Value | None, ...], ...]
    gamma: float | None = None

    @classmethod
    def decode(cls, columns: tuple[Column, ...], centres: Floats, gamma: float | None = None) -> "Centres":
        """From encoded centres of shape (k, n_columns)."""

        def plain(cell: float, column: Column) -> Value | None:
            if cell != cell:
                return None
            if column.kind == "numeric":
                return cell
            return column.categories[int(cell)] if column.categories else None

        return cls(columns, tuple(tuple(map(plain, row, columns)) for row in centres.tolist()), gamma)

    def costs(self, X: Table, n_jobs: int | None = None) -> Floats:
        """Of shape (n_rows, k): each row's K-Prototypes cost, or Gower distance, at each centre."""
        table = encode_like(X, self.columns, n_jobs)
        centres = self._encoded()
        if self.gamma is None:
            return gower_rows(Encoded(self.columns, centres.T)).distances(gower_rows(table), n_jobs).T
        return prototype_costs(table.values, cost_terms(self.columns, self.gamma), centres, n_jobs).T

    def nearest(self, X: Table, n_jobs: int | None = None) -> Indices:
        """Each row's cluster. A tie goes to the lowest label."""
        costs = self.costs(X, n_jobs)
        return nearest_of(costs.T) if self.gamma is None else costs.argmin(axis=1).astype(np.int32)

    def _encoded(self) -> Floats:
        def code(cell: Value | None, column: Column) -> Value | None:
            return cell if cell is None or column.kind == "numeric" else column.categories.index(cell)

        return np.array([list(map(code, row, self.columns)) for row in self.rows], dtype=np.float64)
