from datetime import datetime
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from segmentr.io.table import read_table

COLUMNS = {"id": ["007", "NA"], "amount": ["1.234,50", "2,00"], "day": [datetime(2024, 3, 4), None]}


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        lambda columns: duckdb.from_arrow(pa.table(columns)),
    ],
    ids=["pandas", "Polars", "lazy Polars", "Arrow", "DuckDB"],
)
def test_text_in_a_frame_is_typed_as_in_a_file(make):
    table = read_table(make(COLUMNS))
    assert table.text("id").tolist() == ["007", "NA"]
    assert table.typed("amount").tolist() == [1234.5, 2]
    assert table.typed("day")[0] == datetime(2024, 3, 4)
    assert table.paths == ()


def test_every_pandas_type():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None], "Int64"),
            "single": np.array([12.1, np.inf], "float32"),
            "exact": [Decimal("1.10"), None],
            "mixed": [1.5, "2.5"],
            "tenure": pd.to_timedelta([36, 48], "h"),
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "flag": [True, None],
            "plan": pd.Categorical(["b", "a"]),
            "band": pd.cut([1, 9], [0, 5, 10]),
            "tags": [["a"], ["b"]],
            "nothing": None,
        }
    )
    before = frame.copy(deep=True)
    table = read_table(frame)
    assert [table.typed(column)[0] for column in table.columns[:-1]] == [
        1, 12.1, 1.1, 1.5, 1.5, datetime(2024, 1, 1), True, "b", "(0, 5]", "['a']",
    ]  # fmt: skip
    assert table.typed("nothing").isna().all()
    assert table.typed("band").cat.ordered
    pd.testing.assert_frame_equal(frame, before)


def test_a_polars_enum_keeps_its_order():
    frame = pl.DataFrame({"size": ["L", "S"]}, schema={"size": pl.Enum(["S", "M", "L"])})
    assert read_table(frame).typed("size").cat.categories.tolist() == ["S", "M", "L"]


def test_a_named_index_is_a_column_and_stays_the_index():
    frame = pd.DataFrame({"plan": ["a", "b"]}, index=pd.Index(["007", "8"], name="customer"))
    table = read_table(frame, where={"plan": "b"})
    assert (table.text("customer").tolist(), table.index.tolist()) == (["8"], ["8"])
    assert table.original().to_dict("list") == {"customer": ["8"], "plan": ["b"]}


@pytest.mark.parametrize("zone", ["UTC", "America/New_York", "+05:30", "-03:30"])
def test_a_large_parquet_file_reads_as_its_frame(tmp_path, zone):
    frame = pd.DataFrame(
        {
            "at": pd.date_range("2024-03-01 23:30", periods=10_001, freq="h", tz=zone),
            "wait": pd.Timedelta(hours=36),
            "plan": pd.Categorical(["a"] * 10_001),
        }
    )
    frame.to_parquet(tmp_path / "a.parquet")
    table = read_table(tmp_path / "a.parquet")
    assert table.dates("at").tolist() == frame["at"].dt.tz_localize(None).tolist()
    assert (table.typed("wait").iloc[-1], table.typed("plan").iloc[-1], table.lines[-1]) == (1.5, "a", 10_001)


def test_nested_json_and_long_ids(save):
    table = read_table(save('{"customer": {"id": 123456789012345678}}\n{"customer": null}\n', "a.jsonl"))
    assert table.text("customer.id").fillna("").tolist() == ["123456789012345678", ""]
