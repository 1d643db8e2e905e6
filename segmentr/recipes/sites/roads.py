"""The user's own distances, from a long table, a wide table or a bare array, as one matrix."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from segmentr.core.arrays import Floats
from segmentr.errors import InputError
from segmentr.io.columns import Role
from segmentr.io.places import Points
from segmentr.io.table import Table, read_table
from segmentr.io.values.text import words
from segmentr.messages import msg

KM_PER_UNIT = {"km": 1.0, "m": 0.001, "mi": 1.609344}

# 400 MB as floats, and about five times that while the problem is built.
_MOST_DISTANCES = 50_000_000
_DISTANCE = Role("distances", msg("Distance column"), "number", (
    "(?:road|network|travel|drive|driving|total)?(?:distance|dist|距离|里程)(?:in)?(?:km|m|mi|meters|metres|miles)?",
    "(?:road|total)?(?:km|kilomet(?:er|re)s|met(?:er|re)s|miles|length|cost)|公里",
))  # fmt: skip
_ROW_LABELS = "(index)"
_DEMAND_WORDS = {"demand", "customer", "client", "origin", "from", "source", "起点", "客户"}
_SITE_WORDS = {"site", "candidate", "store", "facility", "destination", "to", "target", "终点", "门店"}


@dataclass(frozen=True)
class Roads:
    """`km` has a row for each site, in the order of their tables, and a column for each row of demand.

    A pair with no distance is infinitely far.
    """

    km: Floats
    paths: tuple[Path, ...]


@dataclass(frozen=True)
class _Match:
    """The way of naming some places that finds most of them among a column's or header's labels."""

    ids: pd.Index
    missing: pd.Index

    @property
    def found(self) -> float:
        return 1 - len(self.missing) / len(self.ids)


def read_roads(source: Any, demand: Points, sites: dict[str, Points], unit: str) -> Roads:
    """The distances between `demand` and the tables of `sites`, by the options' names."""
    n_distances = len(demand.rows) * sum(len(points.rows) for points in sites.values())
    if n_distances > _MOST_DISTANCES:
        raise InputError(
            f"distances= would hold {n_distances:,} distances, and the limit is {_MOST_DISTANCES:,}. "
            "Sum the demand by postcode or district first."
        )
    unlabelled = isinstance(source, pd.DataFrame) and all(isinstance(a, pd.RangeIndex) for a in source.axes)
    if unlabelled or isinstance(source, np.ndarray | list):
        km, paths = _by_position(source, demand, sites), tuple[Path, ...]()
    else:
        if isinstance(source, pd.DataFrame) and source.index.names == [None]:
            source = source.set_axis(source.columns.map(str), axis=1).rename_axis(_ROW_LABELS)
        table = read_table(source)
        km, paths = _by_id(table, demand, sites), table.paths
    if (km < 0).any():
        raise InputError(f"distances= must not be negative, but holds {np.nanmin(km):g}. Leave a gap empty.")
    return Roads(np.where(np.isnan(km), np.inf, km * KM_PER_UNIT[unit]).copy(order="C"), paths)


def _by_position(source: Any, demand: Points, sites: dict[str, Points]) -> Floats:
    try:
        array = np.asarray(source, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"distances= as an array must be a rectangle of numbers: {error}.") from None
    sizes = [points.receipt.rows_read for points in sites.values()]
    if array.shape != (demand.receipt.rows_read, sum(sizes)):
        order = ", then ".join(f"{kind}= ({size:,})" for kind, size in zip(sites, sizes, strict=True))
        raise InputError(
            f"distances= has the shape {array.shape}, but needs a row for each of the "
            f"{demand.receipt.rows_read:,} rows of demand and a column for each of {order}. "
            "Road distances are never mixed with straight lines."
        )
    starts = np.cumsum([0, *sizes[:-1]])
    columns = [
        start + each.table.positions[each.rows] for start, each in zip(starts, sites.values(), strict=True)
    ]
    return array[np.ix_(demand.table.positions[demand.rows], np.concatenate(columns))].T


