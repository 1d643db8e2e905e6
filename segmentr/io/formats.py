"""The format of each column of one source: proposed from its first rows, or decided from all of them.

A proposal reads only the cells that agree with it. So a scan that meets no unreadable cell has verified it,
and one that does asks for the thorough decision.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from segmentr.io.receipt import Choice
from segmentr.io.sources.options import ReadOptions
from segmentr.io.values import dates, deciding, numbers
from segmentr.io.values.conventions import Query
from segmentr.io.values.dates import DateFormat, DateSurvey, quick_layout
from segmentr.io.values.deciding import WrongKindError
from segmentr.io.values.numbers import NumberFormat, NumberSurvey
from segmentr.io.values.text import all_match, blank_sql, filled, is_date, is_text, share, text_sql
from segmentr.messages import msg

_ORDERS = {"dmy": msg("day first"), "mdy": msg("month first"), "ymd": msg("year first")}
# Enough of another column to see how it writes its decimals or dates.
_GLANCE = 2_000


@dataclass(frozen=True)
class Typing:
    """SQL for a column's values, which is NULL where a cell is `blank` or unreadable."""

    sql: str
    blank: str
    choices: tuple[Choice, ...] = ()
    #: For dates, the same without the time of day, which is cheaper to read.
    day_sql: str = ""
    #: For dates, the order of day, month and year, if they need one.
    order: str | None = None


def decimal_choices(column: str, mark: str | None) -> tuple[Choice, ...]:
    """The receipt's line for a decimal comma. A point goes without saying."""
    choice = Choice(msg("Numbers in {column}", column=column), msg("decimal comma"), option="decimal")
    return (choice,) if mark == "," else ()


@dataclass(frozen=True)
class Formats:
    """`tally` counts a column's values, in all rows or in the `sample`, for the queries of a survey."""

    sample: pa.Table
    options: ReadOptions
    semicolons: bool
    tally: Callable[[str, bool], Query]

    def numbers(self, column: str, cell: str, thorough: bool) -> Typing:
        kind = self.sample[column].type
        blank = blank_sql(cell, kind)
        if is_date(kind):
            raise WrongKindError(
                f"Column {column!r} should hold numbers, but holds dates. Name another column."
            )
        if pa.types.is_floating(kind):
            # Through text, a single-precision 12.1 is 12.1 and not 12.100000381.
            exact = f"{cell}::VARCHAR::DOUBLE" if kind == pa.float32() else cell
            return Typing(f"CASE WHEN isfinite({cell}) THEN {exact} END", blank)
        if not is_text(kind):
            return Typing(f"{cell}::DOUBLE", blank)
        form = self._number_format(column, thorough)
        return Typing(form.sql(cell), blank, decimal_choices(column, form.decimal))

    def dates(self, column: str, cell: str, thorough: bool) -> Typing:
        kind = self.sample[column].type
        blank = blank_sql(cell, kind)
        if is_date(kind):
            return Typing(f"{cell}::TIMESTAMP", blank, day_sql=f"{cell}::DATE")
        form = self._date_format(column, thorough)
        text = cell if is_text(kind) else text_sql(cell, kind)
        subject = msg("Dates in {column}", column=column)
        choices = (Choice(subject, _ORDERS[form.order], option="date_order"),) if form.order else ()
        return Typing(form.sql(text), blank, choices, form.sql(text, "DATE"), form.order)

    def plain_mark(self, values: pa.Array | pa.ChunkedArray) -> str | None:
        """The decimal mark of plain numbers that leave no doubt of it, "" for whole ones, else None."""
        given = self.options.get("decimal")
        mark = given or ("," if pc.any(pc.match_substring(values, ",")).as_py() else ".")
        if not (all_match(values[:_GLANCE], numbers.PLAIN[mark]) and all_match(values, numbers.PLAIN[mark])):
            return None
        if given:
            return given
        for some in (values[:_GLANCE], values):
            marked = some.filter(pc.match_substring(some, mark))
            if not all_match(marked, numbers.GROUPED_OR_DECIMAL):
                return mark
        return None if len(marked) else ""

    def _number_format(self, column: str, thorough: bool) -> NumberFormat:
        if not thorough and (mark := self.plain_mark(filled(self.sample[column]))) is not None:
            return NumberFormat(mark or None)
        given = self.options.get("decimal")
        survey = NumberSurvey.of(self.tally(column, thorough))
        contest = survey.contest
        if thorough:
            mark = deciding.decimal_mark(column, survey, given, lambda: self._decimal_mark, self.semicolons)
        elif len(survey.units) > 1 or (
            not (given or contest.winner) and (contest.both_ways.rows or contest.mixed)
        ):
            return self._number_format(column, thorough=True)
        else:
            mark = given or contest.winner
        return NumberFormat(mark, survey.spellings)

    def _date_format(self, column: str, thorough: bool) -> DateFormat:
        values = self.sample[column].drop_null().cast(pa.string())
        given = self.options.get("date_order")
        if not thorough and all_match(values, f"^{dates.ISO_START}"):
            return DateFormat(None)
        query = self.tally(column, thorough)
        survey = DateSurvey.of(query, given)
        if thorough:
            order = deciding.date_order(column, survey, given, lambda: self._date_order)
        elif survey.needs_order and not given and (not survey.contest.winner or survey.year_first != "worse"):
            return self._date_format(column, thorough=True)
        else:
            order = given or survey.contest.winner
        example = values[len(values) // 2].as_py() if len(values) else ""
        return DateFormat(order, quick_layout(example, order))

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The decimal mark of the columns that leave no doubt of theirs, if they agree."""
        marks = {
            self.plain_mark(filled(self.sample[column]))
            or NumberSurvey.of(self.tally(column, False)).contest.winner
            for column in self._like(numbers.SHAPE, r"\d[.,]\d")
        } - {None}
        return marks.pop() if len(marks) == 1 else None

    @cached_property
    def _date_order(self) -> str | None:
        """The date order of the columns that leave no doubt of theirs, if they agree."""
        columns = self._like(dates.SHAPE, r"^\s*\d\d?\D\d")
        orders = {DateSurvey.of(self.tally(column, False)).contest.winner for column in columns} - {None}
        return orders.pop() if len(orders) == 1 else None

    def _like(self, shape: str, telling: str) -> list[str]:
        """The text columns that mostly have `shape`, and have a value that may tell their convention."""
        return [
            name
            for name, values in zip(self.sample.column_names, self.sample.columns, strict=True)
            if is_text(values.type)
            and share(values, telling)
            and share(filled(values[:_GLANCE]), shape) > 0.9
        ]
