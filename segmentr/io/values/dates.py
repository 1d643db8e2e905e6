"""Dates as people and programs write them. A time zone is never applied: the date is the one written."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from segmentr.io.values.conventions import Contest, Query
from segmentr.io.values.text import SPACE, literal, narrow_sql

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )"
_DIGITS = r"[\d０-９]{1,4}"

#: Text that may be a date. A bare number is not: that is a date only in a column known to hold dates.
SHAPE = (
    rf"(?i)^{SPACE}*{_WEEKDAY}?(?:{_DIGITS}[-/.／－年] ?[\d０-９]{{1,2}}[-/.／－月] ?{_DIGITS}"
    rf"|{_DIGITS}(?:st|nd|rd|th)?[-/. ]*(?:{_MONTH})[a-z]*[-/., ]*{_DIGITS}"
    rf"|(?:{_MONTH})[a-z]*[-/. ]*{_DIGITS}(?:st|nd|rd|th)?[-/., ]+{_DIGITS})(?:$|[^\d０-９./-])"
)
ISO_START = r"[12]\d{3}-\d\d-\d\d"
_ISO = rf"{ISO_START}(?:[ T][\d:.]+Z?)?"
#: The same, or a number that may stand for a date: 19970101, Excel's 45000, or a Unix time.
NUMBERED = rf"{SHAPE}|^(?:[2-5]\d{{4}}|(?:19|20)\d{{6}}(?:[ T]?[\d:]{{4,8}})?|\d{{9,13}})(?:[.,]\d+)?$"
_COMPACT = r"^(?:19|20)\d{6}(?:[ T]?\d\d:?\d\d.*)?$"

# Applied in turn, these leave a date's fields between single spaces: `Mon, 4th March 24, 1:05pm GMT` gives
# `4 mar 24 1 05 pm`.
_TO_FIELDS = (
    (f"{SPACE}+", " "),
    (rf"^ ?{_WEEKDAY}?| $| at\b", ""),
    (r"(:\d\d)[.,]\d+", r"\1"),
    (r"(:\d\d(?: ?[ap]m)?) ?(?:z|utc|gmt|[a-z]{1,3}t)? ?(?:[-+]\d\d?(?::?\d\d)?)?$", r"\1"),
    (r"上午 ?(.*)", r" \1 am"),
    (r"下午 ?(.*)", r" \1 pm"),
    (rf"({_MONTH})[a-z]*|(\d)(?:st|nd|rd|th|t)|([ap]m)$", r"\2 \1\3 "),
    (r"^(\d{4})(\d\d)(\d\d)(?: ?(\d\d)(\d\d)(\d\d))?", r"\1 \2 \3 \4 \5 \6"),
    (r"[-/.,:年月日号时分秒 ]+", " "),
    ("^ | $", ""),
)
# Two-digit years from 40 on are birthdays of the last century, not orders of the future.
_CENTURIES = (("[4-9]", "19"), ("[0-3]", "20"))
_TIMES = ("", " %H %M", " %H %M %S", " %I %M %p", " %I %M %S %p")
_NUMERIC = {"dmy": ("%d %m y%Y",), "mdy": ("%m %d y%Y",)}

# Layouts that one call of `strptime` reads, tried before the steps above.
_QUICK_DAYS = {"dmy": ("%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"), "mdy": ("%m/%d/%Y", "%m-%d-%Y")}
_QUICK_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")

# Excel's day numbers from 1954 to 2064, and Unix times from 1973 to 2096.
_SERIAL_DAYS = "20000 AND 60000"
_UNIX_SECONDS = "1e8 AND 4e9"
_EXCEL_DAY_OF_1970 = 25569

# Years with two digits come first if that packs the dates into a quarter of the time, over enough dates.
_TIGHTER = 4
_ENOUGH_DATES = 10


@dataclass(frozen=True)
class DateFormat:
    """One column's way of writing dates. With no `order` yet known, it reads only what has one meaning.

    `quick` is the `strptime` layout of a typical cell. It makes reading cheaper and changes no result.
    """

    order: str | None
    quick: str | None = None

    def sql(self, cell: str, kind: str = "TIMESTAMP") -> str:
        """The text `cell` as a TIMESTAMP or a DATE, or NULL if it is not a date in this format."""
        if self.quick == "%Y%m%d":
            quick = f"CASE WHEN strlen({cell}) = 8 THEN try_strptime({cell}, '%Y%m%d') END"
        elif self.quick:
            quick = f"try_strptime({cell}, {literal(self.quick)})"
        elif kind == "DATE":
            quick = f"TRY_CAST({cell} AS DATE)"
        else:  # This cast would apply an offset, so it gets no cell that has one.
            quick = f"CASE WHEN regexp_full_match({cell}, '{_ISO}') THEN TRY_CAST({cell} AS TIMESTAMP) END"
        # The library's parsers take `31/12/22` for a date in the year 22 or 31, and `epoch` for 1970.
        fits = f"strlen({cell}) >= 8 AND {quick} BETWEEN '1000-01-01' AND '9999-12-30'"
        return f"CASE WHEN {fits} THEN ({quick})::{kind} ELSE ({self._any_spelling(cell)})::{kind} END"

    def _any_spelling(self, cell: str) -> str:
        text = narrow_sql(cell)
        steps = [*_TO_FIELDS]
        for decade, century in _CENTURIES:
            if self.order == "ymd":
                steps.append((rf"^({decade}\d \d)", rf"{century}\1"))
            steps.append((rf"^(\w{{1,3}} \w{{1,3}} )({decade}\d)\b", rf"\1{century}\2"))
        # The year is marked, so that `%Y` cannot take a shorter field for it.
        steps.append((r"\b(\d{4})\b", r"y\1"))
        fields = f"lower({text})"
        for pattern, replacement in steps:
            fields = f"regexp_replace({fields}, {literal(pattern)}, {literal(replacement)}, 'g')"
        days = ("y%Y %m %d", "y%Y %b %d", "%d %b y%Y", "%b %d y%Y", *_NUMERIC.get(self.order or "", ()))
        layouts = ", ".join(literal(day + time) for time in _TIMES for day in days)
        written = f"regexp_matches({text}, {literal(SHAPE)}) OR regexp_matches(trim({text}), '{_COMPACT}')"
        number = f"TRY_CAST(replace({cell}, ',', '.') AS DOUBLE)"
        return f"""CASE WHEN {written} THEN try_strptime({fields}, [{layouts}])
            WHEN {number} BETWEEN {_SERIAL_DAYS}
                THEN make_timestamp(round(({number} - {_EXCEL_DAY_OF_1970}) * 86400)::BIGINT * 1000000)
            WHEN {number} BETWEEN {_UNIX_SECONDS} THEN make_timestamp(({number} * 1e6)::BIGINT)
            WHEN {number} / 1000 BETWEEN {_UNIX_SECONDS} THEN make_timestamp(({number} * 1e3)::BIGINT) END"""


def quick_layout(example: str, order: str | None) -> str | None:
    """The `strptime` layout of `example`, if it is a common one other than ISO."""
    days = ("%Y%m%d", *_QUICK_DAYS.get(order or "", ()))
    for layout in (day + time for day in days for time in _QUICK_TIMES):
        try:
            datetime.strptime(example, layout)
        except ValueError:
            continue
        return layout
    return None


@dataclass(frozen=True)
class DateSurvey:
    """What a column's values say about the order of day, month and year.

    `year_first` compares `24/03/31` read as 2024 with its reading as 2031: "better" if more cells can be read
    so, "likely" if as many can and they lie much closer together, else "worse".
    """

    contest: Contest
    needs_order: bool
    year_first: Literal["better", "likely", "worse"]

    @classmethod
    def of(cls, query: Query, order: str | None = None) -> DateSurvey:
        """Survey the values. If the user has given the `order`, it is one of the two that are tried."""
        orders = ("ymd" if order == "ymd" else "mdy", "dmy")
        contest = Contest.between(query, {each: DateFormat(each).sql("v", "DATE") for each in orders})
        short = r"regexp_matches(v, '^\d\d[-/.年]\d\d?[-/.月]\d\d?(?:\D|$)')"
        numeric = r"regexp_matches(v, '(?:^|\s)[\d０-９]{1,2}[-/.／－] ?[\d０-９]')"
        [(needs_order, some_short)] = query(f"SELECT bool_or({numeric}), bool_or({short}) FROM tally")
        if order or not some_short:
            return cls(contest, bool(needs_order), "worse")
        (read, dates, span), (rival_read, _, rival_span) = (
            query(f"""SELECT count(day), count(DISTINCT day), max(day) - min(day)
                FROM (SELECT {DateFormat(each).sql("v", "DATE")} AS day FROM tally WHERE {short})""")[0]
            for each in ("ymd", max(contest.only, key=lambda name: contest.only[name].rows))
        )
        if read != rival_read:
            return cls(contest, True, "better" if read > rival_read else "worse")
        tighter = dates >= _ENOUGH_DATES and _TIGHTER * span < rival_span
        return cls(contest, True, "likely" if tighter else "worse")
