import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import segmentr as sg


def members(result, *names):
    found = result.customers[result.customers["segment"].isin(names)]
    assert len(found)
    return found


def test_names_are_true_of_their_members(result):
    pace, as_of = result.pace, pd.Timestamp(result.model.as_of)
    assert len(result.segments) == 10
    assert ((as_of - members(result, "New")["first_purchase"]).dt.days <= pace.new_days).all()
    assert members(result, "Champions", "Loyal", "Promising")["recency"].max() <= pace.cycle_days
    assert members(result, "At risk", "Can't lose them")["recency"].min() > 2 * pace.cycle_days
    assert members(result, "Lost")["recency"].min() > 3 * pace.cycle_days
    assert members(result, "Champions")[["f", "m"]].min().tolist() == [4, 5]
    assert result.segments["value"].sum() == pytest.approx(result.receipt.amount_used)


def test_rules_are_given_in_days_orders_and_money(result):
    model = result.model
    expected = (
        f"Last order within {result.pace.cycle_days} days, at least {model.frequency.edges[2]:.0f} orders"
    )
    assert result.segments.at["Champions", "rule"].startswith(expected)
    assert f"spend of at least {model.monetary.edges[3]:,g}" in result.segments.at["Champions", "rule"]


def test_the_same_silence_is_judged_by_each_business_cycle(shop, orders):
    quiet = orders(*(("quiet", f"2024-0{month}-01", 50.0) for month in (1, 2, 3, 4))).astype(
        {"date": "M8[ns]"}
    )
    weekly, slow = (
        sg.rfm(pd.concat([shop(400, cycle=cycle, stay=0), quiet])).customers.at["quiet", "segment"]
        for cycle in (7, 200)
    )
    assert weekly in ("At risk", "Hibernating", "Lost")
    assert slow in ("Champions", "Loyal", "Promising")


def test_nobody_is_lost_where_the_silent_keep_returning(orders):
    # Everyone buys weekly for a month, vanishes for four, and returns.
    start = pd.Timestamp("2023-01-01")
    days = [(who, day) for who in range(450) for day in range(0, 700, 7) if (day + who) % 150 < 28]
    result = sg.rfm(orders(*((who, start + pd.Timedelta(days=day), 10.0) for who, day in days)))
    assert result.pace.lost_repeat_days is None
    assert "Lost" not in result.segments.index


def test_a_window_keeps_the_lapsed_apart(log):
    windowed = sg.rfm(log, window_days=180)
    customers = windowed.customers
    assert len(customers) == log["customer"].nunique()
    assert (customers["segment"] == "Lapsed").equals(customers["recency"] >= 180)
    assert sum(windowed.model.monetary.counts) == (customers["recency"] < 180).sum()


def test_eight_segments_are_above_or_below_average():
    rows = [(r, f, m) for m in (900, 100) for r in (10, 90) for f in (9, 1)]
    customers = sg.rfm(
        pd.DataFrame(rows, columns=["recency", "frequency", "monetary"]), scheme="eight"
    ).customers
    kinds = ("value", "growth", "retention", "win-back")
    assert customers["segment"].tolist() == [
        f"{tier} {kind}" for tier in ("Key", "General") for kind in kinds
    ]


@pytest.mark.parametrize("options", [{}, {"k": 3, "algorithm": "ward"}])
def test_clusters_find_planted_groups_and_name_them(options):
    planted = np.repeat([[5, 40, 5000], [60, 8, 500], [400, 1, 30]], 60, axis=0)
    table = pd.DataFrame(planted * np.random.default_rng(0).lognormal(0, 0.1, planted.shape))
    table = table.set_axis(["recency", "frequency", "monetary"], axis=1).rename(index="c{:03}".format)
    names = sg.rfm(table, scheme="clusters", **options).customers["segment"]
    expected = [
        "Recent, many orders, high spend",
        "Quiet, some orders, mid spend",
        "Long silent, few orders, low spend",
    ]
    assert names.tolist() == np.repeat(expected, 60).tolist()


def test_own_rules_as_text_ranges_or_a_file(log, tmp_path):
    file = tmp_path / "rules.toml"
    file.write_text('Best = "R >= 4 and (f == 5 or 500 < monetary)"\nFading = {recency = [91, 200]}')
    result = sg.rfm(log, rules=file)
    c = result.customers
    cases = [(c.r >= 4) & ((c.f == 5) | (c.monetary > 500)), c.recency.between(91, 200)]
    assert c["segment"].tolist() == np.select(cases, ["Best", "Fading"], "Unassigned").tolist()
    assert result.segments.at["Fading", "rule"] == "Last order 91 to 200 days ago"
    assert f"{(c['segment'] == 'Unassigned').sum():,} customers meet no rule" in str(result.receipt)


def test_a_shadowed_rule_is_named(log):
    with pytest.warns(UserWarning, match="rule for Narrow is shadowed.* by Wide"):
        result = sg.rfm(log, rules={"Wide": "r >= 3", "Narrow": {"r": 5, "f": (4, None)}, "Odd": "r > 9"})
    assert "No customer meets the rule for Odd" in str(result.receipt)


@pytest.mark.parametrize(
    "rule",
    ["r >= ", "recncy > 3", "r != 3", "r > f", "len('a') > 0", "r", {}, {"r": (1, 2, 3)}, 5, "m > 1e999"],
)
def test_a_bad_rule_is_refused_by_name(rule):
    with pytest.raises(sg.InputError, match="rule for 'Mine'"):
        sg.rfm("never read.csv", rules={"Mine": rule})


def test_scoring_by_rules_loads_no_heavy_library(log, tmp_path):
    log.to_csv(tmp_path / "log.csv", index=False)
    code = "import sys, segmentr; segmentr.rfm('log.csv').document(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert not {"numba", "geopandas", "sklearn"} & set(loaded)
