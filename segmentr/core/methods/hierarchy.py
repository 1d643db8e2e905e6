"""Trees of clusters, built by merging or by splitting, and cut by count or by height."""

from __future__ import annotations

import heapq
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from segmentr.core.distances import ANY_DISTANCE, BY_MEANS
from segmentr.core.methods.base import SampledClusterer
from segmentr.core.mixed.encoding import FeatureWeights, Floats
from segmentr.core.options import check_number
from segmentr.core.sampling import Seed
from segmentr.core.threads import kernel, kernel_array
from segmentr.core.validation import Labels
from segmentr.errors import unknown_name

LINKAGES = ("ward", "average", "complete", "single")


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """The top of a tree, ready to draw. Leaf `i` stands at x = `i`.

    Each row of `x` and `height` is the four corners of one bracket. `cut` lies between the last merge
    that was kept and the first that was undone.
    """

    x: Floats
    height: Floats
    leaf_rows: NDArray[np.intp]
    leaf_labels: Labels
    cut: float


class _Tree(SampledClusterer):
    n_clusters: int | None
    height: float | None

    def _grow(self, points: Floats) -> Floats:
        raise NotImplementedError

    def _cluster(self, points: Floats) -> Labels:
        if self.height is None:
            self._check_count(self.n_clusters, len(points))
        else:
            check_number("height", self.height, least=0)
        self.linkage_ = self._grow(points)
        return self._labels_at(self.n_clusters if self.height is None else self._count_at(self.height))

    def _count_at(self, height: float) -> int:
        return int((self.linkage_[:, 2] > height).sum()) + 1

    def _labels_at(self, n_clusters: int | None) -> Labels:
        # Cut by the order of the merges: cutting by height gives too few clusters where heights tie.
        ranked = self.linkage_.copy()
        ranked[:, 2] = np.arange(1, len(ranked) + 1)
        return hierarchy.fcluster(ranked, len(ranked) + 1 - (n_clusters or 1), "distance") - 1

    def dendrogram(self, leaves: int = 30) -> Dendrogram:
        """The top of the tree. For all of it, pass `linkage_` to SciPy's ``dendrogram``.

        Parameters
        ----------
        leaves : int, default 30
            The number of branches at the foot; more than 50 are hard to read. Never fewer than the clusters.
        """
        n_clusters = int(self._anchor_labels.max()) + 1
        drawn = hierarchy.dendrogram(self.linkage_, max(leaves, n_clusters), "lastp", no_plot=True)
        nodes = hierarchy.to_tree(self.linkage_, rd=True)[1]
        members = [nodes[leaf].pre_order() for leaf in drawn["leaves"]]
        heights = np.concatenate([[0], self.linkage_[:, 2], self.linkage_[-1:, 2]])
        return Dendrogram(
            # SciPy stands its leaves at 5, 15, 25, ...
            x=(np.array(drawn["icoord"]) - 5) / 10,
            height=np.array(drawn["dcoord"]),
            leaf_rows=self.sample_indices_[[rows[0] for rows in members]],
            leaf_labels=self._anchor_labels[[rows[0] for rows in members]],
            cut=float(heights[[-n_clusters - 1, -n_clusters]].mean()),
        )


