"""The steps of the compare recipe: read, prepare, choose k, run each method, and find what they share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, Literal, Unpack

import numpy as np
import pandas as pd

from segmentr.core.choosing import KChoice, choose_k
from segmentr.core.distances import distance_name
from segmentr.core.fitting import cluster
from segmentr.core.indices import Judge
from segmentr.core.mixed.encoding import Encoded
from segmentr.core.options import check_number
from segmentr.core.validation import Labels
from segmentr.core.views import view_name
from segmentr.errors import InputError
from segmentr.io.cells import Where
from segmentr.io.columns import ID
from segmentr.io.progress import progress
from segmentr.io.receipt import EXAMPLE_LINES, Receipt
from segmentr.io.sources import ReadOptions, Source
from segmentr.io.table import Table, read_table
from segmentr.messages import msg
from segmentr.preparation.customers import Columns, Kinds, read_customers, resolved_labels
from segmentr.preparation.labels import read_labels
from segmentr.preparation.numeric import Reshaped, prepare_scaled, reshape
from segmentr.profiling.report.document import SMALLEST_GROUP
from segmentr.profiling.segments import profile_segments
from segmentr.recipes.compare import tables
from segmentr.recipes.compare.methods import Run, choose_methods, run_method
from segmentr.recipes.compare.result import CompareResult

# Two groups, each large enough to describe.
FEWEST_ROWS = 2 * SMALLEST_GROUP
# Choosing k takes about a hundred fits, and for a small k four starts rank them as ten would.
_FEWEST_STARTS = 4


def compare(
    table: Source,
    algorithms: str | Sequence[Any] | Mapping[str, Any] | None = None,
    k: int | Literal["auto"] | Sequence[int] = "auto",
    *,
    id: str | None = None,
    features: Columns = None,
    describe: Columns = None,
    exclude: Columns = None,
    labels: Any = None,
    distance: str | None = None,
    feature_weights: Mapping[str, float] | None = None,
    scale: str = "auto",
    missing: str = "keep",
    one_hot: bool = False,
    pca: float | None = None,
    view: str = "pca",
    column_labels: Mapping[str, str] | None = None,
    kinds: Kinds | None = None,
    as_of: date | str | None = None,
    where: Where | None = None,
    random_state: int = 0,
    **reading: Unpack[ReadOptions],
) -> CompareResult:
    """Run several clustering methods on one table, and find the groups on which they agree.

    Parameters
    ----------
    table : path or frame
        One row for each customer.
    algorithms : list or dict, optional
        Names such as "kmeans", "ward" and "dbscan", or scikit-learn clusterers, whose own settings stand.
        A dict gives each a name of yours; "all" runs all sixteen. By default five that suit the table.
    k : int, list of int or "auto", default "auto"
        The number of clusters, or the numbers to choose from by six indices. "auto" tries 2 to 10, and up to
        40 while separation is still rising.
    id : str, optional
        The id column. Found from the headers if not given.
    features : list of str, optional
        The columns to cluster on. By default all but ids, personal details, free text and constants.
    describe : list of str, optional
        Columns that are profiled, but not clustered on.
    exclude : list of str, optional
        Columns to leave out.
    labels : str, Series or array, optional
        Known groups to score each method against: a column, which is then not clustered on, a Series indexed
        by id, or an array in the rows' order.
    distance : str, optional
        "euclidean", "sqeuclidean", "manhattan", "cosine", "mahalanobis", "gower" or "haversine". By default
        each method takes Gower if it can and there are categories, else Euclidean.
    feature_weights : dict, optional
        Weights by column: 0 leaves one out, 2 counts it twice.
    scale : str, default "auto"
        "zscore", "minmax", "robust" or "none". "auto" gives z-scores once long tails are shortened and
        outliers capped, and weights down columns that repeat others.
    missing : str, default "keep"
        "keep" missing cells, "fill" them with the median or commonest value, or "drop" their rows.
    one_hot : bool, default False
        Give every method categories as columns of 0 and 1, even those that could take them as they are.
    pca : float, optional
        Cluster on principal components: their number, or the share of the variation to keep, such as 0.9.
    view : str, default "pca"
        The report's two-dimensional view: "pca", or "tsne", which takes several seconds.
    column_labels : dict, optional
        Your words for columns. The groups' names are made from them.
    kinds : dict, optional
        What a column is, where it was misjudged: "number", "category", "date", "birth", "ignore", or a list
        of its levels from lowest to highest.
    as_of : date or str, optional
        The day to which ages and tenures are counted. By default the table's last date.
    where : dict, optional
        Keep only the rows that match, such as ``{"country": "UK"}``.
    random_state : int, default 0
        Seeds every sample and start.
    **reading
        sheet, encoding, separator, decimal, date_order and header, for a file that needs them.

    Returns
    -------
    CompareResult
    """
    view = view_name(view)
    check_number("random_state", random_state, least=0, whole=True)
    with progress("Reading the table") as step:
        source = read_table(table, where, **reading)
        known = None if labels is None else read_labels(source, labels, id)
        left_out = [exclude] if isinstance(exclude, str) else list(exclude or ())
        left_out += [known.column] if known and known.column else []
        customers = read_customers(
            source, id=id, features=features, describe=describe, exclude=left_out, kinds=kinds, as_of=as_of
        )
        prepared = prepare_scaled(customers, feature_weights, scale, distance)
        shaped = reshape(prepared, missing, one_hot, pca)
        if len(shaped.rows) < FEWEST_ROWS:
            raise InputError(f"Comparing methods takes at least {FEWEST_ROWS} rows, not {len(shaped.rows)}.")
        methods = choose_methods(algorithms, shaped.table, distance)
        step("Choosing the number of groups")
        count, choice = None, None
        if any(each.algorithm.takes_k for each in methods):
            count, choice = _settle_k(k, shaped.table, distance, random_state)
        judge, runs = Judge(shaped.table, distance, random_state=random_state), []
        for method in methods:
            step(f"Running {method.words}")
            runs.append(run_method(method, shaped.table, count, distance, judge, random_state))
        step("Describing the groups")
        groups, parts = tables.shared_groups(runs, len(shaped.rows))
        profile = profile_segments(
            customers.frame.take(shaped.rows),
            groups,
            defining=customers.defining,
            derived=customers.derived,
            column_labels=resolved_labels(source, column_labels),
        )
    pairs = tables.agreement_table(runs)
    choices = (*customers.choices, *prepared.choices, *shaped.choices)
    return CompareResult(
        k=count,
        k_choice=choice,
        scores=tables.scores_table(runs, pairs, known and known.cells.take(shaped.rows)),
        agreement=pairs,
        customers=_customers(source, id, shaped, runs, profile.name_each(groups)),
        profile=profile,
        overlaps=parts.set_axis(pd.Index([profile.names[group] for group in parts.index], name="segment")),
        runs={run.method.name: run for run in runs},
        clustered=shaped,
        groups=groups,
        view_method=view,
        receipt=_receipt(source, shaped, runs).choosing(*choices),
        paths=(*source.paths, *(known.join.other.paths if known and known.join else ())),
    )


def _settle_k(k: Any, table: Encoded, distance: str | None, seed: int) -> tuple[int, KChoice | None]:
    is_auto = isinstance(k, str) and k == "auto"
    if not is_auto and (isinstance(k, str) or not isinstance(k, Iterable)):
        check_number('k, unless it is "auto",', k, least=2, whole=True)
        return int(k), None
    # K-Prototypes is much the quickest, and on numbers alone it is K-Means; only medoids take any distance.
    method = "kprototypes" if distance_name(distance) in (None, "euclidean", "sqeuclidean") else "kmedoids"

    def fit(rows: Encoded, count: int) -> Labels:
        starts = max(_FEWEST_STARTS, count // 3)
        return cluster(rows, method, count, distance=distance, random_state=seed, n_init=starts).labels

    smallest = max(tables.SMALLEST_SHARE, SMALLEST_GROUP / len(table))
    choice = choose_k(
        table, fit, None if is_auto else k, distance=distance, min_share=smallest, random_state=seed
    )
    return choice.k, choice


def _customers(
    source: Table, id: str | None, shaped: Reshaped, runs: Sequence[Run], segments: pd.Categorical
) -> pd.DataFrame:
    """Every row in the input's order. One that was dropped has no labels."""
    found = pd.DataFrame({run.method.name: run.fit.labels for run in runs}, shaped.rows, dtype="Int64")
    found.insert(0, "segment", segments, allow_duplicates=True)
    found = found.reindex(range(len(source)))
    if column := source.resolve(id, "id") if id else _plain_id(source):
        found.insert(0, column, source.text(column), allow_duplicates=True)
    return found.set_axis(source.index)


def _plain_id(source: Table) -> str | None:
    try:
        return source.find(ID, required=False)
    except InputError:
        # Two columns fit equally. The rows keep their order, so nothing depends on the choice.
        return None


def _receipt(source: Table, shaped: Reshaped, runs: Sequence[Run]) -> Receipt:
    dropped = np.setdiff1d(np.arange(len(source)), shaped.rows, assume_unique=True)
    lines = source.lines_of(dropped[:EXAMPLE_LINES])
    receipt = source.receipt.setting_aside(
        "missing", msg("they have a missing cell"), len(dropped), lines=lines
    )
    return receipt.noting(*(note for run in runs for note in run.fit.notes))
