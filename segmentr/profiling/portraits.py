"""A sentence that describes each segment, and something to try on it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.messages import Message, Text, msg
from segmentr.profiling.names import Name
from segmentr.profiling.naming import ideas
from segmentr.profiling.naming.concepts import Phrase
from segmentr.profiling.naming.meanings import Meaning
from segmentr.profiling.traits import Claim, ColumnProfile, rounded

_PORTRAIT_CLAIMS = 3
# For the sake of variety, an action may pass over this many better-founded ideas, but no more.
_IDEAS_WEIGHED = 3


def portrait(
    name: Name,
    segment: int,
    sizes: NDArray[np.intp],
    columns: Mapping[str, ColumnProfile],
    meanings: Mapping[str, Meaning],
) -> Text:
    """The claims behind `name`, and the next strongest, each with its figure and everyone's."""
    are: list[Text] = []
    have: list[Text] = []
    covered: set[str] = set()
    for claim in (*name.claims, *(claim for claim in name.spare if claim.level != "range")):
        if covered.isdisjoint(claim.columns) and len(are) + len(have) < _PORTRAIT_CLAIMS:
            covered.update(claim.columns)
            evidence = _evidence(claim, segment, sizes, columns[claim.columns[0]], meanings[claim.columns[0]])
            clause = msg("{trait} ({evidence})", trait=_standing_alone(claim.phrase), evidence=evidence)
            (have if claim.phrase.role == "having" else are).append(clause)
    if are and have:
        return msg("Most are {are:list}, and have {have:list}.", are=are, have=have)
    if are or have:
        return msg("Most are {are:list}.", are=are) if are else msg("Most have {have:list}.", have=have)
    if len(sizes) == 1:
        return msg("Everyone is in this one segment, so there is nothing to compare it with.")
    return msg("No one trait is shared by most of these customers and also sets them apart.")


def actions(names: Sequence[Name], differences: pd.DataFrame) -> list[Text]:
    """For each segment, the idea of its most telling trait that has one; one not yet given comes first."""
    given: list[Text] = []
    marked = differences[differences["is_marked"]]
    for segment, name in enumerate(names):
        claims = (*name.claims, *name.spare, *marked["claim"][marked["position"] == segment])
        fitting = [claim.phrase.idea for claim in claims if claim.phrase.idea]
        fresh = [idea for idea in fitting[:_IDEAS_WEIGHED] if idea not in given]
        urgent = [idea for idea in fitting if idea in ideas.URGENT]
        given.append([*urgent, *fresh, *fitting, ideas.GENERAL][0])
    return given


def _standing_alone(phrase: Phrase) -> Text:
    """A category's value is no true adjective: members are "DSL customers", but they are not "DSL"."""
    if phrase.role == "adjective" and isinstance(phrase.words, Message) and phrase.words.values:
        return msg("{quality} {who}", quality=phrase.words, who=msg("customers"))
    return phrase.words


def _evidence(
    claim: Claim, segment: int, sizes: NDArray[np.intp], column: ColumnProfile, meaning: Meaning
) -> Text:
    own, overall = column.typical[segment], column.typical[-1]
    is_degree = claim.level in ("high", "low") and len(claim.tests) == 1
    if not (is_degree and isinstance(own, float) and isinstance(overall, float)):
        share, base_rate = claim.counts[segment] / sizes[segment], claim.counts.sum() / sizes.sum()
        return msg("{share:percent}, against {base:percent} overall", share=share, base=base_rate)
    figures = {"own": rounded(own), "overall": rounded(overall)}
    if claim.phrase.role == "having":
        return msg("typically {own:number}, against {overall:number} overall", **figures)
    return msg(
        "{column} typically {own:number}, against {overall:number} overall", column=meaning.words, **figures
    )
