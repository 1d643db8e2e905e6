import gzip
import io
import zipfile

import pandas as pd
import pytest

from segmentr.errors import InputError
from segmentr.io.table import read_table

CSV = b"id,amount\n007,1.5\n8,2.5\n"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv.gz", gzip.compress(CSV)),
        ("a.zip", zipped({"out/a.csv": CSV, "__MACOSX/out/._a.csv": b"\0", "README.txt": b"Hello"})),
        ("really text.XLS", CSV),
        ("it's [1] 客户.csv", CSV),
        ("a.jsonl", b'{"id": "007", "amount": 1.5}\n\n{"amount": "2.5", "id": 8}\n'),
        ("a.json", b'[\n {"id": "007", "amount": 1.5},\n {"id": "8", "amount": 2.5}]'),
        ("a.parquet", pd.DataFrame({"id": ["007", "8"], "amount": [1.5, 2.5]}, index=[5, 3]).to_parquet()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_formats(save, name, content):
    table = read_table(path := save(content, name))
    assert (table.columns, table.paths, table.receipt.source) == (["id", "amount"], (path,), name)
    assert table.text("id").tolist() == ["007", "8"]
    assert table.numbers("amount").tolist() == [1.5, 2.5]


@pytest.mark.usefixtures("either_reader")
def test_monthly_files_are_matched_by_column_name(save, tmp_path):
    save("id,amount\n" + "A,1.5\n" * 100 + "Total,150\n", "m1 [a].csv")
    save("id,amount\n", "m2.csv")
    save("February\nAmount ;ID\n" + "2.5;B\n" * 100, "m3.csv")
    save(pd.DataFrame({"id": [7.0], "amount": [4]}).to_parquet(), "m4.parquet")
    table = read_table(tmp_path / "m*")
    assert len(table.paths) == 4
    assert table.numbers("amount").groupby(table.text("id")).sum().to_dict() == {"A": 150, "B": 250, "7": 4}
    assert table.lines.tolist() == [*range(2, 102), *range(3, 103), 1]


def test_files_with_other_columns_are_refused(save):
    with pytest.raises(InputError, match="only one has 'amount', 'price'"):
        read_table([save(CSV, "a.csv"), save(CSV.replace(b"amount", b"price"), "b.csv")])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n \n,,\n", "is empty"),
        (b"id,amount\n", "no rows"),
        (b"[]", "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "binary"),
        (b"<html><table></table></html>", "web page"),
        (gzip.compress(CSV * 50)[:-12], "cut off"),
        (zipped({"a.csv": CSV})[:-30], "cut off"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), "one table.*'a.csv', 'b.csv'"),
        (b"PAR1 and no more", "not a whole Parquet"),
        (b"\xd0\xcf\x11\xe0 and no more", "cannot be opened as a workbook"),
        (b'{"id": 1}\n{"id": ', "Line 2 .* JSON"),
        (b"a," * 30_000 + b"\n" + b"1," * 30_000, "limit is 20,000"),
        (b"x" * 3_000_000, "longer than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(save, content, message):
    with pytest.raises(InputError, match=message):
        read_table(save(content))


def test_a_file_that_unpacks_past_the_limit(save):
    with pytest.raises(InputError, match="unpacks to more than 64 MB"):
        read_table(save(gzip.compress(b"0" * 2**20) * 80))


def test_bad_paths(tmp_path):
    for source, message in [
        (tmp_path, "is a folder"),
        (tmp_path / "none.csv", "no file"),
        (tmp_path / "*.csv", "no file"),
        ("a,b\n" * 5_000, "no file"),
        ("https://example.invalid/a.csv", "only local files"),
        (42, "must be a path or"),
    ]:
        with pytest.raises(InputError, match=message):
            read_table(source)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"seperator": ";"}, "Did you mean 'separator'"),
        ({"separator": ";;"}, "one character"),
        ({"decimal": ";"}, "decimal= must be"),
        ({"date_order": "dym"}, "date_order= must be"),
        ({"encoding": "klingon"}, "no encoding"),
        ({"header": 9}, "header=9"),
        ({"header": -1}, "header= must be"),
        ({"sheet": "May"}, "for workbooks"),
        ({"where": "paid"}, "where= must"),
    ],
)
def test_impossible_options(save, option, message):
    with pytest.raises(InputError, match=message):
        read_table(save(CSV), **option)
