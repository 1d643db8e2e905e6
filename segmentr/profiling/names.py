"""A name for each segment: the few claims that, together, fit most of its members and few others."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, count
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.messages import Text, msg
from segmentr.profiling.distributions import Membership
from segmentr.profiling.naming.concepts import Phrase
from segmentr.profiling.naming.grammar import compose, fitted
from segmentr.profiling.report.document import SMALLEST_GROUP
from segmentr.profiling.traits import Claim

# Each claim, and the whole name with all its claims at once, must hold for more than this share.
_MOST_MEMBERS = 0.5
# A claim must also be this much commoner than among other customers, and by this many standard errors.
_LEAST_GAP = 0.15
_LEAST_Z = 2.5
# Names are sought among the claims that best set a segment apart from everyone, and from its nearest rival.
_AGAINST_ALL, _AGAINST_RIVAL = 8, 3
_MOST_CLAIMS = 3

# A name's merit is how well it picks out its segment, plus its claims' strengths by these weights, less
# prices: for each claim, for length, for a bare majority, and for fitting another segment too.
_CLAIM_WEIGHTS = (0.6, 0.45, 0.3)
_CLAIM_PRICE = 0.08
_COMFORTABLE_LETTERS, _MOST_LETTERS, _LETTER_PRICE = 36, 60, 0.008
_COMFORTABLE_SHARE = 0.65
_TOLERABLE_RIVAL = 0.4
# A claim that holds for this share of those whom another describes only pads a name: "older retirees".
_IMPLIED, _IMPLIED_PRICE = 0.9, 0.15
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


class _Offer(NamedTuple):
    merit: float
    segment: int
    claims: tuple[Claim, ...]
    phrases: list[Phrase]
    share: float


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
    candidates = _Candidates.of(claims, sizes, defining)
    wanted = [segment for segment in range(len(sizes)) if segment not in unnamed]
    shortlists = {at: candidates.shortlist(at) for at in wanted if sizes[at] >= SMALLEST_GROUP}
    holds = {claim: claim.holds(frame) for claim in set().union(*shortlists.values())}
    offers = [
        offer
        for segment, shortlist in shortlists.items()
        for offer in _offers(shortlist, _joint_counts(shortlist, holds, membership), sizes, segment)
    ]
    names: dict[int, Name] = {}
    used = {name.casefold() for name in taken}
    for offer in sorted(offers, key=lambda offer: -offer.merit):
        if offer.segment not in names and str(words := compose(offer.phrases)).casefold() not in used:
            used.add(str(words).casefold())
            spare = tuple(claim for claim in shortlists[offer.segment] if claim not in offer.claims)
            names[offer.segment] = Name(words, offer.claims, offer.share, spare)
    for is_small in (False, True):
        left = [at for at in wanted if at not in names and (sizes[at] < SMALLEST_GROUP) == is_small]
        free = (each for each in _plain_names(is_small, len(left) > 1) if str(each).casefold() not in used)
        names |= {segment: Name(words) for segment, words in zip(left, free, strict=False)}
    return [names.get(segment, Name("")) for segment in range(len(sizes))]


@dataclass(frozen=True)
class _Candidates:
    """Claims by segments: the `shares` that they hold for, and their `weights`, 0 where they are untrue."""

    claims: Sequence[Claim]
    sizes: NDArray[np.intp]
    shares: NDArray[np.float64]
    weights: NDArray[np.float64]

    @classmethod
    def of(cls, claims: Sequence[Claim], sizes: NDArray[np.intp], defining: Collection[str]) -> _Candidates:
        shares = np.reshape([claim.counts for claim in claims], (-1, len(sizes))) / sizes
        fits = np.reshape([claim.fits for claim in claims], shares.shape)
        weights = [
            claim.phrase.clarity
            * (1 if claim.columns[0] in defining else _DESCRIBED_WEIGHT)
            * (_FAMILY_WEIGHT if len(claim.tests) > 1 else 1)
            for claim in claims
        ]
        return cls(claims, sizes, shares, np.reshape(weights, (-1, 1)) * fits * (shares > _MOST_MEMBERS))

    def shortlist(self, segment: int) -> dict[Claim, float]:
        """The claims worth combining, each with its strength against all other customers, strongest first."""
        others = np.arange(len(self.sizes)) != segment
        strengths = self._strengths(segment, others)
        chosen = self._best(strengths, _AGAINST_ALL, [])
        if chosen:
            likeness = self.shares[chosen[:_MOST_CLAIMS]].prod(axis=0)
            is_rival = np.arange(len(others)) == np.where(others, likeness, -1).argmax()
            # What is rarer here than overall would mislead, however well it tells two segments apart.
            is_commoner = self.shares[:, segment] > self.shares @ self.sizes / self.sizes.sum()
            chosen += self._best(self._strengths(segment, is_rival) * is_commoner, _AGAINST_RIVAL, chosen)
        return {self.claims[at]: strengths[at] for at in sorted(chosen, key=lambda at: -strengths[at])}

    def _strengths(self, segment: int, against: NDArray[np.bool_]) -> NDArray[np.float64]:
        size, other_size = self.sizes[segment], self.sizes[against].sum()
        own, other = self.shares[:, segment], self.shares[:, against] @ self.sizes[against] / other_size
        pooled = np.clip((own * size + other * other_size) / (size + other_size), 0, 1)
        errors = np.sqrt(pooled * (1 - pooled) * (1 / size + 1 / other_size))
        is_clear = own - other >= np.maximum(_LEAST_GAP, _LEAST_Z * errors)
        return (own - other) * is_clear * self.weights[:, segment]

    def _best(self, strengths: NDArray[np.float64], most: int, already: list[int]) -> list[int]:
        """The strongest claims, but none in another's words, and none that is only a part of another."""
        kept = list(already)
        for at in np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths)]:
            claim = self.claims[at]
            if not any(_repeats(claim, self.claims[other]) for other in kept):
                kept.append(int(at))
            if len(kept) == len(already) + most:
                break
        return kept[len(already) :]


