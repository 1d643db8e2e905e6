"""The swap search for medoids: FasterPAM (Schubert and Rousseeuw 2021), a tile of candidates at a time.

Trying a tile's candidates side by side lets the processor's vector lanes take one each.
"""

import numpy as np

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixed.gower import GowerRows
from segmentr.core.mixed.spaces import Space
from segmentr.core.threads import in_threads, kernel

# Candidates tried side by side. The best swap among them is made before the next tile is read.
TILE = 128


class SwapSearch:
    """The distances between all rows of a small table, laid out for any number of searches."""

    def __init__(
        self, space: Space, row_weights: Floats, rng: np.random.Generator, n_jobs: int | None
    ) -> None:
        n_tiles = -(-space.n_rows // TILE)
        # Shuffled, so that each tile samples the whole table. The last is filled up from the first.
        self._candidates = np.resize(rng.permutation(space.n_rows), (n_tiles, TILE))
        self._tiles = np.empty((n_tiles, space.n_rows, TILE), np.float32)
        self._weights = (row_weights / row_weights.max()).astype(np.float32)
        quick = space.astype(np.float32) if isinstance(space, GowerRows) else space

        def fill(tile: int) -> None:
            rows, out = self._candidates[tile], self._tiles[tile]
            if isinstance(quick, GowerRows):  # Symmetric, so it can be written in place.
                quick.distances(quick.take(rows), out=out)
            else:
                out[:] = quick.take(rows).distances(quick).T

        in_threads(fill, range(n_tiles), n_jobs)

    def run(self, k: int, rng: np.random.Generator) -> tuple[float, Indices]:
        """From `k` random rows, swap until no swap helps. Returns a relative loss and the medoids."""
        medoids = rng.choice(len(self._weights), k, replace=False)
        near = np.ascontiguousarray(self._tiles[medoids // TILE, :, medoids % TILE])
        loss = _swap(self._tiles, self._weights, medoids, near)
        return loss, self._candidates.flat[medoids]


@kernel
def _rank(near: Floats, weights: Floats, nearest: Indices, first: Floats, second: Floats) -> float:
    """Each row's nearest medoid and its distances to the nearest two. Returns the loss."""
    for row in range(len(weights)):
        first[row] = second[row] = np.inf
    for medoid in range(len(near)):
        for row in range(len(weights)):
            new, least, runner_up = near[medoid, row], first[row], second[row]
            loser = new if new > least else least
            second[row] = loser if loser < runner_up else runner_up
            first[row] = new if new < least else least
            nearest[row] = medoid if new < least else nearest[row]
    loss = 0.0
    for row in range(len(weights)):
        loss += np.float64(weights[row]) * first[row]
    return loss


@kernel
def _swap(tiles: Floats, weights: Floats, medoids: Indices, near: Floats) -> float:
    n_tiles, n_rows, width = tiles.shape
    nearest = np.zeros(n_rows, np.int32)
    first, second = np.empty(n_rows, np.float32), np.empty(n_rows, np.float32)
    loss = _rank(near, weights, nearest, first, second)
    tile, idle = -1, 0
    while idle < n_tiles:
        tile, idle = (tile + 1) % n_tiles, idle + 1
        # What the rows that prefer a candidate gain, and what a medoid's other rows lose if it goes.
        gained, lost = np.zeros(width, np.float32), np.zeros((len(medoids), width), np.float32)
        for row in range(n_rows):
            own, least, runner_up, weight = np.uint32(nearest[row]), first[row], second[row], weights[row]
            for i in range(width):
                new = tiles[tile, row, i]
                above = new if new > least else least
                gained[i] += weight * (above - new)
                lost[own, i] += weight * ((above if above < runner_up else runner_up) - least)
        best, leaving, joining = 0.0, -1, -1
        for medoid in range(len(medoids)):
            for i in range(width):
                if gained[i] - lost[medoid, i] > best:
                    best, leaving, joining = gained[i] - lost[medoid, i], medoid, i
        if leaving < 0:
            continue
        # Single precision can promise a gain that is not there: the swap stands only if the loss falls.
        for candidate in (tile * width + joining, medoids[leaving]):
            for row in range(n_rows):
                near[leaving, row] = tiles[candidate // width, row, candidate % width]
            new_loss = _rank(near, weights, nearest, first, second)
            if new_loss < loss:
                loss, medoids[leaving], idle = new_loss, candidate, 0
                break
    return loss
