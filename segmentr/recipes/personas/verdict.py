"""Whether the segments are natural groups: do they beat a table that has none, and do they come back?"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from segmentr.core.mixture.search import Search
from segmentr.core.mixture.settling import Mixture
from segmentr.core.unimodal import references
from segmentr.core.validation import Labels, bootstrap_jaccard
from segmentr.errors import InputError

Verdict: TypeAlias = Literal["strong", "moderate", "weak", "none"]
Grade: TypeAlias = Literal["stable", "fairly stable", "unstable"]

REFERENCES = 4
RESAMPLES = 10
# Hennig's (2007) thresholds for the mean Jaccard overlap of a cluster.
_VERY_STABLE, _STABLE, _PATTERN = 0.85, 0.75, 0.6
# Structureless tables beat their own references by up to about this much, as no reference is a perfect
# twin, and by `_SMALL_TABLE_ROWS / rows` more when they are short.
_LEAST_EXCESS = 0.05
_SMALL_TABLE_ROWS = 5
_DEVIATIONS = 2
# The least excess, and the least confidence. Two equal bell curves four deviations apart fall between them.
_MODERATE = (0.1, 0.87)
_STRONG = (0.2, 0.95)


class Found(NamedTuple):
    """A method's segments on one table, and the mixture that describes them."""

    labels: Labels
    mixture: Mixture


Method: TypeAlias = Callable[[Search], Found]


@dataclass(frozen=True)
class Evidence:
    """What the verdict rests on, measured on a sample of `rows` customers.

    `separation` is how much better the segments explain a customer than one group does, in log-likelihood
    and net of their overlap. `references` is the same for structureless tables with these correlations,
    put through the same steps. `confidence` is the typical chance that a customer is in the right segment.
    """

    rows: int
    separation: float
    references: tuple[float, ...]
    confidence: float

    @property
    def reference(self) -> float:
        """A structureless table can always be left as one group, so it scores at least 0."""
        return max(float(np.mean(self.references)), 0.0)

    @property
    def needed(self) -> float:
        """The separation that chance does not reach."""
        spread = float(np.std(np.maximum(self.references, 0), ddof=1))
        return self.reference + _LEAST_EXCESS + _SMALL_TABLE_ROWS / self.rows + _DEVIATIONS * spread

    @property
    def beats_chance(self) -> bool:
        return self.separation > self.needed

    def verdict(self, stability: np.ndarray) -> Verdict:
        def reaches(excess: float, confidence: float) -> bool:
            return self.separation - self.reference >= excess and self.confidence >= confidence

        if not self.beats_chance:
            return "none"
        if reaches(*_STRONG) and stability.min() >= _VERY_STABLE:
            return "strong"
        return "moderate" if reaches(*_MODERATE) and stability.mean() >= _STABLE else "weak"


def weigh_evidence(search: Search, mixture: Mixture, method: Method) -> Evidence:
    """Hold `mixture`, which `method` found on the search's table, against structureless tables."""

    def gain(blank: Search) -> float:
        try:
            return blank.gain(method(blank).mixture)
        except InputError:  # The method cannot cut so few distinct rows, so they stay one group.
            return 0.0

    scores = tuple(gain(Search(blank)) for blank in references(search.table, REFERENCES))
    return Evidence(len(search.table), search.gain(mixture), scores, float(np.exp(-mixture.doubt)))


def stability(search: Search, labels: Labels, method: Method, k: int) -> np.ndarray:
    """How much of each of the `k` segments comes back when `method` starts afresh on resampled customers."""
    overlaps = bootstrap_jaccard(
        labels, lambda rows: method(Search(search.table.take(rows))).labels, RESAMPLES
    )
    # A segment too small to be in the sample has shown no stability.
    return np.pad(overlaps, (0, k - len(overlaps)))


def grade(overlap: float) -> Grade:
    return "stable" if overlap >= _STABLE else "fairly stable" if overlap >= _PATTERN else "unstable"
