"""How many clusters: six kinds of evidence in one table, and the number that they support together."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from segmentr.core.fitting import cluster, count_distinct
from segmentr.core.indices import Judge, within_squares
from segmentr.core.mixed.encoding import Encoded, FeatureWeights, Table
from segmentr.core.options import check_number
from segmentr.core.validation import Labels, bootstrap_jaccard, by_size
from segmentr.core.vectors import OneHot
from segmentr.errors import InputError
from segmentr.messages import Text, msg

INDEX_NAMES: dict[str, Text] = {
    "elbow": msg("the elbow"),
    "silhouette": msg("the silhouette"),
    "calinski_harabasz": msg("Calinski-Harabasz"),
    "davies_bouldin": msg("Davies-Bouldin"),
    "gap": msg("the gap statistic"),
    "stability": msg("stability"),
}
# The search goes on to the next of these while the clusters are still getting better separated.
_LARGEST_KS = (10, 20, 40)
# Each is one more fit for every k, so there are only enough to rank the ks.
_REFERENCES = 4
_RESAMPLES = 5
_RUNNERS_UP = 2
# Stabilities closer than this differ by chance alone.
_SAME_STABILITY = 0.02
# Slopes are taken over a factor of 1.4 in k either side: from one k to the next they are mostly noise.
_ELBOW_REACH = np.log(1.4)

Fit = Callable[[Any, int], ArrayLike]


@dataclass(frozen=True, eq=False)
class KChoice:
    """The consensus, and the evidence for it.

    `table` has a row for each k: ``within`` (the share of variation left inside the clusters),
    ``silhouette``, ``calinski_harabasz``, ``davies_bouldin``, ``gap``, ``gap_error``, ``stability``,
    ``smallest_share`` and ``support``. `ratings` puts each index on a scale from 0, its worst k, to 1, its
    best; support is their mean. `picks` gives each index's own choice. `rows` were sampled for all this.
    """

    k: int
    runners_up: tuple[int, ...]
    reason: Text
    picks: dict[str, int]
    table: pd.DataFrame
    ratings: pd.DataFrame
    rows: int


def choose_k(
    X: Table,
    fit: Fit | str = "kprototypes",
    ks: Iterable[int] | None = None,
    *,
    distance: str | None = None,
    feature_weights: FeatureWeights = None,
    min_share: float = 0.0,
    random_state: int = 0,
) -> KChoice:
    """Weigh each number of clusters by six indices, on a seeded sample of up to 2,000 rows.

    Parameters
    ----------
    X : DataFrame or array of shape (n_rows, n_columns)
        Numbers are not rescaled.
    fit : str or callable, default "kprototypes"
        An algorithm's name, or ``fit(table, k) -> labels``, where `table` is an `Encoded` sample that
        segmentr's estimators accept. It runs 11 times for each k. On numbers alone the default is K-Means.
    ks : iterable of int, optional
        The numbers to try. By default 2 to 10, and on to 20 and 40 while separation is still rising.
    distance : str, optional
        For the silhouette, and for a named algorithm. By default Gower if there are categories.
    feature_weights : dict or array of shape (n_columns,), optional
        Each column's weight, 1 unless given.
    min_share : float, default 0
        Passes over a k whose smallest cluster holds less of the rows than this; try 0.03 for segments.
    random_state : int, default 0
        Seeds the sample, the resamples and the references.

    Returns
    -------
    KChoice
    """
    if isinstance(fit, str):
        name = fit

        def fit(table: Encoded, k: int) -> Labels:
            return cluster(table, name, k, distance=distance, random_state=random_state).labels

    trial = _Trial(Judge(X, distance, feature_weights, random_state), fit, random_state)
    table = trial.run(range(2, _LARGEST_KS[0] + 1) if ks is None else ks)
    for largest in _LARGEST_KS[1:] if ks is None else ():
        if table["calinski_harabasz"].idxmax() < 0.4 * largest or table.index[-1] == trial.most:
            break
        table = pd.concat([table, trial.run(range(table.index[-1] + 1, largest + 1))])
    return _consensus(table, min_share, len(trial.judge.rows))


class _Trial:
    """The sample, and the structureless tables that it is held against."""

    def __init__(self, judge: Judge, fit: Fit, random_state: int) -> None:
        self.judge, self._fit, self._seed = judge, fit, random_state
        self.most = min(count_distinct(judge.sample, len(judge.sample)), len(judge.sample) - 1)
        self._total = within_squares(judge.vectors, np.zeros(len(judge.vectors), np.intp))
        rng = np.random.default_rng(random_state)
        references = [_reference(judge.sample, rng) for _ in range(_REFERENCES)]
        self._references = [(each, OneHot.of(judge.sample).vectors(each)) for each in references]

    def run(self, ks: Iterable[int]) -> pd.DataFrame:
        ks = list(ks)
        for k in ks:
            check_number("Each k to try", k, least=2, whole=True)
        possible = sorted({k for k in ks if k <= self.most})
        if not possible:
            raise InputError(
                f"These rows can form at most {self.most:,} clusters that can be scored, and no such number "
                "is among those to try. Give more rows or columns, or a smaller k."
            )
        return pd.DataFrame([self._evidence(k) for k in possible], pd.Index(possible, name="k"))

    def _labels(self, table: Encoded, k: int) -> Labels:
        # A resample may have lost a rare kind of row.
        return by_size(self._fit(table, count_distinct(table, k)))

    def _log_within(self, vectors: Any, labels: Labels) -> float:
        # Clusters of identical rows leave nothing to take the logarithm of.
        return float(np.log(max(within_squares(vectors, labels) / self._total, 1e-6)))

    def _evidence(self, k: int) -> dict[str, float]:
        sample = self.judge.sample
        labels = self._labels(sample, k)
        found = self._log_within(self.judge.vectors, labels)
        expected = [self._log_within(vectors, self._labels(each, k)) for each, vectors in self._references]
        overlaps = bootstrap_jaccard(
            labels, lambda rows: self._labels(sample.take(rows), k), _RESAMPLES, self._seed
        )
        return {
            "within": np.exp(found),
            **asdict(self.judge.indices(labels)),
            "gap": np.mean(expected) - found,
            "gap_error": np.std(expected) * np.sqrt(1 + 1 / _REFERENCES),
            "stability": overlaps.mean(),
            "smallest_share": np.mean(labels == labels.max()),
        }


def _reference(table: Encoded, rng: np.random.Generator) -> Encoded:
    """The gap statistic's table without clusters (Tibshirani, Walther and Hastie, 2001).

    Numbers are uniform in the box of their principal axes; each column of categories is shuffled.
    """
    values = rng.permuted(table.values, axis=1)
    numeric = np.array([column.kind == "numeric" and column.weight > 0 for column in table.columns])
    if numeric.any():
        numbers = table.values[numeric].T
        missing = np.isnan(numbers)
        middle = np.nansum(numbers, axis=0) / np.maximum((~missing).sum(axis=0), 1)
        centred = np.where(missing, 0, numbers - middle)
        axes = np.linalg.svd(centred, full_matrices=False).Vh
        turned = centred @ axes.T
        drawn = rng.uniform(turned.min(axis=0), turned.max(axis=0), turned.shape) @ axes + middle
        values[numeric] = np.where(missing, np.nan, drawn).T
    return replace(table, values=values)


def _consensus(table: pd.DataFrame, min_share: float, rows: int) -> KChoice:
    merits = table.assign(elbow=_bend(table["within"]), davies_bouldin=-table["davies_bouldin"])
    merits = merits[list(INDEX_NAMES)]
    spread = merits.max() - merits.min()
    spread["stability"] = max(spread["stability"], 5 * _SAME_STABILITY)
    ratings = (1 - (merits.max() - merits) / spread.where(spread > 0, 1)).fillna(0)
    table = table.assign(support=ratings.mean(axis=1))
    picks = {name: int(ratings[name].idxmax()) for name in ratings}
    best_gap = table.loc[picks["gap"]]
    picks["gap"] = int((table["gap"] >= best_gap["gap"] - best_gap["gap_error"]).idxmax())
    # Merged clusters are stable too, so of equally stable answers the finest is the informative one.
    picks["stability"] = int(
        table.index[table["stability"] >= table["stability"].max() - _SAME_STABILITY][-1]
    )
    usable = table[table["smallest_share"] >= min(min_share, table["smallest_share"].max())]
    k, *others = (int(each) for each in usable["support"].sort_values(ascending=False, kind="stable").index)
    reason = _reason(k, picks, passed_over=table["support"].idxmax() != k)
    return KChoice(k, tuple(others[:_RUNNERS_UP]), reason, picks, table, ratings, rows)


def _bend(within: pd.Series) -> pd.Series:
    """The sharpness of the elbow: how much faster, on log scales, variation falls up to each k than after."""
    at, left = np.log([1, *within.index]), np.log([1, *within])

    def slope(others: Any) -> Any:
        return (np.interp(others, at, left) - left[1:]) / (others - at[1:])

    # The last k has nothing after it, and so no elbow.
    after = slope(np.minimum(at[1:] + _ELBOW_REACH, at[-1] + 1e-9))
    bend = after - slope(at[1:] - _ELBOW_REACH)
    return pd.Series([*bend[:-1], min(bend[:-1], default=0.0)], within.index)


def _reason(k: int, picks: dict[str, int], passed_over: bool) -> Text:
    backers = [INDEX_NAMES[name] for name, pick in picks.items() if pick == k]
    if passed_over:
        return msg("{k:count} groups have the most support among the choices that leave no group tiny.", k=k)
    if len(backers) == len(picks):
        return msg("All six measures point to {k:count} groups.", k=k)
    if not backers:
        return msg("The six measures disagree; {k:count} groups are the best compromise among them.", k=k)
    return msg(
        "{k:count} groups have the most support across six measures, and are the first choice of "
        "{measures:list}.",
        k=k,
        measures=backers,
    )
