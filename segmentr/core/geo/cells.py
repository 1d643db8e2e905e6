"""A grid over the sphere: rows of equal height, each cut into cells that are no wider than they are high.

Rows near a pole have fewer cells, so a cell's size is bounded everywhere and only occupied cells are stored.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from segmentr.core.arrays import Floats, Indices
from segmentr.core.threads import in_threads, kernel, kernel_array, spans

# Doubles cannot tell places closer than this apart (in radians), and cell numbers would overflow.
SMALLEST_SIDE = 1e-17

_POINTS_PER_TASK = 65_536


class Cells(NamedTuple):
    """Occupied cells, south to north and west to east.

    Cell i holds the points ``order[start[i]:start[i + 1]]``; its row has `columns[i]` cells in all.
    """

    order: Indices
    start: Indices
    row: Indices
    column: Indices
    columns: Indices

    def of_points(self) -> Indices:
        """Each point's cell."""
        cell = np.empty_like(self.order)
        cell[self.order] = np.repeat(np.arange(len(self.row)), np.diff(self.start))
        return cell


def into_cells(lat_lon: Floats, side: float, n_jobs: int | None = None) -> Cells:
    """Sort points, given in degrees, into cells of at most `side` radians each way."""
    lat_lon, side = kernel_array(lat_lon, np.float64), max(side, SMALLEST_SIDE)
    row, column = np.empty((2, len(lat_lon)), np.int64)
    in_threads(
        lambda span: _locate(lat_lon, side, *span, row, column), spans(len(row), _POINTS_PER_TASK), n_jobs
    )
    south, west = row.min(), column.min()
    point_bits, row_bits, column_bits = (
        int(largest).bit_length() for largest in (len(row), row.max() - south, column.max() - west)
    )
    if point_bits + row_bits + column_bits > 63:
        order = np.lexsort((column, row))
        row, column = row[order], column[order]
        start = _starts((row[1:] != row[:-1]) | (column[1:] != column[:-1]))
        row, column = row[start[:-1]], column[start[:-1]]
    else:
        # Sorting one integer that holds the cell and the point is several times faster than an argsort.
        _pack(row, column, south, west, column_bits, point_bits)
        row.sort()
        order = np.bitwise_and(row, (1 << point_bits) - 1, out=column)
        row >>= point_bits
        start = _starts(row[1:] != row[:-1])
        key = row[start[:-1]]
        row, column = (key >> column_bits) + south, (key & ((1 << column_bits) - 1)) + west
    return Cells(order, start, row, column, _columns(row, side).astype(np.int64))


def _starts(changes: np.ndarray) -> Indices:
    return np.concatenate([[0], np.flatnonzero(changes) + 1, [len(changes) + 1]])


@kernel
def _columns(row: Indices, side: float) -> Floats:
    # A parallel's radius is sin(angle from the pole), which neither that angle nor 1 falls short of.
    radius = np.minimum(np.minimum((row + 1) * side, np.pi - row * side), 1.0)
    return np.maximum(np.ceil(radius * (2 * np.pi / side)), 1.0)


@kernel
def _locate(lat_lon: Floats, side: float, start: int, stop: int, row: Indices, column: Indices) -> None:
    rows_per_degree = np.pi / 180 / side
    for point in range(start, stop):
        row[point] = int((lat_lon[point, 0] + 90) * rows_per_degree)
        columns = _columns(row[point], side)
        turn = lat_lon[point, 1] * (1 / 360) + 0.5
        column[point] = int((turn - np.floor(turn)) * columns)


@kernel
def _pack(row: Indices, column: Indices, south: int, west: int, column_bits: int, point_bits: int) -> None:
    for point in range(len(row)):
        row[point] = (((row[point] - south) << column_bits | (column[point] - west)) << point_bits) | point
