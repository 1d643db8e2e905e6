"""Columns and filters that several pages share."""

import pandas as pd

from segmentr.messages import msg
from segmentr.profiling.report.document import SMALLEST_GROUP, Column

SEGMENT = Column("segment", msg("Segment"), "segment")
CUSTOMERS = Column("customers", msg("Customers"), "count")


def anonymous(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that stand for enough customers to be quoted or drawn."""
    return table[table["customers"] >= SMALLEST_GROUP]


def anonymous_curve(curve: pd.DataFrame, customers: int) -> pd.DataFrame:
    """The points of a curve over `share` of customers, far enough apart not to show one person's spend.

    Customers whose refunds exceed their spend take such a curve past 100% on its way; that is cut off.
    """
    step = next((step for step in (1, 2, 5, 10, 20) if step * customers >= 100 * SMALLEST_GROUP), None)
    return curve.iloc[::step].dropna().clip(0, 1) if step else curve.iloc[:0]
