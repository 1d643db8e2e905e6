"""Choosing among numbered candidates. Each point lists the candidates that could serve it, best first.

Both kinds of problem have diminishing returns, and both can be relaxed by paying each point a `price`:
no choice is worth more than the prices plus its candidates' `scores`. `bounds` searches for the best prices.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from segmentr.core.arrays import Floats, Indices, Mask, sums_by
from segmentr.core.geo.pairs import Pairs
from segmentr.core.location.demand import weighted_sum
from segmentr.core.threads import kernel


class Offers(NamedTuple):
    """Point i is offered ``benefit[start[i]:start[i + 1]]``, descending, by the same span of `site`."""

    start: Indices
    site: NDArray[np.int32]
    benefit: Floats

    @classmethod
    def of(cls, pairs: Pairs, benefit: Floats, n_points: int) -> Self:
        """The pairs that have a benefit, by point."""
        from scipy.sparse import csc_array

        by_point = csc_array((benefit, pairs.point, pairs.start), (n_points, len(pairs.start) - 1)).tocsr()
        by_point.eliminate_zeros()
        offers = cls(by_point.indptr.astype(np.int64), by_point.indices.astype(np.int32), by_point.data)
        if not offers.are_equal():
            # Points with equally many offers are sorted as one block.
            lengths = np.diff(offers.start)
            for length in np.unique(lengths[lengths > 1]):
                first = offers.start[:-1][lengths == length, None]
                block = first + np.arange(length)
                order = first + np.argsort(-offers.benefit[block], axis=1)
                offers.site[block], offers.benefit[block] = offers.site[order], offers.benefit[order]
        return offers

    def are_equal(self) -> bool:
        """Whether all offers are worth the same, as in covering."""
        return bool((self.benefit == self.benefit[:1]).all())

    def where(self, kept: Mask) -> Offers:
        """Only the `kept` offers."""
        return Offers(np.append(0, np.cumsum(kept))[self.start], self.site[kept], self.benefit[kept])

    def for_points(self, kept: Mask) -> Offers:
        """Only the `kept` points."""
        lengths = np.diff(self.start)
        theirs = np.repeat(kept, lengths)
        return Offers(np.append(0, np.cumsum(lengths[kept])), self.site[theirs], self.benefit[theirs])


@dataclass(frozen=True)
class Problem(ABC):
    """Maximise `value`. If it is a saving, `cost` is what is paid with nothing chosen."""

    offers: Offers
    n_candidates: int
    weight: Floats
    variance: Floats
    cost: float | None

    def value(self, chosen: Indices) -> float:
        return weighted_sum(self.weight, self.received(chosen))

    def size(self, value: float) -> float:
        """The figure that a gap is a share of: the value, or the cost that remains."""
        return value if self.cost is None else self.cost - value

    def among(self, kept: Mask) -> Self:
        """This problem without the other candidates' offers. Candidates keep their numbers."""
        return replace(self, offers=self.offers.where(kept[self.offers.site]))

    def resampled(self, random: np.random.Generator) -> Self:
        """With weights of the mean and variance that drawing the customers again would give."""
        scale = self.variance / self.weight
        return replace(self, weight=random.gamma(self.weight / scale, scale))

    def slots(self, chosen: Indices) -> Indices:
        """Each candidate's position in `chosen`, or -1."""
        slots = np.full(self.n_candidates, -1)
        slots[chosen] = np.arange(len(chosen))
        return slots

    def floor(self, forced: Indices) -> Floats:
        """Prices below these cannot lower the bound on choices that have the `forced` sites."""
        return np.zeros(len(self.weight))

    @abstractmethod
    def received(self, chosen: Indices) -> Floats:
        """What each point gets from `chosen`, per unit of weight."""

    @abstractmethod
    def gains(self, chosen: Indices) -> Floats:
        """What each candidate would add to `chosen`."""

    @abstractmethod
    def swap_gains(self, chosen: Indices) -> Floats:
        """What would be gained by giving each chosen site's place (rows) to each candidate (columns)."""

    @abstractmethod
    def scores(self, price: Floats) -> Floats:
        """What each candidate is worth beyond the prices."""

    @abstractmethod
    def claims(self, price: Floats, chosen: Indices) -> Floats:
        """How many times the scores of `chosen` count each point. A price is right when that is once."""


