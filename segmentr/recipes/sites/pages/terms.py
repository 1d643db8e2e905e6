"""The names and columns that the site report's sections share."""

from __future__ import annotations

import pandas as pd

from segmentr.messages import Message, Text, msg, plural
from segmentr.profiling.report.document import Column
from segmentr.recipes.sites.result import SitesResult

# A site is safe if this share of the reruns also open in its area, and open to doubt below half.
SAFE_WIN_RATE, DOUBTFUL_WIN_RATE = 0.8, 0.5
# A longer table is cut; the workbook and the CSV files hold every row.
MOST_ROWS = 30
RANK = Column("number", msg("Rank"), "count")


def name(result: SitesResult, text: str) -> Text:
    """One of our place names in the reader's language, or the user's own name as it stands."""
    return result.names.get(text, text)


def title(result: SitesResult, text: str) -> Text:
    """A name that opens a line."""
    return msg("{name:capital}", name=result.names[text]) if text in result.names else text


def numbered(result: SitesResult, table: pd.DataFrame) -> pd.DataFrame:
    """`table` with its index as `number`, and a `title` for each row."""
    titles = [title(result, text) for text in table["name"]]
    return pd.DataFrame(table).assign(number=table.index, title=titles)


def site(result: SitesResult, rank: int) -> Message:
    """A site within a sentence."""
    return msg("site {rank} ({name})", rank=rank, name=name(result, result.sites.at[rank, "name"]))


def gain_column(result: SitesResult) -> Column:
    """What a site adds, in the terms of the objective that chose it."""
    labels = {
        "coverage": msg("New demand"),
        "distance": msg("Travel saved (demand × km)"),
        "share": msg("Demand won"),
    }
    return Column("gain", labels[result.objective], "number", "bar")


def cut_note(rows: int) -> Text:
    if rows <= MOST_ROWS:
        return ""
    return msg(
        "The first {shown:count} of {rows:count}; the workbook has them all.", shown=MOST_ROWS, rows=rows
    )


def firmness(safe: int, sites: int) -> Message:
    """How many of the sites' areas hold under other assumptions."""
    if safe == sites:
        return plural(
            "The area holds under other assumptions",
            "All {n:count} areas hold under other assumptions",
            n=sites,
        )
    if safe == 0:
        return msg("The choice of areas depends on the assumptions")
    return plural(
        "One of the {sites:count} areas holds under other assumptions",
        "{n:count} of the {sites:count} areas hold under other assumptions",
        n=safe,
        sites=sites,
    )
