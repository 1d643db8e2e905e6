"""A persona model as one query: prepare each column, cost each segment, take the cheapest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sqlglot import exp

from segmentr.core.mixture.prototypes import CategoryTerm, NumberTerm, Prototypes
from segmentr.preparation.features import DAYS_PER_YEAR, NO, YES, Feature
from segmentr.preparation.scaling import Scale
from segmentr.preparation.space import Axis, Space
from segmentr.scoring import sql

# These can leave the working columns out of `SELECT *`. Elsewhere they stay, after the table's own.
_CAN_EXCLUDE = ("duckdb", "snowflake", "bigquery", "databricks", "clickhouse", "redshift")


def query(
    space: Space, prototypes: Prototypes, names: Sequence[str], dialect: str, table: str, column: str
) -> str:
    """Every row of `table`, and its segment's name in `column`."""
    numeric = [axis for axis in space.axes if axis.scale]
    nominal = [axis for axis in space.axes if not axis.scale]
    shaped = {f"_shaped{at}": _shaped(axis) for at, axis in enumerate(numeric)}
    numbers = {
        f"_number{at}": _scaled(sql.column(name), axis.scale)
        for at, (name, axis) in enumerate(zip(shaped, numeric, strict=True))
        if axis.scale
    }
    levels = {f"_level{at}": _position(axis.feature) for at, axis in enumerate(nominal)}
    costs = {f"_cost{at}": _cost(prototypes, at, list(numbers), list(levels)) for at in range(len(names))}

    steps = {"typed": shaped | levels, "scaled": numbers, "costed": costs}
    source, tree = sql.source_table(table, dialect), exp.Select()
    working: list[str] = []
    for name, columns in steps.items():
        if columns:
            step = exp.select("t.*", *sql.named(columns)).from_(exp.alias_(source, "t", table=True))
            tree = tree.with_(f"segmentr_{name}", as_=step, copy=False)
            source, working = exp.to_table(f"segmentr_{name}"), [*working, *columns]
    star = exp.Star()
    if dialect.strip().lower() in _CAN_EXCLUDE:
        star.set("except_" if "except_" in exp.Star.arg_types else "except", [*map(sql.column, working)])
    segment = sql.nearest([*map(sql.column, costs)], names)
    tree = tree.select(
        exp.Column(this=star, table=exp.to_identifier("t")), *sql.named({column: segment}), copy=False
    )
    return sql.render(tree.from_(exp.alias_(source, "t", table=True), copy=False), dialect)


def _double(value: Any) -> Any:
    return exp.cast(value, "double")


def _real(value: float) -> Any:
    """A literal that no database takes for a decimal of limited precision."""
    literal = exp.Literal.number(f"{abs(value):.16e}")
    return exp.paren(-literal) if value < 0 else literal


def _amount(feature: Feature) -> Any:
    """A numeric column in natural units."""
    cell = sql.column(feature.name)
    if feature.as_of is None:
        amount = _double(cell)
        for sentinel in feature.sentinels:
            amount = exp.Nullif(this=amount, expression=_real(sentinel))
        return amount
    if feature.stored == "number":
        return sql.number(feature.as_of.year) - _double(cell)
    days = _double(
        exp.DateDiff(
            this=exp.cast(sql.text(feature.as_of.isoformat()), "date"),
            expression=exp.cast(cell, "date"),
            unit=exp.var("DAY"),
        )
    )
    return days / _real(DAYS_PER_YEAR) if feature.kind == "age" else days


def _position(feature: Feature) -> Any:
    """A cell's place among its column's levels, or NULL."""
    cell = sql.column(feature.name)
    key = exp.Lower(this=exp.Trim(this=exp.cast(cell, "text")))
    if feature.kind == "flag":
        tests: list[Any] = [key.isin(*map(sql.text, words)) for words in (NO, YES)]
    elif feature.stored == "number":
        tests = [_double(cell).eq(sql.number(float(level))) for level in feature.levels]
    else:
        tests = [key.eq(exp.Lower(this=sql.text(level))) for level in feature.levels]
    return sql.first_match(((test, sql.number(at)) for at, test in enumerate(tests)), exp.null())


def _shaped(axis: Axis) -> Any:
    value = _amount(axis.feature) if axis.feature.is_numeric else _position(axis.feature)
    if axis.scale is None or axis.scale.bend is None:
        return value
    z = (value - _real(axis.scale.origin)) / _real(axis.scale.bend)
    # Not every database has ASINH. This form of it keeps its digits for negative numbers too.
    return exp.Sign(this=z.copy()) * exp.Ln(this=exp.Abs(this=z.copy()) + exp.Sqrt(this=z * z + 1))


def _scaled(value: Any, scale: Scale) -> Any:
    # LEAST and GREATEST disagree about NULL from one database to the next.
    ends = [(value < _real(scale.low), _real(scale.low)), (value > _real(scale.high), _real(scale.high))]
    return (sql.first_match(ends, value) - _real(scale.centre)) / _real(scale.spread)


def _cost(prototypes: Prototypes, segment: int, numbers: list[str], levels: list[str]) -> Any:
    costs, pulls, grips = [_real(prototypes.base_costs[segment])], [], [_real(1)]
    for name, term in zip(numbers, prototypes.numbers, strict=True):
        costs.append(_or_zero(_number_cost(name, term, segment, prototypes.power)))
        if slope := term.loading * term.precisions[segment]:
            pulls.append(_or_zero(_real(slope) * _gap(name, term, segment)))
            grips.append(_or_zero(sql.column(name) * 0 + _real(slope * term.loading)))
    for name, category in zip(levels, prototypes.categories, strict=True):
        costs.append(_level_cost(name, category, segment))
    if pulls:
        costs += [exp.Ln(this=_total(grips)), _real(-1) * exp.func("POWER", _total(pulls), 2) / _total(grips)]
    return _total(costs)


def _gap(name: str, term: NumberTerm, segment: int) -> Any:
    return sql.column(name) - _real(term.centres[segment])


def _number_cost(name: str, term: NumberTerm, segment: int, power: int) -> Any:
    gap = _gap(name, term, segment)
    size = exp.Abs(this=gap) if power == 1 else exp.func("POWER", gap, 2)
    return _real(term.precisions[segment]) * size + _real(term.charges[segment])


def _level_cost(name: str, term: CategoryTerm, segment: int) -> Any:
    cases = ((sql.column(name).eq(at), _real(costs[segment])) for at, costs in enumerate(term.costs))
    return sql.first_match(cases, _real(0))


def _or_zero(value: Any) -> Any:
    return exp.Coalesce(this=value, expressions=[_real(0)])


def _total(terms: Sequence[Any]) -> Any:
    """A balanced sum, since parsers limit how deeply expressions may nest."""
    if len(terms) == 1:
        return terms[0].copy()
    half = len(terms) // 2
    return exp.Paren(this=exp.Add(this=_total(terms[:half]), expression=_total(terms[half:])))
