"""Where the table lies in a file made for people: under titles, above totals and remarks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import pyarrow as pa

from segmentr.errors import InputError
from segmentr.io.receipt import Choice
from segmentr.io.sources.parts import Part, as_text, positional
from segmentr.io.values.text import NO_VALUE, fold, is_text, literal
from segmentr.messages import Text, msg, plural

Row: TypeAlias = Sequence[str]

#: Titles and export details end well before this row, and leave rows enough to show what the data is like.
LAYOUT_ROWS = 120
_MOST_TITLE_ROWS = 50

_FIGURE = re.compile(r"(?:[A-Z]{3} )?[^\w#]{0,3}\d[\d\W年月日TZ]*(?:[eE][-+]?\d+|[AP]M|[A-Z]{3}|元)?")
_AMOUNT = re.compile(r"\D{0,6}\d[\d\s.,'’]*\D{0,6}")
_TOTAL = re.compile(
    r"(?:(?:grand|sub|overall|report)[ -]?)?(?:totals?|totaal|totale|totalt|sum|summe|gesamt|gesamtsumme"
    r"|gesamtergebnis|suma|итого|average|mean)"
    r"(?: (?:general|général|sales|amount|revenue|orders|customers|result|rows|(?:for|of|all) .*))?"
    r"(?: ?[:(=].*)?"
    r"|(?:合计|总计|小计|总和|汇总|合計|總計|平均).{0,12}"
)


@dataclass(frozen=True)
class Layout:
    """The column names, and how many of the file's first rows come before the data."""

    header: Row
    skipped: int
    choices: tuple[Choice, ...] = ()
    notes: tuple[Text, ...] = ()


