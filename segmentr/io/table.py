"""A source held in memory, whose columns are typed when they are asked for."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Literal, Unpack, overload

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from segmentr.errors import InputError
from segmentr.io.cells import WHERE_REASON, Cells, Where, open_cells
from segmentr.io.columns import Role
from segmentr.io.formats import Typing, decimal_choices
from segmentr.io.receipt import EXAMPLE_LINES, Choice, Receipt
from segmentr.io.sources import ReadOptions, Source
from segmentr.io.sources.frames import with_named_index
from segmentr.io.sources.parts import TEXT
from segmentr.io.values import dates, numbers, text
from segmentr.io.values.deciding import WrongKindError
from segmentr.io.values.text import is_date, is_text, words
from segmentr.messages import Text, plural

# Among so few different values, `5+` beside 1 to 4 is a category of its own and not a slip.
_FEW_VALUES = 20
# No list of codes is longer than that of countries.
_MOST_CODES = 300
# A column's first values show whether it is worth trying as numbers or dates.
_GLANCE = 1_000
# Under these names, a number such as 20240304 or 45355 is a date.
_DATED = r"\b(?:(?<!to )date|dt|dob|birthday|since|at$)\b|日期|时间|生日"
# More digits than a float keeps.
_TOO_LONG = r"^\d{16}"
_CODE = rf"^\s*(?:0\d|\+)|{_TOO_LONG}"
_ID_WORDS = {"id", "no", "nr", "code", "key", "ref", "sku", "zip", "postcode", "phone"}


def read_table(source: Source, where: Where | None = None, **reading: Unpack[ReadOptions]) -> Table:
    """Read a path, a glob or a frame, and keep the rows that match `where`."""
    return Table(open_cells(source, where, **reading), source if isinstance(source, pd.DataFrame) else None)


class Table:
    """The rows of a source. Every Series that it gives is on a RangeIndex.

    Attributes
    ----------
    columns : list of str
        The column names, without stray spaces.
    paths : tuple of Path
        The files read.
    index : pandas.Index
        A pandas caller's labels for the rows kept, else a RangeIndex.
    positions : ndarray
        Where the rows kept stand among all the source's rows.
    """

    def __init__(self, cells: Cells, frame: pd.DataFrame | None) -> None:
        self._cells, self.columns, self.paths = cells, cells.columns, cells.paths
        self._rows = cells.load()
        filler, wanted = self._row_kinds()
        self.positions = np.flatnonzero(wanted & ~filler)
        if not len(self.positions):
            raise cells.no_rows() if filler.all() else cells.no_match()
        if len(self.positions) < len(self._rows):
            self._rows = self._rows.take(self.positions)
            frame = None if frame is None else frame.iloc[self.positions]
        self._frame = frame
        self.index = pd.RangeIndex(len(self)) if frame is None else frame.index
        unwanted = np.flatnonzero(~wanted & ~filler)
        self._receipt = cells.receipt(int((~filler).sum())).setting_aside(
            "where", WHERE_REASON, len(unwanted), lines=cells.lines(unwanted[:EXAMPLE_LINES])
        )
        self._choices: dict[str, tuple[Choice, ...]] = {}
        self._orders: dict[str, str | None] = {}
        self._notes: dict[str, Text] = {}
        self._typed: dict[str, pd.Series] = {}

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def receipt(self) -> Receipt:
        """The account of the source, with the formats of the columns that have been typed so far."""
        choices = (choice for column in self._choices.values() for choice in column)
        return self._receipt.choosing(*choices).noting(*self._notes.values())

    @cached_property
    def lines(self) -> NDArray[np.int64]:
        """Each row's line in its file. A frame's rows count from 1."""
        return self._cells.lines(self.positions)

    def lines_of(self, rows: NDArray[np.intp]) -> NDArray[np.int64]:
        """The lines of a few `rows`, which can cost much less than all of `lines`."""
        return self._cells.lines(self.positions[rows])

    def resolve(self, name: object, option: str | None = None) -> str:
        """The column that the user means by `name`, which was given for `option`."""
        return self._cells.resolve(name, option)

    @overload
    def find(self, role: Role, given: object = None, required: Literal[True] = True) -> str: ...
    @overload
    def find(self, role: Role, given: object = None, required: bool = True) -> str | None: ...
    def find(self, role: Role, given: object = None, required: bool = True) -> str | None:
        """The column `given`, else the one that fits `role` best."""
        return self._cells.find(role, given, required)

    def text(self, column: str) -> pd.Series:
        """`column` as written but for spaces at either end, and missing where it is empty. For ids."""
        ids, select = self.raw(column), self._cells.id_sql(column)
        if pa.types.is_integer(ids.type):
            ids = ids.cast(TEXT)
        elif is_text(ids.type) and text.all_match(ids, text.TIDY):
            ids = _without(ids, pc.ascii_lower(ids), text.NO_ID)
        else:
            [ids] = self._evaluate(select, column, ids)
        return ids.to_pandas().rename(column)

    def numbers(self, column: str) -> pd.Series:
        """`column` as floats, which are NaN where a cell is empty or one of a few that are unreadable."""
        values = self.raw(column)
        if is_text(values.type):
            mark = self._cells.formats.plain_mark(values)
            if mark is None:
                values = pc.if_else(text.is_blank(values), None, pc.utf8_trim_whitespace(values))
                mark = self._cells.formats.plain_mark(values)
            if mark is None:
                return self._read(column, self._cells.numbers)
            self._choices[column] = decimal_choices(column, mark)
            values = pc.replace_substring(values, ",", ".") if mark == "," else values
        elif not (pa.types.is_integer(values.type) or values.type == pa.float64()):
            return self._read(column, self._cells.numbers)
        floats = values.cast(pa.float64(), safe=False).to_numpy()
        return pd.Series(np.where(np.isfinite(floats), floats, np.nan), name=column)

    def dates(self, column: str) -> pd.Series:
        """`column` as dates and times, as written, which are NaT where a cell is empty or unreadable."""
        values = self.raw(column)
        if is_date(values.type) or (
            is_text(values.type) and text.all_match(values[:_GLANCE], f"^{dates.ISO_START}")
        ):
            with suppress(pa.ArrowInvalid):
                return values.cast(pa.timestamp("us"), safe=False).to_pandas().rename(column)
        return self._read(column, self._cells.dates)

    def date_order(self, column: str) -> str | None:
        """The order in which `dates` read day, month and year in `column`, if it needed one."""
        return self._orders.get(column)

    def categories(self, column: str) -> pd.Series:
        """`column` as categories. Spellings that differ only in case or spacing become the commonest one."""
        values = self.raw(column)
        if levels := self._cells.stack.levels.get(column):
            return pd.Series(
                pd.Categorical(values.cast(pa.string()).to_pandas(), levels, ordered=True), name=column
            )
        distinct, codes = _encoded(values)
        if is_text(distinct.type) and text.all_match(distinct, text.TIDY):
            labels = pa.chunked_array([distinct])
            keys = pc.ascii_lower(labels)
        else:
            labels, keys = self._evaluate(
                f"{self._cells.text_sql(column)}, {self._cells.key_sql(column)}", column, distinct
            )
        return pd.Series(_unified(labels, keys, codes), name=column)

    def typed(self, column: str) -> pd.Series:
        """`column` in its natural type: numbers, dates, booleans or categories."""
        if column not in self._typed:
            self._typed[column] = self._natural(column)
        return self._typed[column].copy()

    def original(self) -> pd.DataFrame:
        """The rows as the user would want them back: numbers as numbers; ids, codes and text as written."""
        if self._frame is not None:
            frame = with_named_index(self._frame).reset_index(drop=True)
            return frame.iloc[:, self._cells.stack.first_positions].set_axis(self.columns, axis=1)
        return pd.DataFrame({column: self._as_written(column) for column in self.columns})

    def raw(self, column: str) -> pa.ChunkedArray:
        """The cells of `column` before any typing."""
        return self._rows[self._cells.cell(column)]

    def _evaluate(
        self, select: str, column: str, values: pa.Array | pa.ChunkedArray
    ) -> list[pa.ChunkedArray]:
        return self._cells.evaluate(select, **{self._cells.cell(column): values}).columns

    def _row_kinds(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which rows are filler, and which pass `where=`."""
        cells = self._cells
        if (cells.filler, cells.wanted) == ("false", "(true)"):
            return np.zeros(len(self._rows), bool), np.ones(len(self._rows), bool)
        found = cells.connection.sql(f"SELECT {cells.filler}, {cells.wanted} FROM cells").to_arrow_table()
        return found[0].to_numpy(), found[1].to_numpy()

    def _read(self, column: str, how: Callable[[str, bool], Typing]) -> pd.Series:
        """Read each distinct value as proposed and, if any fails, as all the values decide."""
        distinct, codes = _encoded(self.raw(column))
        for thorough in (False, True):
            typing = how(column, thorough)
            [values] = self._evaluate(typing.sql, column, distinct)
            unreadable = values.is_null().to_numpy().copy()
            unreadable[unreadable] = ~text.is_blank(distinct.filter(unreadable))
            if not unreadable.any():
                break
        self._choices[column], self._orders[column] = typing.choices, typing.order
        if len(rows := np.flatnonzero(unreadable[codes])):
            self._notes[column] = plural(
                "One cell of {column} cannot be read, and counts as empty (line {line}).",
                "{n:count} cells of {column} cannot be read, and count as empty (first: line {line}).",
                n=len(rows),
                column=column,
                line=int(self.lines_of(rows[:1])[0]),
            )
        return values.take(codes).to_pandas().rename(column)

    def _natural(self, column: str) -> pd.Series:
        values = self.raw(column)
        if column in self._cells.stack.levels:
            return self.categories(column)
        if pa.types.is_boolean(values.type):
            return values.to_pandas().astype("boolean" if values.null_count else bool).rename(column)
        if is_date(values.type):
            return self.dates(column)
        read = self._likely_reader(column)
        if read is not None:
            try:
                typed = read(column)
                if column not in self._notes or not is_text(values.type) or typed.nunique() > _FEW_VALUES:
                    return typed
            except WrongKindError:
                pass
            self._choices.pop(column, None)
            self._notes.pop(column, None)
        labels = self.categories(column)
        spellings = labels.cat.categories
        if 0 < len(spellings) <= 2 and set(spellings.str.lower()) <= {"true", "false"}:
            flags = labels.isin(spellings[spellings.str.lower() == "true"])
            return flags.astype("boolean").mask(labels.isna()) if labels.hasnans else flags
        return labels

    def _likely_reader(self, column: str) -> Callable[[str], pd.Series] | None:
        """`numbers` or `dates`, if the column's first values look like them."""
        values = self.raw(column)
        dated = re.search(_DATED, " ".join(words(column)))
        if not (dated or is_text(values.type)):
            return self.numbers
        first = text.filled(pc.unique(values[:_GLANCE]))
        first = (first if len(first) else text.filled(pc.unique(values))[:_GLANCE]).cast(TEXT)
        if dated and text.share(first, dates.NUMBERED) > 0.5:
            return self.dates
        if not is_text(values.type) or text.share(first, "|".join(numbers.PLAIN.values())) > 0.5:
            return None if is_text(values.type) and text.share(first, _TOO_LONG) else self.numbers
        if text.share(first, r"[\d０-９]") <= 0.5:
            return None
        if text.share(first, dates.SHAPE) > 0.5:
            return self.dates
        return self.numbers if text.share(first, numbers.SHAPE) > 0.5 else None

    def _as_written(self, column: str) -> pd.Series:
        values = self.raw(column)
        if pa.types.is_integer(values.type) and values.null_count:
            return values.to_pandas(integer_object_nulls=True).astype("Int64")
        if is_text(values.type):
            coded = _ID_WORDS & set(words(column)[-1:]) or text.share(values, _CODE)
            if coded or self._likely_reader(column) != self.numbers:
                return values.to_pandas()
            decided = self._choices.copy(), self._notes.copy()
            try:
                typed = self.typed(column)
            except InputError:
                return values.to_pandas()
            lossless = typed.dtype == float and column not in self._notes
            self._choices, self._notes = decided
            return _whole_if_so(typed) if lossless else values.to_pandas()
        series = values.to_pandas()
        return _whole_if_so(series) if series.dtype == float else series


