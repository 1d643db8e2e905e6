"""An order log, in a file or in an engine, reduced to per-customer figures with a receipt."""

from segmentr.io.orders.columns import OrderColumns
from segmentr.io.orders.figures import COMEBACK_DAYS
from segmentr.io.orders.history import CustomerDays, DayBlocks
from segmentr.io.orders.log import OrderLog, open_log, read_orders

__all__ = [
    "COMEBACK_DAYS",
    "CustomerDays",
    "DayBlocks",
    "OrderColumns",
    "OrderLog",
    "open_log",
    "read_orders",
]
