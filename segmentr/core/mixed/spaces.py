"""Rows together with a way to measure between them: all that the search for medoids knows of a table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from segmentr.core.mixed.encoding import Floats, Indices


class Space(Protocol):
    @property
    def n_rows(self) -> int: ...

    def take(self, rows: Indices) -> Self:
        """The rows at these positions."""

    def distances(self, others: Self, n_jobs: int | None = 1) -> Floats:
        """Of shape (n_rows, others.n_rows)."""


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
        return self.matrix[np.ix_(self.rows, others.rows)]
