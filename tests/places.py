"""Made-up places, and distances between them that owe nothing to the package."""

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import haversine_distances

EARTH_KM = 6371.0088
KM = 180 / np.pi / EARTH_KM  # In degrees of latitude.


def degrees(places):
    return (
        places[["lat", "lon"]].to_numpy() if isinstance(places, pd.DataFrame) else np.asarray(places, float)
    )


def km_between(first, second):
    return EARTH_KM * haversine_distances(np.radians(degrees(first)), np.radians(degrees(second)))


def around(lat, lon, spread_km, n, random):
    """A Gaussian cloud of (lat, lon), which may lie across a pole or longitude 180."""
    north, east = np.radians([lat, lon])
    centre = np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    x, y, z = (centre + random.normal(0, spread_km / EARTH_KM, (n, 3))).T
    return np.degrees(np.column_stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]))


def frame(points, **columns):
    return pd.DataFrame(np.asarray(points, float), columns=["lat", "lon"]).assign(**columns)


def town(n, seed, lat=48.85, lon=2.35):
    """Six neighbourhoods within a few kilometres, with a whole-number `spend`."""
    random = np.random.default_rng(seed)
    centres = around(lat, lon, 3, 6, np.random.default_rng(0))
    points = np.vstack([around(*centre, 0.7, n // 6 + 1, random) for centre in centres])
    return frame(random.permutation(points)[:n], spend=random.integers(1, 50, n))


def northwards(*km):
    """Points on one meridian, so many km north of (40, 10)."""
    return frame([(40 + each * KM, 10) for each in km])
