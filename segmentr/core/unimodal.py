"""Tables like a given one in all but its groups: the reference for "no structure".

Shuffling each column will not do. It breaks the correlations, so one long cloud looks clustered beside
it, and it keeps each column's peaks, so blobs on a grid do not. Here a Gaussian copula keeps the
correlations, and each numeric column takes the nearest shape that has a single peak.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import ndtri

from segmentr.core.arrays import Floats
from segmentr.core.mixed.encoding import Encoded
from segmentr.core.mixture.design import tie_rate

# Counts and ratings are steps by nature: smoothing them would make the real column look clustered.
_STEPPED = 0.05
_PEAKS_TRIED = np.linspace(0, 1, 11)
_CALIBRATION_ROWS = 4000
_CALIBRATION_STEPS = 5


def single_peaked(ranked: Floats) -> Floats:
    """Sorted values, moved as little as need be for their density to rise and then fall (Grenander, 1956)."""
    gaps = np.diff(ranked)

    def peaking_at(share: float) -> Floats:
        rise, fall = np.split(gaps, [round(share * len(gaps))])
        sides = [
            isotonic_regression(side, increasing=up).x
            for side, up in ((rise, False), (fall, True))
            if len(side)
        ]
        return ranked[0] + np.concatenate([[0], *sides]).cumsum()

    return min(map(peaking_at, _PEAKS_TRIED), key=lambda values: float(np.abs(values - ranked).sum()))


def references(table: Encoded, count: int, seed: int = 0) -> Iterator[Encoded]:
    """`count` tables with the size, correlations, category shares and missing cells of `table`."""
    rng = np.random.default_rng(seed)
    scores = _normal_scores(table)
    known = ~np.isnan(table.values)
    # Each column's cells from its lowest score to its highest.
    ladders = [
        cells[has][np.argsort(score[has])]
        for cells, score, has in zip(table.values, scores, known, strict=True)
    ]
    for at, column in enumerate(table.columns):
        if column.kind == "numeric" and len(ladders[at]) > 1 and tie_rate(ladders[at]) < _STEPPED:
            ladders[at] = single_peaked(ladders[at])
    root = _latent_root(scores, known, rng)
    for _ in range(count):
        latent = root @ rng.normal(size=known.shape)
        values = np.full(known.shape, np.nan)
        for cells, ladder, draws, has in zip(values, ladders, latent, known, strict=True):
            cells[np.flatnonzero(has)[np.argsort(draws[has])]] = ladder
        yield Encoded(table.columns, values)


def _normal_scores(table: Encoded) -> Floats:
    """Each cell as a standardised bell-curve score of its rank, and 0 if it is missing.

    Categories have no rank, so they are put in the order in which the other columns best tell them apart.
    """
    scores = np.array([_rank_scores(cells) for cells in table.values])
    nominal = [at for at, column in enumerate(table.columns) if len(column.categories) > 2]
    for at in nominal * 2 if len(scores) > 1 else ():
        has = ~np.isnan(table.values[at])
        _, codes, counts = np.unique(table.values[at, has], return_inverse=True, return_counts=True)
        if len(counts) > 2:
            sums = np.eye(len(counts))[codes].T @ np.delete(scores, at, axis=0)[:, has].T
            roots = np.sqrt(counts)
            places = np.linalg.svd(sums / roots[:, None], full_matrices=False).U[:, 0] / roots
            scores[at, has] = _rank_scores(np.argsort(np.argsort(places))[codes].astype(float))
    return scores


def _rank_scores(cells: Floats) -> Floats:
    has = ~np.isnan(cells)
    _, codes, counts = np.unique(cells[has], return_inverse=True, return_counts=True)
    scores = np.zeros(len(cells))
    if len(counts) > 1:
        middles = ndtri((counts.cumsum() - counts / 2) / counts.sum())[codes]
        scores[has] = (middles - middles.mean()) / middles.std()
    return scores


def _latent_root(scores: Floats, known: np.ndarray, rng: np.random.Generator) -> Floats:
    """A square root of the correlations that give the observed ones once values are tied as in the table."""
    present = known.astype(float)
    target = scores @ scores.T / np.maximum(present @ present.T, 1)
    np.fill_diagonal(target, 1)
    rungs = (np.arange(_CALIBRATION_ROWS) + 0.5) / _CALIBRATION_ROWS
    ladders = np.array(
        [
            np.quantile(row[has], rungs) if has.any() else 0 * rungs
            for row, has in zip(scores, known, strict=True)
        ]
    )
    raw = rng.normal(size=ladders.shape)
    # Whitened, the draws add no chance correlations of their own.
    draws = np.linalg.solve(np.linalg.cholesky(np.atleast_2d(np.cov(raw))), raw)
    latent, tied = target.copy(), np.empty_like(ladders)
    for _ in range(_CALIBRATION_STEPS):
        np.put_along_axis(tied, np.argsort(_root(latent) @ draws, axis=1), ladders, axis=1)
        latent = np.clip(latent + 1.2 * (target - tied @ tied.T / _CALIBRATION_ROWS), -1, 1)
        np.fill_diagonal(latent, 1)
    return _root(latent)


def _root(correlations: Floats) -> Floats:
    strengths, directions = np.linalg.eigh(correlations)
    root = directions * np.sqrt(np.maximum(strengths, 0))
    return root / np.linalg.norm(root, axis=1, keepdims=True)
