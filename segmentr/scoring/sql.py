"""Pieces of SQL for frozen models. They are syntax trees, so a user's text can only be a name or a value."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlglot import exp
from sqlglot.dialects import DIALECT_MODULE_NAMES
from sqlglot.errors import ErrorLevel, SqlglotError, UnsupportedError

from segmentr.errors import InputError, unknown_name

_DIALECT_ALIASES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}


def column(name: str, table: str | None = None) -> exp.Column:
    """The column of exactly this name."""
    return exp.column(name, table, quoted=True)


def number(value: float) -> Any:
    """A literal that reads back as the same float."""
    return exp.convert(int(value) if float(value).is_integer() and abs(value) < 1e15 else float(value))


def text(value: str) -> exp.Literal:
    return exp.Literal.string(value)


def source_table(name: str, dialect: str) -> exp.Table:
    """The user's table, written as they would in `dialect`: `orders`, `shop.orders`, `"Order lines"`."""
    try:
        table = exp.to_table(name, dialect=_dialect(dialect))
    except SqlglotError:
        table = None
    if table is None or not all(isinstance(part, exp.Identifier) for part in table.parts):
        raise InputError(
            f"table={name!r} is not a table's name. Write it as in a query, such as shop.orders, "
            "in your database's quotes if it has spaces."
        )
    return table


def first_match(cases: Iterable[tuple[Any, Any]], otherwise: Any) -> Any:
    """The value of the first (condition, value) whose condition holds."""
    branches = [exp.If(this=condition, true=value) for condition, value in cases]
    return exp.Case(ifs=branches, default=otherwise) if branches else otherwise


def nearest(distances: Sequence[Any], names: Sequence[str]) -> Any:
    """The name beside the least distance; the first of equals, as in `numpy.argmin`."""
    cases = (
        (exp.and_(*(distance <= later for later in distances[at + 1 :])), text(names[at]))
        for at, distance in enumerate(distances[:-1])
    )
    return first_match(cases, text(names[-1]))


def named(expressions: Mapping[str, Any]) -> list[Any]:
    """A select list that gives each expression its key as a name."""
    return [exp.alias_(expression, name, quoted=True) for name, expression in expressions.items()]


def render(tree: Any, dialect: str) -> str:
    """`tree` as text in `dialect`, or a refusal if that database cannot express it."""
    try:
        return tree.sql(dialect=_dialect(dialect), pretty=True, unsupported_level=ErrorLevel.RAISE)
    except UnsupportedError as error:
        raise InputError(f"This model cannot be written in {dialect} SQL: {error}") from None


def _dialect(name: str) -> str:
    key = str(name).strip().lower()
    key = _DIALECT_ALIASES.get(key, key)
    if key not in DIALECT_MODULE_NAMES:
        raise unknown_name("SQL dialect", name, ["duckdb", "postgres", *sorted(DIALECT_MODULE_NAMES)])
    return key
