"""Choosing one convention for a column: the one that reads the most of its cells."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

#: Runs a query on `tally`: a column's distinct, trimmed, non-blank values `v`, each with its row count `n`.
Query: TypeAlias = Callable[[str], list[tuple[Any, ...]]]

# Typing slips reach a few cells in a hundred. Past that, the column is not what it was taken for.
_UNREADABLE_SHARE = 0.05
_UNREADABLE_ANYWAY = 2
# One `04/13/2024` among hundreds like `13/04/2024` is a slip; more than that is a second convention.
_SLIP_SHARE = 0.01


def too_many(unreadable: int, rows: int) -> bool:
    """Whether so many rows are unreadable that setting them aside would hide a misreading."""
    return unreadable > max(_UNREADABLE_ANYWAY, _UNREADABLE_SHARE * rows) or 2 * unreadable > rows


@dataclass(frozen=True)
class Cases:
    """Some of a column's cells: how many, and one of them."""

    rows: int
    example: str


@dataclass(frozen=True)
class Contest:
    """How two conventions, such as day first and month first, fare on a column."""

    rows: int
    only: Mapping[str, Cases]
    both_ways: Cases
    neither: Cases

    @classmethod
    def between(cls, query: Query, rivals: Mapping[str, str]) -> Contest:
        """Try two `rivals`, each a name and the SQL that reads `v`, on every value."""
        (first, first_sql), (second, second_sql) = rivals.items()
        found = query(f"""
            SELECT CASE WHEN a IS NULL AND b IS NULL THEN 'neither' WHEN b IS NULL THEN 'first'
                WHEN a IS NULL THEN 'second' WHEN a = b THEN 'same' ELSE 'both' END, sum(n), min(v)
            FROM (SELECT v, n, {first_sql} AS a, {second_sql} AS b FROM tally) GROUP BY 1""")
        cases = dict.fromkeys(("first", "second", "both", "neither"), Cases(0, ""))
        cases |= {outcome: Cases(rows, example) for outcome, rows, example in found}
        only = {first: cases["first"], second: cases["second"]}
        return cls(sum(each.rows for each in cases.values()), only, cases["both"], cases["neither"])

    @property
    def winner(self) -> str | None:
        """The convention that alone reads some cells, unless the other does so too."""
        loser, winner = sorted(self.only, key=lambda name: self.only[name].rows)
        lead = self.only[winner].rows
        return winner if lead and self.only[loser].rows <= _SLIP_SHARE * lead else None

    @property
    def mixed(self) -> bool:
        return self.winner is None and any(cases.rows for cases in self.only.values())

    def unreadable(self, convention: str | None) -> Cases:
        """The cells that `convention` cannot read."""
        failing = [self.neither, *(cases for name, cases in self.only.items() if name != convention)]
        return Cases(sum(each.rows for each in failing), max(failing, key=lambda each: each.rows).example)
