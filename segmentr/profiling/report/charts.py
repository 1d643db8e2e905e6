"""The kinds of chart that reports use. Each function makes a `Figure` from a frame and its columns.

A column's `format` words its values and its `label` titles the axis; a column in the "segment" format also
gives each mark its segment's colour. `key`, `title`, `alt` and `note` are the figure's.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from segmentr.messages import Text
from segmentr.profiling.report import labels
from segmentr.profiling.report.canvas import (
    Axis,
    Canvas,
    Spec,
    direct_labels,
    layered,
    legend,
    marks,
    own,
    shapes,
    words,
)
from segmentr.profiling.report.document import Column, Figure
from segmentr.profiling.report.labels import Box
from segmentr.profiling.report.palette import ACCENT, GREY, INK, MUTED, mix

# Room at the left for an axis's figures, and at the right for half of the last one.
_AXIS_PX = 60
# With more points than this, dots on a line only thicken it.
_MOST_DOTS = 20
_UP_TO_TOP = {"y2": {"field": "top"}}


def _plot_size(canvas: Canvas) -> tuple[int, int]:
    return canvas.width - _AXIS_PX, 290 if canvas.is_wide else 240


def _colours(
    canvas: Canvas, frame: pd.DataFrame, label: Column | None, segment: str | None = None
) -> list[str]:
    if label and label.format == "segment":
        return [canvas.palette.segment(name) for name in frame[label.key]]
    return [canvas.palette.strong if segment is None else canvas.palette.segment(segment)] * len(frame)


def _boxes(x: Axis, y: Axis, across: pd.Series, up: pd.Series, diameters: object) -> list[Box]:
    sizes = np.broadcast_to(diameters, len(across))  # type: ignore[call-overload]
    spots = zip(x.at(across), y.pixels - y.at(up), sizes, strict=True)
    return [Box(left, top, size, size) for left, top, size in spots]


def bars(
    key: str,
    title: Text,
    alt: Text,
    frame: pd.DataFrame,
    *,
    label: Column,
    values: Sequence[Column],
    note: Text = "",
) -> Figure:
    """A horizontal bar for each row, with its figure, and a whisker if the column has an interval.

    Of several `values`, the last is the point of the chart and is coloured; the others are grey.
    """

    def draw(canvas: Canvas) -> Spec:
        names = [canvas.say(name, label) for name in frame[label.key]]
        # Names stand left of their bars where they fit, and above them where they do not.
        longest = max(map(labels.text_width, names), default=0) + 10
        beside = longest <= canvas.width * 0.42
        left = longest if beside else 0
        ends = [end for value in values for end in (value.key, *(value.interval or ()))]
        extent = np.append(frame[ends].to_numpy(float, na_value=np.nan), 0)
        figures = [canvas.say_all(frame[value.key], value) for value in values]
        room = max((labels.text_width(text) for texts in figures for text in texts), default=0) + 10
        low, high = np.nanmin(extent), np.nanmax(extent)
        x = Axis(low, high if high > low else low + 1, canvas.width - left - room)
        thickness = 18 if len(values) == 1 else 13
        greys = [mix(GREY, 1 - 0.5 * place / len(values)) for place in range(len(values) - 1)]

        colours = _colours(canvas, frame, label, values[-1].segment)

        top = 0.0
        titles, drawn, whiskers, amounts = [], [], [], []
        for row, (name, colour) in enumerate(zip(names, colours, strict=True)):
            name = labels.wrap(name, canvas.width)
            height = thickness * len(values) if beside else labels.text_height(name) + 2
            titles.append((left - 8 if beside else 0, top + height / 2, name))
            top += 0 if beside else height
            for value, texts, fill in zip(values, figures, [*greys, colour], strict=True):
                cells = frame[[value.key, *(value.interval or ())]].iloc[row].astype(float).fillna(0)
                zero, end, *bounds = left + x.at(np.append(0, cells))
                middle = top + thickness / 2
                drawn.append({"x": zero, "x2": end, "y": top, "y2": top + thickness - 1, "colour": fill})
                amounts.append((max(zero, end, *bounds) + 5, middle, texts[row]))
                if bounds:
                    whiskers.append((bounds[0], middle, bounds[1], middle))
                top += thickness
            top += 9
        layers = [
            shapes(pd.DataFrame(drawn), "rect", fill=own("colour")),
            shapes(whiskers, "rule", stroke=INK, strokeWidth=1.2),
            *words(titles, align="right" if beside else "left"),
            *words(amounts, align="left"),
        ]
        if len(values) > 1 and colours:
            last = INK if label.format == "segment" else colours[0]
            keys = zip((canvas.wording.text(value.label) for value in values), [*greys, last], strict=True)
            layers += legend(list(keys), top + 10, canvas.width - left, left)
        return layered(layers, canvas.width, top)

    return Figure(key, title, alt, frame, [label, *values], draw, note)


def lines(
    key: str,
    title: Text,
    alt: Text,
    frame: pd.DataFrame,
    *,
    x: Column,
    y: Text,
    series: Sequence[Column],
    reference: Column | None = None,
    marker: tuple[float, Text] | None = None,
    zero: bool = True,
    note: Text = "",
) -> Figure:
    """A line for each of `series` against a numeric `x`, the first the strongest.

    `y` titles the vertical axis. `reference` is a dashed line to compare with, `marker` a place on `x` to
    point out with its words, and `zero` whether the vertical axis must reach down to zero.
    """
    drawn = [*series, *([reference] if reference else [])]

    def draw(canvas: Canvas) -> Spec:
        width, height = _plot_size(canvas)
        across = canvas.axis(frame[x.key], x, width, zero=False)
        heights = frame[[end for line in drawn for end in (line.key, *(line.interval or ()))]]
        up = canvas.axis(heights.to_numpy(float).ravel(), replace(series[0], label=y), height, zero=zero)
        colours = [canvas.palette.strong, ACCENT, "#007a59", "#882255", "#332288", "#6b6b24"]
        position = {"x": across.x("x"), "y": up.y("y")}
        layers, traces = [], []
        for place, line in enumerate(drawn):
            points = pd.DataFrame({"x": frame[x.key], "y": frame[line.key]}).astype(float)
            colour = MUTED if line is reference else colours[place % len(colours)]
            if line.interval:
                band = points.assign(y=frame[line.interval[0]], top=frame[line.interval[1]])
                layers.append(marks(band, "area", position | _UP_TO_TOP, color=colour, opacity=0.15))
            look = {"strokeWidth": 1.2, "strokeDash": [4, 4]} if line is reference else {"strokeWidth": 2.2}
            dots = {"color": colour} if len(frame) <= _MOST_DOTS and line is not reference else False
            layers.append(marks(points, "line", position, color=colour, point=dots, **look))
            traces.append((_trace(across, up, points.dropna()), colour))
        named = [(line.label, *traced) for line, traced in zip(drawn, traces, strict=True) if len(drawn) > 1]
        avoid = [box for trace, _ in traces for box in trace]
        if marker:
            left = across.at(marker[0])
            layers.append(shapes([(left, 0, left, height)], "rule", stroke=GREY))
            avoid += (upright := [Box(left, top, 4, 4) for top in range(12, height, 6)])
            named.append((marker[1], upright, MUTED))
        texts, anchors, inks = [], [], []
        for name, trace, ink in named:
            if trace:
                texts.append(canvas.wording.text(name))
                anchors.append(_best_anchor(texts[-1], trace, avoid, (width, height)))
                inks.append(ink)
        return layered([*layers, *direct_labels(texts, anchors, (width, height), avoid, inks)], width, height)

    return Figure(key, title, alt, frame, [x, *drawn], draw, note)


def _trace(x: Axis, y: Axis, points: pd.DataFrame) -> list[Box]:
    """Small boxes along a line, which labels must keep off."""
    if points.empty:
        return []
    points = points.sort_values("x")
    across = np.linspace(points["x"].iloc[0], points["x"].iloc[-1], 60)
    return _boxes(x, y, across, np.interp(across, points["x"], points["y"]), 5)


def _best_anchor(text: str, trace: Sequence[Box], everything: Sequence[Box], size: tuple[int, int]) -> Box:
    """Where on a line to hang its label: as far from other marks as there is room for it right beside."""
    own_boxes = set(trace)
    others = np.array([box[:2] for box in everything if box not in own_boxes] or [(0, size[1])])
    spots = sorted(trace[::3], key=lambda box: -np.hypot(*(others - box[:2]).T).min())
    roomy = (box for box in spots if labels.place([text], [box], size, avoid=everything, reach_px=4)[0])
    return next(roomy, spots[0])


def bubbles(
    key: str,
    title: Text,
    alt: Text,
    frame: pd.DataFrame,
    *,
    x: Column,
    y: Column,
    label: Column | None = None,
    size: Column | None = None,
    diagonal: Text = "",
    note: Text = "",
) -> Figure:
    """A circle for each row, named by `label`, its area by `size`, with a whisker for `y`'s interval.

    `diagonal` names the line on which `x` equals `y`, and draws it.
    """

    def draw(canvas: Canvas) -> Spec:
        width, height = _plot_size(canvas)
        height += 12 * max(0, len(frame) - 5) if label else 0
        rows = frame.dropna(subset=[x.key, y.key])
        across, up = rows[x.key].astype(float), rows[y.key].astype(float)
        bounds = [rows[bound].astype(float) for bound in y.interval or ()]
        # Some air beyond the furthest circle keeps it, and its name, inside the plot.
        air = 1.1 if label else 1
        reach = pd.concat([up * air, *bounds, *([across * air] if diagonal else [])])
        x_axis = canvas.axis(reach if diagonal else across * air, x, width)
        y_axis = canvas.axis(reach, y, height)
        shares = (rows[size.key] / (rows[size.key].max() or 1)).fillna(0).clip(lower=0) if size else 0
        circles = _boxes(x_axis, y_axis, across, up, np.maximum(10, 44 * np.sqrt(shares)))
        points = pd.DataFrame({"x": across, "y": up, "colour": _colours(canvas, rows, label)})
        points["area"] = [circle.width**2 for circle in circles]
        position = {"x": x_axis.x("x"), "y": y_axis.y("y")}
        layers, texts, anchors, avoid = [], [], [], list(circles)
        if label:
            texts, anchors = [canvas.say(name, label) for name in rows[label.key]], list(circles)
        if diagonal:
            ends = [max(x_axis.low, y_axis.low), min(x_axis.high, y_axis.high)]
            line = pd.DataFrame({"x": ends, "y": ends})
            layers.append(marks(line, "line", position, color=MUTED, strokeWidth=1, strokeDash=[4, 4]))
            avoid += (trace := _trace(x_axis, y_axis, line))
            texts.append(canvas.wording.text(diagonal))
            anchors.append(_best_anchor(texts[-1], trace, avoid, (width, height)))
        if bounds:
            whiskers = points.assign(y=bounds[0], top=bounds[1])
            layers.append(marks(whiskers, "rule", position | _UP_TO_TOP, stroke=own("colour")))
        dots = marks(
            points, "circle", position, fill=own("colour"), size=own("area"), opacity=0.9, stroke="white"
        )
        layers += [dots, *direct_labels(texts, anchors, (width, height), avoid)]
        return layered(layers, width, height)

    return Figure(key, title, alt, frame, [c for c in (label, x, y, size) if c], draw, note)


def clouds(
    key: str,
    title: Text,
    alt: Text,
    frame: pd.DataFrame,
    *,
    x: Column,
    y: Column,
    segment: Column,
    people: Column,
    note: Text = "",
) -> Figure:
    """Where each segment lies in a 2-D view. A row is a cell of a grid (about 30 across), never a person."""

    def draw(canvas: Canvas) -> Spec:
        width, height = canvas.width - 20, 380 if canvas.is_wide else 320

        def loose(column: Column, pixels: int) -> Axis:
            low, high = frame[column.key].min(), frame[column.key].max()
            air = 0.1 * ((high - low) or 1)
            return Axis(low - air, high + air, pixels)

        across, up = loose(x, width), loose(y, height)
        cells = pd.DataFrame({"x": frame[x.key], "y": frame[y.key], "people": frame[people.key]})
        cells["colour"] = _colours(canvas, frame, segment)
        cells["area"] = 14 + 260 * np.sqrt(cells["people"] / cells["people"].max())
        moments = cells[["x", "y"]].mul(cells["people"], axis=0).assign(people=cells["people"])
        sums = moments.groupby(frame[segment.key], observed=True, sort=False).sum()
        centres = _boxes(across, up, sums["x"] / sums["people"], sums["y"] / sums["people"], 0)
        position = {"x": across.x("x"), "y": up.y("y")}
        dots = marks(cells, "circle", position, fill=own("colour"), size=own("area"), opacity=0.6)
        titles = [labels.wrap(canvas.wording.text(column.label), width - 20) for column in (x, y)]
        layers = [
            shapes([(0, height, width, height), (0, height, 0, 0)], "rule", stroke=GREY),
            dots,
            *words([(width, height + labels.text_height(titles[0]), titles[0])], align="right", fill=MUTED),
            *words([(0, -labels.text_height(titles[1]), titles[1])], align="left", fill=MUTED),
            *direct_labels([canvas.say(name, segment) for name in sums.index], centres, (width, height)),
        ]
        return layered(layers, width, height)

    return Figure(key, title, alt, frame, [segment, x, y, people], draw, note)


def tiles(
    key: str,
    title: Text,
    alt: Text,
    frame: pd.DataFrame,
    *,
    x: Column,
    y: Column,
    segment: Column,
    value: Column,
    note: Text = "",
) -> Figure:
    """A grid of `x` by `y`, both rising, each tile in its segment's colour and showing its `value`."""

    def draw(canvas: Canvas) -> Spec:
        columns, rows = sorted(set(frame[x.key])), sorted(set(frame[y.key]), reverse=True)
        left = max(labels.text_width(canvas.say(row, y)) for row in rows) + 10
        width = (canvas.width - left) / len(columns)
        names = [labels.wrap(canvas.say(name, segment), width - 18) for name in frame[segment.key]]
        # Where a name would need more than two lines, the legend names the colours instead.
        named = canvas.is_wide and max(map(labels.text_height, names)) <= 2 * labels.LINE_PX
        height = 54 if named else 42
        bottom = height * len(rows)
        figures = canvas.say_all(frame[value.key], value)
        cells = pd.DataFrame({"colour": _colours(canvas, frame, segment)})
        cells["x"] = [left + width * columns.index(tick) for tick in frame[x.key]]
        cells["y"] = [height * rows.index(tick) for tick in frame[y.key]]
        cells["text"] = list(map("\n".join, zip(names, figures, strict=True))) if named else figures
        body = cells.assign(x2=cells["x"] + width - 3, y2=cells["y"] + height - 3)
        across = [(left + width * (at + 0.5), bottom + 9, canvas.say(t, x)) for at, t in enumerate(columns)]
        across.append(((left + canvas.width) / 2, bottom + 28, canvas.wording.text(x.label)))
        up = [(0.0, height * (at + 0.5), canvas.say(tick, y)) for at, tick in enumerate(rows)]
        up.append((0, -12, canvas.wording.text(y.label)))
        layers = [
            shapes(body, "rect", fill=own("colour"), opacity=0.22),
            shapes(body.assign(x2=body["x"] + 5), "rect", fill=own("colour")),
            *words(cells.assign(x=cells["x"] + width / 2, y=cells["y"] + height / 2 - 1)),
            *words(across, fill=MUTED),
            *words(up, fill=MUTED, align="left"),
        ]
        if not named:
            shown = dict.fromkeys(frame[segment.key])
            keys = [(canvas.say(name, segment), canvas.palette.segment(name)) for name in shown]
            layers += legend(keys, bottom + 54, canvas.width - left, left)
        return layered(layers, canvas.width, bottom)

    return Figure(key, title, alt, frame, [x, y, segment, value], draw, note)
