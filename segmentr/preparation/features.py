"""A column's meaning, frozen, so that next month's file is read as this one was."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pandas as pd

from segmentr.io.values.text import fold

if TYPE_CHECKING:
    from segmentr.io.table import Table

Kind: TypeAlias = Literal["number", "age", "days_since", "years_since", "flag", "ordered", "category"]
Stored: TypeAlias = Literal["number", "date", "text"]

DAYS_PER_YEAR = 365.25
NO = ("0", "0.0", "false", "f", "no", "n", "否", "无")
YES = ("1", "1.0", "true", "t", "yes", "y", "是", "有")


def fingerprint(level: object) -> int:
    """Tells a rare category from a new one, without storing a word that few customers have."""
    return zlib.crc32(fold(level).encode())


def number_text(number: float) -> str:
    """A numeric code as a category's name: 3, not 3.0."""
    return f"{number:.15g}"


def as_categories(values: pd.Series) -> pd.Series:
    """Any column as a category of texts, sorted so that the rows' order leaves no trace."""
    codes, distinct = pd.factorize(values, sort=not isinstance(values.dtype, pd.CategoricalDtype))
    if pd.api.types.is_numeric_dtype(distinct.dtype) and not pd.api.types.is_bool_dtype(distinct.dtype):
        return pd.Series(pd.Categorical.from_codes(codes, [number_text(each) for each in distinct]))
    texts = [str(each) for each in distinct]
    return pd.Series(pd.Categorical.from_codes(codes, texts).reorder_categories(sorted(texts)))


@dataclass(frozen=True)
class Feature:
    """What one column holds, and how to turn it into natural units.

    `levels` are a category's common values, in their order if they have one; `rare` has the
    fingerprints of the rest. `sentinels` are numbers that stand for "none". Ages and tenures are
    counted up to `as_of`.
    """

    name: str
    kind: Kind
    stored: Stored
    levels: tuple[str, ...] = ()
    rare: tuple[int, ...] = ()
    sentinels: tuple[float, ...] = ()
    as_of: date | None = None

    @property
    def is_numeric(self) -> bool:
        return self.kind not in ("flag", "ordered", "category")

    def cells(self, table: Table) -> pd.Series:
        """The column as it is stored: floats or dates for a numeric kind, else a category of texts."""
        column = table.resolve(self.name, option="features")
        if self.stored == "date":
            return table.dates(column)
        if self.is_numeric:
            return table.numbers(column).astype(float)
        if self.stored == "number":
            return as_categories(table.numbers(column))
        # Alone in a small batch, the region NA would be read as an empty cell.
        return as_categories(table.text(column) if "NA" in self.levels else table.categories(column))

    def natural(self, cells: pd.Series) -> pd.Series:
        """`cells` as an analyst thinks of them: floats, yes or no, ordered bands or categories."""
        if self.is_numeric:
            return self._amounts(cells)
        keys = [fold(each) for each in cells.cat.categories]
        codes = cells.cat.codes.to_numpy()
        if self.kind == "flag":
            answers = [True if key in YES else False if key in NO else None for key in keys]
            return pd.Series(pd.array([*answers, None], dtype="boolean")[codes])
        spelling = {fold(level): level for level in self.levels}
        if self.kind == "category":
            for key, written in zip(keys, cells.cat.categories, strict=True):
                spelling.setdefault(key, written)
        position = {key: at for at, key in enumerate(spelling)}
        recoded = np.array([*(position.get(key, -1) for key in keys), -1])[codes]
        ordered = self.kind == "ordered"
        return pd.Series(pd.Categorical.from_codes(recoded, list(spelling.values()), ordered=ordered))

    def unseen(self, cells: pd.Series) -> pd.Series:
        """How many rows have each category that the fitted table did not have."""
        if self.is_numeric:
            return pd.Series(dtype=int)
        known = {*self.rare, *map(fingerprint, (*YES, *NO) if self.kind == "flag" else self.levels)}
        counts = cells.value_counts()
        return counts[[rows > 0 and fingerprint(level) not in known for level, rows in counts.items()]]

    def _amounts(self, cells: pd.Series) -> pd.Series:
        if self.as_of is None:
            return cells.mask(cells.isin(self.sentinels) | np.isinf(cells))
        if self.stored == "number":
            return self.as_of.year - cells
        days = (pd.Timestamp(self.as_of) - cells.dt.normalize()).dt.days.astype(float)
        return days / DAYS_PER_YEAR if self.kind == "age" else days
