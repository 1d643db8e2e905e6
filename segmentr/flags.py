"""The command line's options. Each carries the name of the keyword that it sets."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from segmentr.errors import InputError


@dataclass(frozen=True)
class Flag:
    """`kind` is what Typer parses, and `read` turns that into the keyword's value."""

    help: str
    kind: Any = str
    read: Callable[[Any], Any] = lambda value: value
    metavar: str | None = None


def _scalar(text: str) -> Any:
    """A number where the text is one: k is 4 or "auto"."""
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text


def _items(texts: list[str]) -> list[str]:
    return [item.strip() for text in texts for item in text.split(",") if item.strip()]


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"Expected NAME=VALUE, not {text!r}.")
    return name.strip(), value.strip()


def _where(texts: list[str]) -> dict[str, list[str]]:
    pairs = [_pair(text) for text in texts]
    return {name: [value for other, value in pairs if other == name] for name, _ in pairs}


def _one_or_many(text: str) -> Any:
    return [_scalar(item) for item in _items([text])] if "," in text else _scalar(text)


def _column(help: str) -> Flag:
    return Flag(help, metavar="COLUMN")


def _file(help: str) -> Flag:
    return Flag(help, metavar="FILE")


def _list(help: str, read: Callable[[str], Any] = str) -> Flag:
    return Flag(help, list[str], lambda texts: [read(item) for item in _items(texts)], "A,B,...")


def _mapping(help: str, read: Callable[[str], Any] = str) -> Flag:
    def pairs(texts: list[str]) -> dict[str, Any]:
        return {name: read(value) for name, value in map(_pair, texts)}

    return Flag(f"{help} Repeat for more.", list[str], pairs, "NAME=VALUE")


_WHERE = {
    "where": Flag(
        "Keep matching rows, as in status=paid. Repeat for more.", list[str], _where, "COLUMN=VALUE"
    )
}

LOG = _WHERE | {
    "customer": _column("The customer id."),
    "date": _column("The order's date."),
    "amount": _column("The money."),
    "quantity": _column("Times --price, where there is no amount."),
    "price": _column("The unit price."),
    "order": _column("The order id. Without one, a customer's day is one order."),
    "as_of": Flag("The last day counted. Default: the data's last.", metavar="YYYY-MM-DD"),
    "recency": _column("Of a ready table: days since the last purchase."),
    "frequency": _column("Of a ready table: the number of purchases."),
    "monetary": _column("Of a ready table: net spend."),
}

RFM = LOG | {
    "order_totals": Flag("Whether the amount is the order's total, repeated on each line.", bool),
    "window_days": Flag("Count orders and spend over this many days. Default: the whole log.", int),
    "horizon_days": Flag("The days that the forecast looks ahead. Default: 90.", int),
    "bins": Flag("The highest score. Default: 5.", int),
    "recency_edges": _list("Your own cut-offs, in days.", _scalar),
    "frequency_edges": _list("Your own cut-offs, in orders.", _scalar),
    "monetary_edges": _list("Your own cut-offs, in money.", _scalar),
    "rules": _file('Your own segments: TOML lines such as Best = "r >= 4 and m >= 4".'),
    "scheme": Flag("standard, eight or clusters."),
    "k": Flag("The number of clusters, or auto.", read=_scalar),
    "algorithm": Flag("How to cluster: kmeans, ward, kmedoids and others."),
}

_CUSTOMERS = _WHERE | {
    "id": _column("The customer id."),
    "features": _list("The columns to use. Default: all that describe a customer."),
    "column_labels": _mapping("Your words for a column."),
    "kinds": _mapping(
        "What a column is: number, category, date, birth, ignore or LOW,...,HIGH.",
        lambda text: _items([text]) if "," in text else text,
    ),
    "as_of": Flag("The day to which ages and tenures are counted.", metavar="YYYY-MM-DD"),
}
_CLUSTERING = _CUSTOMERS | {
    "describe": _list("Columns to profile but not to cluster on."),
    "feature_weights": _mapping("How many times a column counts.", _scalar),
    "distance": Flag("gower, euclidean, manhattan, cosine, mahalanobis and others."),
}
_SCALE = Flag("auto, zscore, minmax, robust or none.")
_VALUE = {"value": _column("Each customer's money, which ranks the segments.")}
_EXCLUDE = {"exclude": _list("Columns to leave out.")}

