"""Categories that have an order: "25-34" before "35-44", "low" before "high"."""

import re
from collections.abc import Sequence

from segmentr.io.values.text import fold

# Two values are as far apart in any order.
_FEWEST_BANDS = 3

#: Ways of saying that the answer is not known.
NOT_KNOWN = (
    r"unknown|missing|n/?a|\?|unspecified|not (known|stated|specified|given|sure)|prefer not.*|don'?t know"
    r"|undisclosed|declined|未知|不详|保密"
)
# Answers that stand outside any scale.
_NO_ANSWER = re.compile(rf"{NOT_KNOWN}|other|u|not applicable|其他")
# Each scale runs upwards; "|" joins words of one rank.
_SCALES = (
    "none|无, very low|很低, low|低, lower middle|below average, "
    "medium|mid|middle|moderate|average|normal|中, "
    "upper middle|above average, high|高, very high|很高",
    "xxs, xs|micro, s|small|小, m|medium|中, l|large|big|大, xl|very large|enterprise, xxl",
    "none|basic|blue|普通, bronze|青铜|铜卡, silver|白银|银卡, gold|黄金|金卡, "
    "platinum|铂金|白金|白金卡, diamond|钻石|钻石卡",
    "never|从不, rarely|seldom|很少, occasionally|偶尔, sometimes|有时, "
    "often|frequently|经常, very often, always|总是",
    "never, yearly|annually, quarterly|every 3 months, monthly, fortnightly|bi-weekly, weekly, daily",
    "child, teen|teenager|youth, young|young adult|青年, adult, middle aged|middle-aged|中年, "
    "senior|old|elderly|老年",
    "very poor|very bad, poor|bad|差, fair|average|一般, good|好|良, very good, excellent|优",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "very dissatisfied, dissatisfied|不满意, neutral|一般, satisfied|满意, very satisfied|非常满意",
    "uneducated, primary|小学, middle school|初中, secondary|high school|高中, some college|college|大专, "
    "tertiary|bachelor|bachelors|bachelor's|graduate|本科, master|masters|master's|post-graduate|硕士, "
    "phd|doctorate|博士",
)

_NUMBER = r"(\d+(?:,\d{3})*(?:\.\d+)?)\s*(k\b|m\b|万|千)?"
_MULTIPLES = {"k": 1e3, "m": 1e6, "千": 1e3, "万": 1e4}
_BELOW = re.compile(r"<|≤|under|below|less|up to|以下|以内")
_ABOVE = re.compile(r">|≥|\+|over|above|more|以上")
_RANGE = re.compile(rf"{_NUMBER}[^\d]*?(?:-|–|—|~|to|至|到|,\s)[^\d]*?{_NUMBER}")
_PERIODS = {"day": 1, "week": 7, "month": 30.4, "year": 365, "天": 1, "周": 7, "月": 30.4, "年": 365}


def band_order(levels: Sequence[str]) -> list[str] | None:
    """The levels from lowest to highest, less those such as "unknown"; None if they have no order."""
    keys = {level: fold(level).replace("_", " ") for level in levels}
    answers = {level: key for level, key in keys.items() if not _NO_ANSWER.fullmatch(key)}
    if len(answers) < _FEWEST_BANDS:
        return None
    for scale in _SCALES:
        rank = {word: at for at, words in enumerate(scale.split(", ")) for word in words.split("|")}
        if all(key in rank for key in answers.values()):
            return sorted(answers, key=lambda level: (rank[answers[level]], level))
    # Codes such as "A1" and "B2" hold numbers too, but only bands speak of a range or a bound.
    if not any(mark.search(key) for key in answers.values() for mark in (_RANGE, _BELOW, _ABOVE)):
        return None
    starts = {level: start for level, key in answers.items() if (start := _start(key))}
    if len(set(starts.values())) < len(answers):
        return None
    return sorted(starts, key=starts.__getitem__)


def _start(band: str) -> tuple[float, int] | None:
    """Where a band begins: "under 25" comes before "25-34", and that before "over 25"."""
    if band in ("none", "无"):
        return (0.0, -2)
    found = re.findall(_NUMBER, band)
    if not 1 <= len(found) <= 2:
        return None
    first, last = (float(digits.replace(",", "")) for digits, _ in (found[0], found[-1]))
    if first > last and not found[-1][1]:
        return None
    # In "$50-74K" the K serves both ends; in "500-1K" it does not.
    multiple = _MULTIPLES.get(found[0][1] or (found[-1][1] if first <= last else ""), 1)
    period = next((days for word, days in _PERIODS.items() if word in band), 1)
    side = 0 if len(found) == 2 else -1 if _BELOW.search(band) else 1 if _ABOVE.search(band) else 0
    return (first * multiple * period, side)
