"""Who brings the revenue, the grid of scores, and a card for each segment."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.messages import NO_VALUE, Text, msg, plural
from segmentr.profiling.report import charts
from segmentr.profiling.report.document import (
    SMALLEST_GROUP,
    Block,
    Card,
    Column,
    Figure,
    Grid,
    Paragraph,
    Section,
    Stat,
    Stats,
    Table,
)
from segmentr.recipes.rfm.backtest import TOP_SHARE
from segmentr.recipes.rfm.pages.columns import CUSTOMERS, SEGMENT, anonymous, anonymous_curve
from segmentr.recipes.rfm.segments import LOST
from segmentr.recipes.rfm.wording import exact_amount, rule_words
from segmentr.scoring.rfm import RFMModel

if TYPE_CHECKING:
    from segmentr.recipes.rfm.result import RFMResult


def revenue_section(result: RFMResult) -> Section:
    columns = [
        SEGMENT,
        CUSTOMERS,
        Column("share", msg("Share"), "percent"),
        Column("value", msg("Net revenue"), "money"),
        Column("value_share", msg("Share of revenue"), "percent", "bar"),
        Column("value_per_customer", msg("Per customer"), "money"),
    ]
    blocks: list[Block] = [
        Table(
            "segment_value", msg("Size and value"), result.segments.reset_index(), columns, people="customers"
        )
    ]
    heading = msg("What each segment brings")
    curve = anonymous_curve(result.concentration(), len(result.customers))
    if not curve.empty:
        shares = curve.set_index("share")["revenue_share"]
        heading = msg("The top fifth of customers bring {share:percent} of revenue", share=shares[TOP_SHARE])
        blocks.append(
            charts.lines(
                "concentration",
                msg("How concentrated revenue is"),
                heading,
                curve.assign(even=curve["share"]),
                x=Column("share", msg("Share of customers, biggest spenders first"), "percent"),
                y=msg("Share of revenue"),
                series=[Column("revenue_share", msg("Your customers"), "percent")],
                reference=Column("even", msg("If all spent alike"), "percent"),
                marker=(TOP_SHARE, msg("Top fifth")),
            )
        )
    return Section("revenue", msg("Revenue"), heading, blocks)


def grid_section(result: RFMResult) -> Section | None:
    customers = result.customers
    fm = (customers["f"].to_numpy() + customers["m"].to_numpy() + 1) // 2
    cells = anonymous(_cells(result, fm))
    if cells.empty:
        return None
    # With five bands, the high scores are 4 and 5.
    high = max(2, int(0.6 * _top_scores(result.model)[1]) + 1)
    silences = customers["recency"].to_numpy()[fm >= high]
    heading = msg("How recency relates to orders and spend")
    blocks: list[Block] = [_grid(cells), _bands(result.model)]
    if len(silences) >= SMALLEST_GROUP:
        heading = msg(
            "{share:percent} of the best buyers have ordered in the last {days:count} days",
            share=float(np.mean(silences <= result.pace.active_days)),
            days=result.pace.active_days,
        )
        who = msg("The best buyers are those who score {low:count} or more for orders and spend.", low=high)
        blocks.insert(0, Paragraph(who))
    return Section("grid", msg("Scores"), heading, blocks)


def _top_scores(model: RFMModel) -> tuple[int, int]:
    return len(model.recency.counts), (len(model.frequency.counts) + len(model.monetary.counts) + 1) // 2


def _cells(result: RFMResult, fm: NDArray[np.int64]) -> pd.DataFrame:
    """Customers in each cell of recency score by the mean of the other two, and the commonest segment."""
    top_r, top_fm = _top_scores(result.model)
    shape = (top_r + 1, top_fm + 1, len(result.model.segments))
    places = np.ravel_multi_index((result.customers["r"].to_numpy(), fm, result.labels.codes), shape)
    counts = np.bincount(places, minlength=np.prod(shape)).reshape(shape)
    cell = counts.sum(axis=2).nonzero()
    commonest = np.take(result.model.segments, counts[cell].argmax(axis=1))
    return pd.DataFrame(
        {"r": cell[0], "fm": cell[1], "segment": commonest, "customers": counts[cell].sum(axis=1)}
    )


def _grid(cells: pd.DataFrame) -> Figure:
    return charts.tiles(
        "grid",
        msg("Customers in each pair of scores, and the largest segment among them"),
        msg("A grid counts customers by recency score and by the average of their order and spend scores."),
        cells,
        x=Column("r", msg("Recency score (higher is more recent)"), "count"),
        y=Column("fm", msg("Order and spend score"), "count"),
        segment=Column("segment", msg("Largest segment"), "segment"),
        value=CUSTOMERS,
        note=msg(
            "A tile counts all its customers, whatever their segment. "
            "Tiles of under {least:count} customers are left blank.",
            least=SMALLEST_GROUP,
        ),
    )


def _bands(model: RFMModel) -> Table:
    """Each score's range. A band that ties have left empty shows no range."""

    def ranges(edges: tuple[float, ...], *, is_money: bool = False) -> Iterator[Text]:
        for low, high in zip((None, *edges), (*edges, None), strict=True):
            if low is None and high is None:
                yield msg("any")
            elif low == high:
                yield NO_VALUE
            else:
                yield _money_range(low, high) if is_money else _whole_range(low, high)

    frame = pd.DataFrame(
        {
            "recency": pd.Series(list(ranges(model.recency.edges))[::-1]),
            "frequency": pd.Series(list(ranges(model.frequency.edges))),
            "monetary": pd.Series(list(ranges(model.monetary.edges, is_money=True))),
        }
    ).fillna(NO_VALUE)
    frame.insert(0, "score", [str(score + 1) for score in frame.index])
    columns = [
        Column("score", msg("Score")),
        Column("recency", msg("Days since last order")),
        Column("frequency", msg("Orders")),
        Column("monetary", msg("Net spend")),
    ]
    note = msg("Customers with the same value always get the same score, so bands can differ in size.")
    return Table("scores", msg("What each score means"), frame.iloc[::-1], columns, note)


