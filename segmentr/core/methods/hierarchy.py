"""Trees of clusters, built by merging or by splitting, and cut by count or by height."""

from __future__ import annotations

import heapq
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from segmentr.core.arrays import Floats
from segmentr.core.distances import ANY_DISTANCE, BY_MEANS
from segmentr.core.methods.base import SampledClusterer
from segmentr.core.mixed.encoding import FeatureWeights
from segmentr.core.options import check_number
from segmentr.core.sampling import Seed
from segmentr.core.threads import kernel, kernel_array
from segmentr.core.validation import NOISE, Labels
from segmentr.errors import unknown_name

LINKAGES = ("ward", "average", "complete", "single")
# With many clusters, a branch is a stray only if it is also under this share of an average cluster.
_STRAY_OF_AVERAGE = 0.2


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """The top of a tree, ready to draw.

    Leaf `i` stands at x = `i` and holds the table's rows `leaves[i]`. Each row of `x` and `height` is the
    four corners of one bracket. `cut` lies just below the lowest merge that was undone.
    """

    x: Floats
    height: Floats
    leaves: tuple[Labels, ...]
    cut: float


class _Tree(SampledClusterer):
    n_clusters: int | None
    height: float | None
    min_share: float

    def _grow(self, points: Floats) -> Floats:
        raise NotImplementedError

    def _cluster(self, points: Floats) -> Labels:
        check_number("min_share", self.min_share, least=0)
        if self.height is None:
            self._check_count(self.n_clusters, len(points))
        else:
            check_number("height", self.height, least=0)
        self.linkage_ = self._grow(points)
        self._undone = self._merges_to_undo(len(points))
        labels = _branches(self.linkage_, self._undone)
        strays = labels == NOISE
        self.n_strays_ = int(strays.sum())
        if self.n_strays_:
            labels[strays] = labels[~strays][self._ruler.nearest(points[strays], points[~strays])[1]]
        return labels

    def _merges_to_undo(self, n_rows: int) -> Labels:
        if self.height is not None or self.n_clusters is None:
            return np.flatnonzero(self.linkage_[:, 2] > (self.height or 0))
        sizes = np.concatenate([np.ones(n_rows), self.linkage_[:, 3]])
        lesser = sizes[self.linkage_[:, :2].astype(int)].min(axis=1)
        wanted = self.n_clusters - 1
        least = n_rows * min(self.min_share, _STRAY_OF_AVERAGE / self.n_clusters)
        # A tree with too few branches of that size gives its largest.
        least = min(least, np.sort(lesser)[-wanted])
        # By the order of the merges: a cut by height gives too few clusters where heights tie.
        return np.flatnonzero(lesser >= least)[::-1][:wanted]

    def dendrogram(self, leaves: int = 30) -> Dendrogram:
        """The top of the tree. For all of it, pass `linkage_` to SciPy's ``dendrogram``.

        Parameters
        ----------
        leaves : int, default 30
            The number of branches at the foot; more than 50 are hard to read.
        """
        check_number("leaves", leaves, least=2, whole=True)
        drawn = hierarchy.dendrogram(self.linkage_, leaves, "lastp", no_plot=True)
        nodes = hierarchy.to_tree(self.linkage_, rd=True)[1]
        heights = np.concatenate([[0], self.linkage_[:, 2], self.linkage_[-1:, 2]])
        lowest = self._undone.min(initial=len(self.linkage_))
        return Dendrogram(
            # SciPy stands its leaves at 5, 15, 25, ...
            x=(np.array(drawn["icoord"]) - 5) / 10,
            height=np.array(drawn["dcoord"]),
            leaves=tuple(self.sample_indices_[nodes[leaf].pre_order()] for leaf in drawn["leaves"]),
            cut=float(heights[lowest : lowest + 2].mean()),
        )


def _branches(tree: Floats, undone: Labels) -> Labels:
    """Each row's branch once the merges `undone` are cut. Rows that left above a cut are in none."""
    n_rows, children = len(tree) + 1, tree[:, :2].astype(int).tolist()
    is_cut = set((undone + n_rows).tolist())
    above_cut = set(is_cut)
    for node, pair in enumerate(children, n_rows):
        if not above_cut.isdisjoint(pair):
            above_cut.add(node)
    labels, fresh = np.full(2 * n_rows - 1, NOISE if is_cut else 0), count()
    for node in reversed(range(n_rows, 2 * n_rows - 1)):
        for child in children[node - n_rows]:
            labels[child] = next(fresh) if node in is_cut and child not in above_cut else labels[node]
    return labels[:n_rows]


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
    min_share : float, default 0
        A branch with less than this share of the rows does not count towards `n_clusters`: its rows join
        the nearest cluster. 0 is SciPy's cut; 0.01 stops a few outliers from using up the clusters.
    metric, feature_weights, max_rows, random_state
        See `SampledClusterer`.

    Attributes
    ----------
    linkage_ : ndarray of shape (n_sampled - 1, 4)
        The tree, in SciPy's format.
    n_strays_ : int
        The rows that `min_share` moved.
    labels_, sample_indices_, metric_
        See `SampledClusterer`.
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        linkage: str = "ward",
        height: float | None = None,
        min_share: float = 0.0,
        metric: str = "auto",
        feature_weights: FeatureWeights = None,
        max_rows: int = 5_000,
        random_state: Seed = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.height = height
        self.min_share = min_share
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
    min_share : float, default 0.01
        A branch with less than this share of the rows does not count towards `n_clusters`: its rows join
        the nearest cluster. An early split often shaves a row or two off a real group. 0 is the plain cut.
    metric, feature_weights, max_rows, random_state
        See `SampledClusterer`.

    Attributes
    ----------
    linkage_ : ndarray of shape (n_sampled - 1, 4)
        The tree, in SciPy's format.
    n_strays_ : int
        The rows that `min_share` moved.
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
        min_share: float = 0.01,
        metric: str = "auto",
        feature_weights: FeatureWeights = None,
        max_rows: int = 3_000,
        random_state: Seed = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.height = height
        self.min_share = min_share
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
