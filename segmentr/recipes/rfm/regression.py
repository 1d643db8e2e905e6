"""Penalised regressions that always give an answer: they move from prior weights in bounded steps."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from segmentr.core.arrays import Floats

#: From linear predictors and outcomes, each row's slope and curvature of the log-likelihood.
Family: TypeAlias = Callable[[Floats, Floats], tuple[Floats, Floats]]

# Spend's variance grows a little faster than its mean. At 1, a few huge accounts would set the weights.
_TWEEDIE_POWER = 1.2
_MOST_STEPS = 25
_LONGEST_STEP = 2.0
# Newton's steps shrink quadratically, so after one this small the weights are good to four places.
_SETTLED = 1e-2


def expit(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


def logistic(linear: Floats, outcome: Floats) -> tuple[Floats, Floats]:
    chance = expit(linear)
    return outcome - chance, chance * (1 - chance)


def tweedie(linear: Floats, outcome: Floats) -> tuple[Floats, Floats]:
    mean = np.exp(np.clip(linear, -30, 30))
    curvature = mean ** (2 - _TWEEDIE_POWER)
    return curvature * (outcome / mean - 1), curvature


def regress(family: Family, design: Floats, outcome: Floats, prior: Floats, penalty: Floats) -> Floats:
    """The weights that best explain `outcome`, each held towards its `prior` by a positive `penalty`.

    The penalty keeps every step solvable, even for constant signals or when nobody buys again.
    """
    weights = prior.copy()
    for _ in range(_MOST_STEPS):
        slope, curvature = family(design @ weights, outcome)
        step = np.linalg.solve(
            (design.T * curvature) @ design + np.diag(penalty), design.T @ slope - penalty * (weights - prior)
        )
        size = np.abs(step).max()
        weights += step / max(1.0, size / _LONGEST_STEP)
        if size < _SETTLED:
            break
    return weights
