"""Exact DBSCAN on the sphere, without neighbour lists (after Gan and Tao, 2015).

Any two points of one cell are within eps of each other. So a heavy enough cell is all core, the core points
of a cell share a cluster, and clusters are the connected groups of cells.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from segmentr.core.arrays import Floats, Indices, Mask
from segmentr.core.geo.cells import SMALLEST_SIDE, Cells, into_cells
from segmentr.core.geo.sphere import EARTH_RADIUS_KM, chord
from segmentr.core.threads import in_threads, kernel, kernel_array

# Weights such as three thirds must reach 1.
_ROUNDING = 1e-9
# eps spans two rows either way, and the five rows around a pole have the most cells within reach.
_MOST_NEIGHBOURS = 256
# Below this many pairs, trying them all is quicker than splitting the two sets further.
_FEW_PAIRS = 512
# Neighbours counted between looks at whether there are enough.
_BLOCK = 128
_POINTS_PER_TASK = 32_768


class _Grid(NamedTuple):
    """Points in cell order. Cell i holds ``start[i]:start[i + 1]``, inside the box `low[i]` to `high[i]`."""

    xyz: Floats
    weight: Indices
    start: Indices
    low: Floats
    high: Floats
    total: Indices


class _Rows(NamedTuple):
    """Occupied rows. Row i holds the cells ``start[i]:start[i + 1]``; eps spans `reach[i]` of a turn."""

    start: Indices
    number: Indices
    columns: Indices
    reach: Floats
    of_cell: Indices
    column_of_cell: Indices


def dbscan(
    lat_lon: Floats, weight: Floats | None, eps_km: float, min_samples: float, n_jobs: int | None = None
) -> tuple[Indices, Mask]:
    """Each point's cluster (-1 for noise; numbered from the south) and whether it is a core point."""
    lat_lon = kernel_array(lat_lon, np.float64)
    eps = min(max(eps_km / EARTH_RADIUS_KM, 2 * SMALLEST_SIDE), np.pi)
    # Just under the side of a square whose diagonal is eps.
    side = eps * 0.7071
    cells = into_cells(lat_lon, side, n_jobs)
    n_points, n_cells = len(lat_lon), len(cells.row)
    edges = np.unique(np.append(cells.start.searchsorted(np.arange(0, n_points, _POINTS_PER_TASK)), n_cells))

    def on_cells(work: Callable[..., None], *arguments: Any) -> None:
        in_threads(lambda i: work(edges[i], edges[i + 1], *arguments), range(len(edges) - 1), n_jobs)

    units, needed = _whole_units(None if weight is None else weight[cells.order], n_points, min_samples)
    low, high = np.empty((2, n_cells, 3))
    grid = _Grid(np.empty((n_points, 3)), units, cells.start, low, high, np.empty(n_cells, np.int64))
    rows, limit = _rows(cells, side, eps), chord(eps_km) ** 2
    on_cells(_fill, grid, lat_lon, cells.order)

    core, has_core = np.zeros(n_points, np.bool_), np.zeros(n_cells, np.bool_)
    on_cells(_find_cores, grid, rows, limit, needed, core, has_core)

    # Each task joins cells of its own span only, so threads never share a tree. Seams are closed afterwards.
    parent = np.arange(n_cells)
    on_cells(_join, False, grid, rows, limit, core, has_core, parent)
    for first, stop in pairwise(edges[1:]):
        _join(first, stop, True, grid, rows, limit, core, has_core, parent)

    labels, is_core = np.empty(n_points, np.int64), np.empty(n_points, np.bool_)
    on_cells(_label, grid, rows, limit, core, _number(parent, has_core), cells.order, labels, is_core)
    return labels, is_core


