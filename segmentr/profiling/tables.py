"""Every segment's difference on every measure, as one long table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.profiling.distributions import standardised_gaps
from segmentr.profiling.report.document import SMALLEST_GROUP
from segmentr.profiling.traits import Claim, ColumnProfile, Measure

#: A difference is notable from Cohen's "small" effect, if random labels would give one as clear
#: anywhere in the table only this often.
NOTABLE_EFFECT = 0.2
FALSE_ALARMS = 0.01


class Difference(NamedTuple):
    """One segment on one measure.

    `share` of the segment and `base_rate` of everyone have the `trait`. `mean`, `overall_mean` and
    `index` are of the measure: a number, or membership of a category. `is_marked` says that the trait is
    notably commoner here than elsewhere.
    """

    position: int
    column: str
    measure: Measure
    claim: Claim
    share: float
    base_rate: float
    mean: float
    overall_mean: float
    index_: float
    effect: float
    notable: bool
    is_marked: bool


def differences(columns: Mapping[str, ColumnProfile], sizes: NDArray[np.intp]) -> pd.DataFrame:
    """The differences of each segment that is large enough to describe, the largest first."""
    comparisons = len(sizes) * sum(len(column.measures) for column in columns.values())
    least_z = -NormalDist().inv_cdf(FALSE_ALARMS / 2 / max(comparisons, 1))
    rows = [
        row
        for name, column in columns.items()
        for measure in column.measures
        for row in _on_measure(name, measure, column.known, sizes, least_z)
    ]
    # Of a trait and its mirror image, the one that the segment has comes first.
    rows.sort(key=lambda row: (row.position, not row.notable, -round(abs(row.effect), 9), not row.is_marked))
    table = pd.DataFrame(rows, columns=Difference._fields).rename(columns={"index_": "index"})
    return table.astype({"position": int, "notable": bool, "is_marked": bool, "index": float})


def traits(found: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    """`differences` as the user gets them: plain text and figures."""

    @cache
    def english(claim: Claim) -> str:
        return str(claim.trait)

    head = {
        "segment": names[found["position"].to_numpy(int)],
        "rank": found.groupby("position").cumcount() + 1,
        "column": found["column"],
        "trait": [english(claim) for claim in found["claim"]],
    }
    figures = ["share", "base_rate", "mean", "overall_mean", "index", "effect", "notable"]
    return pd.DataFrame(head).join(found[figures])


def _on_measure(
    column: str, measure: Measure, known: NDArray[np.intp], sizes: NDArray[np.intp], least_z: float
) -> Iterator[Difference]:
    total = sizes.sum()
    for at in np.flatnonzero(known >= SMALLEST_GROUP):
        claim, effect, mean = measure.claims[at], measure.effects[at], measure.means[at]
        base_rate, compared = claim.counts.sum() / total, known if measure.category is None else sizes
        if claim.level == "middle":
            # Crowding around the median leaves the mean rank where it was.
            crowding = standardised_gaps(claim.counts, sizes, np.sqrt(base_rate * (1 - base_rate)))[at]
            effect = crowding if crowding > abs(effect) else effect
        z = abs(effect) * np.sqrt(compared[at] * (1 - compared[at] / compared.sum()))
        share = claim.counts[at] / sizes[at]
        is_shown = not (share > base_rate and claim.counts[at] < SMALLEST_GROUP)
        notable = bool(abs(effect) >= NOTABLE_EFFECT and z >= least_z and is_shown)
        index = 100 * mean / measure.overall if measure.is_indexed and mean >= 0 else np.nan
        is_marked = notable and share > base_rate
        yield Difference(
            int(at),
            column,
            measure,
            claim,
            share,
            base_rate,
            mean,
            measure.overall,
            index,
            effect,
            notable,
            is_marked,
        )
