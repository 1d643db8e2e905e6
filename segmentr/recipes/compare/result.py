"""What the compare recipe returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from segmentr.core.choosing import KChoice
from segmentr.core.validation import Labels
from segmentr.core.views import project
from segmentr.io.receipt import Receipt
from segmentr.preparation.numeric import Reshaped
from segmentr.profiling.report.document import Document
from segmentr.profiling.segments import Profile
from segmentr.recipes.compare import pages, tables
from segmentr.recipes.compare.methods import Run
from segmentr.recipes.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class CompareResult(Result):
    """Several methods' clusters of one table, side by side.

    Attributes
    ----------
    scores : DataFrame
        One row for each method, the best first: its clusters and noise, ``silhouette``,
        ``calinski_harabasz``, ``davies_bouldin``, ``stability`` and mean ``agreement`` with the others. With
        known labels, also ``adjusted_rand`` and ``adjusted_mutual_information``.
    agreement : DataFrame
        The adjusted Rand index of each pair of methods.
    customers : DataFrame
        Every row in the table's order: its id, its shared group as ``segment`` (or "Unassigned"),
        and a column for each method, with clusters numbered from 0 by size and -1 for noise.
    overlaps : DataFrame
        For each shared group, the share of each method's matching cluster that it makes up.
    k : int or None
        The number of clusters asked of the methods that need one.
    k_choice : KChoice or None
        The evidence for `k`, unless it was given.
    runs : dict
        By method; ``runs["ward"].fit.estimator`` is the fitted estimator.
    """

    k: int | None
    k_choice: KChoice | None
    scores: pd.DataFrame
    agreement: pd.DataFrame
    customers: pd.DataFrame
    profile: Profile
    overlaps: pd.DataFrame
    runs: Mapping[str, Run]
    clustered: Reshaped
    groups: Labels
    view_method: str
    receipt: Receipt
    paths: tuple[Path, ...]

    @property
    def labels(self) -> pd.DataFrame:
        """The methods' columns of `customers`."""
        return self.customers.iloc[:, -len(self.runs) :]

    @property
    def segments(self) -> pd.DataFrame:
        """One row for each shared group: its size, description and portrait."""
        return self.profile.segments

    @property
    def traits(self) -> pd.DataFrame:
        """Each shared group's traits, ranked by effect size, each beside its base rate."""
        return self.profile.traits

    @property
    def stability(self) -> pd.DataFrame:
        """Each cluster of each method, with its bootstrap Jaccard: from 0.75 it is stable."""
        return tables.stability_table(list(self.runs.values()))

    def view(self, dimensions: int = 2, method: str | None = None) -> pd.DataFrame:
        """A seeded sample of `customers`, with coordinates ``x``, ``y`` and perhaps ``z``, to plot.

        Parameters
        ----------
        dimensions : {2, 3}, default 2
        method : {"pca", "tsne"}, optional
            By default the report's.
        """
        view = project(self.clustered.table, dimensions, method or self.view_method)
        rows = self.clustered.rows[view.rows]
        placed = pd.DataFrame(view.coordinates, self.customers.index[rows], list("xyz"[:dimensions]))
        return pd.concat([self.customers.iloc[rows], placed], axis=1).iloc[rows.argsort()]

    def document(self) -> Document:
        return pages.document(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        found = {"scores": self.scores, "agreement": self.agreement, "stability": self.stability}
        if self.k_choice:
            found["k"] = self.k_choice.table
        return found | self.profile.tables() | {"customers": self.customers.reset_index(drop=True)}
