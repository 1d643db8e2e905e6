"""How each segment differs on each column, and what can truly be said of its members."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.messages import Text, msg
from segmentr.preparation.features import NO, YES
from segmentr.profiling.distributions import Distribution, Membership, as_numbers, quantile
from segmentr.profiling.naming import people
from segmentr.profiling.naming.concepts import Concept, Level, Phrase
from segmentr.profiling.naming.meanings import Meaning
from segmentr.profiling.report.document import SMALLEST_GROUP

# A category with thousands of values is profiled on its commonest, and on any that marks a segment.
_COMMONEST_LEVELS = 12
_MARKING_SHARE = 0.2
# Zero is a state of its own ("no kids") once this share of customers are at it, and none are below.
_ZERO_SHARE = 0.1
# An index is a ratio of means, which says nothing of a column that is often negative.
_MOST_NEGATIVE_SHARE = 0.2
# "High" and "low" need the segment's median this far from the overall one, in quantiles; "middle", nearer.
_OFF_CENTRE = 0.15


@dataclass(frozen=True, eq=False)
class Claim:
    """Something that is true or false of each customer, and how many in each segment it is true of.

    It holds where at least `needed` of its `tests` (column, lowest, highest) do. `fits` marks the
    segments that `phrase` would describe fairly; `trait` states the test itself.
    """

    tests: tuple[tuple[str, float, float], ...]
    level: Level
    phrase: Phrase
    trait: Text
    counts: NDArray[np.intp]
    fits: NDArray[np.bool_]
    needed: int = 1

    @property
    def columns(self) -> list[str]:
        return [column for column, _, _ in self.tests]

    def holds(self, frame: pd.DataFrame) -> NDArray[np.bool_]:
        return _passed(self.tests, frame) >= self.needed


@dataclass(frozen=True, eq=False)
class Measure:
    """One row of the index table: a number's mean, or the share in one `category`.

    `claims` has, for each segment, the claim that best puts its difference into words.
    `is_mirror` marks a "no" whose column also has a "yes".
    """

    category: Text | None
    label: Text
    means: NDArray[np.float64]
    overall: float
    effects: NDArray[np.float64]
    claims: list[Claim]
    is_indexed: bool = True
    is_mirror: bool = False


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    """`typical` is each segment's median or commonest value, followed by everyone's."""

    measures: list[Measure]
    claims: list[Claim]
    known: NDArray[np.intp]
    typical: list[float] | list[Text | None]


def profile_column(
    name: str, cells: pd.Series, meaning: Meaning, membership: Membership
) -> ColumnProfile | None:
    """The profile of one column, or None if too few customers have a value in it."""
    distribution = Distribution.of(cells, membership)
    if len(distribution.everyone) < SMALLEST_GROUP:
        return None
    column = _Column(name, meaning, distribution, membership)
    if pd.api.types.is_bool_dtype(cells):
        return column.categories([msg("No"), msg("Yes")], is_flag=True)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return column.categories(
            [str(each) for each in cells.cat.categories], is_ordered=bool(cells.cat.ordered)
        )
    return column.numbers()


def family_claims(
    claims: Iterable[Claim], meanings: Mapping[str, Meaning], frame: pd.DataFrame, membership: Membership
) -> Iterator[Claim]:
    """Claims about related columns together: high on most kinds of spend, or no children of any age."""
    families: dict[Concept, list[str]] = defaultdict(list)
    for column, meaning in meanings.items():
        if meaning.concept.family:
            families[meaning.concept.family].append(column)
    by_level = {(claim.columns[0], claim.level): claim for claim in claims}
    for family, columns in families.items():
        most = len(columns) // 2 + 1
        rules: list[tuple[Level, Level, int]] = [("some", "some", 1), ("none", "none", len(columns))]
        if family.worth:
            rules = [("high", "some", most), ("low", "none", most), ("middle", "middle", most)]
        for level, otherwise, needed in rules:
            found = (by_level.get((each, level)) or by_level.get((each, otherwise)) for each in columns)
            parts = [claim for claim in found if claim]
            tests = tuple(claim.tests[0] for claim in parts)
            if len(tests) == len(columns) > 1 and (phrase := getattr(family, level)):
                holds = _passed(tests, frame) >= needed
                counts = np.bincount(membership.codes[holds], minlength=len(membership.sizes))
                fits = np.sum([claim.fits for claim in parts], axis=0) >= needed
                yield Claim(tests, level, phrase, phrase.words, counts, fits, needed)


def rounded(value: float, digits: int = 3) -> float:
    """`value` to a few significant digits: easier to read, and no longer any one customer's figure."""
    return float(f"{value:.{digits}g}")


