"""Two-step methods: a table is first summarised by a few hundred prototypes, and those are grouped."""

from __future__ import annotations

import numpy as np
from sklearn.cluster import Birch, KMeans
from sklearn.utils import check_random_state

from segmentr.core.arrays import Floats
from segmentr.core.distances import BY_MEANS
from segmentr.core.methods.base import SampledClusterer
from segmentr.core.mixed.encoding import FeatureWeights
from segmentr.core.options import check_number
from segmentr.core.sampling import Seed, sample_rows
from segmentr.core.validation import Labels
from segmentr.errors import InputError

# The gaps between this many rows set BIRCH's radius, which then gives a few hundred subclusters.
_PROBE_ROWS = 300
# MiniSom's time per step grows with the map, and 15 x 15 units already show 30 clusters.
_LONGEST_SIDE = 15


class _TwoStep(SampledClusterer):
    n_clusters: int
    distances = BY_MEANS
    _quadratic = False

    def _group(self, points: Floats, prototypes: Floats, way_out: str) -> tuple[Labels, Labels]:
        """Group the prototypes, each weighted by its rows. Gives each row's prototype and cluster."""
        which = self._ruler.nearest(points, prototypes)[1]
        used, position, rows = np.unique(which, return_inverse=True, return_counts=True)
        if len(used) < self.n_clusters:
            raise InputError(
                f"{type(self).__name__} summarised the rows in {len(used)} points, too few for "
                f"{self.n_clusters} clusters. Ask for fewer, or {way_out}."
            )
        grouping = KMeans(self.n_clusters, n_init=10, random_state=self.random_state)
        self._anchor(prototypes[used], grouping.fit_predict(prototypes[used], sample_weight=rows))
        return which, self._anchor_labels[position]


class BIRCH(_TwoStep):
    """scikit-learn's one-pass tree of small subclusters, which weighted K-Means then groups.

    Parameters
    ----------
    n_clusters : int, default 2
    threshold : float, optional
        The largest radius of a subcluster. By default it is set to give a few hundred of them.
    branching_factor : int, default 50
        The most subclusters in a node of the tree.
    metric, feature_weights, max_rows, random_state
        See `SampledClusterer`.

    Attributes
    ----------
    threshold_ : float
        The radius that was used.
    subcluster_centers_ : ndarray of shape (n_subclusters, n_dimensions)
    labels_, sample_indices_, metric_
        See `SampledClusterer`.

    References
    ----------
    Zhang, Ramakrishnan and Livny (1996), "BIRCH: an efficient data clustering method for very large
    databases".
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        threshold: float | None = None,
        branching_factor: int = 50,
        metric: str = "auto",
        feature_weights: FeatureWeights = None,
        max_rows: int = 20_000,
        random_state: Seed = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.threshold = threshold
        self.branching_factor = branching_factor
        self.metric = metric
        self.feature_weights = feature_weights
        self.max_rows = max_rows
        self.random_state = random_state

    def _cluster(self, points: Floats) -> Labels:
        self._check_count(self.n_clusters, len(points))
        check_number("branching_factor", self.branching_factor, least=2, whole=True)
        if self.threshold is not None:
            check_number("threshold", self.threshold, least=0, above=True)
        self.threshold_ = self.threshold or self._radius(points)
        # The tree takes radii from sums of squares, which lose their digits far from the origin.
        middle = points.mean(axis=0)
        tree = Birch(
            threshold=self.threshold_,
            branching_factor=self.branching_factor,
            n_clusters=None,
            compute_labels=False,
        )
        self.subcluster_centers_ = tree.fit(points - middle).subcluster_centers_ + middle
        return self._group(points, self.subcluster_centers_, "lower threshold")[1]

    def _radius(self, points: Floats) -> float:
        probe = np.unique(points[sample_rows(len(points), _PROBE_ROWS, self.random_state)], axis=0)
        if len(probe) < 2:
            return 1e-12
        gaps = self._ruler.length(float(np.median(self._ruler.nearest(probe, probe, rank=2)[0])))
        # Two rows a gap apart have a radius of half of it. Few rows need no summary.
        return gaps * (0.5 if len(probe) > 4 * self.n_clusters else 1e-6)


class SOM(_TwoStep):
    """A self-organising map, trained by MiniSom, whose units weighted K-Means then groups.

    Parameters
    ----------
    n_clusters : int, default 2
    grid : (int, int), optional
        Units down and across. By default a square of about five times the root of the rows, up to 15 x 15.
    n_steps : int, default 4000
        Rows shown to the map. More gives a smoother map; try 50,000 for one that will be published.
    metric, feature_weights, max_rows, random_state
        See `SampledClusterer`.

    Attributes
    ----------
    units_ : ndarray of shape (down, across, n_dimensions)
        The trained map.
    u_matrix_ : ndarray of shape (down, across)
        Each unit's distance to its neighbours, from 0 to 1. Ridges part the clusters.
    winners_ : ndarray of shape (n_sampled, 2)
        Each sampled row's place on the map.
    labels_, sample_indices_, metric_
        See `SampledClusterer`.

    References
    ----------
    Vesanto and Alhoniemi (2000), "Clustering of the self-organizing map".
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        grid: tuple[int, int] | None = None,
        n_steps: int = 4_000,
        metric: str = "auto",
        feature_weights: FeatureWeights = None,
        max_rows: int = 50_000,
        random_state: Seed = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.grid = grid
        self.n_steps = n_steps
        self.metric = metric
        self.feature_weights = feature_weights
        self.max_rows = max_rows
        self.random_state = random_state

    def _cluster(self, points: Floats) -> Labels:
        from minisom import MiniSom

        self._check_count(self.n_clusters, len(points))
        check_number("n_steps", self.n_steps, least=1, whole=True)
        down, across = self._sides(len(points))
        rng = check_random_state(self.random_state)
        som = MiniSom(
            down,
            across,
            points.shape[1],
            sigma=max(down, across) / 4,
            decay_function="linear_decay_to_zero",
            random_seed=rng.randint(2**31 - 1),
        )
        som.random_weights_init(points)
        som.train(points[rng.randint(len(points), size=self.n_steps)], self.n_steps)
        self.units_, self.u_matrix_ = som.get_weights(), som.distance_map()
        winners, labels = self._group(points, self.units_.reshape(down * across, -1), "enlarge grid")
        self.winners_ = np.column_stack(np.divmod(winners, across))
        return labels

    def _sides(self, n_rows: int) -> tuple[int, int]:
        if self.grid is None:
            side = max(min(round((5 * n_rows**0.5) ** 0.5), _LONGEST_SIDE), round(2 * self.n_clusters**0.5))
            return side, side
        if np.shape(self.grid) != (2,):
            raise InputError(f"grid must be two whole numbers, such as (10, 10), not {self.grid!r}.")
        for side in self.grid:
            check_number("Each side of grid", side, least=1, whole=True)
        return self.grid
