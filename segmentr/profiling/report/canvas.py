"""What a chart is drawn with: the reader's words and colours, a width, axes and direct labels."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from segmentr.messages import CENTS_BELOW, Wording
from segmentr.profiling.report import labels
from segmentr.profiling.report.document import Column
from segmentr.profiling.report.labels import Box
from segmentr.profiling.report.palette import GREY, INK, WHITE, Palette

#: A Vega-Lite chart or layer. Building these through Altair took four times as long as drawing them.
Spec: TypeAlias = dict[str, Any]

#: A chart across the page, and one in half of it or on a phone.
WIDE_PX, NARROW_PX = 820, 400
# A label further than this from its mark is tied to it by a line.
_LEADER_PX = 8
# Once names cover this share of a plot, their lines cross too often to follow.
_CROWDED = 0.25
# An axis and its title take this much room under a plot.
_FOOT_PX = 50


@dataclass(frozen=True)
class Canvas:
    wording: Wording
    palette: Palette
    width: int = WIDE_PX
    #: Where maps may fetch street tiles from, if the user asked for them.
    tiles: str = ""

    @property
    def is_wide(self) -> bool:
        return self.width > NARROW_PX

    def say(self, value: object, column: Column) -> str:
        """One of `column`'s values, as the reader writes it."""
        return self.wording.format_field(value, column.format)

    def say_all(self, values: Iterable[Any], column: Column) -> list[str]:
        """Values that are read together. Money shows its cents on all of them or on none."""
        values = [None if value is pd.NA or value is pd.NaT else value for value in values]
        if column.format == "money" and any(value and abs(value) >= CENTS_BELOW for value in values):
            column = replace(column, format="whole_money")
        return [self.say(value, column) for value in values]

    def axis(self, values: Iterable[float], column: Column, pixels: float, *, zero: bool = True) -> Axis:
        """An axis `pixels` long that holds `values`, with round ticks in the column's format."""
        finite = [float(value) for value in values if math.isfinite(value)]
        low, high = min(finite, default=0.0), max(finite, default=1.0)
        if zero:
            low, high = min(low, 0.0), max(high, 0.0)
        ticks = _round_ticks(low, high, max(2, min(6, int(pixels / 48))), whole=column.format == "count")
        form, step = column.format, ticks[1] - ticks[0]
        if form.endswith("money"):
            form = "short_money" if step >= 10_000 else "whole_money" if step >= 1 else "exact_money"
        words = [self.wording.format_field(tick, form) for tick in ticks]
        return Axis(ticks[0], ticks[-1], pixels, self.wording.text(column.label), ticks, words)


@dataclass(frozen=True)
class Axis:
    """A linear scale that is known before drawing, so that labels can be placed in pixels."""

    low: float
    high: float
    pixels: float
    title: str = ""
    ticks: Sequence[float] = ()
    words: Sequence[str] = ()

    def at(self, value: Any) -> Any:
        """Pixels from the axis's low end."""
        return (value - self.low) / (self.high - self.low) * self.pixels

    def x(self, field: str) -> dict[str, Any]:
        return self._channel(field, grid=False, domain=True, ticks=True, title=self.title.split("\n"))

    def y(self, field: str) -> dict[str, Any]:
        # The title lies flat above the axis, where it is read without turning one's head.
        margin = max(map(labels.text_width, self.words), default=0) + 6
        return self._channel(
            field, title=self.title, titleAngle=0, titleAlign="left", titleX=-margin, titleY=-12
        )

    def _channel(self, field: str, **look: Any) -> dict[str, Any]:
        ticks = json.dumps(list(self.ticks))
        wording = f"{json.dumps(list(self.words))}[indexof({ticks}, datum.value)]"
        return {
            "field": field,
            "type": "quantitative",
            "scale": {"domain": [self.low, self.high], "nice": False, "zero": False},
            "axis": {"values": list(self.ticks), "labelExpr": wording, **look} if self.ticks else None,
        }


def _round_ticks(low: float, high: float, steps: int, *, whole: bool) -> list[float]:
    rough = ((high - low) or abs(high) or 1.0) / steps
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough * (1 - 1e-9))
    step = max(step, 1.0) if whole else step
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [float(f"{count * step:.12g}") for count in range(first, max(last, first + 1) + 1)]


def marks(rows: pd.DataFrame, mark: str, encoding: Spec | None = None, /, **look: Any) -> Spec:
    """A layer of one kind of mark. Users' text goes in as data, so Vega never takes it for an expression."""
    data = {"values": rows.to_json(orient="records", double_precision=12), "format": {"type": "json"}}
    return {"data": data, "mark": {"type": mark, **look}, "encoding": encoding or {}}


