"""A table written in any supported convention reads back equal."""

import csv
import gzip
import io
from datetime import date
from unittest import mock

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from segmentr.io.sources import delimited
from segmentr.io.table import read_table

ids = st.from_regex(r"0{0,2}[1-9][0-9]{0,17}|[A-Z]{2}-[0-9]{1,4}", fullmatch=True)
notes = st.text('abc ,;|\t"\n', max_size=8).map(lambda text: f"x{text}z")
rows = st.lists(
    st.tuples(ids, st.dates(date(1970, 1, 1), date(2039, 12, 31)), st.integers(-(10**9), 10**9), notes),
    min_size=3,
    max_size=40,
)
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d.%m.%y", "%Y%m%d", "%d %b %Y", "%B %d, %Y",
         "%d%b%y:%H:%M:%S",
         "%Y-%m-%dT23:59:59-08:00"]  # fmt: skip


@st.composite
def number_styles(draw):
    decimal, group = draw(
        st.sampled_from([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", " ")])
    )
    money = draw(st.sampled_from(["{}", "${}", "{} €", "EUR {}"]))
    negative = draw(st.sampled_from(["-{}", "({})", "{}-"]))

    def write(cents):
        digits = f"{abs(cents) // 100:,}".replace(",", group) + f"{decimal}{abs(cents) % 100:02}"
        return (negative if cents < 0 else "{}").format(money.format(digits))

    return write


@pytest.mark.parametrize("head", [delimited._HEAD_CHARACTERS, 300], ids=["read whole", "scanned"])
@settings(max_examples=15, phases=[Phase.generate])
@given(
    rows=rows,
    number=number_styles(),
    day=st.sampled_from(DATES),
    separator=st.sampled_from(",;\t|"),
    end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.booleans(),
    total=st.booleans(),
    packed=st.booleans(),
)
def test_round_trip(
    tmp_path_factory, head, rows, number, day, separator, end, quoting, encoding, title, total, packed
):
    # One late day in an early century makes the order of the fields plain.
    rows = [*rows, ("NA", date(1999, 12, 25), 150, "xz")]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([["Sales report"], []] * title + [["id", "day", "amount", "note"]])
    lines = []
    for customer, when, cents, note in rows:
        lines.append(text.getvalue().count("\n") + 1)
        writer.writerow([customer, when.strftime(day), number(cents), note])
    writer.writerows([["Total", "", number(sum(row[2] for row in rows)), ""]] * total)
    path = tmp_path_factory.mktemp("trip") / "table.csv"
    content = text.getvalue().encode(encoding)
    path.write_bytes(gzip.compress(content) if packed else content)

    with mock.patch.object(delimited, "_HEAD_CHARACTERS", head):
        table = read_table(path)
    cents = (table.numbers("amount") * 100).round()
    assert (
        list(zip(table.text("id"), table.dates("day").dt.date, cents, table.text("note"), strict=True))
        == rows
    )
    assert table.lines.tolist() == lines
