"""The K-Prototypes cost, and Lloyd's iteration on it.

The cost's square root is a Euclidean distance (between one-hot rows), so a row whose two nearest centres
differ by more than the centres have since moved need not be looked at again (Hamerly 2010).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixed.encoding import Column
from segmentr.core.mixed.starts import TooFewDistinctRows
from segmentr.core.threads import in_threads, kernel, spans

# Rows costed at once: few enough for the processor's nearest cache, enough to fill its vector lanes.
_BLOCK = 256
# Rows per task: a millisecond or more, above the cost of starting a thread.
_TASK_ROWS = 65_536


class Terms(NamedTuple):
    """What each column adds to a cost: `weight * (a - b) ** 2`, or if nominal `weight * (a != b)`.

    In a tally, a column owns the slots from its offset to the next: one per category, or a sum and a weight.
    """

    nominal: NDArray[np.bool_]
    weights: Floats
    offsets: Indices


class Partition(NamedTuple):
    """Centres of shape (k, n_columns), each row's nearest, and the weighted cost of that."""

    centres: Floats
    labels: Indices
    cost: float
    n_iter: int


def cost_terms(columns: tuple[Column, ...], gamma: float) -> Terms:
    nominal = np.array([column.kind != "numeric" for column in columns])
    weights = np.array([column.weight for column in columns]) * np.where(nominal, gamma, 1.0)
    slots = [2 if column.kind == "numeric" else len(column.categories) for column in columns]
    return Terms(nominal, weights, np.cumsum([0, *slots]))


def prototype_costs(values: Floats, terms: Terms, centres: Floats, n_jobs: int | None = 1) -> Floats:
    """Of shape (n_centres, n_rows): each row's cost at each centre, over the cells that both have."""
    out = np.empty((len(centres), values.shape[1]))
    tasks = spans(values.shape[1], _TASK_ROWS)
    in_threads(lambda span: _fill_costs(values, terms, centres, out, *span), tasks, n_jobs)
    return out


def overall_centre(values: Floats, row_weights: Floats, terms: Terms) -> Floats:
    """The means and modes of all rows."""
    n_rows, centres = values.shape[1], np.zeros((1, len(values)))
    tally, sizes = np.zeros((1, terms.offsets[-1])), np.zeros(1, np.int64)
    _move_rows(
        values, row_weights, terms, np.full(n_rows, -1, np.int32), np.zeros(n_rows, np.int32), tally, sizes
    )
    _recentre(tally, terms, 0.0, centres, np.empty(1))
    return centres[0]


def rows_as_centres(values: Floats, rows: Indices, filler: Floats) -> Floats:
    """A centre has no gaps, or every row would be cheap there: missing cells are taken from `filler`."""
    centres = values.T[rows]
    np.copyto(centres, filler, where=np.isnan(centres))
    return np.ascontiguousarray(centres)


def converge(
    values: Floats,
    row_weights: Floats,
    terms: Terms,
    centres: Floats,
    max_iter: int,
    n_jobs: int | None = 1,
    settled: int = 0,
) -> Partition:
    """Move `centres` until at most `settled` rows change cluster, or `max_iter` times. None is left empty."""
    centres, n_rows = centres.copy(), values.shape[1]
    labels, nearest = np.full(n_rows, -1, np.int32), np.zeros(n_rows, np.int32)
    slack, drift, costs = np.zeros(n_rows), np.full(len(centres), np.inf), np.empty(n_rows)
    tally, sizes = np.zeros((len(centres), terms.offsets[-1])), np.zeros(len(centres), np.int64)
    # What is left of a tally after its last row has moved out is rounding error, far below any row's weight.
    residue = row_weights.min() / 2
    tasks = spans(n_rows, _TASK_ROWS)

    def assign() -> None:
        in_threads(
            lambda span: _assign(values, terms, centres, drift, slack, nearest, costs, *span), tasks, n_jobs
        )

    def assign_every_row() -> None:
        drift[:] = np.inf
        assign()

    n_iter = 0
    while True:
        assign()
        moved = _move_rows(values, row_weights, terms, labels, nearest, tally, sizes)
        if not sizes.all():
            # The worst-served row founds the empty cluster. The cost falls each time, so this ends.
            assign_every_row()
            worst = costs.argmax(axis=0, keepdims=True)
            if not costs[worst[0]]:
                raise TooFewDistinctRows
            centres[sizes.argmin()] = rows_as_centres(values, worst, centres[labels[worst]])[0]
        elif moved > settled and n_iter < max_iter:
            _recentre(tally, terms, residue, centres, drift)
            n_iter += 1
        else:
            break
    if n_iter:
        assign_every_row()
    return Partition(centres, nearest, float((costs * row_weights).sum()), n_iter)


