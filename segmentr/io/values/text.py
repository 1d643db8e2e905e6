"""Cells as text: ids as written, keys that ignore case and spacing, and the ways of writing "no value"."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from segmentr.errors import InputError

#: One space of any kind, in the regular expressions of DuckDB and Arrow. People paste invisible ones.
SPACE = r"[\s\x{A0}\x{2000}-\x{200B}\x{202F}\x{3000}\x{FEFF}]"
#: ASCII words between single spaces, and not a formula. Such text needs no cleaning.
TIDY = "^[!-<>-~][!-~]*(?: [!-~]+)*$"

_ERROR_CELLS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
#: What databases, spreadsheets and data frames write for an empty cell. `NA` can be an id, so it is not here.
NO_TEXT = ("", "-", "--", "–", "—", "?", "n/a", "null", "(null)", r"\n", "nan", "<na>", "nat", *_ERROR_CELLS)
NO_ID = (*NO_TEXT, "none")
#: Words that may name a category, but in a column of numbers or dates can only mean that there is none.
NO_VALUE = (
    *NO_TEXT, ".", "na", "n.a.", "none", "nil", "unknown", "missing", "not available", "未知", "无", "空",
    "0000-00-00", "0000-00-00 00:00:00",
)  # fmt: skip

_NARROW = "".join(map(chr, range(ord("!"), ord("~") + 1)))
_FULL_WIDTH = "".join(map(chr, range(ord("！"), ord("～") + 1)))


def fold(text: object) -> str:
    """A name without regard to case, spacing or character width."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split())


def words(name: str) -> list[str]:
    """The words of a column's name: `InvoiceDate`, `invoice_date` and `Invoice date` give the same."""
    return re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def is_text(kind: pa.DataType) -> bool:
    return pa.types.is_large_string(kind) or pa.types.is_string(kind)


def is_date(kind: pa.DataType) -> bool:
    return pa.types.is_timestamp(kind) or pa.types.is_date(kind)


def is_blank(values: pa.Array | pa.ChunkedArray) -> NDArray[np.bool_]:
    """Which of `values` are empty in any spelling: what `blank_sql` says, for cells in memory."""
    blank = pc.is_null(values, nan_is_null=True)
    if is_text(values.type):
        keys = pc.utf8_lower(pc.utf8_trim_whitespace(values))
        blank = pc.or_(blank, pc.is_in(keys, pa.array(NO_VALUE, values.type)))
    return blank.to_numpy(zero_copy_only=False)


def filled(values: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """The `values` that are not blank, trimmed."""
    values = values.filter(~is_blank(values))
    return pc.utf8_trim_whitespace(values) if is_text(values.type) else values


def share(texts: pa.Array | pa.ChunkedArray, pattern: str) -> float:
    """The share of `texts` in which `pattern` is found; 0 if there are none."""
    return pc.mean(pc.match_substring_regex(texts, pattern)).as_py() or 0.0


def all_match(texts: pa.Array | pa.ChunkedArray, pattern: str) -> bool:
    """Whether `pattern` is found in each of `texts` that is not missing."""
    return pc.all(pc.match_substring_regex(texts, pattern), min_count=0).as_py()


def literal(text: str) -> str:
    """`text` as a SQL string."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def one_of(expression: str, texts: Iterable[str]) -> str:
    # Unlike a long IN list, this is not planned as a join, so it keeps the rows' order and stays lazy.
    return f"list_contains([{', '.join(map(literal, texts))}], {expression})"


def narrow_sql(text: str) -> str:
    """`text` with full-width letters and digits as ASCII."""
    narrowed = f"translate({text}, {literal(_FULL_WIDTH)}, {literal(_NARROW)})"
    return f"CASE WHEN regexp_matches({text}, '[！-～]') THEN {narrowed} ELSE {text} END"


def text_sql(cell: str, kind: pa.DataType) -> str:
    """A cell of any type as trimmed text. A whole number has no `.0`, and a date no midnight."""
    if pa.types.is_floating(kind):
        whole = f"{cell} = trunc({cell}) AND abs({cell}) < 1e18"
        return f"CASE WHEN {whole} THEN {cell}::BIGINT::VARCHAR ELSE {cell}::VARCHAR END"
    if pa.types.is_timestamp(kind):
        return f"replace({cell}::VARCHAR, ' 00:00:00', '')"
    if not is_text(kind):
        return f"{cell}::VARCHAR"
    # `="007"` is how exports keep Excel from dropping the zeros.
    trimmed = f"regexp_replace({cell}, '^{SPACE}+|{SPACE}+$', '', 'g')"
    unwrapped = rf"""regexp_replace({trimmed}, '^="(.*)"$', '\1')"""
    return f"CASE WHEN regexp_matches({cell}, '{TIDY}') THEN {cell} ELSE {unwrapped} END"


def id_sql(cell: str, kind: pa.DataType) -> str:
    """An id as written, or NULL where the cell says that there is none."""
    text = text_sql(cell, kind)
    if pa.types.is_integer(kind):
        return text
    known = f"CASE WHEN NOT {one_of(f'lower({text})', NO_ID)} THEN {text} END"
    if not is_text(kind):
        return known
    # An ASCII id that starts as no marker does and ends in no space is spared both tests:
    # they are a third of a scan.
    starts = " OR ".join(
        f"{cell} >= '{low}' AND {cell} < '{high}'" for low, high in ("0:", "AN", "O[", "an", "o{")
    )
    ends = " AND ".join(f"NOT ends_with({cell}, chr({code}))" for code in b" \t")
    return f"CASE WHEN ({starts}) AND strlen({cell}) = length({cell}) AND {ends} THEN {cell} ELSE {known} END"


def refuse_rounded_ids(name: str, ids: pa.ChunkedArray) -> None:
    """Refuse long ids that were stored as numbers and lost their last digits: they would merge customers."""
    if pa.types.is_floating(ids.type):
        exact = 2.0 ** (24 if ids.type == pa.float32() else 53)
        rounded = ids.filter(pc.greater(pc.abs(ids), exact))
    elif is_text(ids.type):
        rounded = ids.filter(pc.match_substring_regex(ids, r"^\d[.,]\d{1,14}[eE]\+\d\d$"))
    else:
        return
    if len(rounded):
        raise InputError(
            f"Column {name!r} has ids such as {rounded[0].as_py()!r}, which were stored as numbers and have "
            "lost their last digits. Export or load that column again as text."
        )


def key_sql(text: str) -> str:
    """Trimmed `text` without regard to case, spacing or character width."""
    spaced = f"regexp_replace(nfc_normalize({narrow_sql(text)}), '{SPACE}+', ' ', 'g')"
    return f"lower(CASE WHEN regexp_matches({text}, '{TIDY}') THEN {text} ELSE {spaced} END)"


def blank_sql(cell: str, kind: pa.DataType) -> str:
    """Whether a cell that should hold a number or a date is empty, in any of the usual spellings."""
    if is_text(kind):
        return f"coalesce({one_of(f'lower({text_sql(cell, kind)})', NO_VALUE)}, true)"
    return f"coalesce(isnan({cell}), true)" if pa.types.is_floating(kind) else f"({cell} IS NULL)"
