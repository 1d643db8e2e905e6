"""What a profile shows, in sentences: whom to put first, and what tells the segments apart."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentr.messages import Text, msg, plural, sentences
from segmentr.profiling.report.document import SMALLEST_GROUP, Point
from segmentr.profiling.segments import Profile
from segmentr.profiling.traits import ColumnProfile, Measure, rounded

# Within this many points of the average (100), a segment's value per customer is no news.
_EVEN_INDEX = 15
# No reader compares more segments than this; the saved tables have them all.
MOST_SHOWN = 30
_ACTIONS = 3


@dataclass(frozen=True)
class Separator:
    """A column, the share of its variation that lies between segments, and its most telling measure."""

    column: str
    explained: float
    measure: Measure


def shown(profile: Profile) -> pd.DataFrame:
    """The summary of the segments that a report may describe, by position, with each one's name."""
    rows = profile.summary.assign(segment=[each.name for each in profile.members])
    is_noise = np.array([each.is_noise for each in profile.members])
    return rows[(rows["customers"] >= SMALLEST_GROUP) & ~is_noise].head(MOST_SHOWN)


def worth(profile: Profile) -> Text | None:
    """What the value is called, if the segments have shares of one."""
    return profile.value.words if profile.value and shown(profile)["value_index"].notna().any() else None


def separators(profile: Profile) -> list[Separator]:
    """The columns on which some segment differs notably, the most separating first."""
    notable = profile.differences[profile.differences["notable"]]
    sizes = profile.summary["customers"].to_numpy()
    differing = set(notable["column"])
    # A category that only repeats an earlier column's, such as "no internet service", tells nothing new.
    seen: set[bytes] = set()
    found = []
    for name, column in profile.columns.items():
        if name in differing:
            found.append(_separator(name, column, sizes, seen))
            seen.update(measure.means.tobytes() for measure in column.measures)
    return sorted(found, key=lambda each: (-round(each.explained, 9), each.column))


def contrast(profile: Profile, separator: Separator) -> Text:
    """How far apart the two most different segments are on a column."""
    measure, positions = separator.measure, shown(profile).index
    figures = pd.Series(measure.means)[positions].dropna()
    if measure.category is None:
        medians = pd.Series(profile.columns[separator.column].typical)[figures.index]
        is_typical = medians.nunique() > 2 or medians.nunique() == len(medians)
        figures = medians if is_typical else figures
    if figures.nunique() < 2:
        return ""
    ends = {
        "column": measure.label,
        "low": rounded(figures.min()),
        "high": rounded(figures.max()),
        "lowest": profile.members[figures.idxmin()].name,
        "highest": profile.members[figures.idxmax()].name,
    }
    if measure.category is not None:
        return msg(
            "“{column}” is true of {high:percent} of “{highest:segment}”, "
            "but {low:percent} of “{lowest:segment}”.",
            **ends,
        )
    if is_typical:
        return msg(
            "{column}: typically {high:number} for “{highest:segment}”, "
            "but {low:number} for “{lowest:segment}”.",
            **ends,
        )
    return msg(
        "{column}: on average {high:number} for “{highest:segment}”, "
        "but {low:number} for “{lowest:segment}”.",
        **ends,
    )


def leading_columns(profile: Profile, count: int = 2) -> list[Text]:
    return [profile.meanings[each.column].words for each in separators(profile)[:count]]


def priorities(profile: Profile) -> list[tuple[int, Text]]:
    """Positions of the segments in the order to serve them, each with the reason for its place."""
    rows = shown(profile)
    if value := worth(profile):
        # A segment that is large only because it is numerous waits for those worth more a head.
        rows = rows.sort_values("value_index", key=lambda index: ~(index >= 100), kind="stable")
        return [(at, _bringing(row, value)) for at, row in rows.iterrows()]
    reasons = {at: _size(row) for at, row in rows.iterrows()}
    by_size = msg("With no value to rank by, size decides.")
    found = profile.differences
    of_worth = found[found["column"].map(lambda name: profile.meanings[name].concept.worth).astype(bool)]
    of_worth = of_worth[of_worth["position"].isin(rows.index) & of_worth["index"].notna()]
    of_worth = of_worth[[measure.category is None for measure in of_worth["measure"]]]
    if of_worth.empty or not of_worth["notable"].any():
        return [(at, reason if at else sentences(by_size, reason)) for at, reason in reasons.items()]
    order = np.log1p(of_worth["index"]).groupby(of_worth["position"]).mean().sort_values(ascending=False)
    for at, row in (
        of_worth[of_worth["is_marked"] & (of_worth["index"] > 100)].groupby("position").first().iterrows()
    ):
        reasons[at] = msg(
            "They are {share:percent} of customers, at {ratio:times} the average for {column}.",
            share=rows["share"][at],
            ratio=row["index"] / 100,
            column=profile.meanings[row["column"]].words,
        )
    return [(at, reasons[at]) for at in dict.fromkeys([*order.index, *reasons])]


