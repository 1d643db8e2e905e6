"""What the comparison shows, in sentences that claim no more than its figures."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from segmentr.core.validation import NOISE
from segmentr.messages import Text, msg, plural
from segmentr.profiling import findings
from segmentr.profiling.report.document import Point
from segmentr.recipes.compare.tables import voters

if TYPE_CHECKING:
    from segmentr.recipes.compare.result import CompareResult

# Mean adjusted Rand indices. Steinley (2004) calls recovery good from 0.8; below 0.4 most pairs of
# customers that one method joins, another parts.
_AGREE, _PARTLY_AGREE = 0.8, 0.4
# Kaufman and Rousseeuw's reading of the silhouette: reasonable structure above 0.5, none below 0.25.
_SEPARATE, _OVERLAPPING = 0.5, 0.25
_STABLE = 0.75


@dataclass(frozen=True, eq=False)
class Reading:
    """`voting` names the methods that divided the table, best first; `agreement` is their pairs' mean."""

    result: CompareResult
    voting: list[str]
    agreement: float
    n_groups: int
    covered: float

    @classmethod
    def of(cls, result: CompareResult) -> Reading:
        divided = {run.method.name for run in voters(list(result.runs.values()))}
        voting = [name for name in result.scores.index if name in divided]
        agreement = float(result.scores.loc[voting, "agreement"].mean())
        return cls(result, voting, agreement, len(result.overlaps), float(np.mean(result.groups != NOISE)))

    def headline(self) -> Text:
        if len(self.voting) < 2:
            return msg("Too few of the methods found groups for them to be compared")
        if not self.n_groups:
            return msg("The methods find no group in common")
        figures = {"n": self.n_groups, "share": self.covered}
        if self.agreement >= _AGREE:
            return plural(
                "The methods agree on one group, which holds {share:percent} of customers",
                "The methods agree on {n:count} groups, which hold {share:percent} of customers",
                **figures,
            )
        if self.agreement >= _PARTLY_AGREE:
            return plural(
                "The methods partly agree: one shared group holds {share:percent} of customers",
                "The methods partly agree: {n:count} shared groups hold {share:percent} of customers",
                **figures,
            )
        return msg(
            "The methods mostly disagree, but keep {share:percent} of customers in shared groups", **figures
        )

    def coverage(self) -> Text:
        return plural(
            "One group stays together from method to method",
            "{n:count} groups stay together from method to method",
            n=self.n_groups,
        )

    def closest_pair(self) -> Text:
        names = self.voting if len(self.voting) > 1 else list(self.result.runs)
        pairs = self.result.agreement.loc[names, names].to_numpy()
        firsts, seconds = np.triu_indices(len(names), 1)
        indices = pairs[firsts, seconds]
        if len(names) == len(self.result.runs) and indices.min() >= _AGREE:
            return msg("Every pair of methods agrees closely")
        at = indices.argmax()
        return msg(
            "{first} and {second} are the closest pair, at {index:decimal}",
            first=self._words(names[firsts[at]]),
            second=self._words(names[seconds[at]]),
            index=indices[at],
        )

    def separation(self) -> Text:
        if not self.voting or pd.isna(silhouette := self._best["silhouette"]):
            return msg("There are no groups to score")
        if silhouette > _SEPARATE:
            return msg("The best method's groups are clearly apart")
        if silhouette > _OVERLAPPING:
            return msg("The best method's groups are distinct, but touch at their edges")
        return msg("The best method's groups are not compact or far apart")

    def findings(self) -> list[Point]:
        points = []
        if self.n_groups:
            largest = findings.shown(self.result.profile).iloc[0]
            headline = (
                msg("The largest shared group is “{name:segment}”", name=largest["segment"])
                if self.n_groups > 1
                else msg("The shared group is “{name:segment}”", name=largest["segment"])
            )
            detail = msg(
                "No method splits these {n:count} customers, {share:percent} of all.",
                n=largest["customers"],
                share=largest["share"],
            )
            points.append(Point(headline, detail))
        if self.voting:
            detail = msg(
                "Their separation is {silhouette:decimal}, where above 0.50 is clear, and their stability "
                "{stability:decimal}, where 0.75 is enough.",
                silhouette=self._best["silhouette"],
                stability=self._best["stability"],
            )
            points.append(Point(self.separation(), detail))
        if silent := [self._words(name) for name in self.result.runs if name not in self.voting]:
            headline = msg("{methods:list} found no division of the customers", methods=silent)
            points.append(
                Point(headline, msg("Nearly everyone was put in one group, or most were called noise."))
            )
        elif "adjusted_rand" in self.result.scores:
            detail = msg(
                "It scores {index:decimal}, where 1 is a perfect match and 0 is chance.",
                index=self._best["adjusted_rand"],
            )
            headline = msg("{method} comes closest to the known groups", method=self._words(self.voting[0]))
            points.append(Point(headline, detail))
        elif self.result.k_choice:
            headline = msg("{k:count} groups fit the evidence best", k=self.result.k_choice.k)
            points.append(Point(headline, self.result.k_choice.reason))
        return points

    def actions(self) -> list[Point]:
        points = []
        if self.n_groups:
            detail = msg("Who is in them does not depend on which of these methods is used.")
            headline = plural(
                "Plan around the shared group", "Plan around the {n:count} shared groups", n=self.n_groups
            )
            points.append(Point(headline, detail))
        if self.voting:
            detail = msg("It does best on separation, stability and agreement taken together.")
            if "adjusted_rand" in self.result.scores:
                detail = msg("It matches the known groups best.")
            headline = msg("To place every customer, use {method}", method=self._words(self.voting[0]))
            points.append(Point(headline, detail))
        if not (self.agreement >= _PARTLY_AGREE and self.n_groups):
            detail = msg("Fewer columns, chosen for one decision, often give groups on which methods agree.")
            points.append(Point(msg("Try again with fewer columns"), detail))
        elif not (self._best["silhouette"] > _OVERLAPPING and self._best["stability"] >= _STABLE):
            detail = msg("Methods can cut a continuous spread of customers in the same places.")
            points.append(Point(msg("Treat them as useful slices, not natural types"), detail))
        elif self.covered < 1:
            detail = msg("The methods differ on where they belong, so a message made for one group may miss.")
            headline = msg("Keep a general offer for the other {share:percent}", share=1 - self.covered)
            points.append(Point(headline, detail))
        return points

    @property
    def _best(self) -> pd.Series:
        return self.result.scores.loc[self.voting[0]]

    def _words(self, name: str) -> Text:
        return self.result.runs[name].method.words