def own(field: str) -> dict[str, str]:
    """A mark property that each row holds ready to use: a colour, a size or a position in pixels."""
    return {"expr": f"datum.{field}"}


def layered(layers: Sequence[Spec], width: float, height: float) -> Spec:
    return {"layer": list(layers), "width": width, "height": height}


def words(
    rows: pd.DataFrame | Sequence[tuple[float, float, str]], *, halo: bool = False, **look: Any
) -> list[Spec]:
    """Layers that write each row's `text` centred on its pixel `x` and `y`, over a white halo if asked."""
    frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows, columns=["x", "y", "text"])
    lifted = frame.assign(y=frame["y"] - (frame["text"].map(labels.text_height) - labels.LINE_PX) / 2)
    look = {"x": own("x"), "y": own("y"), "text": own("text"), "baseline": "middle", "fill": INK, **look}
    under = {"stroke": WHITE, "strokeWidth": 3, "strokeJoin": "round", "opacity": 0.85}
    return [marks(lifted, "text", **(look | extra)) for extra in ([under, {}] if halo else [{}])]


def direct_labels(
    texts: Sequence[str],
    around: Sequence[Box],
    size: tuple[float, float],
    avoid: Sequence[Box] = (),
    inks: Sequence[str] = (),
) -> list[Spec]:
    """Layers that name each mark beside it, with a line to any label that had to move away.

    Names that would crowd the plot are listed beneath it, and the marks are numbered.
    """
    key: list[Spec] = []
    shown = [labels.wrap(text, min(170, size[0] * 0.42)) for text in texts]
    boxes = labels.place(shown, around, size, avoid=avoid)
    if not all(boxes) or sum(box.width * box.height for box in boxes if box) > _CROWDED * size[0] * size[1]:
        shown, key = [str(number) for number in range(1, len(texts) + 1)], _numbered_key(texts, size)
        boxes = labels.place(shown, around, size, avoid=avoid)
    written, leaders = [], []
    for text, mark, box in zip(shown, around, boxes, strict=True):
        box = box or mark
        written.append((box.x, box.y, text))
        end_x = np.clip(mark.x, box.x - box.width / 2, box.x + box.width / 2)
        end_y = np.clip(mark.y, box.y - box.height / 2, box.y + box.height / 2)
        length = math.hypot(end_x - mark.x, end_y - mark.y)
        if length > mark.width / 2 + _LEADER_PX:
            rim = mark.width / 2 / length
            x, y = mark.x + (end_x - mark.x) * rim, mark.y + (end_y - mark.y) * rim
            leaders.append((x, y, end_x, end_y))
    inked = pd.DataFrame(written, columns=["x", "y", "text"]).assign(ink=list(inks) or INK)
    return [shapes(leaders, "rule", stroke=GREY), *words(inked, halo=True, fill=own("ink")), *key]


def _numbered_key(texts: Sequence[str], size: tuple[float, float]) -> list[Spec]:
    rows, top = [], size[1] + _FOOT_PX
    for number, text in enumerate(texts, 1):
        entry = labels.wrap(f"{number}. {text}", size[0])
        rows.append((0.0, top + labels.text_height(entry) / 2, entry))
        top += labels.text_height(entry) + 3
    return words(rows, align="left")


def shapes(rows: pd.DataFrame | Sequence[tuple[float, float, float, float]], mark: str, **look: Any) -> Spec:
    """Rules or rects from each row's pixel `x` and `y` to its `x2` and `y2`."""
    corners = ["x", "y", "x2", "y2"]
    frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows, columns=corners)
    return marks(frame, mark, {corner: {"value": own(corner)} for corner in corners}, **look)


def legend(entries: Sequence[tuple[str, str]], top: float, width: float, left: float = 0) -> list[Spec]:
    """Layers that list (text, colour) pairs in rows from `top` down, for what cannot be labelled in place."""
    keys: list[dict[str, Any]] = []
    x, y = left, top
    for text, colour in entries:
        text = labels.wrap(text, width - 16)
        room = labels.text_width(text) + 30
        if x > left and x + room - 14 > left + width:
            x, y = left, y + labels.text_height(keys[-1]["text"]) + 5
        keys.append({"x": x + 5, "y": y, "text": text, "colour": colour})
        x += room
    spot = {"x": own("x"), "y": own("y")}
    return [
        marks(pd.DataFrame(keys), "square", size=100, opacity=1, fill=own("colour"), **spot),
        marks(
            pd.DataFrame(keys),
            "text",
            text=own("text"),
            align="left",
            baseline="middle",
            dx=10,
            fill=INK,
            **spot,
        ),
    ]
