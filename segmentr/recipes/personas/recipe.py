"""From a customer table to named segments: prepare, cluster, judge, profile, freeze."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from os import PathLike
from typing import Any, Literal, Unpack

import numpy as np
from threadpoolctl import threadpool_limits

from segmentr.core.fitting import count_distinct
from segmentr.core.validation import Labels
from segmentr.core.views import View, project
from segmentr.errors import InputError
from segmentr.io.progress import progress
from segmentr.io.receipt import Choice, Receipt
from segmentr.io.reducing import read_sample
from segmentr.io.sources import ReadOptions, Source
from segmentr.io.table import Table
from segmentr.messages import msg, plural
from segmentr.preparation.customers import Columns, Kinds, read_customers, resolved_labels
from segmentr.preparation.numeric import prepare_scaled
from segmentr.preparation.space import Prepared
from segmentr.profiling.segments import Profile, profile_segments
from segmentr.recipes.personas.automatic import group_automatically
from segmentr.recipes.personas.earlier import earlier_model, kept_names, saved_segments
from segmentr.recipes.personas.grouping import Grouping, encoded, study_rows
from segmentr.recipes.personas.named import MOST_SEGMENTS, group_by_name
from segmentr.recipes.personas.result import Personas, names_of
from segmentr.recipes.personas.rules import find_rules
from segmentr.scoring.personas import PersonaModel, place, spreads, stand_in_note, with_segments

# With fewer rows, no number of segments can be told from another.
_FEWEST_FOR_AUTO = 6
_ROWS_FOR_RULES = 6000
_ROWS_FOR_VIEW = 5000


def personas(
    source: Source,
    *,
    id: str | None = None,
    features: Columns = None,
    describe: Columns = None,
    feature_weights: Mapping[str, float] | None = None,
    value: str | None = None,
    k: int | Literal["auto"] = "auto",
    algorithm: Any = "auto",
    distance: str | None = None,
    algorithm_options: Mapping[str, Any] | None = None,
    scale: str = "auto",
    kinds: Kinds | None = None,
    as_of: str | dt.date | None = None,
    column_labels: Mapping[str, str] | None = None,
    names_from: PersonaModel | str | PathLike[str] | None = None,
    where: Mapping[str, Any] | None = None,
    **reading: Unpack[ReadOptions],
) -> Personas:
    """Find, name and judge the segments of a table with one row per customer.

    Parameters
    ----------
    source : path or frame
        The customers, with any mix of numbers, categories and dates.
    id : str, optional
        The column that identifies a customer. Most are recognised without it.
    features : list of str, optional
        The columns to form segments from. By default all but ids, personal details, free text and constants.
    describe : list of str, optional
        Columns to profile but not to form segments from, such as an outcome.
    feature_weights : mapping, optional
        How many times a column counts: 0 leaves it out, 2 to 5 lets it lead. By default 1, shared among
        columns that repeat each other.
    value : str, optional
        A column of money per customer, which ranks the segments.
    k : int or "auto", default "auto"
        The number of segments. "auto" takes 2 to 10, none with under 3% of the customers, or more if
        more groups than that stand clearly apart.
    algorithm : str or estimator, default "auto"
        "auto" refines the best of K-Prototypes and Gower medoids. Or any name in
        `segmentr.core.ALGORITHMS`, such as "kmeans", "ward" or "hdbscan", or a scikit-learn clusterer.
    distance : str, optional
        For a named algorithm: "gower", "euclidean", "manhattan", "cosine", "mahalanobis"...
    algorithm_options : mapping, optional
        Parameters of a named algorithm, such as ``{"eps": 0.3}`` or ``{"height": 2}``.
    scale : {"auto", "zscore", "minmax", "robust", "none"}, default "auto"
        "auto" shortens long tails and caps extremes before it standardises. The others do only what they say.
    kinds : mapping, optional
        What a column is, where the receipt shows a wrong guess: "number", "category", "date", "birth",
        "ignore", or a list of its values from lowest to highest.
    as_of : date or str, optional
        The day to which ages and tenures are counted (yyyy-mm-dd). By default the table's latest date.
    column_labels : mapping, optional
        Your words for columns, such as ``{"MntWines": "wine spend"}``, for names and the report.
    names_from : PersonaModel or path, optional
        An earlier model. A segment with mostly the same customers as one of its segments keeps that name.
    where : mapping, optional
        The rows to keep, such as ``{"country": "UK"}``.
    **reading
        sheet, encoding, separator, decimal, date_order and header.

    Returns
    -------
    Personas
        With `customers`, `segments`, `traits`, `verdict`, `rules`, `model`, `report` and `save`.
    """
    size = _segments_wanted(k)
    is_auto = isinstance(algorithm, str) and algorithm.strip().lower() == "auto"
    if is_auto and (distance or algorithm_options):
        raise InputError(
            "distance= and algorithm_options= need a named algorithm, such as algorithm='kmedoids'."
        )
    earlier = earlier_model(names_from)
    with progress("Reading the customers") as step:
        table = read_sample(source, where, **reading)
        money = None if value is None else table.numbers(table.resolve(value, option="value"))
        customers = read_customers(
            table, id=id, features=features, describe=describe, kinds=kinds, as_of=as_of
        )
        _check_rows(len(table), size)
        # Products this small gain nothing from threads, and repeat exactly without them.
        with threadpool_limits(1, "blas"):
            prepared = prepare_scaled(customers, feature_weights, scale, distance)
            _check_variety(prepared, size)
            step("Finding the segments")
            if is_auto:
                grouping = group_automatically(prepared, size)
            else:
                grouping = group_by_name(prepared, algorithm, size, distance, algorithm_options or {})
            view = _view(prepared)
        step("Describing the segments")
        nearest, margins = place(grouping.prototypes, prepared.frame)
        labels = nearest if grouping.labels is None else grouping.labels
        names, renamings = kept_names(earlier, table, labels)
        profile = profile_segments(
            customers.frame,
            labels,
            value=money,
            defining=list(prepared.space.weights),
            derived=customers.derived,
            column_labels=resolved_labels(table, column_labels),
            names=names,
        )
        model = _model(grouping, prepared, profile, labels, nearest)
        receipt = table.receipt.choosing(
            *customers.choices, *prepared.choices, *_choices(grouping), *renamings
        )
        receipt = _noted(receipt, grouping, model, table, id)
        rows, receipt = with_segments(
            table, receipt, names_of(profile, labels), margins * (labels == nearest)
        )
        sample = prepared.sample(_ROWS_FOR_RULES)
        return Personas(
            customers=rows,
            verdict=grouping.evidence.verdict(grouping.stability),
            evidence=grouping.evidence,
            model=model,
            algorithm=grouping.label,
            k_search=grouping.k_search,
            plain_rules=find_rules(customers.frame.take(sample), prepared.space, labels[sample]),
            view=view,
            labels=labels,
            stability=grouping.stability,
            profile=profile,
            receipt=receipt,
            paths=table.paths,
        )


def _segments_wanted(k: object) -> int | None:
    if k is None or (isinstance(k, str) and k.strip().lower() == "auto"):
        return None
    if not isinstance(k, Integral) or not 2 <= int(k) <= MOST_SEGMENTS:
        raise InputError(f"k must be 'auto' or a whole number from 2 to {MOST_SEGMENTS}, not {k!r}.")
    return int(k)


def _check_rows(rows: int, k: int | None) -> None:
    if k is None and rows < _FEWEST_FOR_AUTO:
        raise InputError(
            f"The table has only {rows} rows, too few to choose a number of segments. "
            f"Give at least {_FEWEST_FOR_AUTO} customers, and better some hundreds."
        )
    if k is not None and rows <= k:
        raise InputError(
            f"The table has only {rows} rows, too few for k={k}. Give more rows, or a smaller k."
        )


def _check_variety(prepared: Prepared, k: int | None) -> None:
    needed = k or 2
    if (distinct := count_distinct(encoded(prepared, study_rows(prepared, k)), needed)) < needed:
        raise InputError(
            f"The columns tell only {distinct} kinds of customer apart, too few for {needed} segments. "
            "Add columns with features=, or give a smaller k."
        )


def _view(prepared: Prepared) -> View | None:
    rows = prepared.sample(_ROWS_FOR_VIEW)
    try:
        return replace(project(encoded(prepared, rows), max_rows=len(rows)), rows=rows)
    except InputError:  # Too few rows to span two dimensions.
        return None


def _model(
    grouping: Grouping, prepared: Prepared, profile: Profile, labels: Labels, nearest: Labels
) -> PersonaModel:
    sizes = np.bincount(nearest, minlength=len(grouping.prototypes.offsets))
    return PersonaModel(
        saved_segments(profile, sizes.tolist()),
        grouping.algorithm,
        None if grouping.labels is None else float((labels == nearest).mean()),
        prepared.space,
        grouping.prototypes,
        spreads(prepared.space, prepared.frame),
    )


def _choices(grouping: Grouping) -> list[Choice]:
    if grouping.k_search is None:
        return list(grouping.choices)
    size = msg("{n:count}", n=len(grouping.stability))
    return [*grouping.choices, Choice(msg("Number of segments"), size, grouping.k_search.reason, "k")]


def _noted(
    receipt: Receipt, grouping: Grouping, model: PersonaModel, table: Table, id: str | None
) -> Receipt:
    notes = list(grouping.notes)
    if grouping.evidence.rows < len(table):
        notes.append(
            msg(
                "The segments were sought and tested on a random sample of {rows:count} customers; every "
                "customer was then placed and profiled.",
                rows=grouping.evidence.rows,
            )
        )
    if model.agreement is not None:
        notes.append(stand_in_note(model.agreement))
    if id is not None and (repeats := int(table.text(table.resolve(id)).dropna().duplicated().sum())):
        notes.append(
            plural(
                "{n:count} row repeats an earlier id. Each row counts as a customer.",
                "{n:count} rows repeat an earlier id. Each row counts as a customer.",
                n=repeats,
            )
        )
    return receipt.noting(*notes)
