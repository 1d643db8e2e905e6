"""CSV, TSV and space-aligned text.

Python's `csv` module defines what a file holds, and reads small files whole. DuckDB scans a large file in
place, strictly; if it objects to a row, the file goes through `csv` once, into a tidy copy.
"""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from segmentr.errors import InputError
from segmentr.io.sources.decoding import TextFile
from segmentr.io.sources.layout import LAYOUT_ROWS, Layout, find_layout, is_footer
from segmentr.io.sources.options import MAX_CELL_CHARACTERS, MAX_LINE_BYTES, ReadOptions, check_width
from segmentr.io.sources.parts import TAIL_ROWS, TEXT, InPlace, Part, Scratch, path_sql, positional
from segmentr.io.values.conventions import too_many
from segmentr.io.values.text import literal

#: The line on which a row starts, and its cells.
Record: TypeAlias = tuple[int, list[str]]

# Up to this size Python reads a file in less time than DuckDB takes to start.
_HEAD_CHARACTERS = 2**19
_TAIL_BYTES = 2**16
_BATCH_CELLS = 500_000
# Below this row, walking to it is quicker than counting a large file's lines.
_NEAR_ROWS = 50_000

#: Columns that are lined up with runs of spaces, and may have single spaces inside.
_ALIGNED = "  "
_SEPARATORS = ("\t", ";", ",", "|", "，", "\x01", " ", _ALIGNED)
_SPELT_OUT = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def open_delimited(file: TextFile, options: ReadOptions, scratch: Scratch) -> Part:
    with file.open() as stream:
        head = stream.readlines(_HEAD_CHARACTERS)
        whole = not stream.read(1)
    separator = _separator(head, options.get("separator"))
    first = [*islice(_filled(_records(head, separator, file.name, whole)), LAYOUT_ROWS)]
    if first and re.fullmatch("sep=.?", separator.join(first[0][1]).strip()[:5], re.IGNORECASE):
        del first[0]
    check_width(max((len(cells) for _, cells in first), default=0), file.name)
    lines = [line for line, _ in first]
    layout = find_layout([cells for _, cells in first], lines, options.get("header"), file.name)
    start = lines[layout.skipped] if layout.skipped < len(lines) else len(head) + 1
    reader = _Reader(file, separator, layout, start)
    rows, row_lines, ragged = reader.table(_records(head, separator, file.name, whole))
    reader.refuse_ragged(ragged, len(rows))
    part = Part(
        name=file.name,
        header=layout.header,
        rows=rows,
        row_lines=row_lines,
        ragged_lines=ragged,
        separator=separator,
        choices=(*file.choices, *layout.choices),
        notes=layout.notes,
    )
    if whole:
        reader.refuse_cut_off(head[-TAIL_ROWS:], rows)
        return part
    return _large(part, reader, head, scratch)


def _large(part: Part, reader: _Reader, head: Sequence[str], scratch: Scratch) -> Part:
    reader = replace(reader, file=reader.file.as_utf8(scratch.new_file()))
    tail = reader.file.last_lines(_TAIL_BYTES)[-TAIL_ROWS:]
    reader.refuse_cut_off(tail, part.rows)
    width = len(reader.layout.header)
    # The tail may begin inside a quoted cell, so each of its lines is read alone.
    last = [(reader.start, _split(line, reader.separator)) for line in tail]
    # DuckDB counts a title with a line break in it as one row, and a line that is empty as one too.
    above = sum(1 for _ in _records(head[: reader.start - 1], reader.separator, part.name, whole=False))
    columns = ", ".join(f"c{position}: 'VARCHAR'" for position in range(width))
    scan = (
        f"read_csv({path_sql(reader.file.path)}, auto_detect = false, header = false, skip = {above}, "
        f"""delim = {literal(reader.separator)}, quote = '"', escape = '"', columns = {{{columns}}}, """
        f"compression = 'none', hive_partitioning = false, max_line_size = {MAX_LINE_BYTES})"
    )
    large = replace(part, last_rows=reader.table(last)[0])
    # DuckDB sees no quote after two spaces, and takes an empty line of a single column for a row.
    if reader.separator.startswith(" ") or width == 1 or f'{reader.separator}  "' in "".join(head):
        return _tidied(large, reader, scratch)
    in_place = InPlace(partial(_lines, reader), partial(_tidied, large, reader, scratch))
    return replace(large, scan=scan, ragged_lines=(), in_place=in_place)


