"""What the fit decided for the user, as lines of the receipt."""

from __future__ import annotations

from collections.abc import Iterator

from segmentr.io.orders import COMEBACK_DAYS
from segmentr.io.receipt import Choice, Receipt
from segmentr.messages import Text, msg, plural
from segmentr.recipes.rfm.cycle import (
    LOST_CYCLES,
    ONE_TIME_COMEBACK,
    REPEAT_COMEBACK,
    UNTESTED_LOST_DAYS,
    Pace,
)
from segmentr.recipes.rfm.fitting import Fit, Plan


def with_choices(receipt: Receipt, plan: Plan, fit: Fit) -> Receipt:
    window_days = fit.model.window_days
    choices = []
    if window_days is not None:
        if plan.window_days == window_days:
            reason = msg("Named in the options.")
        elif plan.window_days is None:
            reason = msg("The length of the log. Later scoring keeps to it, so that scores stay comparable.")
        else:
            reason = msg("The log is shorter than the {days:count} days asked for.", days=plan.window_days)
        choices.append(Choice(msg("Window for orders and spend"), _days(window_days), reason, "window_days"))
    if plan.scheme == "standard":
        choices += _pace_choices(fit.pace, has_dates=window_days is not None)
    return receipt.choosing(*choices).noting(*fit.notes)


def _days(days: int) -> Text:
    return plural("One day", "{n:count} days", n=days)


def _pace_choices(pace: Pace, *, has_dates: bool) -> Iterator[Choice]:
    if pace.cycle_days is None:
        unknown = (
            msg("Nobody bought on two different days, so silence is judged against other customers'.")
            if has_dates
            else msg("Without dates, silence is judged against other customers', and nobody is called New.")
        )
        yield Choice(msg("Purchase cycle"), msg("Unknown"), unknown, "rules")
        return
    reason = msg(
        "The median of repeat buyers' average gaps. Customers are overdue after {active:count} days "
        "and at risk after {risk:count}.",
        active=pace.active_days,
        risk=pace.risk_days,
    )
    yield Choice(msg("Purchase cycle"), _days(pace.cycle_days), reason, "rules")
    least = LOST_CYCLES * pace.active_days
    yield _lost(msg("One-time buyers count as Lost"), pace.lost_one_time_days, least, ONE_TIME_COMEBACK)
    yield _lost(msg("Repeat buyers count as Lost"), pace.lost_repeat_days, least, REPEAT_COMEBACK)


def _lost(subject: Text, days: int | None, least: int, bar: float) -> Choice:
    if days is None:
        reason = msg(
            "The log shows no silence after which under {bar:percent} bought within {recent:count} days.",
            bar=bar,
            recent=COMEBACK_DAYS,
        )
        return Choice(subject, msg("Never"), reason, "rules")
    reason = msg(
        "The shortest silence, of {least:count} days or more, after which under {bar:percent} bought again; "
        "or {untested:count} days where the log has too few such customers to tell.",
        least=least,
        bar=bar,
        untested=max(least, UNTESTED_LOST_DAYS),
    )
    return Choice(subject, msg("After {days:count} days of silence", days=days), reason, "rules")
