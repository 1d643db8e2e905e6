"""The best mixture of k clusters, from starts by K-Prototypes and by Gower medoids."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from sklearn.utils.extmath import randomized_svd

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixed.encoding import Encoded, encode
from segmentr.core.mixed.kmedoids import KMedoids
from segmentr.core.mixed.kprototypes import KPrototypes
from segmentr.core.mixture.design import Design
from segmentr.core.mixture.settling import Mixture, describe, settle
from segmentr.core.sampling import sample_rows
from segmentr.core.vectors import OneHot
from segmentr.errors import InputError

#: The cost of a mismatch beside standardised numbers. Two rows then differ about as much, on average,
#: in a category as in a number (1 to 2 against 2), where kmodes' 0.5 lets the numbers decide alone.
GAMMA = 2.0
#: A cluster with a smaller share of the rows is a clump of outliers or a split gone wrong.
TINY_SHARE = 0.02

_MOST_AXES = 12
# Medoids cost the square of the rows, and a start needs no more than this.
_MEDOID_ROWS = 200
_TRIAL_STEPS = 4
_FINALISTS = 2
# Starting with spare clusters finds small groups that k seeds would miss.
_SPARE_CLUSTERS = 3
# Pieces of one bell curve share more of their rows than this, and two curves five deviations apart less.
_APART = 0.04


class Search:
    """Fits mixtures of any size to one table of standardised numbers and categories."""

    def __init__(self, table: Encoded) -> None:
        self.table = table
        self.design = Design.of(table)

    @cached_property
    def baseline(self) -> float:
        """The likelihood of the table as one group."""
        return settle(describe(self.design, np.zeros(len(self.table), np.intp), 1)).likelihood

    def gain(self, mixture: Mixture) -> float:
        """How much better than one group the clusters explain a row, less half of what their overlap costs.

        Counting none of the overlap would reward cutting up a lopsided cloud; counting all of it would
        deny groups that touch.
        """
        return mixture.likelihood - mixture.doubt / 2 - self.baseline

    def best(self, k: int, rounds: int = 1) -> Mixture | None:
        """The likeliest mixture that has no tiny cluster, if there is one. More `rounds` try more starts."""
        trials = [self._trial(labels, k) for seed in range(rounds) for labels in self._starts(k, seed)]
        finalists = sorted(trials, key=_merit, reverse=True)[: _FINALISTS * rounds]
        return max(map(settle, finalists), key=_merit, default=None)

    def count_apart(self, most: int) -> int:
        """How many groups are left of `most` small clusters once those that share rows are joined."""
        try:
            memberships = self._trial(_prototypes(self.table, most, 0), most).memberships
        except InputError:  # Fewer distinct rows than clusters.
            return 1
        return len(np.unique(_merged(memberships, 1, _APART)))

    def _trial(self, labels: Indices, k: int) -> Mixture:
        return settle(describe(self.design, labels, k), _TRIAL_STEPS)

    def _starts(self, k: int, seed: int) -> Iterator[Indices]:
        on_axes = [encode(axes[:, :k]) for axes in self._axes]
        try:
            for table in (self.table, *on_axes):
                yield _prototypes(table, k, seed)
            rows = sample_rows(len(self.table), max(_MEDOID_ROWS, 10 * k), seed)
            labels = np.full(len(self.table), -1)
            labels[rows] = (
                KMedoids(k, n_init=1, random_state=seed, n_jobs=1).fit(self.table.take(rows)).labels_
            )
            yield labels
            more = k + _SPARE_CLUSTERS
            yield _merged(self._trial(_prototypes(on_axes[0], more, seed), more).memberships, k)
        except InputError:  # Fewer distinct rows than clusters.
            return

    @cached_property
    def _axes(self) -> list[Floats]:
        """The main axes of the table, on which columns that agree with nothing leave little mark.

        Columns may repeat each other by copying or because of clear clusters, so if any are
        weighted down, the axes are also taken with equal weights.
        """
        tables = [self.table]
        if any(column.weight < 0.75 for column in self.table.columns):
            tables.append(encode(self.table, feature_weights={}))
        axes = []
        for table in tables:
            vectors = OneHot.of(table).vectors(table)
            vectors -= vectors.mean(axis=0)
            scores, lengths, _ = randomized_svd(
                vectors, min(_MOST_AXES, *vectors.shape), n_iter=2, random_state=0
            )
            axes.append(scores * lengths)
        return axes


def smallest_share(labels: Indices, k: int) -> float:
    return float(np.bincount(labels[labels >= 0], minlength=k).min() / len(labels))


def _prototypes(table: Encoded, k: int, seed: int) -> Indices:
    return KPrototypes(k, gamma=GAMMA, n_init=1, max_iter=15, random_state=seed, n_jobs=1).fit(table).labels_


def _merged(memberships: Floats, k: int, least_shared: float = 0.0) -> Indices:
    """Labels after joining, again and again, the two clusters that share most of their rows."""
    while len(memberships) > k:
        shared = memberships @ memberships.T / memberships.sum(axis=1)
        np.fill_diagonal(shared, -1)
        if shared.max() < least_shared:
            break
        kept, joined = np.unravel_index(shared.argmax(), shared.shape)
        memberships[kept] += memberships[joined]
        memberships = np.delete(memberships, joined, axis=0)
    return memberships.argmax(axis=0)


def _merit(mixture: Mixture) -> tuple[bool, float]:
    return smallest_share(mixture.labels, len(mixture.costs)) >= TINY_SHARE, mixture.likelihood
