"""A few plain rules that place most customers, from a shallow tree, scored on customers it never saw."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.core.validation import Labels
from segmentr.messages import Text, msg
from segmentr.preparation.space import Space
from segmentr.profiling.report.document import SMALLEST_GROUP

_DEPTH = 4
_RULES_PER_SEGMENT = 2
_SMALLEST_RULE = 0.01
# A split that tells less than this per customer adds a rule that nobody would use.
_LEAST_BITS = 0.03
# Every third customer is held out.
_HELD_OUT = 3


@dataclass(frozen=True)
class Condition:
    """`low <= column < high`, or the column is (with `excludes`, is not) one of `levels`."""

    column: str
    low: float = -math.inf
    high: float = math.inf
    levels: tuple[str, ...] = ()
    excludes: bool = False

    def words(self, label: Text) -> Text:
        """The condition as a phrase, with `label` for the column."""
        if self.levels:
            levels: Text = self.levels[0]
            for level in self.levels[1:]:
                levels = msg("{first} or {second}", first=levels, second=level)
            if self.excludes:
                return msg("{column}: not {levels}", column=label, levels=levels)
            return msg("{column}: {levels}", column=label, levels=levels)
        if self.low == -math.inf:
            return msg("{column}: under {high:number}", column=label, high=self.high)
        if self.high == math.inf:
            return msg("{column}: {low:number} or more", column=label, low=self.low)
        return msg(
            "{column}: {low:number} to under {high:number}", column=label, low=self.low, high=self.high
        )


@dataclass(frozen=True)
class Rule:
    """Of held-out customers who meet the `conditions`, `precision` are in the segment, and they are
    `coverage` of it. A missing cell counts as its column's typical value."""

    label: int
    conditions: tuple[Condition, ...]
    precision: float
    coverage: float

    def words(self, label_of: Callable[[str], Text] = str) -> Text:
        return msg(
            "{conditions:list}", conditions=[each.words(label_of(each.column)) for each in self.conditions]
        )


@dataclass(frozen=True)
class Rules:
    """`accuracy` is the share of `held_out` customers that the rules place rightly, and `baseline` the
    share that calling everyone the largest segment would."""

    rules: tuple[Rule, ...]
    accuracy: float
    baseline: float
    held_out: int


@dataclass(frozen=True, eq=False)
class _Input:
    """A number, a band's rank, or whether a category is `levels[1]`, for the tree to split on."""

    column: str
    values: NDArray[np.float64]
    levels: tuple[str, ...] = ()
    #: `levels` names both answers of a category, or every band; else it is ("", one category of several).
    is_complete: bool = True


def find_rules(natural: pd.DataFrame, space: Space, labels: Labels) -> Rules | None:
    """Rules for a shuffled sample of customers, or None if it is too small or no rule helps."""
    from sklearn.tree import DecisionTreeClassifier

    is_held = np.arange(len(labels)) % _HELD_OUT == 0
    if is_held.sum() < 2 * SMALLEST_GROUP:
        return None
    inputs = list(_inputs(natural, space))
    tree = DecisionTreeClassifier(
        criterion="entropy",
        max_depth=_DEPTH,
        min_impurity_decrease=_LEAST_BITS,
        max_leaf_nodes=_RULES_PER_SEGMENT * len(np.unique(labels)) + 1,
        min_samples_leaf=max(SMALLEST_GROUP, round(_SMALLEST_RULE * len(labels))),
        random_state=0,
    )
    tree.fit(np.column_stack([each.values for each in inputs])[~is_held], labels[~is_held])
    held, rules, right = labels[is_held], [], 0
    for winner, bounds in _leaves(tree.tree_, 0, {}, inputs):
        label = int(tree.classes_[winner])
        meets = np.ones(len(held), bool)
        for at, (low, high) in bounds.items():
            meets &= (inputs[at].values[is_held] >= low) & (inputs[at].values[is_held] < high)
        hits = int((held[meets] == label).sum())
        if 2 * hits <= meets.sum():  # A rule that is wrong half of the time is no use.
            continue
        right += hits
        if bounds and label >= 0:
            conditions = _joined([_condition(inputs[at], *edges) for at, edges in bounds.items()])
            rules.append(Rule(label, conditions, hits / int(meets.sum()), hits / int((held == label).sum())))
    if not rules:
        return None
    rules.sort(key=lambda rule: -rule.coverage)
    return Rules(tuple(rules), right / len(held), float(np.bincount(held + 1).max() / len(held)), len(held))


def _inputs(natural: pd.DataFrame, space: Space) -> Iterator[_Input]:
    for axis in space.axes:
        name, cells = axis.feature.name, axis.positions(natural[axis.feature.name])
        known = cells[~np.isnan(cells)]
        if axis.scale or len(axis.levels) == 2:
            typical = np.quantile(known, 0.5, method="lower") if len(known) else 0.0
            yield _Input(name, np.nan_to_num(cells, nan=typical), axis.levels)
        else:
            commonest = np.bincount(known.astype(int), minlength=1).argmax()
            cells = np.where(natural[name].isna(), commonest, cells)
            for at, level in enumerate(axis.levels):
                yield _Input(name, (cells == at).astype(float), ("", level), is_complete=False)


def _leaves(
    tree: Any, node: int, bounds: dict[int, tuple[float, float]], inputs: list[_Input]
) -> list[tuple[int, dict[int, tuple[float, float]]]]:
    """Each leaf's class and bounds. A split whose two sides give the same class is undone."""
    if tree.children_left[node] < 0:
        return [(int(tree.value[node].argmax()), bounds)]
    at = tree.feature[node]
    edge = _round_edge(tree.threshold[node], inputs[at].values)
    low, high = bounds.get(at, (-math.inf, math.inf))
    leaves = _leaves(tree, tree.children_left[node], bounds | {at: (low, min(edge, high))}, inputs)
    leaves += _leaves(tree, tree.children_right[node], bounds | {at: (max(edge, low), high)}, inputs)
    return [(leaves[0][0], bounds)] if len({winner for winner, _ in leaves}) == 1 else leaves


def _round_edge(threshold: float, values: NDArray[np.float64]) -> float:
    """The edge as a report prints it, so that the accuracy is that of the rule as it is read."""
    is_whole = not (values % 1).any()
    edge = math.floor(threshold) + 1 if is_whole else threshold
    if abs(edge) >= 100 and values.std() < abs(edge) / 10:
        return float(round(edge))
    return float(f"{edge:.{3 if abs(edge) >= 1 else 2}g}")


def _condition(source: _Input, low: float, high: float) -> Condition:
    if not source.levels:
        return Condition(source.column, low, high)
    if not source.is_complete:
        return Condition(source.column, levels=source.levels[1:], excludes=high <= 1)
    return Condition(
        source.column, levels=tuple(each for at, each in enumerate(source.levels) if low <= at < high)
    )


def _joined(conditions: list[Condition]) -> tuple[Condition, ...]:
    """One condition per column: "not A" and "not B" become "not A or B", and "is C" replaces both."""
    joined: dict[str, Condition] = {}
    for each in conditions:
        earlier = joined.get(each.column)
        joined[each.column] = (
            replace(each, levels=earlier.levels + each.levels) if earlier and each.excludes else each
        )
    return tuple(joined.values())
