"""The two built-in sets of rules: ten familiar segments, and the eight of the above/below-average scheme."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from segmentr.messages import Message, msg
from segmentr.recipes.rfm.cycle import Pace
from segmentr.scoring.rfm_rules import MEASURES, Centre, Condition, Rule


@dataclass(frozen=True)
class Scheme:
    """How customers get their segments, in the terms of `RFMModel`."""

    segments: tuple[str, ...]
    rules: tuple[Rule, ...]
    otherwise: str
    centres: tuple[Centre, ...] = ()


@dataclass(frozen=True)
class Segment:
    title: Message
    action: Message

    @property
    def name(self) -> str:
        return str(self.title)


CHAMPIONS = Segment(
    msg("Champions"), msg("Keep them close with early access and personal service, not discounts.")
)
LOYAL = Segment(msg("Loyal"), msg("Offer related products and a reason to spend more on each order."))
PROMISING = Segment(msg("Promising"), msg("Prompt the next order while the last one is fresh."))
NEW = Segment(msg("New"), msg("Welcome them, and make the next order easy."))
NEED_ATTENTION = Segment(
    msg("Need attention"), msg("Remind them of what they usually buy, before the habit fades.")
)
ABOUT_TO_SLEEP = Segment(msg("About to sleep"), msg("Send a low-cost reminder with a time-limited offer."))
CANT_LOSE = Segment(msg("Can't lose them"), msg("Contact each one personally and ask what changed."))
AT_RISK = Segment(msg("At risk"), msg("Run a win-back offer, with a control group to measure it."))
HIBERNATING = Segment(msg("Hibernating"), msg("Keep them on low-cost seasonal mailings."))
LOST = Segment(msg("Lost"), msg("Try one last message, then leave them out of paid campaigns."))
LAPSED = Segment(msg("Lapsed"), msg("Test a reactivation message on a sample before spending on the rest."))
UNASSIGNED = Segment(msg("Unassigned"), msg("Extend the rules to cover these customers."))

STANDARD = (
    CHAMPIONS, LOYAL, PROMISING, NEW, NEED_ATTENTION, ABOUT_TO_SLEEP, CANT_LOSE, AT_RISK, HIBERNATING, LOST,
)  # fmt: skip

# In the order of (spend, recency, frequency) being better than average: yes before no.
EIGHT = (
    Segment(msg("Key value"), CHAMPIONS.action),
    Segment(msg("Key growth"), msg("Give them reasons to order more often, such as a membership.")),
    Segment(msg("Key retention"), CANT_LOSE.action),
    Segment(msg("Key win-back"), AT_RISK.action),
    Segment(msg("General value"), LOYAL.action),
    Segment(msg("General growth"), PROMISING.action),
    Segment(msg("General retention"), ABOUT_TO_SLEEP.action),
    Segment(msg("General win-back"), HIBERNATING.action),
)

# A top spender is worth a call long after others are lost, but not for ever.
_REACH_DAYS = 365

BUILT_IN = {segment.name: segment for segment in (*STANDARD, *EIGHT, LAPSED, UNASSIGNED)}


def standard_scheme(pace: Pace, frequency_edges: Sequence[float], monetary_edges: Sequence[float]) -> Scheme:
    """Silence is judged by `pace`; orders and spend by the score edges, so names and scores agree."""
    active = Condition("recency", "<=", pace.active_days)
    overdue = Condition("recency", ">", pace.active_days), Condition("recency", "<=", pace.risk_days)
    silent = Condition("recency", ">", pace.risk_days)
    # With five bands: often is F 4-5, top spend is M 5, and solid spend is M 3-5.
    often = Condition("frequency", ">=", max(2, _edge(frequency_edges, 0.6) or 2))
    repeat = Condition("frequency", ">=", 2)
    top, solid = (
        None if (edge := _edge(monetary_edges, share)) is None else Condition("monetary", ">=", edge)
        for share in (1.0, 0.4)
    )
    new = None if pace.new_days is None else Condition("tenure", "<=", pace.new_days)
    gone_once, gone = (
        None if days is None else Condition("recency", ">", days)
        for days in (pace.lost_one_time_days, pace.lost_repeat_days)
    )
    within_reach = [silent]
    if gone:
        within_reach.append(Condition("recency", "<=", max(_REACH_DAYS, 2 * gone.value)))
    one_time_rule_is_covered = gone_once and gone and gone.value <= gone_once.value
    drafts: list[tuple[Segment, list[Condition | None]]] = [
        (CHAMPIONS, [active, often, top]),
        (NEW, [new]),
        (LOYAL, [active, often, *_short_of(top)]),
        (PROMISING, [active, *_short_of(often)]),
        (NEED_ATTENTION, [*overdue, solid]),
        (ABOUT_TO_SLEEP, [*overdue, *_short_of(solid)]),
        (CANT_LOSE, [*within_reach, top]),
        (LOST, [None if one_time_rule_is_covered else gone_once, Condition("frequency", "<=", 1)]),
        (LOST, [gone]),
        (AT_RISK, [silent, repeat, solid]),
        (HIBERNATING, [silent]),
    ]
    # A rule that needs a threshold which the data does not give is left out.
    rules = tuple(Rule(segment.name, tuple(filter(None, terms))) for segment, terms in drafts if all(terms))
    return Scheme(tuple(segment.name for segment in STANDARD), rules, HIBERNATING.name)


def _short_of(threshold: Condition | None) -> list[Condition]:
    """The rules' order implies this; spelling it out makes each rule read true on its own."""
    return [replace(threshold, comparison="<")] if threshold else []


def _edge(edges: Sequence[float], share_below: float) -> float | None:
    """The edge that has about this share of the bands below it."""
    if not edges:
        return None
    return edges[int(np.clip(round(share_below * (len(edges) + 1)), 1, len(edges))) - 1]


def eight_scheme(customers: pd.DataFrame) -> Scheme:
    """Each measure is better than the customers' average, or it is not."""
    recency, frequency, monetary = (round(float(customers[name].mean()), 6) for name in MEASURES)
    sides = product(
        (Condition("monetary", ">", monetary), Condition("monetary", "<=", monetary)),
        (Condition("recency", "<", recency), Condition("recency", ">=", recency)),
        (Condition("frequency", ">", frequency), Condition("frequency", "<=", frequency)),
    )
    rules = tuple(Rule(segment.name, (r, f, m)) for segment, (m, r, f) in zip(EIGHT, sides, strict=True))
    return Scheme(tuple(segment.name for segment in EIGHT), rules, EIGHT[-1].name)
