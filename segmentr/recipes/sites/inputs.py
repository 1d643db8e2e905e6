"""The study's tables, read and checked: demand by distinct place, and stores, competitors and candidates."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from segmentr.core.arrays import Floats, Indices, sums_by
from segmentr.core.geo.sphere import unit_vectors
from segmentr.core.location.demand import Demand, Places, RoadDemand
from segmentr.errors import InputError
from segmentr.io.columns import Role
from segmentr.io.places import Points
from segmentr.io.sources import Source
from segmentr.messages import Message, Text, msg, plural
from segmentr.recipes.sites.systems import Systems

Kind: TypeAlias = Literal["candidates", "existing", "competitors"]

_PLACE = "(?:store|site|candidate|competitor|branch|shop|location|facility|门店|店铺|网点)"
_NAME = Role("name", msg("Name column"), "text", (
    f"{_PLACE}(?:name|名称)|店名", "name|名称", f"{_PLACE}|label|title",
    f"{_PLACE}(?:id|no|number|code|编号)", "id|code|编号", "brand|品牌",
))  # fmt: skip
# As many as a legend or a table could ever show; a column with more holds ids or amounts.
_MOST_SEGMENTS = 200


@dataclass(frozen=True)
class Ground:
    """Demand by distinct place, those of no weight included. `place_of_row` links the rows read to it."""

    demand: Demand
    lat_lon: Floats
    people: Floats
    place_of_row: Indices
    row_weight: Floats
    row_people: Floats

    @classmethod
    def of(
        cls,
        lat: Floats,
        lon: Floats,
        weight: Floats,
        customer: Indices | None,
        roads: Floats | None,
        cells: Floats | None = None,
    ) -> Ground:
        """Rows at one position become one place, unless each has its own road distances."""
        if not weight.any():
            raise InputError("Every weight is zero, so there is no demand. Choose another weight= column.")
        if roads is None:
            place, lat_lon = _distinct(lat, lon)
        else:
            place, lat_lon = np.arange(len(lat)), np.column_stack([lat, lon])
        # Where an engine has added the rows up by cell, it has worked these out too.
        people, lump = (np.ones(len(lat)), weight) if cells is None else cells
        if customer is not None:
            # A customer seen in several places is shared among them.
            people /= np.bincount(customer)[customer]
            # A resample draws all of a customer's orders at one place together.
            visit = pd.factorize(customer * len(lat_lon) + place)[0]
            lump = np.bincount(visit, weight)[visit]
        sums = unit_vectors(*lat_lon.T), sums_by(place, weight), sums_by(place, weight * lump)
        demand = Demand(*sums) if roads is None else RoadDemand(*sums, roads)
        return cls(demand, lat_lon, sums_by(place, people).round(9), place, weight, people)


@dataclass(frozen=True)
class Listing:
    """A table of stores, competitors or candidates. A name is None where the table gives none."""

    kind: Kind
    places: Places
    names: list[str | None]
    points: Points | None

    @classmethod
    def read(cls, kind: Kind, source: Source | None, systems: Systems) -> Listing:
        if source is None:
            return cls(kind, Places.at([]), [], None)
        try:
            points, lat, lon = systems.points(kind, source, {})
        except InputError as error:
            raise InputError(f"{kind}=: {error} (lat= and lon= name the demand's columns only.)") from None
        return cls(kind, Places.at(unit_vectors(lat, lon)), _names(points), points)

    @cached_property
    def titles(self) -> list[Text]:
        """The names, with a number for each place that has none."""

        def numbered(number: int) -> Message:
            if self.kind == "competitors":
                return msg("Competitor {number}", number=number)
            return msg("Store {number}", number=number)

        rows = [] if self.points is None else self.points.rows.tolist()
        return [name or numbered(row + 1) for name, row in zip(self.names, rows, strict=True)]

    def account(self) -> list[Message]:
        """The receipt's notes on this table."""
        if self.points is None:
            return []
        receipt = self.points.receipt
        what = {
            "existing": msg("Existing stores"),
            "competitors": msg("Competitors"),
            "candidates": msg("Candidate sites"),
        }[self.kind]
        used = msg(
            "{what}: {used:count} of {read:count} used, from {source}.",
            what=what,
            used=receipt.rows_used,
            read=receipt.rows_read,
            source=receipt.source_words,
        )
        return [used] + [
            plural(
                "{what}: one row was set aside for {reason} (line {line}).",
                "{what}: {n:count} rows were set aside for {reason} (first: line {line}).",
                n=entry.rows,
                what=what,
                reason=entry.reason,
                line=entry.lines[0],
            )
            for entry in receipt.set_aside
        ]


