"""Every row's summed Gower distance to a group of rows, with no n x n matrix.

Gower distance is a sum over columns, so a row's total distance to a group is too, and in each column it
depends only on the row's value. One sweep over the column's sorted values gives the total for them all.
Missing cells change each pair's divisor, but rows that lack the same columns share divisors, and so a sweep.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixed.gower import GowerRows
from segmentr.core.threads import in_threads, kernel, spans

# A pattern's sweeps take as long as comparing this many rows with all others, and this many more per group.
_SWEEP_COST, _SWEEP_COST_PER_GROUP = 12, 4
# Distances held at once: 2 MB.
_BLOCK_DISTANCES = 250_000


class _Levels(NamedTuple):
    """Each cell's rank among its column's distinct values (-1 if missing), and those values, end to end."""

    ranks: Indices
    values: Floats
    offsets: Indices


class DistanceTotals:
    """Totals for any groups of `rows`. `n_groups` says how many will be asked for.

    Attributes
    ----------
    n_patterns : int
        How many different sets of columns the rows lack.
    work : int
        Roughly the cell comparisons that all the groups together are worth.
    """

    def __init__(self, rows: GowerRows, n_groups: int) -> None:
        self._rows = rows
        patterns = _missing_patterns(rows)
        counts = np.bincount(patterns)
        sweep_cost = _SWEEP_COST + _SWEEP_COST_PER_GROUP * n_groups
        common = counts >= sweep_cost
        by_pattern = np.split(patterns.argsort(kind="stable"), counts.cumsum()[:-1])
        self._swept = [by_pattern[pattern] for pattern in np.flatnonzero(common)]
        self._compared = np.flatnonzero(~common[patterns])
        self.n_patterns = len(counts)
        self.work = (len(self._swept) * sweep_cost + len(self._compared)) * rows.values.size

    def prepare(self, n_jobs: int | None) -> "DistanceTotals":
        """Do the sorting that all groups share, once `work` has been found bearable."""
        rows = self._rows
        self._rare_rows = rows.take(self._compared)
        self._blank: NDArray[np.bool_] = np.asarray(np.isnan(rows.values)[rows.weights > 0].all(axis=0))
        if self._swept:
            ranks = np.empty(rows.values.shape, np.int32)
            values = in_threads(lambda column: _rank(rows, column, ranks[column]), range(len(ranks)), n_jobs)
            self._levels = _Levels(ranks, np.concatenate(values), np.cumsum([0, *map(len, values)]))
        return self

    def to_group(self, members: Indices, weights: Floats) -> Floats:
        """Each row's distances to the rows at `members`, times their `weights`, summed."""
        rows = self._rows
        totals = np.zeros(rows.n_rows)
        if self._swept:
            scratch = np.empty((2, np.diff(self._levels.offsets).max()))
            for alike in self._swept:
                _sweep(self._levels, rows, members, weights, alike, totals, *scratch)
        if len(self._compared):
            group = rows.take(members)
            for span in spans(len(self._compared), max(_BLOCK_DISTANCES // len(members), 8)):
                distances = self._rare_rows.take(np.arange(*span)).distances(group)
                totals[self._compared[slice(*span)]] = np.einsum("rm,m->r", distances, weights)
        # A row with no known cell is 1 from all others, but 0 from itself.
        totals[members] -= weights * self._blank[members]
        return totals


def _missing_patterns(rows: GowerRows) -> Indices:
    """A number for each row, the same for rows that lack the same columns."""
    patterns = np.zeros(rows.n_rows, np.int64)
    for bits in np.packbits(np.isnan(rows.values[rows.gappy]), axis=0):
        patterns = pd.factorize(patterns * 256 + bits)[0]
    return patterns


def _rank(rows: GowerRows, column: int, ranks: Indices) -> Floats:
    """Fill in a column's `ranks`, and return its distinct values."""
    missing = np.isnan(rows.values[column])
    cells = np.where(missing, 0.0, rows.values[column]) if missing.any() else rows.values[column]
    if rows.nominal[column]:
        values, ranks[:] = np.arange(cells.max() + 1), cells
    else:
        values, ranks[:] = np.unique(cells, return_inverse=True)
    ranks[missing] = -1
    return values


@kernel
def _sweep(
    levels: _Levels,
    rows: GowerRows,
    members: Indices,
    member_weights: Floats,
    alike: Indices,
    totals: Floats,
    mass: Floats,
    by_value: Floats,
) -> None:
    """Fill in `totals` for the rows at `alike`, which all lack the same columns. The last two are scratch."""
    # A member's share is its weight over that of the columns which it has in common with these rows.
    shares, strangers = np.zeros(len(members)), 0.0
    for column in range(len(rows.weights)):
        ranks = levels.ranks[column]
        if ranks[alike[0]] >= 0:
            for i in range(len(members)):
                shares[i] += rows.weights[column] * (ranks[members[i]] >= 0)
    for i in range(len(members)):
        strangers += 0.0 if shares[i] else member_weights[i]
        shares[i] = member_weights[i] / shares[i] if shares[i] else 0.0
    for row in alike:
        totals[row] = strangers

    for column in range(len(rows.weights)):
        ranks, values = (
            levels.ranks[column],
            levels.values[levels.offsets[column] : levels.offsets[column + 1]],
        )
        if ranks[alike[0]] < 0:
            continue
        for rank in range(len(values)):
            mass[rank] = by_value[rank] = 0.0
        passed = 0.0
        for i in range(len(members)):
            if ranks[members[i]] >= 0:
                mass[ranks[members[i]]] += shares[i]
                passed += shares[i]
        if rows.nominal[column]:
            for rank in range(len(values)):
                by_value[rank] = rows.weights[column] * (passed - mass[rank])
        else:
            # Upwards for the members below, downwards for those above: no term is negative, so none cancels.
            below = above = from_below = from_above = 0.0
            for up in range(1, len(values)):
                down = len(values) - 1 - up
                below, above = below + mass[up - 1], above + mass[down + 1]
                from_below += below * (values[up] - values[up - 1])
                from_above += above * (values[down + 1] - values[down])
                by_value[up] += from_below
                by_value[down] += from_above
        for row in alike:
            totals[np.uint64(row)] += by_value[np.uint32(ranks[np.uint64(row)])]
