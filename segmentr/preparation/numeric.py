"""Textbook preparation, for analysts who choose the steps: scaling, missing cells, one-hot, PCA."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.core.arrays import Floats
from segmentr.core.distances import distance_name, plain_name
from segmentr.core.mixed.encoding import Encoded, encode
from segmentr.core.vectors import to_vectors
from segmentr.errors import InputError, unknown_name
from segmentr.io.columns import LONGITUDE
from segmentr.io.receipt import Choice
from segmentr.messages import Text, msg
from segmentr.preparation.customers import Customers
from segmentr.preparation.scaling import Scale
from segmentr.preparation.space import Axis, Prepared, Space, prepare

# Bounds that cap nothing and, unlike infinity, can be written in JSON and SQL.
_UNCAPPED = 1e300


def _robust(values: Floats) -> tuple[float, float]:
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
    # Where over half the values are equal the quartiles meet, and raw units would swamp the other columns.
    return middle, (high - low) or values.std()


#: Each scaling's words, and the centre and spread that it takes from a column's known values.
SCALES: dict[str, tuple[Text, Callable[[Floats], tuple[float, float]]]] = {
    "zscore": (msg("Z-scores"), lambda values: (values.mean(), values.std())),
    "minmax": (msg("Scaled from 0 to 1"), lambda values: (values.min(), float(np.ptp(values)))),
    "robust": (msg("Scaled by their median and quartiles"), _robust),
    "none": (msg("Left in their own units"), lambda values: (0.0, 1.0)),
}
MISSING = ("keep", "fill", "drop")


def prepare_scaled(
    customers: Customers,
    feature_weights: Mapping[str, float] | None = None,
    scale: str = "auto",
    distance: str | None = None,
) -> Prepared:
    """`prepare`, or under a named `scale` the textbook's: nothing bent, capped or weighted unasked.

    The haversine distance needs raw degrees, and Mahalanobis does its own weighing, so they imply a scale.
    """
    name, measure = plain_name(scale), distance_name(distance)
    if name not in ("auto", *SCALES):
        raise unknown_name("scale", scale, ["auto", *SCALES])
    if measure == "haversine" and name not in ("auto", "none"):
        raise InputError(
            f"The haversine distance needs degrees as they are, so scale={scale!r} cannot apply."
        )
    if name == "auto":
        name = {"haversine": "none", "mahalanobis": "zscore"}.get(measure or "", name)
    prepared = prepare(customers, feature_weights)
    if name == "auto":
        return prepared
    weighted = {plain_name(column) for column in feature_weights or {}}
    axes = [
        replace(
            _rescaled(axis, customers.frame[axis.feature.name], name),
            weight=axis.weight if plain_name(axis.feature.name) in weighted else 1.0,
        )
        for axis in prepared.space.axes
    ]
    if measure == "haversine":
        order = list(customers.defining)
        axes.sort(key=lambda axis: (_is_longitude(axis.feature.name), order.index(axis.feature.name)))
    space = Space(tuple(axes))
    choices = [Choice(msg("Numbers"), SCALES[name][0], msg("As the options require."), "scale")]
    # The user's own weights are always the last of the default's choices.
    choices += prepared.choices[-1:] if weighted else ()
    return replace(prepared, space=space, frame=space.apply(customers.frame), choices=tuple(choices))


def _rescaled(axis: Axis, natural: pd.Series, name: str) -> Axis:
    if axis.scale is None:
        return axis
    plain = replace(axis, scale=Scale(-_UNCAPPED, _UNCAPPED, 0.0, 1.0))
    values = np.asarray(plain.apply(natural))
    centre, spread = SCALES[name][1](np.sort(values[~np.isnan(values)]))
    return replace(axis, scale=Scale(-_UNCAPPED, _UNCAPPED, float(centre), float(spread) or 1.0))


def _is_longitude(column: str) -> bool:
    return any(re.fullmatch(tier, plain_name(column)) for tier in LONGITUDE.tiers)


@dataclass(frozen=True, eq=False)
class Reshaped:
    """What is clustered: `table` holds the prepared frame's `rows`, in that order, with its weights."""

    table: Encoded
    rows: NDArray[np.intp]
    choices: tuple[Choice, ...]


def reshape(
    prepared: Prepared, missing: str = "keep", one_hot: bool = False, pca: float | None = None
) -> Reshaped:
    """Deal with missing cells; then, if asked, turn categories into 0 and 1, and all into components."""
    if missing not in MISSING:
        raise unknown_name("way with missing cells", missing, MISSING)
    rows, choices = prepared.order, []
    gaps = prepared.frame.isna()
    if missing == "drop":
        rows = rows[~gaps.any(axis=1).to_numpy()[rows]]
        if len(rows) < 2:
            raise InputError(
                f"missing='drop' leaves {len(rows)} of {len(gaps):,} rows; column {gaps.sum().idxmax()!r} "
                "has the most gaps. Leave that column out, or use missing='keep' or 'fill'."
            )
    frame = prepared.rows(rows)
    if missing == "fill" and gaps.any(axis=None):
        frame = frame.fillna({name: _typical(cells) for name, cells in frame.items() if cells.notna().any()})
        choices.append(
            Choice(msg("Missing cells"), msg("Filled with the median or commonest value"), option="missing")
        )
    table = encode(frame, feature_weights=prepared.space.weights)
    if pca is not None:
        components, choice = _components(to_vectors(table), pca)
        table = encode(components)
        choices.append(choice)
    elif one_hot:
        table = encode(to_vectors(table))
        choices.append(Choice(msg("Categories"), msg("Turned into columns of 0 and 1"), option="one_hot"))
    return Reshaped(table, rows, tuple(choices))


def _typical(cells: pd.Series) -> object:
    return cells.median() if cells.dtype.kind == "f" else cells.mode().iloc[0]


def _components(vectors: Floats, pca: float) -> tuple[Floats, Choice]:
    from sklearn.decomposition import PCA

    most = min(vectors.shape)
    is_count = isinstance(pca, Real) and not isinstance(pca, bool) and 1 <= pca <= most and pca % 1 == 0
    if not (is_count or (isinstance(pca, Real) and not isinstance(pca, Integral) and 0 < pca < 1)):
        raise InputError(
            f"pca must be a number of components from 1 to {most}, or a share of the variation to keep, "
            f"such as 0.9; not {pca!r}."
        )
    axes = PCA(int(pca) if is_count else pca, svd_solver="covariance_eigh")
    components = axes.fit_transform(vectors)
    decision = msg(
        "Principal components: the first {n:count}, with {share:percent} of the variation",
        n=axes.n_components_,
        share=float(axes.explained_variance_ratio_.sum()),
    )
    return components, Choice(msg("Columns clustered"), decision, option="pca")
