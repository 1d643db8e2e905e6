"""The steps of the profile recipe: read, match the labels, account for every row, describe."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.errors import InputError
from segmentr.io.cells import Where
from segmentr.io.progress import progress
from segmentr.io.receipt import EXAMPLE_LINES, Receipt
from segmentr.io.sources import ReadOptions, Source
from segmentr.io.table import Table, read_table
from segmentr.messages import Text, msg, plural
from segmentr.preparation.customers import Columns, Kinds, read_customers, resolved_labels
from segmentr.preparation.features import NO, YES
from segmentr.preparation.labels import Labels, read_labels, read_value
from segmentr.profiling.naming.grammar import compose
from segmentr.profiling.naming.meanings import read_meanings
from segmentr.profiling.report.document import SMALLEST_GROUP
from segmentr.profiling.segments import profile_segments
from segmentr.recipes.profile.result import ProfileResult

# Room for the 125 cells of an RFM code. Labels with more values are ids or amounts.
MOST_SEGMENTS = 200


def profile(
    table: Source,
    labels: Any,
    *,
    id: str | None = None,
    value: Any = None,
    features: Columns = None,
    exclude: Columns = None,
    column_labels: Mapping[str, str] | None = None,
    kinds: Kinds | None = None,
    as_of: date | str | None = None,
    where: Where | None = None,
    **reading: Unpack[ReadOptions],
) -> ProfileResult:
    """Describe and name segments that were made anywhere.

    Parameters
    ----------
    table : path or frame
        One row for each customer.
    labels : str, Series, array, frame or path
        Each customer's segment: a column of `table`; a Series indexed by customer id; a bare array in the
        rows' order; or a table with an id and a ``segment`` column, such as an RFM result's ``customers``.
        Labels in words are kept. Numbers and serials ("Cluster 3") are replaced by names, and -1 is noise.
    id : str, optional
        The table's id column. Found from the headers if it is needed and not given.
    value : str, Series or array, optional
        Each customer's money, which ranks the segments: a column of `table` or of the labels' table, or
        values given as labels may be.
    features : list of str, optional
        The columns to profile. By default all but ids, personal details, free text and constants.
    exclude : list of str, optional
        Columns to leave out.
    column_labels : dict, optional
        Your words for columns, such as ``{"pdays": "Days since last contact"}``. Names are made from them.
    kinds : dict, optional
        What a column is, where it was misjudged: "number", "category", "date", "birth", "ignore", or a list
        of its levels from lowest to highest.
    as_of : date or str, optional
        The day to which ages and tenures are counted. By default the table's last date.
    where : dict, optional
        Keep only the rows that match, such as ``{"country": "UK"}``.
    **reading
        sheet, encoding, separator, decimal, date_order and header, for a file that needs them.

    Returns
    -------
    ProfileResult
    """
    with progress("Reading the table") as step:
        source = read_table(table, where, **reading)
        given = read_labels(source, labels, id)
        money = None if value is None else read_value(source, value, id, given)
        is_used = given.cells.notna().to_numpy() & ~(given.join.is_repeat if given.join else np.False_)
        groups = given.cells[is_used].cat.remove_unused_categories()
        _check_segments(groups)
        id_column = given.join.id if given.join else id
        customers = read_customers(
            source,
            id=id_column,
            features=features,
            exclude=[*_listed(exclude), *_listed(given.column)],
            kinds=kinds,
            as_of=as_of,
        )
        if customers.frame.columns.empty:
            raise InputError(
                "The table has no column that describes customers: ids, names, free text and constants are "
                "left out. Name the columns to profile with features=."
            )
        step("Describing the segments")
        found = profile_segments(
            customers.frame if is_used.all() else customers.frame[is_used],
            groups,
            value=None if money is None else money[is_used],
            derived=customers.derived,
            column_labels=resolved_labels(source, column_labels),
            names=_answers(groups),
        )
    assigned = pd.DataFrame({"label": given.cells, "segment": found.name_each(given.cells)})
    if id_column:
        assigned.insert(0, id_column, source.text(source.resolve(id_column)), allow_duplicates=True)
    receipt = _receipt(source, given, is_used).choosing(given.choice, *customers.choices)
    unmatched = given.join.unmatched if given.join else pd.Index([], dtype=str)
    paths = (*source.paths, *(given.join.other.paths if given.join else ()))
    return ProfileResult(found, assigned.set_axis(source.index), unmatched, receipt, paths)


def _listed(names: Columns) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def _check_segments(groups: pd.Series) -> None:
    sizes = groups.value_counts()
    if sizes.empty:
        raise InputError("Every row's label is missing. Give at least one segment's customers a label.")
    if len(sizes) > MOST_SEGMENTS:
        raise InputError(
            f"labels= has {len(sizes):,} different values, and at most {MOST_SEGMENTS} segments can be "
            "profiled. "
            "Is it an id or an amount? Group its values first."
        )
    if sizes.max() < SMALLEST_GROUP:
        raise InputError(
            f"No segment has the {SMALLEST_GROUP} customers that it takes to describe one without describing "
            f"a person: the largest has {sizes.max()}. Use more rows or fewer segments."
        )


def _answers(groups: pd.Series) -> dict[str, Text]:
    """Names for labels that are a yes and a no, which say nothing without their question."""
    labels, question = list(groups.cat.categories), str(groups.name)
    answers = {label: label.lower() in YES for label in labels if label.lower() in (*YES, *NO)}
    if groups.name is None or sorted(answers.values()) != [False, True] or len(labels) > 2:
        return {}
    meaning = read_meanings([question], {}, {})[question]
    # A 0 and a 1 may just as well number two clusters.
    if labels[0][0].isdigit() and not meaning.concept.some:
        return {}
    return {label: compose([meaning.answering(yes)]) for label, yes in answers.items()}


def _receipt(source: Table, given: Labels, is_used: NDArray[np.bool_]) -> Receipt:
    reasons: list[tuple[str, Text, NDArray[np.bool_]]] = []
    blank = ~is_used
    if join := given.join:
        reasons.append(("unmatched", msg("their id is not among the labels"), join.rows < 0))
        reasons.append(("repeated_id", msg("they repeat an earlier row's id"), join.is_repeat))
        blank &= (join.rows >= 0) & ~join.is_repeat
    receipt = source.receipt
    for key, reason, rows in (*reasons, ("no_label", msg("they have no label"), blank)):
        lines = source.lines_of(np.flatnonzero(rows)[:EXAMPLE_LINES])
        receipt = receipt.setting_aside(key, reason, int(rows.sum()), lines=lines)
    if join and len(join.unmatched):
        receipt = receipt.noting(
            plural(
                "One labelled id is not in the table, and is not profiled.",
                "{n:count} labelled ids are not in the table, and are not profiled.",
                n=len(join.unmatched),
            )
        )
    return receipt
