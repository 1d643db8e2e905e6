"""The compare report."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from segmentr.core.distances import DISTANCES
from segmentr.core.indices import SCORED_ROWS
from segmentr.core.views import project
from segmentr.messages import Text, msg, plural
from segmentr.profiling import evidence, exhibits, findings, pages
from segmentr.profiling.report.appendix import method_section
from segmentr.profiling.report.document import (
    Block,
    Column,
    Document,
    Grid,
    Paragraph,
    Point,
    Points,
    Section,
    Stat,
    Stats,
    Table,
)
from segmentr.recipes.compare import tables
from segmentr.recipes.compare.methods import RESAMPLES
from segmentr.recipes.compare.wording import Reading

if TYPE_CHECKING:
    from segmentr.recipes.compare.result import CompareResult

_METHOD = Column("words", msg("Method"))
# More columns of figures than this do not fit an A4 page.
_METHODS_ABREAST = 8


def document(result: CompareResult) -> Document:
    reading = Reading.of(result)
    sections = [
        _summary(result, reading),
        _groups(result, reading),
        _agreement(result, reading),
        _scores(result, reading),
        *([_number(result)] if result.k_choice else []),
        _shape(result, reading),
        method_section(result.receipt, [*_steps(result), *(pages.steps() if reading.n_groups else ())]),
    ]
    subtitle = msg(
        "{methods:count} ways of grouping {customers:count} customers",
        methods=len(result.runs),
        customers=len(result.groups),
    )
    shown = [section for section in sections if section.blocks]
    profile = result.profile
    return Document(msg("Segmentation methods compared"), subtitle, shown, profile.words, profile.neutral)


def _worded(result: CompareResult, frame: pd.DataFrame) -> pd.DataFrame:
    """`frame`, whose index names methods, with their words as a column."""
    return frame.assign(words=[result.runs[name].method.words for name in frame.index]).reset_index(drop=True)


def _summary(result: CompareResult, reading: Reading) -> Section:
    figures = [
        Stat(len(result.runs), "count", msg("methods compared")),
        Stat(reading.n_groups, "count", plural("shared group", "shared groups", n=reading.n_groups)),
        Stat(reading.covered, "percent", msg("of customers are in one")),
        Stat(reading.agreement, "decimal", msg("mean agreement"), msg("0 is chance, 1 is complete")),
    ]
    columns = [
        _METHOD,
        Column("clusters", msg("Groups"), "count"),
        Column("silhouette", msg("Separation"), "decimal", "bar"),
        Column("stability", msg("Stability"), "decimal", "bar"),
        Column("agreement", msg("Agreement with the others"), "decimal", "bar"),
    ]
    if "adjusted_rand" in result.scores:
        columns.append(Column("adjusted_rand", msg("Match to the known groups"), "decimal", "bar"))
    note = msg("For each score, 1 is the most possible.")
    blocks: list[Block] = [
        Stats(figures),
        Grid(
            [Points(msg("What we found"), reading.findings()), Points(msg("What to do"), reading.actions())]
        ),
        Table("ranking", msg("The methods, best first"), _worded(result, result.scores), columns, note),
    ]
    return Section("summary", msg("Summary"), reading.headline(), blocks)


def _groups(result: CompareResult, reading: Reading) -> Section:
    profile, blocks = result.profile, []
    if reading.n_groups:
        rows = findings.shown(profile)
        frame = rows.assign(
            found_by=(result.overlaps > 0.5).sum(axis=1).loc[rows["segment"]].to_numpy(),
            portrait=[profile.members[at].portrait for at in rows.index],
        )
        columns = [
            exhibits.SEGMENT,
            exhibits.CUSTOMERS,
            Column("share", exhibits.SHARE.label, "percent", "bar"),
            Column("found_by", msg("Methods that single it out"), "count"),
        ]
        note = msg(
            "None of the {n:count} methods splits any of these groups. A method singles a group out if the "
            "group makes up most of one of its clusters; otherwise it lumps the group in with other "
            "customers.",
            n=result.overlaps.shape[1],
        )
        blocks = [Table("shared_groups", msg("The shared groups"), frame, columns, note)]
        blocks += exhibits.index_tables(profile) if len(profile.members) > 1 else []
    return Section("groups", msg("Shared groups"), reading.coverage(), blocks)


def _agreement(result: CompareResult, reading: Reading) -> Section:
    names = list(result.scores.index)
    pairs = result.agreement.mask(np.eye(len(result.agreement), dtype=bool)).loc[names, names]
    # Numbered, since a user's name for a method could be that of another column.
    frame = _worded(result, pairs.set_axis([f"with_{at}" for at in range(len(names))], axis=1))
    columns = [
        Column(f"with_{at}", result.runs[name].method.words, "decimal", "heat")
        for at, name in enumerate(names)
    ]
    note = msg(
        "The adjusted Rand index: 1 if two methods group everyone alike, and 0 if no more than by chance."
    )
    blocks = [
        Table(
            f"pairs_{start // _METHODS_ABREAST + 1}",
            msg("Agreement between each pair of methods"),
            frame,
            [_METHOD, *columns[start : start + _METHODS_ABREAST]],
            note,
        )
        for start in range(0, len(columns), _METHODS_ABREAST)
    ]
    return Section("agreement", msg("Agreement"), reading.closest_pair(), blocks)


def _scores(result: CompareResult, reading: Reading) -> Section:
    scores = result.scores.assign(
        distance=result.scores["distance"].map(DISTANCES),
        weakest=result.stability.groupby("method")["jaccard"].min(),
    )
    columns = [
        _METHOD,
        Column("distance", msg("Distance")),
        Column("largest_share", msg("Largest group"), "percent"),
        *([Column("noise_share", msg("Noise"), "percent")] if scores["noise_share"].any() else []),
        Column("silhouette", msg("Silhouette"), "decimal"),
        Column("calinski_harabasz", msg("Calinski-Harabasz"), "count"),
        Column("davies_bouldin", msg("Davies-Bouldin"), "decimal"),
        Column("weakest", msg("Least stable group"), "decimal"),
    ]
    if "adjusted_mutual_information" in scores:
        columns.append(
            Column("adjusted_mutual_information", msg("Information on the known groups"), "decimal")
        )
    note = msg(
        "Lower is better for Davies-Bouldin, and higher for the other scores. The three indices favour round "
        "groups, and leave out noise. A group is stable from 0.75, and has dissolved at 0.50 or less."
    )
    table = Table("method_scores", msg("Each method's scores"), _worded(result, scores), columns, note)
    return Section("scores", msg("Scores"), reading.separation(), [table])


def _number(result: CompareResult) -> Section:
    assert result.k_choice
    heading = msg("{k:count} groups fit the evidence best", k=result.k_choice.k)
    return Section("number", msg("How many groups"), heading, evidence.k_blocks(result.k_choice))


def _shape(result: CompareResult, reading: Reading) -> Section:
    names = result.profile.name_each(result.groups)
    view = evidence.view_figure(project(result.clustered.table, 2, result.view_method), names)
    blocks: list[Block] = [view] if view and reading.n_groups else []
    ranked = (result.runs[name] for name in result.scores.index)
    if tree := next((run for run in ranked if hasattr(run.fit.estimator, "dendrogram")), None):
        blocks.append(evidence.dendrogram_figure(tree.fit.estimator.dendrogram(), names, tree.method.words))
    heading: Text = msg("How the customers branch into groups")
    if reading.n_groups > 1 and (columns := findings.leading_columns(result.profile, 3)):
        heading = msg("The shared groups are furthest apart on {columns:list}", columns=columns)
    if blocks and result.profile.neutral:
        blocks.append(Paragraph(msg("Grey marks the customers who are in no shared group."), "note"))
    return Section("shape", msg("The groups in view"), heading, blocks)


def _steps(result: CompareResult) -> list[Point]:
    methods = [run.method.words for run in result.runs.values()]
    ranking = msg("Methods are ranked by the sum of their separation, stability and agreement.")
    if "adjusted_rand" in result.scores:
        ranking = msg("Methods are ranked by their adjusted Rand index against the known groups.")
    steps = [
        Point(
            msg("Run each method"), msg("The same prepared table went to {methods:list}.", methods=methods)
        ),
        Point(
            msg("Score them alike"),
            msg(
                "On {rows:count} rows, separation is the silhouette under one distance for all methods. "
                "Stability is how well each group comes back in {n:count} resamples, as a Jaccard overlap. "
                "{ranking}",
                rows=min(SCORED_ROWS, len(result.groups)),
                n=RESAMPLES,
                ranking=ranking,
            ),
        ),
        Point(
            msg("Find the shared groups"),
            msg(
                "A shared group holds at least {share:percent} of customers, no method splits it, and at "
                "least half of the methods single it out. A method that puts nearly everyone in one group, "
                "or calls most customers noise, has no say.",
                share=tables.SMALLEST_SHARE,
            ),
        ),
    ]
    if result.k_choice:
        choosing = msg(
            "Six measures rated each number of groups from their worst to their best, on quick fits to a "
            "sample. "
            "The number with the highest mean rating went to every method that needs one."
        )
        steps.insert(0, Point(msg("Choose the number of groups"), choosing))
    return steps