def _whole_units(weight: Floats | None, n_points: int, min_samples: float) -> tuple[Indices, int]:
    """The weights and `min_samples` as integers, whose sums do not depend on the order of adding."""
    if weight is None:
        return np.ones(n_points, np.int64), int(np.ceil(min(min_samples, n_points + 1)))
    units = 2**62 // (n_points + 1)
    shares = np.minimum(weight / min_samples, 1)
    return np.ceil(shares * units).astype(np.int64), int(units * (1 - _ROUNDING))


def _rows(cells: Cells, side: float, eps: float) -> _Rows:
    is_first = np.diff(cells.row, prepend=-1) != 0
    first = np.flatnonzero(is_first)
    number = cells.row[first]
    from_pole = np.minimum(number * side, np.pi - (number + 1) * side)
    clear = from_pole > eps
    reach = np.full(len(first), 0.5)
    reach[clear] = np.arcsin(np.sin(eps) / np.sin(from_pole[clear])) * (1 + _ROUNDING) / (2 * np.pi)
    start = np.append(first, len(is_first))
    return _Rows(start, number, cells.columns[first], reach, np.cumsum(is_first) - 1, cells.column)


@kernel
def _fill(first: int, stop: int, grid: _Grid, lat_lon: Floats, order: Indices) -> None:
    xyz = grid.xyz
    # Gathering apart from the trigonometry lets the cache misses overlap.
    for point in range(grid.start[first], grid.start[stop]):
        xyz[point, 0], xyz[point, 1] = lat_lon[order[point], 0], lat_lon[order[point], 1]
    for cell in range(first, stop):
        x0 = y0 = z0 = np.inf
        x1 = y1 = z1 = -np.inf
        total = 0
        for point in range(grid.start[cell], grid.start[cell + 1]):
            lat, lon = xyz[point, 0] * (np.pi / 180), xyz[point, 1] * (np.pi / 180)
            across = np.cos(lat)
            x, y, z = across * np.cos(lon), across * np.sin(lon), np.sin(lat)
            xyz[point, 0], xyz[point, 1], xyz[point, 2] = x, y, z
            x0, y0, z0, x1, y1, z1 = min(x0, x), min(y0, y), min(z0, z), max(x1, x), max(y1, y), max(z1, z)
            total += grid.weight[point]
        grid.low[cell, 0], grid.low[cell, 1], grid.low[cell, 2] = x0, y0, z0
        grid.high[cell, 0], grid.high[cell, 1], grid.high[cell, 2] = x1, y1, z1
        grid.total[cell] = total


@kernel
def _neighbours(rows: _Rows, cell: int, cursor: Indices, found: Indices) -> int:
    """Put the other cells that may hold a point within eps of `cell` in `found`, and count them.

    Cells are asked for in order, so `cursor` keeps the place in each of the five rows between calls.
    """
    start, number, row_columns, reach, of_cell, column = rows
    own = of_cell[cell]
    west = column[cell] / row_columns[own] - reach[own]
    east = (column[cell] + 1) / row_columns[own] + reach[own]
    count = 0
    for row in range(max(own - 2, 0), min(own + 3, len(number))):
        if abs(number[row] - number[own]) > 2:
            continue
        columns, first, stop = row_columns[row], start[row], start[row + 1]
        leftmost = int(np.floor(west * columns))
        width = int(np.floor(east * columns)) - leftmost
        if leftmost < 0:
            leftmost += columns
        other = cursor[row - own + 2]
        if other < first or other > stop or column[other - 1] >= leftmost:
            other = first
        while other < stop and column[other] < leftmost:
            other += 1
        cursor[row - own + 2] = other
        for _ in range(stop - first):
            if other == stop:  # Round the back of the Earth.
                other, leftmost = first, leftmost - columns
            if column[other] - leftmost > width:
                break
            found[count] = other
            count += other != cell
            other += 1
    return count


@kernel
def _apart(xyz: Floats, a: int, b: int) -> float:
    return (xyz[a, 0] - xyz[b, 0]) ** 2 + (xyz[a, 1] - xyz[b, 1]) ** 2 + (xyz[a, 2] - xyz[b, 2]) ** 2


