"""Campaign lists with a control group, and the lift that a campaign turns out to have had."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from statistics import NormalDist
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.core.options import check_number
from segmentr.errors import InputError, unknown_name
from segmentr.io import writing
from segmentr.io.columns import ID, Role
from segmentr.io.orders.dates import Day
from segmentr.io.orders.responses import read_responses
from segmentr.io.sources import ReadOptions, Source
from segmentr.io.table import Table, read_table
from segmentr.io.values.text import fold
from segmentr.messages import msg

TREATMENT, CONTROL = "treatment", "control"
OVERALL = "All segments"

# The usual bar for a test: wrong 5% of the time when there is no lift, right 80% of the time when there is.
_CONFIDENCE, _POWER = 0.95, 0.8
_Z = NormalDist().inv_cdf((1 + _CONFIDENCE) / 2)
# A response of one in two varies most, so a lift that shows against it shows against any.
_CAUTIOUS_BASELINE = 0.5
# Columns that say what a customer is worth, best first. Both groups get a like spread of it.
_VALUES = ("expected_spend", "monetary")

_SEGMENT = Role(
    "segment", msg("Segment column"), "text", ("segment", "segmentname|persona|cluster|分群|客群")
)


@dataclass(frozen=True, eq=False, repr=False)
class Campaign:
    """Whom to contact and whom to hold back.

    Attributes
    ----------
    customers : DataFrame
        By customer id: segment, group ("treatment" or "control") and the input's other columns.
    segments : DataFrame
        Per segment: customers, treatment, control, the baseline response that is assumed, and
        `detectable_lift`: the smallest rise in that response (0.05 is five points) that the test would
        find four times in five. It is missing where no rise could be told from chance.
    """

    customers: pd.DataFrame
    segments: pd.DataFrame
    paths: Sequence[Path] = ()

    @property
    def lists(self) -> dict[str, pd.DataFrame]:
        """For each segment, the customers to contact."""
        contacted = self.customers[self.customers["group"] == TREATMENT]
        return {name: contacted[contacted["segment"] == name] for name in self.segments.index}

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write send.csv (whom to contact), campaign.csv (both groups, for `lift`) and campaign_sizes.csv."""
        tables = {
            "send.csv": pd.concat(self.lists.values()),
            "campaign.csv": self.customers,
            "campaign_sizes.csv": self.segments,
        }
        files = {name: writing.csv_bytes(table) for name, table in tables.items()}
        return writing.write_files(folder, files, self.paths)

    def lift(self, responses: Source | Iterable[object], **options: Any) -> pd.DataFrame:
        """The response and lift in each segment. See `segmentr.lift`."""
        return lift(self, responses, **options)

    def __repr__(self) -> str:
        return self.segments.round(3).to_string()

    def _repr_html_(self) -> str:
        return self.segments.round(3).to_html()


def campaign(
    customers: Any,
    segments: str | Iterable[str] | None = None,
    *,
    control: float = 0.1,
    baseline: float | None = None,
    stratify: str | None = None,
    id: str | None = None,
    segment: str | None = None,
    random_state: int = 0,
    **reading: Unpack[ReadOptions],
) -> Campaign:
    """Split each chosen segment into customers to contact and a control group to leave alone.

    Parameters
    ----------
    customers : result, path or frame
        The result of `rfm`, `personas` or `profile`, or any table with a row and a segment per customer.
    segments : str or list of str, optional
        The segments to take. By default, all.
    control : float
        The share of each segment to hold back. Try 0.2 to 0.5 where `detectable_lift` is too coarse.
    baseline : float, optional
        The share who would respond anyway. By default the mean of a `p_buy` column or of an RFM result's
        forecast; failing that 0.5, which gives the most cautious `detectable_lift`.
    stratify : str, optional
        A column that both groups should have the same spread of. By default `expected_spend` or `monetary`.
    id, segment : str, optional
        The columns of ids and of segments, where they are not found.
    random_state : int
        The same seed holds back the same customers, in any row order. Change it for each campaign.
    **reading
        sheet, encoding, separator, decimal, date_order and header.
    """
    _check_share("control", control, above=True)
    check_number("random_state", random_state, least=0, whole=True)
    if baseline is not None:
        _check_share("baseline", baseline, above=False)
    is_result = hasattr(customers, "receipt") and hasattr(customers, "customers")
    table = read_table(customers.customers if is_result else customers, **reading)
    frame = _by_id(table, id, segment)
    if "group" in frame:
        raise InputError("The table has a column 'group' already. Rename it: the campaign adds its own.")
    chances = _chances(table, customers if is_result else None, baseline)
    ranks = _ranks(table, stratify)

    held, sizes = np.zeros(len(frame), bool), {}
    members = frame.groupby("segment", sort=False).indices
    for name in _chosen(segments, sorted(members)):
        rows = members[name][frame.index[members[name]].argsort()]
        # Seeded by its name, a segment keeps its control group whichever others are chosen with it.
        random = np.random.default_rng([random_state, *name.encode()])
        held[_held_back(rows, ranks[rows], control, random)] = True
        controls = int(held[rows].sum())
        sizes[name] = (len(rows), len(rows) - controls, controls, np.nanmean(chances[rows]))

    plan = pd.DataFrame.from_dict(sizes, "index", columns=["customers", TREATMENT, CONTROL, "baseline"])
    plan["detectable_lift"] = [_detectable_lift(*size[1:]) for size in sizes.values()]
    frame.insert(1, "group", np.where(held, CONTROL, TREATMENT))
    paths = customers.paths if is_result else table.paths
    return Campaign(frame[frame["segment"].isin(plan.index)], plan.rename_axis("segment"), paths)


