"""What a column of a customer table is, judged from its header and its values."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from segmentr.errors import InputError, unknown_name
from segmentr.io.values.text import fold, words
from segmentr.messages import Text, msg
from segmentr.preparation.bands import NOT_KNOWN, band_order
from segmentr.preparation.features import (
    NO,
    YES,
    Feature,
    Kind,
    Stored,
    as_categories,
    fingerprint,
    number_text,
)

if TYPE_CHECKING:
    from segmentr.io.table import Table

#: What `kinds=` may call a column; a list of levels makes it ordered.
GIVEN_KINDS = ("number", "category", "date", "birth", "ignore")

# A category this rare cannot define a segment, and could point to a person.
_RARE_SHARE = 0.005
_RARE_ROWS = 5
_MOST_LEVELS = 60
# A list of answers or of product codes is seldom longer than this.
_MOST_ANSWERS = 12
# With fewer rows, all values may differ by chance, so only the header can reveal an id.
_ROWS_TO_TELL_IDS = 20
# Beside fewer distinct values than this, a -1 or a 99 is just one more step on the scale.
_VALUES_TO_TELL_SENTINELS = 8
_FREE_TEXT_LENGTH = 40
_YEARS = (1880, 2100)

_PERSONAL = re.compile(
    r"((first|last|full|given|family|middle|customer|client|contact|user|member|billing|shipping|nick) ?)?"
    r"name|surname|forename"
    r"|(.* )?(e ?mail|(tele)?phone|mobile|cell|fax|street|address)( (address|number|no|line))?( ?\d)?"
    r"|(.* )?(notes?|comments?|remarks?|password|ssn|passport|iban)"
    r"|.*(姓名|昵称|邮箱|电话|手机号?码?|地址|备注|身份证号?)"
)
_IDENTIFIER = re.compile(
    r"(.* )?(id|uuid|guid|key|ref)"
    r"|(customer|cust|client|user|member|account|card|row|order) ?(id|no|num|number)"
    r"|index|unnamed \d+|.*(编号|序号|卡号|账号|id号|[^ -~]id)"
)
_CODE = re.compile(
    r"(.* )?(id|code|cd|zip|zipcode|postcode|postal)|(store|branch|region) (no|nr|num|number)"
    r"|.*(代码|编码|邮编)"
)
# These name a code only if they have few values: a "living area" is an amount.
_KIND_OF = re.compile(
    r"(.* )?(type|region|state|district|area|country|city|branch|store|channel|category|cat|segment|cluster"
    r"|group|status|gender|sex|occupation|job|industry|source|method|marital|race|department|zone|territory)"
    r"|.*(类型|类别|地区|渠道|性别|职业)"
)
_QUANTITY = re.compile(
    r"\b(n|num|number|count|total|sum|avg|mean|per|pct|share|age|days|months|years|time|minutes|distance|km"
    r"|size|amount|amt|spend|spent|price|fee|income|salary|revenue|sales|cost|charges?|balance|limit|value"
    r"|score|visits|orders|purchases)\b|金额|数量|次数|收入|价格|消费"
)
_POSITION = re.compile(r"(.* )?(lat|latitude|lon|lng|longitude)|.*(经度|纬度)")
_BIRTH = re.compile(r"birth|\bborn\b|\b[dy]ob\b|出生|生日")
_YEAR = re.compile(r"\b(year|yr|since|joined)\b|年份")
#: The header of a part of a date.
CALENDAR = (
    r"((last )?(contact|call|order|purchase|visit|signup) )?(day|weekday|week|month|quarter|hour)"
    r"( of (the )?(day|week|month|year))?|月份|星期"
)
_OUTCOMES = ("y", "target", "label", "outcome")
_EMAIL = r"[^@\s]+@[^@\s]+\.\w+"


@dataclass(frozen=True)
class Finding:
    """A column's feature (None if it is left out), its stored cells, and what the receipt says of it.

    `decision` is given where the feature's kind does not say it all. A column that `defines` no segment is
    only profiled.
    """

    feature: Feature | None
    cells: pd.Series | None = None
    decision: Text = ""
    reason: Text = ""
    defines: bool = True


ONLY_PROFILED = msg("Profiled, but not clustered on")
AN_IDENTIFIER = Finding(None, decision=msg("Left out as an identifier"))
_PERSONAL_DETAILS = Finding(None, decision=msg("Left out as personal details or notes"))
_CONSTANT = Finding(None, decision=msg("Left out as constant or empty"))


def recognise(table: Table, column: str, *, wanted: bool = False) -> Finding:
    """What `column` is. One that the user `wanted` is not left out for looking like an id or a name."""
    header = " ".join(words(column))
    found = _recognised(table, column, header, wanted)
    if wanted or found.feature is None:
        return found
    if re.fullmatch(CALENDAR, header):
        reason = msg("A part of a date tells when a row was recorded, not who the customer is.")
    elif found.feature.kind == "flag" and header in _OUTCOMES:
        reason = msg("Its name marks an outcome, which segments should explain and not be made of.")
    else:
        return found
    return replace(found, decision=ONLY_PROFILED, reason=reason, defines=False)


def _recognised(table: Table, column: str, header: str, wanted: bool) -> Finding:
    # Typing a million ids takes seconds, and the first rows are enough to show what they are.
    if (
        not wanted
        and _IDENTIFIER.fullmatch(header)
        and len(table.raw(column)[:1000].unique()) > 2 * _MOST_LEVELS
    ):
        return AN_IDENTIFIER
    cells = table.typed(column)
    present = cells.dropna()
    distinct = present.nunique()
    if distinct <= 1:
        return _CONSTANT
    if pd.api.types.is_datetime64_any_dtype(cells):
        return Finding(Feature(column, "age" if _BIRTH.search(header) else "days_since", "date"), cells)
    is_number = pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)
    if not wanted and (left_out := _identifies(header, present, distinct, is_number)):
        return left_out
    if is_number:
        return _numeric(column, header, cells.astype(float), wanted)
    is_ordered = isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.ordered
    order = [str(level) for level in cells.cat.categories] if is_ordered else None
    return _categorical(column, as_categories(cells), "text", wanted, order)


def impose(table: Table, column: str, kind: str | Sequence[object]) -> Finding:
    """`column` as the `kind` that the user says it is."""
    return replace(_as_kind(table, column, kind), reason=msg("You set its kind."))


def _as_kind(table: Table, column: str, kind: str | Sequence[object]) -> Finding:
    if pd.api.types.is_list_like(kind):
        order = [str(level) for level in kind]
        cells = as_categories(table.categories(column))
        known = {fold(level) for level in order}
        if len(known) < len(order) or len(known & {fold(each) for each in cells.cat.categories}) < 2:
            raise InputError(
                f"kinds= must list the values of column {column!r} once each, from lowest to highest. "
                f"It has values such as {list(cells.cat.categories[:5])}, but the list is {order}."
            )
        return Finding(_ordered(column, cells, "text", order), cells)
    if kind not in GIVEN_KINDS:
        raise unknown_name("kind", kind, GIVEN_KINDS)
    if kind == "ignore":
        return Finding(None, decision=msg("Left out"))
    if kind == "number":
        return Finding(Feature(column, "number", "number"), table.numbers(column).astype(float))
    cells = table.typed(column)
    stored: Stored = "number" if pd.api.types.is_any_real_numeric_dtype(cells) else "text"
    if kind == "category":
        cells = as_categories(cells)
        return Finding(_category(column, cells, stored), cells)
    if stored == "number" and cells.dropna().between(*_YEARS).all():
        elapsed: Kind = "age" if kind == "birth" else "years_since"
        return Finding(Feature(column, elapsed, "number"), cells.astype(float))
    elapsed = "age" if kind == "birth" else "days_since"
    return Finding(Feature(column, elapsed, "date"), table.dates(column))


def _identifies(header: str, present: pd.Series, distinct: int, is_number: bool) -> Finding | None:
    """How the column tells customers apart instead of describing them, if it does."""
    if _IDENTIFIER.fullmatch(header) and distinct > min(len(present) / 2, _MOST_LEVELS):
        return AN_IDENTIFIER
    if is_number:
        # "Mobile" may head a count of visits as well as a telephone number.
        if _POSITION.fullmatch(header) or (_PERSONAL.fullmatch(header) and present.median() >= 1e6):
            return _PERSONAL_DETAILS
        if distinct < max(len(present), _ROWS_TO_TELL_IDS) or (present % 1).any() or _QUANTITY.search(header):
            return None
        is_serial = present.max() - present.min() < 1.05 * distinct
        return AN_IDENTIFIER if is_serial or present.min() >= 1e9 else None
    # "Email" or "Phone" may also head a yes or no, or a choice among a few answers.
    is_answer = distinct <= min(5, max(2, len(present) / 10)) and "name" not in header
    texts = pd.Series(present.unique()).astype(str)
    if (_PERSONAL.fullmatch(header) and not is_answer) or texts.str.fullmatch(_EMAIL).mean() > 0.5:
        return _PERSONAL_DETAILS
    if texts.str.len().median() > _FREE_TEXT_LENGTH and distinct > _MOST_ANSWERS:
        return Finding(None, decision=msg("Left out as free text"))
    if distinct == len(present) > 2 and not band_order(list(texts[:_MOST_LEVELS])):
        return AN_IDENTIFIER
    return None


def _numeric(column: str, header: str, cells: pd.Series, wanted: bool) -> Finding:
    values, counts = np.unique(cells[np.isfinite(cells)], return_counts=True)
    if len(values) < 2:
        return _CONSTANT
    is_whole = bool((values % 1 == 0).all())
    are_years = is_whole and counts[(values >= _YEARS[0]) & (values <= _YEARS[1])].sum() > 0.95 * counts.sum()
    if are_years and _BIRTH.search(header):
        return Finding(Feature(column, "age", "number"), cells)
    if are_years and _YEAR.search(header):
        return Finding(Feature(column, "years_since", "number"), cells)
    if values.tolist() == [0, 1]:
        return Finding(Feature(column, "flag", "number"), as_categories(cells))
    if is_whole and _are_codes(header, values, len(cells)):
        found = _categorical(column, as_categories(cells), "number", wanted, None)
        return replace(found, reason=msg("Its numbers are codes, not amounts."))
    feature = Feature(column, "number", "number", sentinels=_sentinels(values, counts))
    if not feature.sentinels:
        return Finding(feature, cells)
    decision = msg(
        "Numbers, with {values:list} taken to mean no value", values=[*map(number_text, feature.sentinels)]
    )
    return Finding(feature, cells, decision, msg("It is repeated, and lies apart from the real values."))


def _are_codes(header: str, values: np.ndarray, rows: int) -> bool:
    if _CODE.fullmatch(header):
        return True
    if _QUANTITY.search(header):
        return False
    # Unlike prices or counts, codes such as 101, 205 and 317 are equally long, and neither round nor close.
    are_arbitrary = (
        len(values) <= _MOST_ANSWERS
        and 100 <= values[0] > values[-1] / 10
        and not np.isin(values % 10, (0, 5, 9)).all()
        and values[-1] - values[0] > 2 * _MOST_ANSWERS
    )
    is_named = bool(_KIND_OF.fullmatch(header)) and len(values) <= _MOST_LEVELS
    return (
        is_named or (are_arbitrary and rows >= _ROWS_TO_TELL_IDS * len(values)) or values.tolist() == [1, 2]
    )


def _sentinels(values: np.ndarray, counts: np.ndarray) -> tuple[float, ...]:
    """Stand-ins such as -1 and 999: repeated, at one end, and apart from the rest, in any unit."""
    if len(values) < _VALUES_TO_TELL_SENTINELS:
        return ()
    found = []
    for end, inner, other_end in ((0, 1, -2), (-1, -2, 1)):
        digits = f"{abs(values[end]):.9e}".partition("e")[0].replace(".", "").rstrip("0")
        is_apart = abs(values[end] - values[inner]) > abs(values[inner] - values[other_end]) / 8
        is_only_negative = end == 0 and values[0] < 0 <= values[1]
        is_nines = len(digits) >= 2 and set(digits) == {"9"}
        if counts[end] >= 3 and ((is_only_negative and digits in ("1", "9")) or (is_nines and is_apart)):
            found.append(float(values[end]))
    return tuple(found)


def _categorical(
    column: str, cells: pd.Series, stored: Stored, wanted: bool, order: list[str] | None
) -> Finding:
    levels = list(cells.cat.categories)
    keys = {fold(level) for level in levels}
    if keys <= {*YES, *NO} and keys & {*YES} and keys & {*NO}:
        return Finding(Feature(column, "flag", stored), cells)
    if order is None and stored == "text" and len(levels) <= _MOST_LEVELS:
        order = band_order(levels)
    if order:
        return Finding(_ordered(column, cells, stored, order), cells)
    feature = _category(column, cells, stored)
    covered = cells.isin(feature.levels).sum() / cells.count()
    unknown = cells.isin(_not_known(levels)).sum() / cells.count()
    if covered < 0.5 * (1 - unknown) and not wanted:
        return Finding(
            None, decision=msg("Left out, as most of its {n:count} values are rare", n=len(levels))
        )
    if not feature.rare:
        return Finding(feature, cells)
    reason = msg("They hold {share:percent} of customers, and are still profiled.", share=1 - covered)
    return Finding(feature, cells, msg("Categories, with rare and unknown values not clustered on"), reason)


def _not_known(levels: Iterable[str]) -> list[str]:
    return [level for level in levels if re.fullmatch(NOT_KNOWN, fold(level).replace("_", " "))]


def _ordered(column: str, cells: pd.Series, stored: Stored, order: list[str]) -> Feature:
    outside = {fingerprint(level) for level in cells.cat.categories} - {fingerprint(each) for each in order}
    return Feature(column, "ordered", stored, tuple(order), tuple(sorted(outside)))


def _category(column: str, cells: pd.Series, stored: Stored) -> Feature:
    counts = cells.value_counts(sort=False)
    fewest = max(min(_RARE_ROWS, len(cells) // 20), _RARE_SHARE * len(cells))
    # "Unknown" is a gap in the data, not a kind of customer. NA may be a region.
    known = counts.drop([level for level in _not_known(counts.index[counts >= fewest]) if level != "NA"])
    common = known[known >= fewest].sort_values(ascending=False, kind="stable").index[:_MOST_LEVELS]
    is_common = counts.index.isin(common)
    rare = tuple(sorted(map(fingerprint, counts.index[~is_common])))
    return Feature(column, "category", stored, tuple(counts.index[is_common]), rare)
