"""Columns that repeat each other share one vote."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# Two columns whose correlation is below the first are separate evidence; from the second on they are copies.
DISTINCT, COPIES = 0.65, 0.97
# Correlations from fewer rows are mostly chance.
_FEWEST_ROWS = 30


def repetition(frame: pd.DataFrame) -> NDArray[np.float64]:
    """For each two columns of a prepared frame, how far one repeats the other, from 0 to 1.

    It rests on their canonical correlation, which is Pearson's for numbers and is 1 for categories
    that share a value, such as "No internet service".
    """
    blocks = [_whitened(cells) for _, cells in frame.items()]
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    known = frame.notna().to_numpy(dtype=float)
    shared = known.T @ known
    whitened = np.concatenate(blocks, axis=1)
    products = whitened.T @ whitened / np.where(shared < _FEWEST_ROWS, np.inf, shared)[np.ix_(owners, owners)]
    # The Frobenius norm is an upper bound, so only the few pairs above the threshold need the exact one.
    correlations = np.sqrt(np.add.reduceat(np.add.reduceat(products**2, starts), starts, axis=1))
    unrelated = []
    for first, second in np.argwhere(correlations > DISTINCT):
        pair = products[np.ix_(owners == first, owners == second)]
        correlations[first, second] = np.linalg.norm(pair, 2)
        if (
            pair.shape[0] == 1
            and pair.shape[1] > 2
            and not _cut_from(*(frame.iloc[:, at] for at in (first, second)))
        ):
            unrelated.append((first, second))
    for first, second in unrelated:
        correlations[first, second] = correlations[second, first] = 0
    np.fill_diagonal(correlations, 1)
    return np.clip((correlations - DISTINCT) / (COPIES - DISTINCT), 0, 1)


def _cut_from(numbers: pd.Series, categories: pd.Series) -> bool:
    """Whether the categories are bands of the numbers. If not, their agreement is real evidence of groups."""
    both = (numbers.notna() & categories.notna()).to_numpy()
    in_order = categories.cat.codes.to_numpy()[both][np.argsort(numbers.to_numpy()[both], kind="stable")]
    return bool((in_order[1:] == in_order[:-1]).mean() > COPIES)


def _whitened(cells: pd.Series) -> NDArray[np.float64]:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        indicators = cells.cat.codes.to_numpy()[:, None] == np.arange(len(cells.cat.categories))
        shares = indicators.sum(axis=0) / max(indicators.sum(), 1)
        centred = indicators - indicators.any(axis=1, keepdims=True) * shares
        return centred / np.sqrt(np.where(shares > 0, shares, 1))
    return ((cells - cells.mean()) / (cells.std(ddof=0) or 1)).fillna(0).to_numpy()[:, None]
