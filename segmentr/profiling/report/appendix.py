"""The last section of every report: the steps taken, each row accounted for, and each choice's reason."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from segmentr.io.receipt import Receipt
from segmentr.messages import Text, msg, plural
from segmentr.profiling.report.document import Block, Column, Point, Points, Section, Table


def method_section(receipt: Receipt, steps: Sequence[Point], *, blocks: Sequence[Block] = ()) -> Section:
    """`steps` tell the method, and `blocks` hold its statistics."""
    if receipt.set_aside:
        heading = msg(
            "{used:count} of {read:count} rows were used, and the rest are accounted for",
            used=receipt.rows_used,
            read=receipt.rows_read,
        )
    else:
        heading = plural("The one row was used", "All {n:count} rows were used", n=receipt.rows_read)
    content = [*_receipt_blocks(receipt), Points(msg("Steps taken"), steps), *blocks]
    return Section("method", msg("Data and method"), heading, content)


def _receipt_blocks(receipt: Receipt) -> list[Block]:
    blocks: list[Block] = [_rows_table(receipt)]
    if receipt.choices:
        frame = pd.DataFrame(
            [(choice.subject, choice.decision, choice.reason) for choice in receipt.choices],
            columns=["subject", "decision", "reason"],
        )
        labels = {"subject": msg("Subject"), "decision": msg("Choice"), "reason": msg("Reason")}
        columns = [Column(key, label) for key, label in labels.items()]
        blocks.append(Table("choices", msg("Choices made, and why"), frame, columns))
    if receipt.notes:
        blocks.append(Points(msg("Notes on the data"), [Point("", note) for note in receipt.notes], False))
    return blocks


def _rows_table(receipt: Receipt) -> Table:
    rows: list[tuple[Text, int, float | None, str]] = [
        (msg("Used"), receipt.rows_used, receipt.amount_used, "")
    ]
    for entry in receipt.set_aside:
        reason = msg("Set aside: {reason}", reason=entry.reason)
        rows.append((reason, entry.rows, entry.amount, ", ".join(map(str, entry.lines))))
    if receipt.set_aside:
        rows.append((msg("All rows read"), receipt.rows_read, receipt.amount_read, ""))
    columns = [Column("what", msg("What became of them")), Column("rows", msg("Rows"), "count")]
    if receipt.amount_read is not None:
        columns.append(Column("amount", msg("Amount"), "exact_money"))
    if any(entry.lines for entry in receipt.set_aside):
        columns.append(Column("lines", msg("Example lines")))
    frame = pd.DataFrame(rows, columns=["what", "rows", "amount", "lines"])
    title = msg("The rows of {source}", source=receipt.source_words)
    return Table("receipt", title, frame, columns, has_total=bool(receipt.set_aside))
