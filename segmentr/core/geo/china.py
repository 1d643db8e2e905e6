"""The shifted coordinates of Chinese web maps: GCJ-02 (Amap, Tencent) and, on top of it, BD-09 (Baidu).

The shifts are a few hundred metres. The formulas are the openly known ones; neither has a closed inverse.
"""

from __future__ import annotations

from typing import Literal, TypeAlias

import numpy as np

from segmentr.core.arrays import Floats

Datum: TypeAlias = Literal["GCJ-02", "BD-09"]

# The Krasovsky ellipsoid.
_AXIS_M = 6_378_245.0
_ECCENTRICITY_SQUARED = 0.00669342162296594323
# Each round cuts the error at least fiftyfold, so four leave well under a millimetre.
_ROUNDS = 4


def datum_named(name: object) -> Datum | None:
    """The datum that a CRS name such as "gcj02" or "BD-09" stands for, if either."""
    known: dict[str, Datum] = {"gcj02": "GCJ-02", "bd09": "BD-09", "bd09ll": "BD-09"}
    return known.get("".join(filter(str.isalnum, name)).casefold()) if isinstance(name, str) else None


def from_wgs84(lat: Floats, lon: Floats, datum: Datum) -> tuple[Floats, Floats]:
    """True positions as `datum` writes them. Places outside the box around China are not shifted."""
    inside = _in_china(lat, lon)
    shifted_lat, shifted_lon = _shifted(lat, lon, datum)
    return np.where(inside, shifted_lat, lat), np.where(inside, shifted_lon, lon)


def to_wgs84(lat: Floats, lon: Floats, datum: Datum) -> tuple[Floats, Floats]:
    """The true positions of coordinates written in `datum`."""
    true_lat, true_lon = lat, lon
    for _ in range(_ROUNDS):
        shifted_lat, shifted_lon = _shifted(true_lat, true_lon, datum)
        true_lat, true_lon = true_lat + lat - shifted_lat, true_lon + lon - shifted_lon
    inside = _in_china(true_lat, true_lon)
    return np.where(inside, true_lat, lat), np.where(inside, true_lon, lon)


def gcj02_to_bd09(lat: Floats, lon: Floats) -> tuple[Floats, Floats]:
    """Baidu's second shift, a small turn and stretch about (0, 0)."""
    wave = np.pi * 3000 / 180
    length = np.hypot(lon, lat) + 0.00002 * np.sin(lat * wave)
    angle = np.arctan2(lat, lon) + 0.000003 * np.cos(lon * wave)
    return length * np.sin(angle) + 0.006, length * np.cos(angle) + 0.0065


def _in_china(lat: Floats, lon: Floats) -> np.ndarray:
    return (lat > 3.86) & (lat < 53.55) & (lon > 73.66) & (lon < 135.05)


def _shifted(lat: Floats, lon: Floats, datum: Datum) -> tuple[Floats, Floats]:
    def waves(degrees: Floats, *terms: tuple[float, float]) -> Floats:
        return 2 / 3 * np.sum([size * np.sin(np.pi * degrees * rate) for size, rate in terms], axis=0)

    x, y = lon - 105, lat - 35
    shared = 0.1 * x * y + waves(x, (20, 6), (20, 2))
    north_m = -100 + 2 * x + 3 * y + 0.2 * y * y + 0.2 * np.sqrt(np.abs(x)) + shared
    north_m += waves(y, (20, 1), (40, 1 / 3), (160, 1 / 12), (320, 1 / 30))
    east_m = 300 + x + 2 * y + 0.1 * x * x + 0.1 * np.sqrt(np.abs(x)) + shared
    east_m += waves(x, (20, 1), (40, 1 / 3), (150, 1 / 12), (300, 1 / 30))
    flattening = 1 - _ECCENTRICITY_SQUARED * np.sin(np.radians(lat)) ** 2
    meridian_m = _AXIS_M * (1 - _ECCENTRICITY_SQUARED) / flattening**1.5
    parallel_m = _AXIS_M / np.sqrt(flattening) * np.cos(np.radians(lat))
    gcj02 = lat + np.degrees(north_m / meridian_m), lon + np.degrees(east_m / parallel_m)
    return gcj02_to_bd09(*gcj02) if datum == "BD-09" else gcj02
