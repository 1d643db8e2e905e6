"""Seeded, realistic sample data for the demo, the examples and the benchmarks. No one in it is real.

The tables describe one wine and food shop in London, and join on `customer_id`.
"""

from __future__ import annotations

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.io.writing import csv_bytes, write_files

FIRST_DAY = np.datetime64("2024-01-01")
DAYS = 731
_KM_PER_DEGREE = 111.2

# The kinds of customer that the sample is drawn from; `personas` should find them again.
_KINDS = pd.DataFrame(
    [
        (0.22, 57, 96_000, 0.15, 1150, 190, 2.5, 0.06, 0.85, 1.00, 82),
        (0.31, 41, 61_000, 2.10, 170, 820, 5.0, 0.22, 0.70, 0.85, 58),
        (0.27, 27, 39_000, 0.10, 120, 140, 14.0, 0.16, 0.20, 0.45, 31),
        (0.20, 68, 25_000, 0.05, 45, 330, 1.0, 0.58, 0.55, 0.40, 24),
    ],
    columns=[
        "share", "age", "income", "children", "wine", "grocery", "visits", "discount", "member",
        "orders_a_month", "basket",
    ],
)  # fmt: skip
_CHANNELS = ["Store", "Website", "App"]
_CHANNEL_SHARES = np.array([[0.70, 0.25, 0.05], [0.12, 0.78, 0.10], [0.05, 0.13, 0.82], [0.90, 0.09, 0.01]])
_HOMES = ["Owner", "Renter"]
_HOME_SHARES = np.array([[0.92, 0.08], [0.72, 0.28], [0.08, 0.92], [0.55, 0.45]])

# Latitude, longitude, spread in km and share of customers of the districts where they live.
_DISTRICTS = np.array(
    [
        (51.538, -0.102, 0.9, 12), (51.462, -0.138, 0.9, 11), (51.545, -0.055, 0.8, 10),
        (51.492, -0.224, 0.8, 8), (51.503, -0.019, 0.6, 7), (51.556, -0.178, 0.7, 6),
        (51.421, -0.207, 0.7, 6), (51.474, -0.069, 0.7, 6), (51.461, -0.303, 0.6, 4),
        (51.513, -0.304, 0.7, 5), (51.478, -0.002, 0.6, 4), (51.583, -0.020, 0.6, 4),
        (51.505, -0.125, 5.5, 30),
    ]
)  # fmt: skip


def customers(n_customers: int = 4000, random_state: int = 0) -> pd.DataFrame:
    """One row per customer: age, income, household, spend by range, habits and a few blank incomes."""
    kinds = _kinds(n_customers, random_state)
    rng = np.random.default_rng([random_state, 1])

    def around(column: str, spread: float) -> NDArray[np.float64]:
        return kinds[column].to_numpy() * rng.lognormal(0, spread, n_customers)

    def one_of(options: list[str], shares: NDArray[np.float64]) -> NDArray[np.str_]:
        passed = rng.random(n_customers)[:, None] > shares[kinds.index].cumsum(axis=1)[:, :-1]
        return np.array(options)[passed.sum(axis=1)]

    return pd.DataFrame(
        {
            "customer_id": _ids(n_customers),
            "age": rng.normal(kinds["age"], 6.5).clip(18, 92).round().astype(int),
            "income": np.where(rng.random(n_customers) < 0.02, np.nan, around("income", 0.26).round(-2)),
            "children": rng.binomial(3, kinds["children"] / 3),
            "home": one_of(_HOMES, _HOME_SHARES),
            "channel": one_of(_CHANNELS, _CHANNEL_SHARES),
            "loyalty_member": np.where(rng.random(n_customers) < kinds["member"], "Yes", "No"),
            "wine_spend": around("wine", 0.55).round(2),
            "grocery_spend": around("grocery", 0.45).round(2),
            "web_visits": rng.poisson(kinds["visits"]),
            "discount_share": rng.beta(kinds["discount"] * 14, (1 - kinds["discount"]) * 14).round(2),
        }
    )


