"""The centres of K-Means, K-Prototypes and Gower medoids, frozen as `Prototypes`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixed.encoding import Column, Encoded
from segmentr.core.mixture.prototypes import CategoryTerm, NumberTerm, Prototypes, as_rows


def means_and_modes(table: Encoded, labels: Indices, gamma: float) -> Prototypes:
    """K-Prototypes' centres, at which a mismatch costs `gamma`."""
    return _frozen(table, labels, "squares", lambda shares: gamma * _mismatches(shares))


def means_and_shares(table: Encoded, labels: Indices) -> Prototypes:
    """K-Means' centres, with categories as one-hot vectors."""
    return _frozen(table, labels, "squares", lambda shares: 1 - 2 * shares + (shares**2).sum(axis=0))


def medians_and_modes(table: Encoded, labels: Indices) -> Prototypes:
    """The point of least Gower distance to each cluster. Unlike a medoid, it is nobody's own row."""
    return _frozen(table, labels, "absolute", _mismatches)


def _mismatches(shares: Floats) -> Floats:
    return (np.arange(len(shares))[:, None] != shares.argmax(axis=0)).astype(float)


def _frozen(
    table: Encoded,
    labels: Indices,
    measure: Literal["squares", "absolute"],
    level_costs: Callable[[Floats], Floats],
) -> Prototypes:
    k = int(labels.max()) + 1

    def number(column: Column, cells: Floats) -> NumberTerm:
        average = "mean" if measure == "squares" else "median"
        values = pd.Series(cells)
        centres = values.groupby(labels).agg(average).fillna(values.agg(average)).fillna(0.0)
        span = 1.0 if measure == "squares" else (column.high - column.low) or 1.0
        return NumberTerm(tuple(centres.tolist()), (column.weight / span,) * k, (0.0,) * k)

    def category(column: Column, cells: Floats) -> CategoryTerm:
        known = ~np.isnan(cells)
        pairs = cells[known].astype(np.intp) * k + labels[known]
        counts = np.bincount(pairs, minlength=len(column.categories) * k).reshape(-1, k)
        return CategoryTerm(as_rows(column.weight * level_costs(counts / np.maximum(counts.sum(axis=0), 1))))

    columns = list(zip(table.columns, table.values, strict=True))
    return Prototypes(
        (0.0,) * k,
        tuple(number(*each) for each in columns if each[0].kind != "nominal"),
        tuple(category(*each) for each in columns if each[0].kind == "nominal"),
        measure,
    )
