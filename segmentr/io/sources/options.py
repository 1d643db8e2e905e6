"""What can be read, the options that say how, and the limits."""

from __future__ import annotations

import codecs
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias, TypedDict

from segmentr.errors import InputError, unknown_name

#: A path, a glob, a list of paths, or a pandas, Polars, Arrow or DuckDB frame.
Source: TypeAlias = Any

# Each limit is far above real use, and is there so that a wrong or damaged file is refused at once.
MAX_COLUMNS = 20_000
MAX_CELL_CHARACTERS = 131_072
MAX_LINE_BYTES = 2_000_000
MAX_UNPACKED_BYTES = 50 * 2**30
MAX_WORKBOOK_BYTES = 4 * 2**30


class ReadOptions(TypedDict, total=False):
    """How to read a file, where its contents leave doubt. See docs/input.md."""

    sheet: str | int | None
    encoding: str | None
    separator: str | None
    decimal: Literal[".", ","] | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    header: int | None


def check_options(options: Mapping[str, Any]) -> None:
    """Refuse an unknown or impossible option."""
    for name in options:
        if name not in ReadOptions.__annotations__:
            raise unknown_name("reading option", name, ReadOptions.__annotations__)
    for name, allowed in (("decimal", (".", ",")), ("date_order", ("dmy", "mdy", "ymd"))):
        if options.get(name) not in (None, *allowed):
            raise InputError(f"{name}= must be {' or '.join(map(repr, allowed))}, not {options[name]!r}.")
    header = options.get("header")
    if header is not None and (not isinstance(header, int) or header < 0):
        raise InputError(f"header= must be the line of the column names, or 0 for none, not {header!r}.")
    if (encoding := options.get("encoding")) is not None:
        try:
            "".encode(codecs.lookup(encoding).name)
        except (LookupError, TypeError):
            raise InputError(f"There is no encoding {encoding!r}. Try 'utf-8', 'cp1252' or 'gbk'.") from None


def check_width(columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Keep the ones that you need."
        )
