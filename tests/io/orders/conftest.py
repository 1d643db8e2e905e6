from itertools import count

import pytest

from segmentr.io.orders import read_orders


@pytest.fixture
def read(tmp_path):
    """Read a log from the lines of a CSV file, and check that its receipt reconciles with its customers."""
    names = count()

    def read(*lines, **options):
        path = tmp_path / f"orders{next(names)}.csv"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        log = read_orders(path, **options)
        assert log.receipt.amount_used == pytest.approx(log.customers()["monetary"].sum(), abs=1e-6)
        return log

    return read


@pytest.fixture
def figures():
    """A log's recency, frequency and monetary by customer."""

    def figures(log, **when):
        rows = log.customers(**when)[["recency", "frequency", "monetary"]].itertuples()
        return {customer: tuple(measures) for customer, *measures in rows}

    return figures


@pytest.fixture
def aside():
    """A log's rows, amount and example lines by reason."""
    return lambda log: {
        entry.key: (entry.rows, entry.amount and round(entry.amount, 6), entry.lines)
        for entry in log.receipt.set_aside
    }
