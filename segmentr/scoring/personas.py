"""A frozen persona model: one fit's preparation and prototypes, to apply to next month's customers."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Unpack

import numpy as np
import pandas as pd

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixture.prototypes import Prototypes
from segmentr.io.engines import EngineTable, in_spark
from segmentr.io.receipt import Receipt
from segmentr.io.sources import ReadOptions, Source
from segmentr.io.table import Table, read_table
from segmentr.messages import Text, msg, plural
from segmentr.preparation.customers import read_day
from segmentr.preparation.space import Axis, Space
from segmentr.scoring.drift import Drift, shift, with_findings
from segmentr.scoring.in_spark import score_table
from segmentr.scoring.store import Model

# Edges on the standardised scale, so that none is a customer's own value.
_DRIFT_EDGES = (-1.25, -0.6, -0.1, 0.4, 1.1)
_UNSEEN_LISTED = 5


@dataclass(frozen=True)
class Persona:
    """One segment's name, its size at the fit, and the name's `words` in a form that can be translated."""

    name: str
    customers: int
    words: dict[str, Any]


@dataclass(frozen=True)
class PersonaModel(Model):
    """Places customers in segments as one fit did. It holds aggregates, and no customer's id or row.

    Attributes
    ----------
    segments : tuple of Persona
        In the order of the prototypes.
    algorithm : str
        What formed the segments.
    agreement : float or None
        None if the model repeats the fit exactly. Otherwise it stands in for an algorithm that cannot
        place new rows, and this is the share of the fitted customers on whom the two agree.
    space : Space
        How each column is read, scaled and weighted.
    prototypes : Prototypes
        What each value costs in each segment.
    spreads : tuple of tuple of int
        For each column, the fitted customers in each band or category, and last those with neither.
    """

    kind: ClassVar[str] = "personas"

    segments: tuple[Persona, ...]
    algorithm: str
    agreement: float | None
    space: Space
    prototypes: Prototypes
    spreads: tuple[tuple[int, ...], ...]

    def __post_init__(self) -> None:
        axes = self.space.axes
        if (
            not len({each.name for each in self.segments})
            == len(self.segments)
            == len(self.prototypes.offsets)
        ):
            raise ValueError("it needs one distinct name for each prototype")
        levels = [len(axis.levels) for axis in axes if not axis.scale]
        if not axes or levels != [len(term.costs) for term in self.prototypes.categories]:
            raise ValueError("its categories and their costs do not match")
        if len(axes) - len(levels) != len(self.prototypes.numbers):
            raise ValueError("its numeric columns and their costs do not match")
        if [len(counts) for counts in self.spreads] != [_bands(axis) + 1 for axis in axes]:
            raise ValueError("its columns and their counts do not match")

    def score(
        self,
        source: Source,
        *,
        as_of: str | dt.date | None = None,
        where: Mapping[str, Any] | None = None,
        **reading: Unpack[ReadOptions],
    ) -> pd.DataFrame:
        """Place each customer of a newer table.

        Parameters
        ----------
        source : path or frame
            A table with the columns that were clustered on, in any order.
        as_of : date or str, optional
            The day to which ages and tenures are counted (yyyy-mm-dd). By default the fit's, so that a
            row's segment never depends on the rows beside it. Give the day of the new export to age them.
        where : mapping, optional
            The rows to keep, such as ``{"country": "UK"}``.
        **reading
            sheet, encoding, separator, decimal, date_order and header.

        Returns
        -------
        DataFrame
            Like the result's `customers`. ``attrs["receipt"]`` accounts for the rows, and
            ``attrs["drift"]`` lists unseen categories and shifts, which also raise a `DriftWarning`.
            A Spark DataFrame is scored in place, and gives a Spark DataFrame.
        """
        if in_spark(source):
            return score_table(EngineTable(source, where, **reading), self, as_of)
        table = read_table(source, where, **reading)
        prepared, unseen = self._read(table, as_of)
        labels, margins = self.assign(prepared)
        names = pd.Index([each.name for each in self.segments]).take(labels)
        receipt = table.receipt
        if self.agreement is not None:
            receipt = receipt.noting(stand_in_note(self.agreement))
        scored, receipt = with_segments(table, receipt, names, margins)
        return with_findings(scored, receipt, table.paths, [*unseen, *self._drift(prepared, labels)])

    def to_sql(
        self,
        dialect: str = "duckdb",
        table: str = "customers",
        as_of: str | dt.date | None = None,
        column: str = "segment",
    ) -> str:
        """A query that gives every row of a table with the same segment as `score` does.

        Parameters
        ----------
        dialect : str
            "duckdb", "postgres", or another that SQLGlot writes: "snowflake", "bigquery", "spark"...
        table : str
            A table with the fitted data's column names, its dates and numbers typed as such.
        as_of : date or str, optional
            As in `score`.
        column : str
            The name of the new column, if the table has a "segment" of its own.
        """
        from segmentr.scoring import personas_sql

        names = [each.name for each in self.segments]
        return personas_sql.query(self._space_on(as_of), self.prototypes, names, dialect, table, column)

    def labels(self, table: Table) -> Indices:
        """Each row's place in `segments`."""
        return self.assign(self._read(table, None)[0])[0]

    def assign(self, prepared: pd.DataFrame) -> tuple[Indices, Floats]:
        return place(self.prototypes, prepared)

    def _space_on(self, as_of: str | dt.date | None) -> Space:
        if as_of is None:
            return self.space
        day = read_day(as_of)
        return Space(
            tuple(
                replace(axis, feature=replace(axis.feature, as_of=day)) if axis.feature.as_of else axis
                for axis in self.space.axes
            )
        )

    def _read(self, table: Table, as_of: str | dt.date | None) -> tuple[pd.DataFrame, list[Drift]]:
        space, natural, unseen = self._space_on(as_of), {}, []
        for feature in (axis.feature for axis in space.axes):
            cells = feature.cells(table)
            natural[feature.name] = feature.natural(cells)
            if len(new := feature.unseen(cells)):
                finding = plural(
                    "{n:count} row has a value of {column} that the model has not seen ({values:list}); "
                    "it was placed by its other columns.",
                    "{n:count} rows have a value of {column} that the model has not seen ({values:list}); "
                    "they were placed by their other columns.",
                    n=int(new.sum()),
                    column=feature.name,
                    values=list(new.index[:_UNSEEN_LISTED]),
                )
                unseen.append(Drift(feature.name, finding))
        return space.apply(pd.DataFrame(natural, copy=False)), unseen

    def _drift(self, prepared: pd.DataFrame, labels: Indices) -> Iterator[Drift | None]:
        for axis, fitted, new in zip(
            self.space.axes, self.spreads, spreads(self.space, prepared), strict=True
        ):
            yield shift(axis.feature.name, fitted, new)
        sizes = [each.customers for each in self.segments]
        yield shift("segment", sizes, np.bincount(labels, minlength=len(sizes)))


