"""A segment's rule in days, orders and money."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce

from segmentr.messages import Message, Text, msg, plural
from segmentr.scoring.rfm import RFMModel
from segmentr.scoring.rfm_rules import SCORES, Condition, Rule


def rule_words(model: RFMModel, segment: str) -> Text:
    """What is true of everyone in `segment`. An earlier rule may take some others who fit."""
    rules = [rule for rule in model.rules if rule.segment == segment]
    if rules:
        words = reduce(lambda one, other: msg("{one}; or {other}", one=one, other=other), map(_all_of, rules))
        if segment == model.otherwise and len(rules[0].conditions) == 1:
            return msg("{rule:capital}, and in no other segment", rule=words)
        return msg("{rule:capital}", rule=words)
    for centre in model.centres:
        if centre.segment == segment:
            recency, frequency, monetary = map(math.expm1, centre.position)
            return msg(
                "Centred on {days:count} days of silence, {orders:number} orders and spend of {spend:money}",
                days=recency,
                orders=round(frequency, 1),
                spend=monetary,
            )
    return msg("Meets no other rule")


def _all_of(rule: Rule) -> Message:
    measures = dict.fromkeys(each.measure for each in rule.conditions)
    parts = [_phrase(name, [each for each in rule.conditions if each.measure == name]) for name in measures]
    return msg("{conditions:list}", conditions=parts)


def _phrase(measure: str, conditions: Sequence[Condition]) -> Message:
    if measure == "monetary":
        return msg("{conditions:list}", conditions=[_spend(each) for each in conditions])
    # The other measures are whole numbers, so any conditions come to one inclusive range.
    lows = [
        math.floor(c.value) + 1 if c.comparison == ">" else math.ceil(c.value)
        for c in conditions
        if ">" in c.comparison
    ]
    highs = [
        math.ceil(c.value) - 1 if c.comparison == "<" else math.floor(c.value)
        for c in conditions
        if "<" in c.comparison
    ]
    low, high = max(lows, default=0), min(highs, default=None)
    if measure in SCORES:
        return _score(measure.upper(), low, high)
    return {"recency": _recency, "tenure": _tenure, "frequency": _orders}[measure](low, high)


def _recency(low: int, high: int | None) -> Message:
    if high is None:
        return plural("no order for over a day", "no order for over {n:count} days", n=max(0, low - 1))
    if low <= 0:
        return plural("last order within a day", "last order within {n:count} days", n=high)
    return msg("last order {low:count} to {high:count} days ago", low=low, high=high)


def _tenure(low: int, high: int | None) -> Message:
    if high is None:
        return plural("first order over a day ago", "first order over {n:count} days ago", n=max(0, low - 1))
    if low <= 0:
        return plural("first order within a day", "first order within {n:count} days", n=high)
    return msg("first order {low:count} to {high:count} days ago", low=low, high=high)


def _orders(low: int, high: int | None) -> Message:
    if high is None:
        return plural("at least one order", "at least {n:count} orders", n=low)
    if high <= 0:
        return msg("no order in the window")
    if low == high:
        return plural("one order", "{n:count} orders", n=high)
    if low <= 1:
        return plural("at most one order", "at most {n:count} orders", n=high)
    return msg("{low:count} to {high:count} orders", low=low, high=high)


def _score(letter: str, low: int, high: int | None) -> Message:
    if high is None:
        return msg("{letter} score of {low:count} or more", letter=letter, low=low)
    if max(low, 1) == high:
        return msg("{letter} score of {score:count}", letter=letter, score=high)
    return msg("{letter} score of {low:count} to {high:count}", letter=letter, low=max(low, 1), high=high)


def exact_amount(amount: float) -> Message:
    """A threshold, with its cents if it has any: rounded, it would misplace the customers beside it."""
    return (
        msg("{amount:money}", amount=amount)
        if amount % 1 == 0
        else msg("{amount:exact_money}", amount=amount)
    )


def _spend(condition: Condition) -> Message:
    amount = exact_amount(condition.value)
    return {
        ">=": msg("spend of at least {amount}", amount=amount),
        ">": msg("spend over {amount}", amount=amount),
        "<=": msg("spend of at most {amount}", amount=amount),
        "<": msg("spend under {amount}", amount=amount),
    }[condition.comparison]