PERSONAS = (
    _CLUSTERING
    | _VALUE
    | {
        "k": Flag("The number of segments. Default: auto.", read=_scalar),
        "algorithm": Flag("auto, kprototypes, kmedoids, kmeans, ward, hdbscan and others."),
        "algorithm_options": _mapping("A parameter of the algorithm, as in eps=0.3.", _scalar),
        "scale": _SCALE,
        "names_from": _file("An earlier model.json, whose names are kept."),
    }
)

PROFILE = _CUSTOMERS | _VALUE | _EXCLUDE

COMPARE = (
    _CLUSTERING
    | _EXCLUDE
    | {
        "algorithms": Flag(
            "The methods to run, or all. Default: five that suit the table.",
            read=_one_or_many,
            metavar="A,B,...",
        ),
        "k": Flag("The number of clusters, some to choose from, or auto.", read=_one_or_many),
        "labels": _column("Known groups to score each method against."),
        "scale": _SCALE,
        "missing": Flag("keep, fill or drop."),
        "one_hot": Flag("Give every method categories as columns of 0 and 1.", bool),
        "pca": Flag("Cluster on this many components, or on this share of the variation.", read=_scalar),
        "view": Flag("pca or tsne."),
        "random_state": Flag("The seed. Default: 0.", int),
    }
)


def _crs(texts: list[str]) -> str | dict[str, str]:
    """One system for every table, unless tables are named. A PROJ string has "=" too, after a "+"."""
    names_tables = all("=" in text and not text.startswith("+") for text in texts)
    return dict(map(_pair, texts)) if names_tables or len(texts) > 1 else texts[0]


SITES = _WHERE | {
    "n_sites": Flag("How many sites to open. Default: 5.", int),
    "radius_km": Flag("How far customers travel. Default: derived from the data.", float),
    "lat": _column("The latitude."),
    "lon": _column("The longitude."),
    "weight": _column("Each row's value. Without it, a row counts 1."),
    "id": _column("The customer id, so that each counts once towards a hotspot."),
    "segment": _column("Groups whose mix is given for each site."),
    "existing": _file("Your own stores."),
    "competitors": _file("Rivals' stores."),
    "candidates": _file("The sites on offer. Default: anywhere."),
    "within": _file("Polygons that sites must lie in."),
    "min_spacing_km": Flag("The least distance between stores.", float),
    "distances": _file("Your own distances from demand to candidates and stores."),
    "distance_unit": Flag("km, m or mi."),
    "objective": Flag("coverage, distance or share."),
    "attractiveness": _column("For share: each store's pull, such as floor area."),
    "decay": Flag("For share: how fast pull falls with distance. Default: 2.", float),
    "outside_option": Flag("For share: the pull of buying elsewhere. Default: 1.", float),
    "eps_km": Flag("How close people must be to form a hotspot.", float),
    "min_samples": Flag("How many people must be that close.", int),
    "crs": Flag("Such as EPSG:27700 or GCJ-02; or TABLE=CRS, repeated.", list[str], _crs, "CRS"),
    "random_state": Flag("The seed of the resamples. Default: 0.", int),
}

READING = {
    "sheet": Flag("A workbook's sheet: its name, or its number from 1."),
    "encoding": Flag("Such as utf-8, cp1252 or gbk."),
    "separator": Flag("The character between cells."),
    "decimal": Flag("The decimal mark: . or ,"),
    "date_order": Flag("dmy, mdy or ymd."),
    "header": Flag("The line of the column names, or 0 for none.", int),
}

REPORT = {
    "config": _file("A TOML file of the options below."),
    "title": Flag("The report's title."),
    "client": Flag("Whom it is for."),
    "author": Flag("Who made it."),
    "report_date": Flag("Default: today.", metavar="YYYY-MM-DD"),
    "logo": _file("A PNG, JPEG, GIF or SVG."),
    "brand_color": Flag("Such as '#14507a'."),
    "currency": Flag("Such as USD or CNY. Default: no symbol."),
    "locale": Flag("How numbers and dates are written, such as en_GB."),
    "lang": Flag("en or zh."),
    "omit": _list("Sections to leave out."),
    "templates": Flag("Your own templates.", metavar="FOLDER"),
    "tiles": Flag("Street tiles for maps: an address with {z}, {x} and {y}.", metavar="URL"),
    "tiles_credit": Flag("The credit that the tiles' provider asks for."),
}