def place(prototypes: Prototypes, prepared: pd.DataFrame) -> tuple[Indices, Floats]:
    """Each row's prototype and margin."""
    numbers = prepared.select_dtypes("number").to_numpy(dtype=float).T
    codes = [cells.cat.codes.where(cells.notna()) for _, cells in prepared.select_dtypes("category").items()]
    labels, margins = prototypes.assign(numbers, np.array(codes, np.float32).reshape(-1, len(prepared)))
    return labels, margins.round(4)


def spreads(space: Space, prepared: pd.DataFrame) -> tuple[tuple[int, ...], ...]:
    """For each column, its rows in each band or category, and last those with neither."""
    counts = []
    for axis in space.axes:
        cells = prepared[axis.feature.name]
        bands = np.searchsorted(_DRIFT_EDGES, cells) if axis.scale else cells.cat.codes
        counts.append(np.bincount(np.where(cells.isna(), _bands(axis), bands), minlength=_bands(axis) + 1))
    return tuple(tuple(each.tolist()) for each in counts)


def with_segments(
    table: Table, receipt: Receipt, names: pd.Index, margins: Floats
) -> tuple[pd.DataFrame, Receipt]:
    """The table's rows with `segment` and `margin` added. Its own column of either name is renamed."""
    rows = table.original().set_axis(table.index)
    for ours in ("segment", "margin"):
        # Spreadsheets and databases take names that differ only in case for one.
        for theirs in [name for name in rows.columns if name.lower() == ours]:
            kept = f"{theirs}_input"
            while kept in rows.columns:
                kept += "_input"
            rows = rows.rename(columns={theirs: kept})
            receipt = receipt.noting(msg("Your column {old} is now called {new}.", old=theirs, new=kept))
    return rows.assign(segment=names.array, margin=margins), receipt


def stand_in_note(agreement: float) -> Text:
    return msg(
        "The algorithm cannot place new customers, so the saved model and the margins use prototypes that "
        "stand in for it. They agree with it on {agreement:percent} of the fitted customers.",
        agreement=agreement,
    )


def _bands(axis: Axis) -> int:
    return len(_DRIFT_EDGES) + 1 if axis.scale else len(axis.levels)
