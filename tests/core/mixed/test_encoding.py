from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from segmentr import InputError
from segmentr.core.mixed.encoding import encode, encode_like

nan = np.nan
DAYS = ["1970-01-02", None, "1970-01-05"]


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (pd.array([3, None, 1], dtype="Int64"), "numeric", [3, nan, 1]),
        (pd.array([3, None, 1], dtype="double[pyarrow]"), "numeric", [3, nan, 1]),
        (pd.Series([3, pd.NA, 1.5], dtype=object), "numeric", [3, nan, 1.5]),
        ([Decimal("2.5"), None, Decimal(1)], "numeric", [2.5, nan, 1]),
        (pd.to_datetime(DAYS), "numeric", [1, nan, 4]),
        (pd.to_datetime(DAYS, utc=True).tz_convert("Asia/Tokyo"), "numeric", [1, nan, 4]),
        ([date(1970, 1, 2), None, date(1970, 1, 5)], "numeric", [1, nan, 4]),
        (pd.to_timedelta(["12h", None, "48h"]), "numeric", [0.5, nan, 2]),
        (["b", None, "a"], "nominal", [1, nan, 0]),
        (pd.array(["b", None, "a"], dtype="string"), "nominal", [1, nan, 0]),
        (["b", 7, "a"], "nominal", [1, 2, 0]),
        ([True, False, True], "nominal", [1, 0, 1]),
        (pd.array([True, None, False], dtype="boolean"), "nominal", [1, nan, 0]),
        (pd.Categorical([20, None, 10]), "nominal", [1, nan, 0]),
        (pd.Categorical(["S", "L", None], ["S", "M", "L"], ordered=True), "ordered", [0, 2, nan]),
        ([None, None, None], "nominal", [nan, nan, nan]),
    ],
)
def test_each_type_of_column(cells, kind, values):
    frame = pd.DataFrame({"x": cells})
    table = encode(frame)
    assert table.columns[0].kind == kind
    assert_array_equal(table.values[0], values)
    assert_array_equal(encode_like(frame[::-1], table.columns).values[0], values[::-1])


@pytest.mark.parametrize("categorical", [1, -1, [1], "code", ["code"], [False, True], np.array([1])])
def test_ways_to_name_a_categorical_column(categorical):
    table = encode(pd.DataFrame({"x": [1, 2], "code": [7, 9]}), categorical)
    assert [column.kind for column in table.columns] == ["numeric", "nominal"]


def test_arrays_lists_and_polars_read_as_the_frame_does():
    rows = [[1.5, "b"], [2.0, "a"]]
    for table in (
        encode(rows),
        encode(np.array(rows, dtype=object)),
        encode(np.array(rows), categorical=[1]),
        encode(pl.DataFrame(rows, orient="row")),
    ):
        assert_array_equal(table.values, [[1.5, 2], [1, 0]])


def test_new_rows_are_matched_by_name_and_unseen_categories_listed():
    columns = encode(pd.DataFrame({"x": [1, 2], "c": ["a", "b"]})).columns
    new = pd.DataFrame({"extra": 0, "c": pd.Categorical(["z", "b"], ["unused", "z", "b"]), "x": [5, 6]})
    table = encode_like(new, columns)
    assert_array_equal(table.values, [[5, 6], [2, 1]])
    assert table.unseen == {"c": ["z"]}
    with pytest.raises(InputError, match=r"no column 'x'"):
        encode_like(new.drop(columns="x"), columns)
    with pytest.raises(InputError, match="encoded apart"):
        encode_like(encode(new[["x", "c"]]), columns)


GOOD = pd.DataFrame({"spend": [1.0, 2.0], "city": ["a", "b"]})


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (GOOD[:0], {}, "0 rows"),
        (GOOD.set_axis(["a", "a"], axis=1), {}, "Two columns are named 'a'"),
        (GOOD.assign(spend=[1, np.inf]), {}, "'spend'.*infinite"),
        (GOOD.assign(spend=[1j, 2]), {}, "'spend' holds complex"),
        (GOOD.assign(city=[[1], [2]]), {}, "'city' must hold one plain value"),
        (GOOD.to_numpy(), {"categorical": [0]}, "Column 1 must hold numbers"),
        (GOOD, {"categorical": [2]}, "position 2"),
        (GOOD, {"categorical": ["cty"]}, "Did you mean 'city'"),
        (GOOD, {"categorical": [True]}, "needs 2 entries"),
        (GOOD, {"feature_weights": {"spnd": 2}}, "Did you mean 'spend'"),
        (GOOD, {"feature_weights": [1]}, "one weight per column"),
        (GOOD, {"feature_weights": [1, -1]}, "not negative"),
        (GOOD, {"feature_weights": [0, 0]}, "above zero"),
        (GOOD, {"feature_weights": ["high", 1]}, "must hold numbers"),
        ([1, 2, 3], {}, "Reshape your data"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(InputError, match=message):
        encode(table, **options)
