"""Seeded samples of rows, for work that is too slow on all of them."""

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

Seed = int | np.random.RandomState | None


def sample_rows(n_rows: int, most: int, random_state: Seed = 0) -> NDArray[np.intp]:
    """Positions of at most `most` rows, in rising order: every row if there are no more than that."""
    if n_rows <= most:
        return np.arange(n_rows)
    seed = check_random_state(random_state).randint(2**31 - 1)
    return np.sort(np.random.default_rng(seed).choice(n_rows, most, replace=False))
