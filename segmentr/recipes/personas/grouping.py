"""What any way of forming segments hands back."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentr.core.choosing import KChoice
from segmentr.core.mixed.encoding import Encoded, encode
from segmentr.core.mixture.prototypes import Prototypes
from segmentr.core.validation import Labels
from segmentr.io.receipt import Choice
from segmentr.messages import Text
from segmentr.preparation.space import Prepared
from segmentr.recipes.personas.verdict import Evidence

#: The rows on which k is chosen and the verdict reached. A segment of 3% still has 60 of them.
STUDY_ROWS = 2000
#: A smaller segment is too small to plan a campaign for, so `k="auto"` does not make one.
SMALLEST_SHARE = 0.03
#: More segments than this are more than a team can tell apart.
MOST_AUTO = 10
# A study of many segments needs more rows than `STUDY_ROWS`.
_ROWS_PER_SEGMENT = 100


@dataclass(frozen=True, eq=False)
class KSearch:
    """The numbers of segments that `algorithm="auto"` tried.

    `table` is indexed by k and has `smallest_share` and `score`, whose highest value won. For natural
    groups the score is their `separation` less a price for each segment; for slices it is Gower's silhouette.
    """

    table: pd.DataFrame
    reason: Text
    of_slices: bool = False


@dataclass(frozen=True, eq=False)
class Grouping:
    """Segments, numbered as in `prototypes`, and the evidence for them.

    `labels` is None if the prototypes themselves say who belongs where. Otherwise it has every row's
    segment (-1 is noise), and the prototypes only stand in for the algorithm.
    """

    algorithm: str
    label: Text
    prototypes: Prototypes
    labels: Labels | None
    evidence: Evidence
    stability: np.ndarray
    k_search: KSearch | KChoice | None
    choices: tuple[Choice, ...]
    notes: tuple[Text, ...] = ()


def study_rows(prepared: Prepared, k: int | None) -> np.ndarray:
    return prepared.sample(max(STUDY_ROWS, _ROWS_PER_SEGMENT * (k or 0)))


def encoded(prepared: Prepared, rows: np.ndarray) -> Encoded:
    return encode(prepared.rows(rows), feature_weights=prepared.space.weights)
