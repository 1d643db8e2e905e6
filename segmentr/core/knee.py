"""The knee of a curve: where k-distances turn from clusters to noise, or a cost stops falling fast."""

import numpy as np
from numpy.typing import ArrayLike


def knee(values: ArrayLike) -> int:
    """The position at which an evenly spaced curve sags furthest below the line between its ends.

    This is the Kneedle rule (Satopää et al., 2011). It suits a curve that is flat and then rises, and one
    that falls and is then flat. A curve that never sags has no knee, and its last position is returned.
    """
    curve = np.asarray(values, dtype=float)
    sag = np.linspace(curve[0], curve[-1], len(curve)) - curve
    sags = sag.max() > 1e-9 * np.ptp(curve)
    return int(sag.argmax()) if sags else len(curve) - 1