def lift(
    campaign: Campaign | Source,
    responses: Source | Iterable[object],
    *,
    start: Day | None = None,
    end: Day | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Compare those who were contacted with the control group.

    Parameters
    ----------
    campaign : Campaign, path or frame
        A campaign, or the campaign.csv that it saved.
    responses : path, frame or list
        An order log; or a table of customers with an amount or a yes/no `responded`; or the responders' ids.
    start, end : str or date, optional
        The first and last day on which a purchase counts. By default, from the day after the RFM scores'
        last to the end of the log.
    **options
        For `responses`: the columns, `where` and the reading options, as in `rfm`.

    Returns
    -------
    DataFrame
        Per segment and overall: the groups' sizes and response rates, and `lift`, their difference, between
        `lift_low` and `lift_high` (95%). With amounts, the same for net spend per customer, and
        `extra_revenue`: the lift in spend over everyone contacted.
    """
    table = read_table(campaign.customers if isinstance(campaign, Campaign) else campaign)
    as_saved = table.columns[1:3] == ["segment", "group"]
    listed = _by_id(table, table.columns[0] if as_saved else None, None)
    groups = table.text(table.resolve("group")).str.lower().to_numpy(object, na_value="")
    if odd := set(groups) - {TREATMENT, CONTROL}:
        raise InputError(f"Column 'group' must say {TREATMENT!r} or {CONTROL!r}, not {min(odd)!r}.")
    found = read_responses(responses, start or _day_after_scoring(table), end, **options)
    if len(found) and not found.index.isin(listed.index).any():
        raise InputError(
            f"No id in the responses (such as {found.index[0]!r}) is on the campaign's list (such as "
            f"{listed.index[0]!r}). Name the responses' id column with customer=."
        )
    outcomes = found.reindex(listed.index, fill_value=0)
    treated = groups == TREATMENT
    compared = {
        name: _compared(outcomes.iloc[rows[treated[rows]]], outcomes.iloc[rows[~treated[rows]]])
        for name, rows in listed.groupby("segment").indices.items()
    }
    results = pd.DataFrame.from_dict(compared, "index").rename_axis("segment")
    if len(results) > 1 and OVERALL not in results.index:
        results.loc[OVERALL] = _overall(results)
    if "spend" in outcomes:
        results["extra_revenue"] = results["spend_lift"] * results[TREATMENT]
    return results.astype({TREATMENT: int, CONTROL: int})


def _check_share(option: str, share: float, above: bool) -> None:
    check_number(option, share, least=0, above=above)
    if share >= 1:
        raise InputError(f"{option} must be a share below 1, such as 0.1 for 10%, not {share!r}.")


def _by_id(table: Table, id: str | None, segment: str | None) -> pd.DataFrame:
    """The table on an index of ids as text, with `segment` first."""
    id, segment = table.find(ID, id, required=False), table.find(_SEGMENT, segment)
    ids = pd.Index(table.index.astype(str) if id is None else table.text(id), name=id or "id")
    if ids.hasnans or not ids.is_unique:
        row = np.flatnonzero(ids.isna() | ids.duplicated())[:1]
        raise InputError(
            f"Each customer must have one row and an id, or one could be in both groups: line "
            f"{table.lines_of(row)[0]:,} has an empty or repeated {ids.name!r}. Name the id column with id=."
        )
    frame = table.original().drop(columns=[segment, *filter(None, [id])]).set_axis(ids)
    frame = frame.rename(columns={"segment": "segment (input)"})
    frame.insert(0, "segment", table.text(segment).array)
    return frame


def _chosen(wanted: str | Iterable[str] | None, known: list[str]) -> list[str]:
    if wanted is None:
        names = known
    else:
        spellings = {fold(name): name for name in known} | {name: name for name in known}
        names = []
        for name in [wanted] if isinstance(wanted, str) or not isinstance(wanted, Iterable) else wanted:
            if (match := spellings.get(name) or spellings.get(fold(name))) is None:
                raise unknown_name("segment", name, known)
            names.append(match)
    if not names:
        raise InputError("A campaign needs at least one segment with customers in it.")
    return list(dict.fromkeys(names))


def _chances(table: Table, result: Any, baseline: float | None) -> NDArray[np.float64]:
    """Each customer's chance to respond if left alone."""
    if baseline is None and "p_buy" in table.columns:
        return table.numbers("p_buy").to_numpy()
    if baseline is None and hasattr(result, "forecast"):
        with suppress(InputError):  # Too little history.
            return result.forecast()["p_buy"].to_numpy()
    return np.full(len(table), _CAUTIOUS_BASELINE if baseline is None else baseline)


def _ranks(table: Table, stratify: str | None) -> NDArray[np.intp]:
    """Each row's place in the order of the column to balance. Equal values share a place."""
    column = next((each for each in _VALUES if each in table.columns), None)
    column = column if stratify is None else table.resolve(stratify, "stratify")
    return (
        np.zeros(len(table), np.intp) if column is None else pd.factorize(table.typed(column), sort=True)[0]
    )


def _held_back(
    rows: NDArray[np.intp], ranks: NDArray[np.intp], share: float, random: np.random.Generator
) -> NDArray[np.intp]:
    """Line the customers up by rank, cut the line into even blocks and draw one from each."""
    count = min(max(round(share * len(rows)), 1), len(rows) - 1)
    if not count:
        return rows[:0]
    lined_up = rows[np.lexsort((random.random(len(rows)), ranks))]
    # The longer blocks fall anywhere, so that no rank is likelier to be drawn.
    lengths = random.permutation(np.diff(np.arange(count + 1) * len(rows) // count))
    return lined_up[np.cumsum(lengths) - 1 - random.integers(lengths)]


def _detectable_lift(treated: int, controls: int, baseline: float) -> float:
    """The smallest rise from `baseline` that a two-sided test of two proportions finds with `_POWER`."""
    if not controls:
        return np.nan
    rise = np.linspace(0, 1, 20_001)[1:] ** 2 * (1 - baseline)
    raised = baseline + rise
    pooled = (treated * raised + controls * baseline) / (treated + controls)
    by_chance = np.sqrt(pooled * (1 - pooled) * (1 / treated + 1 / controls))
    with_lift = np.sqrt(raised * (1 - raised) / treated + baseline * (1 - baseline) / controls)
    found = rise[rise > _Z * by_chance + NormalDist().inv_cdf(_POWER) * with_lift]
    return float(found[0]) if len(found) else np.nan


def _day_after_scoring(table: Table) -> dt.date | None:
    """RFM's own columns tell the last day that its scores had seen."""
    if not {"last_purchase", "recency"} <= {*table.columns}:
        return None
    return (table.dates("last_purchase") + pd.to_timedelta(table.numbers("recency") + 1, "D")).max().date()


def _compared(treated: pd.DataFrame, controls: pd.DataFrame) -> dict[str, float]:
    """Newcombe's interval for the rates (Statistics in Medicine 17, 1998), and Welch's for the spend."""
    from scipy import stats

    figures: dict[str, float] = {TREATMENT: len(treated), CONTROL: len(controls)}
    rate, base = treated["responded"].mean(), controls["responded"].mean()
    below = above = np.nan
    if len(treated) and len(controls):
        (low, high), (base_low, base_high) = (
            stats.binomtest(int(group["responded"].sum()), len(group)).proportion_ci(_CONFIDENCE, "wilson")
            for group in (treated, controls)
        )
        below, above = np.hypot(rate - low, base_high - base), np.hypot(high - rate, base - base_low)
    figures |= {"treatment_response": rate, "control_response": base, "lift": rate - base}
    figures |= {"lift_low": rate - base - below, "lift_high": rate - base + above}
    if "spend" in treated:
        spend, usual = treated["spend"], controls["spend"]
        figures |= {"treatment_spend": spend.mean(), "control_spend": usual.mean()}
        errors = np.array([spend.sem(), usual.sem()]) ** 2
        margin = errors.sum()
        if margin > 0:
            freedom = margin**2 / (errors**2 / [len(spend) - 1, len(usual) - 1]).sum()
            margin = stats.t.ppf((1 + _CONFIDENCE) / 2, freedom) * np.sqrt(margin)
        gain = spend.mean() - usual.mean()
        figures |= {"spend_lift": gain, "spend_lift_low": gain - margin, "spend_lift_high": gain + margin}
    return figures


def _overall(results: pd.DataFrame) -> pd.Series:
    """The segments that have both groups, weighted by those contacted: pooling would mislead where
    segments hold back different shares."""
    tested = results[results["lift"].notna()]
    weights = tested[TREATMENT] / tested[TREATMENT].sum()
    overall = tested.mul(weights, axis=0).sum(min_count=1)
    overall[[TREATMENT, CONTROL]] = tested[[TREATMENT, CONTROL]].sum()
    for name in {"lift", "spend_lift"} & {*results.columns}:
        for end, sign in (("low", -1), ("high", 1)):
            margins = (tested[f"{name}_{end}"] - tested[name]) * weights
            overall[f"{name}_{end}"] = overall[name] + sign * np.sqrt((margins**2).sum(min_count=1))
    return overall
