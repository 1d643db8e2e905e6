"""From a rough partition to the clusters that explain the table best, by expectation-maximisation.

Within a cluster, categories have their own shares and numbers a bell curve. The numbers may also rise
and fall together along one factor that all clusters share (size, wealth), so that a long cloud is not
taken for two. A wide background takes the stray rows, so that outliers neither stretch a cluster nor
become one. A column's weight is the power of its likelihood.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixture.design import Design
from segmentr.core.mixture.prototypes import CategoryTerm, NumberTerm, Prototypes, as_rows

# A cluster's variance is at most half its own and otherwise that of all clusters, which keeps
# a small or a tight one from collapsing. The own half needs about ten rows to count.
_OWN_VARIANCE = 0.5
_ROWS_FOR_OWN_VARIANCE = 10
_MOST_STRAYS = 0.1
_FEWEST_STRAYS = 1e-3
# In log-likelihood per row.
_TOLERANCE = 5e-4
# With the clusters held, only the factor and the strays are left to find.
_IMITATION_STEPS = 5
_TINY = 1e-6


class Parameters(NamedTuple):
    """One row per cluster; `loadings` has one entry per numeric column."""

    sizes: Floats
    centres: Floats
    variances: Floats
    shares: Floats
    loadings: Floats


@dataclass(frozen=True, eq=False)
class Mixture:
    """Parameters, and how they see each row of the design that they were fitted on.

    `likelihood` is the log-likelihood per row, and `doubt` the part of it that is lost when every row
    must choose one cluster. `factor` holds the mean and the mean square of each row's factor score.
    """

    design: Design
    parameters: Parameters
    memberships: Floats
    factor: tuple[Floats, Floats] | None
    costs: Floats
    likelihood: float
    doubt: float

    @property
    def labels(self) -> Indices:
        return self.costs.argmin(axis=0)

    def frozen(self) -> Prototypes:
        sizes, centres, variances, shares, loadings = self.parameters
        design = self.design
        centres, loadings = design.means + centres * design.deviations, loadings * design.deviations
        precisions = design.weights / variances / design.deviations**2
        by_column = (centres, precisions, design.weights * np.log(variances))
        numbers = zip(*(as_rows(each.T) for each in by_column), loadings.tolist(), strict=True)
        costs = -2 * design.level_weights * np.log(shares)
        return Prototypes(
            tuple((-2 * np.log(sizes)).tolist()),
            tuple(NumberTerm(*term) for term in numbers),
            tuple(CategoryTerm(as_rows(costs.T[design.owners == at])) for at in np.unique(design.owners)),
            "likelihood",
        )


def describe(design: Design, labels: Indices, k: int) -> Mixture:
    """The mixture of the clusters that `labels` gives. A negative label belongs to none."""
    memberships = (labels == np.arange(k)[:, None]).astype(np.float32)
    return weigh(design, _estimate(design, memberships, None))


def imitate(design: Design, labels: Indices, k: int | None = None) -> Mixture:
    """The mixture that best describes another method's clusters, which stay as they are."""
    k = k or max(int(labels.max()) + 1, 1)
    mixture = describe(design, labels, k)
    for _ in range(_IMITATION_STEPS):
        held = (labels == np.arange(k)[:, None]) * mixture.memberships.sum(axis=0)
        mixture = weigh(design, _estimate(design, held, mixture.factor))
    return mixture


def settle(mixture: Mixture, most_steps: int = 40) -> Mixture:
    """`mixture` after steps that each explain the table better, until they gain next to nothing."""
    for _ in range(most_steps):
        before = mixture.likelihood
        mixture = weigh(mixture.design, _estimate(mixture.design, mixture.memberships, mixture.factor))
        if abs(mixture.likelihood - before) < _TOLERANCE:
            break
    return mixture


def weigh(design: Design, parameters: Parameters) -> Mixture:
    """How far each row of `design` belongs to each cluster."""
    sizes, centres, variances, shares, loadings = parameters
    costs = design.costs(centres, variances, shares)
    costs -= 2 * np.log(sizes, dtype=np.float32)[:, None]
    factor = None
    if loadings.any():
        p = design.p
        slopes = (loadings * design.weights / variances).astype(np.float32)
        pull = np.concatenate([slopes, -slopes * centres], axis=1, dtype=np.float32) @ design.terms[: 2 * p]
        grip = 1 + (slopes * loadings).astype(np.float32) @ design.terms[p : 2 * p]
        scores = pull / grip
        costs += np.log(grip) - pull * scores
        factor = (scores, scores * scores + 1 / grip)
    stray = design.stray_costs - np.float32(2 * np.log(max(1 - sizes.sum(), _FEWEST_STRAYS)))
    least = np.minimum(costs.min(axis=0), stray)
    # The floor keeps the products clear of subnormal floats, which are many times slower.
    memberships = np.exp(np.maximum(0.5 * (least - costs), -30))
    totals = memberships.sum(axis=0) + np.exp(0.5 * (least - stray))
    memberships /= totals
    doubt = float(np.log(totals).mean())
    return Mixture(design, parameters, memberships, factor, costs, doubt - 0.5 * float(least.mean()), doubt)


def _estimate(design: Design, memberships: Floats, factor: tuple[Floats, Floats] | None) -> Parameters:
    p, terms = design.p, design.terms
    sums = (memberships @ terms.T).astype(float)
    counts = sums[:, p : 2 * p] + _TINY
    centres = sums[:, :p] / counts
    scatter = np.maximum(sums[:, 2 * p : 3 * p] - counts * centres**2, 0)
    rows = memberships.sum(axis=1, dtype=float) + _TINY
    sizes = rows / rows.sum() * np.clip(rows.sum() / len(design), 1 - _MOST_STRAYS, 1 - _FEWEST_STRAYS)

    def pooled(scatter: Floats) -> Floats:
        return np.maximum(scatter.sum(axis=0) / counts.sum(axis=0), design.floors)

    if factor is not None:
        first = (memberships * factor[0]) @ terms[: 2 * p].T
        cross = first[:, :p] - centres * first[:, p:]
        squares = (memberships * factor[1]) @ terms[p : 2 * p].T - first[:, p:] ** 2 / counts
        loadings = design.smooth * cross.sum(axis=0) / (squares.sum(axis=0) + _TINY)
        scatter = np.maximum(scatter - 2 * loadings * cross + loadings**2 * squares, 0)
    else:
        loadings = _first_factor(design, rows / rows.sum(), centres, pooled(scatter))
        scatter = scatter * np.clip(1 - loadings**2 / pooled(scatter), 0.1, 1)

    own = _OWN_VARIANCE * counts / (counts + _ROWS_FOR_OWN_VARIANCE)
    variances = own * np.maximum(scatter / counts, design.floors) + (1 - own) * pooled(scatter)
    levels = sums[:, 3 * p :] + design.imagined
    return Parameters(sizes, centres, variances, levels / design.per_column(levels), loadings)


def _first_factor(design: Design, sizes: Floats, centres: Floats, variances: Floats) -> Floats:
    """The direction in which rows vary most within their clusters, beyond what each column does alone."""
    if design.smooth.sum() < 2:
        return np.zeros(design.p)
    within = design.products - (centres.T * sizes) @ centres
    np.fill_diagonal(within, variances)
    units = np.sqrt(design.weights / variances)
    strengths, directions = np.linalg.eigh(within * np.outer(*[units * design.smooth] * 2))
    return design.smooth * directions[:, -1] * np.sqrt(max(strengths[-1] - 1, 0.05)) / units
