"""An edition as one self-contained HTML page, or as its first screen for a notebook."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

import jinja2
from markupsafe import Markup

from segmentr.errors import InputError
from segmentr.messages import msg
from segmentr.profiling.report import cells
from segmentr.profiling.report.canvas import NARROW_PX, WIDE_PX
from segmentr.profiling.report.document import SMALLEST_GROUP, Figure
from segmentr.profiling.report.drawing import Chart
from segmentr.profiling.report.edition import Edition
from segmentr.profiling.report.palette import mix


def render(edition: Edition, template: str = "report.html") -> str:
    style, canvas = edition.style, edition.canvas
    loaders: list[jinja2.BaseLoader] = [jinja2.PackageLoader("segmentr.templates", ".")]
    # Under "base/" the built-in templates stay within reach of a user's file that replaces one.
    loaders.append(jinja2.PrefixLoader({"base": loaders[0]}))
    if style.templates:
        loaders.insert(0, jinja2.FileSystemLoader(style.templates))
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    drawn = count()

    def svg(figure: Figure, wide: bool) -> Markup:
        chart = Chart(figure, replace(canvas, width=WIDE_PX if wide else NARROW_PX))
        return Markup(chart.inline(f"chart{next(drawn)}"))

    environment.filters.update(
        say=lambda value, form="text": canvas.wording.format_field(value, form),
        kind=lambda block: type(block).__name__.lower(),
        panels=lambda table: cells.panels(table, canvas),
        withholds=lambda table: bool(cells.withheld(table).any()),
        svg=svg,
        mix=mix,
    )
    environment.globals.update(
        document=edition.document,
        style=style,
        palette=canvas.palette,
        words={
            "contents": msg("Contents"),
            "client": msg("Prepared for {client}", client=style.client),
            "author": msg("By {author}", author=style.author),
            "withheld": msg(
                "Figures for groups under {people:count} are withheld, so that no one can be identified.",
                people=SMALLEST_GROUP,
            ),
        },
    )
    try:
        return environment.get_template(template).render()
    except jinja2.TemplateError as error:
        if not style.templates:
            raise
        raise InputError(f"A template in '{style.templates}' cannot be used: {error}") from error
