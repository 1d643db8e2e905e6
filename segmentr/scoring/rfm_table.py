"""A ready table with one row per customer and their recency, frequency and monetary value."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from segmentr.errors import InputError
from segmentr.io.cells import Cells, Where
from segmentr.io.columns import DATE, FREQUENCY, ID, MONETARY, RECENCY
from segmentr.io.engines import EngineTable
from segmentr.io.receipt import Receipt
from segmentr.io.sources import ReadOptions, Source
from segmentr.io.table import read_table
from segmentr.messages import msg

_ROLES = (RECENCY, FREQUENCY, MONETARY)


@dataclass(frozen=True)
class TableColumns:
    recency: str
    frequency: str
    monetary: str


@dataclass(frozen=True)
class ReadyTable:
    customers: pd.DataFrame
    columns: TableColumns
    receipt: Receipt
    paths: tuple[Path, ...]


def head_of(opened: Cells | EngineTable) -> Cells:
    """The first rows of what `open_log` gave."""
    return opened if isinstance(opened, Cells) else opened.head


def is_ready_table(head: Cells, given: Mapping[str, str | None]) -> bool:
    """Whether the columns `given` by role, or failing those the source's own, are a ready table's."""
    if any(given[role.option] for role in _ROLES):
        return True
    if given["date"] or given["amount"]:
        return False
    if not all(head.candidates(role) for role in _ROLES):
        return False
    # A log may carry each customer's figures on all their lines.
    ids = head.find(ID, given["customer"], required=False)
    repeats = ids is not None and head.sample[ids].drop_null().to_pandas().duplicated().any()
    return not (repeats and head.candidates(DATE))


def read_ready_table(
    source: Source, given: Mapping[str, str | None], where: Where | None, **reading: Unpack[ReadOptions]
) -> ReadyTable:
    table = read_table(source, where, **reading)
    names = {role.option: table.find(role, given[role.option]) for role in _ROLES}
    customers = pd.DataFrame({measure: table.numbers(name) for measure, name in names.items()})
    id_column = table.find(ID, given["customer"], required=False)
    ids = table.text(id_column) if id_column else pd.Series(table.index.astype(str))

    receipt = table.receipt.choosing(
        *(role.choice(names[role.option], given[role.option]) for role in _ROLES)
    )
    unnamed = ids.isna().to_numpy()
    incomplete = ~unnamed & customers.isna().any(axis=1).to_numpy()
    for key, reason, rows in (
        ("no_customer", msg("no customer id"), unnamed),
        ("incomplete", msg("no recency, frequency or monetary value"), incomplete),
    ):
        receipt = receipt.setting_aside(key, reason, rows.sum(), lines=table.lines[rows])
    customers = customers.set_axis(pd.Index(ids, name="customer"))[~(unnamed | incomplete)]
    _check(customers, names)
    whole = {name: "int64" for name in ("recency", "frequency") if (customers[name] % 1 == 0).all()}
    return ReadyTable(customers.astype(whole).sort_index(), TableColumns(**names), receipt, table.paths)


def _check(customers: pd.DataFrame, names: Mapping[str, str]) -> None:
    if customers.empty:
        listed = ", ".join(map(repr, names.values()))
        raise InputError(f"No row has a customer and all of {listed}. Check those columns.")
    if repeats := np.count_nonzero(customers.index.duplicated()):
        raise InputError(
            f"A ready table has one row per customer, but {repeats:,} rows repeat an earlier customer. "
            "If this is an order log, name its date= and amount= columns."
        )
    for measure in ("recency", "frequency"):
        if negative := (customers[measure] < 0).sum():
            raise InputError(
                f"Column {names[measure]!r} is taken for {measure}, which cannot be negative, but "
                f"{negative:,} rows are. Correct them, or name another column with {measure}=."
            )