@kernel
def _box_gap(low: Floats, high: Floats, a: int, other_low: Floats, other_high: Floats, b: int) -> float:
    """The squared distance between two boxes. A point is a box with equal corners."""
    x = max(low[a, 0] - other_high[b, 0], other_low[b, 0] - high[a, 0], 0.0)
    y = max(low[a, 1] - other_high[b, 1], other_low[b, 1] - high[a, 1], 0.0)
    z = max(low[a, 2] - other_high[b, 2], other_low[b, 2] - high[a, 2], 0.0)
    return x**2 + y**2 + z**2


@kernel
def _find_cores(
    first: int, stop: int, grid: _Grid, rows: _Rows, limit: float, needed: int, core: Mask, has_core: Mask
) -> None:
    xyz, weight, start, low, high, total = grid
    near, cursor = np.zeros(_MOST_NEIGHBOURS, np.int64), np.zeros(5, np.int64)
    # The points around a cell, laid out for vector instructions. Memory is taken only as it is written.
    around, mass = np.empty((3, len(core))), np.empty(len(core), np.int64)
    for cell in range(first, stop):
        lacking, count = needed - total[cell], 0
        if lacking > 0:
            n_near, available = _neighbours(rows, cell, cursor, near), 0
            for i in range(n_near):
                available += total[near[i]]
            if available < lacking:
                continue
            for i in range(n_near):
                if _box_gap(low, high, cell, low, high, near[i]) <= limit:
                    for other in range(start[near[i]], start[near[i] + 1]):
                        around[0, count], around[1, count] = xyz[other, 0], xyz[other, 1]
                        around[2, count], mass[count] = xyz[other, 2], weight[other]
                        count += 1
        for point in range(start[cell], start[cell + 1]):
            x, y, z = xyz[point, 0], xyz[point, 1], xyz[point, 2]
            reached = seen = 0
            while reached < lacking and seen < count:
                # Unsigned positions need no test for counting from the end, which would stop vectorising.
                for j in range(np.uint64(seen), np.uint64(min(seen + _BLOCK, count))):
                    gap = (x - around[0, j]) ** 2 + (y - around[1, j]) ** 2 + (z - around[2, j]) ** 2
                    reached += mass[j] * (gap <= limit)
                seen += _BLOCK
            if reached >= lacking:
                core[point] = has_core[cell] = True


@kernel
def _root(parent: Indices, cell: int) -> int:
    while parent[cell] != cell:
        parent[cell] = parent[parent[cell]]
        cell = parent[cell]
    return cell


@kernel
def _join(
    first: int,
    stop: int,
    at_seam: bool,
    grid: _Grid,
    rows: _Rows,
    limit: float,
    core: Mask,
    has_core: Mask,
    parent: Indices,
) -> None:
    """Unite each cell with earlier ones that it touches: those before `first` at a seam, else the rest."""
    xyz, _, start, low, high, _ = grid
    near, cursor = np.zeros(_MOST_NEIGHBOURS, np.int64), np.zeros(5, np.int64)
    facing = np.empty(len(core), np.int64)
    for cell in range(first, stop):
        if at_seam and rows.of_cell[cell] > rows.of_cell[first] + 2:
            break
        if not has_core[cell]:
            continue
        # Backwards, the closest rows come first, and they usually make the harder pairs needless.
        for i in range(_neighbours(rows, cell, cursor, near) - 1, -1, -1):
            other = near[i]
            if other > cell or (other < first) != at_seam or not has_core[other]:
                continue
            ours, theirs = _root(parent, cell), _root(parent, other)
            if ours == theirs or _box_gap(low, high, cell, low, high, other) > limit:
                continue
            a, b = start[cell + 1] - 1, start[other + 1] - 1
            touching = core[a] and core[b] and _apart(xyz, a, b) <= limit
            if not touching:
                middle = count = 0
                for this, that in ((cell, other), (other, cell)):
                    middle = count
                    for point in range(start[this], start[this + 1]):
                        if core[point] and _box_gap(xyz, xyz, point, low, high, that) <= limit:
                            facing[count] = point
                            count += 1
                touching = _touch(xyz, facing[:middle], facing[middle:count], limit)
            if touching:
                parent[max(ours, theirs)] = min(ours, theirs)


