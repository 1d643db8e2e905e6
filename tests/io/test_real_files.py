"""Public files, read with no option. The figures are their publishers' or were computed with pandas."""

import pandas as pd
import pytest
import shapely

from segmentr.io.columns import AMOUNT, CUSTOMER, DATE
from segmentr.io.places import read_areas, read_points
from segmentr.io.table import read_table


@pytest.mark.parametrize(
    ("name", "customers", "total", "first_day"),
    [
        ("CDNOW_master.txt", 23_570, 2_500_315.63, "1997-01-01"),
        ("superstore_us.csv.gz", 793, 2_297_200.8603, "2018-11-08"),
        ("superstore_semicolon_cp1252.csv.gz", 793, 2_297_200.8603, "2019-11-08"),
        ("trad_flow_gbk.csv", 1_200, 3_582_646.7, "2009-06-14"),
    ],
)
def test_order_logs(data, name, customers, total, first_day):
    table = read_table(data / "transactions" / name)
    assert table.text(table.find(CUSTOMER)).nunique() == customers
    assert table.numbers(table.find(AMOUNT)).sum() == pytest.approx(total, abs=0.005)
    days = table.dates(table.find(DATE))
    assert (str(days[0].date()), days.hasnans) == (first_day, False)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("bank-full.csv.gz", {"sep": ";"}),
        ("marketing_campaign.csv", {"sep": "\t", "parse_dates": ["Dt_Customer"], "dayfirst": True}),
        ("Telco-Customer-Churn.csv", {"na_values": " "}),
        ("Mall_Customers.csv", {}),
        ("penguins.csv", {}),
        ("processed.cleveland.csv", {"na_values": "?"}),
        ("crx.data", {"header": None, "na_values": "?"}),
        ("australian.dat", {"header": None, "sep": " "}),
        ("soybean.csv", {"header": None}),
    ],
)
def test_customer_tables_equal_pandas_told_how(data, name, options):
    table, expected = read_table(data / "customers" / name), pd.read_csv(data / "customers" / name, **options)
    for column, (_, values) in zip(table.columns, expected.items(), strict=True):
        assert table.typed(column).dropna().to_dict() == values.dropna().to_dict(), column


def test_stores_in_the_boroughs(data):
    stores = read_points(data / "places" / "starbucks_us.csv.gz").frame
    boroughs = read_areas(data / "places" / "nybb_16a.zip").geometry
    assert (len(stores), shapely.contains_xy(boroughs, stores["lon"], stores["lat"]).sum()) == (10_843, 270)


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("uber-raw-data-apr14.csv.gz", 564_516),
        ("summer-travel-gps-full.csv", 1_759),
        ("sf_facility/SF_demand_205_centroid_uniform_weight.csv", 205),
    ],
)
def test_places(data, name, rows):
    assert len(read_points(data / "places" / name).frame) == rows