def orders(n_customers: int = 4000, random_state: int = 0) -> pd.DataFrame:
    """Two years of order lines, about eleven a customer, with some refunds and some guests' orders."""
    kinds = _kinds(n_customers, random_state)
    rng = np.random.default_rng([random_state, 2])
    # Each customer arrives, buys at a pace of their own, and one day stops.
    arrival = np.maximum(0, rng.uniform(-0.25 * DAYS, DAYS, n_customers))
    stay = np.minimum(DAYS - arrival, 420 * rng.weibull(0.8, n_customers))
    pace = kinds["orders_a_month"].to_numpy() / 30 * rng.gamma(1.1, 1 / 1.1, n_customers)
    buyer = np.repeat(np.arange(n_customers), 1 + rng.poisson(pace * stay))
    is_first = np.diff(buyer, prepend=-1) > 0
    day = (arrival[buyer] + np.where(is_first, 0, rng.random(len(buyer)) * stay[buyer])).astype(int)
    in_time = np.argsort(day, kind="stable")
    buyer, day = buyer[in_time], day[in_time]

    order = np.repeat(np.arange(len(buyer)), 1 + rng.poisson(0.8, len(buyer)))
    usual_line = kinds["basket"].to_numpy() / 1.8 * rng.lognormal(0, 0.4, n_customers)
    amount = (usual_line[buyer[order]] * rng.lognormal(0, 0.5, len(order))).round(2)
    is_refund, is_guest = (rng.random(len(buyer))[order] < share for share in (0.015, 0.02))
    return pd.DataFrame(
        {
            "order_id": 100_001 + order,
            "customer_id": pd.Series(_ids(n_customers).take(buyer[order])).mask(is_guest),
            "order_date": pd.to_datetime(FIRST_DAY + day[order]),
            "amount": np.where(is_refund, -amount, amount),
        }
    )


def demand(n_customers: int = 4000, random_state: int = 0) -> pd.DataFrame:
    """Where each customer lives, and what they spend in a year."""
    kinds = _kinds(n_customers, random_state)
    rng = np.random.default_rng([random_state, 3])
    lat, lon, spread_km, _ = rng.choice(
        _DISTRICTS, n_customers, p=_DISTRICTS[:, 3] / _DISTRICTS[:, 3].sum()
    ).T
    north, east = rng.normal(0, spread_km / _KM_PER_DEGREE, (2, n_customers))
    spend = (kinds["wine"] + kinds["grocery"]).to_numpy() * rng.lognormal(0, 0.4, n_customers)
    return pd.DataFrame(
        {
            "customer_id": _ids(n_customers),
            "lat": (lat + north).round(5),
            "lon": (lon + east / np.cos(np.radians(lat))).round(5),
            "spend": spend.round(2),
        }
    )


def stores() -> pd.DataFrame:
    """The shop's three stores."""
    rows = [("Islington", 51.5362, -0.1033), ("Chelsea", 51.4875, -0.1687), ("Borough", 51.5055, -0.0910)]
    return pd.DataFrame(rows, columns=["name", "lat", "lon"])


def save_samples(folder: str | PathLike[str] = ".") -> Path:
    """Write orders.csv, customers.csv, demand.csv and stores.csv into `folder`, keeping any that exist."""
    missing = (
        make
        for make in (orders, customers, demand, stores)
        if not Path(folder, f"{make.__name__}.csv").exists()
    )
    return write_files(folder, {f"{make.__name__}.csv": csv_bytes(make()) for make in missing})


def _kinds(n_customers: int, random_state: int) -> pd.DataFrame:
    """Each customer's kind: the same in every table for one seed."""
    return _KINDS.take(
        np.random.default_rng(random_state).choice(len(_KINDS), n_customers, p=_KINDS["share"])
    )


def _ids(n_customers: int) -> pd.Index:
    return "C" + pd.RangeIndex(1, n_customers + 1).astype(str).str.zfill(5)
