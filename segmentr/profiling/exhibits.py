"""The tables and charts that set the segments side by side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from segmentr.messages import Text, msg, plural, sentences
from segmentr.profiling import findings
from segmentr.profiling.report import charts
from segmentr.profiling.report.document import (
    SMALLEST_GROUP,
    Column,
    Figure,
    Table,
)
from segmentr.profiling.segments import Profile
from segmentr.profiling.traits import Measure, rounded

# What fits a printed page, or can be taken in at a glance. The saved tables have the rest.
_MOST_INDEX_ROWS = 26
_MOST_LEVELS_OF_COLUMN = 6
_MOST_SEPARATORS = 8

SEGMENT = Column("segment", msg("Segment"), "segment")
CUSTOMERS = Column("customers", msg("Customers"), "count")
SHARE = Column("share", msg("Share of customers"), "percent")


def segments_table(profile: Profile) -> Table:
    """Size and value. Segments that are too small to be anonymous are only counted."""
    named = profile.summary.assign(segment=[each.name for each in profile.members])
    is_noise = named["segment"].isin(profile.neutral)
    rows = named[named.index.isin(findings.shown(profile).index) | is_noise]
    columns = [SEGMENT, CUSTOMERS, Column("share", SHARE.label, "percent", "bar")]
    if value := findings.worth(profile):
        columns += [
            Column("value", msg("{value:capital}", value=value), "money"),
            Column("value_share", msg("Share of {value}", value=value), "percent", "bar"),
            Column("value_per_customer", msg("Per customer"), "money"),
            Column("value_index", msg("Index"), "count", "index"),
        ]
    notes: list[Text] = [msg("An index of 100 is the average customer.")] if value else []
    if tiny := int(((named["customers"] < SMALLEST_GROUP) & ~is_noise).sum()):
        notes.append(
            plural(
                "One segment of fewer than {least:count} customers is left out, so that no one can be "
                "identified.",
                "{n:count} segments of fewer than {least:count} customers are left out, so that no one can "
                "be identified.",
                n=tiny,
                least=SMALLEST_GROUP,
            )
        )
    if len(rows) + tiny < len(named):
        notes.append(msg("Only the first {n:count} segments are shown.", n=findings.MOST_SHOWN))
    title = msg("Size and value of each segment") if value else msg("Size of each segment")
    note = reduce(sentences, notes) if notes else ""
    return Table("segment_sizes", title, rows, columns, note, people=CUSTOMERS.key)


def share_bars(profile: Profile, rows: pd.DataFrame) -> Figure:
    """Each segment's share of customers, beside its share of value if there is one."""
    values, title = [SHARE], SHARE.label
    alt = msg("Bars show each segment's share of customers.")
    if value := findings.worth(profile):
        values.append(Column("value_share", msg("Share of {value}", value=value), "percent"))
        title = msg("Share of customers and of {value}", value=value)
        alt = msg("Bars compare each segment's share of customers with its share of {value}.", value=value)
    is_all = len(rows) == len(findings.shown(profile))
    note = "" if is_all else msg("Only the first {n:count} segments are shown.", n=len(rows))
    return charts.bars("shares", title, alt, rows, label=SEGMENT, values=values, note=note)


def size_against_value(rows: pd.DataFrame, value: Text) -> Figure:
    return charts.bubbles(
        "size_against_value",
        msg("Size against value"),
        msg("Each segment is placed by its share of customers and its {value} per customer.", value=value),
        rows,
        x=SHARE,
        y=Column("value_per_customer", msg("{value:capital} per customer", value=value), "money"),
        label=SEGMENT,
        size=Column("value", msg("{value:capital}", value=value), "money"),
        note=msg("The area of a circle is the segment's total."),
    )


