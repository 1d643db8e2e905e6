"""Moves between segments, and the retention of each cohort."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from segmentr.messages import msg
from segmentr.profiling.report.document import SMALLEST_GROUP, Block, Column, Paragraph, Section, Table
from segmentr.recipes.rfm.movement import NOT_YET, Migration, cohort_period
from segmentr.recipes.rfm.pages.columns import CUSTOMERS, anonymous

if TYPE_CHECKING:
    from segmentr.recipes.rfm.result import RFMResult

_MOVES_LISTED = 8
_PERIODS_SHOWN = 12


def migration_section(result: RFMResult) -> Section | None:
    # A log too short for a forecast is too short for anyone to have moved.
    if result.why_no_forecast(result.horizon_days):
        return None
    moved = result.migration()
    flows = moved.flows.astype({"before": str, "after": str})
    is_new = flows["before"] == str(NOT_YET)
    known = flows[~is_new]
    if anonymous(known).empty:
        return None
    changes = known[known["before"] != known["after"]]
    then = anonymous(known.groupby("before")[["customers", "revenue_before"]].sum())
    # The segment that brought the most beyond what its size would suggest.
    richest = (
        then["revenue_before"] - then["customers"] * then["revenue_before"].sum() / then["customers"].sum()
    ).idxmax()
    left = changes["customers"][changes["before"] == richest].sum()
    heading = msg(
        "{share:percent} of “{name:segment}” were still there {days:count} days later",
        share=1 - left / then.at[richest, "customers"],
        name=richest,
        days=(moved.end - moved.start).days,
    )
    share = changes["customers"].sum() / known["customers"].sum()
    if (joined := flows["customers"][is_new].sum()) >= SMALLEST_GROUP:
        lead = msg(
            "In all, {share:percent} of customers changed segment, and {count:count} new ones brought "
            "{revenue:short_money}.",
            share=share,
            count=joined,
            revenue=flows["revenue_after"][is_new].sum(),
        )
    else:
        lead = msg("In all, {share:percent} of customers changed segment.", share=share)
    blocks: list[Block] = [Paragraph(lead, "lead"), _matrix(moved)]
    if not (changes := anonymous(changes)).empty:
        blocks.append(_largest_moves(changes, moved.window_days))
    return Section("migration", msg("Movement"), heading, blocks)


def _matrix(moved: Migration) -> Table:
    counts = moved.matrix
    sizes = counts.sum(axis=1)
    shares = counts.div(sizes, axis=0).where(counts >= SMALLEST_GROUP)
    # Segments' names may be anything, so columns go by position.
    frame = shares.set_axis([f"to_{place}" for place in range(shares.shape[1])], axis=1)
    frame = frame.assign(before=counts.index.astype(str), customers=sizes).reset_index(drop=True)
    columns = [Column("before", msg("Segment then"), "segment"), CUSTOMERS]
    columns += [
        Column(f"to_{place}", msg("{name:segment}", name=name), "percent", "heat", segment=name)
        for place, name in enumerate(counts.columns)
    ]
    title = msg("Where each segment of {start:date} was on {end:date}", start=moved.start, end=moved.end)
    note = msg(
        "Both days use the same cut-offs and look back {days:count} days each, so that time alone "
        "cannot move anyone up; sizes can therefore differ from other pages. A dash is under {least:count} "
        "customers.",
        days=moved.window_days,
        least=SMALLEST_GROUP,
    )
    return Table("migration", title, frame, columns, note, people="customers")


def _largest_moves(changes: pd.DataFrame, window_days: int) -> Table:
    largest = changes.loc[changes["revenue_change"].abs().nlargest(_MOVES_LISTED).index]
    columns = [
        Column("before", msg("From"), "segment"),
        Column("after", msg("To"), "segment"),
        CUSTOMERS,
        Column("revenue_before", msg("Revenue then"), "money"),
        Column("revenue_after", msg("Revenue now"), "money"),
        Column("revenue_change", msg("Change"), "money"),
    ]
    note = msg("Revenue is over the {days:count} days up to each date.", days=window_days)
    frame = largest.sort_values("revenue_change")
    return Table("moves", msg("The moves that shifted most revenue"), frame, columns, note)


def cohorts_section(result: RFMResult) -> Section | None:
    if result.log is None:
        return None
    cohorts, period = result.cohorts(), cohort_period(result.log)
    # The first cohort holds everyone who was a customer before the log began.
    later = anonymous(cohorts.iloc[1:]).dropna(subset=1) if 1 in cohorts else cohorts.iloc[:0]
    if later.empty:
        return None
    share = float(np.average(later[1], weights=later["customers"]))
    heading, title = {
        "month": (
            msg("{share:percent} of new customers buy again the next month", share=share),
            msg("Share who bought, by months since the first purchase"),
        ),
        "quarter": (
            msg("{share:percent} of new customers buy again the next quarter", share=share),
            msg("Share who bought, by quarters since the first purchase"),
        ),
        "year": (
            msg("{share:percent} of new customers buy again the next year", share=share),
            msg("Share who bought, by years since the first purchase"),
        ),
    }[period]
    frame = cohorts.iloc[:, : 1 + _PERIODS_SHOWN].dropna(subset=1).rename(columns=str).reset_index()
    columns = [Column("cohort", msg("Cohort"), "month"), CUSTOMERS]
    columns += [Column(age, age, "percent", "heat") for age in frame.columns[2:]]
    note = msg(
        "The first row may include customers from before the log began, so the heading leaves it out. "
        "Only complete periods are shown."
    )
    return Section(
        "cohorts", msg("Retention"), heading, [Table("cohorts", title, frame, columns, note, "customers")]
    )
