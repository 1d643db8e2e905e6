import numpy as np
import pandas as pd
import pytest

from segmentr.errors import InputError
from segmentr.io.table import read_table


def read(cells, **options):
    return read_table(pd.DataFrame({"amount": cells}), **options).numbers("amount").tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12,50", "1.234,50", "1 234,50 €", "-3,5", ",5", "1\u202f000"],
         [12.5, 1234.5, 1234.5, -3.5, 0.5, 1000]),
        (["$1,234.50", "(5.00)", "-$7", "$-7", "($2.50)", "$ (3)", "US$ 4", "5 USD"],
         [1234.5, -5, -7, -7, -2.5, -3, 4, 5]),
        (["¥１２", "￥3．5", "4元"], [12, 3.5, 4]),
        (["−5", "5-", "+5", " 6 ", "\xa07", "1.5e3", "1E-2", ".5"], [-5, -5, 5, 6, 7, 1500, 0.01, 0.5]),
        (["CHF 1'234.50", "CHF 1’000.25"], [1234.5, 1000.25]),
        (["Rs. 12,34,567.50", "Rs.5"], [1234567.5, 5]),
        (["R$ 1.234,56", "-R$ 2,00", "1,5E+02"], [1234.56, -2, 150]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1,234", "980", "12"], [1234, 980, 12]),
        (["40.769", "40.721"], [40.769, 40.721]),
        (["12%", "7.5 %"], [12, 7.5]),
    ],
)  # fmt: skip
def test_spellings(cells, expected):
    assert read(cells) == expected


def test_empty_in_any_spelling_is_not_a_fault():
    table = read_table(pd.DataFrame({"x": ["1.5", "", " ", "NA", "n/a", "-", "?", "NULL", "#DIV/0!", None]}))
    assert table.numbers("x").notna().tolist() == [True] + [False] * 9
    assert not table.receipt.notes


@pytest.mark.parametrize(
    "cell", ["about 5", "inf", "1_000", "1,23.5", "5-6", "--5", "1.2.3", "(5", "1e999", "5k"]
)
def test_a_stray_cell_is_empty_and_on_the_receipt(cell):
    table = read_table(pd.DataFrame({"x": ["1.5"] * 9 + [cell]}))
    assert np.isnan(table.numbers("x")[9])
    assert "One cell of x cannot be read, and counts as empty (line 10)" in str(table.receipt)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,234", "2,500"], "'amount'.*decimal='.'"),
        (["1.234 €", "2.500 €"], "'amount'.*decimal='.'"),
        (["12", "980", "1.234", "2.500", "3.100"], "'amount'.*decimal='.'"),
        (["$5.00", "€5.00"], "mixes currencies.*cannot be summed"),
        (["$5 USD", "$5 CAD"], "mixes currencies"),
        (["12,50", "12.50", "1,234"], "two ways.*decimal="),
        (["1", "2", "many", "few", "some"], "3 of its 5 values"),
    ],
)
def test_refusals(cells, message):
    with pytest.raises(InputError, match=message):
        read(cells)


def test_the_option_settles_it():
    assert read(["1,234", "2,500"], decimal=",") == [1.234, 2.5]
    assert read(["1,234", "2,500"], decimal=".") == [1234, 2500]
    assert read(["1.234", "2.500"], decimal=",") == [1234, 2500]


@pytest.mark.parametrize(("other", "expected"), [("0,25", [1.234, 2.5]), ("0.25", [1234, 2500])])
def test_another_column_settles_it(other, expected):
    assert read_table(pd.DataFrame({"x": ["1,234", "2,500"], "y": other})).numbers("x").tolist() == expected


def test_points_between_semicolons_are_in_doubt(tmp_path):
    (tmp_path / "a.csv").write_text("id;amount\nA;1.234\nB;2.500\n")
    with pytest.raises(InputError, match="decimal="):
        read_table(tmp_path / "a.csv").numbers("amount")


def test_the_last_of_many_rows_decides():
    assert read(["1.234"] * 12_000 + ["0,5"])[0] == 1234
    assert read(["7"] * 12_000 + ["0,5"])[-1] == 0.5
    with pytest.raises(InputError, match="mixes currencies"):
        read(["$7"] * 12_000 + ["€5"])


def test_where_picks_one_currency():
    frame = pd.DataFrame({"amount": ["$5.50", "€6.50"], "shop": ["us", "eu"]})
    assert read_table(frame, where={"shop": "eu"}).numbers("amount").tolist() == [6.5]
