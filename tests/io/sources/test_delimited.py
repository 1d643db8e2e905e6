import pytest

from segmentr.errors import InputError
from segmentr.io.table import read_table

pytestmark = pytest.mark.usefixtures("either_reader")

HEADER = "customer,date,amount\n"
ROWS = [f"C{n % 7},2024-01-{n % 28 + 1:02},{n}.5\n" for n in range(40)]
BODY = "".join(ROWS)
CLEAN = HEADER + BODY


def among(row):
    return HEADER + "".join(ROWS[:30]) + row + "".join(ROWS[30:])


SAME_TABLE = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   ").replace("\nC", "\n C"),
    "a space after each comma": CLEAN.replace(",", ", "),
    "quotes": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": among("").replace("\n", "\r\n", 25),
    "no last line end": CLEAN[:-1],
    "a byte-order mark": "\ufeff" + CLEAN,
    "a separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "a title": "Sales report,,\n,,\n" + CLEAN,
    "a title with a comma": "Sales, by day\n\n" + CLEAN,
    "export details": "Report:,Sales\nExported:,2024-02-01\n# Source: till, shop, web\n\n" + CLEAN,
    "group names above": "Who,,What\n" + CLEAN,
    "units below": HEADER + ",,USD\n" + BODY,
    "a trailing separator": CLEAN.replace("\n", ",\n"),
    "a trailing separator on the data": HEADER + BODY.replace("\n", ",\n"),
    "an empty first column": "," + CLEAN.replace("\n", "\n,")[:-1],
    "empty rows": among("\n,,\n") + ",,\n\n",
    "a line of spaces": among("   \n"),
    "a repeated header": among(HEADER),
    "a total": CLEAN + "Total,,800\n",
    "a short total with no line end": CLEAN + "Total,800",
    "a total in Chinese": CLEAN + ',合计：,"8,000.00"\n',
    "subtotals": among("Total,,450\n") + "Total,,350\nGrand total,,800\n",
    "a remark": CLEAN + "\nExported from the till on 1 February",
    "a code fence": "```csv\n" + CLEAN + "```\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_gives_the_clean_table(save, text):
    table = read_table(save(text))
    assert table.columns == ["customer", "date", "amount"]
    assert table.text("customer").tolist() == [row[:2] for row in ROWS]
    assert table.numbers("amount").sum() == 800
    assert (table.receipt.rows_read, table.receipt.rows_used) == (40, 40)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-16", "Zoë 王"),
        ("cp1252", "Zoë Müller"),
        ("mac-roman", "Françoise Müller et Chloé"),
        ("gbk", "上海市浦东新区的客户"),
        ("gbk", "张伟"),
        ("cp1252", "Crème brûlée"),
        ("cp1251", "Иван Петрович Смирнов"),
        ("cp932", "東京都のお客さま"),
    ],
)
def test_encodings(save, encoding, name):
    table = read_table(save(CLEAN + f"{name},2024-01-01,1\n", encoding=encoding))
    assert table.text("customer").iloc[-1] == name


def test_a_byte_that_fails_names_the_option(save):
    with pytest.raises(InputError, match="encoding="):
        read_table(save(CLEAN * 20 + "Zoë,2024-01-01,1\n", encoding="cp1252"), encoding="utf-8")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_lines_are_the_files_own(save, end):
    text = '"Sales\nreport"\n\n' + among('\n,,\n"two\nlines",2024-01-01,1\n')
    table = read_table(save(text.replace("\n", end)))
    assert table.lines.tolist() == [*range(5, 35), 37, *range(39, 49)]


def test_quotes(save):
    table = read_table(
        save(among('"Smith, ""Jo""",2024-01-01,1\n5" disk,2024-01-01,1\n"A" team,2024-01-01,1\n'))
    )
    assert table.text("customer").tolist()[30:33] == ['Smith, "Jo"', '5" disk', "A team"]


def test_a_row_with_too_many_cells_is_set_aside_and_a_short_one_kept(save):
    table = read_table(save(among("C1,2024-01-01,1,234.50\nC9,2024-01-01\n")))
    [entry] = table.receipt.set_aside
    assert (entry.key, entry.rows, entry.lines) == ("ragged", 1, (32,))
    assert (table.receipt.rows_read, len(table), table.numbers("amount").sum()) == (42, 41, 800)


def test_a_customer_called_total_stays(save):
    assert len(read_table(save(CLEAN + "Total,2024-01-05,800\n"))) == 41


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "C1,2024-0", "ends in the middle of a row"),
        (among('"C1,2024-01-01,1\n'), "Line 32 .* quote that is not closed"),
        (among('"C1,2024-01-01,1\n') + '"C2",2024-01-01,1\n', "Line 32 .* quote that is not closed"),
        (HEADER + BODY.replace(".", ","), "do not have the 3 cells.*line 2"),
        (among("x" * 200_000 + ",2024-01-01\n"), "131,072 characters"),
    ],
    ids=["cut off", "open quote", "stray quote", "bare decimal commas", "huge cell"],
)
def test_refusals(save, text, message):
    with pytest.raises(InputError, match=message):
        read_table(save(text))


def test_aligned_columns_may_hold_spaces(save):
    table = read_table(save("Full name     Spend\n" + "Ann Lee       12.5\nBo            7\n" * 20))
    assert table.text("Full name").tolist()[:2] == ["Ann Lee", "Bo"]


def test_one_column(save):
    table = read_table(save("city\n" + "New York\n\nRome\nSan Luis Obispo\n" * 20))
    assert (table.columns, len(table), table.lines[-1]) == (["city"], 60, 81)
