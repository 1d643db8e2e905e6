"""Cells as text: ids as written, keys that ignore case and spacing, and the ways of writing "no value"."""

import re
import unicodedata
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from segmentr.errors import InputError

#: One space of any kind, in the regular expressions of DuckDB and Arrow. People paste invisible ones.
SPACE = r"[\s\p{Z}\x{200B}\x{FEFF}]"

_ERROR_CELLS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
#: What databases, spreadsheets and data frames write for an empty cell. `NA` can be an id, so it is not here.
NO_TEXT = ("", "-", "--", "–", "—", "?", "n/a", "null", "(null)", r"\n", "nan", "<na>", "nat", *_ERROR_CELLS)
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


def filled(values: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """The `values` that are not empty in any spelling, trimmed."""
    values = values.drop_null()
    if not is_text(values.type):
        return values
    values = pc.utf8_trim_whitespace(values)
    return values.filter(pc.invert(pc.is_in(pc.utf8_lower(values), pa.array(NO_VALUE, values.type))))


def share(texts: pa.Array | pa.ChunkedArray, pattern: str) -> float:
    """The share of `texts` in which `pattern` is found; 0 if there are none."""
    return pc.mean(pc.match_substring_regex(texts, pattern)).as_py() or 0.0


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
    plain = f"regexp_matches({cell}, '^[!-<>-~](?:.*[!-~])?$')"
    return f"CASE WHEN {plain} THEN {cell} ELSE {unwrapped} END"


def id_sql(cell: str, kind: pa.DataType) -> str:
    """An id as written, or NULL where the cell says that there is none."""
    text = text_sql(cell, kind)
    if pa.types.is_integer(kind):
        return text
    known = f"CASE WHEN NOT {one_of(f'lower({text})', (*NO_TEXT, 'none'))} THEN {text} END"
    if not is_text(kind):
        return known
    # Most ids have no space and end in a digit, which spares them both tests.
    return f"CASE WHEN regexp_full_match({cell}, '[!-<>-~]*[0-9]') THEN {cell} ELSE {known} END"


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
            f"Column {name!r} has ids such as {rounded[0].as_py()!r}, which were stored as numbers and have lost "
            "their last digits. Export or load that column again as text."
        )


def key_sql(text: str) -> str:
    """Trimmed `text` without regard to case, spacing or character width."""
    spaced = f"regexp_replace(nfc_normalize({narrow_sql(text)}), '{SPACE}+', ' ', 'g')"
    plain = f"regexp_full_match({text}, '[!-~]+(?: [!-~]+)*')"
    return f"lower(CASE WHEN {plain} THEN {text} ELSE {spaced} END)"


def blank_sql(cell: str, kind: pa.DataType) -> str:
    """Whether a cell that should hold a number or a date is empty, in any of the usual spellings."""
    if is_text(kind):
        return f"coalesce({one_of(f'lower({text_sql(cell, kind)})', NO_VALUE)}, true)"
    return f"coalesce(isnan({cell}), true)" if pa.types.is_floating(kind) else f"({cell} IS NULL)"
