"""Whether new data still looks like the data that a model was fitted on."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from segmentr.io.receipt import Receipt
from segmentr.messages import Text, msg

#: The population stability index above which credit scoring customarily calls a shift worth a look.
NOTABLE_SHIFT = 0.1
# Two samples of one population give an index of about (bins - 1)(1/n + 1/m). Allowing this many
# times that keeps small batches from raising false alarms.
_CHANCE_ALLOWANCE = 4


class DriftWarning(UserWarning):
    """New data differs from the model's own enough that a refit may be due."""


@dataclass(frozen=True)
class Drift:
    """One way in which the new data differs. `index` is the population stability index, if one applies."""

    subject: str
    finding: Text
    index: float | None = None

    def __str__(self) -> str:
        return str(self.finding)


@dataclass(frozen=True)
class Histogram:
    """How many of the fitted values lay below the first edge, from each edge to the next, and above."""

    edges: tuple[float, ...]
    counts: tuple[int, ...]

    def __post_init__(self) -> None:
        if len(self.counts) != len(self.edges) + 1 or min(self.counts) < 0:
            raise ValueError("a histogram needs one more count than it has edges, and none negative")
        if list(self.edges) != sorted(self.edges):
            raise ValueError("a histogram's edges must rise")

    @classmethod
    def of(cls, values: ArrayLike, edges: Iterable[float]) -> Histogram:
        """Count `values`, none of them missing, between rising `edges`."""
        edges = tuple(float(edge) for edge in edges)
        column = np.asarray(values)
        at_least = [len(column), *(int(np.count_nonzero(column >= edge)) for edge in edges), 0]
        return cls(edges, tuple((-np.diff(at_least)).tolist()))

    def drift(self, subject: str, values: ArrayLike) -> Drift | None:
        """The shift of `values` from the fitted ones, if it is notable."""
        return shift(subject, self.counts, Histogram.of(values, self.edges).counts)


def shift(subject: str, fitted: ArrayLike, new: ArrayLike) -> Drift | None:
    """The change between two sets of counts of the same bins, if it is notable and beyond chance."""
    counts = np.array([fitted, new], dtype=float)
    counts = counts[:, counts.any(axis=0)]
    totals = counts.sum(axis=1)
    if not totals.all():
        return None
    # Half a customer in every bin keeps an empty one from making the index infinite.
    before, after = (counts + 0.5) / (counts + 0.5).sum(axis=1, keepdims=True)
    index = float(((after - before) * np.log(after / before)).sum())
    if index < NOTABLE_SHIFT + _CHANCE_ALLOWANCE * (len(before) - 1) * (1 / totals).sum():
        return None
    finding = msg(
        "The spread of {subject} has changed since the model was fitted: "
        "at least {moved:percent} of customers would have to change band to restore it.",
        subject=subject,
        moved=float(np.abs(after - before).sum() / 2),
    )
    return Drift(subject, finding, index)


def with_findings(
    scored: pd.DataFrame, receipt: Receipt, paths: Sequence[Path], findings: Iterable[Drift | None]
) -> pd.DataFrame:
    """`scored` with `receipt`, `paths` and `drift` in its `attrs`, after one warning if anything drifted."""
    drift = warn_of(findings)
    scored.attrs.update(receipt=receipt.noting(*(each.finding for each in drift)), paths=paths, drift=drift)
    return scored


def warn_of(findings: Iterable[Drift | None]) -> tuple[Drift, ...]:
    """The `findings` that there are, after one warning to the caller of `score` if there are any."""
    drift = tuple(each for each in findings if each is not None)
    if drift:
        listed = " ".join(map(str, drift))
        warnings.warn(f"Drift: {listed} Consider fitting the model again.", DriftWarning, stacklevel=4)
    return drift
