"""An edition's first screen as plain text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from io import StringIO

from rich import box
from rich.console import Console
from rich.table import Table as TextTable
from rich.text import Text

from segmentr.profiling.report import cells
from segmentr.profiling.report.canvas import Canvas
from segmentr.profiling.report.document import Block, Card, Grid, Points, Stack, Stats, Table
from segmentr.profiling.report.edition import Edition

_WIDTH = 100


def summary(edition: Edition) -> str:
    canvas, first = edition.canvas, edition.document.sections[0]
    parts = [textwrap.fill(canvas.wording.text(first.heading), _WIDTH), *_prose(first.blocks, canvas)]
    if table := edition.document.lead_table:
        parts.append(_table(table, canvas))
    return "\n\n".join(parts)


def _prose(blocks: Sequence[Block], canvas: Canvas) -> Iterator[str]:
    say = canvas.wording.format_field
    for block in blocks:
        if isinstance(block, Card | Grid | Stack):
            yield from _prose(block.blocks, canvas)
        elif isinstance(block, Stats):
            yield "\n".join(f"{say(s.value, s.format):>12}  {say(s.label, 'text')}" for s in block.items)
        elif isinstance(block, Points):
            points = (f"  - {say(point.headline, 'text')}" for point in block.items)
            yield "\n".join([say(block.title, "text"), *points])


def _table(table: Table, canvas: Canvas) -> str:
    panel = cells.panels(table, canvas)[0]
    grid = TextTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for head in panel.heads:
        grid.add_column(Text(head.text), justify="right" if head.is_figure else "left", overflow="fold")
    for row in panel.rows:
        grid.add_row(*(Text(cell.text) for cell in row.cells))
    text = StringIO()
    Console(file=text, width=_WIDTH, color_system=None, force_jupyter=False).print(grid)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
