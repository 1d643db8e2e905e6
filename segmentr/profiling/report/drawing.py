"""A figure as SVG or PNG, for the page, a notebook or a slide."""

from __future__ import annotations

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from segmentr.errors import InputError
from segmentr.io.writing import write_file
from segmentr.profiling.report import labels
from segmentr.profiling.report.canvas import Canvas
from segmentr.profiling.report.document import Figure
from segmentr.profiling.report.palette import GREY, INK, MUTED, RULE

# Liberation Sans, which the renderer always has, shares Arial's widths: labels fit on any machine.
_FONT = "Arial, Liberation Sans, PingFang SC, Microsoft YaHei, Noto Sans CJK SC, sans-serif"
_THEME = {
    "aria": False,
    "font": _FONT,
    "lineBreak": "\n",
    "padding": 3,
    "view": {"stroke": None},
    "text": {"fontSize": labels.FONT_PX, "lineHeight": labels.LINE_PX},
    "title": {"anchor": "start", "color": INK, "fontSize": 16, "offset": 14, "subtitleColor": MUTED},
    "axis": {
        "domain": False, "domainColor": GREY, "gridColor": RULE, "ticks": False, "tickColor": GREY,
        "labelColor": MUTED, "labelFontSize": labels.FONT_PX, "labelPadding": 6, "labelFlush": False,
        "titleColor": MUTED, "titleFontSize": labels.FONT_PX, "titleFontWeight": "normal", "titlePadding": 8,
    },
}  # fmt: skip
# Control characters cannot stand in XML, even escaped.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_SLIDE_SCALE = 2.5


@dataclass(frozen=True)
class Chart:
    """One of a report's charts. It shows itself in a notebook; `table` holds the figures behind it."""

    figure: Figure
    canvas: Canvas

    @property
    def table(self) -> Any:
        return self.figure.frame

    def svg(self, *, titled: bool = True) -> str:
        import vl_convert

        svg = vl_convert.vegalite_to_svg(self._spec(titled), config=_THEME, allowed_base_urls=[])
        return _NOT_XML.sub(" ", svg)

    def png(self) -> bytes:
        import vl_convert

        return vl_convert.svg_to_png(self.svg(), scale=_SLIDE_SCALE)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the chart, with its title, to a .png or .svg file."""
        kind = Path(path).suffix.lower()
        if kind not in (".png", ".svg"):
            raise InputError(f"A chart is saved as .png or .svg, and '{path}' is neither.")
        return write_file(path, self.png() if kind == ".png" else self.svg().encode())

    def inline(self, prefix: str) -> str:
        """The SVG to stand in a page: scalable, small, and with ids that start with `prefix`."""
        ids: dict[str, str] = {}

        def tidy(tag: re.Match[str]) -> str:
            markup = re.sub(r' (?:class|role|aria-[a-z]+|pointer-events|font-family)="[^"]*"', "", tag[0])
            markup = re.sub(
                r' (?:d|transform)="[^"]*"', lambda a: re.sub(r"(\.\d\d)\d+(?![\de])", r"\1", a[0]), markup
            )
            return re.sub(
                r'( id="|url\(#)([^")]+)',
                lambda use: use[1] + ids.setdefault(use[2], f"{prefix}-{len(ids)}"),
                markup,
            )

        # Vega escapes "<" in text, so only tags are touched and users' words stay as they are.
        body = re.sub(r"<[^>]+>", tidy, self.svg(titled=False))
        return re.sub(r"^<svg [^>]*(viewBox=\"[^\"]*\")>", r'<svg \1 aria-hidden="true">', body)

    def _spec(self, titled: bool) -> dict[str, Any]:
        spec = self.figure.draw(self.canvas)
        if titled:
            say, width = self.canvas.wording.text, self.canvas.width
            spec["padding"] = 16
            spec["title"] = {"text": labels.wrap(say(self.figure.title), width * 0.7).split("\n")}
            if self.figure.note:
                spec["title"]["subtitle"] = labels.wrap(say(self.figure.note), width).split("\n")
        return spec

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Chart: {self.canvas.wording.text(self.figure.title)}>"