def _encoded(values: pa.ChunkedArray) -> tuple[pa.Array, NDArray[np.int32]]:
    """The distinct values, missing among them, and each row's position in them."""
    encoded = pc.dictionary_encode(values.combine_chunks(), null_encoding="encode")
    return encoded.dictionary, encoded.indices.to_numpy()


def _without(values: pa.ChunkedArray, keys: pa.ChunkedArray, markers: Sequence[str]) -> pa.ChunkedArray:
    """`values`, missing wherever their key is one of `markers`."""
    return pc.if_else(pc.is_in(keys, pa.array(markers, keys.type)), None, values)


def _unified(labels: pa.ChunkedArray, keys: pa.ChunkedArray, codes: NDArray[np.int32]) -> pd.Categorical:
    """One category for each key, under its commonest label, in sorted order."""
    markers = {*text.NO_TEXT, "na"}
    if len(labels) <= _MOST_CODES:
        written = set(labels.drop_null().to_pylist())
        # Beside EU and APAC, NA is North America; beside a plus, a dash is a minus.
        markers -= (
            {"na"}
            if len(written) > 1 and all(re.fullmatch("[A-Z]{2,5}", each) for each in written)
            else set()
        )
        markers -= {"-"} if "+" in written else set()
    distinct, group = _encoded(_without(keys, keys, sorted(markers)))
    by_label = pc.sort_indices(labels).to_numpy()
    by_use = by_label[np.argsort(-np.bincount(codes, minlength=len(labels))[by_label], kind="stable")]
    commonest = np.zeros(len(labels), bool)
    commonest[by_use[np.unique(group[by_use], return_index=True)[1]]] = True
    chosen = by_label[(commonest & distinct.is_valid().to_numpy(zero_copy_only=False)[group])[by_label]]
    category = np.full(len(distinct), -1)
    category[group[chosen]] = np.arange(len(chosen))
    return pd.Categorical.from_codes(
        category[group][codes], pd.Index(labels.take(chosen).to_pandas()).rename(None)
    )


def _whole_if_so(numbers: pd.Series) -> pd.Series:
    known = numbers.dropna()
    if not ((known % 1 == 0) & (known.abs() < 2**53)).all():
        return numbers
    return numbers.astype("Int64" if numbers.hasnans else "int64")
