import numpy as np
import pandas as pd
import pytest

import segmentr as sg


@pytest.fixture(scope="session")
def shop():
    """Make a log in which customers arrive, buy every `cycle` days on average, and leave after `stay`."""

    def make(customers=1500, days=540, cycle=40, stay=300, seed=0):
        rng = np.random.default_rng(seed)
        start = rng.uniform(-2 * stay, days, customers) if stay else np.zeros(customers)
        end = start + (rng.exponential(stay, customers) if stay else days)
        buyer = np.repeat(np.arange(customers), rng.poisson(rng.gamma(3, days / cycle / 3, customers)))
        day = rng.integers(0, days, len(buyer))
        amount = rng.lognormal(3.5, 0.6, customers)[buyer] * rng.lognormal(0, 0.4, len(buyer))
        log = pd.DataFrame(
            {
                "customer": [f"c{each}" for each in buyer],
                "date": pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "D"),
                "amount": amount.round(2),
            }
        )
        return log[(day >= start[buyer]) & (day < end[buyer])].reset_index(drop=True)

    return make


@pytest.fixture(scope="session")
def log(shop):
    return shop(customers=3000)


@pytest.fixture(scope="session")
def result(log):
    return sg.rfm(log)


@pytest.fixture(scope="session")
def orders():
    """Make a log from (customer, date, amount) rows."""
    return lambda *rows: pd.DataFrame(rows, columns=["customer", "date", "amount"])
