"""Cut-offs between scores: bands of about equal size that never part customers with the same value."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from segmentr.errors import InputError

# Scores stay single digits, so that R, F and M can be read as one code, or make deciles.
MOST_BINS = 10


def quantile_edges(values: ArrayLike, bins: int, *, measure: str) -> tuple[float, ...]:
    """The values at which each higher band begins.

    A customer's score follows the share of customers who do strictly worse, so the worst value scores 1
    however common it is. The best always gets the top score. Ties may leave scores between them unused.
    """
    # Least recent first: for recency a higher value is worse.
    sign = -1 if measure == "recency" else 1
    rising = np.sort(sign * np.asarray(values))
    if rising[0] == rising[-1]:
        return ()
    edges = []
    for band in range(1, bins):
        last_below = rising[math.ceil(len(rising) * band / bins) - 1]
        start = np.searchsorted(rising, last_below, "right" if last_below < rising[-1] else "left")
        worse, better = float(rising[start - 1]), float(rising[start])
        if measure == "recency":
            edges.append(-worse)
        else:
            edges.append(roundest(worse, better) if measure == "monetary" else better)
    return tuple(sorted(edges))


def roundest(above: float, up_to: float) -> float:
    """The shortest number in (`above`, `up_to`]: it reads better, and divides the customers alike."""
    for places in range(-math.ceil(math.log10(max(abs(above), abs(up_to)))), 7):
        candidate = round((above + up_to) / 2, places)
        if above < candidate <= up_to:
            return candidate + 0.0
    return up_to


def checked_edges(edges: Iterable[float], option: str) -> tuple[float, ...]:
    """The user's own edges, rising."""
    try:
        rising = tuple(sorted(float(edge) for edge in ([] if isinstance(edges, str) else edges)))
    except (TypeError, ValueError):
        rising = ()
    if not 0 < len(rising) < MOST_BINS or not all(map(math.isfinite, rising)):
        raise InputError(
            f"{option} must be a list of 1 to {MOST_BINS - 1} numbers, such as [30, 60, 90], not {edges!r}."
        )
    if any(low == high for low, high in pairwise(rising)):
        raise InputError(f"{option} must not repeat a number, but is {list(rising)}.")
    return rising
