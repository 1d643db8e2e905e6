"""A table of mixed types as one array of floats, and the description that encodes new rows alike."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from segmentr.core.arrays import Floats, Indices
from segmentr.core.threads import in_threads
from segmentr.errors import InputError, unknown_name

Value: TypeAlias = str | bool | int | float
Kind: TypeAlias = Literal["numeric", "ordered", "nominal"]
Table: TypeAlias = "pd.DataFrame | ArrayLike | Encoded"
Categorical: TypeAlias = int | str | Iterable[Hashable] | None
FeatureWeights: TypeAlias = Mapping[Any, float] | ArrayLike | None

# Below this many rows, starting threads takes longer than encoding a column.
_THREADED_ROWS = 50_000
# The square of anything larger, summed over a table, overflows a float.
_LARGEST_NUMBER = 1e140
# What `pandas.api.types.infer_dtype` calls an object column that holds only numbers.
_NUMBER_OBJECTS = {"integer", "floating", "mixed-integer-float", "integer-na", "decimal"}


@dataclass(frozen=True)
class Column:
    """How one column is read. `low` and `high` bound its numbers, or its categories' positions."""

    name: str | int
    kind: Kind
    weight: float = 1.0
    categories: tuple[Value, ...] = ()
    low: float = 0.0
    high: float = 0.0


@dataclass(frozen=True, eq=False)
class Encoded:
    """A table ready for the kernels.

    Attributes
    ----------
    columns : tuple of Column
    values : ndarray of shape (n_columns, n_rows)
        Numbers as they are, dates in days, categories by position, NaN for a missing cell.
    unseen : dict
        By column name, the categories that `columns` does not list.
    """

    columns: tuple[Column, ...]
    values: Floats
    unseen: dict[str | int, list[Value]] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.values.shape[1]

    def take(self, rows: ArrayLike) -> "Encoded":
        """The rows at these positions, with the whole table's categories and ranges."""
        return Encoded(self.columns, self.values.take(np.asarray(rows), axis=1))


def encode(
    X: Table,
    categorical: Categorical = None,
    feature_weights: FeatureWeights = None,
    n_jobs: int | None = None,
) -> Encoded:
    """Encode a table once, for any number of fits on it or on samples of it.

    Parameters
    ----------
    X : DataFrame or array of shape (n_rows, n_columns)
        Numbers, dates and durations are numeric, an ordered `category` is ordered, and all else is nominal.
    categorical : int, str or list, optional
        Columns to treat as nominal whatever their type: positions, names or a boolean mask.
        The other columns of an array must then be numbers.
    feature_weights : dict or array of shape (n_columns,), optional
        Each column's weight, 1 unless given. 0 leaves it out; 2 counts it twice.
    n_jobs : int, optional
        Threads; by default every core.
    """
    if isinstance(X, Encoded):
        if feature_weights is None:
            return X
        weights = _column_weights(feature_weights, [column.name for column in X.columns])
        return replace(
            X, columns=tuple(replace(c, weight=w) for c, w in zip(X.columns, weights, strict=True))
        )

    cells, named = _split_columns(X)
    names = list(cells)
    weights = _column_weights(feature_weights, names)
    nominal = _positions(categorical, names)
    values = np.empty((len(names), len(cells[names[0]])))

    def learn(position: int) -> Column:
        name, out = names[position], values[position]
        kind: Kind = "nominal"
        if position not in nominal:
            kind = _kind(cells[name]) if named or categorical is None else "numeric"
        categories: list[Value] = []
        if kind == "numeric":
            out[:] = _numbers(cells[name], name)
        else:
            codes, found = _factorize(cells[name], name)
            # Sorted, so that the order of the rows cannot matter.
            categories = found if isinstance(cells[name].dtype, pd.CategoricalDtype) else _sorted(found)
            _recode(codes, found, categories, np.nan, out)
        return Column(name, kind, weights[position], tuple(categories), *_bounds(out, name))

    return Encoded(tuple(in_threads(learn, range(len(names)), _jobs(values, n_jobs))), values)


def encode_like(X: Table, columns: tuple[Column, ...], n_jobs: int | None = None) -> Encoded:
    """New rows in the terms of `columns`: a frame's are found by name, an array's by position.

    An unseen nominal category differs from every known one. An unseen ordered one has no rank, so is missing.
    """
    if isinstance(X, Encoded):
        if [(c.name, c.kind, c.categories) for c in X.columns] != [
            (c.name, c.kind, c.categories) for c in columns
        ]:
            raise InputError("These rows were encoded apart from the fitted ones. Pass the table itself.")
        return Encoded(columns, X.values)

    cells = _matching_columns(X, [column.name for column in columns])
    values = np.empty((len(columns), len(cells[0])))

    def fill(position: int) -> list[Value]:
        column, out = columns[position], values[position]
        if column.kind == "numeric":
            out[:] = _numbers(cells[position], column.name)
            _bounds(out, column.name)
            return []
        codes, found = _factorize(cells[position], column.name)
        other = len(column.categories) if column.kind == "nominal" else np.nan
        return _recode(codes, found, column.categories, other, out)

    unseen = in_threads(fill, range(len(columns)), _jobs(values, n_jobs))
    return Encoded(columns, values, {c.name: new for c, new in zip(columns, unseen, strict=True) if new})