@kernel
def _touch(xyz: Floats, few: Indices, many: Indices, limit: float) -> bool:
    """Whether the two sets come within eps. Halving them keeps a near miss from being quadratic."""
    if len(few) > len(many):
        few, many = many, few
    if len(few) <= 1 or len(few) * len(many) <= _FEW_PAIRS:
        for a in few:
            for b in many:
                if _apart(xyz, a, b) <= limit:
                    return True
        return False
    if _apart(xyz, few[0], many[0]) <= limit:
        return True
    low, high, widest = np.empty((1, 3)), np.empty((1, 3)), 0
    for axis in range(3):
        low[0, axis] = high[0, axis] = xyz[many[0], axis]
        for b in many:
            low[0, axis], high[0, axis] = min(low[0, axis], xyz[b, axis]), max(high[0, axis], xyz[b, axis])
        if high[0, axis] - low[0, axis] > high[0, widest] - low[0, widest]:
            widest = axis
    near = below = 0
    for i in range(len(few)):
        if _box_gap(xyz, xyz, few[i], low, high, 0) <= limit:
            few[near], few[i] = few[i], few[near]
            near += 1
    if near == 0 or low[0, widest] == high[0, widest]:
        return near > 0
    half = (low[0, widest] + high[0, widest]) / 2
    for i in range(len(many)):
        if xyz[many[i], widest] < half or xyz[many[i], widest] == low[0, widest]:
            many[below], many[i] = many[i], many[below]
            below += 1
    return _touch(xyz, few[:near], many[:below], limit) or _touch(xyz, few[:near], many[below:], limit)


def _number(parent: Indices, has_core: Mask) -> Indices:
    """Each cell's cluster, or -1. A root is its cluster's first cell, whatever the order of the joins."""
    while not np.array_equal(grandparent := parent[parent], parent):
        parent = grandparent
    roots_so_far = np.cumsum(has_core & (parent == np.arange(len(parent))))
    return np.where(has_core, roots_so_far[parent] - 1, -1)


@kernel
def _label(
    first: int,
    stop: int,
    grid: _Grid,
    rows: _Rows,
    limit: float,
    core: Mask,
    cluster: Indices,
    order: Indices,
    labels: Indices,
    is_core: Mask,
) -> None:
    """A border point takes its nearest core point's cluster; of two equally near, the lower number."""
    xyz, _, start, low, high, _ = grid
    near, cursor = np.zeros(_MOST_NEIGHBOURS, np.int64), np.zeros(5, np.int64)
    for cell in range(first, stop):
        count, contested = -1, False
        for point in range(start[cell], start[cell + 1]):
            label = cluster[cell]
            if not core[point] and count < 0:
                count = 0
                for i in range(_neighbours(rows, cell, cursor, near)):
                    if cluster[near[i]] >= 0:
                        contested |= cluster[near[i]] != label
                        near[count] = near[i]
                        count += 1
                near[count] = cell
                count += label >= 0
            if not core[point] and contested:
                closest, label = limit, -1
                for i in range(count):
                    rival = cluster[near[i]]
                    if _box_gap(xyz, xyz, point, low, high, near[i]) > closest:
                        continue
                    for other in range(start[near[i]], start[near[i] + 1]):
                        gap = _apart(xyz, point, other) if core[other] else np.nan
                        if gap < closest or (gap == closest and (label < 0 or rival < label)):
                            closest, label = gap, rival
            labels[order[point]], is_core[order[point]] = label, core[point]
