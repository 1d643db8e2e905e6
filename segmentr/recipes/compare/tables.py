"""The comparison's figures: each method's scores, their agreement, and the groups that they share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from segmentr.core.validation import NOISE, Labels, agreement, by_size, common_groups
from segmentr.profiling.report.document import SMALLEST_GROUP
from segmentr.recipes.compare.methods import Run

# A smaller set of rows that happens to stay together is a crumb from a border, not a group.
SMALLEST_SHARE = 0.01
# A method that calls more than this share of the rows noise has found no partition to agree with.
_MOST_NOISE = 0.5
# With more of the rows in one cluster, a method has only set some outliers apart.
_LARGEST_CLUSTER = 0.9


def voters(runs: Sequence[Run]) -> list[Run]:
    """The methods that divided the table. One that only split off outliers gives way to two that did."""
    found = [
        run for run in runs if run.fit.n_clusters > 1 and np.mean(run.fit.labels == NOISE) <= _MOST_NOISE
    ]
    dividing = [run for run in found if np.mean(run.fit.labels == 0) <= _LARGEST_CLUSTER]
    return dividing if len(dividing) > 1 else found


def agreement_table(runs: Sequence[Run]) -> pd.DataFrame:
    """The adjusted Rand index of each pair of methods."""
    pairs = np.eye(len(runs))
    for first, second in combinations(range(len(runs)), 2):
        index = adjusted_rand_score(runs[first].fit.labels, runs[second].fit.labels)
        pairs[first, second] = pairs[second, first] = index
    names = [run.method.name for run in runs]
    return pd.DataFrame(pairs, pd.Index(names, name="method"), names)


def scores_table(runs: Sequence[Run], pairs: pd.DataFrame, known: pd.Series | None) -> pd.DataFrame:
    """One row for each method, the best first: by the known labels, or else by three scores together."""
    voting = [run.method.name for run in voters(runs)]
    rows = []
    for run in runs:
        labels, name = run.fit.labels, run.method.name
        shares = np.bincount(labels[labels != NOISE]) / len(labels)
        rows.append(
            {
                "distance": run.fit.distance,
                "clusters": run.fit.n_clusters,
                "largest_share": shares.max(initial=0),
                "noise_share": np.mean(labels == NOISE),
                **asdict(run.scores),
                "stability": run.stability.mean() if run.fit.n_clusters > 1 else np.nan,
                "agreement": pairs.loc[name, [other for other in voting if other != name]].mean(),
                **({} if known is None else asdict(agreement(known, labels))),
            }
        )
    table = pd.DataFrame(rows, pairs.index)
    # Leaving out the hard rows as noise flatters the silhouette, so it counts only for the rows covered.
    covered = table["silhouette"] * (1 - table["noise_share"])
    merit = covered + table["stability"] + table["agreement"].fillna(0)
    keys = pd.DataFrame({"votes": table.index.isin(voting), "merit": table.get("adjusted_rand", merit)})
    return table.loc[keys.round(6).sort_values(["votes", "merit"], ascending=False).index]


def stability_table(runs: Sequence[Run]) -> pd.DataFrame:
    """Each cluster of each method, with its size and its bootstrap Jaccard."""
    rows = [
        (run.method.name, cluster, customers, jaccard)
        for run in runs
        for cluster, (customers, jaccard) in enumerate(
            zip(np.bincount(run.fit.labels + 1)[1:], run.stability, strict=True)
        )
    ]
    return pd.DataFrame(rows, columns=["method", "cluster", "customers", "jaccard"])


def shared_groups(runs: Sequence[Run], n_rows: int) -> tuple[Labels, pd.DataFrame]:
    """Each row's shared group, or noise; and for each group, how much of each method's cluster it makes up.

    No voting method splits a shared group, and for at least half of them it is most of a cluster. Without
    that, the scraps that any two partitions leave between their borders would count as findings.
    """
    voting = voters(runs)
    if len(voting) < 2:
        return np.full(n_rows, NOISE), pd.DataFrame()
    groups = common_groups(
        [run.fit.labels for run in voting], max(SMALLEST_GROUP, int(SMALLEST_SHARE * n_rows))
    )
    found, example, sizes = np.unique(groups, return_index=True, return_counts=True)
    parts = pd.DataFrame(
        {
            run.method.name: sizes / np.bincount(run.fit.labels + 1)[run.fit.labels[example] + 1]
            for run in voting
        },
        found,
    ).drop(index=NOISE, errors="ignore")
    parts = parts[(parts > 0.5).mean(axis=1) >= 0.5]
    return by_size(np.where(np.isin(groups, parts.index), groups, NOISE)), parts.reset_index(drop=True)
