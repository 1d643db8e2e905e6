"""Rows together with a way to measure between them: all that the search for medoids knows of a table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixed.gower import GowerRows


class Space(Protocol):
    @property
    def n_rows(self) -> int: ...

    def take(self, rows: Indices) -> Self:
        """The rows at these positions."""

    def distances(self, others: Self, n_jobs: int | None = 1) -> Floats:
        """Of shape (n_rows, others.n_rows): how far `others` lie from these rows, taken as medoids."""


@dataclass(frozen=True, eq=False)
class PointRows:
    """Rows as points, and the function that measures between two sets of them."""

    points: Floats
    between: Callable[[Floats, Floats], Floats]

    @property
    def n_rows(self) -> int:
        return len(self.points)

    def take(self, rows: Indices) -> Self:
        return replace(self, points=self.points[rows])

    def distances(self, others: Self, n_jobs: int | None = 1) -> Floats:
        return self.between(self.points, others.points)


@dataclass(frozen=True, eq=False)
class MatrixRows:
    """Some rows of a table whose distances the caller has worked out."""

    matrix: Floats
    rows: Indices

    @property
    def n_rows(self) -> int:
        return len(self.rows)

    def take(self, rows: Indices) -> Self:
        return replace(self, rows=self.rows[rows])

    def distances(self, others: Self, n_jobs: int | None = 1) -> Floats:
        return self.matrix[self.rows].take(others.rows, axis=1)


@dataclass(frozen=True, eq=False)
class DemandingRows:
    """Gower distance, except that a medoid differs wholly from a row in any cell that only the row knows.

    Under plain Gower a row with few known cells is near to very many others, and so wins as a medoid.
    """

    rows: GowerRows

    @property
    def n_rows(self) -> int:
        return self.rows.n_rows

    def take(self, rows: Indices) -> Self:
        return replace(self, rows=self.rows.take(rows))

    def distances(self, others: Self, n_jobs: int | None = 1) -> Floats:
        # Scaled cells are never negative, so -1 is at least a whole weight away from each.
        filled = self.rows._replace(values=np.nan_to_num(self.rows.values, nan=-1.0))
        return filled.distances(others.rows, n_jobs)
