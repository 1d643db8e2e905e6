"""Tables too large to fetch, made small inside their engine: a sample of customers, or demand by cell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import narwhals as nw
import pyarrow as pa

from segmentr.io.cells import WHERE_REASON, Where, open_cells
from segmentr.io.columns import EASTING, LATITUDE, LONGITUDE, NORTHING, Role
from segmentr.io.engines import EngineTable, Lazy, in_engine
from segmentr.io.places import Points, coordinate_system, read_points
from segmentr.io.receipt import Choice, Receipt
from segmentr.io.sources import ReadOptions, Source
from segmentr.io.table import Table, read_table
from segmentr.messages import msg

# At this size a segment's share is known to a third of a point, and the fit takes seconds.
SAMPLE_ROWS = 100_000
# Cells start at about a doorstep's width, and double until there are few enough to fetch.
_FINEST_CELL_METRES = 10
MOST_CELLS = 1_000_000
_METRES_A_DEGREE = 111_195


class _Sample(Table):
    """Rows drawn from an engine's table, with a receipt for all of it."""

    def __init__(self, rows: pa.Table, whole: Receipt, reading: ReadOptions) -> None:
        super().__init__(open_cells(rows, **reading), None)
        self._whole = whole

    @property
    def receipt(self) -> Receipt:
        own, whole = super().receipt, self._whole
        left = whole.setting_aside("not_sampled", msg("not in the sample"), whole.rows_used - len(self))
        return left.choosing(*own.choices).noting(*own.notes)


def read_sample(source: Source, where: Where | None = None, **reading: Unpack[ReadOptions]) -> Table:
    """`read_table`, but of a Spark DataFrame or an Ibis table only a seeded sample is fetched."""
    if not in_engine(source):
        return read_table(source, where, **reading)
    table = EngineTable(source, where, **reading)
    receipt = _receipt(table)
    rows = table.matching()
    if receipt.rows_used > SAMPLE_ROWS:
        rows = table.sample(rows, SAMPLE_ROWS / receipt.rows_used)
        decision = msg("a random sample, drawn where the table is stored")
        reason = msg("The saved model can score every row there.")
    else:
        decision, reason = msg("all of them"), msg("The table is too small to need a sample.")
    fetched = table.fetch(rows)
    return _Sample(fetched, receipt.choosing(Choice(msg("Rows fitted"), decision, reason)), reading)


def read_demand_cells(
    source: Source,
    lat: str | None = None,
    lon: str | None = None,
    id: str | None = None,
    weight: str | None = None,
    keep: Sequence[str] = (),
    crs: Any = None,
    where: Where | None = None,
    **reading: Unpack[ReadOptions],
) -> Points:
    """`read_points` for a Spark DataFrame or an Ibis table, with one point for each fine cell.

    A point lies at the mean of its rows. Its frame also has `people`, the rows or else the customers there
    (one seen in several places is shared among them), and `lump`, the weight of its typical row.
    """
    table = EngineTable(source, where, **reading)
    head = table.head

    def find(angle: Role, on_grid: Role, given: str | None) -> str:
        found = head.find(angle, given, required=False) or head.find(on_grid, required=False)
        return found or str(head.find(angle))

    north, east = find(LATITUDE, NORTHING, lat), find(LONGITUDE, EASTING, lon)
    weighed = None if weight is None else head.resolve(weight, "weight")
    kept = {f"kept{at}": head.resolve(name) for at, name in enumerate(keep)}
    columns = {"north": table.numbers(north), "east": table.numbers(east), "people": nw.lit(1.0, nw.Float64)}
    columns["weight"] = table.numbers(weighed) if weighed else nw.lit(1.0, nw.Float64)
    columns |= {alias: table.text(name) for alias, name in kept.items()}
    if id is not None:
        columns["id"] = table.ids(head.resolve(id, "id"))
    receipt = _receipt(table)
    rows = table.matching().select(**columns)
    if id is not None:
        usable = (nw.col("north").abs() + nw.col("east").abs() > 0) & (nw.col("weight") >= 0)
        share = 1 / usable.cast(nw.Int32).sum().over("id").clip(1)
        rows = rows.with_columns(people=nw.when(nw.col("id").is_null()).then(1.0).otherwise(share))

    on_grid = crs is not None and coordinate_system(crs).is_projected
    unit = coordinate_system(crs).axis_info[0].unit_conversion_factor if on_grid else _METRES_A_DEGREE
    metres = _FINEST_CELL_METRES
    while _count(cells := _by_cell(rows, metres / unit, [*kept])) > MOST_CELLS:
        metres *= 2
    found = cells.sort("north", "east", *kept).collect("pyarrow").to_native()

    named = {north: "north", east: "east", weighed or "rows in the cell": "weight"}
    named |= {name: alias for alias, name in kept.items()}
    shown = pa.table({name: found[alias] for name, alias in named.items()})
    points = read_points(shown, north, east, weight=weighed or "rows in the cell", keep=keep, crs=crs)
    used = found.take(points.rows).to_pandas()
    frame = points.frame.assign(people=used["people"], lump=(used["squares"] / used["weight"]).fillna(0))
    unusable = receipt.rows_used - int(used["rows"].sum())
    decision = msg("added up in cells about {side:km} wide, where the table is stored", side=metres / 1000)
    receipt = receipt.setting_aside("unusable", msg("no usable coordinates or weight"), unusable).choosing(
        LATITUDE.choice(north, lat),
        LONGITUDE.choice(east, lon),
        *(
            each
            for each in points.receipt.choices
            if each.option == "crs" or (weighed and each.option == "weight")
        ),
        Choice(msg("Demand"), decision, msg("Each cell counts at the mean position of its rows.")),
    )
    return replace(points, frame=frame, receipt=receipt)


def _count(rows: Lazy) -> int:
    return rows.select(nw.len()).collect("pyarrow").item()


def _by_cell(rows: Lazy, side: float, kept: list[str]) -> Lazy:
    weight = nw.col("weight")
    keyed = rows.with_columns(
        y=(nw.col("north") / side).floor(),
        x=(nw.col("east") / side).floor(),
        # A missing or negative weight gets a cell of its own, to be set aside.
        weighable=weight >= 0,
        weight=weight.fill_null(-1.0),
        squares=weight * weight,
    )
    totals = nw.col("weight", "people", "squares").sum()
    return keyed.group_by("y", "x", "weighable", *kept).agg(
        nw.col("north", "east").mean(), totals, rows=nw.len()
    )


def _receipt(table: EngineTable) -> Receipt:
    counts = table.frame.with_columns(wanted=table.wanted.cast(nw.Int32)).select(
        nw.len(), nw.col("wanted").sum()
    )
    rows, matching = map(int, counts.collect("pyarrow").rows()[0])
    receipt = Receipt(table.name, rows, choices=table.choices)
    return receipt.setting_aside("where", WHERE_REASON, rows - matching)
