"""From a survey of a column to its format, or to the refusal that names what is in doubt."""

from __future__ import annotations

import re
from collections.abc import Callable

from segmentr.errors import InputError
from segmentr.io.values.conventions import Contest, too_many
from segmentr.io.values.dates import DateSurvey
from segmentr.io.values.numbers import NumberSurvey

# Prices with three decimals among whole ones are chance when they are few, and thousands when they are many.
_FEW_DECIMALS = 2


class WrongKindError(InputError):
    """A column does not hold the kind of value that was asked of it."""


def decimal_mark(
    column: str,
    survey: NumberSurvey,
    given: str | None,
    elsewhere: Callable[[], str | None],
    semicolons: bool,
) -> str | None:
    """The decimal mark of `column`, or None if it has only whole numbers.

    `elsewhere` gives the mark that the rest of the file uses. `semicolons` says that they separate the
    file's cells, as they do where the decimal mark is a comma.
    """
    contest = survey.contest
    _refuse_unreadable(column, contest, given, "numbers", "decimal")
    if len(survey.units) > 1:
        first, second = survey.units[:2]
        raise WrongKindError(
            f"Column {column!r} mixes currencies or units, such as {first!r} and {second!r}, which cannot be "
            "summed or compared. Convert them to one, or keep one with where=."
        )
    if mark := given or contest.winner:
        return mark
    doubtful = contest.both_ways
    if not doubtful.rows:
        return None
    if mark := elsewhere():
        return mark
    if "," in doubtful.example:
        # Beside 12 and 980, `1,234` is the next size up; a list of prices would show other decimals too.
        if survey.some_whole and not semicolons:
            return "."
    elif not (semicolons or survey.units or (survey.some_whole and doubtful.rows > _FEW_DECIMALS)):
        return "."
    raise InputError(
        f"Column {column!r} has numbers such as {doubtful.example!r}, where the mark may separate thousands "
        "or decimals, and nothing in the file settles it. Name the decimal mark: decimal='.' or decimal=','."
    )


def date_order(
    column: str, survey: DateSurvey, given: str | None, elsewhere: Callable[[], str | None]
) -> str | None:
    """The order of day, month and year in `column`, or None if no cell depends on it."""
    contest = survey.contest
    if survey.year_first == "better":
        return "ymd"
    _refuse_unreadable(column, contest, given, "dates", "date_order")
    if given:
        return given
    example = contest.both_ways.example or max(cases.example for cases in contest.only.values())
    if survey.year_first == "likely":
        raise InputError(
            f"Column {column!r} has dates such as {example!r}, where the year may come first or last. "
            "Name the order: date_order='ymd', 'dmy' or 'mdy'."
        )
    if contest.winner:
        return contest.winner
    if not contest.both_ways.rows:
        # 05/05/2024 is the same day either way, but is read only with an order.
        return "dmy" if survey.needs_order else None
    # No country writes the month first with points.
    if order := elsewhere() or ("dmy" if re.match(r"\d+\.", example) else None):
        return order
    raise InputError(
        f"Column {column!r} has dates such as {example!r}, which read both day first and month first, and "
        "nothing in the file settles it. Name the order: date_order='dmy' or date_order='mdy'."
    )


def _refuse_unreadable(column: str, contest: Contest, given: str | None, kind: str, option: str) -> None:
    if not given and contest.mixed and not too_many(contest.neither.rows, contest.rows):
        first, second = (cases.example for cases in contest.only.values())
        raise InputError(
            f"Column {column!r} writes {kind} in two ways, such as {first!r} and {second!r}. Make them "
            f"alike, or say which is right with {option}=, which sets the few others aside."
        )
    bad = contest.unreadable(given or contest.winner)
    if too_many(bad.rows, contest.rows):
        way_out = f"Check {option}={given!r}, correct them" if given else "Correct them"
        raise WrongKindError(
            f"Column {column!r} should hold {kind}, but {bad.rows:,} of its {contest.rows:,} values cannot "
            f"be read as such, for example {bad.example[:60]!r}. {way_out}, or name another column."
        )
