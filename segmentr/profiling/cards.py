"""A segment's own page: its portrait, what sets it apart, a typical member and what to try."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from segmentr.messages import Text, msg
from segmentr.profiling import findings
from segmentr.profiling.naming import people
from segmentr.profiling.report import charts
from segmentr.profiling.report.document import (
    Block,
    Card,
    Column,
    Figure,
    Grid,
    Paragraph,
    Point,
    Points,
    Stat,
    Stats,
    Table,
)
from segmentr.profiling.segments import Profile
from segmentr.profiling.traits import rounded

# What fits one printed page.
_TRAITS = 7
_TYPICAL_ROWS = 10
# A typical member should read as a person, so up to this many of its rows say who they are.
_PERSONAL_ROWS = 4
# Six kinds of spend that all run high are one finding, and should leave room for others.
_MOST_OF_FAMILY = 2
_PERSONAL = (*people.PEOPLE, people.GENDER, people.MARITAL, people.EDUCATION, people.JOB)


def card(profile: Profile, at: int, stats: Sequence[Stat] = (), points: Sequence[Point] = ()) -> Card:
    """The page of the segment at position `at`, with any further `stats` and `points` of a recipe's."""
    member, own = profile.members[at], profile.differences_of(at)
    blocks: list[Block] = [Paragraph(member.portrait, "lead"), Stats([*_figures(profile, at), *stats])]
    if len(marked := _varied(profile, own[own["is_marked"]])):
        blocks.append(_traits_figure(member.name, at, marked.head(_TRAITS)))
    advice = [Point(msg("What to try"), member.action), *_stake(profile, at), *points]
    uses = Points(msg("Putting it to use"), advice, numbered=False)
    typical = _typical_table(profile, at, own)
    blocks.append(Grid([typical, uses]) if len(typical.frame) else uses)
    is_described = str(member.description) != member.name and not np.isnan(member.fit)
    subtitle = member.description if is_described else ""
    return Card(msg("{name:segment}", name=member.name), blocks, member.name, subtitle)


def _figures(profile: Profile, at: int) -> list[Stat]:
    row = profile.summary.iloc[at]
    figures = [
        Stat(row["customers"], "count", msg("customers"), msg("{share:percent} of all", share=row["share"]))
    ]
    if value := findings.worth(profile):
        of_all = msg("{share:percent} of all", share=row["value_share"])
        average = msg("{ratio:times} the average", ratio=row["value_index"] / 100)
        figures.append(Stat(row["value"], "short_money", value, of_all))
        figures.append(Stat(row["value_per_customer"], "money", msg("per customer"), average))
    return figures


def _stake(profile: Profile, at: int) -> list[Point]:
    value, total = findings.worth(profile), profile.summary.iloc[at].get("value", 0)
    if not value or total <= 0:
        return []
    detail = msg("Each 1% of their {value} is {amount:short_money}.", value=value, amount=total / 100)
    return [Point(msg("What is at stake"), detail)]


def _varied(profile: Profile, differences: pd.DataFrame) -> pd.DataFrame:
    """One difference a column, the extremes before the middling, and none that only repeats another."""
    rows = differences.drop_duplicates("column")
    # Such as six columns that each say "no internet service".
    rows = rows.drop_duplicates(["share", "base_rate", "mean"])
    families = pd.Series(
        [profile.meanings[name].concept.family or name for name in rows["column"]], dtype=object
    )
    is_surplus = families.groupby(pd.factorize(families)[0]).cumcount() >= _MOST_OF_FAMILY
    is_middling = [claim.level == "middle" for claim in rows["claim"]]
    return rows.iloc[np.argsort(is_surplus | np.array(is_middling, dtype=bool), kind="stable")]


def _traits_figure(name: str, at: int, marked: pd.DataFrame) -> Figure:
    marked = marked.sort_index()
    frame = marked[["share", "base_rate"]].assign(trait=[claim.trait for claim in marked["claim"]])
    return charts.bars(
        f"traits_{at + 1}",
        msg("What sets them apart"),
        msg("Bars compare how common each trait is in “{name:segment}” and among all customers.", name=name),
        frame,
        label=Column("trait", msg("Trait")),
        values=[
            Column("base_rate", msg("All customers"), "percent"),
            Column("share", msg("This segment"), "percent", segment=name),
        ],
    )


def _typical_table(profile: Profile, at: int, own: pd.DataFrame) -> Table:
    def worded(name: str, place: int) -> Text | None:
        column = profile.columns[name]
        if isinstance(cell := column.typical[place], float):
            return msg("{value:number}", value=rounded(cell))
        # A commonest value may be far from a majority.
        measure = next((each for each in column.measures if each.category == cell), None)
        share = measure and (measure.overall if place < 0 else measure.means[place])
        return cell and (msg("{value} ({share:percent})", value=cell, share=share) if share else cell)

    typical = {name: profile.columns[name].typical for name in _varied(profile, own)["column"]}
    known = [name for name, cells in typical.items() if cells[at] is not None]
    notable = set(own["column"][own["notable"]])
    personal = [name for name in known if name in notable and profile.meanings[name].concept in _PERSONAL]
    telling = sorted(known, key=lambda name: name not in notable or typical[name][at] == typical[name][-1])
    rows = [
        (profile.label(name), worded(name, at), worded(name, -1))
        for name in list(dict.fromkeys([*personal[:_PERSONAL_ROWS], *telling]))[:_TYPICAL_ROWS]
    ]
    columns = [
        Column("column", msg("Characteristic")),
        Column("own", msg("This segment")),
        Column("all", msg("All customers")),
    ]
    frame = pd.DataFrame(rows, columns=[column.key for column in columns])
    note = msg("Medians and commonest values, not a real person.")
    return Table(f"typical_{at + 1}", msg("A typical member"), frame, columns, note)
