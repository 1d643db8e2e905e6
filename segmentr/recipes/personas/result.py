"""What `personas` returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from segmentr.core.choosing import KChoice
from segmentr.core.validation import Labels
from segmentr.core.views import View
from segmentr.io.receipt import Receipt
from segmentr.messages import Text
from segmentr.profiling.report.document import Document
from segmentr.profiling.segments import Profile
from segmentr.recipes.personas.earlier import saved_segments
from segmentr.recipes.personas.grouping import KSearch
from segmentr.recipes.personas.rules import Rules
from segmentr.recipes.personas.verdict import Evidence, Verdict, grade
from segmentr.recipes.result import Result
from segmentr.scoring.personas import PersonaModel


@dataclass(frozen=True, eq=False, repr=False)
class Personas(Result):
    """Named segments of a customer table, and the evidence for them.

    Attributes
    ----------
    customers : DataFrame
        Every input row in input order, with its `segment` and its `margin`: 0 if it could as well be in
        another segment, 1 if it clearly belongs.
    verdict : {"strong", "moderate", "weak", "none"}
        How far the segments are natural groups. With "none" they are convenient slices.
    evidence : Evidence
        The figures behind the verdict.
    model : PersonaModel
        Places new customers, in Python or in SQL.
    algorithm : Message
        What formed the segments.
    k_search : KSearch or KChoice or None
        How their number was chosen, unless it was given.
    plain_rules : Rules or None
        What `rules` shows, with the held-out accuracy of all the rules together.
    view : View or None
        A sample of the customers in two dimensions.
    labels, stability : ndarray
        Each row's place in ``model.segments`` (-1 is noise), and the stability of each of those.
    """

    customers: pd.DataFrame
    verdict: Verdict
    evidence: Evidence
    model: PersonaModel
    algorithm: Text
    k_search: KSearch | KChoice | None
    plain_rules: Rules | None
    view: View | None
    labels: Labels
    stability: np.ndarray
    profile: Profile
    receipt: Receipt
    paths: tuple[Path, ...]

    @cached_property
    def segments(self) -> pd.DataFrame:
        """One row per segment, the first to serve first: size, value, stability, portrait and action."""
        order = [each.label for each in self.profile.members]
        stability = pd.Series(self.stability).reindex(order)
        return self.profile.segments.assign(
            stability=stability.to_numpy(),
            grade=stability.map(grade, na_action="ignore").to_numpy(),
            margin=self.customers["margin"].groupby(self.labels).mean().reindex(order).to_numpy(),
        )

    @property
    def traits(self) -> pd.DataFrame:
        """Each segment's traits, ranked by effect size, each beside its base rate."""
        return self.profile.traits

    @property
    def typical(self) -> pd.DataFrame:
        """Each segment's typical member: the median or commonest value of every column."""
        return self.profile.typical

    @cached_property
    def rules(self) -> pd.DataFrame:
        """A few plain rules per segment, with their precision and coverage on held-out customers."""
        rows = [
            (each.name, str(rule.words()), rule.precision, rule.coverage)
            for each in self.profile.members
            for rule in (self.plain_rules.rules if self.plain_rules else ())
            if rule.label == each.label
        ]
        return pd.DataFrame(rows, columns=["segment", "rule", "precision", "coverage"])

    def rename(self, names: Mapping[str, str]) -> Personas:
        """A copy with some segments renamed, in every table, the report and the model.

        Parameters
        ----------
        names : mapping
            ``{old name: new name}``.
        """
        profile = self.profile.rename(names)
        segments = saved_segments(profile, [each.customers for each in self.model.segments])
        return replace(
            self,
            profile=profile,
            customers=self.customers.assign(segment=names_of(profile, self.labels).array),
            model=replace(self.model, segments=segments),
        )

    def document(self) -> Document:
        from segmentr.recipes.personas.pages import document

        return document(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        # A caller's named index is among the columns already.
        customers = self.customers.reset_index(drop=True)
        return {
            "customers": customers,
            **self.profile.tables(),
            "segments": self.segments,
            "rules": self.rules,
        }


def names_of(profile: Profile, labels: Labels) -> pd.Index:
    """Each label's name, as plain text."""
    names = profile.name_each(labels)
    return names.categories.take(names.codes)
