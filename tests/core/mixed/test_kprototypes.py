import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kmodes import kprototypes as kmodes
from kmodes.util.dissim import euclidean_dissim, matching_dissim, ng_dissim
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from segmentr import InputError
from segmentr.core import KPrototypes

NUMBERS = ["spend", "visits", "age"]
INITS = ["k-means++", "Cao", "Huang", "random"]


def fit(table, k, sample_weight=None, **options):
    return KPrototypes(k, **{"random_state": 0} | options).fit(table, sample_weight=sample_weight)


def groups_of(model):
    return sorted(np.flatnonzero(model.labels_ == label).tolist() for label in range(model.n_clusters))


@pytest.mark.parametrize("init", INITS)
def test_an_outlier_leaves_no_cluster_empty(init):
    groups = groups_of(fit(pd.DataFrame({"x": [*range(1, 10), 1000], "c": "a"}), 4, init=init))
    assert all(groups)
    assert groups[-1] == [9]


def test_a_missing_cell_is_skipped():
    model = fit(pd.DataFrame({"x": [1, None, 3, 10, 11, 12], "c": list("aaabbb")}), 2)
    assert groups_of(model) == [[0, 1, 2], [3, 4, 5]]
    assert sorted(model.cluster_centroids_.tolist()) == [[2, "a"], [11, "b"]]
    assert model.cost_ == 4


def test_sample_weights_by_hand():
    model = fit(pd.DataFrame({"x": [*range(1, 8), 20], "c": "a"}), 2, sample_weight=[2] * 8)
    assert sorted(model.cluster_centroids_[:, 0]) == [4, 20]
    assert model.cost_ == 56


@pytest.mark.parametrize("init", INITS)
def test_as_many_distinct_rows_as_clusters(init):
    model = fit([[1, "a"], [1, "a"], [9, "b"], [9, "b"]], 2, init=init)
    assert (groups_of(model), model.cost_) == ([[0, 1], [2, 3]], 0)


@pytest.mark.parametrize("dtype", [float, "Int64", bool, str, "category"])
def test_a_table_of_one_type(dtype):
    assert groups_of(fit(pd.DataFrame({"x": [0, 0, 1, 1]}).astype(dtype), 2)) == [[0, 1], [2, 3]]


@given(
    seed=st.integers(0, 999),
    k=st.integers(1, 12),
    missing=st.sampled_from([0, 0.3]),
    init=st.sampled_from(INITS),
)
def test_ends_at_a_fixed_point_of_the_definition(planted, seed, k, missing, init):
    table, _ = planted(80, missing=missing, seed=seed, apart=1)
    weights, scale = np.random.default_rng(seed).uniform(0.1, 3, 80), {"age": 0.3, "city": 2}
    model = fit(table, k, weights, init=init, n_init=2, gamma=0.7, feature_weights=scale, random_state=seed)
    costs = np.zeros((80, k))
    for label, centre in enumerate(model.centres_.rows):
        for (name, cells), middle in zip(table.items(), centre, strict=True):
            known = cells.notna().to_numpy()
            values, own = np.array(cells[known].tolist()), (model.labels_ == label)[known] * weights[known]
            if name in NUMBERS:
                costs[known, label] += scale.get(name, 1) * (values - middle) ** 2
                assert own @ (values - middle) == pytest.approx(0, abs=1e-9)
            else:
                costs[known, label] += scale.get(name, 1) * 0.7 * (values != middle)
                assert own @ (values == middle) == pytest.approx(
                    max(own @ (values == v) for v in set(values))
                )
    assert_allclose(model.transform(table), costs, atol=1e-9)
    assert_array_equal(model.labels_, model.predict(table))
    assert model.cost_ == pytest.approx(weights @ costs.min(axis=1))
    assert len(set(model.labels_)) == k


