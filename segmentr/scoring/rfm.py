"""A frozen RFM model: the cut-offs, rules and window of one fit, to apply to next month's orders."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.errors import InputError
from segmentr.io.engines import in_spark
from segmentr.io.orders import OrderColumns, open_log, read_orders
from segmentr.io.sources import ReadOptions, Source
from segmentr.messages import msg
from segmentr.scoring.drift import Drift, Histogram, with_findings
from segmentr.scoring.in_spark import score_log
from segmentr.scoring.rfm_rules import MEASURES, SCORES, Centre, Rule, logs_of
from segmentr.scoring.rfm_table import TableColumns, head_of, is_ready_table, read_ready_table
from segmentr.scoring.store import Model

# A log that covers less of the window than this would mark down most customers' orders and spend.
_LEAST_WINDOW_SHARE = 0.75
# A few quiet days at either end of an export are not worth a warning.
_FULL_WINDOW_SHARE = 0.95


@dataclass(frozen=True)
class RFMModel(Model):
    """Scores and segments customers as one fit did. It holds no customer's id or row.

    Attributes
    ----------
    recency, frequency, monetary : Histogram
        Each measure's `edges`, at which a higher band begins, and the fitted customers in each band.
    rules : tuple of Rule
        The first that holds gives the segment; failing that the nearest of `centres`, or `otherwise`.
    segments : tuple of str
        Every segment's name, in the order of the report.
    window_days, as_of
        The days over which orders and spend are counted, and the last of them at the fit.
        None for a model of a ready table.
    """

    kind: ClassVar[str] = "rfm"

    recency: Histogram
    frequency: Histogram
    monetary: Histogram
    segments: tuple[str, ...]
    rules: tuple[Rule, ...]
    centres: tuple[Centre, ...]
    otherwise: str
    window_days: int | None
    as_of: dt.date | None
    columns: OrderColumns | None
    table_columns: TableColumns | None
    where: dict[str, tuple[str | float | bool | None, ...]]

    def __post_init__(self) -> None:
        named = {self.otherwise, *(rule.segment for rule in self.rules), *(c.segment for c in self.centres)}
        if unlisted := named - set(self.segments):
            raise ValueError(f"segment {min(unlisted)!r} is not listed")
        if (self.columns is None) == (self.table_columns is None):
            raise ValueError("it must name the columns of either a log or a ready table")
        if self.columns and (self.window_days or 0) < 1:
            raise ValueError("its window must be at least a day long")

    def score(
        self,
        source: Source,
        *,
        customer: str | None = None,
        date: str | None = None,
        amount: str | None = None,
        quantity: str | None = None,
        price: str | None = None,
        order: str | None = None,
        as_of: str | dt.date | None = None,
        where: Mapping[str, Any] | None = None,
        recency: str | None = None,
        frequency: str | None = None,
        monetary: str | None = None,
        **reading: Unpack[ReadOptions],
    ) -> pd.DataFrame:
        """Apply the frozen cut-offs, rules and window to a newer log or ready table.

        Parameters
        ----------
        source : path or frame
            An order log that covers the model's window, or a ready table.
        customer, date, amount, quantity, price, order, recency, frequency, monetary : str, optional
            Columns, as in `rfm`. Needed only where they differ from the fit's and cannot be found.
        as_of : date or str, optional
            The last day counted. By default the new log's last.
        where : mapping, optional
            The rows to keep. By default the fit's filter; ``{}`` keeps every row.
        **reading
            sheet, encoding, separator, decimal, date_order and header.

        Returns
        -------
        DataFrame
            Like the result's `customers`. ``attrs["receipt"]`` accounts for the rows, and
            ``attrs["drift"]`` lists how they differ from the fit's, which also raises a `DriftWarning`.
            A Spark DataFrame of orders is scored in place, and gives a Spark DataFrame.
        """
        where = self.where if where is None else where
        opened = open_log(source, where, **reading)
        head = head_of(opened)
        given = {"customer": customer, "date": date, "amount": amount}
        given |= {"recency": recency, "frequency": frequency, "monetary": monetary}
        if self.table_columns:
            fitted = asdict(self.table_columns).items()
            given |= {role: given[role] or name for role, name in fitted if name in head.columns}
        if is_ready_table(head, given):
            table = read_ready_table(source, given, where, **reading)
            findings = self._drift(table.customers)
            return with_findings(self.apply(table.customers), table.receipt, table.paths, findings)

        log = read_orders(
            opened,
            customer=customer,
            date=date,
            amount=amount,
            quantity=quantity,
            price=price,
            order=order,
            as_of=as_of,
            like=self.columns,
        )
        shortfall = self.check_span((log.as_of - log.first_day).days + 1)
        if in_spark(source):
            return score_log(log, self, shortfall)
        customers = log.customers(window_days=self.window_days)
        findings = [shortfall, *self._drift(customers)]
        return with_findings(self.apply(customers), log.receipt, log.paths, findings)

    def to_sql(
        self, dialect: str = "duckdb", table: str = "orders", as_of: str | dt.date | None = None
    ) -> str:
        """A query that gives the same scores and segments inside a database.

        Parameters
        ----------
        dialect : str
            "duckdb", "postgres", or another that SQLGlot writes: "snowflake", "bigquery", "mysql"...
        table : str
            A table with the fitted data's column names, its dates and amounts typed as such.
        as_of : date or str, optional
            The last day counted (yyyy-mm-dd). By default the table's last that is not in the future.
        """
        from segmentr.scoring import rfm_sql

        return rfm_sql.query(self, dialect, table, as_of)

    def segment_columns(self, dialect: str) -> list[str]:
        """SQL for r, f, m and segment, from columns recency, frequency, monetary and tenure."""
        from segmentr.scoring import rfm_sql, sql

        return [sql.render(item, dialect) for item in rfm_sql.segment_columns(self)]

    def check_span(self, span_days: int) -> Drift | None:
        """Refuse a log far shorter than the window, and flag one that is a little shorter."""
        if self.window_days is None or span_days >= _FULL_WINDOW_SHARE * self.window_days:
            return None
        if span_days < _LEAST_WINDOW_SHARE * self.window_days:
            raise InputError(
                f"The model counts orders and spend over a window of {self.window_days:,} days, but this log "
                f"covers only {span_days:,}, so every customer would look worse than they are. Give a log "
                f"with the last {self.window_days:,} days, or fit again with window_days={span_days}."
            )
        finding = msg(
            "The log covers {span:count} of the model's {window:count} days, so orders and spend run low.",
            span=span_days,
            window=self.window_days,
        )
        return Drift("window", finding)

    def apply(self, customers: pd.DataFrame) -> pd.DataFrame:
        """The measures of `customers` with their scores and segment."""
        measures = self.measures(customers)
        columns = {name: measures[name] for name in (*MEASURES, *SCORES)}
        columns["segment"] = pd.Index(self.segments).take(self.assign(measures)).array
        columns |= {
            name: customers[name].array for name in ("first_purchase", "last_purchase") if name in customers
        }
        return pd.DataFrame(columns, index=customers.index, copy=False)

    def measures(self, customers: pd.DataFrame) -> dict[str, NDArray[Any]]:
        """Everything that a rule may name. Without dates nobody is known to be new."""
        measures = {name: customers[name].to_numpy(copy=True) for name in MEASURES}
        for name, score in zip(MEASURES, SCORES, strict=True):
            edges = getattr(self, name).edges
            band = sum((measures[name] >= edge for edge in edges), np.zeros(len(customers), np.int8))
            measures[score] = (len(edges) - band if name == "recency" else band).astype(np.int64) + 1
        if "first_purchase" in customers:
            measures["tenure"] = measures["recency"] + active_days(customers)
        else:
            measures["tenure"] = np.full(len(customers), np.inf)
        return measures

    def assign(self, measures: Mapping[str, NDArray[Any]]) -> NDArray[np.intp]:
        """Each customer's place in `segments`."""
        places = np.full(len(measures["recency"]), self.segments.index(self.otherwise))
        if self.centres:
            logs = logs_of(measures, np.maximum, np.log)
            nearest = np.argmin([centre.distance(logs) for centre in self.centres], axis=0)
            places = np.array([self.segments.index(centre.segment) for centre in self.centres])[nearest]
        for rule in reversed(self.rules):
            np.putmask(places, rule.holds(measures), self.segments.index(rule.segment))
        return places

    def _drift(self, customers: pd.DataFrame) -> list[Drift | None]:
        # The lapsed pile up as a log grows, even in a steady business, and were never in the fit's bands.
        current = in_window(customers)
        return [getattr(self, name).drift(name, customers[name].to_numpy()[current]) for name in MEASURES]


def in_window(customers: pd.DataFrame) -> NDArray[np.bool_]:
    """Who made a purchase in the window. A ready table has no window, so everyone in it counts."""
    return (customers["frequency"].to_numpy() > 0) | ("first_purchase" not in customers)


def active_days(customers: pd.DataFrame) -> NDArray[np.int64]:
    """The days from each customer's first purchase to their last."""
    return day_numbers(customers["last_purchase"]) - day_numbers(customers["first_purchase"])


def day_numbers(dates: pd.Series) -> NDArray[np.int64]:
    """Days since 1970. A missing date becomes a huge negative number."""
    return dates.to_numpy().astype("datetime64[D]").view(np.int64)
