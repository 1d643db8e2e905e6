"""The frozen step from natural units to the numbers and categories that are clustered."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.errors import InputError, unknown_name
from segmentr.io.receipt import Choice
from segmentr.io.values.text import fold
from segmentr.messages import Message, msg, plural
from segmentr.preparation.customers import Customers, listed
from segmentr.preparation.features import Feature
from segmentr.preparation.scaling import Scale, fit_scale, rank_scale
from segmentr.preparation.weights import repetition

# Prepared values are kept to this many places for fitting, which erases the last-digit differences
# between one unit and another.
_PLACES = 7
_ROWS_FOR_WEIGHTS = 5000
_HEAVIEST = 1000
# A smaller cut in a column's weight is not worth a line on the receipt.
_NOTABLE_WEIGHT = 0.75


@dataclass(frozen=True)
class Axis:
    """One column as it is clustered: a standardised number if it has a `scale`, else a category.

    Ordered bands are scaled by their rank. A rare category counts as a missing cell.
    """

    feature: Feature
    scale: Scale | None
    weight: float = 1.0

    def __post_init__(self) -> None:
        if (self.scale is None) != (self.feature.kind in ("flag", "category")):
            raise ValueError(f"column {self.feature.name!r} has a scale that does not suit its kind")

    @property
    def levels(self) -> tuple[str, ...]:
        return ("no", "yes") if self.feature.kind == "flag" else self.feature.levels

    def positions(self, natural: pd.Series) -> NDArray[np.float64]:
        return _positions(natural, len(self.levels))

    def apply(self, natural: pd.Series) -> NDArray[np.float64] | pd.Categorical:
        positions = self.positions(natural)
        if self.scale:
            return self.scale.apply(positions)
        return pd.Categorical.from_codes(np.nan_to_num(positions, nan=-1).astype(np.int32), self.levels)


@dataclass(frozen=True)
class Space:
    """The columns that define the segments, in the order of their names."""

    axes: tuple[Axis, ...]

    @property
    def weights(self) -> dict[str, float]:
        return {axis.feature.name: axis.weight for axis in self.axes}

    def apply(self, natural: pd.DataFrame) -> pd.DataFrame:
        """The prepared frame: floats and categories."""
        columns = {axis.feature.name: axis.apply(natural[axis.feature.name]) for axis in self.axes}
        return pd.DataFrame(columns, copy=False)


@dataclass(frozen=True, eq=False)
class Prepared:
    """A table ready to cluster. `order` shuffles its rows in a way that depends on their values alone."""

    space: Space
    frame: pd.DataFrame
    order: NDArray[np.intp]
    choices: tuple[Choice, ...]

    def sample(self, most: int) -> NDArray[np.intp]:
        """The positions of at most `most` rows: the same customers whatever the table's order or units."""
        # Evenly spaced, since equal rows lie side by side.
        return self.order[np.linspace(0, len(self.order) - 1, min(most, len(self.order))).astype(np.intp)]

    def rows(self, positions: NDArray[np.intp]) -> pd.DataFrame:
        return self.frame.take(positions).round(_PLACES).reset_index(drop=True)


def prepare(customers: Customers, feature_weights: Mapping[str, float] | None = None) -> Prepared:
    """Put the defining columns on one scale, and weigh them.

    A column's weight is its share of the vote of those that it repeats, unless `feature_weights` gives one.
    """
    given = _checked(feature_weights, customers)
    axes = tuple(
        axis
        for name in sorted(customers.defining)
        if given.get(name) != 0 and (axis := _axis(customers.features[name], customers.frame[name]))
    )
    if not axes:
        reasons = "; ".join(f"{each.subject}: {each.decision}" for each in customers.choices)
        raise InputError(
            "No column is left to form segments from. Name numbers or categories that vary with features=. "
            + reasons
        )
    frame = Space(axes).apply(customers.frame)
    unweighted = Prepared(Space(axes), frame, _value_order(frame), ())
    repeats = repetition(unweighted.rows(unweighted.sample(_ROWS_FOR_WEIGHTS))).sum(axis=1)
    axes = tuple(
        replace(axis, weight=given.get(axis.feature.name, round(1 / float(copies), 3)))
        for axis, copies in zip(axes, repeats, strict=True)
    )
    return replace(unweighted, space=Space(axes), choices=tuple(_choices(axes, customers, given)))


