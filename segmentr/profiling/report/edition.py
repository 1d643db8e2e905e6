"""A document as one client gets it: in their language and colours, with the sections that they want."""

from __future__ import annotations

from dataclasses import dataclass, replace

from segmentr.errors import unknown_name
from segmentr.messages import Wording
from segmentr.profiling.report.canvas import Canvas
from segmentr.profiling.report.document import Document
from segmentr.profiling.report.palette import Palette
from segmentr.profiling.report.style import Style


@dataclass(frozen=True)
class Edition:
    document: Document
    style: Style
    canvas: Canvas

    @classmethod
    def of(cls, document: Document, style: Style) -> Edition:
        keys = [section.key for section in document.sections]
        if strangers := [key for key in style.omit if key not in keys]:
            raise unknown_name("section", strangers[0], keys)
        sections = [section for section in document.sections if section.key not in style.omit]
        wording = Wording(style.lang, style.locale or style.lang, style.currency or None, document.segments)
        palette = Palette.of(style.brand_color, document.segments, document.neutral, document.colours)
        credits = [*document.credits, *filter(None, [style.tiles_credit])]
        document = replace(document, title=style.title or document.title, sections=sections, credits=credits)
        return cls(document, style, Canvas(wording, palette, tiles=style.tiles))