@kernel
def _block_costs(values: Floats, start: int, width: int, terms: Terms, centre: Floats, out: Floats) -> None:
    for i in range(width):
        out[i] = 0.0
    for column in range(len(centre)):
        own, weight, cells = centre[column], terms.weights[column], values[column, start:]
        # A missing cell makes each comparison false, and so adds nothing.
        if terms.nominal[column]:
            for i in range(width):
                out[i] += weight if abs(cells[i] - own) > 0 else 0.0
        else:
            for i in range(width):
                term = weight * (cells[i] - own) ** 2
                out[i] += term if term > 0 else 0.0


@kernel
def _fill_costs(values: Floats, terms: Terms, centres: Floats, out: Floats, first: int, stop: int) -> None:
    for start in range(first, stop, _BLOCK):
        for cluster in range(len(centres)):
            _block_costs(
                values, start, min(_BLOCK, stop - start), terms, centres[cluster], out[cluster, start:]
            )


@kernel
def _assign(
    values: Floats,
    terms: Terms,
    centres: Floats,
    drift: Floats,
    slack: Floats,
    nearest: Indices,
    costs: Floats,
    first: int,
    stop: int,
) -> None:
    """Spend each row's slack on its centre's drift; where none is left, renew `nearest`, `costs` and it."""
    due, block = np.empty(_BLOCK, np.int64), np.empty((len(values), _BLOCK))
    cost, best, second = np.empty(_BLOCK), np.empty(_BLOCK), np.empty(_BLOCK)
    winner = np.empty(_BLOCK, np.int64)
    row = first
    while row < stop:
        width = 0
        while row < stop and width < _BLOCK:
            slack[row] -= drift[nearest[row]]
            due[width] = row
            width += not slack[row] > 0
            row += 1
        source, start = values, due[0]
        if width and due[width - 1] - start >= width:
            source, start = block, 0
            for column in range(len(values)):
                for i in range(width):
                    block[column, i] = values[column, np.uint64(due[i])]
        for i in range(width):
            best[i] = second[i] = np.inf
        for cluster in range(len(centres)):
            _block_costs(source, start, width, terms, centres[cluster], cost)
            for i in range(width):
                new, least, runner_up = cost[i], best[i], second[i]
                loser = new if new > least else least
                second[i] = loser if loser < runner_up else runner_up
                best[i] = new if new < least else least
                winner[i] = cluster if new < least else winner[i]
        for i in range(width):
            second[i] = np.sqrt(second[i]) - np.sqrt(best[i])
        for i in range(width):
            nearest[due[i]], costs[due[i]], slack[due[i]] = winner[i], best[i], second[i]


@kernel
def _move_rows(
    values: Floats,
    row_weights: Floats,
    terms: Terms,
    labels: Indices,
    nearest: Indices,
    tally: Floats,
    sizes: Indices,
) -> int:
    """Move each row from cluster `labels` (-1 for none) to `nearest`. Returns how many moved."""
    nominal, offsets, moved = terms.nominal, terms.offsets, 0
    for row in range(len(labels)):
        if labels[row] == nearest[row]:
            continue
        for cluster, sign in ((labels[row], -1), (nearest[row], 1)):
            if cluster < 0:
                continue
            sizes[cluster] += sign
            weight = sign * row_weights[row]
            for column in range(len(values)):
                cell, slot = values[column, row], offsets[column]
                if cell != cell:
                    continue
                if nominal[column]:
                    tally[cluster, slot + int(cell)] += weight
                else:
                    tally[cluster, slot] += weight * cell
                    tally[cluster, slot + 1] += weight
        labels[row] = nearest[row]
        moved += 1
    return moved


@kernel
def _recentre(tally: Floats, terms: Terms, residue: float, centres: Floats, drift: Floats) -> None:
    """Move centres to their means and modes. `drift` gets the most slack that each one's rows can lose."""
    furthest = 0.0
    for cluster in range(len(centres)):
        shift = 0.0
        for column in range(centres.shape[1]):
            slot, old = terms.offsets[column], centres[cluster, column]
            new, most = old, residue
            if terms.nominal[column]:
                for code in range(terms.offsets[column + 1] - slot):
                    if tally[cluster, slot + code] > most:
                        new, most = code, tally[cluster, slot + code]
                shift += terms.weights[column] * (new != old)
            elif tally[cluster, slot + 1] > residue:
                new = tally[cluster, slot] / tally[cluster, slot + 1]
                shift += terms.weights[column] * (new - old) ** 2
            centres[cluster, column] = new
        drift[cluster] = np.sqrt(shift)
        furthest = max(furthest, drift[cluster])
    for cluster in range(len(centres)):
        drift[cluster] += furthest