def checked_weights(weights: ArrayLike, count: int, option: str, per: str) -> Floats:
    """`weights` as floats, refused unless there is one `per` row or column and they can weigh anything."""
    try:
        checked = np.array(weights, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{option} must hold numbers: {error}.") from error
    if checked.shape != (count,):
        raise InputError(f"{option} needs one weight per {per}, {count:,} in all, not shape {checked.shape}.")
    if not np.isfinite(checked).all() or checked.min() < 0 or not checked.any():
        raise InputError(f"{option} must be finite and not negative, with at least one weight above zero.")
    return checked


def _jobs(values: Floats, n_jobs: int | None) -> int | None:
    return n_jobs if values.shape[1] >= _THREADED_ROWS else 1


def _split_columns(X: Any) -> tuple[dict[Any, Any], bool]:
    """Each column's cells by name, and whether the names are the caller's and not mere positions."""
    if hasattr(X, "to_pandas"):  # Polars and Arrow.
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise InputError(f"The table has {len(X):,} rows and {X.shape[1]} columns: nothing to compare.")
        if not X.columns.is_unique:
            raise InputError(f"Two columns are named {X.columns[X.columns.duplicated()][0]!r}. Rename one.")
        return dict(X.items()), True

    from sklearn.utils import check_array

    try:
        # As objects, or NumPy would turn the numbers in a list of mixed rows into text.
        rows = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
        return dict(enumerate(check_array(rows, dtype=None, ensure_all_finite=False).T)), False
    except (TypeError, ValueError) as error:
        raise InputError(str(error)) from error


def _matching_columns(X: Any, names: list[str | int]) -> list[Any]:
    cells, named = _split_columns(X)
    if named and names != list(range(len(names))):
        for name in names:
            if name not in cells:
                raise unknown_name("column", name, cells)
    elif len(cells) != len(names):
        raise InputError(
            f"X has {len(cells)} features, but segmentr is expecting {len(names)} features as input."
        )
    elif set(cells) != set(names):
        return list(cells.values())
    return [cells[name] for name in names]


def _positions(categorical: Any, names: list[Any]) -> set[int]:
    if categorical is None:
        return set()
    chosen: list[Any] = [categorical] if np.isscalar(categorical) else list(categorical)
    if chosen and all(isinstance(each, bool | np.bool_) for each in chosen):
        if len(chosen) != len(names):
            raise InputError(f"As a mask, categorical needs {len(names)} entries, not {len(chosen)}.")
        return set(np.flatnonzero(chosen).tolist())
    positions = set()
    for each in chosen:
        if isinstance(each, int | np.integer):
            if not -len(names) <= each < len(names):
                raise InputError(
                    f"categorical lists position {each}, but columns run from 0 to {len(names) - 1}."
                )
            positions.add(int(each) % len(names))
        elif each in names:
            positions.add(names.index(each))
        else:
            raise unknown_name("column", each, names)
    return positions


def _column_weights(feature_weights: Any, names: list[Any]) -> list[float]:
    if feature_weights is None:
        return [1.0] * len(names)
    if isinstance(feature_weights, Mapping | pd.Series):
        by_name = dict(feature_weights)
        for name in by_name:
            if name not in names:
                raise unknown_name("column", name, names)
        feature_weights = [by_name.get(name, 1.0) for name in names]
    return checked_weights(feature_weights, len(names), "feature_weights", "column").tolist()


def _kind(cells: Any) -> Kind:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return "ordered" if cells.dtype.ordered else "nominal"
    if cells.dtype.kind in "iufcmM":
        return "numeric"
    inferred = pd.api.types.infer_dtype(cells)
    return "numeric" if inferred in _NUMBER_OBJECTS or inferred in ("date", "datetime") else "nominal"


def _numbers(cells: Any, name: Hashable) -> Floats:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biuf":
        return np.asarray(cells)
    cells = pd.Series(cells)
    if cells.dtype.kind == "c":
        raise InputError(f"Column {name!r} holds complex numbers. Give their two parts as separate columns.")
    if cells.dtype.kind == "M" or pd.api.types.infer_dtype(cells) in ("date", "datetime"):
        cells = pd.to_datetime(cells, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    if cells.dtype.kind == "m":
        cells = cells / np.timedelta64(1, "D")
    try:
        return pd.to_numeric(cells).to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Column {name!r} must hold numbers ({error}). Mend the cell, or list the column in categorical=."
        ) from error


def _factorize(cells: Any, name: Hashable) -> tuple[Indices, list[Value]]:
    """Each cell's position among the column's categories, or -1, and those categories."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.array.codes, cells.dtype.categories.tolist()
    try:
        codes, found = pd.factorize(cells)
    except TypeError as error:
        raise InputError(f"Column {name!r} must hold one plain value per cell ({error}).") from error
    return codes, [each.item() if isinstance(each, np.number | np.bool_) else each for each in found.tolist()]


def _sorted(categories: list[Value]) -> list[Value]:
    try:
        return sorted(categories)
    except TypeError:  # Numbers among text, say.
        return sorted(categories, key=repr)


def _recode(
    codes: Indices, found: list[Value], known: Sequence[Value], other: float, out: Floats
) -> list[Value]:
    """Write each cell's position in `known`, or `other`. Returns the categories that got `other`."""
    positions = {category: position for position, category in enumerate(known)}
    # The last entry serves the code of a missing cell, -1.
    np.array([*(positions.get(each, other) for each in found), np.nan]).take(codes, out=out, mode="wrap")
    new = [code for code, category in enumerate(found) if category not in positions]
    return [found[code] for code in np.intersect1d(new, codes)] if new else []


def _bounds(values: Floats, name: Hashable) -> tuple[float, float]:
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if max(-low, high) > _LARGEST_NUMBER:
        raise InputError(
            f"Column {name!r} runs from {low:g} to {high:g}: infinite or too large. Blank those cells."
        )
    return (0.0, 0.0) if np.isnan(low) else (low, high)
