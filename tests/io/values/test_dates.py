import pandas as pd
import pytest

from segmentr.errors import InputError
from segmentr.io.cells import open_cells
from segmentr.io.table import read_table


def read(cells, **options):
    dates = read_table(pd.DataFrame({"day": cells}), **options).dates("day")
    return [str(date).removesuffix(" 00:00:00") for date in dates]


ONE_MEANING = {
    "2024-03-04": "2024-03-04",
    " 2024-03-04\xa0": "2024-03-04",
    "19970101": "1997-01-01",
    "20240304103000": "2024-03-04 10:30:00",
    "2020/2/21 0:00": "2020-02-21",
    "2024.03.04": "2024-03-04",
    "14JUN09:17:58:34": "2009-06-14 17:58:34",
    "2024年3月4日": "2024-03-04",
    "2024年3月4日 10时30分": "2024-03-04 10:30:00",
    "2024/3/4 下午3:05:00": "2024-03-04 15:05:00",
    "２０２４－０３－０４": "2024-03-04",
    "2024-03-04T23:30:00-05:00": "2024-03-04 23:30:00",
    "2024-03-04T00:30:00.000+0530": "2024-03-04 00:30:00",
    "2024-03-04 23:30:00 -0500": "2024-03-04 23:30:00",
    "2024-03-04T23:30:00Z": "2024-03-04 23:30:00",
    "2024-03-04 23:30:00 UTC": "2024-03-04 23:30:00",
    "2024-03-04 23:30": "2024-03-04 23:30:00",
    "4 Mar 2024": "2024-03-04",
    "04-Oct-24": "2024-10-04",
    "1st August 2024": "2024-08-01",
    "Sept 4, 2024 1:05 PM PST": "2024-09-04 13:05:00",
    "March 4, 2024 at 12:05am": "2024-03-04 00:05:00",
    "Mon, 04 Mar 2024 10:00:00 GMT": "2024-03-04 10:00:00",
    "45355": "2024-03-04",
    "45355.5": "2024-03-04 12:00:00",
    "1709553600": "2024-03-04 12:00:00",
    "1709553600000": "2024-03-04 12:00:00",
}


@pytest.mark.parametrize("order", [None, "dmy", "mdy", "ymd"])
def test_spellings_with_one_meaning_are_never_swapped(order):
    assert dict(zip(ONE_MEANING, read(list(ONE_MEANING), date_order=order), strict=True)) == ONE_MEANING


def test_days_alone_agree_with_the_times():
    cells = open_cells(pd.DataFrame({"day": list(ONE_MEANING)}))
    days = cells.connection.sql(f"SELECT {cells.dates('day').day_sql} FROM cells").fetchall()
    assert [str(day) for (day,) in days] == [each[:10] for each in ONE_MEANING.values()]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["03/04/2024", "13/04/2024"], ["2024-04-03", "2024-04-13"]),
        (["3/4/2024 1:05 PM", "4/13/2024 0:00"], ["2024-03-04 13:05:00", "2024-04-13"]),
        (["31/12/22", "01/02/55"], ["2022-12-31", "1955-02-01"]),
        (["03.04.2024", "05.06.2024"], ["2024-04-03", "2024-06-05"]),
        (["05/05/2024", "2024-03-04"], ["2024-05-05", "2024-03-04"]),
        (["99/03/04", "98/12/31"], ["1999-03-04", "1998-12-31"]),
        ([19970101, 19980630], ["1997-01-01", "1998-06-30"]),
        ([45355.0, None], ["2024-03-04", "NaT"]),
        (pd.to_datetime(["2024-03-04 23:30"]).tz_localize("America/New_York"), ["2024-03-04 23:30:00"]),
        ([pd.Timestamp("2024-03-04 23:30-05:00"), pd.Timestamp("2024-03-04 23:30+08:00")],
         ["2024-03-04 23:30:00"] * 2),
    ],
)  # fmt: skip
def test_one_order_for_the_column(cells, expected):
    assert read(cells) == expected


@pytest.mark.parametrize(
    "cell", ["2024-02-30", "soon", "12:05:10", "epoch", "infinity", "2024-13-04", "7", "1997011"]
)
def test_what_is_no_date_is_empty(cell):
    assert read(["2024-03-04"] * 9 + [cell])[9] == "NaT"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["03/04/2024", "05/06/2024"], "'day'.*date_order='dmy'"),
        (["13/04/2024", "04/13/2024", "03/04/2024"], "two ways.*date_order="),
        ([f"24/03/{day:02}" for day in range(1, 29)], "year may come first.*date_order='ymd'"),
        (["a", "b", "c", "2024-01-01"], "should hold dates"),
    ],
)
def test_refusals(cells, message):
    with pytest.raises(InputError, match=message):
        read(cells)


def test_the_option_settles_it():
    assert read(["03/04/05"], date_order="dmy") == ["2005-04-03"]
    assert read(["03/04/05"], date_order="mdy") == ["2005-03-04"]
    assert read(["03/04/05"], date_order="ymd") == ["2003-04-05"]


def test_another_column_settles_it():
    table = read_table(pd.DataFrame({"ordered": ["03/04/2024"], "shipped": ["03/14/2024"]}))
    assert table.dates("ordered")[0] == pd.Timestamp("2024-03-04")
    assert "Dates in ordered: month first" in str(table.receipt)


def test_the_last_of_many_rows_decides():
    assert read(["03/04/2024"] * 12_000 + ["13/04/2024"])[0] == "2024-04-03"
