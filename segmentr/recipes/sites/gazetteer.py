"""Names for places, such as "near Soho", from the GeoNames list that ships with the package."""

from __future__ import annotations

from collections import Counter
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from segmentr.core.geo import sphere
from segmentr.messages import Message, msg

CREDIT = msg(
    "Place names: GeoNames (geonames.org), CC BY 4.0. Outlines: Natural Earth; borders are indicative."
)

# Further from a place than a short walk, or than the catchment, a point is named by its direction too.
_NEAR_KM = 1.0
# A catchment this wide takes in a town: it is named after the largest, not after the nearest quarter.
_TOWN_KM = 3.0
# A place this large is kilometres across: "south of Manhattan" may well be in it.
_CITY_PEOPLE = 500_000
_DIRECTIONS = (
    msg("north"), msg("north-east"), msg("east"), msg("south-east"),
    msg("south"), msg("south-west"), msg("west"), msg("north-west"),
)  # fmt: skip


@cache
def places() -> pd.DataFrame:
    """Every listed place: `name`, `name_zh` (in China), `lat`, `lon` and `population`."""
    with files("segmentr.recipes.sites.geodata").joinpath("places.parquet").open("rb") as file:
        table = pd.read_parquet(file)
    return table.assign(lat=table["lat"] / 1000, lon=table["lon"] / 1000)


@cache
def _tree() -> KDTree:
    vectors = sphere.unit_vectors(places()["lat"], places()["lon"])
    return KDTree(vectors, leafsize=64, balanced_tree=False, compact_nodes=False)


def local_names(rows: pd.DataFrame) -> list[Message]:
    """The names of some `places`. Each carries its Chinese form, for that catalogue to choose."""
    pairs = zip(rows["name"], rows["name_zh"], strict=True)
    return [msg("{place_name}", place_name=name, place_name_zh=chinese or name) for name, chinese in pairs]


def place_names(lat: ArrayLike, lon: ArrayLike, radius_km: ArrayLike = 0.0) -> list[Message]:
    """A distinct name for each point, given in WGS84 degrees. Earlier points get the plainer names."""
    points = sphere.unit_vectors(lat, lon).reshape(-1, 3)
    population = places()["population"].to_numpy()
    chords, nearest = _tree().query(points, k=3)
    is_local = (population[nearest] < _CITY_PEOPLE) & (chords <= sphere.chord(_TOWN_KM))
    chosen = nearest[np.arange(len(points)), is_local.argmax(axis=1)]
    radii = np.broadcast_to(radius_km, len(points))
    for row in np.flatnonzero(radii >= _TOWN_KM):
        if nearby := _tree().query_ball_point(points[row], sphere.chord(radii[row] * 0.6)):
            chosen[row] = nearby[population[nearby].argmax()]
    anchors = _tree().data[chosen]
    east, north = (sphere.displaced(anchors, *step) - anchors for step in ((1.0, 0.0), (0.0, 1.0)))
    away = points - anchors
    octants = np.round(np.arctan2((away * east).sum(axis=1), (away * north).sum(axis=1)) / (np.pi / 4))

    names, seen = [], Counter[str]()
    near_km = np.maximum(np.where(population[chosen] < _CITY_PEOPLE, _NEAR_KM, _TOWN_KM), radii)
    distances = sphere.distance_km(points, anchors)
    for place, km, near, octant in zip(
        local_names(places().iloc[chosen]), distances, near_km, octants, strict=True
    ):
        way = _DIRECTIONS[int(octant) % 8]
        rounded = max(0.1, round(km, 1 if km < 3 else 0))
        choices = [
            (msg("near {place}", place=place), near),
            (msg("{direction} of {place}", direction=way, place=place), max(_TOWN_KM, near)),
            (
                msg("{distance:km} {direction} of {place}", distance=rounded, direction=way, place=place),
                np.inf,
            ),
        ]
        true = [choice for choice, within_km in choices if km <= within_km]
        name = next((choice for choice in true if not seen[str(choice)]), true[-1])
        seen[words := str(name)] += 1
        names.append(name if seen[words] == 1 else msg("{name} ({number})", name=name, number=seen[words]))
    return names
