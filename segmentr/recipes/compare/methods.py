"""Which methods to compare, and running them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from segmentr.core.algorithms import ALGORITHMS, Algorithm, find_algorithm
from segmentr.core.arrays import Floats
from segmentr.core.distances import distance_name, pick_distance
from segmentr.core.fitting import Clustering, cluster
from segmentr.core.indices import Judge, Scores
from segmentr.core.mixed.encoding import Encoded
from segmentr.core.validation import bootstrap_jaccard
from segmentr.errors import InputError
from segmentr.messages import Text, msg

# One of each family, since near relations would agree whatever the data. Density methods are for numbers:
# on categories they only find rows that are identical.
_FOR_NUMBERS = ("kmeans", "kmedoids", "ward", "average", "hdbscan")
_FOR_CATEGORIES = ("kprototypes", "kmedoids", "kmeans", "ward", "average")
RESAMPLES = 10
# Unasked, the quadratic methods take a sample of this size: they would otherwise be most of the wait.
_USUAL_ROWS = 2_000


@dataclass(frozen=True)
class Method:
    """An algorithm under the name that heads its column in the results, and its words in a report."""

    name: str
    words: Text
    algorithm: Algorithm
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Run:
    """One method's fit and its scores. `stability` has a figure for each cluster."""

    method: Method
    fit: Clustering
    scores: Scores
    stability: Floats


def choose_methods(algorithms: Any, table: Encoded, distance: str | None) -> list[Method]:
    """The methods that the user listed, each checked against `distance`; or a varied few that suit it."""
    is_usual = algorithms is None
    if is_usual or (isinstance(algorithms, str) and algorithms == "all"):
        usual = _FOR_NUMBERS if all(each.kind == "numeric" for each in table.columns) else _FOR_CATEGORIES
        names = usual if is_usual else ALGORITHMS
        wanted = distance_name(distance)
        algorithms = [name for name in names if wanted in (None, *ALGORITHMS[name].distances)]
    if isinstance(algorithms, str):
        algorithms = algorithms.split(",")
    methods: list[Method] = []
    if isinstance(algorithms, Mapping):
        methods = [Method(str(name), str(name), find_algorithm(each)) for name, each in algorithms.items()]
    elif isinstance(algorithms, Iterable):
        for algorithm in map(find_algorithm, algorithms):
            methods.append(
                _numbered(algorithm, 1 + sum(each.algorithm.name == algorithm.name for each in methods))
            )
    if len(methods) < 2:
        raise InputError(
            "algorithms= must list at least two methods to compare, such as ['kmeans', 'ward']. "
            "To run one, use personas(algorithm=...)."
        )
    for each in methods:
        pick_distance(distance, table, each.algorithm.distances, str(each.words))
    sampled = {"max_rows": _USUAL_ROWS}
    return [
        replace(each, options=sampled) if is_usual and each.algorithm.max_rows else each for each in methods
    ]


def _numbered(algorithm: Algorithm, use: int) -> Method:
    if use == 1:
        return Method(algorithm.name, algorithm.label, algorithm)
    return Method(
        f"{algorithm.name} {use}", msg("{method} ({n:count})", method=algorithm.label, n=use), algorithm
    )


def run_method(
    method: Method, table: Encoded, k: int | None, distance: str | None, judge: Judge, seed: int
) -> Run:
    """Fit on the whole table; score, and refit on resamples, within the judge's sample."""

    def fit(rows: Encoded) -> Clustering:
        count = k if method.algorithm.takes_k else None
        return cluster(rows, method.algorithm, count, distance=distance, random_state=seed, **method.options)

    found = fit(table)
    labels = found.labels[judge.rows]
    stability = np.zeros(found.n_clusters)
    overlaps = bootstrap_jaccard(labels, lambda rows: fit(judge.sample.take(rows)).labels, RESAMPLES, seed)
    stability[: len(overlaps)] = overlaps
    return Run(method, found, judge.indices(labels), stability)
