"""The account of an input: every row read is either used or set aside for a stated reason."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from segmentr.messages import Text, Wording, msg

# Enough to find the fault in the file; the count says how common it is.
EXAMPLE_LINES = 3
#: The `source` of a table that came from no file.
FRAME_NAME = "The table"


@dataclass(frozen=True)
class SetAside:
    """Rows left out for one reason. `key` is a stable name for programs, `reason` the readers' words."""

    key: str
    reason: Text
    rows: int
    amount: float | None = None
    lines: tuple[int, ...] = ()


@dataclass(frozen=True)
class Choice:
    """Something decided for the user, why, and the option that overrides it."""

    subject: Text
    decision: Text
    reason: Text = ""
    option: str = ""


@dataclass(frozen=True)
class Receipt:
    """What was read, used and set aside. Rows and amounts reconcile by construction.

    Choices and notes are printed in reports, so they never quote a customer's id or name.
    """

    source: str
    rows_read: int
    amount_read: float | None = None
    set_aside: tuple[SetAside, ...] = ()
    choices: tuple[Choice, ...] = ()
    notes: tuple[Text, ...] = ()

    @property
    def source_words(self) -> Text:
        """`source` within a sentence."""
        return msg("the table") if self.source == FRAME_NAME else self.source

    @property
    def rows_used(self) -> int:
        return self.rows_read - sum(entry.rows for entry in self.set_aside)

    @property
    def amount_used(self) -> float | None:
        if self.amount_read is None:
            return None
        return self.amount_read - sum(entry.amount or 0.0 for entry in self.set_aside)

    def setting_aside(
        self, key: str, reason: Text, rows: int, amount: float | None = None, lines: Iterable[int] = ()
    ) -> Receipt:
        """This receipt with one more reason, if any row has it."""
        if not rows:
            return self
        examples = tuple(int(line) for line in islice(lines, EXAMPLE_LINES))
        entry = SetAside(key, reason, int(rows), None if amount is None else float(amount), examples)
        return replace(self, set_aside=(*self.set_aside, entry))

    def choosing(self, *choices: Choice) -> Receipt:
        return replace(self, choices=(*self.choices, *choices))

    def noting(self, *notes: Text) -> Receipt:
        return replace(self, notes=(*self.notes, *notes))

    def __str__(self) -> str:
        def tally(rows: int, amount: float | None, what: object) -> str:
            worth = "" if amount is None else Wording().exact_money(amount)
            return f"{rows:>12,}{worth:>{0 if self.amount_read is None else 18}}  {what}"

        lines = [self.source, tally(self.rows_read, self.amount_read, "rows read")]
        for entry in self.set_aside:
            where = f" (e.g. line {', '.join(map(str, entry.lines))})" if entry.lines else ""
            lines.append(tally(entry.rows, entry.amount, f"set aside: {entry.reason}{where}"))
        lines.append(tally(self.rows_used, self.amount_used, "rows used"))
        lines += [f"  {choice.subject}: {choice.decision}" for choice in self.choices]
        lines += [f"  {note}" for note in self.notes]
        return "\n".join(lines)

    __repr__ = __str__
