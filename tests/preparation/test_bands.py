import pytest

from segmentr.preparation.bands import band_order


@pytest.mark.parametrize(
    "order",
    [
        ["Under 25", "25-34", "35-44", "45+"],
        ["Under 15K", "$15-24K", "$50-74K", "$100-124K", "250K+"],
        ["<500", "500-1K", "1K-5K", ">5K"],
        ["Less than $40K", "$40K - $60K", "$80K - $120K", "$120K +"],
        ["None", "1", "2", "3+"],
        ["0-6 months", "6-12 months", "1-2 years", "2+ years"],
        ["(0, 5]", "(5, 10]", "(10, 20]"],
        ["18岁以下", "18-25岁", "26岁以上"],
        ["Low", "MEDIUM", "high", "very_high"],
        ["S", "M", "L", "XL"],
        ["Bronze", "Silver", "Gold"],
    ],
)
def test_bands_come_back_in_order(order):
    assert band_order(sorted(order)) == order


def test_a_non_answer_stands_outside_the_order():
    assert band_order(["primary", "secondary", "tertiary", "unknown"]) == ["primary", "secondary", "tertiary"]


@pytest.mark.parametrize(
    "levels",
    [
        ["A1", "B2", "C3"],
        ["low", "high"],
        ["red", "low", "high"],
        ["18-24", "25-34", "students"],
        ["9-1", "8-2", "7-3"],
    ],
)
def test_other_categories_have_no_order(levels):
    assert band_order(levels) is None
