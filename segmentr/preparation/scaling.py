"""Numbers on one scale, where neither a long tail nor a wild value takes over."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from segmentr.core.arrays import Floats

# A column is bent only if its bulk is clearly skewed, and only until it is nearly symmetric.
SKEWED = 0.8
NEARLY_SYMMETRIC = 0.3
# Where the bend may begin, as a share of the bulk's width: from hardly at all to a logarithm.
_BENDS = 0.5 ** np.arange(1, 11)
# Judging the shape needs no more than this many evenly spaced ranks.
_RANKS = 2000


@dataclass(frozen=True)
class Scale:
    """`(clip(shape(x), low, high) - centre) / spread`.

    `shape` is `asinh((x - origin) / bend)`, which is straight near `origin` and a logarithm far from
    it; without a `bend` it is `x`. No step depends on the unit of `x`.
    """

    low: float
    high: float
    centre: float
    spread: float
    origin: float = 0.0
    bend: float | None = None

    def __post_init__(self) -> None:
        if self.spread <= 0 or self.low > self.high or (self.bend is not None and self.bend <= 0):
            raise ValueError("a column's scale is impossible")

    def shape(self, values: Floats) -> Floats:
        return values if self.bend is None else np.arcsinh((values - self.origin) / self.bend)

    def apply(self, values: Floats) -> Floats:
        return (np.clip(self.shape(values), self.low, self.high) - self.centre) / self.spread

    def count_capped(self, values: Floats) -> int:
        shaped = self.shape(values)
        return int(((shaped < self.low) | (shaped > self.high)).sum())


def fit_scale(values: Floats) -> Scale:
    """The scale for a column with at least one value."""
    ranked = np.sort(values[~np.isnan(values)])
    ranked = ranked[np.linspace(0, len(ranked) - 1, min(len(ranked), _RANKS)).round().astype(int)]
    scale = _straightened(ranked)
    shaped = scale.shape(ranked)
    low, high = _fences(shaped)
    capped = np.clip(shaped, low, high)
    return replace(scale, low=low, high=high, centre=float(capped.mean()), spread=float(capped.std()) or 1.0)


def rank_scale(ranks: Floats, n_bands: int) -> Scale:
    """The scale for ordered bands: equal steps, none of them an outlier."""
    ranked = np.sort(ranks[~np.isnan(ranks)])
    return Scale(0.0, n_bands - 1.0, float(ranked.mean()), float(ranked.std()) or 1.0)


def _fences(ranked: Floats) -> tuple[float, float]:
    """As far beyond the middle 80% as that is wide: 3.8 standard deviations of a bell curve."""
    for tail in (0.1, 0.02, 0.0):
        low, high = np.quantile(ranked, [tail, 1 - tail])
        if high > low:
            break
    return float(low - (high - low)), float(high + (high - low))


def _straightened(ranked: Floats) -> Scale:
    scale = Scale(0.0, 0.0, 0.0, 1.0)
    if _skewness(ranked) < SKEWED:
        return scale
    first, median, last = np.quantile(ranked, [0.01, 0.5, 0.95])
    origin = 0.0 if first < 0 <= median and -first < (last - first) / 8 else float(first)
    above = ranked[ranked > origin] - origin
    # A tighter bend would only tear the zeros of a spend column away from its smallest amounts.
    tightest = np.quantile(above, 0.1)
    for bend in _BENDS * np.quantile(above, 0.95):
        scale = replace(scale, origin=origin, bend=float(max(bend, tightest)))
        if _skewness(scale.shape(ranked)) < NEARLY_SYMMETRIC:
            break
    return scale


def _skewness(ranked: Floats) -> float:
    """Of the bulk: a few wild values are capped, and are no reason to bend the rest."""
    bulk = np.clip(ranked, *np.quantile(ranked, [0.03, 0.97]))
    if bulk[0] == bulk[-1]:
        return 0.0
    return float((((bulk - bulk.mean()) / bulk.std()) ** 3).mean())
