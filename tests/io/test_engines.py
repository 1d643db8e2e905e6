"""Real Spark and Ibis against the embedded engine."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import segmentr as sg
from segmentr.io import reducing
from segmentr.io.orders import read_orders
from segmentr.scoring.drift import DriftWarning


@pytest.fixture(params=["ibis", "spark"])
def engine(request):
    """Puts a pandas frame in an engine."""
    if request.param == "spark":
        spark = request.getfixturevalue("spark")
        return lambda frame: spark.createDataFrame(pa.Table.from_pandas(frame, preserve_index=False))
    import ibis

    return lambda frame: ibis.memtable(pa.Table.from_pandas(frame, preserve_index=False))


@pytest.fixture(scope="module")
def orders():
    random = np.random.default_rng(0)
    order = random.integers(900, size=1500)
    frame = pd.DataFrame(
        {
            "Customer ID": pd.Series(order % 211, dtype=float).mask(order % 97 == 0),
            "order.id": order,
            "date": pd.Timestamp("2023-01-01", tz="UTC") + pd.to_timedelta(order * 791 % 12_000, "h"),
            "amount": random.integers(-500, 9000, size=1500) / 100,
            "status": np.where(order % 11 == 0, "Cancelled", "paid"),
        }
    )
    frame.loc[0, "date"] = pd.Timestamp("2099-01-01", tz="UTC")
    return frame


@pytest.fixture(scope="module")
def customers():
    random = np.random.default_rng(0)
    kind = random.integers(3, size=600)
    return pd.DataFrame(
        {
            "id": np.arange(600),
            "annual income": [f"${each:,.2f}" for each in random.normal(30_000 * (kind + 1), 6_000)],
            "visits": pd.Series(random.poisson(3 + 6 * (kind == 1)), dtype=float).mask(
                random.random(600) < 0.1
            ),
            "joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(400, size=600) + 500 * kind, "D"),
            "channel": np.where(random.random(600) < 0.2 + 0.3 * kind, "web", "shop's"),
        }
    )


def tallies(receipt):
    return receipt.rows_read, [(entry.key, entry.rows, round(entry.amount, 4)) for entry in receipt.set_aside]


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Los_Angeles"])
def test_spark_counts_days_in_its_sessions_zone(spark, orders, zone):
    spark.conf.set("spark.sql.session.timeZone", zone)
    try:
        found = sg.rfm(spark.createDataFrame(pa.Table.from_pandas(orders)))
    finally:
        spark.conf.unset("spark.sql.session.timeZone")
    expected = sg.rfm(orders.assign(date=orders["date"].dt.tz_convert(zone)))
    pd.testing.assert_frame_equal(found.customers, expected.customers)
    assert tallies(found.receipt) == tallies(expected.receipt)
    assert not found.customers["recency"].equals(sg.rfm(orders).customers["recency"])


def test_an_ibis_table_gives_the_files_result(orders):
    import ibis

    plain = orders.assign(date=orders["date"].dt.tz_localize(None))
    found, expected = sg.rfm(ibis.memtable(plain), window_days=200), sg.rfm(plain, window_days=200)
    pd.testing.assert_frame_equal(found.customers, expected.customers)
    pd.testing.assert_frame_equal(found.forecast(), expected.forecast())
    assert tallies(found.receipt) == tallies(expected.receipt)
    assert "where they are stored" in str(found.receipt)


def test_text_totals_refunds_and_filters_are_read_as_in_a_file(engine):
    rows = [
        (f"00{n % 7}", f"#{n}", f"{n + 1}/03/2024 23:30", f"1.0{n:02},50", item,
         status if item == "x" else None, "2,5" if n == 3 else None, "web" if n else "Shop")
        for n, status in enumerate(["paid"] * 15 + ["refunded"] * 2)
        for item in "xy"
    ]  # fmt: skip
    frame = pd.DataFrame(
        rows, columns=["customer", "order", "date", "total", "item", "status", "refund", "channel"]
    )
    found, expected = (read_orders(source, where={"channel": "WEB"}) for source in (engine(frame), frame))
    pd.testing.assert_frame_equal(found.customers(), expected.customers())
    assert tallies(found.receipt) == tallies(expected.receipt)
    assert found.columns == expected.columns
    assert found.customers()["monetary"].sum() == sum(1000.5 + n for n in range(1, 15)) - 2.5
    assert [days.amount.tolist() for days in found.days()] == [
        days.amount.tolist() for days in expected.days()
    ]


def test_a_saved_rfm_model_scores_spark_in_place(spark, orders, tmp_path):
    dated = orders.assign(date=orders["date"].dt.date)
    (tmp_path / "model.json").write_text(sg.rfm(dated, as_of="2023-11-30").model.to_json())
    model, dearer = sg.load(tmp_path / "model.json"), dated.assign(amount=dated["amount"] * 3)
    with pytest.warns(DriftWarning, match="monetary") as warned:
        expected, scored = (
            model.score(each) for each in (dearer, spark.createDataFrame(pa.Table.from_pandas(dearer)))
        )
    assert str(warned[0].message) == str(warned[-1].message)
    found = scored.toArrow().to_pandas(date_as_object=False).set_index("customer").sort_index()
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)


@pytest.mark.parametrize("algorithm", ["auto", "kprototypes"])
def test_a_persona_model_scores_spark_in_place(spark, customers, algorithm):
    fitted = sg.personas(customers, k=3, algorithm=algorithm)
    rows = customers.assign(joined=customers["joined"].dt.date)
    found = fitted.model.score(spark.createDataFrame(pa.Table.from_pandas(rows))).toArrow().sort_by("id")
    assert found.column_names == fitted.customers.columns.tolist()
    assert found["segment"].to_pylist() == fitted.customers["segment"].tolist()
    np.testing.assert_allclose(found["margin"], fitted.customers["margin"], atol=2e-4)


def test_personas_are_fitted_on_a_sample_drawn_in_the_engine(engine, customers, monkeypatch):
    monkeypatch.setattr(reducing, "SAMPLE_ROWS", 150)
    table, web = engine(customers), int((customers["channel"] == "web").sum())
    result = sg.personas(table, k=3, where={"channel": "web"})
    assert 110 < len(result.customers) == result.receipt.rows_used < 190
    assert [(each.key, each.rows) for each in result.receipt.set_aside] == [
        ("where", 600 - web),
        ("not_sampled", web - len(result.customers)),
    ]
    assert "a random sample" in str(result.receipt)
    again = reducing.read_sample(table, {"channel": "web"})
    assert again.numbers("id").tolist() == result.customers["id"].tolist()


def test_demand_is_added_up_in_fine_cells(engine):
    random = np.random.default_rng(0)
    homes = np.array([51.5, -0.1]) + random.normal(0, 0.02, (150, 2))
    who = random.integers(150, size=2000)
    demand = pd.DataFrame(
        {"lat": homes[who, 0], "lon": homes[who, 1], "id": who, "spend": who % 9 + 1.0, "tier": who % 2}
    )
    demand.loc[:4, "lat"], demand.loc[5:6, "spend"] = np.nan, -1
    options = {"n_sites": 3, "radius_km": 1, "weight": "spend", "id": "id", "segment": "tier"}
    found, expected = sg.sites(engine(demand), **options), sg.sites(demand, **options)
    assert (found.receipt.rows_read, found.receipt.rows_used) == (2000, 1993)
    assert "cells about 10 m wide" in str(found.receipt)
    assert found.coverage == pytest.approx(expected.coverage, abs=0.005)
    assert found.hotspots["demand"].tolist() == pytest.approx(expected.hotspots["demand"].tolist())


def test_cells_grow_until_they_are_few_enough(monkeypatch):
    import ibis

    monkeypatch.setattr(reducing, "MOST_CELLS", 30)
    demand = pd.DataFrame({"lat": 10 + np.arange(1000) / 111_195, "lon": 5.0})
    points = reducing.read_demand_cells(ibis.memtable(demand))
    assert "cells about 40 m wide" in str(points.receipt)
    assert points.frame["weight"].sum() == points.frame["people"].sum() == 1000
