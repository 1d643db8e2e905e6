"""The sections that every report on profiled segments has."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from segmentr.messages import Text, msg, plural
from segmentr.profiling import exhibits, findings
from segmentr.profiling.cards import card
from segmentr.profiling.report.document import (
    SMALLEST_GROUP,
    Block,
    Document,
    Grid,
    Paragraph,
    Point,
    Points,
    Section,
    Stat,
    Stats,
)
from segmentr.profiling.segments import Profile
from segmentr.profiling.tables import FALSE_ALARMS, NOTABLE_EFFECT

# With more bars the summary would run past its page, and with more circles their names would collide.
_SUMMARY_BARS = 6
_MOST_CIRCLES = 15
_MOST_NAMED_COLUMNS = 8


def document(profile: Profile, title: Text, sections: Sequence[Section]) -> Document:
    """A report of those `sections` that have something to show."""
    subtitle = plural(
        "{customers:count} customers in one segment",
        "{customers:count} customers in {n:count} segments",
        n=segment_count(profile),
        customers=profile.summary["customers"].sum(),
    )
    return Document(
        title, subtitle, [each for each in sections if each.blocks], profile.words, profile.neutral
    )


def segment_count(profile: Profile) -> int:
    return len(profile.members) - len(profile.neutral)


def summary_section(
    profile: Profile,
    *,
    heading: Text = "",
    caution: Text = "",
    stats: Sequence[Stat] = (),
    points: Sequence[Point] = (),
) -> Section:
    """What we found, what to do and what it is worth. A recipe may add a `caution`, `stats` and `points`."""
    figures = [
        Stat(profile.summary["customers"].sum(), "count", msg("customers")),
        Stat(segment_count(profile), "count", plural("segment", "segments", n=segment_count(profile))),
    ]
    if value := findings.worth(profile):
        figures.append(Stat(profile.summary["value"].sum(), "short_money", value))
    blocks: list[Block] = [Paragraph(caution, "caution")] if caution else []
    blocks.append(Stats([*figures, *stats]))
    found = Points(msg("What we found"), [*findings.findings(profile), *points])
    rows = findings.shown(profile)
    if len(rows) > 1:
        blocks.append(Grid([found, Points(msg("What to do"), findings.actions(profile))]))
        blocks.append(exhibits.share_bars(profile, rows.head(_SUMMARY_BARS)))
    else:
        blocks.append(found)
    return Section("summary", msg("Summary"), heading or findings.headline(profile), blocks)


def size_section(profile: Profile, further: Sequence[Block] = ()) -> Section:
    rows, value = findings.shown(profile), findings.worth(profile)
    blocks: list[Block] = [exhibits.segments_table(profile)]
    if len(rows) < 2:
        heading = msg("There are no segments to compare in size")
    elif not value:
        heading = msg(
            "Segments range from {low:percent} to {high:percent} of customers",
            low=rows["share"].min(),
            high=rows["share"].max(),
        )
        if rows["share"].max() - rows["share"].min() < 0.01:
            heading = msg("The segments are much the same size")
    else:
        heading = msg(
            "By segment, the average customer brings from {low:money} to {high:money} in {value}",
            value=value,
            low=rows["value_per_customer"].min(),
            high=rows["value_per_customer"].max(),
        )
        blocks.append(exhibits.size_against_value(rows.head(_MOST_CIRCLES), value))
    if profile.value and not value:
        note = msg(
            "The total of {value} is not above zero, so no segment has a share of it.",
            value=profile.value.words,
        )
        blocks.append(Paragraph(note, "note"))
    label = msg("Size and value") if value else msg("Size")
    return Section("sizes", label, heading, [*blocks, *further])


def index_section(profile: Profile) -> Section:
    heading: Text = msg("No segment is far from the average customer")
    found = profile.differences
    above = found[
        found["is_marked"] & (found["index"] >= 110) & found["position"].isin(findings.shown(profile).index)
    ]
    # What a segment's name already says is no finding.
    is_news = [row.column not in profile.members[row.position].named_for for row in above.itertuples()]
    above = above[is_news] if any(is_news) else above
    if len(above):
        # The widest gap in points: the largest ratio would always be of something rare.
        top = above.loc[(above["share"] - above["base_rate"]).idxmax()]
        figures = {"name": profile.members[top["position"]].name, "ratio": top["index"] / 100}
        if top["measure"].category is None:
            column = profile.meanings[top["column"]].words
            heading = msg("{name:segment}: {ratio:times} the average for {column}", column=column, **figures)
        else:
            trait = top["measure"].label
            heading = msg(
                "{name:segment}: “{trait}” is {ratio:times} as common as overall", trait=trait, **figures
            )
    elif found["notable"].any():
        heading = msg("How each segment compares with the average customer")
    blocks: list[Block] = [*exhibits.index_tables(profile)]
    differing = {each.column for each in findings.separators(profile)}
    alike = [profile.meanings[name].words for name in profile.columns if name not in differing]
    if len(alike) > _MOST_NAMED_COLUMNS and len(profile.members) > 1:
        blocks.append(
            Paragraph(msg("On {n:count} columns, no segment differs notably from the rest.", n=len(alike)))
        )
    elif alike and len(profile.members) > 1:
        blocks.append(
            Paragraph(msg("No segment differs notably from the rest in {columns:list}.", columns=alike))
        )
    return Section("index", msg("Index table"), heading, blocks)


def cards_section(
    profile: Profile,
    label: Text,
    stats: Mapping[str, Sequence[Stat]] | None = None,
    points: Mapping[str, Sequence[Point]] | None = None,
) -> Section:
    """A card for each segment, with a recipe's further `stats` and `points` by the segment's name."""
    names = findings.shown(profile)["segment"]
    cards = [
        card(profile, at, (stats or {}).get(name, ()), (points or {}).get(name, ()))
        for at, name in names.items()
    ]
    heading = plural(
        "Who these customers are, and what to try",
        "Who is in each of the {n:count} segments, and what to try",
        n=len(cards),
    )
    note = msg(
        "Traits describe who is in a segment, not why. Each action is an idea to test against a control "
        "group."
    )
    return Section("segments", label, heading, [Paragraph(note, "note"), *cards] if cards else [])


def separation_section(profile: Profile, further: Sequence[Block] = ()) -> Section:
    columns = findings.leading_columns(profile, 3) if len(findings.shown(profile)) > 1 else []
    if not columns:
        return Section("separation", msg("Differences"), msg("No one column separates the segments"), further)
    heading = msg("The segments are furthest apart on {columns:list}", columns=columns)
    return Section("separation", msg("Differences"), heading, [exhibits.separators_table(profile), *further])


def steps() -> list[Point]:
    """The method behind the traits and names, for the appendix."""
    return [
        Point(
            msg("Rank the traits"),
            msg(
                "Each segment is compared with all other customers on every column. The effect size is the "
                "gap in mean rank (for a category, in share) in standard deviations. A difference counts "
                "from {effect:number}, if random segments would show one as clear at most {chance:percent} "
                "of the time.",
                effect=NOTABLE_EFFECT,
                chance=FALSE_ALARMS,
            ),
        ),
        Point(
            msg("Describe the segments"),
            msg(
                "A description joins up to three traits that, together, hold for more than half of a segment "
                "and for few other customers. Words such as high and low mean above or below the median "
                "customer."
            ),
        ),
        Point(
            msg("Protect individuals"),
            msg(
                "Every figure is an aggregate. Segments and categories of fewer than {least:count} customers "
                "are not shown.",
                least=SMALLEST_GROUP,
            ),
        ),
    ]
