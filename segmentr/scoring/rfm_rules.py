"""What decides an RFM segment: rules or cluster centres. Their formulas serve both arrays and SQL."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, TypeAlias

MEASURES = ("recency", "frequency", "monetary")
SCORES = ("r", "f", "m")

#: `tenure` is the days since the first purchase.
Measure: TypeAlias = Literal["recency", "frequency", "monetary", "tenure", "r", "f", "m"]
Comparison: TypeAlias = Literal["<", "<=", ">", ">="]

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Condition:
    measure: Measure
    comparison: Comparison
    value: float


@dataclass(frozen=True)
class Rule:
    """Customers who meet every condition are in `segment`. A segment may have several rules."""

    segment: str
    conditions: tuple[Condition, ...]

    def __post_init__(self) -> None:
        if not self.conditions:
            raise ValueError(f"the rule for {self.segment!r} has no condition")

    def holds(self, measures: Mapping[str, Any]) -> Any:
        tests = (
            _COMPARISONS[each.comparison](measures[each.measure], each.value) for each in self.conditions
        )
        return reduce(operator.and_, tests)


@dataclass(frozen=True)
class Centre:
    """A cluster's centre in log(1 + measure), and the weight that standardises each measure."""

    segment: str
    position: tuple[float, float, float]
    weights: tuple[float, float, float]

    def distance(self, logs: Mapping[str, Any]) -> Any:
        """The squared distance from customers' `logs`."""
        terms = zip(MEASURES, self.position, self.weights, strict=True)
        return reduce(operator.add, ((logs[name] - at) * (logs[name] - at) * w for name, at, w in terms))


def logs_of(
    measures: Mapping[str, Any], greatest: Callable[..., Any], log: Callable[..., Any]
) -> dict[str, Any]:
    """The space in which centres lie. Net spend below zero counts as none."""
    return {name: log(greatest(measures[name], 0) + 1.0) for name in MEASURES}
