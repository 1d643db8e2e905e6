"""Spreadsheets: xlsx, xls, xlsb and ods."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from segmentr.errors import InputError, unknown_name
from segmentr.io.receipt import Choice
from segmentr.io.sources.layout import LAYOUT_ROWS, find_layout
from segmentr.io.sources.options import ReadOptions, check_width
from segmentr.io.sources.parts import TEXT, Part, as_text, column_of, positional
from segmentr.io.values.text import fold
from segmentr.messages import msg

# Notes, lookups and pivots are a small fraction of the data beside them.
_DWARFS = 3
# One stray cell far down and to the right makes a sheet of billions of empty ones.
_MAX_CELLS = 200_000_000
# So many different dates, none after the 12th of its month, are no chance.
_TELLING_DATES = 10


def open_workbook(path: Path, name: str, options: ReadOptions) -> Part:
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheet, choices = _sheet(workbook, options.get("sheet"), name)
    except CalamineError as error:
        raise InputError(
            f"{name} cannot be opened as a workbook ({error}). If it has a password, save it without; "
            "if it is damaged, export it again."
        ) from None
    check_width(sheet.width, name)
    if sheet.width * sheet.height > _MAX_CELLS:
        raise InputError(f"{name} spans more than the limit of {_MAX_CELLS:,} cells. Save its table as CSV.")
    rows = sheet.to_python()
    first_line = (sheet.start or (0, 0))[0] + 1
    filled = [at for at, row in enumerate(rows) if row[0] != "" or any(cell != "" for cell in row)]
    first = filled[:LAYOUT_ROWS]
    texts = [[as_text(cell) or "" for cell in rows[at]] for at in first]
    layout = find_layout(texts, [first_line + at for at in first], options.get("header"), name)
    data = filled[layout.skipped :]
    columns, notes = [], list(layout.notes)
    for column, heading in enumerate(layout.header):
        cells = [None if (cell := rows[at][column]) == "" else cell for at in data]
        values = column_of(cells)
        if values.type == TEXT and _is_half_converted(cells):
            values = column_of([_swapped(cell) if isinstance(cell, date) else cell for cell in cells])
            notes.append(
                msg(
                    "The spreadsheet had swapped day and month in part of {column}; they are put back.",
                    column=heading,
                )
            )
        columns.append(values)
    return Part(
        name=name,
        header=layout.header,
        rows=positional(columns),
        row_lines=np.array(data, np.int64) + first_line,
        choices=(*choices, *layout.choices),
        notes=tuple(notes),
    )


def _is_half_converted(cells: Sequence[Any]) -> bool:
    """Whether a spreadsheet has read day-first dates month first, or the reverse, wherever it could.

    Then `03/04/2024` has become a date with day and month swapped, while `13/04/2024` has stayed text.
    """
    days = {(cell.year, cell.month, cell.day) for cell in cells if isinstance(cell, date)}
    if len(days) < _TELLING_DATES or any(day > 12 for *_, day in days):
        return False
    texts = (re.match(r"\s*(\d\d?)[-/.](\d\d?)[-/.]\d", cell) for cell in cells if isinstance(cell, str))
    larger = [max(map(int, text.groups())) for text in texts if text]
    return bool(larger) and min(larger) > 12


def _swapped(day: date) -> date:
    return day.replace(month=day.day, day=day.month)


def _sheet(
    workbook: CalamineWorkbook, wanted: str | int | None, name: str
) -> tuple[CalamineSheet, tuple[Choice, ...]]:
    """The sheet that the user named or numbered, else the first unless another is plainly the data."""
    worksheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in worksheets]
    if wanted is not None:
        known = {str(number): each for number, each in enumerate(names, 1)} | {
            fold(each): each for each in names
        }
        if fold(wanted) not in known:
            raise unknown_name("sheet", wanted, names)
        return workbook.get_sheet_by_name(known[fold(wanted)], load_merged_cells=False), ()
    visible = [each.name for each in worksheets if each.visible == SheetVisibleEnum.Visible] or names
    if not visible:
        raise InputError(f"{name} has no worksheet. Export it again.")
    sheets = [workbook.get_sheet_by_name(each, load_merged_cells=False) for each in visible]
    largest = max(sheet.height * sheet.width for sheet in sheets)
    rivals = [sheet for sheet in sheets if _DWARFS * sheet.height * sheet.width >= largest]
    tables = [sheet for sheet in rivals if sheet.width > 1] or rivals[:1]
    headers = [sheet.to_python(nrows=1) for sheet in tables]
    # Sheets with one header are months or regions of one table: the first alone would be a wrong answer.
    twins = [sheet for sheet in sheets if sheet.width > 1 and sheet.to_python(nrows=1) == headers[0]]
    if len(tables) > 1 or len(twins) > 1:
        listed = ", ".join(repr(sheet.name) for sheet in sheets if sheet in tables or sheet in twins)
        raise InputError(f"{name} has tables on several sheets: {listed}. Name one with sheet=.")
    choice = Choice(msg("Sheet"), tables[0].name, msg("It holds the largest table."), "sheet")
    return tables[0], (choice,) * (len(sheets) > 1)