def _passed(tests: Iterable[tuple[str, float, float]], frame: pd.DataFrame) -> NDArray[np.int16]:
    passed = np.zeros(len(frame), np.int16)
    for column, low, high in tests:
        values = as_numbers(frame[column])
        passed += (values >= low) & (values <= high)
    return passed


@dataclass(frozen=True)
class _Column:
    name: str
    meaning: Meaning
    distribution: Distribution
    membership: Membership

    def numbers(self) -> ColumnProfile:
        everyone, sizes = self.distribution.everyone, self.membership.sizes
        claims = list(self._levels())
        effects = self.distribution.rank_effects()
        best = []
        for segment, effect in enumerate(effects):
            sides = ("high", "some") if effect > 0 else ("low", "none")
            fair = [
                each
                for each in claims
                if each.level in sides or (each.level == "middle" and each.fits[segment])
            ]
            gaps = [each.counts[segment] / sizes[segment] - each.counts.sum() / sizes.sum() for each in fair]
            best.append(fair[int(np.argmax(gaps))])
        mean = float(everyone.mean())
        is_indexed = mean > 0 and quantile(everyone, _MOST_NEGATIVE_SHARE) >= 0
        measure = Measure(
            None, self.meaning.label, self.distribution.means(), mean, effects, best, is_indexed
        )
        medians = np.where(self.distribution.known < SMALLEST_GROUP, np.nan, self.distribution.quantiles(0.5))
        typical = [*medians.tolist(), quantile(everyone, 0.5)]
        claims += [*self._life_stages(), *self._ranges()]
        return ColumnProfile([measure], claims, self.distribution.known, typical)

    def categories(
        self, values: list[Text], *, is_flag: bool = False, is_ordered: bool = False
    ) -> ColumnProfile:
        sizes, codes = self.membership.sizes, np.arange(len(values))
        counts = self.distribution.count(codes, codes)
        totals = counts.sum(axis=1)
        is_common = np.isin(codes, np.argsort(-totals, kind="stable")[:_COMMONEST_LEVELS])
        is_shown = (is_common | (counts >= _MARKING_SHARE * sizes).any(axis=1)) & (totals >= SMALLEST_GROUP)
        answers = [str(value).lower() for value in values]
        has_yes = any(answers[code] in YES for code in np.flatnonzero(is_shown))
        measures = []
        for code in np.flatnonzero(is_shown).tolist():
            label = msg("{column}: {value}", column=self.meaning.label, value=values[code])
            if is_flag:
                claim = self._claim(
                    "some" if code else "none", code, code, self.meaning.answering(bool(code)), label
                )
            else:
                claim = self._claim("is", code, code, self.meaning.being(str(values[code])), label)
            shares, effects = counts[code] / sizes, self.membership.effects(counts[code])
            overall = totals[code] / sizes.sum()
            is_mirror = has_yes and answers[code] in NO
            measures.append(
                Measure(
                    values[code], label, shares, overall, effects, [claim] * len(sizes), is_mirror=is_mirror
                )
            )
        claims = [measure.claims[0] for measure in measures]
        if is_ordered:
            claims += [claim for claim in self._levels() if claim.level in ("high", "low")]
        typical = [
            values[held.argmax()] if held.max() >= SMALLEST_GROUP else None for held in (*counts.T, totals)
        ]
        return ColumnProfile(measures, claims, self.distribution.known, typical)

    def _levels(self) -> Iterator[Claim]:
        """Above, below and around the overall median; and with or without, where zero is common."""
        everyone, label = self.distribution.everyone, self.meaning.label
        median, medians = quantile(everyone, 0.5), self.distribution.quantiles(0.5)
        lower, upper = quantile(everyone, 0.5 - _OFF_CENTRE), quantile(everyone, 0.5 + _OFF_CENTRE)

        def claim(
            level: Level, low: float, high: float, trait: Text, fits: NDArray[np.bool_] | None
        ) -> Claim:
            phrase = self.meaning.at(level, is_whole=self._is_whole)
            if level == "middle" and self.meaning.concept is people.AGE:
                phrase = self.meaning.between(low, high)
            return self._claim(level, low, high, phrase, trait, fits)

        if everyone[0] == 0 and quantile(everyone, _ZERO_SHARE) == 0:
            yield claim("none", 0, 0, msg("{column}: none", column=label), None)
            some = (
                msg("{column}: 1 or more", column=label)
                if self._is_whole
                else msg("{column} above zero", column=label)
            )
            yield claim("some", np.nextafter(0, 1), np.inf, some, None)
            if median == 0:
                return
        # Where half the customers share the lowest or highest value, that value is the whole side.
        shown = rounded(median) if abs(rounded(median) - median) < (upper - lower) / 20 else median
        above, below = np.nextafter(median, np.inf), np.nextafter(median, -np.inf)
        high, low = (
            msg("{column} above {value:number}", column=label, value=shown),
            msg("{column} below {value:number}", column=label, value=shown),
        )
        exactly = msg("{column}: {value:number}", column=label, value=median)
        if median == everyone[-1]:
            above, high = median, exactly
        if median == everyone[0]:
            below, low = median, exactly
        yield claim("high", above, np.inf, high, medians >= upper)
        yield claim("low", -np.inf, below, low, medians <= lower)
        first, third = rounded(quantile(everyone, 0.25)), rounded(quantile(everyone, 0.75))
        if first < median < third:
            trait = msg("{column} from {low:number} to {high:number}", column=label, low=first, high=third)
            yield claim("middle", first, third, trait, (medians >= lower) & (medians <= upper))

    def _life_stages(self) -> Iterator[Claim]:
        # An "age" with another median is in other units, or not a person's.
        if self.meaning.concept is people.AGE and 16 <= quantile(self.distribution.everyone, 0.5) <= 90:
            for youngest, oldest, phrase in people.LIFE_STAGES:
                yield self._claim("is", youngest, np.nextafter(oldest + 1, 0), phrase, phrase.words)

    def _ranges(self) -> Iterator[Claim]:
        """For each segment, the span of its middle four fifths."""
        lows = [rounded(low, 2) for low in self.distribution.quantiles(0.1)]
        highs = [rounded(high, 2) for high in self.distribution.quantiles(0.9)]
        counts, segments = self.distribution.count(lows, highs), np.arange(len(lows))
        for segment in np.flatnonzero(self.distribution.known >= SMALLEST_GROUP):
            low, high = lows[segment], highs[segment]
            phrase = self.meaning.between(low, high)
            yield Claim(
                ((self.name, low, high),), "range", phrase, phrase.words, counts[segment], segments == segment
            )

    def _claim(
        self,
        level: Level,
        low: float,
        high: float,
        phrase: Phrase,
        trait: Text,
        fits: NDArray[np.bool_] | None = None,
    ) -> Claim:
        counts = self.distribution.count(low, high)
        return Claim(
            ((self.name, low, high),), level, phrase, trait, counts, counts > 0 if fits is None else fits
        )

    @cached_property
    def _is_whole(self) -> bool:
        return bool((self.distribution.everyone == self.distribution.everyone.round()).all())
