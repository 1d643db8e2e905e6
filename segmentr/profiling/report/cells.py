"""A table's figures as the cells that a reader sees: worded, shaded, and withheld for tiny groups."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd
from rich.cells import cell_len

from segmentr.messages import NO_VALUE, msg
from segmentr.profiling.report.canvas import Canvas
from segmentr.profiling.report.document import SMALLEST_GROUP, Column, Table
from segmentr.profiling.report.palette import ACCENT, ink_on, mix

WORDS = ("text", "capital", "segment", "list")
# What fits across a printed page in the small table type. A wider table is continued below itself.
_PAGE_CHARACTERS = 118
_DENSE_CHARACTERS = 80
# An index of three times the average, or a third of it, gets the deepest shade.
_DEEPEST_RATIO = 3


@dataclass(frozen=True)
class Cell:
    text: str
    is_figure: bool = False
    detail: str = ""
    swatch: str = ""
    bar: float | None = None
    shade: str = ""
    ink: str = ""
    muted: bool = False


@dataclass(frozen=True)
class Row:
    cells: Sequence[Cell]
    group: str = ""


@dataclass(frozen=True)
class Panel:
    """As many of a table's columns as fit across a page."""

    heads: Sequence[Cell]
    rows: Sequence[Row]
    is_dense: bool


def withheld(table: Table) -> pd.Series:
    """Which rows stand for so few people that their figures could identify one."""
    if table.people is None:
        return pd.Series(False, index=table.frame.index)
    return table.frame[table.people].between(1, SMALLEST_GROUP - 1)


def disclosed(table: Table) -> pd.DataFrame:
    """The table's frame, without the figures of its withheld rows."""
    hidden = withheld(table)
    figures = [column for column in table.columns[1:] if column.format not in WORDS]
    keys = [key for column in figures for key in (column.key, *(column.interval or ()))]
    frame = table.frame.copy()
    if hidden.any():
        frame[keys] = frame[keys].astype(object).mask(hidden, None, axis=0)
    return frame


def panels(table: Table, canvas: Canvas) -> list[Panel]:
    frame = disclosed(table)
    heads = [_head(column, canvas) for column in table.columns]
    columns = [_cells(table, frame, column, canvas) for column in table.columns]
    groups = [canvas.wording.text(name) for name in frame[table.group]] if table.group else [""] * len(frame)
    starts = [group if groups[row - 1 : row] != [group] else "" for row, group in enumerate(groups)]
    widths = [_least_width(head, cells) for head, cells in zip(heads, columns, strict=True)]
    count = max(1, math.ceil(sum(widths[1:]) / (_PAGE_CHARACTERS - widths[0])))
    across = max(1, math.ceil((len(columns) - 1) / count))
    parts = [
        [0, *range(first, min(first + across, len(columns)))]
        for first in range(1, max(2, len(columns)), across)
    ]
    return [
        Panel(
            [heads[place] for place in part],
            [Row([columns[place][row] for place in part], start) for row, start in enumerate(starts)],
            sum(widths[place] for place in part) > _DENSE_CHARACTERS,
        )
        for part in parts
    ]


def _least_width(head: Cell, cells: Sequence[Cell]) -> int:
    """The characters that a column needs: figures stay whole, and words wrap, though not to a sliver."""

    def need(text: str, wraps: bool) -> int:
        if not wraps:
            return cell_len(text)
        longest_word = max(map(len, re.findall(r"[!-~]+", text)), default=2)
        return min(24, max(longest_word, cell_len(text) // 4))

    body = (need(text, not cell.is_figure) for cell in cells for text in (cell.text, cell.detail))
    return max([need(head.text, True), *body]) + 2


def _head(column: Column, canvas: Canvas) -> Cell:
    swatch = "" if column.segment is None else canvas.palette.segment(column.segment)
    bar = 0.0 if column.emphasis == "bar" else None
    return Cell(canvas.wording.text(column.label), column.format not in WORDS, swatch=swatch, bar=bar)


def _cells(table: Table, frame: pd.DataFrame, column: Column, canvas: Canvas) -> list[Cell]:
    values = frame[column.key].tolist()
    texts = canvas.say_all(values, column)
    muted = frame[column.muted].tolist() if column.muted else [False] * len(frame)
    hidden = withheld(table).tolist()
    bounds = [canvas.say_all(frame[bound], column) for bound in column.interval or ()]
    scale = _scale(table, frame, column)
    cells = []
    for row, value in enumerate(values):
        cell = Cell(texts[row], column.format not in WORDS, muted=bool(muted[row]))
        is_total = table.has_total and row == len(values) - 1
        if hidden[row] and column.key == table.people:
            cell = replace(cell, text=f"<{SMALLEST_GROUP}")
        elif cell.text == NO_VALUE:
            cell = replace(cell, muted=True)
        elif column.format == "segment":
            cell = cell if is_total else replace(cell, swatch=canvas.palette.segment(value))
        else:
            if column.interval:
                low, high = (bound[row] for bound in bounds)
                cell = replace(cell, detail=canvas.wording.text(msg("{low} to {high}", low=low, high=high)))
            if column.emphasis and not (cell.muted or is_total):
                cell = _emphasised(cell, float(value), scale, column, canvas)
        # An empty bar keeps the figure in line with those above it.
        cells.append(replace(cell, bar=cell.bar or 0.0) if column.emphasis == "bar" else cell)
    return cells


def _scale(table: Table, frame: pd.DataFrame, column: Column) -> float:
    """The value that fills a bar or gets the deepest shade. Shaded columns of one format share theirs."""
    if column.emphasis is None:
        return 1.0
    peers = [c for c in table.columns if (c.emphasis, c.format) == ("heat", column.format)]
    keys = [c.key for c in peers] if column.emphasis == "heat" else [column.key]
    body = frame.iloc[:-1] if table.has_total else frame
    largest = body[keys].apply(pd.to_numeric).max(axis=None)
    return float(largest) if pd.notna(largest) and largest > 0 else 1.0


def _emphasised(cell: Cell, value: float, scale: float, column: Column, canvas: Canvas) -> Cell:
    if column.emphasis == "bar":
        return replace(cell, bar=max(0.0, value / scale))
    if column.emphasis == "heat":
        shade = mix(canvas.palette.strong, 0.85 * max(0.0, value / scale))
    else:
        # Blue and orange whatever the brand, since the two sides must be told apart by everyone.
        distance = math.log(max(value, 1) / 100, _DEEPEST_RATIO)
        shade = mix("#0072b2" if distance > 0 else ACCENT, 0.55 * min(1.0, abs(distance)))
    return replace(cell, shade=shade, ink=ink_on(shade))
