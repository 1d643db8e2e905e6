"""The exact Gower silhouette with no n x n matrix.

Gower distance is a sum over columns, so a row's total distance to a cluster is too: a numeric column's
share comes from one sorted sweep, and a nominal column's from counts. Missing cells change each pair's
divisor, but rows that lack the same columns share their divisors, and so share a sweep.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from segmentr.core.mixed.encoding import Categorical, FeatureWeights, Floats, Indices, Table, encode
from segmentr.core.mixed.gower import GowerRows, gower_rows
from segmentr.core.threads import in_threads, kernel, spans
from segmentr.errors import InputError

# Cell comparisons, about a minute's work. Only large tables with scattered gaps come near it.
MOST_SILHOUETTE_WORK = 4 * 10**11
# A sweep takes about as long as comparing this many rows with all others directly.
_SWEEP_COST = 32
# Distances or sums held at once by one task: 64 MB.
_HELD_FLOATS = 8_000_000
# Below this many rows, starting threads takes longer than sorting.
_THREADED_ROWS = 20_000


def gower_silhouette(
    X: Table,
    labels: ArrayLike,
    *,
    categorical: Categorical = None,
    feature_weights: FeatureWeights = None,
    n_jobs: int | None = None,
) -> float:
    """The exact mean silhouette under Gower distance, from -1 to 1, in about the time of a sort.

    The parameters are those of `gower_silhouette_samples`.
    """
    scores = gower_silhouette_samples(
        X, labels, categorical=categorical, feature_weights=feature_weights, n_jobs=n_jobs
    )
    return float(scores.mean())


def gower_silhouette_samples(
    X: Table,
    labels: ArrayLike,
    *,
    categorical: Categorical = None,
    feature_weights: FeatureWeights = None,
    n_jobs: int | None = None,
) -> Floats:
    """Each row's silhouette (Rousseeuw 1987) under Gower distance; 0 for a row alone in its cluster.

    Parameters
    ----------
    X : DataFrame or array of shape (n_rows, n_columns)
    labels : array of shape (n_rows,)
        Each row's cluster, by position: numbers or names. As in scikit-learn, -1 is a cluster like any other.
    categorical : int, str or list, optional
        Columns to treat as nominal whatever their type: positions, names or a boolean mask.
    feature_weights : dict or array of shape (n_columns,), optional
        Each column's weight, 1 unless given. 0 leaves it out; 2 counts it twice.
    n_jobs : int, optional
        Threads; by default every core.

    Returns
    -------
    ndarray of shape (n_rows,)
    """
    rows = gower_rows(encode(X, categorical, feature_weights, n_jobs))
    clusters = _cluster_codes(labels, rows.n_rows)
    sizes = np.bincount(clusters)
    totals = DistanceTotals(rows, n_jobs)
    batches = spans(len(sizes), max(_HELD_FLOATS // rows.n_rows, 1))
    if totals.work * len(batches) > MOST_SILHOUETTE_WORK:
        raise InputError(
            f"The exact silhouette of {rows.n_rows:,} rows in {len(sizes):,} clusters, with "
            f"{totals.n_patterns:,} patterns of missing cells, would take minutes or more. "
            "Score a sample of the rows, or fill the gaps."
        )

    within, between = np.zeros(rows.n_rows), np.full(rows.n_rows, np.inf)
    for first, stop in batches:
        inside = (first <= clusters) & (clusters < stop)
        sums = totals.to_groups(np.where(inside, clusters - first, 0), inside.astype(np.float64))
        for cluster, total in enumerate(sums.T, first):
            own = clusters == cluster
            np.copyto(within, total / max(sizes[cluster] - 1, 1), where=own)
            np.minimum(between, total / sizes[cluster], out=between, where=~own)
    scale = np.maximum(within, between)
    scored = (sizes[clusters] > 1) & (scale > 0)
    return np.divide(between - within, scale, out=np.zeros(rows.n_rows), where=scored)


def _cluster_codes(labels: Any, n_rows: int) -> Indices:
    if np.shape(labels) != (n_rows,):
        raise InputError(f"labels needs one label per row, {n_rows:,} in all, not shape {np.shape(labels)}.")
    clusters, names = pd.factorize(pd.Series(labels))
    if clusters.min() < 0:
        raise InputError(f"labels is blank for {(clusters < 0).sum():,} of the rows. Leave those rows out.")
    if not 2 <= len(names) < n_rows:
        raise InputError(
            f"A silhouette needs at least 2 clusters and more rows than clusters, "
            f"but labels puts {n_rows:,} rows in {len(names):,}."
        )
    return clusters


class DistanceTotals:
    """Every row's summed Gower distance to groups of the same rows.

    Attributes
    ----------
    n_patterns : int
        How many different sets of columns the rows lack.
    work : int
        Roughly the cell comparisons that one call of `to_groups` is worth.
    """

    def __init__(self, rows: GowerRows, n_jobs: int | None = None) -> None:
        self._rows = rows
        self._patterns = _missing_patterns(rows)
        counts = np.bincount(self._patterns)
        self._common = np.flatnonzero(counts >= _SWEEP_COST)
        self._rare_rows = np.flatnonzero(counts[self._patterns] < _SWEEP_COST)
        self._n_jobs = n_jobs if rows.n_rows >= _THREADED_ROWS or len(counts) > 1 else 1
        self._every_row = np.arange(rows.n_rows)
        self._sorted: list[tuple[Indices, Floats]] = []
        self.n_patterns = len(counts)
        self.work = (len(self._common) * _SWEEP_COST + len(self._rare_rows)) * rows.values.size

    def to_groups(self, groups: Indices, row_weights: Floats) -> Floats:
        """Of shape (n_rows, n_groups): each row's weighted sum of distances to each group's rows."""
        rows = self._rows
        if len(self._common) and not self._sorted:
            self._sorted = in_threads(self._sort, range(len(rows.weights)), self._n_jobs)
        sums = np.zeros((rows.n_rows, groups.max() + 1))
        in_threads(lambda each: self._sweep(each, groups, row_weights, sums), self._common, self._n_jobs)
        if len(self._rare_rows):
            self._compare_rare_rows(groups, row_weights, sums)
        # A row with no known cell is 1 from all others, but still 0 from itself.
        if rows.gappy[rows.weights > 0].all():
            blank = np.flatnonzero(np.isnan(rows.values[rows.weights > 0]).all(axis=0))
            sums[blank, groups[blank]] -= row_weights[blank]
        return sums

    def _sort(self, column: int) -> tuple[Indices, Floats]:
        """The rows that know `column`, and their cells; in rising order unless it is nominal."""
        cells = self._rows.values[column]
        known = np.flatnonzero(cells == cells) if self._rows.gappy[column] else self._every_row
        if self._rows.gappy[column]:
            cells = cells[known]
        if self._rows.nominal[column]:
            return known, cells
        order = cells.argsort()
        return (known[order] if self._rows.gappy[column] else order), cells[order]

    def _sweep(self, pattern: int, groups: Indices, row_weights: Floats, sums: Floats) -> None:
        rows = self._rows
        wanted = self._patterns == pattern
        columns = np.flatnonzero(~np.isnan(rows.values[:, wanted.argmax()]))
        shared = np.zeros(rows.n_rows)
        for column in columns:
            shared += rows.weights[column] * (~np.isnan(rows.values[column]) if rows.gappy[column] else 1.0)
        shares = np.divide(row_weights, shared, out=np.zeros(rows.n_rows), where=shared > 0)
        for column in columns:
            order, cells = self._sorted[column]
            if rows.nominal[column]:
                _add_mismatches(order, cells, rows.weights[column], groups, shares, wanted, sums)
            else:
                _add_gaps(order, cells, groups, shares, wanted, sums)
        if not shared.all():
            sums[wanted] += np.bincount(groups, row_weights * (shared == 0))

    def _compare_rare_rows(self, groups: Indices, row_weights: Floats, sums: Floats) -> None:
        counted = np.flatnonzero(row_weights)
        counted = counted[np.argsort(groups[counted], kind="stable")]
        present, firsts = np.unique(groups[counted], return_index=True)
        others, weights = self._rows.take(counted), row_weights[counted]

        def compare(span: tuple[int, int]) -> None:
            chosen = self._rare_rows[slice(*span)]
            distances = self._rows.take(chosen).distances(others)
            distances *= weights
            sums[np.ix_(chosen, present)] = np.add.reduceat(distances, firsts, axis=1)

        height = max(_HELD_FLOATS // 32 // len(counted), 8)
        in_threads(compare, spans(len(self._rare_rows), height), self._n_jobs)


def _missing_patterns(rows: GowerRows) -> Indices:
    """A number for each row, the same for rows that lack the same columns."""
    patterns = np.zeros(rows.n_rows, np.int64)
    for bits in np.packbits(np.isnan(rows.values[rows.gappy]), axis=0):
        patterns = pd.factorize(patterns * 256 + bits)[0]
    return patterns


@kernel
def _add_gaps(
    order: Indices, cells: Floats, groups: Indices, shares: Floats, wanted: NDArray[np.bool_], sums: Floats
) -> None:
    """Add, for the wanted rows, the sum of share * |own cell - other cell| over each group."""
    n_known, n_groups = len(order), sums.shape[1]
    # Scattered rows are read, and later written, in loops of their own, where many can be fetched at once.
    group_at, share_at, targets = (
        np.empty(n_known, np.uint32),
        np.empty(n_known),
        np.empty(n_known, np.uint32),
    )
    wanted_at, n_wanted = np.empty(n_known, np.bool_), 0
    for i in range(n_known):
        row = order[i]
        group_at[i], share_at[i], wanted_at[i], targets[n_wanted] = groups[row], shares[row], wanted[row], row
        n_wanted += wanted[row]
    # Upwards for the rows below, then downwards for those above: no term is negative, so nothing cancels.
    totals = np.zeros((n_wanted, n_groups))
    for start, stop, step, target in ((0, n_known, 1, 0), (n_known - 1, -1, -1, n_wanted - 1)):
        passed, behind = np.zeros(n_groups), np.zeros(n_groups)
        for i in range(start, stop, step):
            gap = 0.0 if i == start else abs(cells[i] - cells[i - step])
            for group in range(n_groups):
                behind[group] += gap * passed[group]
            passed[group_at[i]] += share_at[i]
            if wanted_at[i]:
                for group in range(n_groups):
                    totals[target, group] += behind[group]
                target += step
    for target in range(n_wanted):
        for group in range(n_groups):
            sums[targets[target], group] += totals[target, group]


@kernel
def _add_mismatches(
    order: Indices,
    codes: Floats,
    weight: float,
    groups: Indices,
    shares: Floats,
    wanted: NDArray[np.bool_],
    sums: Floats,
) -> None:
    """Add, for the wanted rows, `weight` times each group's shares that lie in another category."""
    n_groups, n_codes = sums.shape[1], 0
    for code in codes:
        n_codes = max(n_codes, int(code) + 1)
    mass, matching = np.zeros(n_groups), np.zeros((n_codes, n_groups))
    for i in range(len(order)):
        row = order[i]
        mass[groups[row]] += shares[row]
        matching[int(codes[i]), groups[row]] += shares[row]
    for i in range(len(order)):
        row, code = order[i], int(codes[i])
        if wanted[row]:
            for group in range(n_groups):
                sums[row, group] += weight * (mass[group] - matching[code, group])
