import pandas as pd
import pytest

from segmentr.errors import InputError
from segmentr.io.table import read_table


def column(cells):
    return read_table(pd.DataFrame({"x": cells}))


def test_ids_stay_as_written_after_many_plain_rows(tmp_path):
    ids = ["007", "07", "7", "123456789012345678", "123456789012345679", "NA", "+4412345", "a b", "A B"]
    rows = [f"{n},1" for n in range(100_000)] + [f"{each},1" for each in [*ids, "", " 8\t", "NULL", '="009"']]
    (tmp_path / "a.csv").write_text("\n".join(["id,n", *rows]))
    table = read_table(tmp_path / "a.csv")
    assert table.text("id").fillna("none")[100_000:].tolist() == [*ids, "none", "8", "none", "009"]
    assert table.lines[-1] == 100_014


def test_ids_stored_as_floats():
    assert column([17850.0, None, 1.5]).text("x").fillna("").tolist() == ["17850", "", "1.5"]


@pytest.mark.parametrize("ids", [["1.23457E+17"], [1.2345678901234568e17, None]])
def test_ids_that_lost_digits_are_refused(ids):
    with pytest.raises(InputError, match="lost their last digits"):
        column(ids).text("x")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Gold", " gold", "GOLD ", "Gold", "Ｇｏｌｄ", "basic"], ["Gold"] * 5 + ["basic"]),
        (["New York", "New York", "new\xa0 york", "Cafe\u0301", "Café", "Café"],
         ["New York"] * 3 + ["Café"] * 3),
        (["male", "NA", "", "?", "unknown", "None"], ["male", None, None, None, "unknown", "None"]),
        (["EU", "NA", "APAC"], ["EU", "NA", "APAC"]),
        (["M", "NA", "F"], ["M", None, "F"]),
        (["1", "2", "3"] * 9 + ["4+"], ["1", "2", "3"] * 9 + ["4+"]),
        (["25-34", "35-44"], ["25-34", "35-44"]),
        (["123456789012345678", "123456789012345679"], ["123456789012345678", "123456789012345679"]),
        (["TRUE", "false", ""], [True, False, None]),
        (["29.85", " ", "3"], [29.85, None, 3]),
    ],
)  # fmt: skip
def test_natural_types(cells, expected):
    assert [None if pd.isna(each) else each for each in column(cells).typed("x")] == expected


def test_categories_do_not_depend_on_row_order():
    cells = ["b", "B", "a", "A", "A"]
    for each in (cells, cells[::-1]):
        assert column(each).typed("x").cat.categories.tolist() == ["A", "B"]


def test_a_number_is_a_date_only_under_a_dates_name():
    table = read_table(
        pd.DataFrame({"signup_date": ["20240304"], "income": ["45355"], "sales_to_date": ["45355"]})
    )
    assert [table.typed(name)[0] for name in table.columns] == [pd.Timestamp("2024-03-04"), 45355, 45355]


def test_an_ambiguous_column_refuses_only_when_used():
    table = read_table({"day": ["03/04/2024"], "spend": ["1,234"], "age": ["30"]})
    assert table.typed("age")[0] == 30
    assert table.original().iloc[0].tolist() == ["03/04/2024", "1,234", 30]
    with pytest.raises(InputError, match="date_order="):
        table.typed("day")


def test_original_keeps_codes_and_loses_nothing():
    columns = {
        "user_id": ["1.10", "1.1"],
        "zip": ["01234", "12345"],
        "kids": ["2", ""],
        "spend": ["1,5", "2"],
    }
    original = read_table(columns | {"size": ["1", "big"]}).original()
    assert original.iloc[0].tolist() == ["1.10", "01234", 2, 1.5, "1"]
    assert original["kids"].dtype == "Int64"


ORDERS = pd.DataFrame(
    {
        "Status": ["Paid", " paid ", "void", None, "it's"],
        "store": [1, 2, 1, 2, 3],
        "code": ["1.0", "007", "2", "7", "x"],
        "online": [True, False, True, True, False],
        "day": pd.to_datetime(["2024-01-01"] + ["2024-01-02"] * 4),
    },
    index=list("abcde"),
)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ({"status": "PAID"}, "ab"),
        ({"status": ["void", "it's"]}, "ce"),
        ({"status": None}, "d"),
        ({"status": "paid", "store": "2"}, "b"),
        ({"code": 1}, "a"),
        ({"code": "007"}, "b"),
        ({"online": False}, "be"),
        ({"day": "2024-01-01"}, "a"),
    ],
)
def test_where(where, kept):
    table = read_table(ORDERS, where=where)
    assert "".join(table.index) == kept
    assert (table.receipt.rows_read, table.receipt.rows_used) == (5, len(kept))


def test_where_with_no_match_shows_the_values():
    with pytest.raises(InputError, match=r"No row matches.*'Paid'"):
        read_table(ORDERS, where={"status": "payed"})
