import pytest

from segmentr.io.table import read_table


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        ("b,30.83,+\na,58.67,+\nb,24.5,-\n", ["column_1", "column_2", "column_3"], 3),
        ("Ann,2024-01-01,10\nBo,2024-01-02,20\n", ["column_1", "column_2", "column_3"], 2),
        ("40.7,-73.9\n40.8,-73.8\n", ["column_1", "column_2"], 2),
        ("customer,2023,2024\nAnn,5,6\nBo,7,8\n", ["customer", "2023", "2024"], 2),
        ("Spend\nid,name,2023,2024\n1,Ann,5,6\n2,Bo,7,8\n", ["id", "name", "2023", "2024"], 2),
        (",1,2\n1,0.5,0.7\n2,0.1,0.2\n", ["column_1", "1", "2"], 2),
        ("plan,city\ngold,Rome\nfree,Oslo\n", ["plan", "city"], 2),
        ("Members,\nplan,city\ngold,Rome\nfree,Oslo\n", ["plan", "city"], 2),
        ("name,age,city\nAnn,,Rome\nBo,30,Oslo\nCy,40,Oslo\n", ["name", "age", "city"], 3),
        ("name,age,spend\nAnn,NA,NA\nBo,30,5\nCy,40,6\n", ["name", "age", "spend"], 3),
        ("x,y\nNA,NA\n1,5\n2,6\n", ["x", "y"], 3),
        ("id,a,b,c,d\n1,,,,\n2,,,,\n3,x,,,\n", ["id", "a", "b", "c", "d"], 3),
        ("id,amount\n客户,金额\n1,5\n2,6\n", ["id", "amount"], 2),
        (' Order\xa0 id ,"Net\nspend",x,x\nA,5,1,2\n', ["Order id", "Net spend", "x", "x (2)"], 1),
        ("plan,spend\nTotal,5\nBasic,6\nTotal,7\n", ["plan", "spend"], 3),
        ("name,spend\nAnn,5\nBo,6\nTotal,11\n", ["name", "spend"], 2),
        ("name,spend\nAnn,5\nBo,6\nTotal Wine,12\n", ["name", "spend"], 3),
        ("name,age,spend\nAnn,30,5\nBo,40,6\nCy,,\n", ["name", "age", "spend"], 3),
    ],
)
def test_where_the_table_is(save, text, columns, rows):
    table = read_table(save(text))
    assert (table.columns, len(table)) == (columns, rows)


def test_the_option_names_the_header_line(save):
    path = save("a,b\nc,d\ne,f\n")
    assert read_table(path, header=2).columns == ["c", "d"]
    assert len(read_table(path, header=0)) == 3


def test_what_is_left_out_is_on_the_receipt(save):
    receipt = str(read_table(save("Report\nid,spend\n,EUR\nA,5\nB,6\nTotal,11\n")).receipt)
    assert "Column names: on line 2" in receipt
    assert "Line 3 holds units" in receipt
    assert "A total at the foot is left out" in receipt
