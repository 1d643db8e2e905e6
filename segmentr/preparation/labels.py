"""Each row's segment, from a column, a bare array, or another table joined by id."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.errors import InputError
from segmentr.io.columns import ID
from segmentr.io.receipt import Choice
from segmentr.io.table import Table, read_table
from segmentr.messages import Text, msg

# A few repeated ids are an export's slips. More mean that a row is not a customer.
_MOST_REPEATED = 0.1
_SEGMENT_HEADERS = ("segment", "cluster", "label", "persona", "group")


@dataclass(frozen=True, eq=False)
class Join:
    """For each row of the customer table, its row in `other`, or -1."""

    other: Table
    rows: NDArray[np.intp]
    id: str | None
    is_repeat: NDArray[np.bool_]
    unmatched: pd.Index

    def carried(self, cells: pd.Series) -> pd.Series:
        """A column of `other`, in the customer table's order."""
        return pd.Series(cells.array.take(self.rows, allow_fill=True), name=cells.name)


@dataclass(frozen=True, eq=False)
class Labels:
    """`cells` is categorical, and named as the labels were. `column` is set if the table holds them."""

    cells: pd.Series
    how: Text
    column: str | None = None
    join: Join | None = None

    @property
    def choice(self) -> Choice:
        return Choice(msg("Segment labels"), self.how, option="labels")


def read_labels(table: Table, labels: Any, id: str | None) -> Labels:
    """Labels in whichever form the user has them."""
    if isinstance(labels, PathLike) or (isinstance(labels, str) and _is_file(labels, table)):
        return _from_table(table, read_table(labels), id)
    if pd.api.types.is_scalar(labels):
        column = table.resolve(labels, option="labels")
        return Labels(table.categories(column), msg("From the column {column}", column=column), column)
    if isinstance(labels, pd.DataFrame):
        return _from_table(table, read_table(labels), id)
    series = pd.Series(labels) if isinstance(labels, dict) else labels
    if isinstance(series, pd.Series) and (isinstance(labels, dict) or not _follows_rows(series, table, id)):
        join = _join_series(table, series, id, "labels")
        return _joined(join, join.other.categories("cells").rename(series.name))
    cells = _by_position(table, series, "labels").astype("category")
    texts = cells.cat.categories.astype(str).str.strip()
    codes, distinct = pd.factorize(texts.where(texts != ""))
    recoded = np.append(codes, -1)[cells.cat.codes]
    groups = pd.Categorical.from_codes(recoded, distinct)
    return Labels(pd.Series(groups, name=cells.name), msg("Matched to the rows by position"))


def read_value(table: Table, value: Any, id: str | None, labels: Labels) -> pd.Series:
    """Each row's money: a column of the table or of the labels' table, a Series, or a bare array."""
    if pd.api.types.is_scalar(value):
        if labels.join and value not in table.columns and value in labels.join.other.columns:
            return labels.join.carried(labels.join.other.numbers(value))
        return table.numbers(table.resolve(value, option="value"))
    name = str(getattr(value, "name", None) or "value")
    if isinstance(value, pd.Series) and not _follows_rows(value, table, id):
        join = _join_series(table, value, id, "value")
        return join.carried(join.other.numbers("cells")).rename(name)
    cells = _by_position(table, value, "value")
    return read_table(pd.DataFrame({"row": range(len(cells)), name: cells})).numbers(name)


def _follows_rows(series: pd.Series, table: Table, id: str | None) -> bool:
    """Whether the Series' index only labels rows, as that of ``frame["cluster"]`` does, and holds no ids."""
    index = series.index
    if index.name is not None or table.index.name is not None or index.nlevels > 1:
        return index.names == table.index.names and index.equals(table.index)
    is_counting = _is_counting(index)
    if not (is_counting or index.equals(table.index) or (index.is_unique and table.index.isin(index).all())):
        return False
    column = table.find(ID, id, required=False)
    if column is None or (series.name in table.columns and index.equals(table.index)):
        return True
    # Ids from 1 nearly all match an index that counts from 0, so only a match of every one tells.
    could_be_ids = not is_counting or len(index) == len(table)
    return not (could_be_ids and table.text(column).isin(index.astype(str)).all())


def _is_counting(index: pd.Index) -> bool:
    return isinstance(index, pd.RangeIndex) and index.equals(pd.RangeIndex(len(index)))


