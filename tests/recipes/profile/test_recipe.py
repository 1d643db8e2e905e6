import numpy as np
import pandas as pd
import pytest

import segmentr as sg

PEOPLE = pd.DataFrame(
    {
        "customer_id": [f"{number:03}" for number in range(40)],
        "age": [*range(20, 30), *range(20, 30), *range(60, 80)],
        "region": ["North"] * 15 + ["South"] * 25,
        "spend": [10.0] * 20 + [30.0] * 20,
    }
)
GROUPS = np.array(["Starters"] * 20 + ["Regulars"] * 20)
BY_ID = pd.Series(GROUPS, pd.Index(PEOPLE["customer_id"]))


def test_sizes_values_and_traits_by_hand():
    found = sg.profile(PEOPLE, GROUPS, value="spend")
    columns = ["customers", "share", "value", "value_share", "value_index"]
    assert found.segments[columns].to_numpy().tolist() == [
        [20, 0.5, 600, 0.75, 150],
        [20, 0.5, 200, 0.25, 50],
    ]
    north = found.traits.set_index(["segment", "trait"]).loc["Starters", "Region: North"]
    assert north[["share", "base_rate", "index"]].tolist() == [0.75, 0.375, 200]
    assert north["effect"] == pytest.approx(0.75 / np.sqrt(0.375 * 0.625))
    assert found.typical.loc["Regulars", ["age", "region"]].tolist() == [69.5, "South"]
    assert (
        found.traits.query("notable")
        .groupby("segment")["effect"]
        .apply(lambda e: e.abs().is_monotonic_decreasing)
        .all()
    )


@pytest.mark.parametrize(
    "labels",
    [
        GROUPS,
        list(GROUPS),
        BY_ID.iloc[::-1],
        BY_ID.to_dict(),
        BY_ID.rename("segment").reset_index().iloc[::-1],
    ],
    ids=["array", "list", "series", "dict", "table"],
)
def test_labels_in_any_form_reach_the_right_rows(labels):
    assert sg.profile(PEOPLE, labels).customers["segment"].tolist() == GROUPS.tolist()


def test_unmatched_ids_on_either_side_are_on_the_receipt():
    found = sg.profile(PEOPLE, pd.concat([BY_ID.iloc[3:], pd.Series({"999": "Regulars"})]))
    assert [(each.key, each.rows) for each in found.receipt.set_aside] == [("unmatched", 3)]
    assert found.unmatched.tolist() == ["999"]
    assert "One labelled id is not in the table" in str(found.receipt)


def test_numbers_get_names_that_are_true_and_words_are_kept():
    named = sg.profile(PEOPLE, (GROUPS == "Starters").astype(int)).segments
    young = named.index[named["label"] == "1"][0]
    assert "young" in young.lower() or "light" in young.lower()
    assert named["description_fit"].min() > 0.5
    assert set(sg.profile(PEOPLE, GROUPS).rename({"Starters": "Newcomers"}).segments.index) == {
        "Newcomers",
        "Regulars",
    }


@pytest.mark.parametrize("seed", range(5))
def test_random_labels_show_no_trait_and_claim_none(seed):
    rng = np.random.default_rng(seed)
    found = sg.profile(sg.datasets.customers(600, seed), rng.integers(4, size=600))
    assert not found.traits["notable"].any()
    assert "hardly differ" in found.summary()


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (GROUPS[:5], "5 values"),
        ("regoin", "Did you mean 'region'"),
        (pd.Series({"x": "a"}), "No id in labels="),
        (np.arange(40), "No segment has the 5"),
    ],
)
def test_refusals(labels, cause):
    with pytest.raises(sg.InputError, match=cause):
        sg.profile(PEOPLE, labels)
