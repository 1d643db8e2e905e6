import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import segmentr as sg
from benchmarks.accuracy.planted import planted


def groups_of(result):
    return pd.factorize(result.customers["segment"])[0].tolist()


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    groups = rng.integers(3, size=300)
    return pd.DataFrame(
        {
            "id": [f"{at:05}" for at in range(300)],
            "age": rng.normal(np.array([25, 45, 65])[groups], 3).round(),
            "spend": rng.lognormal(np.array([3, 6, 4.5])[groups], 0.3).round(2),
            "channel": np.where(rng.random(300) < 0.8, np.array(["app", "web", "shop"])[groups], "phone"),
            "segment": groups,
        },
        index=pd.RangeIndex(900, 600, -1),
    )


@pytest.fixture(scope="module")
def result(table):
    return sg.personas(table, describe="segment", value="spend")


def test_clear_groups_are_found_named_and_ranked(table, result):
    assert adjusted_rand_score(table["segment"], result.customers["segment"]) == 1
    assert result.verdict == "strong"
    assert result.segments["value"].is_monotonic_decreasing
    assert set(result.segments["grade"]) == {"stable"}
    assert result.segments["customers"].to_dict() == result.customers["segment"].value_counts().to_dict()
    assert result.customers["margin"].between(0, 1).all()


def test_rows_come_back_as_they_came(table, result):
    returned = result.customers.drop(columns=["segment", "margin"]).rename(
        columns={"segment_input": "segment"}
    )
    pd.testing.assert_frame_equal(returned, table)
    assert "segment_input" in str(result.receipt)


def test_rules_do_what_they_claim(table, result):
    assert result.plain_rules.accuracy > 0.95 > 0.5 > result.plain_rules.baseline
    assert set(result.rules["segment"]) == set(result.segments.index)
    for rule in result.plain_rules.rules:
        meets = np.logical_and.reduce(
            [table[c.column].between(c.low, c.high, "left") for c in rule.conditions]
        )
        assert (result.labels[meets] == rule.label).mean() == pytest.approx(rule.precision, abs=0.05)


def test_row_order_column_order_and_units_make_no_difference():
    table, _ = planted(5, ("skew", "missing", "duplicates"), rows=2100)
    first = sg.personas(table, k=3)
    other = table.sample(frac=1, random_state=0).iloc[:, ::-1].assign(x0=lambda rows: rows["x0"] * 100)
    second = sg.personas(other, k=3)
    assert (second.customers["margin"].sort_index() - first.customers["margin"]).abs().max() < 1e-3
    assert (second.labels[np.argsort(other.index)] == first.labels).all()
    assert second.evidence == first.evidence


def test_renaming_reaches_every_table_and_survives_a_refit(table, result, tmp_path):
    best = result.segments.index[0]
    renamed = result.rename({best: "Whales"})
    assert (renamed.customers["segment"] == "Whales").equals(result.customers["segment"] == best)
    assert "Whales" in set(renamed.rules["segment"]) & set(renamed.model.score(table)["segment"])
    (tmp_path / "model.json").write_text(renamed.model.to_json())
    later = sg.personas(table[40:], describe="segment", k=3, names_from=tmp_path)
    assert later.customers["segment"].equals(renamed.customers["segment"][40:])


def test_a_heavy_weight_lets_a_column_lead(table):
    table = table.assign(dice=np.random.default_rng(1).normal(size=300)).drop(columns="segment")
    found = sg.personas(table, k=2, feature_weights={"dice": 20})
    assert abs(np.corrcoef(found.labels, table["dice"])[0, 1]) > 0.7


@pytest.mark.parametrize("algorithm", ["kprototypes", "kmedoids", "kmeans", KMeans(3, random_state=0)])
def test_prototype_methods_are_scored_exactly(table, algorithm):
    found = sg.personas(table, describe="segment", k=3, algorithm=algorithm)
    assert adjusted_rand_score(table["segment"], found.labels) > 0.9
    assert found.model.score(table)["segment"].equals(found.customers["segment"])


def test_other_methods_get_a_stand_in_and_keep_their_noise(table):
    found = sg.personas(table, features=["age", "spend"], algorithm="dbscan", algorithm_options={"eps": 0.15})
    is_noise = found.customers["segment"] == "Unassigned"
    assert is_noise.any()
    assert (found.customers["margin"][is_noise] == 0).all()
    assert (
        found.model.agreement
        == (found.model.score(table)["segment"] == found.customers["segment"]).mean()
        < 1
    )
    assert "stand in" in str(found.receipt)


def test_a_far_value_is_alone_and_no_segment_is_empty():
    found = groups_of(sg.personas(pd.DataFrame({"x": [*range(1, 10), 1000], "c": "a"}), k=4))
    assert found[-2:] == [2, 3]


def test_a_missing_cell_drops_no_row():
    table = pd.DataFrame({"x": [1, np.nan, 3, 10, 11, 12], "c": list("aaabbb")})
    assert groups_of(sg.personas(table, k=2)) == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1, 1, 9, 9], "c": list("aabb")},
        {"x": [1.0, 1.5, 9, 9.5]},
        {"c": list("aabb")},
        {"c": pd.Categorical(list("aabb"))},
        {"c": [True, True, False, False]},
        {"x": pd.array([1, 2, 30, None], dtype="Int64"), "c": pd.array(list("aabb"), dtype="string")},
    ],
)
def test_any_mix_of_types_works(columns):
    assert groups_of(sg.personas(pd.DataFrame(columns), k=2)) == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (300, {"k": 1}, "from 2"),
        (300, {"k": 2.5}, "whole number"),
        (3, {}, "too few"),
        (3, {"k": 3}, "too few"),
        (300, {"k": 5, "features": "channel"}, "only 4 kinds"),
        (300, {"algorithm": "kmean"}, "kmeans"),
        (300, {"distance": "cosine"}, "named algorithm"),
        (300, {"value": "channel"}, "channel"),
        (300, {"names_from": 3}, "names_from"),
        (300, {"describe": ["age", "spend", "channel", "segment"]}, "No column"),
        (300, {"algorithm": "dbscan", "algorithm_options": {"eps": 1e-9}}, "0 segments"),
    ],
)
def test_impossible_requests_are_refused(table, rows, options, cause):
    with pytest.raises(sg.InputError, match=cause):
        sg.personas(table[:rows], **options)
