"""The distances between rows, which method may use which, and each frozen on a table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.neighbors import NearestNeighbors

from segmentr.core.arrays import Floats, Indices
from segmentr.core.geo import sphere
from segmentr.core.geo.dbscan import check_degrees
from segmentr.core.mixed.encoding import Encoded, FeatureWeights, Table, encode, encode_like
from segmentr.core.mixed.gower import GowerRows, gower_rows
from segmentr.core.threads import in_threads, kernel_array, spans, thread_count
from segmentr.core.vectors import OneHot
from segmentr.errors import InputError, unknown_name
from segmentr.messages import Text, msg

DISTANCES: dict[str, Text] = {
    "euclidean": msg("Euclidean"),
    "sqeuclidean": msg("Squared Euclidean"),
    "manhattan": msg("Manhattan"),
    "cosine": msg("Cosine"),
    "mahalanobis": msg("Mahalanobis"),
    "gower": msg("Gower"),
    "haversine": msg("Haversine"),
}
ANY_DISTANCE = tuple(DISTANCES)
#: A mean is the point of least squared distance under these, and under no other.
BY_MEANS = ("euclidean", "sqeuclidean", "mahalanobis")

_ALIASES = {"squaredeuclidean": "sqeuclidean", "cityblock": "manhattan", "l1": "manhattan", "l2": "euclidean"}
# Beyond this many dimensions a k-d tree visits most of its leaves, and matrix products are quicker.
_TREE_DIMENSIONS = 8
# Gower distances held at once in a search for neighbours: small enough to stay in the processor's cache.
_BLOCK_CELLS = 1_000_000


def plain_name(name: object) -> str:
    """A name without case or punctuation, so that "K-Means" and "k_means" are both "kmeans"."""
    return "".join(filter(str.isalnum, str(name).casefold()))


def distance_name(name: str | None) -> str | None:
    """The key in `DISTANCES` for a name as the user spells it, or None if the choice is left open."""
    distance = _ALIASES.get(plain_name(name), plain_name(name))
    if name is None or distance == "auto":
        return None
    if distance not in DISTANCES:
        raise unknown_name("distance", name, DISTANCES)
    return distance


def pick_distance(name: str | None, table: Encoded, allowed: tuple[str, ...], method: str) -> str:
    """The distance for `method` on `table`: the one named, unless it makes no sense there.

    Unnamed, it is Gower where there are categories and the method can use it, else the method's first.
    """
    categories = [column.name for column in table.columns if column.kind != "numeric"]
    distance = distance_name(name)
    if distance is None:
        return "gower" if categories and "gower" in allowed else allowed[0]
    if distance not in allowed:
        raise InputError(
            f"{method} makes no sense with the {distance} distance: it works with {' or '.join(allowed)}. "
            "Change the distance, or use a method that takes any, such as kmedoids, average or dbscan."
        )
    if distance in ("mahalanobis", "haversine"):
        if categories:
            raise InputError(
                f"The {distance} distance needs numbers, but column {categories[0]!r} holds categories. "
                "Leave it out, or use the gower distance."
            )
        if len({column.weight for column in table.columns}) > 1:
            raise InputError(f"The {distance} distance has no use for feature weights. Leave them out.")
    return distance


@dataclass(frozen=True)
class _Unit:
    """How a distance grows with the straight length between two points, and back."""

    distance: Callable[[Floats], Floats] = np.asarray
    length: Callable[[float], float] = float


def _cosine(chords: Floats) -> Floats:
    return chords**2 / 2


def _chord(cosine: float) -> float:
    return (2 * cosine) ** 0.5


_UNITS = {
    "sqeuclidean": _Unit(np.square, np.sqrt),
    "cosine": _Unit(_cosine, _chord),
    "haversine": _Unit(sphere.arc_km, sphere.chord),
}


class Ruler:
    """A distance frozen on one table: its categories, ranges, weights and covariance.

    `points` places rows so that the distance grows with the straight (or city-block) length between them.
    One set of neighbour searches and estimators then serves every distance.
    """

    def __init__(self, distance: str, table: Encoded) -> None:
        self.distance = distance
        self.columns = table.columns
        self._one_hot = OneHot.of(table)
        self._unit = _UNITS.get(distance, _Unit())
        self._length = "cityblock" if distance == "manhattan" else "euclidean"
        if distance == "mahalanobis":
            self._whitener = _whitener(self._one_hot.vectors(table))

    def points(self, X: Table) -> Floats:
        """The rows of `X`, one point each, for the other methods."""
        table = encode_like(X, self.columns)
        if self.distance == "haversine":
            if np.isnan(table.values).any():
                raise InputError(
                    "The haversine distance needs both coordinates. Drop the rows that lack one."
                )
            check_degrees(table.values.T)
            return sphere.unit_vectors(*table.values)
        vectors = self._one_hot.vectors(table, power=1 if self.distance == "manhattan" else 2)
        if self.distance == "mahalanobis":
            return vectors @ self._whitener
        if self.distance == "cosine":
            # A row of zeros has no direction. An axis of its own puts it at a right angle to all others.
            return sphere.normalised(np.column_stack([vectors, ~vectors.any(axis=1)]))
        return vectors

    def between(self, points: Floats, others: Floats) -> Floats:
        """The distance from each of `points` to each of `others`."""
        return self._unit.distance(cdist(points, others, self._length))

    def condensed(self, points: Floats) -> Floats:
        """The distance of each pair once, in SciPy's order."""
        return self._unit.distance(pdist(points, self._length))

    def nearest(self, points: Floats, anchors: Floats, rank: int = 1) -> tuple[Floats, Indices]:
        """For each point, the distance to its `rank`-th nearest anchor, and that anchor's position."""
        if points.shape[1] <= _TREE_DIMENSIONS:
            norm = 1 if self.distance == "manhattan" else 2
            lengths, which = KDTree(anchors).query(points, [rank], p=norm, workers=thread_count())
        else:
            search = NearestNeighbors(n_neighbors=rank, algorithm="brute", metric=self._length)
            lengths, which = search.fit(anchors).kneighbors(points)
        return self._unit.distance(lengths[:, -1]), which[:, -1]

    def for_sklearn(self, points: Floats) -> tuple[Floats, str]:
        """An `X` and a `metric` under which scikit-learn finds the same neighbours."""
        return points, self._length

    def length(self, distance: float) -> float:
        """`distance` in the unit of `for_sklearn`."""
        return self._unit.length(distance)


