"""What every recipe's result can do: report, save, give its charts and show itself."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Unpack

import pandas as pd

from segmentr.errors import InputError
from segmentr.io import writing
from segmentr.io.progress import progress
from segmentr.io.receipt import Receipt
from segmentr.profiling.report import page, terminal
from segmentr.profiling.report.document import Document, Figure
from segmentr.profiling.report.drawing import Chart
from segmentr.profiling.report.edition import Edition
from segmentr.profiling.report.style import ReportOptions, Style
from segmentr.profiling.report.workbook import workbook


class Result(ABC):
    """A recipe's answer as plain tables. The report, the workbook and the charts all draw on those."""

    receipt: Receipt
    #: The files that were read, which are never written over.
    paths: Sequence[Path]

    @abstractmethod
    def document(self) -> Document:
        """What the report says."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that `save` writes, by file name."""

    def report(self, path: str | PathLike[str] = "report.html", **options: Unpack[ReportOptions]) -> Path:
        """Write the report as one self-contained HTML file.

        Parameters
        ----------
        path : path
            The file to write, ending in .html.
        **options
            title, client, author, date, logo, brand_color, currency, locale, lang, omit, templates,
            tiles and tiles_credit; or config, a TOML file that holds any of them.
        """
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"A report is an HTML file, so its name must end in .html: '{path}' does not.")
        with progress("Writing the report"):
            return writing.write_file(path, page.render(self._edition(**options)).encode(), self.paths)

    def save(self, folder: str | PathLike[str], **options: Unpack[ReportOptions]) -> Path:
        """Write report.html, workbook.xlsx, each table and any model.json into `folder`: all, or none.

        `options` are those of `report`.
        """
        return self.publish(folder, self._edition(**options))

    def publish(self, folder: str | PathLike[str], edition: Edition) -> Path:
        """`save`, for an edition of the document that is already made."""
        with progress("Writing the tables") as step:
            tables = {name: _with_local_names(table, edition) for name, table in self.tables().items()}
            files = {f"{name}.csv": writing.csv_bytes(table) for name, table in tables.items()}
            writing.check_targets(Path(folder), files, self.paths)
            for name, table in tables.items():
                if hasattr(type(table), "crs"):
                    files[f"{name}.geojson"] = writing.geojson_bytes(table)
            if model := getattr(self, "model", None):
                files["model.json"] = model.to_json().encode()
            step("Writing the report")
            files["report.html"] = page.render(edition).encode()
            files["workbook.xlsx"] = workbook(edition, tables)
            return writing.write_files(folder, files, self.paths)

    def charts(self, **options: Unpack[ReportOptions]) -> dict[str, Chart]:
        """Each of the report's charts by name, to show in a notebook or `save` as PNG or SVG."""
        edition = self._edition(**options)
        figures = (each for each in edition.document.exhibits() if isinstance(each, Figure))
        return {figure.key: Chart(figure, edition.canvas) for figure in figures}

    def summary(self, **options: Unpack[ReportOptions]) -> str:
        """The report's findings and its first table, as plain text."""
        return terminal.summary(self._edition(**options | {"omit": ()}))

    def _edition(self, **options: Unpack[ReportOptions]) -> Edition:
        style = Style.of(**options)
        with progress("Gathering the evidence"):
            return Edition.of(self.document(), style)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return page.render(self._edition(), "notebook.html")


def _with_local_names(table: pd.DataFrame, edition: Edition) -> pd.DataFrame:
    """`segment` stays as the model has it. The names that a report in another language uses go beside it."""
    wording, column = edition.canvas.wording, f"segment_{edition.style.lang}"
    names = {name: wording.segment(name) for name in edition.document.segments}
    if column in table.columns or all(name == local for name, local in names.items()):
        return table
    if table.index.name == "segment":
        return table.assign(**{column: table.index.map(names)})
    return table.assign(**{column: table["segment"].map(names)}) if "segment" in table.columns else table
