"""Numbers as people write them: either decimal mark, grouped digits, a currency, accountants' negatives."""

from __future__ import annotations

import re
from dataclasses import dataclass

from segmentr.io.values.conventions import Contest, Query
from segmentr.io.values.text import SPACE, literal, narrow_sql

_CURRENCY_CODES = (
    "USD EUR GBP JPY CNY RMB CHF CAD AUD NZD HKD SGD TWD KRW INR BRL MXN SEK NOK DKK PLN CZK HUF RON TRY RUB "
    "UAH ZAR AED SAR ILS THB MYR IDR PHP VND ARS CLP COP NGN EGP"
)
_OTHER_UNITS = "元 円 kr zł Kč Ft lei руб Rs Rp RM Fr TL % km kg mm cm m g pcs years months days 件 岁"
_ANY_UNIT = "|".join([r"[A-Z]{0,2}\p{Sc}", *_CURRENCY_CODES.split(), *_OTHER_UNITS.split()])
_SAME_UNIT = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£"} | dict.fromkeys(
    ("￥", "元", "円", "CNY", "RMB", "CN¥", "JPY"), "¥"
)

_MINUS = "[-−–]"
_GAP = rf"(?:{SPACE}|['’])"
_EXPONENT = r"(?:[eE][-+]?\d\d?)?"

#: For each decimal mark, the pattern of numbers with nothing else in them.
PLAIN = {mark: rf"^-?\d+(?:[{mark}]\d+)?{_EXPONENT}$" for mark in ".,"}
#: A plain number that the other decimal mark would make a thousand times larger.
GROUPED_OR_DECIMAL = r"^-?[1-9]\d{0,2}[.,]\d{3}$"


def _dressed(digits: str, unit: str) -> str:
    """The pattern of `digits` with a sign and a unit on either side, or in brackets."""
    unit = rf"(?:{SPACE}*(?:{unit})\.?)?{SPACE}*" if unit else f"{SPACE}*"
    signed = rf"(?:{_MINUS}|\+)?{unit}{digits}{unit}|{unit}{_MINUS}{digits}{unit}"
    return rf"(?:{signed}|{unit}{digits}{unit}{_MINUS}{unit}|{unit}\({unit}{digits}{unit}\){unit})"


#: Text that may be a number under some convention: a quick test before the real one.
SHAPE = "^" + _dressed(rf"[.,．，]?[\d０-９](?:[\d０-９.,．，]|{_GAP})*{_EXPONENT}", _ANY_UNIT) + "$"


@dataclass(frozen=True)
class NumberFormat:
    """One column's way of writing numbers. With no `decimal` mark yet known, it reads only whole numbers."""

    decimal: str | None
    units: tuple[str, ...] = ()

    def sql(self, cell: str) -> str:
        """The text `cell` as a DOUBLE, or NULL if it is not a number in this format."""
        bare = cell
        for mark in (*sorted(self.units, key=len, reverse=True), self._group_mark):
            bare = f"replace({bare}, {literal(mark)}, '')"
        unit = "|".join(map(re.escape, self.units))
        digits = self._digits(re.escape(self._group_mark), bare_fraction=False)
        usual = f"-?(?:{unit})?{digits} ?(?:{unit})?"
        # Each branch reads what the last would, at a fraction of its cost.
        branches = [
            f"WHEN regexp_full_match({cell}, {literal(usual)}) THEN {self._cast(bare)}",
            f"ELSE {self._any_spelling(cell, unit)}",
        ]
        if self.decimal != ",":
            # The cast alone would take `1_000`, `inf` and `nan`.
            strays = " AND ".join(
                f"NOT contains({cell}, '{each}')" for each in ("_" if self.decimal else "_.")
            )
            plain = f"TRY_CAST({cell} AS DOUBLE)"
            branches.insert(0, f"WHEN isfinite({plain}) AND {strays} THEN {plain}")
        return f"CASE {' '.join(branches)} END"

    @property
    def _group_mark(self) -> str:
        return {".": ",", ",": ".", None: " "}[self.decimal]

    def _digits(self, group: str, bare_fraction: bool = True) -> str:
        # Groups of two are Indian: 12,34,567.
        whole = rf"(?:\d{{1,40}}|[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}})"
        if self.decimal is None:
            return whole
        mark = re.escape(self.decimal)
        number = rf"{whole}(?:{mark}\d*)?"
        return rf"(?:{number}|{mark}\d+)" if bare_fraction else number

    def _cast(self, digits: str) -> str:
        pointed = f"replace({digits}, ',', '.')" if self.decimal == "," else digits
        return f"TRY_CAST({pointed} AS DOUBLE)"

    def _any_spelling(self, cell: str, unit: str) -> str:
        text = narrow_sql(cell)
        group = f"(?:{re.escape(self._group_mark)}|{_GAP})"
        number = self._digits(group) + _EXPONENT
        # The point of `Rs.5` belongs to the unit.
        unitless = rf"regexp_replace({text}, '[a-zб]\.', '', 'g')"
        digits = f"regexp_extract(regexp_replace({unitless}, {literal(group)}, '', 'g'), {literal(number)})"
        negative = f"regexp_matches({text}, '[(]|(?:^|[^eE]){_MINUS}')"
        return (
            f"CASE WHEN regexp_full_match({text}, {literal(f'{SPACE}*{_dressed(number, unit)}{SPACE}*')}) "
            f"THEN {self._cast(digits)} * CASE WHEN {negative} THEN -1 ELSE 1 END END"
        )


@dataclass(frozen=True)
class NumberSurvey:
    """What a column's values say about their format. `units` has one example of each different unit."""

    contest: Contest
    spellings: tuple[str, ...]
    units: tuple[str, ...]
    some_whole: bool

    @classmethod
    def of(cls, query: Query) -> NumberSurvey:
        text = narrow_sql("v")
        found = query(f"""
            SELECT regexp_extract_all({text}, {literal(_ANY_UNIT)}), min(v), sum(n),
                bool_or(NOT regexp_matches({text}, '[.,]'))
            FROM tally WHERE regexp_matches({text}, {literal(SHAPE)}) GROUP BY 1 ORDER BY 3 DESC, 2""")
        examples: dict[frozenset[str], str] = {}
        for spelling, example, _, _ in found:
            if spelling:
                examples.setdefault(frozenset(_SAME_UNIT.get(each, each) for each in spelling), example)
        spellings = tuple(sorted({each for spelling, *_ in found for each in spelling}))
        rivals = {mark: NumberFormat(mark, spellings).sql("v") for mark in ".,"}
        some_whole = any(whole for *_, whole in found)
        return cls(Contest.between(query, rivals), spellings, tuple(examples.values()), some_whole)
