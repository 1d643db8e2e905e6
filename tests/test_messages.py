import datetime
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentr.errors import unknown_name
from segmentr.messages import Wording, msg, plural


@pytest.mark.parametrize(
    ("form", "value", "expected"),
    [
        ("count", 4338.4, "4,338"),
        ("number", 0.05234, "0.052"),
        ("number", 41.234, "41.2"),
        ("number", 1362.2, "1,362"),
        ("number", 3.0, "3"),
        ("decimal", -0.001, "0.00"),
        ("money", 12.5, "12.50"),
        ("money", 1915.7, "1,916"),
        ("exact_money", 8310477.054, "8,310,477.05"),
        ("short_money", 8310477.054, "8.31M"),
        ("short_money", 999_950, "1M"),
        ("percent", 0.5437, "54%"),
        ("percent", 0.004, "0.4%"),
        ("percent", 0.00001, "<0.1%"),
        ("percent", 0.99999, ">99.9%"),
        ("times", 3.14, "3.1×"),
        ("km", 0.5, "500 m"),
        ("km", 44.2, "44.2 km"),
        ("date", datetime.date(2024, 3, 4), "Mar 4, 2024"),
        ("capital", msg("near {place}", place="SoHo"), "Near SoHo"),
        ("count", math.nan, "–"),
        ("text", None, "–"),
    ],
)
def test_formats(form, value, expected):
    assert Wording().format_field(value, form) == expected


def test_locale_and_currency():
    german = Wording(locale="de_DE", currency="EUR")
    assert german.exact_money(1234.5) == "1.234,50\xa0€"
    assert Wording(currency="GBP").money(1234.6) == "£1,235"


@given(st.floats(0, 1, exclude_min=True, exclude_max=True))
def test_a_part_is_never_called_none_or_all(share):
    assert Wording().percent(share) not in ("0%", "100%")


def test_plurals_follow_the_count():
    said = [str(plural("one site", "{n:count} sites", n=n)) for n in (0, 1, 1200)]
    assert said == ["0 sites", "one site", "1,200 sites"]


def test_a_users_text_is_never_taken_for_a_template():
    assert str(msg("Column {name}", name="{x.__class__} {{")) == "Column {x.__class__} {{"


def test_a_misspelt_name_gets_the_nearest():
    assert "Did you mean 'Customer ID'?" in str(unknown_name("column", "custmer id", ["Date", "Customer ID"]))
