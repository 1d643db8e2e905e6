"""A name for each segment: the few claims that, together, fit most of its members and few others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.messages import Text, msg
from segmentr.profiling.distributions import Membership
from segmentr.profiling.naming.concepts import Phrase, Role
from segmentr.profiling.report.document import SMALLEST_GROUP
from segmentr.profiling.traits import Claim

# A claim may name a segment if it holds for most members, this much more often than for the other
# customers, and by this many standard errors.
_LEAST_GAP = 0.15
_LEAST_Z = 2.5
# The whole name, all its claims at once, must hold for more than this share.
_MOST_MEMBERS = 0.5

_SHORTLIST = 10
_MOST_CLAIMS = 3
_MOST_OF_ROLE: dict[Role, int] = {"adjective": 2, "noun": 1, "placed": 1, "having": 2}

# A name's merit is how well it picks out its segment, plus its claims' strengths by these weights,
# less a price for each claim, for each letter past a comfortable length and for a bare majority.
_CLAIM_WEIGHTS = (0.6, 0.45, 0.3)
_CLAIM_PRICE = 0.08
_COMFORTABLE_LETTERS = 36
_LETTER_PRICE = 0.008
_COMFORTABLE_SHARE = 0.65
_MOST_LETTERS = 60
# Columns that were only profiled did not make the segments, so they name them only when far clearer.
_DESCRIBED_WEIGHT = 0.6
# One claim about several related columns says more than a claim about one of them.
_FAMILY_WEIGHT = 1.1


@dataclass(frozen=True)
class Name:
    """`claims` made the name, and all hold for `share` of members. `spare` are true of most too."""

    words: Text
    claims: tuple[Claim, ...] = ()
    share: float = np.nan
    spare: tuple[Claim, ...] = ()


def name_segments(
    claims: Sequence[Claim],
    frame: pd.DataFrame,
    membership: Membership,
    defining: Collection[str],
    *,
    unnamed: Collection[int] = (),
    taken: Collection[str] = (),
) -> list[Name]:
    """A distinct name for each segment, none of them in `taken`. Those in `unnamed` get an empty one."""
    sizes = membership.sizes
    if len(sizes) == 1:
        return [Name(msg("All customers"), share=1.0)]
    strengths = _strengths(claims, sizes, defining)
    shortlists = {
        segment: _shortlist(claims, strengths[:, segment]) if sizes[segment] >= SMALLEST_GROUP else {}
        for segment in range(len(sizes))
        if segment not in unnamed
    }
    holds = {claim: claim.holds(frame) for claim in set().union(*shortlists.values())}
    offers = [
        (merit, segment, chosen, share)
        for segment, shortlist in shortlists.items()
        for merit, chosen, share in _offers(
            shortlist, _joint_counts(shortlist, holds, membership), sizes, segment
        )
    ]
    names: dict[int, Name] = {}
    used = {name.casefold() for name in taken}
    for _, segment, chosen, share in sorted(offers, key=lambda offer: -offer[0]):
        if segment in names:
            continue
        words = compose([claim.phrase for claim in chosen])
        if str(words).casefold() not in used:
            used.add(str(words).casefold())
            spare = tuple(claim for claim in shortlists[segment] if claim not in chosen)
            names[segment] = Name(words, chosen, share, spare)
    for is_small in (False, True):
        left = [at for at in shortlists if at not in names and (sizes[at] < SMALLEST_GROUP) == is_small]
        free = (each for each in _plain_names(is_small, len(left) > 1) if str(each).casefold() not in used)
        names |= {segment: Name(words) for segment, words in zip(left, free, strict=False)}
    return [names.get(segment, Name("")) for segment in range(len(sizes))]


def compose(phrases: Sequence[Phrase]) -> Text:
    """Phrases as one name. Each step is a template, so that a language can order them its own way."""

    def of(role: Role) -> list[Text]:
        return [each.words for each in phrases if each.role == role]

    who = next(iter(of("noun")), msg("customers"))
    adjectives = sorted((each for each in phrases if each.role == "adjective"), key=lambda each: each.order)
    if len(adjectives) == 2 and adjectives[1].order <= 1:
        who = msg("{first}, {second} {who}", first=adjectives[0].words, second=adjectives[1].words, who=who)
    else:
        for quality in reversed(adjectives):
            who = msg("{quality} {who}", quality=quality.words, who=who)
    for where in of("placed"):
        who = msg("{who} {where}", who=who, where=where)
    match sorted(of("having"), key=lambda words: str(words).startswith("no ")):
        case [thing] if of("placed"):
            who = msg("{who}, with {thing}", who=who, thing=thing)
        case [thing]:
            who = msg("{who} with {thing}", who=who, thing=thing)
        case [thing, other]:
            who = msg("{who} with {thing} and {other}", who=who, thing=thing, other=other)
    # A brand such as iOS keeps its own capitals.
    return msg("{name:capital}", name=who) if str(who).split()[0].islower() else who


def _strengths(
    claims: Sequence[Claim], sizes: NDArray[np.intp], defining: Collection[str]
) -> NDArray[np.float64]:
    """How well each claim would name each segment; 0 where it may not."""
    counts = np.array([claim.counts for claim in claims]).reshape(-1, len(sizes))
    totals, others = counts.sum(axis=1, keepdims=True), sizes.sum() - sizes
    shares, base_rates = counts / sizes, totals / sizes.sum()
    gaps = shares - (totals - counts) / others
    errors = np.sqrt(base_rates * (1 - base_rates) * (1 / sizes + 1 / others))
    fits = np.array([claim.fits for claim in claims], dtype=bool).reshape(counts.shape)
    is_fair = fits & (shares > _MOST_MEMBERS) & (gaps >= np.maximum(_LEAST_GAP, _LEAST_Z * errors))
    weights = [
        claim.phrase.clarity
        * (1 if claim.columns[0] in defining else _DESCRIBED_WEIGHT)
        * (_FAMILY_WEIGHT if len(claim.tests) > 1 else 1)
        for claim in claims
    ]
    return np.where(is_fair, gaps * np.reshape(weights, (-1, 1)), 0.0)


def _shortlist(claims: Sequence[Claim], strengths: NDArray[np.float64]) -> dict[Claim, float]:
    """The strongest claims, without those that repeat a stronger one's words or its customers."""
    shortlist: dict[Claim, float] = {}
    for at in np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths)]:
        claim = claims[at]
        if not any(str(claim.phrase.words) == str(kept.phrase.words) for kept in shortlist):
            shortlist[claim] = strengths[at]
        if len(shortlist) == _SHORTLIST:
            break
    return shortlist