def _checked(feature_weights: Mapping[str, float] | None, customers: Customers) -> dict[str, float]:
    if feature_weights is None:
        return {}
    if not isinstance(feature_weights, Mapping | pd.Series):
        raise InputError("feature_weights must map columns to weights, such as {'income': 2}.")
    names = {fold(name): name for name in customers.defining}
    for name, weight in feature_weights.items():
        if fold(name) not in names:
            raise unknown_name("clustered column", name, customers.defining)
        if not isinstance(weight, Real) or not 0 <= float(weight) <= _HEAVIEST:
            raise InputError(
                f"The weight of {name!r} must be a number from 0 to {_HEAVIEST:,}, not {weight!r}."
            )
    return {names[fold(name)]: float(weight) for name, weight in feature_weights.items()}


def _axis(feature: Feature, natural: pd.Series) -> Axis | None:
    """None for a column that has nothing to tell customers apart by."""
    if feature.kind in ("flag", "category"):
        return Axis(feature, None) if feature.kind == "flag" or feature.levels else None
    values = _positions(natural, len(feature.levels))
    if np.isnan(values).all():
        return None
    return Axis(feature, fit_scale(values) if feature.is_numeric else rank_scale(values, len(feature.levels)))


def _positions(natural: pd.Series, n_levels: int) -> NDArray[np.float64]:
    """Each cell as a number, or as its level's position; NaN if it has neither."""
    if isinstance(natural.dtype, pd.CategoricalDtype):
        codes = natural.cat.codes.to_numpy()
        return np.where((codes >= 0) & (codes < n_levels), codes, np.nan)
    return natural.to_numpy(dtype=float, na_value=np.nan)


def _value_order(frame: pd.DataFrame) -> NDArray[np.intp]:
    keys = np.zeros(len(frame), np.uint64)
    for _, cells in frame.items():
        # Adding zero makes -0.0 hash as 0.0 does.
        plain = (
            cells.cat.codes if isinstance(cells.dtype, pd.CategoricalDtype) else cells.round(_PLACES) + 0.0
        )
        keys = pd.util.hash_array(keys ^ pd.util.hash_array(plain.fillna(np.inf).to_numpy(dtype=float)))
    return np.argsort(keys)


def _choices(axes: tuple[Axis, ...], customers: Customers, given: Mapping[str, float]) -> Iterator[Choice]:
    scales = {axis.feature.name: axis.scale for axis in axes if axis.scale and axis.feature.is_numeric}
    if bent := [name for name, scale in scales.items() if scale.bend]:
        reason = msg("A few large values would otherwise set the scale for everyone.")
        yield Choice(listed(bent), msg("Long tail shortened, as by a logarithm"), reason, "scale")
    capped = {name: scale.count_capped(customers.frame[name].to_numpy()) for name, scale in scales.items()}
    if total := sum(capped.values()):
        decision = plural("{n:count} extreme value capped", "{n:count} extreme values capped", n=total)
        reason = msg("They would otherwise form segments of their own. Profiles use the true values.")
        yield Choice(listed([name for name in capped if capped[name]]), decision, reason, "scale")
    shared = {axis.feature.name: axis.weight for axis in axes if axis.feature.name not in given}
    if shared := {name: weight for name, weight in shared.items() if weight < _NOTABLE_WEIGHT}:
        reason = msg("They largely repeat other columns, and would otherwise count several times.")
        yield Choice(listed(list(shared)), _weighted(shared), reason, "feature_weights")
    if given:
        yield Choice(listed(list(given)), _weighted(given), msg("You set the weights."), "feature_weights")


def _weighted(weights: Mapping[str, float]) -> Message:
    return msg(
        "Weighted {weights:list}", weights=[msg("{weight:number}", weight=each) for each in weights.values()]
    )
