"""The RFM recipe and what follows it, from files of every kind."""

import duckdb
import numpy as np
import pandas as pd

import segmentr as sg
from benchmarks.harness import Peer, Race, case, scratch

duckdb.sql("SET enable_progress_bar = false")


def log_file(lines, suffix=".csv", customer="(customer + 100000)::VARCHAR", each=10):
    """Two years of one-line orders in date order: about `each` a customer, though some have far more."""
    path = scratch(f"orders{suffix}")
    duckdb.sql(f"""COPY (
        SELECT 10000000 + line AS order_id, {customer} AS customer_id,
            DATE '2023-01-01' + (line * 730 // {lines})::INTEGER AS order_date,
            (1 + hash(line, 2) % 20000) / 100 AS amount
        FROM (SELECT range AS line,
            floor({lines // each} * (hash(range) / 2 ** 64) ** 1.5)::BIGINT AS customer
            FROM range({lines}))
    ) TO '{path}'""")
    return path


def by_pandas(read):
    log = read()
    table = log.groupby("customer_id").agg(
        last=("order_date", "max"), frequency=("order_id", "nunique"), monetary=("amount", "sum")
    )
    return table.assign(recency=(log["order_date"].max() - table["last"]).dt.days)


def same_figures(ours, peers):
    if (table := peers.get("pandas")) is not None:
        for measure in ("recency", "frequency", "monetary"):
            assert np.allclose(np.sort(ours.customers[measure]), np.sort(table[measure]))
    return f"{len(ours.customers):,} customers"


def csv_race(path, target=None):
    peer = Peer("pandas", lambda: by_pandas(lambda: pd.read_csv(path, parse_dates=["order_date"])), target)
    query = (
        f"SELECT customer_id, max(order_date), count(DISTINCT order_id), sum(amount) FROM '{path}' GROUP BY 1"
    )
    bare = Peer("a bare DuckDB query", lambda: duckdb.sql(query).df())
    return Race(lambda: sg.rfm(path), [peer, bare], same_figures)


@case("rfm, CSV", small=10_000, usual=1_000_000, large=10_000_000)
def rfm(lines):
    return csv_race(log_file(lines), 2 if lines >= 10_000_000 else None)


@case("rfm, CSV with long text ids", usual=1_000_000)
def rfm_text_ids(lines):
    return csv_race(log_file(lines, customer="md5(customer::VARCHAR) || '@example.com'"))


@case("rfm, past memory", large=100_000_000)
def rfm_past_memory(lines):
    path = log_file(lines, ".parquet")

    def check(ours, _):
        customers, total = duckdb.sql(
            f"SELECT count(DISTINCT customer_id), sum(amount) FROM '{path}'"
        ).fetchall()[0]
        assert len(ours.customers) == customers
        assert np.isclose(ours.customers["monetary"].sum(), total)
        return f"{customers:,} customers"

    return Race(lambda: sg.rfm(path), check=check)


@case("rfm with all that save writes, past memory", large=100_000_000)
def rfm_saved_past_memory(lines):
    path = log_file(lines, each=50)

    def ours():
        result = sg.rfm(path)
        result.save(scratch("out"))
        return result

    def check(result, _):
        assert result.customers["frequency"].sum() == lines
        return f"{len(result.customers):,} customers"

    return Race(ours, check=check)


@case("rfm, xlsx", small=5_000, large=500_000)
def rfm_xlsx(lines):
    path = scratch("orders.xlsx")
    pd.read_csv(log_file(lines), parse_dates=["order_date"]).to_excel(path, index=False, engine="xlsxwriter")
    peer = Peer("pandas", lambda: by_pandas(lambda: pd.read_excel(path, engine="calamine")))
    return Race(lambda: sg.rfm(path), [peer], same_figures)


@case("rfm with forecast, back-test and report", small=10_000, usual=1_000_000, large=10_000_000)
def rfm_in_full(lines):
    path = log_file(lines)

    def ours():
        result = sg.rfm(path)
        result.report(scratch("rfm.html"))
        return result

    def check(result, _):
        test = result.backtest()
        assert abs(test.expected_revenue / test.revenue - 1) < 0.25
        return f"back-test total {test.expected_revenue / test.revenue - 1:+.1%}"

    return Race(
        ours, [Peer("our scoring alone", lambda: sg.rfm(path), 1 / 3 if lines >= 10**7 else None)], check
    )


@case("RFMModel.score", small=10_000, usual=1_000_000, large=10_000_000)
def score(lines):
    fitted = sg.rfm(path := log_file(lines))

    def check(ours, _):
        assert ours["segment"].equals(fitted.customers["segment"])

    return Race(lambda: fitted.model.score(path), check=check)


@case("campaign and lift", small=1_000, usual=100_000, large=1_000_000)
def campaign(customers):
    table = sg.rfm(log_file(10 * customers, ".parquet")).customers

    def check(ours, _):
        assert abs(ours.loc["All segments", "treatment_response"] - 0.2) < 0.05

    return Race(lambda: sg.campaign(table).lift(table.index[::5]), check=check)
