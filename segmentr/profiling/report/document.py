"""What a report says, as plain data. The page, the workbook and each chart all draw on one `Document`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

import pandas as pd

from segmentr.messages import Format, Text
from segmentr.profiling.report.palette import SEGMENT_COLOURS

if TYPE_CHECKING:
    from segmentr.profiling.report.canvas import Canvas, Spec

#: A group of fewer people than this could identify one of them, so a report gives no figures for it.
SMALLEST_GROUP = 5


@dataclass(frozen=True)
class Paragraph:
    text: Text
    tone: Literal["body", "lead", "note", "caution"] = "body"


@dataclass(frozen=True)
class Heading:
    """A subheading within a section or a card."""

    text: Text


@dataclass(frozen=True)
class Stat:
    """One headline figure."""

    value: float | Text | None
    format: Format
    label: Text
    note: Text = ""


@dataclass(frozen=True)
class Stats:
    items: Sequence[Stat]


@dataclass(frozen=True)
class Point:
    headline: Text
    detail: Text = ""


@dataclass(frozen=True)
class Points:
    """A short titled list: findings, actions, steps."""

    title: Text
    items: Sequence[Point]
    numbered: bool = True


@dataclass(frozen=True)
class Column:
    """How one column of a frame is shown.

    `emphasis` draws a bar behind each figure, shades it by size, or shades it either side of 100.
    `interval` names the columns that hold the figure's lower and upper bounds.
    `muted` names a boolean column: where it is true, the figure is greyed and not shaded.
    `segment` marks a column that stands for one segment, and so is headed in its colour.
    """

    key: str
    label: Text
    format: Format = "text"
    emphasis: Literal["bar", "heat", "index"] | None = None
    interval: tuple[str, str] | None = None
    muted: str | None = None
    segment: str | None = None


@dataclass(frozen=True)
class Table:
    """A table whose first column heads its rows. Text cells may be messages.

    `key` is unique in the document and names the workbook's sheet.
    `people` names the column that counts each row's customers: rows under `SMALLEST_GROUP` show no figures.
    `group` names a column whose value, where it changes, starts a titled run of rows.
    """

    key: str
    title: Text
    frame: pd.DataFrame
    columns: Sequence[Column]
    note: Text = ""
    people: str | None = None
    group: str | None = None
    has_total: bool = False


@dataclass(frozen=True)
class Figure:
    """A chart and the figures behind it.

    `draw` gives its Vega-Lite spec once the reader's language and colours are known.
    `alt` says in a sentence what the chart shows, for those who cannot see it.
    `columns` labels `frame` for the workbook.
    """

    key: str
    title: Text
    alt: Text
    frame: pd.DataFrame
    columns: Sequence[Column]
    draw: Callable[[Canvas], Spec]
    note: Text = ""


@dataclass(frozen=True)
class Card:
    """A box that is never split across printed pages, in its segment's colour if it has one."""

    title: Text
    blocks: Sequence[Block]
    segment: str | None = None
    subtitle: Text = ""


@dataclass(frozen=True)
class Grid:
    """Blocks two abreast, or one above another on a phone."""

    blocks: Sequence[Block]


@dataclass(frozen=True)
class Stack:
    """Blocks one above another, to fill one side of a grid."""

    blocks: Sequence[Block]


Block: TypeAlias = Paragraph | Heading | Stats | Points | Table | Figure | Card | Grid | Stack


@dataclass(frozen=True)
class Section:
    """`label` is the short name in the contents; `heading` states the finding; users omit it by `key`."""

    key: str
    label: Text
    heading: Text
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    """A whole report. Its first section is the first screen: findings, actions and their worth.

    `segments` maps each segment's name in the result's tables to its words, in the order that `colours`
    are given out. Those in `neutral` (noise, the unassigned) are grey.
    """

    title: Text
    subtitle: Text
    sections: Sequence[Section]
    segments: Mapping[str, Text] = field(default_factory=dict)
    neutral: frozenset[str] = frozenset()
    credits: Sequence[Text] = ()
    colours: Sequence[str] = SEGMENT_COLOURS

    def exhibits(self) -> Iterator[Table | Figure]:
        """Every table and figure, in reading order."""

        def within(blocks: Sequence[Block]) -> Iterator[Table | Figure]:
            for block in blocks:
                if isinstance(block, Table | Figure):
                    yield block
                elif isinstance(block, Card | Grid | Stack):
                    yield from within(block.blocks)

        for section in self.sections:
            yield from within(section.blocks)

    @property
    def lead_table(self) -> Table | None:
        """The first table, which terminals and notebooks show: the segments or the sites."""
        return next((each for each in self.exhibits() if isinstance(each, Table)), None)
