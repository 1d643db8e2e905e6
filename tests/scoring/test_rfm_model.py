import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

import segmentr as sg
from segmentr.scoring.drift import DriftWarning

pytestmark = pytest.mark.filterwarnings("error::segmentr.scoring.drift.DriftWarning")
COMPARED = ["recency", "frequency", "monetary", "r", "f", "m", "segment"]


@pytest.fixture(scope="module")
def log():
    return sg.datasets.orders(500)[["order_id", "customer_id", "order_date", "amount"]]


@pytest.fixture(scope="module")
def steady():
    """The same customers buying at the same rates for 545 days."""
    rng = np.random.default_rng(0)
    buyer = np.repeat(np.arange(3000), rng.poisson(rng.gamma(4, 4, 3000)))
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 545, len(buyer)), "D")
    return pd.DataFrame({"customer": buyer, "date": days, "amount": rng.lognormal(3, 0.5, len(buyer))})


@pytest.fixture(scope="module")
def fitted(steady):
    return sg.rfm(steady, as_of="2023-12-31")


@pytest.mark.parametrize("options", [{}, {"window_days": 200, "scheme": "eight"}, {"rules": {"A": "m > 3"}}])
def test_a_saved_model_repeats_the_fit(log, tmp_path, options):
    result = sg.rfm(log, **options)
    (tmp_path / "model.json").write_text(result.model.to_json())
    model = sg.load(tmp_path / "model.json")
    assert model == result.model
    scored = model.score(log[log.columns[::-1]])
    pd.testing.assert_frame_equal(scored, result.customers)
    assert scored.attrs["receipt"].rows_used == result.receipt.rows_used


def test_a_steady_business_does_not_move_in_180_days(steady, fitted):
    before, after = (
        each["segment"].value_counts(True) for each in (fitted.customers, fitted.model.score(steady))
    )
    assert after.sub(before, fill_value=0).abs().max() < 0.025


def test_a_price_rise_is_drift_in_spend_alone(steady, fitted):
    with pytest.warns(DriftWarning, match="monetary"):
        scored = fitted.model.score(steady.assign(amount=2 * steady["amount"]))
    assert [each.subject for each in scored.attrs["drift"]] == ["monetary"]


def test_a_short_log_is_flagged_and_a_much_shorter_one_refused(steady, fitted):
    with pytest.warns(DriftWarning, match="covers 334 of the model's 365"):
        fitted.model.score(steady, as_of="2023-11-30")
    with pytest.raises(sg.InputError, match=r"window of 365 days.*only 31"):
        fitted.model.score(steady, as_of="2023-01-31")


def test_the_filter_is_frozen_too(log):
    shops = log.assign(Shop=np.where(log["order_id"] % 3, "North", "South"))
    result = sg.rfm(shops, where={"shop": "north"})
    pd.testing.assert_frame_equal(result.model.score(shops), result.customers)


def test_a_ready_table_model_scores_row_by_row(fitted):
    table = fitted.customers[["recency", "frequency", "monetary"]].set_axis(["a", "b", "c"], axis=1)
    result = sg.rfm(table, recency="a", frequency="b", monetary="c")
    pd.testing.assert_frame_equal(result.model.score(table[:1]), result.customers[:1])


@pytest.fixture(params=["duckdb", "postgres"])
def database(request):
    """Run a model's SQL on a frame."""

    def in_duckdb(model, frame, **options):
        with duckdb.connect() as connection:
            connection.register("my lines", frame)
            return connection.sql(model.to_sql("duckdb", '"my lines"', **options)).df()

    def in_postgres(model, frame, **options):
        connection = request.getfixturevalue("postgres")
        types = {"i": "bigint", "f": "numeric", "M": "timestamp"}
        names = {name: name.replace('"', '""') for name in frame}
        columns = ", ".join(
            f'"{names[name]}" {types.get(kind.kind, "text")}' for name, kind in frame.dtypes.items()
        )
        with connection.transaction(force_rollback=True), connection.cursor() as cursor:
            cursor.execute(f'CREATE TEMP TABLE "my lines" ({columns})')
            with cursor.copy('COPY "my lines" FROM STDIN (FORMAT csv)') as copy:
                copy.write(frame.to_csv(index=False, header=False))
            rows = cursor.execute(model.to_sql("postgres", '"my lines"', **options)).fetchall()
            return pd.DataFrame(rows, columns=[column.name for column in cursor.description])

    return in_duckdb if request.param == "duckdb" else in_postgres