def headline(profile: Profile) -> Text:
    """The one thing to remember."""
    rows, count = shown(profile), sum(not each.is_noise for each in profile.members)
    if rows.empty:
        return msg("No segment is large enough to describe")
    if len(profile.members) == 1:
        return msg("All {n:count} customers are in one segment", n=profile.summary["customers"].sum())
    if (value := worth(profile)) and not is_even(profile):
        above = rows[rows["value_index"] > 100 + _EVEN_INDEX]
        row = above.iloc[0] if len(above) else rows.loc[rows["value_index"].idxmin()]
        return msg(
            "{name:segment}: {share:percent} of customers, {value_share:percent} of {value}",
            name=row["segment"],
            share=row["share"],
            value_share=row["value_share"],
            value=value,
        )
    if columns := leading_columns(profile):
        return plural(
            "One segment stands apart, mostly in {columns:list}",
            "Customers fall into {n:count} segments that differ most in {columns:list}",
            n=count,
            columns=columns,
        )
    return msg("The segments hardly differ on anything in this table")


def is_even(profile: Profile) -> bool:
    return not ((shown(profile)["value_index"] - 100).abs() > _EVEN_INDEX).any()


def findings(profile: Profile) -> list[Point]:
    """Up to three findings: who is worth most and least (or is most numerous), and what separates them."""
    rows, points = shown(profile), []
    if len(rows) < 2:
        return [Point(msg("There is nothing to compare"), msg("It takes two segments to show a difference."))]
    if value := worth(profile):
        points += _value_findings(profile, rows, value)
    elif rows["share"].max() > 1.1 * rows["share"].min():
        title = msg("The largest segment is “{name:segment}”", name=rows["segment"][rows["share"].idxmax()])
        points.append(Point(title, profile.members[rows["share"].idxmax()].portrait))
    if found := separators(profile):
        title = msg("They differ most in {columns:list}", columns=leading_columns(profile))
        points.append(Point(title, contrast(profile, found[0])))
    else:
        detail = msg("Every difference between the segments is small, or could be due to chance.")
        points.append(Point(msg("No column sets a segment apart"), detail))
    return points


def actions(profile: Profile) -> list[Point]:
    """What to try, for the segments that come first."""
    if not separators(profile) and (not worth(profile) or is_even(profile)):
        detail = msg("Nothing in this table gives a reason to tailor offers to them. Other data might.")
        return [Point(msg("Treat the segments alike for now"), detail)]
    points = []
    for place, (at, reason) in enumerate(priorities(profile)[:_ACTIONS]):
        member = profile.members[at]
        first, then = (
            msg("Put “{name:segment}” first", name=member.name),
            msg("Then “{name:segment}”", name=member.name),
        )
        points.append(Point(then if place else first, sentences(reason, member.action)))
    return points


def _value_findings(profile: Profile, rows: pd.DataFrame, value: Text) -> list[Point]:
    most, least = rows.loc[rows["value_index"].idxmax()], rows.loc[rows["value_index"].idxmin()]
    span = msg(
        "The figure runs from {low:money} for “{lowest:segment}” to {high:money} for “{highest:segment}”.",
        low=least["value_per_customer"],
        high=most["value_per_customer"],
        lowest=least["segment"],
        highest=most["segment"],
    )
    if is_even(profile):
        title = msg("Every segment brings much the same {value} per customer", value=value)
    elif most["value_index"] > 100 + _EVEN_INDEX:
        title = msg(
            "The top segment brings {ratio:times} the average {value} per customer",
            value=value,
            ratio=most["value_index"] / 100,
        )
    else:
        title = msg("No segment is far above the average for {value} per customer", value=value)
    points = [Point(title, span)]
    if len(below := rows[rows["value_index"] < 100 - _EVEN_INDEX]):
        title = msg(
            "{share:percent} of customers bring only {value_share:percent} of {value}",
            share=below["share"].sum(),
            value_share=below["value_share"].sum(),
            value=value,
        )
        detail = plural(
            "They are the segment “{name:segment}”.",
            "They are in {n:count} segments, of which the largest is “{name:segment}”.",
            n=len(below),
            name=below["segment"][below["share"].idxmax()],
        )
        points.append(Point(title, detail))
    return points


def _bringing(row: pd.Series, value: Text) -> Text:
    return msg(
        "They are {share:percent} of customers and bring {value_share:percent} of {value} "
        "({amount:short_money}).",
        share=row["share"],
        value_share=row["value_share"],
        value=value,
        amount=row["value"],
    )


def _size(row: pd.Series) -> Text:
    return msg("They are {share:percent} of customers ({n:count}).", share=row["share"], n=row["customers"])


def _separator(name: str, column: ColumnProfile, sizes: np.ndarray, seen: set[bytes]) -> Separator:
    """Variance between segments over all variance: of ranks for a number, of membership for categories."""
    is_number = column.measures[0].category is None
    shares = column.known / column.known.sum() if is_number else sizes / sizes.sum()
    between = np.array([shares @ (each.effects * (1 - shares)) ** 2 for each in column.measures])
    variances = np.array(
        [1.0 if is_number else each.overall * (1 - each.overall) for each in column.measures]
    )
    is_news = [not each.is_mirror and each.means.tobytes() not in seen for each in column.measures]
    telling = int(np.argmax(np.round(between * variances, 9) + is_news))
    return Separator(name, float(np.average(between, weights=variances)), column.measures[telling])
