"""One map being drawn, layer by layer: ground, demand, areas, markers, names, scale bar and legend."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely

from segmentr.messages import Text, msg
from segmentr.profiling.report import labels
from segmentr.profiling.report.canvas import Canvas, Spec, layered, marks, own, shapes, words
from segmentr.profiling.report.labels import Box
from segmentr.profiling.report.palette import GREY, INK, MUTED, RULE, WHITE, mix
from segmentr.recipes.sites import gazetteer
from segmentr.recipes.sites.maps import tiles
from segmentr.recipes.sites.maps.hexagons import SHADES, Hexagons
from segmentr.recipes.sites.maps.view import View

_PAPER, _SEA, _OUTSIDE = "#faf9f6", "#e9eff4", "#aeb2b4"
_BADGE_PX = 19
_KEY_ROW_PX = 20
# One place name for about this much of the map keeps it legible.
_PX2_PER_NAME = 17_000
# More markers than one for this much of the map would hide it, and swell the report.
_PX2_PER_MARKER = 1200


class Sheet:
    """Layers are drawn in the order they are added; `finish` puts names, scale and legend on top."""

    def __init__(self, view: View, canvas: Canvas, boundary: shapely.Geometry | None) -> None:
        self.view, self._canvas = view, canvas
        self._layers: list[Spec] = []
        self._taken: list[Box] = [Box(60, view.height - 18, 120, 36)]  # The scale bar's corner.
        self._keys: list[tuple[Text, dict[str, object]]] = []
        self._ramps: list[tuple[Text, list[str]]] = []
        self._steps: Sequence[float] = []
        self._cell_km = 0.0
        land = view.land()
        self.area(view.frame, fill=_PAPER if land is None else _SEA)
        if canvas.tiles:
            picture = pd.DataFrame({"url": [tiles.background(view, canvas.tiles)]})
            size = {"width": view.width, "height": view.height, "align": "left", "baseline": "top"}
            self._layers.append(marks(picture, "image", {"url": {"field": "url"}}, x=0, y=0, **size))
        elif land is not None:
            self.area(land, fill=_PAPER, stroke="#c5ccd4", strokeWidth=0.7)
        if boundary is not None and not (searched := view.shape(boundary).buffer(0)).covers(view.frame):
            self.area(
                view.frame - searched, fill=_OUTSIDE, fillOpacity=0.22, stroke="#98a1ac", strokeWidth=0.6
            )
            self.key(msg("Outside the search area"), shape="square", size=130, fill=_OUTSIDE, opacity=0.35)

    def area(self, geometry: shapely.Geometry, **look: object) -> None:
        """A shape in pixels."""
        if geometry.is_empty:
            return
        rounded = shapely.transform(shapely.orient_polygons(geometry), lambda points: points.round(1))
        feature = pd.DataFrame({"type": ["Feature"], "geometry": [rounded.__geo_interface__]})
        layer = marks(feature, "geoshape", **{"fill": None, "stroke": None, "strokeJoin": "round", **look})
        self._layers.append(layer | {"projection": {"type": "identity", "scale": 1, "translate": [0, 0]}})

    def demand(self, hexagons: Hexagons, parts: Sequence[tuple[Text, str, pd.Series | bool]]) -> None:
        """Shade the cells by demand. Each of `parts` has a label, a colour and which cells are its own."""
        steps = hexagons.steps()
        shade = np.searchsorted(steps, hexagons.cells["weight"], side="right") - 1
        for label, colour, mine in parts:
            ramp = [mix(colour, strength) for strength in np.linspace(0.16, 0.92, SHADES)[: len(steps)]]
            for level, fill in enumerate(ramp):
                if len(cells := hexagons.cells[(shade == level) & mine]):
                    outline = shapely.clip_by_rect(hexagons.outline(cells), *self.view.frame.bounds)
                    self.area(outline, fill=fill, opacity=0.6 if self._canvas.tiles else 0.9)
            self._ramps.append((label, ramp))
        self._steps, self._cell_km = list(steps), 2 * hexagons.half_width * self.view.km_per_px

    def markers(self, rows: pd.DataFrame, label: Text, shape: str, colour: str) -> None:
        """A small symbol for each of `rows` in view; of very many, one for each patch of the map."""
        shown = self.view.visible(rows)[["x", "y"]]
        patch = 2
        while len(shown) > self.view.width * self.view.height / _PX2_PER_MARKER:
            shown, patch = shown[~(shown // patch).duplicated()], patch + 2
        if shown.empty:
            return
        look = {"shape": shape, "fill": colour, "stroke": WHITE, "strokeWidth": 0.8, "opacity": 1}
        size = 80 if len(shown) <= 30 else 26
        self._layers.append(marks(shown.round(1), "point", x=own("x"), y=own("y"), size=size, **look))
        self._taken += [Box(x, y, 10, 10) for x, y in shown.to_numpy()] if len(shown) <= 30 else []
        self.key(label, size=80, **look)

    def badges(self, rows: pd.DataFrame, label: Text, colour: str) -> None:
        """Number each of `rows` by its index. A badge that would hide another stands aside on a line."""
        shown = self.view.visible(rows)
        spots = [Box(x, y, 0, 0) for x, y in zip(shown["x"], shown["y"], strict=True)]
        size = (self.view.width, self.view.height)
        boxes = labels.place(["00"] * len(spots), spots, size, reach_px=90, padding_px=7)
        placed = [(box or spot, spot) for box, spot in zip(boxes, spots, strict=True)]
        table = pd.DataFrame([box[:2] for box, _ in placed], columns=["x", "y"])
        table["text"] = shown.index.astype(str)
        look = {"fill": colour, "stroke": WHITE, "strokeWidth": 1.5, "opacity": 1}
        self._layers += [
            shapes(
                [(*box[:2], *spot[:2]) for box, spot in placed if box[:2] != spot[:2]],
                "rule",
                stroke=colour,
                strokeWidth=1.5,
            ),
            marks(table, "circle", x=own("x"), y=own("y"), size=_BADGE_PX**2, **look),
            *words(table, fill=WHITE, fontWeight="bold", fontSize=11),
        ]
        self._taken += [Box(box.x, box.y, _BADGE_PX, _BADGE_PX) for box, _ in placed]
        if placed:
            self.key(label, shape="circle", size=150, **look)

    def caption(self, x: float, y: float, label: Text) -> None:
        text = self._canvas.wording.text(label)
        self._layers += words([(x, y, text)], halo=True, fontSize=11)
        self._taken.append(Box(x, y, labels.text_width(text), labels.LINE_PX))

    def key(self, label: Text, **look: object) -> None:
        """An entry for the legend."""
        self._keys.append((label, look))

    def finish(self) -> Spec:
        self._name_places()
        self.area(self.view.frame, stroke=RULE)
        self._scale_bar()
        self._legend()
        return layered(self._layers, self.view.width, self.view.height)

    def _name_places(self) -> None:
        """The largest places first, each only where it is clear of the others and of every marker."""
        view = self.view
        wanted = view.width * view.height // _PX2_PER_NAME
        towns = view.visible(gazetteer.places()).nlargest(12 * wanted, "population")
        written: list[tuple[float, float, str]] = []
        for x, y, name in zip(towns["x"], towns["y"], gazetteer.local_names(towns), strict=True):
            text = labels.wrap(self._canvas.wording.text(name), 110)
            box = labels.place(
                [text], [Box(x, y, 0, 0)], (view.width, view.height), avoid=self._taken, reach_px=9
            )[0]
            if box and len(written) < wanted:
                written.append((box.x, box.y, text))
                self._taken.append(Box(box.x, box.y, box.width + 16, box.height + 22))
        self._layers += words(written, halo=True, fill="#3d4754", fontSize=11)

    def _scale_bar(self) -> None:
        longest = 100 * self.view.km_per_px
        unit = 10.0 ** math.floor(math.log10(longest))
        km = max(unit * factor for factor in (1, 2, 5) if unit * factor <= longest)
        left, right, y = 10, 10 + km / self.view.km_per_px, self.view.height - 10
        # On a world map no one scale holds everywhere.
        text = msg("{km:km}", km=km) if self.view.centre is not None else msg("about {km:km}", km=km)
        self._layers += [
            shapes(
                [(left, y, right, y), (left, y, left, y - 4), (right, y, right, y - 4)], "rule", stroke=INK
            ),
            *words([(left, y - 13, self._canvas.wording.text(text))], halo=True, align="left", fontSize=11),
        ]

    def _legend(self) -> None:
        say, top = self._canvas.wording.text, self.view.height + 15
        x, y, written = 0.0, float(top), []
        for label, look in self._keys:
            room = labels.text_width(say(label)) + 32
            if x and x + room - 14 > self.view.width:
                x, y = 0, y + _KEY_ROW_PX
            self._layers.append(marks(pd.DataFrame({"x": [x + 7]}), "point", x=own("x"), y=y, **look))
            written.append((x + 18, y, say(label)))
            x += room
        y += _KEY_ROW_PX if self._keys else 0
        if not self._steps:
            written.append((0, y, say(msg("Too few people here to map their demand"))))
        else:
            amounts = [self._canvas.wording.number(float(f"{step:.2g}")) for step in self._steps]
            step = max(38, max(map(labels.text_width, amounts)) + 6)
            boxes = []
            for label, ramp in self._ramps:
                boxes += [
                    (step * at, y - 5, step * (at + 1) - 1, y + 5, fill) for at, fill in enumerate(ramp)
                ]
                written.append((step * len(ramp) + 6, y, say(label)))
                y += 15
            written += [(step * at, y, amount) for at, amount in enumerate(amounts)]
            cell = msg("per {width:km} cell", width=float(f"{self._cell_km:.2g}"))
            written.append((step * len(amounts) + 6, y, say(cell)))
            swatches = pd.DataFrame(boxes, columns=["x", "y", "x2", "y2", "colour"])
            self._layers.append(shapes(swatches, "rect", fill=own("colour"), stroke=GREY, strokeWidth=0.3))
        self._layers += words(written, align="left", fill=MUTED, fontSize=11)