def with_statuses(log):
    rng = np.random.default_rng(0)
    words = rng.choice(
        ["Paid", "Paid", "Paid", "Paid", "Cancelled", "pending", "Refunded"], log["order_id"].max() + 1
    )
    log = log.assign(status=words[log["order_id"]], shop=log["order_id"] % 4)
    credits = log.iloc[::25].eval("amount = -amount")
    return pd.concat([log, credits.assign(order_date=credits["order_date"] + pd.Timedelta(days=3))])


def with_order_totals(log):
    totals = log.groupby("order_id")["amount"].transform("sum").round(2)
    return log.assign(amount=totals, refunded_amount=(totals.abs() / 3).round(2) * (log["order_id"] % 9 == 0))


def on_first_lines(log):
    totals = with_order_totals(log).drop(columns="refunded_amount")
    later = totals["order_id"].duplicated()
    return totals.assign(
        **{name: totals[name].mask(later) for name in ("customer_id", "order_date", "amount")}
    )


ODD = 'it\'s \\ "100%"; --\n$window'
LAYOUTS = {
    "plain": (lambda log: log, {}),
    "by day, in a window": (
        lambda log: log.drop(columns="order_id"),
        {"window_days": 200, "as_of": "2025-09-30"},
    ),
    "quantity and price": (
        lambda log: log.rename(columns={"amount": "price"}).assign(quantity=3),
        {"scheme": "eight"},
    ),
    "statuses and a filter": (with_statuses, {"where": {"shop": [0, 1, 2]}}),
    "order totals": (with_order_totals, {"order_totals": True}),
    "first lines": (on_first_lines, {}),
    "clusters": (lambda log: log, {"scheme": "clusters", "k": 5}),
    "odd names": (
        lambda log: log.rename(columns={"amount": 'a "b" $order'}).assign(shop=ODD[:-8]),
        {"amount": 'a "b" $order', "rules": {ODD: "r >= 4 or monetary < 20"}, "where": {"shop": ODD[:-8]}},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_sql_gives_the_same_customers(log, database, layout):
    arrange, options = LAYOUTS[layout]
    frame = arrange(log)
    result = sg.rfm(frame, **options)
    found = database(result.model, frame, as_of=options.get("as_of")).set_index("customer").sort_index()
    found = found.astype({"monetary": float})[COMPARED]
    pd.testing.assert_frame_equal(
        found, result.customers[COMPARED], check_dtype=False, check_index_type=False
    )


def test_sql_for_a_ready_table_keeps_its_columns(fitted, database):
    table = fitted.customers[["recency", "frequency", "monetary"]].reset_index()
    result = sg.rfm(table)
    found = database(result.model, table).set_index("customer").sort_index()
    assert found["segment"].tolist() == result.customers["segment"].tolist()


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake", "mysql", "tsql", "spark", "redshift"])
def test_other_dialects_parse(fitted, dialect):
    assert sqlglot.parse_one(fitted.model.to_sql(dialect), dialect=dialect).named_selects == [
        "customer",
        *COMPARED,
    ]


def test_sql_refuses_unknown_dialects_and_anything_but_a_table(fitted):
    with pytest.raises(sg.InputError, match="Did you mean 'postgres'"):
        fitted.model.to_sql("postgers")
    with pytest.raises(sg.InputError, match="not a table"):
        fitted.model.to_sql(table="read_csv('x')")
