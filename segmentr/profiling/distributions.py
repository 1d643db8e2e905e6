"""One column's values, sorted within each segment, so that any count or quantile is a look-up."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

# Ranks are taken on this many quantiles: exact for fewer distinct values, within 0.1% otherwise.
_RANK_STEPS = 1024


def as_numbers(column: pd.Series) -> NDArray[np.float64]:
    """Any column as floats: a category's codes, a flag's 0 and 1, and NaN where it is missing."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return np.where(codes < 0, np.nan, codes)
    return column.to_numpy(dtype=float, na_value=np.nan)


@dataclass(frozen=True, eq=False)
class Membership:
    """Each row's segment, numbered from 0."""

    codes: NDArray[np.intp]

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.codes)

    @cached_property
    def rows(self) -> list[NDArray[np.intp]]:
        return np.split(np.argsort(self.codes, kind="stable"), np.cumsum(self.sizes)[:-1])

    def effects(self, counts: NDArray[np.intp]) -> NDArray[np.float64]:
        """The effect size of a yes-or-no trait that `counts` members of each segment have."""
        base_rate = counts.sum() / self.sizes.sum()
        return standardised_gaps(counts, self.sizes, np.sqrt(base_rate * (1 - base_rate)))


def standardised_gaps(
    totals: NDArray[np.number], sizes: NDArray[np.intp], spread: float
) -> NDArray[np.float64]:
    """Each segment's mean less everyone else's, in units of `spread`; 0 where there is nothing to compare."""
    with np.errstate(divide="ignore", invalid="ignore"):
        gaps = (totals / sizes - (totals.sum() - totals) / (sizes.sum() - sizes)) / spread
    return np.where(np.isfinite(gaps), gaps, 0.0)


@dataclass(frozen=True, eq=False)
class Distribution:
    """The known values of each segment and of everyone, in ascending order."""

    parts: list[NDArray[np.float64]]
    everyone: NDArray[np.float64]

    @classmethod
    def of(cls, column: pd.Series, membership: Membership) -> Distribution:
        values = as_numbers(column)
        return cls([_known(values[rows]) for rows in membership.rows], _known(values))

    @property
    def known(self) -> NDArray[np.intp]:
        return np.array([len(part) for part in self.parts])

    def count(self, low: ArrayLike, high: ArrayLike) -> NDArray[np.intp]:
        """Members within each closed interval, of shape (intervals, segments)."""
        return np.stack(
            [part.searchsorted(high, "right") - part.searchsorted(low) for part in self.parts], -1
        )

    def means(self) -> NDArray[np.float64]:
        return np.array([part.mean() if len(part) else np.nan for part in self.parts])

    def quantiles(self, share: float) -> NDArray[np.float64]:
        return np.array([quantile(part, share) for part in self.parts])

    def rank_effects(self) -> NDArray[np.float64]:
        """The standardised gap in mean rank, which neither an outlier nor a change of unit can move."""
        steps = np.linspace(0, len(self.everyone) - 1, _RANK_STEPS).astype(int)
        counts = np.diff(self.count(-np.inf, np.unique(self.everyone[steps])), axis=0, prepend=0)
        tied = counts.sum(axis=1)
        ranks = np.cumsum(tied) - tied / 2 - tied.sum() / 2
        return standardised_gaps(ranks @ counts, self.known, np.sqrt(np.average(ranks**2, weights=tied)))


def quantile(ascending: NDArray[np.float64], share: float) -> float:
    """A quantile of sorted values, interpolated as NumPy's is."""
    if not len(ascending):
        return np.nan
    position = share * (len(ascending) - 1)
    below, above = ascending[int(position)], ascending[int(np.ceil(position))]
    return float(below + (above - below) * (position % 1))


def _known(values: NDArray[np.float64]) -> NDArray[np.float64]:
    ascending = np.sort(values)  # NaN sorts last.
    return ascending[ascending.searchsorted(-np.inf, "right") : ascending.searchsorted(np.inf)]
