"""Frozen models applied inside Spark: a DataFrame in, a DataFrame out, and only counts fetched."""

from __future__ import annotations

import datetime as dt
import uuid
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import narwhals as nw
import numpy as np

from segmentr.scoring.drift import Drift, shift, warn_of
from segmentr.scoring.rfm_rules import MEASURES

if TYPE_CHECKING:
    from segmentr.io.engines import EngineTable
    from segmentr.io.orders import OrderLog
    from segmentr.preparation.features import Feature
    from segmentr.scoring.personas import PersonaModel
    from segmentr.scoring.rfm import RFMModel


def score_log(log: OrderLog, model: RFMModel, shortfall: Drift | None) -> Any:
    """A row per customer of `log`, with the columns of an RFM result's `customers`."""
    customers = log.lazy_customers(model.window_days)
    fitted = {name: getattr(model, name) for name in MEASURES}
    # As in memory, the lapsed were never in the fit's bands.
    current = customers.filter(nw.col("frequency") > 0)
    at_least = {
        f"{name}{at}": (nw.col(name) >= edge).cast(nw.Int64).sum()
        for name, histogram in fitted.items()
        for at, edge in enumerate(histogram.edges)
    }
    counts = current.select(everyone=nw.len(), **at_least).collect("pyarrow")
    findings = [shortfall]
    for name, histogram in fitted.items():
        above = [counts[f"{name}{at}"][0] for at in range(len(histogram.edges))]
        findings.append(shift(name, histogram.counts, -np.diff([counts["everyone"][0], *above, 0])))
    warn_of(findings)
    dates = (f"date_from_unix_date({name}) AS {name}" for name in ("first_purchase", "last_purchase"))
    return customers.to_native().selectExpr("customer", *fitted, *model.segment_columns("spark"), *dates)


def score_table(table: EngineTable, model: PersonaModel, as_of: str | dt.date | None) -> Any:
    """The rows of `table`, with the `segment` and `margin` of a persona model."""
    features = [axis.feature for axis in model.space.axes]
    typed = {f"_typed{at}": _typed(table, feature) for at, feature in enumerate(features)}
    # The table's own cells step aside, so that the model's query finds typed ones under the fitted names.
    own = {f"_own{at}": nw.col(table.head.cell(name)) for at, name in enumerate(table.columns)}
    rows = table.matching().select(**own, **typed).to_native()
    dated = (
        f"date_from_unix_date({name})" if feature.stored == "date" else name
        for name, feature in zip(typed, features, strict=True)
    )
    rows = rows.selectExpr(*own, *dated).toDF(*own, *(feature.name for feature in features))
    rows.createTempView(view := f"segmentr_{uuid.uuid4().hex}")
    scored = rows.sparkSession.sql(model.to_sql("spark", view, as_of, column="_segment"))
    scored = scored.selectExpr(*own, "_segment", f"round({_margin(scored.columns, model)}, 4) AS margin")

    found = dict(scored.groupBy("_segment").count().collect())
    sizes = [(each.customers, found.get(each.name, 0)) for each in model.segments]
    warn_of([shift("segment", *zip(*sizes, strict=True))])
    names = (f"{name}_input" if name.lower() in ("segment", "margin") else name for name in table.columns)
    return scored.toDF(*names, "segment", "margin")


def _typed(table: EngineTable, feature: Feature) -> nw.Expr:
    column = table.head.resolve(feature.name, "features")
    if feature.stored == "date":
        return table.days(column).cast(nw.Int32)
    return table.numbers(column) if feature.is_numeric or feature.stored == "number" else table.text(column)


def _margin(columns: Sequence[str], model: PersonaModel) -> str:
    """`Prototypes.assign`'s margin in Spark SQL, from the working `columns` of the model's query."""
    from segmentr.core.mixture.prototypes import TIE_BREAK

    costs = [name for name in columns if name.startswith("_cost")]
    known = [name for name in columns if name.startswith(("_number", "_level"))]
    least, second = (f"array_sort(array({', '.join(costs)}))[{at}]" for at in (0, 1))
    if len(costs) == 1:
        margin = "1d"
    elif model.prototypes.measure == "likelihood":
        margin = f"tanh(({second} - {least}) / 4)"
    else:
        ratio = f"power({least} / {second}, {1 / model.prototypes.power})"
        margin = f"if({second} - {least} < {1e3 * TIE_BREAK}, 0d, 1 - {ratio})"
    return f"if(coalesce({', '.join(known)}) IS NULL, 0d, {margin})"
