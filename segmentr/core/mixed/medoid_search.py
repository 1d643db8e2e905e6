"""Finding medoids at any size: by swaps on a small table, from samples refined on all rows on a large one."""

from typing import NamedTuple

import numpy as np

from segmentr.core.mixed.encoding import Floats, Indices
from segmentr.core.mixed.gower import GowerRows, nearest_of
from segmentr.core.mixed.silhouette import DistanceTotals
from segmentr.core.mixed.spaces import Space
from segmentr.core.mixed.starts import TooFewDistinctRows, draw
from segmentr.core.mixed.swaps import SwapSearch
from segmentr.core.threads import in_threads, spans

# Swaps need every distance at hand: 144 MB at this many rows.
MOST_SWAP_ROWS = 6_000
# Rows drawn for each start on a larger table.
_SAMPLE_ROWS = 3_000
# Distances held at once by one task: 4 MB.
_TASK_DISTANCES = 500_000
# Each pattern of missing cells costs the exact medoid one more sweep; past this many a shortlist is quicker.
_MOST_EXACT_PATTERNS = 4
# The shortlist: the members nearest the medoid are scored on a sample, and the best of them on every member.
_SHORTLISTED, _FINALISTS = 1_000, 32


class Medoids(NamedTuple):
    """The medoids' positions, each row's nearest and its distance to it, and the weighted sum of those."""

    rows: Indices
    labels: Indices
    distances: Floats
    loss: float


def find_medoids(
    space: Space,
    row_weights: Floats,
    k: int,
    max_iter: int,
    n_init: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Medoids:
    """The best of `n_init` starts."""
    starts = rng.spawn(n_init)
    if space.n_rows <= MOST_SWAP_ROWS:
        search = SwapSearch(space, row_weights, rng, n_jobs)
        runs = in_threads(lambda own: search.run(k, max_iter, own), starts, n_jobs)
        return _settle(space, row_weights, min(runs, key=lambda run: run[0])[1], n_jobs)

    def start(rng: np.random.Generator) -> tuple[float, Indices]:
        drawn = np.concatenate(
            [draw(row_weights, _SAMPLE_ROWS, rng), rng.choice(space.n_rows, k, replace=False)]
        )
        sample, times = np.unique(drawn, return_counts=True)
        _, chosen = SwapSearch(space.take(sample), times, rng, 1).run(k, max_iter, rng)
        settled = _settle(space, row_weights, sample[chosen], 1)
        return settled.loss, settled.rows

    _, rows = min(in_threads(start, starts, n_jobs), key=lambda run: run[0])
    return _refine(space, row_weights, _settle(space, row_weights, rows, n_jobs), max_iter, rng, n_jobs)


def _settle(space: Space, row_weights: Floats, rows: Indices, n_jobs: int | None) -> Medoids:
    """Give every row to its nearest medoid. A medoid that gets none gives way to the worst-served row."""
    labels, distances = np.empty(space.n_rows, np.int32), np.empty(space.n_rows)

    def assign(span: tuple[int, int]) -> None:
        block = space.take(rows).distances(space.take(np.arange(*span)))
        labels[slice(*span)], distances[slice(*span)] = nearest_of(block), block.min(axis=0)

    for _ in range(len(rows)):
        rows = np.sort(rows)
        in_threads(assign, spans(space.n_rows, max(_TASK_DISTANCES // len(rows), 1)), n_jobs)
        sizes = np.bincount(labels, minlength=len(rows))
        if sizes.all():
            return Medoids(rows, labels, distances, float((distances * row_weights).sum()))
        rows[sizes.argmin()] = distances.argmax()
    raise TooFewDistinctRows


def _refine(
    space: Space,
    row_weights: Floats,
    best: Medoids,
    max_iter: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Medoids:
    """Move each medoid to its cluster's most central row, and reassign, while the loss falls."""
    streams = rng.spawn(len(best.rows))

    def most_central(cluster: int) -> int:
        members = np.flatnonzero(best.labels == cluster)
        weights, distances = row_weights[members], best.distances[members]
        candidates, totals = _member_totals(space.take(members), weights, distances, streams[cluster])
        better = totals.min() < (distances * weights).sum()
        return members[candidates[totals.argmin()]] if better else best.rows[cluster]

    for _ in range(max_iter):
        rows = np.array(in_threads(most_central, range(len(best.rows)), n_jobs))
        if (rows == best.rows).all():
            break
        moved = _settle(space, row_weights, rows, n_jobs)
        if moved.loss >= best.loss:
            break
        best = moved
    return best


def _member_totals(
    members: Space, weights: Floats, to_medoid: Floats, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """Members that may be the most central, and their summed distances to all members."""
    if isinstance(members, GowerRows):
        totals = DistanceTotals(members, n_jobs=1)
        if totals.n_patterns <= _MOST_EXACT_PATTERNS:
            return np.arange(members.n_rows), totals.to_groups(np.zeros(members.n_rows, np.int64), weights)[
                :, 0
            ]
    shortlist = np.argpartition(to_medoid, min(_SHORTLISTED, members.n_rows) - 1)[:_SHORTLISTED]
    sample = members.take(draw(weights, _SAMPLE_ROWS, rng))
    finalists = shortlist[members.take(shortlist).distances(sample).sum(axis=1).argsort()[:_FINALISTS]]
    sums = np.zeros(len(finalists))
    for span in spans(members.n_rows, _TASK_DISTANCES // _FINALISTS):
        block = members.take(finalists).distances(members.take(np.arange(*span)))
        sums += np.einsum("fr,r->f", block, weights[slice(*span)])
    return finalists, sums