def _joint_counts(
    shortlist: Collection[Claim], holds: dict[Claim, NDArray[np.bool_]], membership: Membership
) -> NDArray[np.intp]:
    """For each segment and each set of claims (as bits), the members of whom all of them hold."""
    patterns = np.zeros(len(membership.codes), np.uint16)
    for bit, claim in enumerate(shortlist):
        patterns |= holds[claim] * np.uint16(1 << bit)
    n_segments, n_sets = len(membership.sizes), 1 << len(shortlist)
    counts = np.bincount(membership.codes * n_sets + patterns, minlength=n_segments * n_sets)
    for bit in range(len(shortlist)):
        halves = counts.reshape(-1, 2, 1 << bit)
        halves[:, 0] += halves[:, 1]
    return counts.reshape(n_segments, n_sets)


def _offers(
    shortlist: dict[Claim, float], joint: NDArray[np.intp], sizes: NDArray[np.intp], segment: int
) -> Iterator[tuple[float, tuple[Claim, ...], float]]:
    """Each true and grammatical name for `segment`: its merit, its claims and the share that it fits."""
    bits = {claim: 1 << bit for bit, claim in enumerate(shortlist)}
    letters = {
        claim: len(str(claim.phrase.words)) + 1 + 4 * (claim.phrase.role == "having") for claim in bits
    }
    shares = joint / sizes[:, None]
    own, rival = shares[segment], np.delete(shares, segment, axis=0).max(axis=0)
    precision = joint[segment] / np.maximum(joint.sum(axis=0), 1)
    # Half for fitting no other segment as well, half for the balance of reach and precision.
    picks_out = (own - rival) / 2 + own * precision / np.maximum(own + precision, 1e-9)
    for n_claims in range(1, _MOST_CLAIMS + 1):
        for chosen in combinations(shortlist, n_claims):
            key = sum(bits[claim] for claim in chosen)
            if own[key] <= _MOST_MEMBERS or not _go_together(chosen):
                continue
            has_noun = any(claim.phrase.role == "noun" for claim in chosen)
            length = sum(letters[claim] for claim in chosen) + (0 if has_noun else len("customers"))
            if length > _MOST_LETTERS and n_claims > 1:
                continue
            strength = sum(
                weight * shortlist[claim] for weight, claim in zip(_CLAIM_WEIGHTS, chosen, strict=False)
            )
            clarity = min(1.0, *(claim.phrase.clarity for claim in chosen))
            price = _CLAIM_PRICE * n_claims + _LETTER_PRICE * max(0, length - _COMFORTABLE_LETTERS)
            price += max(0.0, _COMFORTABLE_SHARE - own[key])
            yield picks_out[key] * (1 + 3 * clarity) / 4 + strength - price, chosen, float(own[key])


def _go_together(claims: Sequence[Claim]) -> bool:
    """Whether the claims are about different columns, and fit into one name."""
    columns = [column for claim in claims for column in claim.columns]
    roles = Counter(claim.phrase.role for claim in claims)
    return len(set(columns)) == len(columns) and all(roles[role] <= _MOST_OF_ROLE[role] for role in roles)


def _plain_names(is_small: bool, numbered: bool) -> Iterator[Text]:
    """Names that claim nothing, for a segment too small to describe or with no trait that most share."""
    if not numbered:
        yield msg("Small group") if is_small else msg("Mixed group")
    for n in count(1 if numbered else 2):
        yield msg("Small group {n:count}", n=n) if is_small else msg("Mixed group {n:count}", n=n)
