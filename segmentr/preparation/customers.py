"""A customer table in natural units, with every decision about its columns on the receipt."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, TypeAlias

import pandas as pd

from segmentr.errors import InputError
from segmentr.io.receipt import Choice
from segmentr.messages import Text, msg
from segmentr.preparation.features import Feature
from segmentr.preparation.kinds import AN_IDENTIFIER, ONLY_PROFILED, Finding, impose, recognise

if TYPE_CHECKING:
    from segmentr.io.table import Table

Columns: TypeAlias = str | Sequence[str] | None
Kinds: TypeAlias = Mapping[str, str | Sequence[object]]

_ELAPSED = ("age", "days_since", "years_since")


@dataclass(frozen=True, eq=False)
class Customers:
    """The columns that describe customers.

    In `frame` the dtype tells the kind: float (NaN is missing or a sentinel), boolean, ordered
    category or category. `defining` names the columns to cluster on; the others are only profiled.
    """

    frame: pd.DataFrame
    features: Mapping[str, Feature]
    defining: tuple[str, ...]
    choices: tuple[Choice, ...]

    @property
    def derived(self) -> dict[str, str]:
        """The columns that were dates or years, and what each has become."""
        return {name: each.kind for name, each in self.features.items() if each.kind in _ELAPSED}


def read_customers(
    table: Table,
    *,
    id: str | None = None,
    features: Columns = None,
    describe: Columns = None,
    exclude: Columns = None,
    kinds: Kinds | None = None,
    as_of: date | str | None = None,
) -> Customers:
    """Decide what each column of `table` is.

    With `features`, only those columns and the ones in `describe` are read. Otherwise all are, except
    `id`, those in `exclude`, and those that cannot describe a customer.
    """
    chosen = _resolved(table, features, "features")
    described = _resolved(table, describe, "describe")
    if not isinstance(kinds, Mapping | None):
        raise InputError("kinds must map columns to kinds, such as {'store': 'category'}.")
    given = {table.resolve(name, option="kinds"): kind for name, kind in (kinds or {}).items()}
    identifier = _resolved(table, id, "id")
    _refuse_overlap(chosen, described, identifier)
    if features is not None and not chosen:
        raise InputError("features= is empty. Name at least one column, or leave it out to use them all.")
    skipped = {*identifier, *_resolved(table, exclude, "exclude")}
    named = {*chosen, *described}
    findings = {
        column: impose(table, column, given[column])
        if column in given
        else recognise(table, column, wanted=column in named)
        for column in table.columns
        if column not in skipped and (column in named or not chosen)
    }
    findings = _dated(findings, as_of)
    kept = {name: (each.feature, each.cells) for name, each in findings.items() if each.feature}
    frame = pd.DataFrame(
        {name: feature.natural(cells) for name, (feature, cells) in kept.items()},
        index=pd.RangeIndex(len(table)),
        copy=False,
    )
    choices = _choices(dict.fromkeys(identifier, AN_IDENTIFIER) | findings)
    if described:
        choices.append(Choice(listed(described), ONLY_PROFILED, option="describe"))
    usable = [name for name in kept if name not in described]
    return Customers(
        frame,
        {name: feature for name, (feature, _) in kept.items()},
        tuple([name for name in usable if findings[name].defines] or usable),
        tuple(choices),
    )


def resolved_labels(table: Table, column_labels: Mapping[str, str] | None) -> dict[str, str]:
    """The user's words for columns, by the columns' own names."""
    if not isinstance(column_labels, Mapping | None):
        raise InputError("column_labels must map columns to words, such as {'MntWines': 'wine spend'}.")
    return {table.resolve(name, "column_labels"): words for name, words in (column_labels or {}).items()}


def read_day(day: date | str) -> date:
    """The user's `as_of`."""
    try:
        return pd.Timestamp(date.fromisoformat(day) if isinstance(day, str) else day).date()
    except (TypeError, ValueError):
        raise InputError(f"as_of must be a date such as '2024-12-31', not {day!r}.") from None


def _resolved(table: Table, names: Columns, option: str) -> list[str]:
    if names is None:
        return []
    several = names if pd.api.types.is_list_like(names) else [names]
    return list(dict.fromkeys(table.resolve(str(name), option=option) for name in several))


def _refuse_overlap(features: list[str], describe: list[str], identifier: list[str]) -> None:
    for option, others in (("describe", describe), ("id", identifier)):
        if both := [name for name in features if name in others]:
            raise InputError(f"Column {both[0]!r} is in both features= and {option}=. Keep it in one.")


def _dated(findings: dict[str, Finding], as_of: date | str | None) -> dict[str, Finding]:
    """The findings, with the day that ages and tenures are counted to."""
    elapsed = [each for each in findings.values() if each.feature and each.feature.kind in _ELAPSED]
    day = _last_day(elapsed) if as_of is None else read_day(as_of)
    return {
        name: replace(each, feature=replace(each.feature, as_of=day))
        if each.feature and each.feature.kind in _ELAPSED
        else each
        for name, each in findings.items()
    }


def _last_day(elapsed: Iterable[Finding]) -> date:
    """The table's latest date. Birth dates say nothing of when it was made, so then it is this year."""
    ends = []
    for each in elapsed:
        if each.feature and each.cells is not None and each.feature.kind == "days_since":
            early, late = each.cells.quantile([0.1, 0.9])
            # A slip such as 2099 must not become the present.
            ends.append(each.cells[each.cells <= late + (late - early)].max().date())
    return max(ends, default=date(date.today().year, 1, 1))


def _choices(findings: Mapping[str, Finding]) -> list[Choice]:
    """One line for all the columns that share a decision and its reason."""
    alike: dict[tuple[Text, Text], list[str]] = defaultdict(list)
    for name, each in findings.items():
        decision = each.decision or (_decision(each.feature) if each.feature else "")
        alike[decision, each.reason].append(name)
    return [Choice(listed(names), decision, reason, "kinds") for (decision, reason), names in alike.items()]


def _decision(feature: Feature) -> Text:
    if feature.kind == "ordered":
        return msg("Ordered bands: {order}", order=" < ".join(feature.levels))
    return {
        "number": msg("Numbers"),
        "flag": msg("Yes or no"),
        "category": msg("Categories"),
        "age": msg("Turned into age on {day:date}", day=feature.as_of),
        "days_since": msg("Turned into days before {day:date}", day=feature.as_of),
        "years_since": msg("Turned into years before {day:date}", day=feature.as_of),
    }[feature.kind]


def listed(names: Sequence[str]) -> Text:
    """Columns as the subject of one line on the receipt."""
    return names[0] if len(names) == 1 else msg("{columns:list}", columns=list(names))
