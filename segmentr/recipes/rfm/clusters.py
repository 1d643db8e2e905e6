"""Segments found by clustering recency, frequency and monetary value, and named by their centres."""

from __future__ import annotations

from collections import Counter
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from segmentr.errors import InputError
from segmentr.messages import Message, Text, msg
from segmentr.recipes.rfm import segments
from segmentr.recipes.rfm.segments import Scheme, Segment
from segmentr.scoring.rfm_rules import MEASURES, Centre, logs_of

# Centres in three dimensions are settled long before this many customers.
_MOST_FITTED = 50_000
# Two segments are too coarse to act on, and over eight cannot be told apart by name.
_KS = range(3, 9)
_SMALLEST_SHARE = 0.03

# A cluster's typical customer is in the worst, middle or best third of all customers.
_LEVELS = (
    (msg("long silent"), msg("quiet"), msg("recent")),
    (msg("few orders"), msg("some orders"), msg("many orders")),
    (msg("low spend"), msg("mid spend"), msg("high spend")),
)
# By recency, then by whether spend is high.
_ACTIONS = (
    (segments.HIBERNATING, segments.CANT_LOSE),
    (segments.ABOUT_TO_SLEEP, segments.NEED_ATTENTION),
    (segments.PROMISING, segments.CHAMPIONS),
)


def _title(levels: tuple[int, ...]) -> Message:
    r, f, m = (words[level] for words, level in zip(_LEVELS, levels, strict=True))
    return msg("{recency:capital}, {frequency}, {spend}", recency=r, frequency=f, spend=m)


def cluster_segment(name: str) -> Segment:
    """The words and action behind a name that `cluster_scheme` gave."""
    stem, _, number = name.removesuffix(")").partition(" (")
    levels = next(each for each in product(range(3), repeat=3) if str(_title(each)) == stem)
    title = msg("{name} ({number})", name=_title(levels), number=number) if number else _title(levels)
    return Segment(title, _ACTIONS[levels[0]][levels[2] == 2].action)


def cluster_scheme(customers: pd.DataFrame, k: int | str, algorithm: Any) -> tuple[Scheme, list[Text]]:
    """Clusters of the standardised logarithms, most valuable first. Customers join the nearest centre."""
    from segmentr.core.algorithms import find_algorithm
    from segmentr.core.choosing import choose_k
    from segmentr.core.fitting import cluster
    from segmentr.core.sampling import sample_rows

    # Sorted by value, so that neither the ids nor the rows' order can change the result.
    ordered = customers[list(MEASURES)].sort_values(list(MEASURES), ignore_index=True)
    logs = pd.DataFrame(logs_of(ordered.iloc[sample_rows(len(ordered), _MOST_FITTED)], np.maximum, np.log))
    if (distinct := len(logs.drop_duplicates())) <= _KS.start:
        raise InputError(
            f"Only {distinct} different customers are too few to cluster. Use scheme='standard'."
        )
    spread = logs.std(ddof=0).where(logs.nunique() > 1, 1.0)
    scaled = ((logs - logs.mean()) / spread).reset_index(drop=True)

    notes: list[Text] = []
    n_clusters = None if isinstance(k, str) else k
    if n_clusters is None and find_algorithm(algorithm).takes_k:
        ks = range(_KS.start, min(_KS.stop, distinct))
        choice = choose_k(
            scaled, lambda rows, n: cluster(rows, "kmeans", n).labels, ks, min_share=_SMALLEST_SHARE
        )
        n_clusters, notes = choice.k, [choice.reason]
    found = cluster(scaled, algorithm, n_clusters)
    members = found.labels >= 0
    if not members.any():
        raise InputError(f"algorithm={algorithm!r} found no cluster among these customers. Try 'kmeans'.")
    labels = found.labels[members]
    means = logs[members].groupby(labels).mean().sort_values("monetary", ascending=False, kind="stable")
    ranks = logs.mul([-1, 1, 1]).rank(pct=True)[members].groupby(labels).median()

    centres, used = [], Counter[str]()
    weights = tuple((spread**-2).tolist())
    for label, position in means.iterrows():
        name = str(_title(tuple(min(2, int(3 * share)) for share in ranks.loc[label])))
        used[name] += 1
        name = name if used[name] == 1 else f"{name} ({used[name]})"
        centres.append(Centre(name, tuple(position.tolist()), weights))
    nearest = means.index[np.argmin([centre.distance(logs) for centre in centres], axis=0)]
    agreement = msg(
        "Each customer joins the nearest cluster centre, which agrees with the clustering for "
        "{share:percent}.",
        share=float(np.mean(nearest == found.labels)),
    )
    names = tuple(centre.segment for centre in centres)
    return Scheme(names, (), names[-1], tuple(centres)), [*notes, *found.notes, agreement]
