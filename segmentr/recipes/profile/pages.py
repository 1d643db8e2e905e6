"""The profile report."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from segmentr.messages import Text, msg
from segmentr.profiling import exhibits, findings, pages
from segmentr.profiling.report.appendix import method_section
from segmentr.profiling.report.document import Column, Document, Point, Table
from segmentr.profiling.segments import Profile

if TYPE_CHECKING:
    from segmentr.recipes.profile.result import ProfileResult

# With fewer of the labelled customers in the table, the profile may not speak for the segments.
_WELL_MATCHED = 0.9


def document(result: ProfileResult) -> Document:
    profile = result.profile
    given = Point(
        msg("Take the segments as given"),
        msg(
            "The segments were made elsewhere. This report describes them, and does not test how well they "
            "hold."
        ),
    )
    sections = [
        pages.summary_section(profile, caution=_caution(result)),
        pages.size_section(profile, _key(profile)),
        pages.index_section(profile),
        pages.cards_section(profile, msg("Segments")),
        pages.separation_section(profile),
        method_section(result.receipt, [given, *pages.steps()]),
    ]
    return pages.document(profile, msg("Segment profiles"), sections)


def _caution(result: ProfileResult) -> Text:
    matched = result.receipt.rows_used
    share = matched / (matched + len(result.unmatched))
    if share >= _WELL_MATCHED:
        return ""
    return msg(
        "Only {share:percent} of the labelled customers are in this table. "
        "Every figure here is about them, and the others may differ.",
        share=share,
    )


def _key(profile: Profile) -> list[Table]:
    """Each label beside its name, if labels were replaced; else beside what its members have in common."""
    members = [profile.members[at] for at in findings.shown(profile).index]
    frame = pd.DataFrame({"segment": [each.name for each in members]})
    if any(str(each.label) not in each.name for each in members):
        frame["label"] = [str(each.label) for each in members]
        columns = [exhibits.SEGMENT, Column("label", msg("Label in the data"))]
        return [Table("labels", msg("Which label is which"), frame, columns)]
    frame["description"] = [each.description for each in members]
    frame["fit"] = [each.fit for each in members]
    columns = [
        exhibits.SEGMENT,
        Column("description", msg("In a few words")),
        Column("fit", msg("True of"), "percent"),
    ]
    is_telling = len(members) > 1 and frame["fit"].notna().any()
    return (
        [Table("descriptions", msg("Who is in each segment"), frame.dropna(), columns)] if is_telling else []
    )