@dataclass(frozen=True)
class BestOf(Problem):
    """Each point takes its best open offer: maximal covering and the p-median problem."""

    def merged(self) -> BestOf:
        """Without points that have no offer, and with points that are covered alike as one."""
        start, site, _ = self.offers
        kept, group = np.diff(start) > 0, np.arange(len(self.weight))
        if self.offers.are_equal():
            # Two different sets of random 64-bit keys all but never have the same sum.
            keys = np.random.default_rng(0).integers(2**64, size=self.n_candidates, dtype=np.uint64)
            sums = np.add.reduceat(keys[site], start[:-1][kept])
            _, first, alike = np.unique(sums, return_index=True, return_inverse=True)
            group[kept] = group[kept][first][alike]
            kept &= group == np.arange(len(group))
        weight, variance = (sums_by(group, each, len(group))[kept] for each in (self.weight, self.variance))
        return replace(self, offers=self.offers.for_points(kept), weight=weight, variance=variance)

    def floor(self, forced: Indices) -> Floats:
        return self.received(forced)

    def received(self, chosen: Indices) -> Floats:
        best = np.zeros(len(self.weight))
        _best_offers(self.offers, self.slots(chosen), best)
        return best

    def gains(self, chosen: Indices) -> Floats:
        return self.scores(self.received(chosen))

    def swap_gains(self, chosen: Indices) -> Floats:
        loss, regained = np.zeros(len(chosen)), np.zeros((len(chosen), self.n_candidates))
        _losses(self.offers, self.weight, self.slots(chosen), loss, regained)
        regained += self.gains(chosen)
        regained -= loss[:, None]
        return regained

    def scores(self, price: Floats) -> Floats:
        scores = np.zeros(self.n_candidates)
        _surpluses(self.offers, self.weight, price, scores)
        return scores

    def claims(self, price: Floats, chosen: Indices) -> Floats:
        claims = np.zeros(len(price))
        _count_above(self.offers, price, self.slots(chosen), claims)
        return claims


@dataclass(frozen=True)
class Huff(Problem):
    """Each point spreads its demand in proportion to pull.

    Weights are the demand that is still to be won, and a benefit is a pull as a multiple of all the pull
    that the point already feels. So open offers that sum to u win the share u / (1 + u) of the weight.
    """

    def received(self, chosen: Indices) -> Floats:
        pull = self._pull(chosen, np.full(len(self.weight), np.inf))
        return pull / (1 + pull)

    def gains(self, chosen: Indices) -> Floats:
        return self._changes(chosen, 0)[0]

    def swap_gains(self, chosen: Indices) -> Floats:
        changes = self._changes(chosen, len(chosen))
        loss = changes[1:][np.arange(len(chosen)), chosen] + changes[0, chosen]
        return changes[1:] + changes[0] - loss[:, None]

    def scores(self, price: Floats) -> Floats:
        scores = np.zeros(self.n_candidates)
        _tangent_scores(self.offers, self.weight, np.sqrt(price), scores)
        return scores

    def claims(self, price: Floats, chosen: Indices) -> Floats:
        share = np.sqrt(price).clip(1e-9, 1 - 1e-9)
        touching = share / (1 - share)
        return self._pull(chosen, touching) / touching

    def _pull(self, chosen: Indices, most: Floats) -> Floats:
        pull = np.zeros(len(self.weight))
        _open_pull(self.offers, self.slots(chosen), most, pull)
        return pull

    def _changes(self, chosen: Indices, n_swapped: int) -> Floats:
        changes = np.zeros((1 + n_swapped, self.n_candidates))
        pull = self._pull(chosen, np.full(len(self.weight), np.inf))
        _share_changes(self.offers, self.weight, self.slots(chosen), pull, changes)
        return changes


