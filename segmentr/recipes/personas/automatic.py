"""`algorithm="auto"`: natural groups where the table has them, and convenient slices where it has not."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd

from segmentr.core.fitting import count_distinct
from segmentr.core.mixed.encoding import Encoded
from segmentr.core.mixed.kmedoids import KMedoids
from segmentr.core.mixed.kprototypes import KPrototypes
from segmentr.core.mixed.silhouette import gower_silhouette
from segmentr.core.mixture.design import Design, split
from segmentr.core.mixture.plain import means_and_modes, medians_and_modes
from segmentr.core.mixture.prototypes import Prototypes
from segmentr.core.mixture.search import GAMMA, TINY_SHARE, Search, smallest_share
from segmentr.core.mixture.settling import Mixture, imitate, settle, weigh
from segmentr.core.sampling import sample_rows
from segmentr.core.validation import Labels
from segmentr.io.receipt import Choice
from segmentr.messages import msg
from segmentr.preparation.space import Prepared
from segmentr.recipes.personas.grouping import (
    MOST_AUTO,
    SMALLEST_SHARE,
    Grouping,
    KSearch,
    encoded,
    study_rows,
)
from segmentr.recipes.personas.verdict import Evidence, Found, stability, weigh_evidence

# Averages of more rows than this differ by less than anyone would notice.
_FINAL_ROWS = 30_000
# Fewer rows cannot show how widely each segment varies in each column.
_FEWEST_FOR_MIXTURE = 30
_FINAL_ROUNDS = 3
# One more segment must gain more than its parameters would by chance (about 1 / rows each), and a
# share of the whole gain besides. The share rises with the segments' overlap, since a continuum can be
# cut ever finer; and past `_USABLE` segments the price rises again.
_CHANCE_GAIN = 1.25
_LEAST_GAIN, _SHARE_OF_GAIN, _SHARE_PER_DOUBT = 0.02, 0.02, 0.35
_USABLE, _SURCHARGE = 6, 0.04
# The search ends this many steps after its best k.
_PATIENCE = 3
# Many groups that stand clearly apart gain little until nearly all are found, so they are looked for
# separately: among this many small clusters of at least so many rows.
_PROBED, _ROWS_PER_PROBE = 36, 12
_CRISP_DOUBT, _CLEAR_GAIN = 0.03, 0.15
_SLICES = range(3, _USABLE + 1)
# Medoids cost the square of the rows; their centres are then taken afresh from all of them.
_MEDOID_ROWS = 500
_SLICERS = {"kprototypes": msg("K-Prototypes"), "kmedoids": msg("Gower medoids")}


def group_automatically(prepared: Prepared, k: int | None) -> Grouping:
    """`k` segments, or as many as the table supports."""
    search = Search(encoded(prepared, study_rows(prepared, k)))
    if len(search.table) < _FEWEST_FOR_MIXTURE:
        return _slices(prepared, search, k)
    tried, size = None, k
    if size is None:
        tried = _try_ks(search)
        size = int(tried.table["score"].idxmax())
    mixture = search.best(size, _FINAL_ROUNDS)
    if not mixture or smallest_share(mixture.labels, size) < TINY_SHARE * min(1, MOST_AUTO / size):
        return _slices(prepared, search, k)
    if k and mixture.likelihood - search.baseline < (k - 1) * _chance_gain(search) / 2:
        return _slices(prepared, search, k)

    method = partial(_settled, k=size)
    evidence = weigh_evidence(search, mixture, method)
    if not k and not evidence.beats_chance:
        return _slices(prepared, search, None, evidence)
    final = mixture
    if len(prepared.order) > len(search.table):
        final = settle(
            weigh(
                Design.of(encoded(prepared, prepared.sample(_FINAL_ROWS)), search.design), mixture.parameters
            )
        )
    prototypes = final.frozen()
    labels = _assigned(prototypes, search.table)
    label = msg("Prototypes with learnt weights")
    reason = msg(
        "Of several starts by K-Prototypes and by Gower medoids, each refined until it had learnt how much "
        "every column matters, the one that explains the customers best was kept."
    )
    choices = (Choice(msg("Algorithm"), label, reason, "algorithm"),)
    return Grouping(
        "mixture", label, prototypes, None, evidence, stability(search, labels, method, size), tried, choices
    )


def _settled(search: Search, k: int) -> Found:
    mixture = search.best(k) or imitate(search.design, np.zeros(len(search.table), np.intp))
    return Found(mixture.labels, mixture)


def _chance_gain(search: Search) -> float:
    return _CHANCE_GAIN * search.design.free_parameters / len(search.table)


def _try_ks(search: Search) -> KSearch:
    mixtures: dict[int, Mixture] = {}
    for k in range(2, MOST_AUTO + 1):
        mixtures[k] = _settled(search, k).mixture
        table = _scored(search, mixtures)
        if k >= max(table["score"].idxmax() + _PATIENCE, _USABLE):
            break
    if crisp := _many_crisp_groups(search, mixtures, int(table["score"].idxmax())):
        return crisp
    reason = msg(
        "With fewer segments, customers who clearly differ would be lumped together; with more, the extra "
        "ones would add too little or hold under {smallest:percent} of customers.",
        smallest=SMALLEST_SHARE,
    )
    return KSearch(table, reason)


def _many_crisp_groups(search: Search, tried: dict[int, Mixture], best: int) -> KSearch | None:
    """More groups than `best`, if they hardly overlap, explain far more, and one further group does not."""
    probed = min(_PROBED, len(search.table) // _ROWS_PER_PROBE)
    guess = search.count_apart(probed)
    if not best < guess <= 0.8 * probed or _settled(search, guess).mixture.doubt > 2 * _CRISP_DOUBT:
        return None
    near = {k: search.best(k, _FINAL_ROUNDS) for k in range(max(guess - 2, 2), guess + 3)}
    mixtures = dict(sorted((tried | {k: mixture for k, mixture in near.items() if mixture}).items()))
    table = _scored(search, mixtures)
    table["score"] = table["separation"] - _chance_gain(search) * (table.index - 1)
    k = int(table["score"].idxmax())
    is_peak = k < table.index[-1] and table.at[k, "score"] > table.at[best, "score"] + _CLEAR_GAIN
    is_usable = table.at[k, "smallest_share"] >= min(SMALLEST_SHARE, 0.5 / k)
    if not (is_peak and is_usable and mixtures[k].doubt <= _CRISP_DOUBT):
        return None
    return KSearch(table, msg("So many groups stand clearly apart that fewer would lump some together."))


def _scored(search: Search, mixtures: dict[int, Mixture]) -> pd.DataFrame:
    ks = np.array(list(mixtures))
    gains = np.array([search.gain(mixture) for mixture in mixtures.values()])
    shares = np.array([smallest_share(mixture.labels, k) for k, mixture in mixtures.items()])
    share = _SHARE_OF_GAIN + _SHARE_PER_DOUBT * np.median([mixture.doubt for mixture in mixtures.values()])
    price = _chance_gain(search) + max(_LEAST_GAIN, share * gains.max())
    scores = gains - price * (ks - 1) - _SURCHARGE * np.maximum(ks - _USABLE, 0)
    columns = {"separation": gains, "smallest_share": shares, "score": _unless_tiny(scores, shares)}
    return pd.DataFrame(columns, pd.Index(ks, name="k"))


def _unless_tiny(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """No score for a segmentation with a tiny segment, unless they all have one."""
    return np.where(shares >= min(SMALLEST_SHARE, shares.max()), scores, np.nan)


def _slices(prepared: Prepared, search: Search, k: int | None, evidence: Evidence | None = None) -> Grouping:
    """The tidier of K-Prototypes and Gower medoids, by the silhouette."""
    table = search.table
    most = min(count_distinct(table, _USABLE), max(len(table) // 5, 2))
    sizes = [k] if k else [size for size in _SLICES if size <= most] or [2]
    trials = {(size, name): _cut(table, name, size) for size in sizes for name in _SLICERS}
    labels = {key: _assigned(prototypes, table) for key, prototypes in trials.items()}
    shares = np.array([smallest_share(found, size) for (size, _), found in labels.items()])
    scores = np.array([gower_silhouette(table, found) if found.any() else -1.0 for found in labels.values()])
    tried = pd.DataFrame(trials.keys(), columns=["k", "algorithm"])
    tried = tried.assign(smallest_share=shares, score=_unless_tiny(scores, shares).round(9))
    tried = tried.sort_values("score", ascending=False, kind="stable").drop_duplicates("k")
    size, name = int(tried["k"].iloc[0]), tried["algorithm"].iloc[0]

    def method(other: Search) -> Found:
        found = _assigned(_cut(other.table, name, count_distinct(other.table, size), starts=3), other.table)
        return Found(found, imitate(other.design, found))

    found = labels[size, name]
    evidence = evidence or weigh_evidence(search, imitate(search.design, found), method)
    why_k = msg(
        "No number of segments stands out, so the tidiest was taken among those that are easy to work with."
    )
    why_name = msg(
        "It cut these customers at least as tidily as the other of K-Prototypes and Gower medoids."
    )
    return Grouping(
        name,
        _SLICERS[name],
        trials[size, name],
        None,
        evidence,
        stability(search, found, method, size),
        None if k else KSearch(tried.set_index("k").sort_index(), why_k, of_slices=True),
        (Choice(msg("Algorithm"), _SLICERS[name], why_name, "algorithm"),),
    )


def _cut(table: Encoded, name: str, k: int, starts: int = 10) -> Prototypes:
    if name == "kprototypes":
        labels = KPrototypes(k, gamma=GAMMA, n_init=starts, random_state=0).fit(table).labels_
        return means_and_modes(table, labels, GAMMA)
    sample = table.take(sample_rows(len(table), max(_MEDOID_ROWS, 10 * k)))
    medoids = KMedoids(count_distinct(sample, k), n_init=1, random_state=0).fit(sample)
    return medians_and_modes(table, medoids.predict(table))


def _assigned(prototypes: Prototypes, table: Encoded) -> Labels:
    return prototypes.assign(*split(table))[0]
