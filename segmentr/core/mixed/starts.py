"""What the searches for prototypes and for medoids share: drawing rows, and running out of them."""

import numpy as np

from segmentr.core.arrays import Floats, Indices


class TooFewDistinctRows(Exception):
    """Every row already coincides with a centre, and more centres are wanted."""


def draw(chances: Floats, count: int, rng: np.random.Generator) -> Indices:
    """`count` rows, with replacement, in proportion to `chances`. The last row if all are zero."""
    ladder = chances.cumsum()
    return ladder.searchsorted(rng.random(count) * ladder[-1], side="right").clip(max=len(chances) - 1)