def _by_position(table: Table, cells: Any, option: str) -> pd.Series:
    """`cells` with one value for each row that the table has kept."""
    if isinstance(cells, pd.Series) and not table.paths and not cells.index.equals(table.index):
        is_aligned = cells.index.is_unique and table.index.isin(cells.index).all()
        if is_aligned and _is_counting(cells.index) and len(cells) == len(table):
            raise InputError(
                f"The table's rows are in another order than the index of {option}=, so it could be matched "
                f"by either. Pass {option}.to_numpy() to match by position, or {option}.loc[table.index] by "
                "index."
            )
        cells = cells.loc[table.index] if is_aligned else cells
    elif not isinstance(cells, pd.Series | pd.Categorical):
        cells = np.asarray(cells, dtype=object if isinstance(cells, list | tuple) else None)
    if np.ndim(cells) != 1:
        raise InputError(
            f"{option}= must be a column's name, a Series, or an array with a value for each row."
        )
    cells = pd.Series(cells).reset_index(drop=True).infer_objects()
    if len(cells) != len(table) and len(cells) == table.receipt.rows_read > table.positions.max():
        cells = cells.iloc[table.positions].reset_index(drop=True)
    if len(cells) != len(table):
        raise InputError(
            f"{option}= has {len(cells):,} values, but the table has {len(table):,} rows. "
            "Give one for each row, or a Series indexed by customer id."
        )
    return cells


def _join_series(table: Table, series: pd.Series, id: str | None, option: str) -> Join:
    if series.empty or series.index.nlevels > 1:
        raise InputError(f"{option}= must be a Series indexed by customer id, with at least one value.")
    other = read_table(pd.DataFrame({"id": series.index, "cells": series.array}))
    namesake = series.index.name if series.index.name in table.columns else None
    return _join(table, table.find(ID, id or namesake, required=False), other, "id", "cells", option)


def _is_file(name: str, table: Table) -> bool:
    return name not in table.columns and bool(Path(name).suffix) and Path(name).is_file()


def _from_table(table: Table, other: Table, id: str | None) -> Labels:
    column = table.find(ID, id, required=False)
    other_id = column if column in other.columns else other.find(ID, required=False)
    rest = [name for name in other.columns if name != other_id]
    named = [name for header in _SEGMENT_HEADERS for name in rest if name.lower() == header]
    if other_id is None or not (named or len(rest) == 1):
        raise InputError(
            "A table of labels needs an id column and one called 'segment', "
            f"but its columns are {other.columns[:12]}. Rename them, or pass a Series indexed by id."
        )
    segment = (named or rest)[0]
    column = column or (other_id if other_id in table.columns else None)
    return _joined(_join(table, column, other, other_id, segment, "labels"), other.categories(segment))


def _joined(join: Join, cells: pd.Series) -> Labels:
    how = msg("Joined by {column}", column=join.id) if join.id else msg("Joined by the table's index")
    return Labels(join.carried(cells), how, join=join)


def _join(table: Table, column: str | None, other: Table, other_id: str, cells: str, option: str) -> Join:
    if column is None and isinstance(table.index, pd.RangeIndex):
        raise InputError(
            f"{option}= is matched by id, but the table has no id column that is plain. Name it with id=."
        )
    ours = table.text(column) if column else pd.Series(table.index.astype(str))
    theirs = other.text(other_id)
    # Ids that were once read as numbers have lost their leading zeros.
    if not theirs.str.startswith("0").any() or not ours.str.startswith("0").any():
        ours, theirs = _unpadded(ours), _unpadded(theirs)
    codes, distinct = pd.factorize(pd.concat([theirs, ours], ignore_index=True))
    their_codes, our_codes = codes[: len(theirs)], codes[len(theirs) :]
    # One more place, which stays -1, answers for the blank ids.
    row_of = np.full(len(distinct) + 1, -1)
    has_id = their_codes >= 0
    row_of[their_codes[has_id]] = np.flatnonzero(has_id)
    given = (
        other.categories(cells).cat.codes.to_numpy() if np.count_nonzero(row_of >= 0) < has_id.sum() else None
    )
    if given is not None and (clashes := has_id & (given != given[row_of[their_codes]])).any():
        raise InputError(
            f"{option}= gives some ids two different values (first: {theirs[clashes.argmax()]!r}). Keep one "
            "for each."
        )
    rows = row_of[our_codes]
    if (rows < 0).all():
        raise InputError(
            f"No id in {option}= (such as {theirs.iloc[0]!r}) is in "
            f"{f'column {column!r}' if column else 'the index'} "
            f"(such as {ours.iloc[0]!r}). Name the table's id column with id=, or pass a bare array to match "
            "by position."
        )
    is_repeat = pd.Series(our_codes).duplicated().to_numpy() & (rows >= 0)
    if is_repeat.sum() > _MOST_REPEATED * (rows >= 0).sum():
        raise InputError(
            f"The table must have one row for each customer, but {is_repeat.sum():,} of its rows repeat an "
            f"id (first: {ours[is_repeat.argmax()]!r}). Sum it up by customer first, or name another column "
            "with id=."
        )
    is_unmatched = np.bincount(our_codes[our_codes >= 0], minlength=len(distinct)) == 0
    return Join(other, rows, column, is_repeat, distinct[is_unmatched])


def _unpadded(ids: pd.Series) -> pd.Series:
    """`ids` without leading zeros, unless that would make two of them one."""
    if not ids.str.startswith("0").any():
        return ids
    bare = ids.str.replace(r"^0+(\d+)$", r"\1", regex=True)
    return bare if bare.nunique() == ids.nunique() else ids
