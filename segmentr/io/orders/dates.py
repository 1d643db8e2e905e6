"""The log's calendar: days as whole numbers, `as_of`, and dates too far from the rest to be true."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from segmentr.errors import InputError
from segmentr.io.table import read_table

Day: TypeAlias = str | date | np.datetime64

_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class _Stray:
    """Rows beyond a silence of `gap_days` are slips if they are at most this `share` of the log."""

    gap_days: int
    share: float


# The longer the silence, the more rows can lie beyond it and still be a slip or a placeholder.
_TOO_LATE = (_Stray(90, 0.005), _Stray(730, 0.1), _Stray(3650, 0.5))
# Old logs often start thinly, so only placeholders such as 1900-01-01 count as too early.
_TOO_EARLY = (_Stray(3650, 0.1),)
# A seasonal business falls silent every year: a stray's silence is this many times any other.
_UNUSUAL_GAP = 2


def day_number(day: date) -> int:
    return (day - _EPOCH).days


def day_date(number: int) -> date:
    return _EPOCH + timedelta(days=int(number))


def parse_day(day: Day, option: str) -> date:
    """The calendar day of an option's value. Text is read as a file's dates are."""
    if isinstance(day, np.datetime64):
        day = str(day)
    if isinstance(day, datetime) and day == day:  # NaT is a datetime too.
        return day.date()
    if type(day) is date:
        return day
    try:
        return read_table(pa.table({option: [str(day)]})).dates(option).dropna().iloc[0].date()
    except (InputError, IndexError):
        raise InputError(f"{option}={day!r} is not a clear date. Write it as 2024-12-31.") from None


def believable_span(days: NDArray[np.int64], rows: NDArray[np.int64]) -> tuple[int, int]:
    """The first and last of the sorted `days` that are not strays. `rows` counts each day's rows."""
    start = len(days) - _days_before_strays(-days[::-1], rows[::-1], _TOO_EARLY)
    days, rows = days[start:], rows[start:]
    return int(days[0]), int(days[_days_before_strays(days, rows, _TOO_LATE) - 1])


def _days_before_strays(days: NDArray[np.int64], rows: NDArray[np.int64], rules: tuple[_Stray, ...]) -> int:
    gaps = np.diff(days)
    share_beyond = (rows.sum() - np.cumsum(rows)[:-1]) / rows.sum()
    longest_before = np.maximum.accumulate(np.append(0, gaps))[:-1]
    far = np.any([(gaps > rule.gap_days) & (share_beyond <= rule.share) for rule in rules], axis=0)
    breaks = np.flatnonzero(far & (gaps > _UNUSUAL_GAP * longest_before))
    if not len(breaks):
        return len(days)
    # Without the farthest strays, nearer ones may stand out.
    return _days_before_strays(days[: breaks[0] + 1], rows[: breaks[0] + 1], rules)
