from datetime import date

import numpy as np
import pandas as pd
import pytest

from segmentr import InputError
from segmentr.io.table import read_table
from segmentr.preparation.customers import read_customers

ROWS = 200


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    return read_table(
        pd.DataFrame(
            {
                "CustomerID": rng.choice(10**6, ROWS, replace=False),
                "row": rng.permutation(ROWS),
                "first_name": rng.choice(["Ann", "Bo", "Cy"], ROWS),
                "contact": [f"p{at % 50}@example.com" for at in range(ROWS)],
                "phone": 4_400_000_000 + rng.integers(10**6, size=ROWS),
                "feedback": [
                    f"{at % 40} is how I would rate my last visit to the shop" for at in range(ROWS)
                ],
                "lat": rng.uniform(50, 51, ROWS),
                "country": "UK",
                "email": rng.choice(["Yes", "no"], ROWS),
                "mobile": rng.poisson(4, ROWS),
                "loyal": rng.integers(2, size=ROWS),
                "region": rng.integers(1, 6, ROWS),
                "plan": rng.choice([101, 205, 317], ROWS),
                "children": rng.integers(4, size=ROWS),
                "living_area": rng.integers(30, 300, ROWS),
                "pdays": np.where(np.arange(ROWS) % 2, -1, rng.integers(300, size=ROWS)),
                "visits": np.where(np.arange(ROWS) % 20, rng.integers(30, size=ROWS), 999),
                "band": rng.choice(["18-24", "25-34", "35+", "unknown"], ROWS),
                "job": ["astronaut", *rng.choice(["clerk", "cook"], ROWS - 1)],
                "year_birth": 1960 + np.arange(ROWS) % 40,
                "joined": pd.Timestamp("2020-06-30") - pd.to_timedelta(np.arange(ROWS), unit="D"),
            }
        )
    )


def test_each_column_is_taken_for_what_it_is(table):
    assert {name: each.kind for name, each in read_customers(table).features.items()} == {
        "email": "flag",
        "mobile": "number",
        "loyal": "flag",
        "region": "category",
        "plan": "category",
        "children": "number",
        "living_area": "number",
        "pdays": "number",
        "visits": "number",
        "band": "ordered",
        "job": "category",
        "year_birth": "age",
        "joined": "days_since",
    }


def test_every_column_is_on_the_receipt(table):
    subjects = " ".join(str(choice.subject) for choice in read_customers(table).choices)
    assert [name for name in table.columns if name not in subjects] == []


def test_values_are_in_natural_units(table):
    customers = read_customers(table)
    frame = customers.frame
    assert frame["joined"].tolist() == list(range(ROWS))
    assert frame["year_birth"][:2].tolist() == [60, 59]
    assert frame["pdays"].isna().sum() == ROWS / 2
    assert frame["visits"].max() < 30
    assert list(frame["band"].cat.categories) == ["18-24", "25-34", "35+"]
    assert frame["job"][0] == "astronaut"
    assert customers.features["job"].levels == ("clerk", "cook")


def test_decisions_can_be_overridden(table):
    kinds = {
        "region": "number",
        "children": "category",
        "job": ["cook", "clerk"],
        "pdays": "number",
        "plan": "ignore",
    }
    customers = read_customers(table, kinds=kinds, describe="loyal", as_of="2020-07-10")
    assert [customers.features[name].kind for name in ("region", "children", "job")] == [
        "number",
        "category",
        "ordered",
    ]
    assert customers.frame["pdays"].min() == -1
    assert customers.frame["joined"][0] == 10
    assert "plan" not in customers.frame
    assert "loyal" in customers.frame
    assert "loyal" not in customers.defining
    assert read_customers(table, features=["Row ", "lat"]).defining == ("row", "lat")


def test_a_slip_of_the_year_does_not_become_the_present():
    days = [*pd.date_range("2024-01-01", periods=60), pd.Timestamp("2099-01-01")]
    customers = read_customers(read_table(pd.DataFrame({"seen": days})))
    assert customers.features["seen"].as_of == date(2024, 2, 29)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"features": ["childrn"]}, "children"),
        ({"features": []}, "empty"),
        ({"features": ["job"], "describe": ["job"]}, "both"),
        ({"kinds": {"job": "text"}}, "no kind"),
        ({"kinds": {"job": ["low", "high"]}}, "lowest to highest"),
        ({"kinds": ["job"]}, "must map"),
        ({"as_of": "last week"}, "as_of"),
    ],
)
def test_impossible_options_are_refused(table, options, cause):
    with pytest.raises(InputError, match=cause):
        read_customers(table, **options)


def test_unknown_is_a_gap_and_not_a_kind_of_customer():
    table = pd.DataFrame({"contact": ["phone", "e-mail", "Unknown"] * 20, "region": ["NA", "EU"] * 30})
    features = read_customers(read_table(table)).features
    assert features["contact"].levels == ("e-mail", "phone")
    assert features["region"].levels == ("EU", "NA")


def test_outcomes_and_parts_of_dates_are_profiled_but_define_nothing_unless_named():
    table = read_table(
        pd.DataFrame({"age": range(20, 80), "month": ["may", "jun"] * 30, "y": [0, 0, 1] * 20})
    )
    found = read_customers(table)
    assert (list(found.frame), found.defining) == (["age", "month", "y"], ("age",))
    assert read_customers(table, features=["month", "y"]).defining == ("month", "y")
