"""How large each segment is and what it is worth: the one summary table of every recipe."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def summarise(
    labels: Any, value: ArrayLike | None = None, *, order: Sequence[Any] | None = None
) -> pd.DataFrame:
    """One row per segment that has members.

    Parameters
    ----------
    labels : array-like
        Each customer's segment. A categorical is counted fastest. Missing labels are left out.
    value : array-like, optional
        Each customer's money (or demand), by position. Missing amounts add nothing, and are left
        out of the mean.
    order : sequence, optional
        The segments in the order wanted. By default the most valuable comes first, or the largest.

    Returns
    -------
    DataFrame
        Indexed by ``segment``, with ``customers`` and ``share`` (0-1). With `value`, also ``value``
        (the total), ``value_share``, ``value_per_customer`` and ``value_index`` (100 is the average
        customer). Shares and indices of value are missing unless the grand total is positive.
    """
    groups = pd.Categorical(labels)
    # Bin 0 takes the missing labels, whose code is -1.
    bins = groups.codes.astype(np.intp) + 1

    def totals(weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(bins, weights, len(groups.categories) + 1)[1:]

    table = pd.DataFrame({"customers": totals()}, index=pd.Index(groups.categories, name="segment"))
    table["share"] = table["customers"] / table["customers"].sum()
    if value is not None:
        amounts = pd.Series(value).to_numpy(dtype=float, na_value=np.nan)
        known = np.isfinite(amounts)
        counted = pd.Series(totals(known), index=table.index)
        table["value"] = totals(np.where(known, amounts, 0.0))
        total = table["value"].sum() if table["value"].sum() > 0 else np.nan
        table["value_share"] = table["value"] / total
        table["value_per_customer"] = table["value"] / counted.where(counted > 0)
        table["value_index"] = 100 * table["value_per_customer"] * counted.sum() / total
    table = table[table["customers"] > 0]
    if order is not None:
        return table.loc[[segment for segment in order if segment in table.index]]
    return table.sort_values("customers" if value is None else "value", ascending=False, kind="stable")