@kernel
def _best_offers(offers: Offers, slots: Indices, best: Floats) -> None:
    start, site, benefit = offers
    for point in range(len(best)):
        for i in range(start[point], start[point + 1]):
            if slots[site[i]] >= 0:
                best[point] = benefit[i]
                break


@kernel
def _surpluses(offers: Offers, weight: Floats, price: Floats, scores: Floats) -> None:
    start, site, benefit = offers
    for point in range(len(price)):
        mass, paid = weight[point], price[point]
        for i in range(start[point], start[point + 1]):
            if benefit[i] <= paid:
                break
            scores[site[i]] += mass * (benefit[i] - paid)


@kernel
def _count_above(offers: Offers, price: Floats, slots: Indices, claims: Floats) -> None:
    start, site, benefit = offers
    for point in range(len(price)):
        count = 0
        for i in range(start[point], start[point + 1]):
            if benefit[i] <= price[point]:
                break
            count += slots[site[i]] >= 0
        claims[point] = count


@kernel
def _losses(offers: Offers, weight: Floats, slots: Indices, loss: Floats, regained: Floats) -> None:
    """What closing each open site loses, and how much of that each candidate regains (Whitaker, 1983)."""
    start, site, benefit = offers
    for point in range(len(weight)):
        slot, best, second, stop = -1, 0.0, 0.0, start[point + 1]
        for i in range(start[point], start[point + 1]):
            if slots[site[i]] >= 0:
                if slot >= 0:
                    second, stop = benefit[i], i
                    break
                slot, best = slots[site[i]], benefit[i]
        if best > second:
            loss[slot] += weight[point] * (best - second)
            for i in range(start[point], stop):
                regained[slot, site[i]] += weight[point] * (min(benefit[i], best) - second)


@kernel
def _open_pull(offers: Offers, slots: Indices, most: Floats, pull: Floats) -> None:
    start, site, benefit = offers
    for point in range(len(pull)):
        for i in range(start[point], start[point + 1]):
            if slots[site[i]] >= 0:
                pull[point] += min(benefit[i], most[point])


@kernel
def _share_changes(offers: Offers, weight: Floats, slots: Indices, pull: Floats, changes: Floats) -> None:
    """Row 0: what each candidate adds. Row 1 + s, if present: how much more it adds with site s closed."""
    start, site, benefit = offers
    for point in range(len(pull)):
        mass, felt, first, stop = weight[point], 1 + pull[point], start[point], start[point + 1]
        for i in range(first, stop):
            changes[0, site[i]] += mass * benefit[i] / (felt * (felt + benefit[i]))
            if len(changes) > 1 and slots[site[i]] >= 0:
                row, rest = 1 + slots[site[i]], felt - benefit[i]
                for j in range(first, stop):
                    without, beside = rest * (rest + benefit[j]), felt * (felt + benefit[j])
                    changes[row, site[j]] += mass * benefit[j] * (beside - without) / (without * beside)


@kernel
def _tangent_scores(offers: Offers, weight: Floats, share: Floats, scores: Floats) -> None:
    """Replace u / (1 + u), up to where it equals `share`, by its tangent there, which starts at share².

    What rises above that start is concave and begins at zero, so summing it offer by offer never falls short.
    """
    start, site, benefit = offers
    for point in range(len(share)):
        mass, touch = weight[point], share[point]
        for i in range(start[point], start[point + 1]):
            alone = benefit[i] / (1 + benefit[i])
            scores[site[i]] += mass * (alone - touch**2 if alone > touch else benefit[i] * (1 - touch) ** 2)
