"""Finding medoids at any size: by swaps on a small table, from samples refined on all rows on a large one."""

from typing import NamedTuple

import numpy as np

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixed.gower import GowerRows, nearest_of
from segmentr.core.mixed.spaces import Space
from segmentr.core.mixed.starts import TooFewDistinctRows, draw
from segmentr.core.mixed.swaps import SwapSearch
from segmentr.core.mixed.totals import DistanceTotals
from segmentr.core.threads import in_threads, spans

# Swaps need every distance at hand: 144 MB at this many rows.
MOST_SWAP_ROWS = 6_000
# Below this many rows a whole search takes about as long as starting threads.
_THREADED_ROWS = 700
# Rows drawn for each start on a larger table.
_SAMPLE_ROWS = 3_000
# Distances held at once by one task: 4 MB.
_TASK_DISTANCES = 500_000
# Each pattern of missing cells costs the exact medoid one more sweep; past this many a shortlist is quicker.
_MOST_EXACT_PATTERNS = 4
# Members nearest the medoid are scored on a sample. The best few, and the nearest few, then meet all members.
_SHORTLISTED, _FINALISTS = 1_000, 16
# Refinement usually ends within five rounds; later ones gain next to nothing.
_MOST_REFINEMENTS = 20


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
    n_init: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Medoids:
    """The best of `n_init` starts."""
    starts = rng.spawn(n_init)
    if space.n_rows < _THREADED_ROWS:
        n_jobs = 1
    if space.n_rows <= MOST_SWAP_ROWS:
        search = SwapSearch(space, row_weights, rng, n_jobs)
        runs = in_threads(lambda own: search.run(k, own), starts, n_jobs)
        return settle(space, row_weights, min(runs, key=lambda run: run[0])[1], n_jobs)

    def start(rng: np.random.Generator) -> tuple[float, Indices]:
        drawn = np.concatenate(
            [draw(row_weights, _SAMPLE_ROWS, rng), rng.choice(space.n_rows, k, replace=False)]
        )
        sample, times = np.unique(drawn, return_counts=True)
        _, chosen = SwapSearch(space.take(sample), times.astype(np.float64), rng, 1).run(k, rng)
        settled = settle(space, row_weights, sample[chosen], 1)
        return settled.loss, settled.rows

    _, rows = min(in_threads(start, starts, n_jobs), key=lambda run: run[0])
    return _refine(space, row_weights, settle(space, row_weights, rows, n_jobs), rng, n_jobs)


def settle(space: Space, row_weights: Floats, rows: Indices, n_jobs: int | None) -> Medoids:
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

    for _ in range(_MOST_REFINEMENTS):
        rows = np.array(in_threads(most_central, range(len(best.rows)), n_jobs))
        if (rows == best.rows).all():
            break
        moved = settle(space, row_weights, rows, n_jobs)
        if moved.loss >= best.loss:
            break
        best = moved
    return best


def _member_totals(
    members: Space, weights: Floats, to_medoid: Floats, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """Members that may be the most central, and their summed distances to all members."""
    if isinstance(members, GowerRows):
        totals = DistanceTotals(members, n_groups=1)
        if totals.n_patterns <= _MOST_EXACT_PATTERNS:
            everyone = np.arange(members.n_rows)
            return everyone, totals.prepare(n_jobs=1).to_group(everyone, weights)
    shortlist = np.argpartition(to_medoid, min(_SHORTLISTED, members.n_rows) - 1)[:_SHORTLISTED]
    sample = members.take(draw(weights, _SAMPLE_ROWS, rng))
    rankings = members.take(shortlist).distances(sample).sum(axis=1), to_medoid[shortlist]
    finalists = np.unique([shortlist[ranking.argsort()[:_FINALISTS]] for ranking in rankings])
    sums = np.zeros(len(finalists))
    for span in spans(members.n_rows, _TASK_DISTANCES // len(finalists)):
        block = members.take(finalists).distances(members.take(np.arange(*span)))
        sums += np.einsum("fr,r->f", block, weights[slice(*span)])
    return finalists, sums