def test_weights_equal_repeated_rows(planted):
    table, _ = planted(100)
    times = np.arange(100) % 4
    weighted, repeated = fit(table, 3, times), fit(table.loc[table.index.repeat(times)], 3)
    assert (weighted.cost_, weighted.gamma_) == pytest.approx((repeated.cost_, repeated.gamma_))
    assert adjusted_rand_score(weighted.labels_, repeated.predict(table)) == 1


def test_a_kmodes_script_needs_only_a_new_import(planted):
    rows = planted(120)[0].astype({"tier": str, "member": str}).to_numpy(object)
    options = {"n_clusters": 3, "init": "Cao", "n_init": 2, "random_state": 0, "n_jobs": 1, "verbose": 0}
    options |= {"num_dissim": euclidean_dissim, "cat_dissim": matching_dissim}
    theirs = kmodes.KPrototypes(**options).fit(rows, categorical=[1, 3, 4])
    ours = KPrototypes(**options)
    assert adjusted_rand_score(ours.fit_predict(rows, categorical=[1, 3, 4]), theirs.labels_) == 1
    assert (ours.cost_, ours.gamma_) == pytest.approx((theirs.cost_, theirs.gamma))
    mine, its = ours.cluster_centroids_[ours.labels_], theirs.cluster_centroids_[theirs.labels_]
    assert_allclose(mine[:, :3].astype(float), its[:, :3].astype(float))
    assert_array_equal(mine[:, 3:], its[:, 3:])
    assert_array_equal(ours.predict(rows, categorical=[1, 3, 4]), ours.labels_)


def test_given_centres_keep_their_order_and_an_idle_one_is_put_to_use():
    table = pd.DataFrame({"c": list("aabbb"), "x": [0, 2, 10, 12, 30]})
    model = fit(table, 3, init=[np.array([12, 1, -999]), np.array([1, 0, 0])])
    assert model.cluster_centroids_.tolist() == [[11, "b"], [1, "a"], [30, "b"]]


def test_bank_full_costs_no_more_than_in_kmodes(data):
    table = pd.read_csv(data / "customers/bank-full.csv.gz", sep=";").drop(columns="y")
    numbers = table.select_dtypes("number")
    table[numbers.columns] = (numbers - numbers.mean()) / numbers.std(ddof=0)
    # kmodes 0.12.2 with one start and seed 0. The benchmark runs it afresh, which takes most of a minute.
    assert fit(table, 6, n_init=1).cost_ <= 248_014.8


def test_a_large_table_gives_one_result_on_any_thread_count(planted):
    table, groups = planted(140_000, k=5, missing=0.02, apart=8)
    one, three = (fit(table, 5, n_jobs=jobs, n_init=1) for jobs in (1, 3))
    assert (one.cost_, one.centres_) == (three.cost_, three.centres_)
    assert_array_equal(one.labels_, three.predict(table))
    assert adjusted_rand_score(one.labels_, groups) > 0.95


def test_rare_rows_that_a_sample_misses_still_get_a_cluster():
    table = pd.DataFrame({"x": np.r_[np.repeat([0.0, 2.0], 20_000), 1]})
    assert sorted(np.bincount(fit(table, 3).labels_)) == [1, 20_000, 20_000]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 3}, "fewer than 3 distinct rows"),
        ({"n_clusters": 7}, "n_samples=6"),
        ({"n_clusters": 2.5}, "n_clusters must be a whole number"),
        ({"n_init": 0}, "n_init must be"),
        ({"gamma": -1}, "gamma must be"),
        ({"init": "hang"}, "Did you mean 'huang'"),
        ({"init": [[1, 2, 3], [0, 1]]}, "two arrays of 2 rows"),
        ({"init": [[1, 2], [0, 2]]}, "two arrays of 2 rows"),
        ({"cat_dissim": ng_dissim}, "use KMedoids"),
        ({"random_state": "seed"}, "random_state must be"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        KPrototypes(**{"n_clusters": 2} | options).fit([[0.1, "a"], [0.7, "b"]] * 3)