def find_layout(rows: Sequence[Row], lines: Sequence[int], header_line: int | None, name: str) -> Layout:
    """The layout of a file that begins with `rows`, none of them empty, at `lines`."""
    if not rows:
        raise InputError(f"{name} is empty. Export it again.")
    rows = [[cell.strip() for cell in row] for row in rows]
    figures = _figure_columns(rows)
    if header_line:
        if header_line not in lines:
            raise InputError(f"header={header_line} does not fit {name}: that line has no column names.")
        at = list(lines).index(header_line)
    else:
        at = _first_table_row(rows, figures)
    if header_line == 0 or (header_line is None and _is_data(rows[at], rows[at + 1 :], figures)):
        reason = msg("The first row holds values, not names.") if header_line is None else ""
        numbered = Choice(msg("Column names"), msg("none, so the columns are numbered"), reason, "header")
        return Layout([""] * max(map(len, rows[at:])), at, (numbered,))
    choices = [Choice(msg("Column names"), msg("on line {line}", line=lines[at]), option="header")] * (at > 0)
    if len(rows) > at + 2 and _is_units(rows[at + 1], figures):
        note = msg("Line {line} holds units or labels, not data, and is left out.", line=lines[at + 1])
        return Layout(rows[at], at + 2, tuple(choices), (note,))
    return Layout(rows[at], at + 1, tuple(choices))


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def _figure_columns(rows: Sequence[Row]) -> list[int]:
    """The columns of numbers or dates, judged on the last rows, which are surely data."""
    body = rows[len(rows) // 2 :][-12:]
    votes: Counter[int] = Counter()
    for row in body:
        for column, cell in enumerate(row):
            if cell.lower() not in NO_VALUE:
                votes[column] += 1 if _is_figure(cell) else -1
    return [column for column, vote in votes.items() if vote > 0]


def _under(row: Row, columns: Sequence[int]) -> list[str]:
    return [row[column] for column in columns if column < len(row) and row[column]]


def _first_table_row(rows: Sequence[Row], figures: Sequence[int]) -> int:
    """The fullest row of labels above the data or, with none, the first row as wide as the table."""
    counts = Counter(count for count in map(_filled, rows) if count > 1)
    usual = max(counts, key=lambda count: (counts[count] * count, count), default=1)
    if sum(counts.values()) <= 1 and len(rows) > 3 and not _filled(rows[0]) > 1:
        usual = 1
    wide = [at for at, row in enumerate(rows[:_MOST_TITLE_ROWS]) if _filled(row) > usual / 2]
    wide = [at for at in wide if not rows[at][0].startswith("# ")] or wide or [0]
    labels = []
    for at in wide if figures else ():
        if not any(map(_is_figure, _under(rows[at], figures))):
            labels.append(at)
        elif _filled(rows[at]) >= usual:
            break
    # A row of labels has one over some column of figures; a row of data with gaps has not.
    labels = [at for at in labels if any(cell.lower() not in NO_VALUE for cell in _under(rows[at], figures))]
    # A wide header may itself hold figures, such as years: then no later row displaces it.
    best = max(labels, key=lambda at: len(set(rows[at]) - {""}), default=wide[0])
    return best if _filled(rows[best]) >= _filled(rows[wide[0]]) else wide[0]


def _is_data(row: Row, below: Sequence[Row], figures: Sequence[int]) -> bool:
    """Whether the table's first row is plainly a row of values."""
    over_figures = [cell for cell in _under(row, figures) if cell.lower() not in NO_VALUE]
    if not over_figures or not all(map(_is_figure, over_figures)):
        return False
    if not row[0] and all(other[0] for other in below):
        return False  # The empty corner of a matrix.
    labels = [(column, cell) for column, cell in enumerate(row) if cell and column not in figures]
    like_values = all(
        re.search(r"[\d@]", cell) or any(cell in other[column : column + 1] for other in below)
        for column, cell in labels
    )
    # Names that are figures, such as years, are whole numbers or all dates, and are all different.
    kinds = {re.sub(r"\d+", "0", cell) for cell in over_figures}
    return like_values or len(kinds) > 1 or len(set(over_figures)) < len(over_figures)


def _is_units(row: Row, figures: Sequence[int]) -> bool:
    over_figures = _under(row, figures)
    if not over_figures or re.search(r"\d", "".join(row)):
        return False
    named = [cell for cell in over_figures if cell.lower() not in NO_VALUE]
    dashes = over_figures.count("-")
    return len(named) + dashes == _filled(row) or len(named) == len(figures) > 1


@dataclass(frozen=True)
class Filler:
    """Rows that are not data, each kind as a SQL condition, and what the receipt says of them."""

    conditions: tuple[str, ...]
    notes: tuple[Text, ...]


def find_filler(positions: Sequence[int], part: Part) -> Filler:
    """The rows of `part` that are not data, where its columns at `positions` are called `c0`, `c1`, ...

    Totals and remarks are known by standing at the foot. Rows like them, such as subtotals, go with them.
    """
    head, tail = (positional(rows.select(positions).columns) for rows in (part.rows, part.tail))
    conditions, totals, remarks = [], 0, 0
    if part.in_place:
        conditions.append(" AND ".join(f"{name} IS NULL" for name in head.column_names))
        names = [(at, part.header[source]) for at, source in enumerate(positions) if part.header[source]]
        conditions += [" AND ".join(f"c{at} = {literal(name)}" for at, name in names[-2:])] * bool(names)
    texts = [field.name for field in head.schema if is_text(field.type)]
    for row in reversed(tail.to_pylist() if texts and len(positions) > 1 else []):
        cells = {name: text for name, value in row.items() if (text := (as_text(value) or "").strip())}
        labels = [name for name in texts if name in cells and not _AMOUNT.fullmatch(cells[name])]
        labels = [name for name in labels if cells[name].lower() not in NO_VALUE]
        if not cells:
            continue
        if len(labels) != 1:
            break
        label, gaps = labels[0], [name for name in row if row[name] is None]
        others = [cells[name] for name in cells if name not in texts]
        if _TOTAL.fullmatch(fold(cells[label])) and all(map(_AMOUNT.fullmatch, others)):
            if not gaps and _is_usual(row[label], head[label]):
                break
            totals += 1
        elif len(cells) == 1 and _is_remark(cells[label], head[label]):
            remarks += 1
        else:
            break
        same = [f"{label} = {literal(row[label])}", *(f"{name} IS NULL" for name in gaps)]
        conditions.append(" AND ".join(same))
    notes = [
        plural("A total at the foot is left out.", "{n:count} totals at the foot are left out.", n=totals),
        plural("A remark at the foot is left out.", "{n:count} remarks at the foot are left out.", n=remarks),
    ]
    return Filler(tuple(conditions), tuple(note for note in notes if note.values["n"]))


def is_footer(first_cell: str, first_column: pa.ChunkedArray) -> bool:
    """Whether a short last row is a total or a remark."""
    return bool(_TOTAL.fullmatch(fold(first_cell))) or _is_remark(first_cell, first_column)


def _is_usual(label: str, column: pa.ChunkedArray) -> bool:
    """Whether a word such as `Total` is one of the column's categories."""
    return column[: LAYOUT_ROWS * 10].to_pylist().count(label) > 1


def _is_remark(text: str, column: pa.ChunkedArray) -> bool:
    """Whether a cell alone in its row is a sentence or a rule, not a customer of whom nothing is known."""
    longest = max(
        (len(cell.split()) for cell in column[: min(LAYOUT_ROWS, len(column) // 2)].to_pylist() if cell),
        default=1,
    )
    return len(text.split()) > longest or bool(re.match(r"[`#*=_-]{3}|# |.*[:：]", text))
