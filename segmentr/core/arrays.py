"""The kinds of array that the algorithms pass around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def sums_by(group: Indices, values: Floats, n_groups: int = 0) -> Floats:
    """The sum of `values` in each group 0, 1, ... Unlike `np.bincount`'s, it is of floats even when empty."""
    return np.bincount(group, values, n_groups).astype(float, copy=False)