def _repeats(claim: Claim, other: Claim) -> bool:
    return set(claim.tests) < set(other.tests) or str(claim.phrase.words) == str(other.phrase.words)


def _joint_counts(
    shortlist: Collection[Claim], holds: Mapping[Claim, NDArray[np.bool_]], membership: Membership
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
    shortlist: Mapping[Claim, float], joint: NDArray[np.intp], sizes: NDArray[np.intp], segment: int
) -> Iterator[_Offer]:
    """Each true and grammatical name for `segment`."""
    bits = {claim: 1 << bit for bit, claim in enumerate(shortlist)}
    letters = {
        claim: len(
            f"with {claim.phrase.words} " if claim.phrase.role == "having" else f"{claim.phrase.words} "
        )
        for claim in bits
    }
    shares = joint / sizes[:, None]
    own, rival = shares[segment], np.delete(shares, segment, axis=0).max(axis=0)
    totals = joint.sum(axis=0)
    precision = joint[segment] / np.maximum(totals, 1)
    # Half for fitting no other segment as well, half for the balance of reach and precision.
    picks_out = (own - rival) / 2 + own * precision / np.maximum(own + precision, 1e-9)
    doubts = np.maximum(_COMFORTABLE_SHARE - own, 0) + np.maximum(rival - _TOLERABLE_RIVAL, 0)
    for n_claims in range(1, _MOST_CLAIMS + 1):
        for chosen in combinations(shortlist, n_claims):
            key = sum(bits[claim] for claim in chosen)
            columns = [column for claim in chosen for column in claim.columns]
            if own[key] <= _MOST_MEMBERS or len(set(columns)) < len(columns):
                continue
            phrases = fitted(claim.phrase for claim in chosen) or []
            has_noun = any(phrase.role == "noun" for phrase in phrases)
            length = sum(letters[claim] for claim in chosen) + (0 if has_noun else len("customers"))
            if not phrases or (length > _MOST_LETTERS and n_claims > 1):
                continue
            strength = np.dot(_CLAIM_WEIGHTS[:n_claims], [shortlist[claim] for claim in chosen])
            clarity = min(1.0, *(claim.phrase.clarity for claim in chosen))
            price = _CLAIM_PRICE * n_claims + _LETTER_PRICE * max(0, length - _COMFORTABLE_LETTERS)
            pairs = combinations((bits[claim] for claim in chosen), 2)
            if any(totals[one + other] > _IMPLIED * min(totals[one], totals[other]) for one, other in pairs):
                price += _IMPLIED_PRICE
            merit = picks_out[key] * (1 + 3 * clarity) / 4 + strength - price - doubts[key]
            yield _Offer(merit, segment, chosen, phrases, float(own[key]))


def _plain_names(is_small: bool, numbered: bool) -> Iterator[Text]:
    """Names that claim nothing, for a segment too small to describe or with no trait that most share."""
    if not numbered:
        yield msg("Small group") if is_small else msg("Mixed group")
    for n in count(1 if numbered else 2):
        yield msg("Small group {n:count}", n=n) if is_small else msg("Mixed group {n:count}", n=n)
