"""Gower distance between rows of mixed types."""

from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixed.encoding import Categorical, Encoded, FeatureWeights, Table, encode, encode_like
from segmentr.core.threads import in_threads, kernel, spans
from segmentr.errors import InputError

# 50,000 rows square, in single precision. The methods that need no matrix take over long before.
MOST_MATRIX_BYTES = 10 * 10**9
# Equal distances are common, and must stay equal when a database adds the columns up in another order.
TIE = 1e-12
# A tile of this many rows, and its running sums, stays in the processor's nearest caches.
_TILE = 1024
# Cell comparisons per task: a few milliseconds, well above the cost of starting a thread.
_TASK_CELLS = 20_000_000


class GowerRows(NamedTuple):
    """Rows scaled so that every column adds `min(|a - b|, weight)` to a distance, whatever its kind.

    The weights sum to 1. Numbers and ranks span their weight; nominal codes lie at least 1 apart.
    """

    values: Floats
    weights: Floats
    nominal: NDArray[np.bool_]
    gappy: NDArray[np.bool_]

    @property
    def n_rows(self) -> int:
        return self.values.shape[1]

    def take(self, rows: Indices) -> "GowerRows":
        return self._replace(values=self.values.take(rows, axis=1))

    def astype(self, dtype: DTypeLike) -> "GowerRows":
        return self._replace(values=self.values.astype(dtype, copy=False), weights=self.weights.astype(dtype))

    def distances(self, others: "GowerRows", n_jobs: int | None = 1, out: Floats | None = None) -> Floats:
        """Of shape (n_rows, others.n_rows), in `out` if given. Quickest when `others` is the longer."""
        if out is None:
            out = np.empty((self.n_rows, others.n_rows), self.values.dtype)
        gappy = bool(self.gappy.any() or others.gappy.any())
        pairs = max(_TASK_CELLS // len(self.weights), 1)
        width = min(others.n_rows, pairs)
        tasks = product(spans(self.n_rows, pairs // width), spans(others.n_rows, width))
        arrays = self.values, others.values, self.weights, gappy, out
        in_threads(lambda task: _fill(*arrays, *task[0], *task[1]), tasks, n_jobs)
        return out


def gower_rows(table: Encoded) -> GowerRows:
    """Scale by the ranges in `table.columns`. A number beyond its range counts as the range's end."""
    weights = np.array([column.weight for column in table.columns], dtype=np.float64)
    weights /= weights.sum()
    values = table.values.copy()
    for cells, column, weight in zip(values, table.columns, weights, strict=True):
        if column.kind != "nominal":
            cells.clip(column.low, column.high, out=cells)
            cells -= column.low
            cells *= weight / ((column.high - column.low) or 1.0)
    nominal = np.array([column.kind == "nominal" for column in table.columns])
    return GowerRows(values, weights, nominal, np.isnan(values.sum(axis=1)))


def gower_matrix(
    X: Table,
    Y: "Table | None" = None,
    *,
    categorical: Categorical = None,
    feature_weights: FeatureWeights = None,
    dtype: DTypeLike = np.float32,
    n_jobs: int | None = None,
) -> Floats:
    """Gower (1971) distances between rows: the weighted mean of their columns' differences, from 0 to 1.

    Numbers, dates and the ranks of ordered categories differ by their gap over the column's range.
    Other columns differ by 0 or 1. A column that either row lacks is left out of that pair;
    two rows with no known column in common are 1 apart.

    Parameters
    ----------
    X : DataFrame or array of shape (n_rows, n_columns)
    Y : DataFrame or array of shape (n_others, n_columns), optional
        Rows to measure to, by default `X` itself. Ranges are taken over both tables.
    categorical : int, str or list, optional
        Columns to treat as nominal whatever their type: positions, names or a boolean mask.
    feature_weights : dict or array of shape (n_columns,), optional
        Each column's weight, 1 unless given. 0 leaves it out; 2 counts it twice.
    dtype : float32 or float64, default float32
        Single precision is right to about 1e-7, in half the time and memory.
    n_jobs : int, optional
        Threads; by default every core.

    Returns
    -------
    ndarray of shape (n_rows, n_others)
    """
    if dtype not in (np.float32, np.float64, float, "float32", "float64"):
        raise InputError(f"dtype must be float32 or float64, not {dtype!r}.")
    table = encode(X, categorical, feature_weights, n_jobs)
    others = table if Y is None else encode_like(Y, table.columns, n_jobs)
    size = len(table) * len(others) * np.dtype(dtype).itemsize
    if size > MOST_MATRIX_BYTES:
        raise InputError(
            f"A matrix of {len(table):,} by {len(others):,} distances takes {size / 1e9:,.0f} GB; "
            f"the limit is {MOST_MATRIX_BYTES / 1e9:.0f} GB. Pass a sample, or use KMedoids and "
            "gower_silhouette, which need no matrix."
        )
    if Y is None:
        rows = gower_rows(table).astype(dtype)
        matrix = rows.distances(rows, n_jobs)
        np.fill_diagonal(matrix, 0)
        return matrix
    both = np.hstack([table.values, others.values])
    lows, highs = (np.nan_to_num(bound.reduce(both, axis=1)) for bound in (np.fmin, np.fmax))
    columns = tuple(
        replace(column, low=low, high=high)
        for column, low, high in zip(table.columns, lows, highs, strict=True)
    )
    rows, targets = (gower_rows(Encoded(columns, each.values)).astype(dtype) for each in (table, others))
    return rows.distances(targets, n_jobs)


def nearest_of(distances: Floats) -> Indices:
    """For each column of `distances`, the first row that ties for the least."""
    least = distances.min(axis=0)
    # Where the distances are themselves tiny, so is the margin for a tie.
    return (distances <= least + np.minimum(TIE, least * TIE**0.5)).argmax(axis=0).astype(np.int32)


@kernel
def _fill(
    rows: Floats,
    others: Floats,
    weights: Floats,
    gappy: bool,
    out: Floats,
    top: int,
    bottom: int,
    left: int,
    right: int,
) -> None:
    # Constants of the arrays' own type keep single precision from widening to double.
    zero: Any = out.dtype.type(0)
    one: Any = out.dtype.type(1)
    shared = np.empty(_TILE, out.dtype)
    last = len(weights) - 1
    for start in range(left, right, _TILE):
        width = min(_TILE, right - start)
        for row in range(top, bottom):
            sums = out[row, start:]
            for i in range(width):
                sums[i] = zero
            for i in range(width if gappy else 0):
                shared[i] = zero
            # Four columns a pass, so that the running sums are read and written a quarter as often.
            for a in range(0, last + 1, 4):
                b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
                wa, wb = weights[a], weights[b] if b > a else zero
                wc, wd = weights[c] if c > b else zero, weights[d] if d > c else zero
                xa, xb, xc, xd = rows[a, row], rows[b, row], rows[c, row], rows[d, row]
                ya, yb, yc, yd = others[a, start:], others[b, start:], others[c, start:], others[d, start:]
                if gappy:
                    for i in range(width):
                        ga, gb, gc, gd = xa - ya[i], xb - yb[i], xc - yc[i], xd - yd[i]
                        ka, kb, kc, kd = _known(ga, wa), _known(gb, wb), _known(gc, wc), _known(gd, wd)
                        sums[i] += (_capped(ga, ka) + _capped(gb, kb)) + (_capped(gc, kc) + _capped(gd, kd))
                        shared[i] += (ka + kb) + (kc + kd)
                else:
                    for i in range(width):
                        ga, gb, gc, gd = xa - ya[i], xb - yb[i], xc - yc[i], xd - yd[i]
                        part = (_capped(ga, wa) + _capped(gb, wb)) + (_capped(gc, wc) + _capped(gd, wd))
                        # Rounded weights can add up to a shade over 1.
                        total = sums[i] + part
                        sums[i] = total if total < one else one
            if gappy:
                for i in range(width):
                    # With no column in common this is 0 / 0, which comes out as 1.
                    sums[i] = _capped(sums[i] / shared[i], one)


@kernel
def _capped(gap: float, cap: float) -> float:
    """The size of `gap`, but `cap` if that is less or `gap` is NaN."""
    return abs(gap) if abs(gap) < cap else cap


@kernel
def _known(gap: float, weight: float) -> float:
    return weight if gap == gap else weight - weight