class _GowerRuler(Ruler):
    """Gower leaves a missing cell out of a pair, which no fixed placing of points can do."""

    def __init__(self, table: Encoded) -> None:
        self.distance, self.columns, self._unit = "gower", table.columns, _Unit()
        self._layout = gower_rows(table.take([0]))

    def points(self, X: Table) -> Floats:
        return gower_rows(encode_like(X, self.columns)).values.T

    def between(self, points: Floats, others: Floats) -> Floats:
        return self._rows(points).distances(self._rows(others), n_jobs=None)

    def condensed(self, points: Floats) -> Floats:
        return squareform(self.between(points, points), checks=False)

    def nearest(self, points: Floats, anchors: Floats, rank: int = 1) -> tuple[Floats, Indices]:
        targets = self._rows(anchors)

        def search(span: tuple[int, int]) -> tuple[Floats, Indices]:
            apart = self._rows(points[slice(*span)]).distances(targets)
            which = apart.argmin(axis=1) if rank == 1 else apart.argpartition(rank - 1)[:, rank - 1]
            return apart[np.arange(len(apart)), which], which

        found = in_threads(search, spans(len(points), max(_BLOCK_CELLS // len(anchors), 1)))
        return np.concatenate([each[0] for each in found]), np.concatenate([each[1] for each in found])

    def for_sklearn(self, points: Floats) -> tuple[Floats, str]:
        apart = self.between(points, points)
        np.fill_diagonal(apart, 0)
        return apart, "precomputed"

    def _rows(self, points: Floats) -> GowerRows:
        return self._layout._replace(
            values=kernel_array(points.T, np.float64), gappy=np.isnan(points).sum(axis=0) > 0
        )


def make_ruler(
    table: Encoded, distance: str | None, allowed: tuple[str, ...] = ANY_DISTANCE, method: str = ""
) -> Ruler:
    """Freeze a distance on `table`, as `pick_distance` chooses and checks it."""
    name = pick_distance(distance, table, allowed, method)
    return _GowerRuler(table) if name == "gower" else Ruler(name, table)


def distance_matrix(X: Table, distance: str = "auto", *, feature_weights: FeatureWeights = None) -> Floats:
    """The distance between every two rows.

    Parameters
    ----------
    X : DataFrame or array of shape (n_rows, n_columns)
        Up to 20,000 rows. For "haversine", latitude and longitude in degrees; the distances are in km.
    distance : str, default "auto"
        "euclidean", "sqeuclidean", "manhattan", "cosine", "mahalanobis", "gower" or "haversine".
        "auto" is Gower if there are categories, else Euclidean.
    feature_weights : dict or array of shape (n_columns,), optional
        Each column's weight, 1 unless given. 0 leaves it out; 2 counts it twice.
    """
    table = encode(X, feature_weights=feature_weights)
    check_pairs(len(table), "distance_matrix", "Pass a sample.")
    ruler = make_ruler(table, distance)
    return squareform(ruler.condensed(ruler.points(table)))


#: Every pair of this many rows takes 3.2 GB.
MOST_PAIRED_ROWS = 20_000


def check_pairs(n_rows: int, method: str, way_out: str) -> None:
    """Refuse to hold the distance of every pair of `n_rows` rows if that is past the limit."""
    if n_rows > MOST_PAIRED_ROWS:
        raise InputError(
            f"{method} compares every pair of rows, so it takes at most {MOST_PAIRED_ROWS:,} rows at once, "
            f"not {n_rows:,}. {way_out}"
        )


def _whitener(vectors: Floats) -> Floats:
    """The map after which `vectors` have unit covariance. A direction in which they never vary is dropped."""
    spread = vectors.std(axis=0, ddof=min(1, len(vectors) - 1))
    spread[spread == 0] = 1
    # From correlations, so that a column in small units is not mistaken for a constant one.
    scaled = (vectors - vectors.mean(axis=0)) / spread
    variances, axes = np.linalg.eigh(scaled.T @ scaled / max(len(vectors) - 1, 1))
    varying = variances > 1e-10
    return axes / spread[:, None] * np.where(varying, np.abs(variances + ~varying) ** -0.5, 0)
