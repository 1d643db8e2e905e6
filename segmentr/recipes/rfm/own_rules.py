"""The user's own segments: reading their rules, and telling them where the rules overlap or leave a gap."""

from __future__ import annotations

import ast
import math
import tomllib
import warnings
from collections.abc import Iterator, Mapping
from itertools import chain, pairwise, product
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from segmentr.errors import InputError, unknown_name
from segmentr.messages import Text, msg, plural
from segmentr.recipes.rfm.segments import UNASSIGNED, Scheme
from segmentr.scoring.rfm_rules import Condition, Measure, Rule

Rules: TypeAlias = Mapping[str, Any] | str | PathLike[str]
#: Any of several sets of conditions, all of which must hold.
Alternatives: TypeAlias = list[tuple[Condition, ...]]

# Far beyond the 125 cells of a full grid. Brackets multiply out, so a short rule could otherwise explode.
_MOST_ALTERNATIVES = 1_000
_EXAMPLE = '{"Best": "r >= 4 and f >= 4", "Fading": "recency > 90 and monetary >= 500"}'
_FORWARDS: dict[type, tuple[Any, ...]] = {
    ast.Lt: ("<",), ast.LtE: ("<=",), ast.Gt: (">",), ast.GtE: (">=",), ast.Eq: (">=", "<="),
}  # fmt: skip
_MIRRORED = str.maketrans("<>", "><")


def own_scheme(rules: Rules) -> Scheme:
    """The first rule that holds wins, and customers whom none covers are Unassigned."""
    if isinstance(rules, str | PathLike):
        rules = _read_toml(Path(rules))
    if not isinstance(rules, Mapping) or not rules:
        raise InputError(f"rules must map each segment's name to its rule, as in {_EXAMPLE}.")
    parsed = []
    for name, rule in rules.items():
        try:
            parsed += [Rule(str(name), conditions) for conditions in _alternatives(rule)]
        except InputError as error:
            raise InputError(f"The rule for {name!r} cannot be used. {error}") from None
        except (SyntaxError, TypeError, ValueError, RecursionError):
            raise InputError(
                f"The rule for {name!r} cannot be read: {rule!r}. Compare r, f, m, recency, frequency, "
                f"monetary or tenure with numbers, joined by 'and' or 'or', as in {_EXAMPLE}."
            ) from None
    return Scheme(tuple(dict.fromkeys([*map(str, rules), UNASSIGNED.name])), tuple(parsed), UNASSIGNED.name)


def _read_toml(path: Path) -> Mapping[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(
            f'Cannot read the rules in {path}: {error}. Give a TOML file of lines such as Best = "r >= 4".'
        ) from None


def _alternatives(rule: Any) -> Alternatives:
    if isinstance(rule, str):
        return _parse(ast.parse(rule.strip().lower(), mode="eval").body)
    if not isinstance(rule, Mapping):
        raise TypeError
    return [tuple(chain.from_iterable(_within(measure, span) for measure, span in rule.items()))]


def _within(measure: str, span: Any) -> Iterator[Condition]:
    """One value, or an inclusive (lowest, highest) of which either may be None."""
    low, high = span if isinstance(span, tuple | list) else (span, span)
    if low is not None:
        yield _condition(measure, ">=", low)
    if high is not None:
        yield _condition(measure, "<=", high)


def _parse(node: ast.expr) -> Alternatives:
    """The text is only ever parsed, never run."""
    if isinstance(node, ast.Compare):
        sides = zip(pairwise([node.left, *node.comparators]), node.ops, strict=True)
        return [tuple(chain.from_iterable(_compare(left, sign, right) for (left, right), sign in sides))]
    if not isinstance(node, ast.BoolOp):
        raise ValueError
    parts = [_parse(value) for value in node.values]
    if isinstance(node.op, ast.Or):
        return list(chain.from_iterable(parts))
    if math.prod(map(len, parts)) > _MOST_ALTERNATIVES:
        raise InputError(f"Its brackets multiply out to over {_MOST_ALTERNATIVES:,} cases: split it up.")
    return [tuple(chain.from_iterable(choice)) for choice in product(*parts)]


def _compare(left: ast.expr, sign: ast.cmpop, right: ast.expr) -> list[Condition]:
    comparisons = _FORWARDS.get(type(sign), ())
    if isinstance(right, ast.Name):
        left, right = right, left
        comparisons = tuple(comparison.translate(_MIRRORED) for comparison in comparisons)
    if not (comparisons and isinstance(left, ast.Name)):
        raise ValueError
    return [_condition(left.id, comparison, ast.literal_eval(right)) for comparison in comparisons]


def _condition(measure: Any, comparison: Any, value: Any) -> Condition:
    measure = str(measure).lower()
    if measure not in get_args(Measure):
        raise unknown_name("measure", measure, get_args(Measure))
    if not math.isfinite(float(value)):
        raise ValueError
    return Condition(measure, comparison, float(value))


def review(scheme: Scheme, measures: Mapping[str, NDArray[Any]]) -> list[Text]:
    """Notes on overlaps and gaps among these customers. A rule that is wholly shadowed is also a warning."""
    notes: list[Text] = []
    names = list(dict.fromkeys(rule.segment for rule in scheme.rules))
    taken_by = np.full(len(measures["recency"]), -1)
    for place, name in enumerate(names):
        fits = np.logical_or.reduce([rule.holds(measures) for rule in scheme.rules if rule.segment == name])
        lost = taken_by[fits & (taken_by >= 0)]
        earlier = [names[other] for other in np.unique(lost)]
        if not fits.any():
            notes.append(msg("No customer meets the rule for {name}.", name=name))
        elif len(lost) == fits.sum():
            shadowed = msg(
                "The rule for {name} is shadowed: everyone who meets it is taken first by {earlier:list}.",
                name=name,
                earlier=earlier,
            )
            warnings.warn(f"{shadowed} Put the narrower rule first.", stacklevel=4)
            notes.append(shadowed)
        elif len(lost):
            notes.append(
                plural(
                    "One customer who meets the rule for {name} is taken first by {earlier:list}.",
                    "{n:count} customers who meet the rule for {name} are taken first by {earlier:list}.",
                    n=len(lost),
                    name=name,
                    earlier=earlier,
                )
            )
        taken_by[fits & (taken_by < 0)] = place
    if uncovered := int((taken_by < 0).sum()):
        notes.append(
            plural(
                "One customer meets no rule, and is shown as Unassigned.",
                "{n:count} customers meet no rule, and are shown as Unassigned.",
                n=uncovered,
            )
        )
    return notes
