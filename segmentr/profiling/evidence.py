"""The evidence behind a clustering, as parts of a report: the choice of k, a view and a dendrogram."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from segmentr.messages import Text, msg
from segmentr.profiling.report import charts
from segmentr.profiling.report.canvas import Canvas, Spec, layered, legend, marks, own, shapes, words
from segmentr.profiling.report.document import SMALLEST_GROUP, Block, Column, Figure, Paragraph, Table
from segmentr.profiling.report.palette import GREY, INK, MUTED, WHITE, mix

if TYPE_CHECKING:
    from segmentr.core.choosing import KChoice
    from segmentr.core.methods.hierarchy import Dendrogram
    from segmentr.core.views import View

# A longer search shows only this many numbers of groups, around the chosen one.
_MOST_KS = 12
# A view's grid coarsens until its cells that are large enough to show hold this share of the rows.
_GRID_CELLS = (30, 22, 16, 12, 8)
_SHARE_SHOWN = 0.75
_GROUPS = Column("k", msg("Groups"), "count")
_MEASURES: dict[str, Text] = {
    "elbow": msg("Elbow"),
    "silhouette": msg("Silhouette"),
    "calinski_harabasz": msg("Calinski-Harabasz"),
    "davies_bouldin": msg("Davies-Bouldin"),
    "gap": msg("Gap statistic"),
    "stability": msg("Stability"),
}


def k_blocks(choice: KChoice) -> list[Block]:
    """Why this number of groups: the reason, the runners-up, a chart and a table."""
    blocks: list[Block] = [Paragraph(choice.reason)]
    if choice.runners_up:
        others = [str(k) for k in choice.runners_up]
        blocks.append(Paragraph(msg("The next best supported: {counts:list} groups.", counts=others)))
    return [*blocks, k_figure(choice), k_table(choice)]


def _ks_shown(choice: KChoice) -> pd.Index:
    ks = choice.table.index
    start = int(np.clip(ks.get_loc(choice.k) - _MOST_KS // 2, 0, max(len(ks) - _MOST_KS, 0)))
    return ks[start : start + _MOST_KS]


def k_table(choice: KChoice) -> Table:
    columns = [
        _GROUPS,
        Column("within", msg("Variation left"), "percent"),
        Column("silhouette", _MEASURES["silhouette"], "decimal"),
        Column("calinski_harabasz", _MEASURES["calinski_harabasz"], "count"),
        Column("davies_bouldin", _MEASURES["davies_bouldin"], "decimal"),
        Column("gap", _MEASURES["gap"], "decimal"),
        Column("stability", _MEASURES["stability"], "decimal"),
        Column("smallest_share", msg("Smallest group"), "percent"),
        Column("support", msg("Support"), "percent", "bar"),
    ]
    note = msg(
        "Measured on {rows:count} rows. The elbow is where the variation left stops falling fast. Lower is "
        "better for Davies-Bouldin, and higher for the other measures.",
        rows=choice.rows,
    )
    frame = choice.table.loc[_ks_shown(choice)].reset_index()
    return Table("k_scores", msg("The measures for each number of groups"), frame, columns, note)


def k_figure(choice: KChoice) -> Figure:
    """A grid of measures by k, darker where a measure rates that k more highly."""
    ratings = choice.ratings.assign(support=choice.table["support"]).loc[_ks_shown(choice)]
    names = {**_MEASURES, "support": msg("All six together")}
    picks = {**choice.picks, "support": choice.k}

    def draw(canvas: Canvas) -> Spec:
        left, row_px = 118, 26
        width = (canvas.width - left) / len(ratings)
        cells, dots, titles = [], [], []
        for row, (key, name) in enumerate(names.items()):
            top = row_px * row + (8 if key == "support" else 0)
            titles.append((left - 8, top + row_px / 2, canvas.wording.text(name)))
            for place, (k, rating) in enumerate(ratings[key].items()):
                x = left + width * place
                colour = mix(canvas.palette.strong, 0.06 + 0.94 * rating**2)
                cells.append(
                    {"x": x, "x2": x + width - 2, "y": top, "y2": top + row_px - 2, "colour": colour}
                )
                if picks[key] == k:
                    dots.append({"x": x + width / 2 - 1, "y": top + row_px / 2 - 1})
        bottom = row_px * len(names) + 8
        ticks = [(left + width * (at + 0.5), bottom + 9, str(k)) for at, k in enumerate(ratings.index)]
        ticks.append(((left + canvas.width) / 2, bottom + 27, canvas.wording.text(msg("Number of groups"))))
        spot = {"x": own("x"), "y": own("y"), "size": 70, "opacity": 1}
        layers = [
            shapes(pd.DataFrame(cells), "rect", fill=own("colour")),
            marks(pd.DataFrame(dots), "circle", fill=WHITE, stroke=INK, strokeWidth=1, **spot),
            *words(titles, align="right"),
            *words(ticks, fill=MUTED),
        ]
        return layered(layers, canvas.width, bottom)

    return Figure(
        "k_support",
        msg("How each measure rates each number of groups"),
        choice.reason,
        ratings.reset_index(),
        [_GROUPS, *(Column(key, name, "percent") for key, name in names.items())],
        draw,
        msg("Darker is better. A dot marks each measure's own choice."),
    )


def view_figure(view: View, segments: ArrayLike) -> Figure | None:
    """The view's first two axes, as cells of a grid. `segments` names the segment of every row of the table.

    None if there are too few rows to show any cell without showing individuals.
    """
    names = pd.Series(segments).iloc[view.rows].astype(object).to_numpy()
    spots = view.coordinates[:, :2]
    # A few far rows would otherwise squeeze all the others into one cell.
    low, high = np.quantile(spots, [0.002, 0.998], axis=0)
    for across in _GRID_CELLS:
        size = np.where(high > low, high - low, 1) / across
        cells = pd.DataFrame((spots - low) // size, columns=["across", "up"])
        cells = cells.assign(segment=names, x=spots[:, 0], y=spots[:, 1]).groupby(["segment", "across", "up"])
        frame = cells.mean().assign(people=cells.size()).query(f"people >= {SMALLEST_GROUP}")
        if frame["people"].sum() >= _SHARE_SHOWN * len(spots):
            break
    if frame.empty:
        return None
    if view.explained:
        x = msg("Main direction of difference: {share:percent} of the variation", share=view.explained[0])
        y = msg("Second direction: {share:percent}", share=view.explained[1])
        reading = msg("Segments that overlap here may differ in ways that two dimensions cannot show.")
    else:
        x, y = msg("First t-SNE axis"), msg("Second t-SNE axis")
        reading = msg("Neighbours are alike, but the sizes of gaps mean nothing in this kind of view.")
    note = msg(
        "{reading} Each circle stands for at least {least:count} of the {rows:count} customers drawn.",
        reading=reading,
        least=SMALLEST_GROUP,
        rows=len(spots),
    )
    return charts.clouds(
        "view",
        msg("Customers who are alike lie close together"),
        msg("A two-dimensional view of the customers, coloured by segment."),
        frame.reset_index("segment").reset_index(drop=True),
        x=Column("x", x, "decimal"),
        y=Column("y", y, "decimal"),
        segment=Column("segment", msg("Segment"), "segment"),
        people=Column("people", msg("Customers"), "count"),
        note=note,
    )


def dendrogram_figure(tree: Dendrogram, segments: ArrayLike, method: Text) -> Figure:
    """The top of a tree, with each branch's commonest segment under it. `segments` covers every row."""
    names = pd.Series(segments).astype(object)
    branches = pd.DataFrame(
        {
            "branch": np.arange(1, len(tree.leaves) + 1),
            "segment": [names.iloc[rows].mode().iloc[0] for rows in tree.leaves],
            "share": np.array([len(rows) for rows in tree.leaves]) / sum(map(len, tree.leaves)),
        }
    )

    def draw(canvas: Canvas) -> Spec:
        height, bar_px = 220, 34
        step = canvas.width / len(branches)
        x, y = (tree.x + 0.5) * step, height * (1 - tree.height / (tree.height.max() or 1))
        sides = [np.column_stack([x[:, at], y[:, at], x[:, at + 1], y[:, at + 1]]) for at in range(3)]
        cut = height * (1 - tree.cut / (tree.height.max() or 1))
        bars = pd.DataFrame({"x": step * branches.index + 1, "y": height + 2})
        bars = bars.assign(
            x2=bars["x"] + step - 2,
            y2=height + 4 + bar_px * branches["share"] / branches["share"].max(),
            colour=branches["segment"].map(canvas.palette.segment),
        )
        keys = [(canvas.wording.segment(name), canvas.palette.segment(name)) for name in branches["segment"]]
        layers = [
            shapes(np.vstack(sides).tolist(), "rule", stroke=MUTED, strokeWidth=1.3, strokeCap="square"),
            shapes([(0, cut, canvas.width, cut)], "rule", stroke=GREY, strokeDash=[4, 4]),
            shapes(bars, "rect", fill=own("colour")),
            *legend(list(dict.fromkeys(keys)), height + bar_px + 22, canvas.width),
        ]
        return layered(layers, canvas.width, height + bar_px)

    columns = [
        Column("branch", msg("Branch"), "count"),
        Column("segment", msg("Commonest group"), "segment"),
        Column("share", msg("Share of customers"), "percent"),
    ]
    return Figure(
        "dendrogram",
        msg("The family tree of the groups, by {method}", method=method),
        msg("A dendrogram that shows which groups are most alike."),
        branches,
        columns,
        draw,
        msg(
            "The higher two branches join, the more they differ; the dashed line is where the tree was cut. "
            "The bar under a branch shows its size, in the colour of its commonest group."
        ),
    )
