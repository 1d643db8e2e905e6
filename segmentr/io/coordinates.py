"""Latitudes and longitudes in a table: two columns or one, in decimals or in degrees, minutes and seconds."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from segmentr.errors import InputError
from segmentr.io.columns import EASTING, LAT_AND_LON, LATITUDE, LONGITUDE, NORTHING
from segmentr.io.receipt import Choice
from segmentr.io.table import Table
from segmentr.io.values.conventions import too_many
from segmentr.io.values.text import filled, fold, share

# No angle reaches a thousand, so a point or a comma in one is always the decimal mark.
_PART = r"\d+(?:[.,]\d*)?"
_ANGLE = (
    rf"(?i)^\s*(?P<before>[-−–+(NSEW]?|[北南东西][纬经])\s*(?P<degrees>(?:{_PART}|\.\d+)(?:e[-+]?\d+)?)\s*"
    rf"(?:[°º度]\s*(?:(?P<minutes>{_PART})\s*['′’分]\s*(?:(?P<seconds>{_PART})\s*(?:[\"″”秒]|'')?)?)?)?"
    r"\s*(?P<after>[-)NSEW]?)\s*$"
)
_NEGATIVE = "(?i)^[-−–(SW南西]"
_PAIR = (
    r"(?i)^\s*(?:point\s*)?[(\[]?\s*(?P<first>[^,，;]+?)\s*[,，; ]"
    r"\s*(?P<second>[-−+]?\d[^,，;]*?)\s*[)\]]?\s*$"
)


@dataclass(frozen=True, eq=False)
class Coordinates:
    """North and east for each row, NaN where unknown, and the columns that they came from."""

    north: NDArray[np.float64]
    east: NDArray[np.float64]
    columns: tuple[str, str]
    choices: tuple[Choice, ...] = ()


def find_coordinates(table: Table, lat: str | None, lon: str | None, projected: bool) -> Coordinates:
    """The coordinates in `table`: degrees or, if `projected`, the units of a map grid."""
    north = table.find(LATITUDE, lat, required=False) or table.find(NORTHING, required=False)
    east = table.find(LONGITUDE, lon, required=False) or table.find(EASTING, required=False)
    if north is None or east is None or north == east:
        pair = north if north is not None and north == east else table.find(LAT_AND_LON, required=False)
        if pair is not None and not projected:
            return _from_pairs(table, pair, lat)
        north, east = north or table.find(LATITUDE), east or table.find(LONGITUDE)
    if projected:
        values = [table.numbers(column).to_numpy() for column in (north, east)]
    else:
        values = [_degrees(table.raw(column), column) for column in (north, east)]
    choices = (LATITUDE.choice(north, lat), LONGITUDE.choice(east, lon))
    return Coordinates(values[0], values[1], (north, east), choices)


def _from_pairs(table: Table, column: str, given: str | None) -> Coordinates:
    cells = table.raw(column).cast(pa.string())
    parts = pc.extract_regex(cells, _PAIR)
    first, second = (_degrees(pc.struct_field(parts, name), column) for name in ("first", "second"))
    _refuse_unreadable(cells, first, column)
    # Well-known text and Chinese map services put the longitude first; everyone else, the latitude.
    lon_first = re.match("经纬|lo?ng|lon", fold(column)) or pc.any(pc.starts_with(cells, "POINT")).as_py()
    if lon_first or ((np.abs(first) > 90).any() and not (np.abs(second) > 90).any()):
        first, second = second, first
    return Coordinates(first, second, (column, column), (LAT_AND_LON.choice(column, given),))


def _degrees(cells: pa.ChunkedArray, column: str) -> NDArray[np.float64]:
    try:
        return cells.cast(pa.float64(), safe=False).to_numpy()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        cells = cells.cast(pa.string())
    narrow = pc.utf8_normalize(cells, "NFKC") if share(cells, "[０-９]") else cells
    parts = pc.extract_regex(narrow, _ANGLE)

    def number(name: str) -> NDArray[np.float64]:
        digits = pc.replace_substring(pc.struct_field(parts, name), ",", ".")
        return pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()).to_numpy()

    signs = pc.binary_join_element_wise(pc.struct_field(parts, "before"), pc.struct_field(parts, "after"), "")
    negative = pc.match_substring_regex(signs, _NEGATIVE).fill_null(False).to_numpy()
    degrees = (number("degrees") + number("minutes") / 60 + number("seconds") / 3600) * np.where(
        negative, -1, 1
    )
    _refuse_unreadable(cells, degrees, column)
    return degrees


def _refuse_unreadable(cells: pa.ChunkedArray, degrees: NDArray[np.float64], column: str) -> None:
    unreadable = filled(cells.filter(np.isnan(degrees)))
    if too_many(len(unreadable), len(unreadable) + int(np.isfinite(degrees).sum())):
        raise InputError(
            f"Column {column!r} should hold degrees, but {len(unreadable):,} of its values cannot be read as "
            f"such, for example {unreadable[0].as_py()[:60]!r}. Correct them, or name the columns with lat= "
            "and lon=."
        )