def with_appeal(listings: list[Listing], column: str) -> list[Listing]:
    """Each place's appeal: its `column` over the mean of all places. A table without it is average."""
    found = [_attractiveness(listing, column) for listing in listings]
    known = np.concatenate(found)
    if np.isnan(known).all():
        raise InputError(
            f"attractiveness={column!r} must be a column of numbers in existing=, competitors= or "
            "candidates=, but none of them has it."
        )
    appeals = (np.nan_to_num(values / np.nanmean(known), nan=1.0) for values in found)
    return [
        replace(listing, places=replace(listing.places, appeal=appeal))
        for listing, appeal in zip(listings, appeals, strict=True)
    ]


def read_customers(points: Points) -> Indices | None:
    """A number for each used row's customer, if `id=` was given. Each row with no id is someone else."""
    if "id" not in points.frame:
        return None
    customer = pd.factorize(points.frame["id"])[0]
    customer[customer < 0] = customer.max() + 1 + np.arange((customer < 0).sum())
    return customer


def read_segments(points: Points, column: str) -> pd.Categorical:
    """Each used row's segment."""
    name = points.table.resolve(column, "segment")
    segments = points.table.categories(name).array[points.rows].remove_unused_categories()
    if len(segments.categories) > _MOST_SEGMENTS:
        raise InputError(
            f"segment={name!r} has {len(segments.categories):,} different values, and the limit is "
            f"{_MOST_SEGMENTS}. Name a column of groups, such as the `segment` of rfm or personas."
        )
    return segments


def _distinct(lat: Floats, lon: Floats) -> tuple[Indices, Floats]:
    """Each row's place, and the places from south to north. Several times faster than `np.unique` by rows."""
    order = np.argsort(lon)
    order = order[np.argsort(lat[order], kind="stable")]
    lat, lon = lat[order], lon[order]
    is_new = np.append(True, (lat[1:] != lat[:-1]) | (lon[1:] != lon[:-1]))
    place = np.empty_like(order)
    place[order] = np.cumsum(is_new) - 1
    return place, np.column_stack([lat[is_new], lon[is_new]])


def _names(points: Points) -> list[str | None]:
    # A name is only a label: where two columns fit equally, look further rather than refuse.
    for tier in _NAME.tiers:
        try:
            column = points.table.find(replace(_NAME, tiers=(tier,)), required=False)
        except InputError:
            continue
        if column is not None:
            return [None if pd.isna(name) else name for name in points.table.text(column).take(points.rows)]
    return [None] * len(points.rows)


def _attractiveness(listing: Listing, column: str) -> Floats:
    if (points := listing.points) is None:
        return np.empty(0)
    try:
        name = points.table.resolve(column)
    except InputError:
        return np.full(len(points.rows), np.nan)
    values = points.table.numbers(name).to_numpy()[points.rows]
    if len(wrong := np.flatnonzero(values <= 0)):
        raise InputError(
            f"Column {name!r} of {listing.kind}= must be above 0, but is {values[wrong[0]]:g} on line "
            f"{points.table.lines_of(points.rows[wrong[:1]])[0]}. Leave a cell empty for an average store."
        )
    return values
