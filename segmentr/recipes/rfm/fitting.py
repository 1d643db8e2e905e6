"""From per-customer figures to a frozen model. The back-test takes the same steps on an earlier day."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd

from segmentr.io.orders import OrderColumns, OrderLog
from segmentr.messages import Text
from segmentr.recipes.rfm.clusters import cluster_scheme
from segmentr.recipes.rfm.cycle import Pace, pace_of_log, pace_of_table
from segmentr.recipes.rfm.scores import quantile_edges
from segmentr.recipes.rfm.segments import LAPSED, Scheme, eight_scheme, standard_scheme
from segmentr.scoring.drift import Histogram
from segmentr.scoring.rfm import RFMModel, in_window
from segmentr.scoring.rfm_rules import MEASURES, Condition, Rule
from segmentr.scoring.rfm_table import ReadyTable, TableColumns

LAPSED_RULE = Rule(LAPSED.name, (Condition("frequency", "<=", 0),))


@dataclass(frozen=True)
class Fit:
    model: RFMModel
    #: The figures that it was fitted on, by customer.
    figures: pd.DataFrame
    pace: Pace
    notes: tuple[Text, ...]


@dataclass(frozen=True)
class Plan:
    """The user's checked options. `scheme` is a `Scheme` where the rules are their own."""

    bins: int
    edges: Mapping[str, tuple[float, ...]]
    scheme: Literal["standard", "eight", "clusters"] | Scheme
    k: int | str
    algorithm: Any
    window_days: int | None

    def fit_log(self, log: OrderLog, as_of: dt.date | None = None) -> Fit:
        """The fit on the log up to `as_of`, by default all of it."""
        last_day = as_of or log.as_of
        span_days = (last_day - log.first_day).days + 1
        window_days = min(self.window_days or span_days, span_days)
        figures = log.customers(as_of=as_of, window_days=window_days if window_days < span_days else None)
        fit = self._fit(figures, pace_of_log(figures, span_days), log.columns, window_days, last_day)
        rules, names = (LAPSED_RULE, *fit.model.rules), (*fit.model.segments, LAPSED.name)
        return replace(fit, model=replace(fit.model, rules=rules, segments=tuple(dict.fromkeys(names))))

    def fit_table(self, table: ReadyTable) -> Fit:
        return self._fit(table.customers, pace_of_table(table.customers), table.columns)

    def _fit(
        self,
        figures: pd.DataFrame,
        pace: Pace,
        columns: OrderColumns | TableColumns,
        window_days: int | None = None,
        as_of: dt.date | None = None,
    ) -> Fit:
        # The lapsed have no orders or spend to rank, so they do not set the cut-offs.
        current = figures[list(MEASURES)]
        if (inside := in_window(figures)).any() and not inside.all():
            current = current[inside]
        recency, frequency, monetary = (
            Histogram.of(values, self.edges.get(name) or quantile_edges(values, self.bins, measure=name))
            for name, values in zip(MEASURES, (current[name].to_numpy() for name in MEASURES), strict=True)
        )
        notes: list[Text] = []
        if isinstance(self.scheme, Scheme):
            scheme = self.scheme
        elif self.scheme == "eight":
            scheme = eight_scheme(current)
        elif self.scheme == "clusters":
            scheme, notes = cluster_scheme(current, self.k, self.algorithm)
        else:
            scheme = standard_scheme(pace, frequency.edges, monetary.edges)
        model = RFMModel(
            recency=recency,
            frequency=frequency,
            monetary=monetary,
            segments=scheme.segments,
            rules=scheme.rules,
            centres=scheme.centres,
            otherwise=scheme.otherwise,
            window_days=window_days,
            as_of=as_of,
            columns=columns if isinstance(columns, OrderColumns) else None,
            table_columns=columns if isinstance(columns, TableColumns) else None,
            where={},
        )
        return Fit(model, figures, pace, tuple(notes))
