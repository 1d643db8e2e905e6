"""Where K-Prototypes starts: first centres, and the weighted sample on which large tables try them."""

from collections.abc import Callable

import numpy as np

from segmentr.core.mixed.encoding import Floats, Indices
from segmentr.core.mixed.lloyd import Terms, prototype_costs, rows_as_centres

# (values, row weights, terms, the overall centre, k, generator) -> centres of shape (k, n_columns)
Seeding = Callable[[Floats, Floats, Terms, Floats, int, np.random.Generator], Floats]


def draw(chances: Floats, count: int, rng: np.random.Generator) -> Indices:
    """`count` rows, with replacement, in proportion to `chances`. The last row if all are zero."""
    ladder = chances.cumsum()
    return ladder.searchsorted(rng.random(count) * ladder[-1], side="right").clip(max=len(chances) - 1)


def coreset(
    values: Floats, row_weights: Floats, terms: Terms, middle: Floats, size: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Rows, and weights for them, whose cost at any centres is close to the whole table's.

    Half the draws favour rows far from the middle, so that a few big spenders are not missed
    (Bachem, Lucic and Krause 2018).
    """
    far = prototype_costs(values, terms, middle[None])[0] * row_weights
    chances = row_weights / row_weights.sum() + far / (far.sum() or 1.0)
    rows, times = np.unique(draw(chances, size, rng), return_counts=True)
    return values.take(rows, axis=1), row_weights[rows] * times * (chances.sum() / size) / chances[rows]


def _plus_plus(
    values: Floats, row_weights: Floats, terms: Terms, middle: Floats, k: int, rng: np.random.Generator
) -> Floats:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007): the best of a few rows drawn by their cost."""
    centres = np.empty((k, len(values)))
    least, chances = np.full(len(row_weights), np.inf), row_weights
    for cluster in range(k):
        trials = rows_as_centres(values, draw(chances, 2 + int(np.log(k)) if cluster else 1, rng), middle)
        costs = prototype_costs(values, terms, trials)
        np.minimum(costs, least, out=costs)
        best = np.einsum("tr,r->t", costs, row_weights).argmin()
        centres[cluster], least = trials[best], costs[best]
        chances = least * row_weights
    return centres


def _random(
    values: Floats, row_weights: Floats, terms: Terms, middle: Floats, k: int, rng: np.random.Generator
) -> Floats:
    return rows_as_centres(values, draw(row_weights, k, rng), middle)


def _through_kmodes(method: str) -> Seeding:
    def seed(
        values: Floats, row_weights: Floats, terms: Terms, middle: Floats, k: int, rng: np.random.Generator
    ) -> Floats:
        from kmodes.util.dissim import matching_dissim
        from kmodes.util.init_methods import init_cao, init_huang

        # Both methods choose categories only. Numbers come from random rows, which are never far from the data.
        centres = _random(values, row_weights, terms, middle, k, rng)
        if terms.nominal.any():
            codes = rows_as_centres(values, np.arange(values.shape[1]), middle)[:, terms.nominal].astype(int)
            if method == "cao":
                centres[:, terms.nominal] = init_cao(codes, k, matching_dissim)
            else:
                legacy = np.random.RandomState(rng.integers(2**31))
                centres[:, terms.nominal] = init_huang(codes, k, matching_dissim, legacy)
        return centres

    return seed


SEEDINGS: dict[str, Seeding] = {
    "k-means++": _plus_plus,
    "cao": _through_kmodes("cao"),
    "huang": _through_kmodes("huang"),
    "random": _random,
}