class Agglomerative(_Tree):
    """Merge the two nearest clusters until one is left, with SciPy's ``linkage``, and cut the tree.

    Parameters
    ----------
    n_clusters : int, default 2
        Where to cut. Ignored if `height` is given.
    linkage : {"ward", "average", "complete", "single"}, default "ward"
        "ward" gives round clusters of similar size, and needs a Euclidean or Mahalanobis distance.
        "single" follows any shape, but one bridge of rows joins two clusters. The others lie between.
    height : float, optional
        Cut here instead: clusters further apart than this, in the distance's unit, stay apart.
    metric, feature_weights, max_rows, random_state
        See `SampledClusterer`.

    Attributes
    ----------
    linkage_ : ndarray of shape (n_sampled - 1, 4)
        The tree, in SciPy's format.
    labels_, sample_indices_, metric_
        See `SampledClusterer`.
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        linkage: str = "ward",
        height: float | None = None,
        metric: str = "auto",
        feature_weights: FeatureWeights = None,
        max_rows: int = 5_000,
        random_state: Seed = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.height = height
        self.metric = metric
        self.feature_weights = feature_weights
        self.max_rows = max_rows
        self.random_state = random_state

    def allowed_distances(self) -> tuple[str, ...]:
        if self.linkage not in LINKAGES:
            raise unknown_name("linkage", self.linkage, LINKAGES)
        return BY_MEANS if self.linkage == "ward" else ANY_DISTANCE

    def _grow(self, points: Floats) -> Floats:
        # SciPy squares the distances itself for Ward, so "sqeuclidean" must not be squared again.
        apart = pdist(points) if self.linkage == "ward" else self._ruler.condensed(points)
        return hierarchy.linkage(apart, self.linkage)


class DIANA(_Tree):
    """Divisive analysis: split the widest cluster until every row is alone, and cut the tree.

    A split starts from the row that is furthest from the rest on average. Rows then cross over one at a
    time while any is nearer, on average, to the splinter group. A cluster's height is its diameter.

    Parameters
    ----------
    n_clusters : int, default 2
        Where to cut. Ignored if `height` is given.
    height : float, optional
        Cut here instead: no cluster is wider than this, in the distance's unit.
    metric, feature_weights, max_rows, random_state
        See `SampledClusterer`.

    Attributes
    ----------
    linkage_ : ndarray of shape (n_sampled - 1, 4)
        The tree, in SciPy's format.
    labels_, sample_indices_, metric_
        See `SampledClusterer`.

    References
    ----------
    Kaufman and Rousseeuw (1990), "Finding Groups in Data", chapter 6.
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        height: float | None = None,
        metric: str = "auto",
        feature_weights: FeatureWeights = None,
        max_rows: int = 3_000,
        random_state: Seed = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.height = height
        self.metric = metric
        self.feature_weights = feature_weights
        self.max_rows = max_rows
        self.random_state = random_state

    def _grow(self, points: Floats) -> Floats:
        apart = kernel_array(self._ruler.between(points, points), np.float64)
        n_rows = len(apart)
        tree = np.empty((n_rows - 1, 4))
        # Widest first. Each entry says which cell of the tree is to point at it.
        waiting: list[tuple[float, int, int, Labels, NDArray[np.bool_]]] = []

        def queue(members: Labels, parent: int, side: int) -> None:
            if len(members) == 1:
                tree[parent, side] = members[0]
            else:
                diameter, splinter = _split(apart, members)
                heapq.heappush(waiting, (-diameter, -parent, side, members, splinter))

        queue(np.arange(n_rows), n_rows - 1, 0)
        # Read from the last row up, SciPy's list of merges is a list of splits.
        for step in reversed(range(n_rows - 1)):
            width, parent, side, members, splinter = heapq.heappop(waiting)
            if step < n_rows - 2:
                tree[-parent, side] = n_rows + step
            tree[step, 2:] = -width, len(members)
            queue(members[splinter], step, 0)
            queue(members[~splinter], step, 1)
        return tree


@kernel
def _split(apart: Floats, members: Labels) -> tuple[float, NDArray[np.bool_]]:
    """The diameter of a cluster, and which of its members form the splinter group."""
    size = len(members)
    to_all, to_splinter = np.zeros(size), np.zeros(size)
    splinter = np.zeros(size, np.bool_)
    diameter, mover = 0.0, 0
    for i in range(size):
        for j in range(size):
            to_all[i] += apart[members[i], members[j]]
            diameter = max(diameter, apart[members[i], members[j]])
        if to_all[i] > to_all[mover]:
            mover = i
    if diameter == 0:
        # Halving identical rows keeps the tree shallow; peeling them off one by one takes cubic time.
        for i in range(size // 2):
            splinter[i] = True
        return diameter, splinter
    for moved in range(1, size):
        splinter[mover] = True
        leaver, best = members[mover], 0.0
        for i in range(size):
            to_splinter[i] += apart[leaver, members[i]]
            if not splinter[i] and moved < size - 1:
                pull = (to_all[i] - to_splinter[i]) / (size - moved - 1) - to_splinter[i] / moved
                if pull > best:
                    mover, best = i, pull
        if best == 0:
            break
    return diameter, splinter
