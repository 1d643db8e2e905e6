"""Names are checked by recounting what their words say."""

import numpy as np
import pandas as pd
import pytest

import segmentr as sg
from segmentr.profiling.naming.meanings import read_meanings


@pytest.mark.parametrize(
    ("header", "label"),
    [
        ("MntWines", "Wine spend"),
        ("NumWebVisitsMonth", "Web visits per month"),
        ("avg_txn_amt", "Average transaction amount"),
        ("Annual Income (k$)", "Annual income (k$)"),
        ("V12", "V12"),
        ("年收入", "年收入"),
    ],
)
def test_a_header_is_made_readable(header, label):
    assert str(read_meanings([header], {}, {})[header].label) == label


def test_the_age_of_a_thing_is_not_the_customers():
    meanings = read_meanings(["age", "vehicle_age"], {}, {})
    assert [str(each.at("high").words) for each in meanings.values()] == ["older", "an older vehicle"]


def test_a_name_is_made_of_the_traits_that_set_a_segment_apart():
    rng = np.random.default_rng(0)
    group = np.arange(600) % 3
    table = pd.DataFrame(
        {
            "Income": rng.normal(np.array([90, 50, 20])[group], 5),
            "Kids": np.array([0, 2, 0])[group],
            "shoe size": rng.normal(40, 2, 600),
        }
    )
    names = sg.profile(table, group).segments.reset_index().set_index("label")["segment"]
    assert names["0"].startswith("High-income")
    assert "parents" in names["1"].lower() or "kids" in names["1"]
    assert names["2"].startswith("Lower-income")
    assert not names.str.contains("shoe").any()


def test_the_users_words_for_a_column_reach_the_names():
    table = pd.DataFrame({"V1": [*range(50), *range(200, 250)]})
    names = sg.profile(table, np.arange(100) // 50, column_labels={"v1": "Income"}).segments.index
    assert set(names) == {"High-income customers", "Lower-income customers"}


RECOUNTS = {
    "high-income": lambda table: table["Income"] > table["Income"].median(),
    "no kids": lambda table: table["Kidhome"] + table["Teenhome"] == 0,
    "with kids": lambda table: table["Kidhome"] + table["Teenhome"] > 0,
    "deal seekers": lambda table: table["NumDealsPurchases"] > table["NumDealsPurchases"].median(),
    "big spenders": lambda table: (spend := table.filter(like="Mnt").sum(axis=1)) > spend.median(),
    "low-spending": lambda table: (spend := table.filter(like="Mnt").sum(axis=1)) < spend.median(),
}


def test_the_names_of_a_real_table_are_true_of_most_members(data):
    customers = sg.personas(data / "customers/marketing_campaign.csv").customers
    for name, members in customers.groupby("segment").indices.items():
        said = [recount for words, recount in RECOUNTS.items() if words in name.lower()]
        assert said, name
        assert all(recount(customers).iloc[members].mean() > 0.5 for recount in said), name
