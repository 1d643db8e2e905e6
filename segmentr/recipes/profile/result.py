"""What the profile recipe returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from segmentr.io.receipt import Receipt
from segmentr.profiling.report.document import Document
from segmentr.profiling.segments import Profile
from segmentr.recipes.profile import pages
from segmentr.recipes.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class ProfileResult(Result):
    """Segments that were made elsewhere, described and named.

    Attributes
    ----------
    customers : DataFrame
        Each row's id (if one was used), its ``label`` as given and its ``segment``, in the table's order.
    unmatched : Index
        The labelled ids that are not in the table.
    receipt : Receipt
        The rows used, and those set aside for want of a label.
    """

    profile: Profile
    customers: pd.DataFrame
    unmatched: pd.Index
    receipt: Receipt
    paths: tuple[Path, ...]

    @property
    def segments(self) -> pd.DataFrame:
        """One row for each segment: its size and value, description, portrait, action and label."""
        return self.profile.segments.assign(label=list(self.profile.names))

    @property
    def traits(self) -> pd.DataFrame:
        """Each segment's traits, ranked by effect size, each beside its base rate."""
        return self.profile.traits

    @property
    def typical(self) -> pd.DataFrame:
        """Each segment's typical member: the median or commonest value of every column."""
        return self.profile.typical

    def rename(self, names: Mapping[str, str]) -> ProfileResult:
        """A copy with some segments renamed, by ``{old name: new name}``."""
        renamed = self.profile.rename(names)
        segments = self.customers["segment"].cat.rename_categories(list(renamed.words))
        return replace(self, profile=renamed, customers=self.customers.assign(segment=segments))

    def document(self) -> Document:
        return pages.document(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        customers = self.customers.reset_index(drop=True)
        return self.profile.tables() | {"segments": self.segments, "customers": customers}
