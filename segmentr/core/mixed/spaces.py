"""Rows together with a way to measure between them: all that the search for medoids knows of a table."""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
from scipy.spatial.distance import cdist

from segmentr.core.mixed.encoding import Floats, Indices


class Space(Protocol):
    @property
    def n_rows(self) -> int: ...

    def take(self, rows: Indices) -> Self:
        """The rows at these positions."""

    def distances(self, others: Self, n_jobs: int | None = 1) -> Floats:
        """Of shape (n_rows, others.n_rows)."""


@dataclass(frozen=True, eq=False)
class VectorRows:
    """Complete numeric rows under one of SciPy's metrics."""

    vectors: Floats
    metric: str

    @property
    def n_rows(self) -> int:
        return len(self.vectors)

    def take(self, rows: Indices) -> Self:
        return replace(self, vectors=self.vectors[rows])

    def distances(self, others: Self, n_jobs: int | None = 1) -> Floats:
        # The cosine of a row of zeros is undefined: it is taken to be like no other row.
        return np.nan_to_num(cdist(self.vectors, others.vectors, self.metric), copy=False, nan=1.0)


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
