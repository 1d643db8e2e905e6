from datetime import date, datetime

import openpyxl
import pytest
import xlwt

from segmentr.errors import InputError
from segmentr.io.table import read_table

ORDERS = [["id", "day", "amount"], ["007", date(2024, 3, 4), 1.234], [8, datetime(2024, 3, 5, 10, 30), 2]]


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


def test_a_table_among_titles_and_totals(workbook):
    rows = [[], ["Sales report"], [], *ORDERS, [], ["Total", None, 3.234]]
    table = read_table(workbook(Notes=[["Read me"]], Data=[[None, *row] for row in rows]))
    assert table.columns == ["id", "day", "amount"]
    assert table.text("id").tolist() == ["007", "8"]
    assert table.dates("day").tolist() == [datetime(2024, 3, 4), datetime(2024, 3, 5, 10, 30)]
    assert table.numbers("amount").tolist() == [1.234, 2]
    assert table.lines.tolist() == [5, 6]
    assert "Sheet: Data" in str(table.receipt)


def test_typed_cells_among_text_keep_their_value(workbook):
    table = read_table(workbook(Data=[*ORDERS, [9, "5 Mar 2024", "1,234"]]))
    assert table.numbers("amount").tolist() == [1.234, 2, 1234]
    assert table.dates("day").dt.day.tolist() == [4, 5, 5]


def test_dates_that_excel_converted_in_the_wrong_order_are_put_back(workbook):
    # Opened in a US Excel, 03/04/2024 became 4 March, while 13/04/2024 stayed text.
    days = [date(2024, day, 4) if day <= 12 else f"{day}/04/2024" for day in range(1, 29)]
    table = read_table(workbook(Data=[["day", "amount"], *([day, 1] for day in days)]))
    assert table.dates("day").tolist() == [datetime(2024, 4, day) for day in range(1, 29)]
    assert "swapped day and month" in str(table.receipt)


def test_choosing_a_sheet(workbook):
    path = workbook(January=ORDERS + ORDERS[1:] * 9, February=ORDERS)
    with pytest.raises(InputError, match=r"'January', 'February'.*sheet="):
        read_table(path)
    assert len(read_table(path, sheet=" february")) == len(read_table(path, sheet=2)) == 2
    with pytest.raises(InputError, match="Did you mean 'February'"):
        read_table(path, sheet="Febuary")


def test_an_empty_workbook(workbook):
    with pytest.raises(InputError, match="is empty"):
        read_table(workbook(Data=[]))


def test_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for column, (name, value) in enumerate([("id", 17850), ("day", date(2024, 3, 4))]):
        sheet.write(0, column, name)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str="DD/MM/YYYY" if column else "General"))
    book.save(tmp_path / "book.xls")
    table = read_table(tmp_path / "book.xls")
    assert (table.text("id")[0], table.dates("day")[0]) == ("17850", datetime(2024, 3, 4))
