"""K-Prototypes: K-Means on the numbers and K-Modes on the categories, in one cost."""

from collections.abc import Callable
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segmentr.core.arrays import Floats, Indices
from segmentr.core.mixed.centres import Centres
from segmentr.core.mixed.encoding import Categorical, Encoded, FeatureWeights, Table, encode
from segmentr.core.mixed.estimator import CentreClusterer
from segmentr.core.mixed.lloyd import Partition, Terms, cost_terms, overall_centre
from segmentr.core.mixed.prototype_search import SEEDINGS, Problem, find_prototypes
from segmentr.core.mixed.starts import TooFewDistinctRows
from segmentr.core.options import check_number
from segmentr.errors import InputError, unknown_name


class KPrototypes(CentreClusterer):
    """Cluster rows of numbers and categories around means and modes (Huang 1997).

    A row's cost at a centre is its squared Euclidean distance over the numbers, plus `gamma` for each
    category that differs. Missing cells add nothing. Numbers are not rescaled: standardise them first.

    Parameters
    ----------
    n_clusters : int, default 8
    max_iter : int, default 100
        The most times that one start moves its centres.
    num_dissim, cat_dissim : optional
        Accepted as in kmodes, but only as its defaults, `euclidean_dissim` and `matching_dissim`.
    init : {"k-means++", "Cao", "Huang", "random"} or [numbers, codes], default "k-means++"
        How a start chooses its centres. Or the centres themselves, as in kmodes: their numbers, and their
        categories as positions in sorted order.
    n_init : int, default 10
        Starts. The cheapest is kept, and about as many trials then try moving one of its centres elsewhere.
        Try 30 for many clusters or mostly categorical columns. From 10,000 rows, at least four starts and
        further trials run on a weighted sample, and the best is finished on all rows.
    gamma : float, optional
        The cost of one mismatch: by default half the numbers' mean standard deviation, or 1 if none vary.
        On z-scores try 0.5 to 2; near 0 only numbers count.
    verbose : int, default 0
        Print the cost reached.
    random_state : int or RandomState, optional
    n_jobs : int, optional
        Threads; by default every core. The result is the same for any number.
    feature_weights : dict or array of shape (n_columns,), optional
        Multiplies each column's part of the cost; 1 unless given.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
    cost_ : float
        The rows' costs at their centres, times their weights, summed.
    cluster_centroids_ : ndarray of shape (n_clusters, n_columns)
        As in kmodes: the numeric columns first, then the categorical ones.
    centres_ : Centres
        The centres in the table's column order, as plain values that can be stored and score new rows.
    gamma_ : float
    n_iter_ : int
        Iterations in the last run, which finishes the best start on all rows.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        max_iter: int = 100,
        num_dissim: Callable[..., Any] | None = None,
        cat_dissim: Callable[..., Any] | None = None,
        init: str | list[ArrayLike] = "k-means++",
        n_init: int = 10,
        gamma: float | None = None,
        verbose: int = 0,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        feature_weights: FeatureWeights = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_iter = max_iter
        self.num_dissim = num_dissim
        self.cat_dissim = cat_dissim
        self.init = init
        self.n_init = n_init
        self.gamma = gamma
        self.verbose = verbose
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.feature_weights = feature_weights

    def fit(
        self,
        X: Table,
        y: object = None,
        categorical: Categorical = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Find the clusters.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)
            Numbers and dates (in days) are numeric. Text, booleans and any `category` are categorical.
        y : ignored
        categorical : int, str or list, optional
            Columns to treat as categorical whatever their type: positions, names or a boolean mask.
        sample_weight : array of shape (n_rows,), optional
            How many rows each stands for. A row of weight 0 gets a label but moves no centre.
        """
        self._check_options()
        whole = encode(X, categorical, self.feature_weights, self.n_jobs)
        weights = self._row_weights(sample_weight, len(whole))
        table = whole
        if not weights.all():
            table, weights = whole.take(np.flatnonzero(weights)), weights[weights > 0]
        middle = overall_centre(table.values, weights, cost_terms(table.columns, 1.0))
        self.gamma_ = _default_gamma(table, weights, middle) if self.gamma is None else float(self.gamma)
        terms = cost_terms(table.columns, self.gamma_)
        try:
            best = self._search(Problem(table.values, weights, terms, middle, self.n_clusters, self.max_iter))
        except TooFewDistinctRows:
            raise self._too_few_distinct_rows() from None
        self._remember_columns(table)
        self.centres_ = Centres.decode(table.columns, best.centres, self.gamma_)
        self.labels_ = best.labels if table is whole else self.centres_.nearest(whole, self.n_jobs)
        self.cost_, self.n_iter_ = best.cost, best.n_iter
        if self.verbose:
            print(
                f"Cost {self.cost_:.6g} at gamma {self.gamma_:.6g}, after {self.n_iter_} passes over all rows"
            )
        return self

    def predict(self, X: Table, categorical: object = None) -> Indices:
        """Each row's nearest centre. A frame's columns are found by name, and any others ignored.

        `categorical` is accepted as in kmodes, and ignored: the fit has settled it.
        """
        table = self._new_rows(X)
        return self.centres_.nearest(table, self.n_jobs)

    def transform(self, X: Table) -> Floats:
        """Of shape (n_rows, n_clusters): each row's cost at each centre."""
        table = self._new_rows(X)
        return self.centres_.costs(table, self.n_jobs)

    @property
    def cluster_centroids_(self) -> NDArray[Any]:
        nominal = [column.kind != "numeric" for column in self.centres_.columns]
        centres = np.array(self.centres_.rows, dtype=object)[:, np.argsort(nominal, kind="stable")]
        return centres.astype(np.float64) if all(isinstance(c, Real) for c in centres.flat) else centres

    def _check_options(self) -> None:
        self._check_counts()
        check_number("max_iter", self.max_iter, least=0, whole=True)
        if self.gamma is not None:
            check_number("gamma", self.gamma, least=0)
        if isinstance(self.init, str) and self.init.lower() not in SEEDINGS:
            raise unknown_name("init", self.init, SEEDINGS)
        for option, default in (("num_dissim", "euclidean_dissim"), ("cat_dissim", "matching_dissim")):
            given = getattr(self, option)
            if given is not None and getattr(given, "__name__", None) != default:
                raise InputError(
                    f"{option} can only be kmodes' {default}: means and modes minimise no other cost. "
                    "For another distance use KMedoids."
                )

    def _search(self, problem: Problem) -> Partition:
        if not isinstance(self.init, str):
            return problem.finish(self._given_centres(problem.terms), self.n_jobs)
        return find_prototypes(
            problem, SEEDINGS[self.init.lower()], self.n_init, self._generator(), self.n_jobs
        )

    def _given_centres(self, terms: Terms) -> Floats:
        centres = np.empty((self.n_clusters, len(terms.nominal)))
        refusal = InputError(
            f"init must be a name, or two arrays of {self.n_clusters} rows: {(~terms.nominal).sum()} numbers "
            f"each, and {terms.nominal.sum()} categories each, as positions in sorted order."
        )
        try:
            for part, columns in zip(self.init, (~terms.nominal, terms.nominal), strict=True):
                centres[:, columns] = np.reshape(part, (self.n_clusters, columns.sum()))
        except (TypeError, ValueError):
            raise refusal from None
        codes, counts = centres[:, terms.nominal], np.diff(terms.offsets)[terms.nominal]
        if not np.isfinite(centres).all() or ((codes < 0) | (codes >= counts) | (codes % 1 > 0)).any():
            raise refusal
        return centres


def _default_gamma(table: Encoded, row_weights: Floats, middle: Floats) -> float:
    """kmodes' rule, over the known cells of the numeric columns that count."""
    deviations = []
    for cells, column, mean in zip(table.values, table.columns, middle, strict=True):
        if column.kind == "numeric" and column.weight:
            squares = np.square(cells - mean) * row_weights
            known = squares == squares
            varies = column.high > column.low and known.any()
            deviations.append(
                np.sqrt(squares.sum(where=known) / row_weights.sum(where=known)) if varies else 0.0
            )
    return float(np.mean(deviations)) / 2 if any(deviations) else 1.0