def _lines(reader: _Reader, positions: NDArray[np.int64], count_rows: Callable[[], int]) -> NDArray[np.int64]:
    """The lines of the rows that DuckDB has at `positions`. It skips only lines with nothing on them."""
    last = int(positions.max())
    if last > _NEAR_ROWS and reader.file.count_lines() == reader.start - 1 + count_rows():
        return positions + reader.start
    with reader.file.open() as stream:
        records = _records(stream, reader.separator, reader.file.name, whole=True)
        starts = (line for line, cells in records if cells and line >= reader.start)
        return np.fromiter(starts, np.int64, last + 1)[positions]


def _tidied(part: Part, reader: _Reader, scratch: Scratch) -> Part:
    import pyarrow.parquet as pq

    path = scratch.new_file()
    lines, ragged = [], []
    with reader.file.open() as stream, pq.ParquetWriter(path, part.rows.schema) as writer:
        records = _records(stream, reader.separator, part.name, whole=True)
        for record in records:
            batch = chain([record], islice(records, _BATCH_CELLS // len(part.header)))
            rows, row_lines, ragged_lines = reader.table(batch)
            writer.write_table(rows)
            lines.append(row_lines)
            ragged += ragged_lines
    reader.refuse_ragged(ragged, sum(map(len, lines)))
    return replace(
        part, scan=f"read_parquet({path_sql(path)})", row_lines=np.concatenate(lines), ragged_lines=ragged
    )


@dataclass(frozen=True)
class _Reader:
    """How one file's rows are read. `start` is the first line of its data."""

    file: TextFile
    separator: str
    layout: Layout
    start: int

    def table(self, records: Iterable[Record]) -> tuple[pa.Table, NDArray[np.int64], list[int]]:
        """The rows that fit the header, their lines, and the lines of those that do not."""
        width = len(self.layout.header)
        cells: list[str] = []
        lines, ragged = [], []
        # Files that were joined end to end repeat their header.
        suspect = ("", self.layout.header[0])
        for line, row in records:
            if line < self.start:
                continue
            if len(row) != width or row[0].strip() in suspect:
                if not "".join(row).strip() or [cell.strip() for cell in row] == self.layout.header:
                    continue
                # Some programs leave out a row's last empty cells. Between spaces, any cell may be the one.
                if "".join(row[width:]).strip() or (1 < len(row) < width and self.separator.startswith(" ")):
                    ragged.append(line)
                    continue
                row = (row + [""] * width)[:width]
            cells += row
            lines.append(line)
        flat = pa.array(cells, TEXT)
        flat = pc.if_else(pc.equal(flat, ""), None, flat)
        columns = [flat.take(np.arange(column, len(flat), width)) for column in range(width)]
        return positional(columns), np.array(lines, np.int64), ragged

    def refuse_ragged(self, lines: Sequence[int], good_rows: int) -> None:
        if too_many(len(lines), len(lines) + good_rows):
            raise InputError(
                f"{len(lines):,} rows of {self.file.name} do not have the {len(self.layout.header)} cells of "
                f"its header (first: line {lines[0]:,}). Put quotes around cells that contain "
                f"{self.separator!r}, or give the right separator= or header=."
            )

    def refuse_cut_off(self, last_lines: Sequence[str], rows: pa.Table) -> None:
        """Refuse a file that stops in the middle of a row that is like the others."""
        if len(last_lines) < 3 or last_lines[-1].endswith(("\n", "\r")) or last_lines[-1].count('"') % 2:
            return
        *before, last = (_split(line, self.separator) for line in last_lines[-4:])
        width = len(self.layout.header)
        if (
            0 < len(last) < width
            and all(len(row) >= width for row in before)
            and not is_footer(last[0], rows[0])
        ):
            raise InputError(
                f"{self.file.name} ends in the middle of a row: its last line has {len(last)} of {width} "
                "cells. It was probably cut off. Export or download it again."
            )


def _records(lines: Iterable[str], separator: str, name: str, whole: bool) -> Iterator[Record]:
    """Every row of `lines`. If they are not the `whole` file, they may stop inside the last row."""
    latest, ended = "", False

    def watched() -> Iterator[str]:
        nonlocal latest, ended
        for latest in lines:
            yield _squeezed(latest, separator) if separator.startswith(" ") else latest
        ended = True

    reader = csv.reader(watched(), delimiter=_delimiter(separator), skipinitialspace=True, strict=True)
    line = 1
    while not ended:
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            if ended and not whole:
                return
            if ended or reader.line_num > line or "limit" in str(error):
                raise InputError(
                    f"Line {line:,} of {name} opens a quote that is not closed, or has a cell of more than "
                    f"{MAX_CELL_CHARACTERS:,} characters. The file may be cut off: export it again, or mend "
                    "that line."
                ) from None
            # Text after a closing quote, as in `"Sunny" side up`, harms no other row.
            yield line, _split(latest, separator)
            line += 1


def _filled(records: Iterable[Record]) -> Iterator[Record]:
    return (record for record in records if "".join(record[1]).strip())


def _delimiter(separator: str) -> str:
    return "\t" if separator == _ALIGNED else separator


def _squeezed(line: str, separator: str) -> str:
    return (
        re.sub(r"\s{2,}|\t", "\t", line.strip()) if separator == _ALIGNED else line.strip().replace("\t", " ")
    )


def _split(line: str, separator: str) -> list[str]:
    """The cells of one line, whatever its quotes."""
    line = _squeezed(line, separator) if separator.startswith(" ") else line.rstrip("\r\n")
    try:
        return next(csv.reader([line], delimiter=_delimiter(separator), skipinitialspace=True), [])
    except csv.Error:  # A cell past the limit, which is refused when its row is read.
        return [line]


def _separator(head: Sequence[str], given: str | None) -> str:
    """The separator that splits the most lines into the same number of cells, the header among them."""
    if given is not None:
        given = _SPELT_OUT.get(given, given)
        if not isinstance(given, str) or len(given) != 1 or given in '"\r\n':
            raise InputError(f"separator= must be one character, such as ';', or 'tab', not {given!r}.")
        return given
    if head and (hint := re.match(r'"?sep=([^"\r\n])', head[0], re.IGNORECASE)):
        return hint[1]
    lines = [line for line in head[:LAYOUT_ROWS] if line.strip()]

    def agreement(separator: str) -> float:
        if not any(separator in line for line in lines):
            return 0
        text = (_squeezed(line, separator) for line in lines) if separator.startswith(" ") else lines
        try:
            rows = list(csv.reader(text, delimiter=_delimiter(separator), skipinitialspace=True))
        except csv.Error:
            return 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        share = max(widths.values(), default=0) / len(rows)
        if separator.startswith(" "):
            # Names and sentences have spaces too, so spaces must split nearly every line, and first.
            return share**4 * 0.6 if share > 0.8 and len(rows[0]) > 1 else 0
        # Rows of uneven length still show their separator.
        return (share + widths.total() / len(rows)) / 2

    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(scores.values())
    if not best:
        return ","
    # Decimal commas and addresses split lines evenly too, so a rarer separator wins when it does as well.
    rivals = [separator for separator, score in scores.items() if score >= 0.9 * best]
    return max(rivals, key=scores.__getitem__) if rivals[0] == " " else rivals[0]
