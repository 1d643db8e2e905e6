"""The personas report: the shared profile pages, with the rules, the verdict and its evidence."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

import pandas as pd

from segmentr.messages import Text, msg, plural, sentences
from segmentr.profiling import evidence, exhibits, findings, pages
from segmentr.profiling.report import charts
from segmentr.profiling.report.appendix import method_section
from segmentr.profiling.report.document import (
    Block,
    Column,
    Document,
    Figure,
    Heading,
    Paragraph,
    Point,
    Section,
    Stat,
    Table,
)
from segmentr.recipes.personas.grouping import KSearch
from segmentr.recipes.personas.rules import Rule
from segmentr.recipes.personas.verdict import RESAMPLES

if TYPE_CHECKING:
    from segmentr.recipes.personas.result import Personas

_GRADES = {"stable": msg("Stable"), "fairly stable": msg("Fairly stable"), "unstable": msg("Unstable")}
_STRENGTHS = {"strong": msg("Strong"), "moderate": msg("Moderate"), "weak": msg("Weak"), "none": msg("None")}
_VERDICTS = {
    "strong": Point(
        msg("These are natural groups"),
        msg("They stand clearly apart, and come back when the analysis is repeated on other samples."),
    ),
    "moderate": Point(
        msg("These are real groups, with soft edges"),
        msg("They stand further apart than chance would put them, though some customers lie between two."),
    ),
    "weak": Point(
        msg("The groups are only faint"),
        msg(
            "There is more structure than chance would give, but the groups overlap or shift between samples."
        ),
    ),
    "none": Point(
        msg("These are convenient slices, not natural groups"),
        msg(
            "The same steps separate customers about as well in data that has no groups at all. "
            "The descriptions are true, but other boundaries would serve as well."
        ),
    ),
}


def document(result: Personas) -> Document:
    profile, rules = result.profile, _rules(result)
    grades = result.segments["grade"].dropna()
    stats = {name: [Stat(_GRADES[grade], "text", msg("across samples"))] for name, grade in grades.items()}
    points = {name: [_how_to_find(result, found[0])] for name, found in rules.items()}
    sections = [
        _summary(result),
        pages.size_section(profile),
        pages.index_section(profile),
        pages.cards_section(profile, msg("Personas"), stats, points),
        pages.separation_section(profile, [*_view(result), *_rules_blocks(result, rules)]),
        _confidence(result),
        method_section(result.receipt, _steps(result), blocks=_statistics(result)),
    ]
    return pages.document(profile, msg("Customer personas"), sections)


def _summary(result: Personas) -> Section:
    """Doubt about the groups comes before anything that is said of them."""
    verdict, profile = _VERDICTS[result.verdict], result.profile
    stats = [Stat(_STRENGTHS[result.verdict], "text", msg("evidence of natural groups"))]
    if result.verdict in ("strong", "moderate"):
        return pages.summary_section(profile, stats=stats, points=[verdict])
    heading: Text = ""
    if result.verdict == "none" and len(findings.shown(profile)) > 1 and not findings.worth(profile):
        heading = msg(
            "Customers form no natural groups, but can be cut into {n:count} working segments",
            n=pages.segment_count(profile),
        )
    caution = msg("{verdict}. {explanation}", verdict=verdict.headline, explanation=verdict.detail)
    return pages.summary_section(profile, heading=heading, caution=caution, stats=stats)


def _rules(result: Personas) -> dict[str, list[Rule]]:
    """The rules of each segment that the report shows, the widest first."""
    every = result.plain_rules.rules if result.plain_rules else ()
    members = (result.profile.members[at] for at in findings.shown(result.profile).index)
    found = {each.name: [rule for rule in every if rule.label == each.label] for each in members}
    return {name: rules for name, rules in found.items() if rules}


def _worded(result: Personas, rule: Rule) -> Text:
    conditions = (each.words(result.profile.label(each.column)) for each in rule.conditions)
    return reduce(lambda first, second: msg("{first}; {second}", first=first, second=second), conditions)


def _how_to_find(result: Personas, rule: Rule) -> Point:
    detail = msg(
        "{rule}. This finds {coverage:percent} of them, and is right {precision:percent} of the time.",
        rule=_worded(result, rule),
        coverage=rule.coverage,
        precision=rule.precision,
    )
    return Point(msg("How to find them"), detail)


def _rules_blocks(result: Personas, rules: dict[str, list[Rule]]) -> list[Block]:
    if not (result.plain_rules and rules):
        return []
    columns = [
        exhibits.SEGMENT,
        Column("rule", msg("All of these hold")),
        Column("coverage", msg("Finds"), "percent"),
        Column("precision", msg("Right"), "percent"),
    ]
    rows = [
        (name, _worded(result, rule), rule.coverage, rule.precision)
        for name, found in rules.items()
        for rule in found
    ]
    title = msg("Plain rules place {share:percent} of customers rightly", share=result.plain_rules.accuracy)
    note = msg(
        "Measured on {n:count} customers who played no part in making the rules. "
        "Guessing the largest segment would place {baseline:percent}.",
        n=result.plain_rules.held_out,
        baseline=result.plain_rules.baseline,
    )
    return [
        Table("plain_rules", title, pd.DataFrame(rows, columns=[each.key for each in columns]), columns, note)
    ]


def _view(result: Personas) -> list[Block]:
    figure = result.view and evidence.view_figure(result.view, result.customers["segment"])
    return [figure] if figure else []


def _confidence(result: Personas) -> Section:
    verdict = _VERDICTS[result.verdict]
    blocks: list[Block] = [Paragraph(verdict.detail, "lead")]
    if len(findings.shown(result.profile)):
        blocks.append(_stability_table(result))
    count = pages.segment_count(result.profile)
    blocks.append(Heading(plural("Why one segment", "Why {n:count} segments", n=count)))
    if isinstance(result.k_search, KSearch):
        blocks.append(Paragraph(result.k_search.reason))
        blocks += [_k_figure(result.k_search)] if result.k_search.table["score"].count() > 1 else []
    elif result.k_search:
        blocks += [Paragraph(result.k_search.reason), evidence.k_figure(result.k_search)]
    else:
        blocks.append(
            Paragraph(msg("Their number follows from the options given. No other number was tried."))
        )
    return Section("confidence", msg("Confidence"), verdict.headline, blocks)


def _stability_table(result: Personas) -> Table:
    rows = result.segments.iloc[findings.shown(result.profile).index].reset_index()
    columns = [
        exhibits.SEGMENT,
        Column("grade", msg("Grade")),
        Column("stability", msg("Comes back"), "percent", "bar"),
        Column("margin", msg("Clearly belongs"), "percent", "bar"),
    ]
    note: Text = msg(
        "“Comes back” is a segment's overlap with its closest match when the analysis is repeated on other "
        "samples. “Clearly belongs” is its members' average margin: 0% is a tie with another segment."
    )
    if result.verdict == "none":
        note = sentences(note, msg("A slice can be stable without being a natural group."))
    steady = int((rows["grade"] == "stable").sum())
    title = msg("Stable segments: {steady:count} of {n:count}", steady=steady, n=len(rows))
    return Table("stability", title, rows.assign(grade=rows["grade"].map(_GRADES)), columns, note)


def _k_figure(search: KSearch) -> Figure:
    best = int(search.table["score"].idxmax())
    score = msg("Tidiness") if search.of_slices else msg("Separation, less a price for each segment")
    return charts.lines(
        "k_scores",
        msg("{k:count} segments score best", k=best),
        msg("A line shows the score of each number of segments that was tried."),
        search.table.reset_index(),
        x=Column("k", msg("Number of segments"), "count"),
        y=score,
        series=[Column("score", score, "decimal")],
        marker=(best, msg("Chosen")),
        note=msg("A number that gave a tiny segment has no score.") if search.table["score"].hasnans else "",
    )


def _steps(result: Personas) -> list[Point]:
    return [
        Point(
            msg("Prepare the columns"),
            msg(
                "Numbers are put on one scale, with skew and outliers tamed, and columns that repeat each "
                "other share one weight. No customer is dropped for a missing value."
            ),
        ),
        Point(msg("Form the segments"), msg("The method: {algorithm}.", algorithm=result.algorithm)),
        Point(
            msg("Test them against chance"),
            msg(
                "The same steps are run on {tables:count} made-up tables that keep the columns' correlations "
                "but have no groups, and on {resamples:count} resamples of {rows:count} customers. Stability "
                "is the mean Jaccard overlap.",
                tables=len(result.evidence.references),
                resamples=RESAMPLES,
                rows=result.evidence.rows,
            ),
        ),
        *pages.steps(),
    ]


def _statistics(result: Personas) -> list[Block]:
    found = result.evidence
    rows = [
        (msg("These customers"), found.separation),
        (msg("Made-up tables with no groups"), found.reference),
        (msg("Needed to rule out chance"), found.needed),
    ]
    columns = [Column("what", msg("Measured on")), Column("separation", msg("Separation score"), "decimal")]
    note = msg(
        "The score is the gain in log-likelihood per customer over a single group, net of the segments' "
        "overlap."
    )
    frame = pd.DataFrame(rows, columns=["what", "separation"])
    blocks: list[Block] = [Table("verdict", msg("The test behind the verdict"), frame, columns, note)]
    if result.k_search and not isinstance(result.k_search, KSearch):
        blocks.append(evidence.k_table(result.k_search))
    return blocks
