"""Why to trust the shortlist: how many to open, what reruns choose, and the method."""

from __future__ import annotations

from segmentr.messages import Message, msg, plural
from segmentr.profiling.report import charts
from segmentr.profiling.report.appendix import method_section
from segmentr.profiling.report.document import (
    SMALLEST_GROUP,
    Block,
    Column,
    Grid,
    Paragraph,
    Point,
    Points,
    Section,
    Table,
)
from segmentr.recipes.sites.pages import terms
from segmentr.recipes.sites.result import SitesResult

_MOST_RUNNERS_UP = 5


def how_many(result: SitesResult) -> Section | None:
    n, curve = len(result.sites), result.returns.reset_index()
    measure = {
        "coverage": Column(
            "coverage", msg("Share of demand within {radius:km}", radius=result.radius_km), "percent"
        ),
        "distance": Column("mean_km", msg("Average distance to the nearest store"), "km"),
        "share": Column("market_share", msg("Modelled market share"), "percent"),
    }[result.objective]
    curve = curve.dropna(subset=measure.key)
    steps = curve.assign(step=curve[measure.key].diff().abs()).dropna(subset="step")
    if len(steps) < 2:
        return None
    if result.suggested_sites:
        heading = plural(
            "Returns flatten after the first site",
            "Returns flatten after {n:count} sites",
            n=result.suggested_sites,
        )
    else:
        heading = msg("Returns show no clear point at which to stop")
    lead = msg(
        "The curves follow the shortlist in rank order, then go on with the best further sites. "
        "The right number is where one more site's gain stops paying for it."
    )
    x, marker = Column("n_sites", msg("New sites"), "count"), (n, msg("Shortlist"))
    step = Column("step", msg("Change from one more site"), measure.format)
    figures = [
        charts.lines(
            "returns",
            msg("What the sites achieve together"),
            heading,
            curve,
            x=x,
            y=measure.label,
            series=[measure],
            marker=marker,
        ),
        charts.lines(
            "marginal_returns",
            msg("What each further site adds"),
            heading,
            steps,
            x=x,
            y=step.label,
            series=[step],
            marker=marker,
        ),
    ]
    return Section("how_many", msg("How many to open"), heading, [Paragraph(lead), Grid(figures)])


def robustness(result: SitesResult) -> Section | None:
    runs = result.robustness
    if runs.empty:
        return None
    frame, columns = terms.numbered(result, result.sites), [terms.RANK, Column("title", msg("Site"))]
    for place, ((scenario, km), rows) in enumerate(runs.groupby(["scenario", "radius_km"], dropna=False)):
        by_rank, key = rows.set_index("rank"), f"scenario_{place}"
        if scenario == "radius":
            frame[key] = (by_rank["wins"] > 0).map({True: msg("Yes"), False: msg("No")})
            frame[f"{key}_lost"] = by_rank["wins"] == 0
            columns.append(Column(key, msg("Radius {radius:km}", radius=km), muted=f"{key}_lost"))
        else:
            frame[key] = by_rank["wins"] / by_rank["runs"]
            columns.append(Column(key, msg("{runs:count} resamples", runs=by_rank["runs"].max()), "percent"))
    columns.append(Column("win_rate", msg("All reruns"), "percent", "bar"))
    lead = msg(
        "The choice was made again with other radii and with resampled demand. An area that most reruns "
        "choose does not hang on one assumption or on the luck of the sample."
    )
    blocks: list[Block] = [
        Paragraph(lead),
        Table(
            "reruns",
            msg("Does a rerun open in the same area?"),
            frame.head(terms.MOST_ROWS),
            columns,
            terms.cut_note(len(frame)),
        ),
    ]
    if len(others := terms.numbered(result, result.runners_up.head(_MOST_RUNNERS_UP))):
        columns = [
            Column("title", msg("Area")),
            Column("win_rate", msg("Chosen in reruns"), "percent", "bar"),
        ]
        blocks.append(Table("other_areas", msg("Areas to keep in reserve"), others, columns))
    safe = int((result.sites["win_rate"] >= terms.SAFE_WIN_RATE).sum())
    return Section("robustness", msg("Robustness"), terms.firmness(safe, len(frame)), blocks)


def method(result: SitesResult) -> Section:
    goals = {
        "coverage": msg(
            "Sites were chosen together to bring the most new demand within {radius:km}.",
            radius=result.radius_km,
        ),
        "distance": msg(
            "Sites were chosen together to make the demand-weighted distance to the nearest store least (the "
            "p-median problem)."
        ),
        "share": msg(
            "Sites were chosen together to win the most demand in a Huff model, in which nearer and more "
            "attractive stores draw more."
        ),
    }
    steps = [
        Point(
            msg("Find the hotspots"),
            msg(
                "DBSCAN on great-circle distances joined the places that have at least {people:count} people "
                "within {eps:km}.",
                people=result.min_samples,
                eps=result.eps_km,
            ),
        ),
        Point(msg("Choose the sites"), goals[result.objective]),
        Point(msg("Check the choice"), _optimality(result)),
        Point(
            msg("Count on the real points"),
            msg("Every figure was then counted on the rows of demand themselves, not on a grid."),
        ),
    ]
    distances = (
        msg("Distances come from the table that was supplied.")
        if result.by_road
        else msg("Distances are straight lines: a river, a railway or a motorway can make a journey longer.")
    )
    assumptions = [
        distances,
        msg("Demand is what the data records today. It is not a forecast of sales."),
        msg("Rent, premises, planning rules and capacity were not considered."),
        msg(
            "Maps sum demand into cells, and leave out any cell with fewer than {people:count} people.",
            people=SMALLEST_GROUP,
        ),
    ]
    blocks: list[Block] = [
        Points(msg("Assumptions"), [Point("", each) for each in assumptions], numbered=False)
    ]
    if len(result.k_distances) > 1:
        title = msg("How the hotspots' reach compares with the spacing of demand")
        share = Column("share", msg("Share of people with enough neighbours"), "percent")
        near = result.k_distances[result.k_distances["km"] <= 4 * result.eps_km]
        marker = (result.eps_km, msg("Reach used: {eps:km}", eps=result.eps_km))
        if len(near) > 1:
            blocks.append(
                charts.lines(
                    "k_distances",
                    title,
                    title,
                    near,
                    x=Column("km", msg("Distance"), "km"),
                    y=share.label,
                    series=[share],
                    marker=marker,
                )
            )
    return method_section(result.receipt, steps, blocks=blocks)


def _optimality(result: SitesResult) -> Message:
    if result.method == "exact":
        return msg("No other choice from the same candidates does better: this was proven.")
    if result.gap is None:
        return msg(
            "Sites were added one by one, then swapped and moved while that helped. A better choice may "
            "exist."
        )
    return msg(
        "Sites were added one by one, then swapped while that helped. No choice from the same candidates can "
        "be more than {gap:percent} better.",
        gap=result.gap,
    )
