"""The table of algorithms: what each needs, and how many rows it takes at once. Add a method here."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from sklearn.base import clone

from segmentr.core.distances import ANY_DISTANCE, BY_MEANS, plain_name
from segmentr.core.methods.base import SampledClusterer
from segmentr.core.methods.cure import CURE
from segmentr.core.methods.density import DBSCAN, HDBSCAN
from segmentr.core.methods.fuzzy import FuzzyCMeans
from segmentr.core.methods.hierarchy import DIANA, Agglomerative
from segmentr.core.methods.kmeans import KMeans, MiniBatchKMeans
from segmentr.core.methods.kmodes import KModes
from segmentr.core.methods.summaries import BIRCH, SOM
from segmentr.core.methods.wrapped import Wrapped
from segmentr.core.mixed.estimator import CentreClusterer
from segmentr.core.mixed.kmedoids import KMedoids
from segmentr.core.mixed.kprototypes import KPrototypes
from segmentr.errors import InputError, unknown_name
from segmentr.messages import Text, msg


@dataclass(frozen=True)
class Algorithm:
    """One method.

    `make` gives a fresh estimator. `needs` is what that is fitted on: the mixed table as it is, one-hot
    vectors, or categories alone. `distances` are those that make sense for it, its default first.
    """

    name: str
    label: Text
    make: Callable[[], Any]
    distances: tuple[str, ...]
    needs: Literal["table", "vectors", "categories"] = "table"
    takes_k: bool = True

    @property
    def max_rows(self) -> int | None:
        """A longer table is clustered on a sample of this size. None means that all rows are always used."""
        return getattr(self.make(), "max_rows", None)


# On rows of unit length, means under Euclidean distance group by angle too.
_BY_CENTRES = (*BY_MEANS, "cosine")
_BY_SQUARES = ("sqeuclidean", "euclidean")


def _linkage(name: str) -> Callable[[], Any]:
    # On real tables the plain cut gives one giant cluster and a few outliers.
    return partial(Agglomerative, linkage=name, min_share=0.01)


_TABLE = (
    Algorithm("kmeans", msg("K-Means"), partial(KMeans, n_init=10), _BY_CENTRES, "vectors"),
    Algorithm(
        "minibatch", msg("Mini-batch K-Means"), partial(MiniBatchKMeans, n_init=10), _BY_CENTRES, "vectors"
    ),
    Algorithm("kmodes", msg("K-Modes"), KModes, ("gower",), "categories"),
    Algorithm("kprototypes", msg("K-Prototypes"), KPrototypes, _BY_SQUARES),
    Algorithm("kmedoids", msg("K-Medoids"), KMedoids, ANY_DISTANCE),
    Algorithm("ward", msg("Ward linkage"), _linkage("ward"), BY_MEANS),
    Algorithm("average", msg("Average linkage"), _linkage("average"), ANY_DISTANCE),
    Algorithm("complete", msg("Complete linkage"), _linkage("complete"), ANY_DISTANCE),
    Algorithm("single", msg("Single linkage"), _linkage("single"), ANY_DISTANCE),
    Algorithm("diana", msg("DIANA"), DIANA, ANY_DISTANCE),
    Algorithm("dbscan", msg("DBSCAN"), DBSCAN, ANY_DISTANCE, takes_k=False),
    Algorithm("hdbscan", msg("HDBSCAN"), HDBSCAN, ANY_DISTANCE, takes_k=False),
    Algorithm("birch", msg("BIRCH"), BIRCH, BY_MEANS),
    Algorithm("cure", msg("CURE"), CURE, BY_MEANS),
    Algorithm("som", msg("Self-organising map"), SOM, BY_MEANS),
    Algorithm("fuzzy", msg("Fuzzy c-means"), FuzzyCMeans, BY_MEANS),
)

ALGORITHMS = {algorithm.name: algorithm for algorithm in _TABLE}

_ALIASES = {
    **{plain_name(algorithm.label): algorithm.name for algorithm in _TABLE},
    "clara": "kmedoids",
    "pam": "kmedoids",
    "agglomerative": "ward",
    "hierarchical": "ward",
    "divisive": "diana",
    "cmeans": "fuzzy",
    "fcm": "fuzzy",
}
# Most clusterers that can label new rows take time in proportion to their rows. These do not.
_SLOW_PREDICTORS = ("AffinityPropagation", "MeanShift", "Birch")
_MOST_LINEAR_ROWS = 1_000_000


def find_algorithm(algorithm: Any) -> Algorithm:
    """The table's row for a name, or a row made for an estimator, whose own settings then stand."""
    if isinstance(algorithm, Algorithm):
        return algorithm
    if isinstance(algorithm, str):
        name = _ALIASES.get(plain_name(algorithm), plain_name(algorithm))
        if name not in ALGORITHMS:
            raise unknown_name("algorithm", algorithm, ALGORITHMS)
        return ALGORITHMS[name]
    if isinstance(algorithm, type) or not hasattr(algorithm, "fit_predict"):
        raise InputError(
            "An algorithm is a name, such as 'kmeans', or a clusterer with fit_predict, such as "
            f"sklearn.cluster.KMeans(4), not {algorithm!r}."
        )
    name = type(algorithm).__name__
    if isinstance(algorithm, SampledClusterer | CentreClusterer):
        distances = _BY_SQUARES if isinstance(algorithm, KPrototypes) else ANY_DISTANCE
        if isinstance(algorithm, SampledClusterer):
            distances = algorithm.allowed_distances()
        needs: Any = "categories" if isinstance(algorithm, KModes) else "table"
        return Algorithm(name, name, partial(clone, algorithm), distances, needs, takes_k=False)
    linear = hasattr(algorithm, "predict") and name not in _SLOW_PREDICTORS
    wrapped = Wrapped(algorithm, max_rows=_MOST_LINEAR_ROWS) if linear else Wrapped(algorithm)
    return Algorithm(name, name, partial(deepcopy, wrapped), Wrapped.distances, takes_k=False)
