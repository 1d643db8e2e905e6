"""A mixed table laid out so that one matrix product gives every cluster's sums, or every row's costs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segmentr.core.arrays import Floats, Mask
from segmentr.core.mixed.encoding import Encoded

# No cluster is tighter than this share of a column's variance, or one column could decide alone.
_LEAST_VARIANCE = 0.02
# Tied values (zeros, small counts) look infinitely tight. Each block of ties is given a width in
# proportion to its share of the rows, so that splitting on it gains no more than on a category.
_TIE_WIDTH = 2.5
# A column in which two rows tie more often than this is too coarse to follow a smooth factor.
_COARSE = 0.3
# Stray rows are measured against a cloud this many times wider than the table.
_STRAY_WIDTH = 1.5


def split(table: Encoded) -> tuple[Floats, Floats]:
    """The numeric columns and the nominal ones."""
    is_nominal = np.array([column.kind == "nominal" for column in table.columns])
    return table.values[~is_nominal], table.values[is_nominal]


def tie_rate(cells: Floats) -> float:
    """The chance that two known cells are equal."""
    counts = np.unique(cells[~np.isnan(cells)], return_counts=True)[1]
    return float(((counts / counts.sum()) ** 2).sum())


@dataclass(frozen=True, eq=False)
class Design:
    """`terms` has a column for each row of a table. It stacks, for `p` numeric columns, their standardised
    values, whether they are known and their squares, and then an indicator for each category.

    `means`, `deviations`, `weights`, `floors` (least variances) and `smooth` have one entry per numeric
    column; `owners` (the nominal column), `level_weights` and `shares` have one per category.
    """

    terms: Floats
    means: Floats
    deviations: Floats
    weights: Floats
    floors: Floats
    smooth: Mask
    owners: np.ndarray
    level_weights: Floats
    shares: Floats

    @classmethod
    def of(cls, table: Encoded, like: Design | None = None) -> Design:
        """The design of `table`, standardised as `like` is, if given, so that one mixture fits both."""
        numbers, codes = split(table)
        nominal = [column for column in table.columns if column.kind == "nominal"]
        weights = np.array([column.weight for column in table.columns if column.kind != "nominal"])
        sizes = np.array([len(column.categories) for column in nominal], dtype=int)
        owners = np.repeat(np.arange(len(nominal)), sizes)
        indicators = codes[owners] == (np.arange(len(owners)) - (sizes.cumsum() - sizes)[owners])[:, None]
        known = ~np.isnan(numbers)
        means, deviations = (like.means, like.deviations) if like else _moments(numbers, known)
        values = np.where(known, (numbers - means[:, None]) / deviations[:, None], 0)
        counts = indicators.sum(axis=1) + 0.5
        ties = np.array([tie_rate(cells) for cells in numbers])
        return cls(
            np.concatenate([values, known, values**2, indicators], dtype=np.float32),
            means,
            deviations,
            weights,
            _LEAST_VARIANCE + (_TIE_WIDTH * ties) ** 2,
            # The factor would cancel the extra weight that a user gave a column.
            (ties < _COARSE) & (weights <= 1),
            owners,
            np.array([column.weight for column in nominal])[owners],
            counts / np.bincount(owners, counts)[owners],
        )

    def __len__(self) -> int:
        return self.terms.shape[1]

    @property
    def p(self) -> int:
        return len(self.weights)

    @property
    def free_parameters(self) -> float:
        """Those that one more cluster brings, with its variances counted as half, since they are pooled."""
        per_column = np.bincount(self.owners)[self.owners]
        return float(1 + 1.5 * self.weights.sum() + (self.level_weights * (1 - 1 / per_column)).sum())

    def per_column(self, by_level: Floats) -> Floats:
        """For each category, the sum of `by_level` over its column's categories."""
        return (
            np.add.reduceat(by_level, self._starts, axis=-1)[..., self.owners]
            if len(self.owners)
            else by_level
        )

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    @cached_property
    def imagined(self) -> Floats:
        """One imagined row per category, shared out as in the whole table, which keeps shares above zero."""
        return self.shares * np.bincount(self.owners)[self.owners]

    @cached_property
    def products(self) -> Floats:
        """The mean product of each two numeric columns, over the rows that have both."""
        values, known = self.terms[: self.p], self.terms[self.p : 2 * self.p]
        return values @ values.T / np.maximum(known @ known.T, 1)

    @cached_property
    def stray_costs(self) -> Floats:
        """Each row's cost in a wide cloud with no structure."""
        centres = np.zeros((1, self.p))
        return self.costs(centres, centres + _STRAY_WIDTH**2, self.shares[None])[0]

    def costs(self, centres: Floats, variances: Floats, shares: Floats) -> Floats:
        """Of shape (k, n_rows): minus twice the weighted log-likelihood of independent columns."""
        precisions = self.weights / variances
        constants = precisions * centres**2 + self.weights * np.log(variances)
        slopes = [-2 * precisions * centres, constants, precisions, -2 * self.level_weights * np.log(shares)]
        return np.concatenate(slopes, axis=1, dtype=np.float32) @ self.terms


def _moments(numbers: Floats, known: np.ndarray) -> tuple[Floats, Floats]:
    counts = np.maximum(known.sum(axis=1), 1)
    means = numbers.sum(axis=1, where=known) / counts
    deviations = np.sqrt(((numbers - means[:, None]) ** 2).sum(axis=1, where=known) / counts)
    return means, np.where(deviations > 1e-12 * np.abs(means), deviations, 1.0)
