"""A column's header as words: ``NumWebVisits_12m`` is "number web visits 12m"."""

from __future__ import annotations

import re
from dataclasses import dataclass

_ABBREVIATIONS = {
    "acct": "account", "acq": "acquisition", "amt": "amount", "avg": "average", "bal": "balance",
    "cat": "category", "chg": "change", "cmp": "campaign", "cnt": "count", "ct": "count", "cust": "customer",
    "dep": "dependents", "dt": "date", "edu": "education", "emp": "employment", "est": "estimated",
    "flg": "flag", "freq": "frequency", "hh": "household", "hrs": "hours", "inc": "income",
    "intl": "international", "lvl": "level", "mins": "minutes", "mnt": "amount", "mos": "months",
    "mth": "month", "mths": "months", "nb": "number", "nbr": "number", "num": "number", "pct": "percent",
    "pmt": "payment", "pref": "preferred", "prev": "previous", "prod": "product", "prods": "products",
    "purch": "purchases", "qty": "quantity", "rev": "revenue", "svc": "service", "tot": "total",
    "trans": "transaction", "trx": "transaction", "txn": "transaction", "txns": "transactions", "wk": "week",
    "yr": "year", "yrs": "years",
}  # fmt: skip
_ACRONYMS = frozenset({
    "aov", "api", "arpu", "arr", "atm", "aum", "b2b", "b2c", "bmi", "clv", "crm", "csat", "ctr", "dsl",
    "eur", "ev", "gb", "gbp", "gmv", "iap", "hd", "kpi", "ltv", "mrr", "nps", "os", "pos", "pt", "rfm",
    "roi", "sku", "sms", "sso", "tv", "uk", "usd", "vip",
})  # fmt: skip

_UNITS = "mm|cm|km|g|kg|lbs?|sqm|sqft|kwh|mb|gb|usd|eur|gbp|cny|k"
_BRACKETED = re.compile(r"\s*[(（\[][^()（）\[\]]*[)）\]]\s*$")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-z]{2})(?=\d)")
_PERIOD = (
    r"((in |over )?(the )?(last|past|per|a|in) (\d+ ?)?(day|week|month|quarter|year)s?"
    r"|(last |past |l)?\d+ ?([dwmy]|mo|(day|week|month|year)s?)|(?:19|20)\d\d|[ym]td|ltm)"
)
# Words that say over what period, in what unit or of whom a thing is measured, but not what it is.
_QUALIFIER = re.compile(
    rf"\b({_PERIOD}|total|average|mean|median|annual|yearly|monthly|weekly|daily|lifetime|estimated|current"
    r"|customer|client|is|has|have|flag|yn|preferred|favou?rite|primary|main|top"
    r"|^(member|user|guest|patient|donor|driver|player|subscriber|household|policyholder)(?= \w)"
    r"|desc(ription)?$)\b"
    r"|^(客户|用户|顾客|是否|有无|累计|平均|历史|常用|偏好|首选|主要|总|每?[年月周日](?![龄限纪份期])均?度?"
    r"|(最?近|过去)[\d一二三六半]+个?[天日周月年])+"
)
_COUNTING = re.compile(r"^((?:total |average )?)(?:number|count|n|no(?= of))(?: of)? (.+)")


@dataclass(frozen=True)
class Header:
    """`words` reads well within a sentence; `unit` is a closing bracket such as " (k$)"."""

    written: str
    words: str
    unit: str = ""

    @classmethod
    def read(cls, text: str) -> Header:
        bracket = _BRACKETED.search(text)
        stem, unit = (text[: bracket.start()], bracket[0]) if bracket and bracket.start() else (text, "")
        tokens = re.sub(r"_+|(?<=[a-zA-Z])\.(?=[a-zA-Z])", " ", _HUMP.sub(" ", stem)).split()
        words = " ".join(_word(token, shouted=stem.isupper() and len(stem) > 4) for token in tokens)
        if not unit and (measured := re.fullmatch(rf"(.+) ({_UNITS})", words, re.IGNORECASE)):
            words, unit = measured[1], f" ({measured[2]})"
        words = re.sub(r"(?<=[a-z]{3}s) (day|week|month|year)$", r" per \1", words)
        return cls(text, words or text, unit.rstrip())

    @property
    def is_count(self) -> bool:
        return self._key.endswith((" count", "次数", "数量", "个数", "笔数"))

    @property
    def thing(self) -> str:
        """What is counted or had: "support calls" for "number of support calls"."""
        return re.sub(r"^(has|is) | (flag|yn)$", "", _COUNTING.sub(r"\2", self.words))

    @property
    def spoken(self) -> str:
        """The words as one would say them. A plural needs no "number of"."""
        counted = _COUNTING.fullmatch(self.words)
        if not counted:
            return self.words
        return counted[1] + (counted[2] if re.search(r"s\b", counted[2]) else f"{counted[2]} count")

    @property
    def is_cryptic(self) -> bool:
        """Whether the header is a code, such as ``V12``, that tells a reader nothing."""
        is_numbered = re.fullmatch(r"(col(umn)?|var(iable)?|feat(ure)?|attr|field|num(ber)?) ?\d+", self._key)
        return self.words.isascii() and bool(is_numbered or not re.search(r"[a-z]{3}|[A-Z]{2}", self.words))

    def readings(self) -> list[str]:
        """Lower-case forms to look up in the vocabulary, from the most literal to the barest."""
        bare = " ".join(_QUALIFIER.sub("", self._key).split())
        return list(dict.fromkeys([self._key, bare, bare.removesuffix(" count")]))

    @property
    def _key(self) -> str:
        return _COUNTING.sub(r"\1\2 count", self.words.lower().replace("-", " "))


def as_written(phrase: str) -> str:
    """A lower-case phrase with its acronyms restored."""
    return " ".join(word.upper() if word in _ACRONYMS else word for word in phrase.split())


def _word(token: str, *, shouted: bool) -> str:
    lower = token.lower()
    if lower in _ABBREVIATIONS:
        return _ABBREVIATIONS[lower]
    is_acronym = token.isupper() and 1 < len(token) <= 4 and not shouted
    return token if is_acronym or not token.isascii() else as_written(lower)