def index_tables(profile: Profile) -> list[Table]:
    """Every segment against the average customer; by plain averages where an index would mean nothing."""
    measures = _listed_measures(profile)
    indexed = [each for each in measures if each.is_indexed]
    note: Text = msg(
        "100 is the average customer: 200 is twice the average, and 50 is half. "
        "Grey figures are weak differences, or could be due to chance."
    )
    if len(indexed) > _MOST_INDEX_ROWS:
        cut = msg("The {n:count} rows that differ most are shown.", n=_MOST_INDEX_ROWS)
        note = sentences(note, cut)
    tables = [
        _comparison(profile, "index", msg("Index against the average customer"), indexed, note),
        _comparison(
            profile,
            "mean",
            msg("Averages of the columns that can be negative"),
            [each for each in measures if not each.is_indexed],
            msg("Grey figures are weak differences, or could be due to chance."),
        ),
    ]
    return [table for table in tables if len(table.frame)]


def separators_table(profile: Profile) -> Table:
    found = findings.separators(profile)[:_MOST_SEPARATORS]
    positions = findings.shown(profile).index
    rows = []
    for each in found:
        effects = pd.Series(each.measure.effects)[positions]
        rows.append(
            (
                each.measure.label,
                each.explained,
                *(profile.members[at].name for at in (effects.idxmax(), effects.idxmin())),
            )
        )
    columns = [
        Column("column", msg("Characteristic")),
        Column("explained", msg("Separation"), "percent", "bar"),
        Column("highest", msg("Highest"), "segment"),
        Column("lowest", msg("Lowest"), "segment"),
    ]
    note = msg(
        "Separation is the part of a column's variation that lies between the segments: "
        "at 100%, a customer's segment tells you all there is to know about it."
    )
    frame = pd.DataFrame(rows, columns=[column.key for column in columns])
    return Table("separators", msg("What separates the segments"), frame, columns, note)


def _listed_measures(profile: Profile) -> list[Measure]:
    """The measures on which some segment differs notably, the most separating column first."""
    found = profile.differences
    notable = set(found["measure"][found["notable"]])
    listed: dict[bytes, Measure] = {}
    for separator in findings.separators(profile):
        measures = [
            each
            for each in profile.columns[separator.column].measures
            if each in notable and not each.is_mirror
        ]
        for measure in _strongest(measures, _MOST_LEVELS_OF_COLUMN):
            listed.setdefault(measure.means.tobytes(), measure)
    return list(listed.values())


def _strongest(measures: Sequence[Measure], count: int) -> list[Measure]:
    """The `count` measures with the largest effects, in their own order."""
    kept = sorted(measures, key=lambda each: -np.abs(each.effects).max())[:count]
    return [each for each in measures if each in kept]


def _comparison(profile: Profile, figure: str, title: Text, measures: Sequence[Measure], note: Text) -> Table:
    """`measures` by segment. `figure` is the column of the differences to show: "index" or "mean"."""
    measures = _strongest(measures, _MOST_INDEX_ROWS)
    frame = {
        "measure": [each.label for each in measures],
        "overall": [
            msg("{value:number}", value=rounded(each.overall))
            if each.category is None
            else msg("{share:percent}", share=each.overall)
            for each in measures
        ],
    }
    columns = [Column("measure", msg("Characteristic")), Column("overall", msg("All customers"))]
    for at, row in findings.shown(profile).iterrows():
        own = profile.differences_of(at).set_index("measure").reindex(measures)
        members = (own["share"] * row["customers"]).round()
        is_category = np.array([each.category is not None for each in measures], dtype=bool)
        is_middle = np.array([getattr(claim, "level", "") == "middle" for claim in own["claim"]], dtype=bool)
        frame[f"figure_{at}"] = (
            own[figure].mask(is_category & members.between(1, SMALLEST_GROUP - 1)).tolist()
        )
        frame[f"weak_{at}"] = (~own["notable"].eq(True) | is_middle).tolist()
        label = msg("{name:segment}", name=row["segment"])
        column = Column(f"figure_{at}", label, "number", muted=f"weak_{at}", segment=row["segment"])
        columns.append(replace(column, format="count", emphasis="index") if figure == "index" else column)
    return Table(f"{figure}_by_segment", title, pd.DataFrame(frame), columns, note)