def _whole_range(low: float | None, high: float | None) -> Text:
    if high is None:
        return msg("{low:count} or more", low=np.ceil(low or 0))
    last = np.ceil(high) - 1
    if low is None and last > 1:
        return msg("up to {high:count}", high=last)
    if low is None or np.ceil(low) >= last:
        return msg("{value:count}", value=last)
    return msg("{low:count} to {high:count}", low=np.ceil(low), high=last)


def _money_range(low: float | None, high: float | None) -> Text:
    if high is None:
        return msg("{low} or more", low=exact_amount(low or 0))
    if low is None:
        return msg("under {high}", high=exact_amount(high))
    return msg("{low} to under {high}", low=exact_amount(low), high=exact_amount(high))


def cards_section(result: RFMResult) -> Section | None:
    segments = anonymous(result.segments)
    if segments.empty:
        return None
    heading = msg(
        "The largest segment is “{name:segment}”, with {share:percent} of customers",
        name=segments["share"].idxmax(),
        share=segments["share"].max(),
    )
    blocks: list[Block] = [Grid([_card(result, name, row) for name, row in segments.iterrows()])]
    if result.plan.scheme == "standard":
        blocks.append(Paragraph(msg("Where rules overlap, the order given in the method decides."), "note"))
        pace = result.pace
        if pace.lost_one_time_days is None and LOST.name not in result.segments.index:
            why = msg(
                "Nobody is called “{name:segment}”: even long-silent customers often come back.",
                name=LOST.name,
            )
            blocks.append(Paragraph(why, "note"))
    return Section("segments", msg("Segments"), heading, blocks)


def _card(result: RFMResult, name: str, row: pd.Series) -> Card:
    stats = [
        Stat(row["customers"], "count", msg("customers")),
        Stat(row["value_share"], "percent", msg("of revenue")),
        Stat(row["value_per_customer"], "short_money", msg("each")),
    ]
    typical = msg(
        "Typically {orders}, the last {when}.",
        orders=plural("one order", "{n:count} orders", n=round(row["median_frequency"])),
        when=plural("a day ago", "{n:count} days ago", n=round(row["median_recency"])),
    )
    blocks: list[Block] = [Stats(stats)]
    if row["median_frequency"] >= 1:
        blocks.append(Paragraph(typical, "note"))
    if known := result.described(name):
        blocks.append(Paragraph(known.action))
    return Card(msg("{name:segment}", name=name), blocks, name, rule_words(result.model, name))