def _by_id(table: Table, demand: Points, sites: dict[str, Points]) -> Floats:
    """Which columns hold which ids is read from the ids themselves."""
    labels = cache(table.text)
    demand_keys, site_keys = list(_keys(demand)), {kind: list(_keys(each)) for kind, each in sites.items()}
    header, candidate_keys = pd.Index(table.columns), site_keys["candidates"]
    if _match(candidate_keys, header).found > 0.5:
        ids = _site_ids(site_keys, header)
        rows = _rows(table, header.difference(ids, sort=False), demand_keys, "demand")
        return np.array([table.numbers(column).to_numpy()[rows] for column in ids])
    if _match(demand_keys, header).found > 0.5:
        ids = _required(demand_keys, header, "demand")
        others = header.difference(ids, sort=False)
        key = max(others, key=lambda column: _match(candidate_keys, labels(column)).found, default=header[0])
        rows = _positions(labels(key), _site_ids(site_keys, labels(key)))
        return np.array([table.numbers(column).to_numpy()[rows] for column in ids]).T

    value = table.find(_DISTANCE, required=False)
    columns = [column for column in header if column not in (value, _ROW_LABELS)]
    fits = {
        column: (_match(demand_keys, labels(column)).found, _match(candidate_keys, labels(column)).found)
        for column in columns
    }

    def fit(pair: tuple[str, str]) -> tuple[float, int, int]:
        """Row numbers fit either side. Then the names decide, and a column that counts the rows loses."""
        named = bool(_DEMAND_WORDS & set(words(pair[0]))) + bool(_SITE_WORDS & set(words(pair[1])))
        return fits[pair[0]][0] + fits[pair[1]][1], named, -sum(labels(each).nunique() for each in pair)

    pairs = [(first, second) for first in columns for second in columns if first != second]
    pair = max(pairs, key=fit, default=None)
    rest = [column for column in columns if column not in (pair or ())]
    if pair is None or (value is None and len(rest) != 1):
        raise InputError(
            "distances= must have a column for each site, headed by its id, or else the three columns "
            f"demand id, site id and 'distance'. Its columns: {', '.join(map(repr, header[:12]))}."
        )
    origins, destinations = labels(pair[0]), labels(pair[1])
    demand_ids, site_ids = _required(demand_keys, origins, "demand"), _site_ids(site_keys, destinations)
    return _pivoted(origins, destinations, table.numbers(value or rest[0]).to_numpy(), demand_ids, site_ids)


def _pivoted(
    origins: pd.Series, destinations: pd.Series, values: Floats, demand_ids: pd.Index, site_ids: pd.Index
) -> Floats:
    (point, points), (site, sites) = demand_ids.factorize(), site_ids.factorize()
    row, column = sites.get_indexer(destinations), points.get_indexer(origins)
    wanted = np.flatnonzero((row >= 0) & (column >= 0) & ~np.isnan(values))
    km = np.full((len(sites), len(points)), np.nan)
    km[row[wanted], column[wanted]] = values[wanted]
    if len(clash := wanted[km[row[wanted], column[wanted]] != values[wanted]]):
        raise InputError(
            f"distances= gives two different distances from {origins[clash[0]]!r} to "
            f"{destinations[clash[0]]!r}. Keep one row for each pair."
        )
    return km[np.ix_(site, point)]


def _keys(points: Points) -> Iterator[pd.Index]:
    """What might identify the rows: the `id=` column, else any column without repeats, or the row labels."""
    if "id" in points.frame:
        yield pd.Index(points.frame["id"])
        return
    for column in points.table.columns:
        ids = pd.Index(points.table.text(column).take(points.rows))
        if ids.is_unique and not ids.hasnans:
            yield ids
    yield points.index.map(str)


def _match(keys: Sequence[pd.Index], labels: pd.Index | pd.Series) -> _Match:
    known = labels.dropna().unique()
    return max((_Match(ids, ids[~ids.isin(known)]) for ids in keys), key=lambda match: match.found)


def _required(keys: Sequence[pd.Index], labels: pd.Index | pd.Series, kind: str) -> pd.Index:
    match = _match(keys, labels)
    if len(match.missing):
        example = f", such as {match.missing[0]!r}" if match.found else ""
        raise InputError(
            f"distances= has nothing for {len(match.missing):,} of the {len(match.ids):,} rows of "
            f"{kind}{example}. It must cover them all, by the ids in that table: road distances are never "
            "mixed with straight lines."
        )
    return match.ids


def _site_ids(site_keys: dict[str, list[pd.Index]], labels: pd.Index | pd.Series) -> pd.Index:
    """The ids of all the sites' tables, in order."""
    found: list[pd.Index] = []
    for kind, keys in site_keys.items():
        # Two tables' row numbers, the last resort, would name the same distances.
        shared = any(keys[-1].isin(earlier).any() for earlier in found)
        found.append(_required(keys[:-1] if shared else keys, labels, kind))
    return found[0].append(found[1:])


def _rows(table: Table, columns: pd.Index, keys: Sequence[pd.Index], kind: str) -> np.ndarray:
    """The row of a wide table for each place."""
    if not len(columns):
        raise InputError(f"distances= needs a column of {kind} ids beside the sites' columns.")
    # A frame's row labels come first among its columns, but are the last resort.
    ordered = sorted(columns, key=lambda column: column == _ROW_LABELS)
    labels = max(map(table.text, ordered), key=lambda column: _match(keys, column).found)
    return _positions(labels, _required(keys, labels, kind))


def _positions(labels: pd.Series, ids: pd.Index) -> np.ndarray:
    if labels.duplicated().any():
        repeated = labels[labels.duplicated()].iloc[0]
        raise InputError(f"distances= has more than one row for {repeated!r}. Keep one.")
    return pd.Index(labels).get_indexer(ids)
