"""Segments by an algorithm that the user names."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from segmentr.core.algorithms import find_algorithm
from segmentr.core.choosing import choose_k
from segmentr.core.fitting import Clustering, cluster, count_distinct
from segmentr.core.mixed.encoding import Encoded
from segmentr.core.mixed.kprototypes import KPrototypes
from segmentr.core.mixture.design import split
from segmentr.core.mixture.plain import means_and_modes, means_and_shares, medians_and_modes
from segmentr.core.mixture.prototypes import Prototypes
from segmentr.core.mixture.search import GAMMA, Search
from segmentr.core.mixture.settling import imitate
from segmentr.core.validation import Labels
from segmentr.errors import InputError
from segmentr.io.receipt import Choice
from segmentr.messages import msg
from segmentr.preparation.space import Prepared
from segmentr.recipes.personas.grouping import MOST_AUTO, SMALLEST_SHARE, Grouping, encoded, study_rows
from segmentr.recipes.personas.verdict import Found, stability, weigh_evidence

#: No report can profile more segments than this.
MOST_SEGMENTS = 100
_BY_MEANS = ("kmeans", "minibatch", "minibatchkmeans", "kmedoids")


def group_by_name(
    prepared: Prepared, algorithm: Any, k: int | None, distance: str | None, options: Mapping[str, Any]
) -> Grouping:
    """Segments by a name in the table of algorithms, or by any scikit-learn clusterer."""
    chosen = find_algorithm(algorithm)
    if chosen.name == "kprototypes":
        options = {"gamma": GAMMA, **options}

    def fit(table: Encoded, k: int | None) -> Clustering:
        return cluster(table, chosen, k, distance=distance, **options)

    rows = study_rows(prepared, k)
    search = Search(encoded(prepared, rows))
    tried = None
    if k is None and chosen.takes_k and not {"height", "n_clusters"} & set(options):
        ks = range(2, MOST_AUTO + 1)
        tried = choose_k(search.table, lambda table, k: fit(table, k).labels, ks, min_share=SMALLEST_SHARE)
        k = tried.k
    table = encoded(prepared, prepared.order)
    clustering = fit(table, k)
    if not 1 <= clustering.n_clusters <= MOST_SEGMENTS:
        raise InputError(
            f"{chosen.label} found {clustering.n_clusters:,} segments, but personas need from 1 to "
            f"{MOST_SEGMENTS}. Change its algorithm_options, or use algorithm='auto'."
        )
    prototypes, ordered = _own_centres(clustering, table) or (None, clustering.labels)
    labels = np.empty_like(ordered)
    labels[prepared.order] = ordered

    def method(other: Search) -> Found:
        found = fit(other.table, k and count_distinct(other.table, k)).labels
        return Found(found, imitate(other.design, found))

    size = clustering.n_clusters
    mixture = imitate(search.design, labels[rows], size)
    return Grouping(
        chosen.name,
        chosen.label,
        prototypes or mixture.frozen(),
        None if prototypes else labels,
        weigh_evidence(search, mixture, method),
        stability(search, labels[rows], method, size),
        tried,
        (Choice(msg("Algorithm"), chosen.label, msg("You chose it."), "algorithm"),),
        clustering.notes,
    )


def _own_centres(clustering: Clustering, table: Encoded) -> tuple[Prototypes, Labels] | None:
    """For a prototype method, its centres as aggregates and each row's nearest, which a model repeats."""
    name, labels = clustering.algorithm.name.lower(), clustering.labels
    is_nominal = all(column.kind == "nominal" for column in table.columns)
    if name == "kmodes" and not is_nominal:
        return None
    if isinstance(clustering.estimator, KPrototypes):
        prototypes = means_and_modes(table, labels, clustering.estimator.gamma_)
    elif name == "kmedoids" and clustering.distance == "gower":
        prototypes = medians_and_modes(table, labels)
    elif name in _BY_MEANS and clustering.distance in ("euclidean", "sqeuclidean"):
        prototypes = means_and_shares(table, labels)
    else:
        return None
    nearest = prototypes.assign(*split(table))[0]
    return (prototypes, nearest) if len(np.unique(nearest)) == clustering.n_clusters else None
