import numpy as np
import pandas as pd
import pytest
from scipy import stats

import segmentr as sg


@pytest.fixture(scope="module")
def customers():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "customer": [f"{n:05}" for n in range(3000)],
            "segment": np.repeat(["Gold", "Silver", "Tiny"], [1000, 1999, 1]),
            "monetary": random.lognormal(4, 1.5, 3000),
        }
    )


def held_back(campaign):
    return set(campaign.customers.query("group == 'control'").index)


def listed(**groups):
    """A campaign list from (contacted, held back) by segment, with ids such as Gold-t0 and Gold-c0."""
    rows = [
        (f"{segment}-{group[0]}{n}", segment, group)
        for segment, sizes in groups.items()
        for group, size in zip(("treatment", "control"), sizes, strict=True)
        for n in range(size)
    ]
    return pd.DataFrame(rows, columns=["customer", "segment", "group"])


def ids(prefix, count):
    return [f"{prefix}{n}" for n in range(count)]


def test_each_segment_holds_back_its_share(customers):
    campaign = sg.campaign(customers, control=0.2)
    assert campaign.segments[["treatment", "control"]].to_numpy().tolist() == [
        [800, 200],
        [1599, 400],
        [1, 0],
    ]
    assert np.isnan(campaign.segments.loc["Tiny", "detectable_lift"])
    assert len(campaign.lists["Gold"]) == 800
    assert not held_back(campaign) & set(campaign.lists["Gold"].index)


def test_only_the_seed_changes_the_draw(customers):
    gold = held_back(sg.campaign(customers, "gold"))
    assert gold < held_back(sg.campaign(customers.sample(frac=1, random_state=1), ["Silver", "Gold"]))
    assert len(gold & held_back(sg.campaign(customers, "Gold", random_state=1))) < 25


def test_the_control_group_has_its_share_of_every_tenth_by_value(customers):
    gold = sg.campaign(customers, "Gold").customers
    assert (gold["group"] == "control").groupby(
        pd.qcut(gold["monetary"], 10, labels=False)
    ).sum().tolist() == [10] * 10


def test_the_detectable_lift_is_found_four_times_in_five(customers):
    size = sg.campaign(customers, "Silver", control=0.25, baseline=0.2).segments.iloc[0]
    random, n, m = np.random.default_rng(0), int(size["treatment"]), int(size["control"])
    treated, controls = (
        random.binomial(n, 0.2 + size["detectable_lift"], 20_000),
        random.binomial(m, 0.2, 20_000),
    )
    pooled = (treated + controls) / (n + m)
    z = (treated / n - controls / m) / np.sqrt(pooled * (1 - pooled) * (1 / n + 1 / m))
    assert (z > 1.96).mean() == pytest.approx(0.8, abs=0.015)


def test_newcombes_published_example():
    found = sg.lift(listed(A=(70, 80)), ids("A-t", 56) + ids("A-c", 48)).loc["A"]
    assert found[["lift", "lift_low", "lift_high"]].tolist() == pytest.approx([0.2, 0.0524, 0.3339], abs=1e-4)


def test_spend_has_welchs_interval():
    table = listed(A=(60, 30))
    table["amount"] = np.random.default_rng(0).exponential(20, 90) * (np.arange(90) % 3 > 0)
    found = sg.lift(table.drop(columns="amount"), table.query("amount > 0")[["customer", "amount"]]).loc["A"]
    test = stats.ttest_ind(table["amount"][:60], table["amount"][60:], equal_var=False)
    assert found[["spend_lift_low", "spend_lift_high"]].tolist() == pytest.approx(
        list(test.confidence_interval())
    )
    assert found["extra_revenue"] == pytest.approx(60 * found["spend_lift"])


def test_unequal_control_shares_fake_no_overall_lift():
    responders = ids("A-t", 72) + ids("A-c", 8) + ids("B-t", 1) + ids("B-c", 9)
    overall = sg.lift(listed(A=(90, 10), B=(10, 90)), responders).loc["All segments"]
    assert overall["lift_low"] < 0 < overall["lift_high"]
    assert overall["lift"] == pytest.approx(0)


def test_a_yes_or_no_column_is_the_response():
    table = listed(A=(4, 2))
    answers = table[["customer"]].assign(responded=[1, 1, 1, 0, 1, 0])
    assert sg.lift(table, answers).loc["A", "lift"] == 0.25
    assert sg.lift(table, answers.set_index("customer")["responded"] > 0).loc["A", "lift"] == 0.25
    assert sg.lift(table, []).loc["A", "lift"] == 0


def test_from_rfm_through_saved_files_to_a_later_log(tmp_path):
    random = np.random.default_rng(0)
    log = pd.DataFrame(
        {
            "customer": np.char.add("00", random.integers(400, size=3000).astype(str)),
            "date": np.datetime64("2024-01-01") + random.integers(365, size=3000),
            "amount": random.integers(5, 90, size=3000),
        }
    )
    result = sg.rfm(log, as_of="2024-11-30")
    campaign = sg.campaign(result, control=0.3)
    chances = result.forecast()["p_buy"].groupby(result.customers["segment"]).mean()
    assert campaign.segments["baseline"].to_dict() == pytest.approx(chances.to_dict())
    campaign.save(tmp_path)
    sent = pd.read_csv(tmp_path / "send.csv", dtype=str)["customer"]
    assert set(sent) == set(result.customers.index) - held_back(campaign)

    found = sg.lift(tmp_path / "campaign.csv", log).drop("All segments", errors="ignore")
    spend = log.query("date > '2024-11-30'").groupby("customer")["amount"].sum().reindex(sent, fill_value=0)
    assert (found["treatment_response"] * found["treatment"]).sum() == pytest.approx((spend > 0).sum())
    assert (found["treatment_spend"] * found["treatment"]).sum() == pytest.approx(spend.sum())


def test_saving_never_replaces_the_input(customers, tmp_path):
    customers.to_csv(tmp_path / "send.csv", index=False)
    with pytest.raises(sg.InputError, match="is an input"):
        sg.campaign(tmp_path / "send.csv").save(tmp_path)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({}, {"segments": "Golf"}, "Did you mean 'Gold'"),
        ({}, {"segments": []}, "at least one segment"),
        ({}, {"control": 10}, "share below 1"),
        ({}, {"control": 0}, "above 0"),
        ({"group": "x"}, {}, "'group' already"),
        ({"customer": "same"}, {}, "repeated 'customer'"),
    ],
)
def test_campaign_refusals(customers, change, options, cause):
    with pytest.raises(sg.InputError, match=cause):
        sg.campaign(customers.assign(**change), **options)


def test_lift_refusals():
    table = listed(A=(2, 2))
    history = pd.DataFrame({"customer": "A-t0", "date": ["2023-01-01", "2024-01-01"], "amount": 5})
    for responses, options, cause in [
        (["other"], {}, "No id in the responses"),
        (history, {}, "first day with start="),
        (history, {"start": "2024-02-01"}, "before the campaign's start"),
    ]:
        with pytest.raises(sg.InputError, match=cause):
            sg.lift(table, responses, **options)
