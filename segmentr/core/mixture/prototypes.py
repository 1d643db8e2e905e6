"""Clusters as sums of per-column costs: aggregates only, and simple enough to write in SQL."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from segmentr.core.arrays import Floats, Indices
from segmentr.core.threads import in_threads, spans

#: Added to each later cluster's cost, so that rounding never settles a tie: the first cluster wins.
TIE_BREAK = 1e-9
# A block of rows whose costs stay in the processor's cache.
_BLOCK_ROWS = 8192

Row = tuple[float, ...]


@dataclass(frozen=True)
class NumberTerm:
    """A numeric column costs `precision * |x - centre| ** power + charge`, with one of each per cluster.

    `loading` is how far the column moves with the factor that all clusters share.
    """

    centres: Row
    precisions: Row
    charges: Row
    loading: float = 0.0


@dataclass(frozen=True)
class CategoryTerm:
    """A nominal column costs `costs[category][cluster]`."""

    costs: tuple[Row, ...]


@dataclass(frozen=True)
class Prototypes:
    """A row belongs to the cluster where it costs least. A missing cell costs nothing anywhere.

    A row that is high or low on all the loaded columns at once is forgiven `pull ** 2 / grip - ln(grip)`,
    where `pull` sums `loading * precision * (x - centre)` and `grip` is 1 plus the sum of
    `loading ** 2 * precision`. With no loadings, charges or offsets this is K-Prototypes' cost, or
    Gower's if the `measure` is absolute, where `power` is 1 and not 2.

    `numbers` and `categories` follow the order of the table's numeric and nominal columns.
    """

    offsets: Row
    numbers: tuple[NumberTerm, ...]
    categories: tuple[CategoryTerm, ...]
    measure: Literal["likelihood", "squares", "absolute"]

    def __post_init__(self) -> None:
        rows = [row for term in self.numbers for row in (term.centres, term.precisions, term.charges)]
        rows += [row for term in self.categories for row in term.costs]
        if not self.offsets or any(len(row) != len(self.offsets) for row in rows):
            raise ValueError("every cost needs one figure for each segment")
        if any(min(term.precisions) < 0 for term in self.numbers):
            raise ValueError("a precision is negative")

    @property
    def base_costs(self) -> Floats:
        return np.array(self.offsets) + TIE_BREAK * np.arange(len(self.offsets))

    @property
    def power(self) -> int:
        return 1 if self.measure == "absolute" else 2

    def assign(self, numbers: Floats, codes: Floats) -> tuple[Indices, Floats]:
        """Each row's cluster, and its margin over the runner-up, from 0 (a toss-up) to 1."""

        def assign_block(span: tuple[int, int]) -> tuple[Indices, Floats]:
            costs = self.costs(numbers[:, slice(*span)], codes[:, slice(*span)])
            return costs.argmin(axis=0), self._margins(costs)

        labels, margins = zip(*in_threads(assign_block, spans(numbers.shape[1], _BLOCK_ROWS)), strict=True)
        is_blank = np.isnan(numbers).all(axis=0) & np.isnan(codes).all(axis=0)
        return np.concatenate(labels), np.where(is_blank, 0.0, np.concatenate(margins))

    def costs(self, numbers: Floats, codes: Floats) -> Floats:
        """Of shape (k, n_rows), from arrays of shape (n_columns, n_rows) in which NaN is missing."""
        total = np.repeat(self.base_costs[:, None], numbers.shape[1], axis=1)
        pull, grip = np.zeros_like(total), np.ones_like(total)
        for term, cells in zip(self.numbers, numbers, strict=True):
            known = ~np.isnan(cells)
            gaps = np.nan_to_num(cells) - np.array(term.centres)[:, None]
            precisions = np.outer(term.precisions, known)
            total += precisions * np.abs(gaps) ** self.power + np.outer(term.charges, known)
            if term.loading:
                pull += term.loading * precisions * gaps
                grip += term.loading**2 * precisions
        for levels, cells in zip(self.categories, codes, strict=True):
            table = np.array([*levels.costs, np.zeros(len(total))]).T
            total += table[:, np.nan_to_num(cells, nan=-1).astype(np.intp)]
        return total - pull**2 / grip + np.log(grip)

    def _margins(self, costs: Floats) -> Floats:
        if len(costs) == 1:
            return np.ones(costs.shape[1])
        least, second = np.partition(costs, 1, axis=0)[:2]
        if self.measure == "likelihood":
            # The difference between the two clusters' probabilities, were there no others.
            return np.tanh((second - least) / 4)
        return np.where(second - least < 1e3 * TIE_BREAK, 0.0, 1 - (least / second) ** (1 / self.power))


def as_rows(values: Floats) -> tuple[Row, ...]:
    return tuple(map(tuple, np.asarray(values, dtype=float).tolist()))
