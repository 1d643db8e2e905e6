"""An edition as an Excel workbook: the result's tables, and the figures behind each table and chart."""

from __future__ import annotations

import datetime
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from typing import Any

import pandas as pd
import xlsxwriter
from babel.numbers import get_currency_symbol
from rich.cells import cell_len

from segmentr.io.writing import flat
from segmentr.messages import Message, Text, msg
from segmentr.profiling.report import cells
from segmentr.profiling.report.document import Column, Figure, Table
from segmentr.profiling.report.edition import Edition
from segmentr.profiling.report.palette import MUTED

# A larger table would take longer to write than the analysis took, and long before Excel's own limit of
# 1,048,576 rows. It is named on the contents sheet and saved whole as CSV.
MOST_CELLS = 200_000
_LONGEST_SHEET_NAME = 31
_NUMBER_FORMATS = {
    "count": "#,##0", "number": "#,##0.0##", "decimal": "0.00", "percent": "0.0%", "times": '0.0"×"',
    "km": '0.00" km"', "date": "yyyy-mm-dd", "month": "yyyy-mm",
}  # fmt: skip


@dataclass(frozen=True)
class _Sheet:
    """A sheet without a `title` starts with its header, so that other programs can read it as data."""

    name: str
    frame: pd.DataFrame
    columns: Sequence[Column]
    title: Text = ""
    note: Text = ""


def workbook(edition: Edition, tables: Mapping[str, pd.DataFrame]) -> bytes:
    sheets: list[_Sheet] = []
    contents: list[tuple[str, Text]] = []
    taken = {"contents"}
    for key, table in tables.items():
        if table.size > MOST_CELLS:
            too_long = msg(
                "Too large for this workbook: all {rows:count} rows are in this file.", rows=len(table)
            )
            contents.append((f"{key}.csv", too_long))
            continue
        frame = flat(table)
        sheets.append(_Sheet(_sheet_name(key, taken), frame, [_data_column(frame[name]) for name in frame]))
        contents.append((sheets[-1].name, msg("The whole table, as in {file}", file=f"{key}.csv")))
    for exhibit in edition.document.exhibits():
        sheets.append(_exhibit_sheet(exhibit, _sheet_name(exhibit.key, taken)))
        contents.append((sheets[-1].name, exhibit.title))
    index = _Sheet(
        "contents",
        pd.DataFrame(contents, columns=["sheet", "holds"]),
        [Column("sheet", msg("Sheet")), Column("holds", msg("What it holds"))],
        edition.document.title,
        edition.document.subtitle,
    )

    content = BytesIO()
    # With these off, text is always written as text: never as a formula, a link or a number.
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(content, options | {"remove_timezone": True, "nan_inf_to_errors": True}) as book:
        created = datetime.datetime.combine(edition.style.date, datetime.time())
        book.set_properties({"author": edition.style.author, "created": created})
        writer = _Writer(book, edition)
        front = writer.add(index)
        for sheet in sheets:
            writer.add(sheet)
        for row, (name, _) in enumerate(contents, start=4):
            if name in taken:
                front.write_url(row, 0, f"internal:'{name}'!A1", string=name)
    return content.getvalue()


def _sheet_name(key: str, taken: set[str]) -> str:
    stem = re.sub(r"\W", "_", key.lower())[: _LONGEST_SHEET_NAME - 4]
    names = (stem if number == 1 else f"{stem}_{number}" for number in range(1, len(taken) + 2))
    name = next(name for name in names if name not in taken)
    taken.add(name)
    return name


def _data_column(values: pd.Series) -> Column:
    is_date = pd.api.types.is_datetime64_any_dtype(values)
    return Column(values.name, values.name, "date" if is_date else "text")


def _exhibit_sheet(exhibit: Table | Figure, name: str) -> _Sheet:
    columns = [Column(exhibit.group, "")] if isinstance(exhibit, Table) and exhibit.group else []
    for column in exhibit.columns:
        columns.append(column)
        if column.interval:
            labels = msg("{label}, from", label=column.label), msg("{label}, to", label=column.label)
            columns += [Column(*bound, column.format) for bound in zip(column.interval, labels, strict=True)]
    frame = cells.disclosed(exhibit) if isinstance(exhibit, Table) else exhibit.frame
    return _Sheet(name, frame, columns, exhibit.title, exhibit.note)


class _Writer:
    def __init__(self, book: xlsxwriter.Workbook, edition: Edition) -> None:
        self._book = book
        self._canvas = edition.canvas
        self._format = cache(lambda **look: book.add_format(look))
        wording = edition.canvas.wording
        symbol = f'"{get_currency_symbol(wording.currency, wording.locale)}"' if wording.currency else ""
        money = dict.fromkeys(("money", "whole_money", "exact_money", "short_money"), f"{symbol}#,##0.00")
        self._number_formats = _NUMBER_FORMATS | money

    def add(self, sheet: _Sheet) -> Any:
        page, say = self._book.add_worksheet(sheet.name), self._canvas.wording.text
        top = 3 if sheet.title else 0
        if sheet.title:
            page.hide_gridlines(2)
            page.write_string(0, 0, say(sheet.title), self._format(bold=True, font_size=14))
            page.write_string(1, 0, say(sheet.note), self._format(font_color=MUTED))
        else:
            page.autofilter(0, 0, len(sheet.frame), len(sheet.columns) - 1)
        page.freeze_panes(top + 1, 1)
        for place, column in enumerate(sheet.columns):
            self._add_column(page, top, place, column, sheet.frame[column.key])
        return page

    def _add_column(self, page: Any, top: int, place: int, column: Column, values: pd.Series) -> None:
        label = self._canvas.wording.text(column.label)
        align = "left" if column.format in cells.WORDS else "right"
        head = {"bold": True, "font_color": "white", "bg_color": self._canvas.palette.strong}
        page.write_string(top, place, label, self._format(**head, text_wrap=True, valign="top", align=align))
        look = self._format(num_format=self._number_formats.get(column.format, "General"))
        widest = min(cell_len(label) + 3, 22)
        for row, (value, missing) in enumerate(zip(values.tolist(), values.isna(), strict=True), top + 1):
            if missing:
                continue
            if isinstance(value, str | Message | list | tuple):
                text = self._canvas.say(value, column if column.format in cells.WORDS else Column("", ""))
                # `write` would still take "{=...}" for an array formula.
                page.write_string(row, place, text)
                widest = max(widest, len(text) if text.isascii() else cell_len(text))
            elif isinstance(value, int | float | datetime.date):
                page.write(row, place, value, look)
            else:
                page.write_string(row, place, str(value))
        page.set_column(place, place, min(70, max(12, widest + 2)))
