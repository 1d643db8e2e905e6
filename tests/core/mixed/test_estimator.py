import msgspec
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from segmentr.core import Centres, KMedoids, KPrototypes

both = pytest.mark.parametrize("estimator", [KPrototypes, KMedoids])


@parametrize_with_checks(
    [KPrototypes(3, n_init=2), KMedoids(3, n_init=2)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "Starts are drawn by row, so repeating and "
        "shuffling rows changes them, as in KMeans. test_weights_equal_repeated_rows compares the optima.",
        "check_sample_weight_equivalence_on_sparse_data": "Sparse input is refused, but scikit-learn 1.6 "
        "runs this check regardless.",
    },
)
def test_follows_scikit_learn(estimator, check):
    check(estimator)


@both
@pytest.mark.parametrize("missing", [0, 0.3])
def test_centres_read_back_from_json_score_exactly_as_the_fit(planted, estimator, missing):
    table, _ = planted(missing=missing)
    table["joined"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(300) % 3, "D")
    table["blank"] = None
    model = estimator(4, feature_weights={"city": 2}, random_state=0).fit(table)
    stored = msgspec.json.decode(msgspec.json.encode(model.centres_), type=Centres)
    assert stored == model.centres_
    assert_array_equal(stored.nearest(table), model.labels_)
    assert_array_equal(stored.costs(table), model.transform(table))


@both
def test_new_rows_in_any_column_order_or_one_at_a_time(planted, estimator):
    table, _ = planted(missing=0.1)
    before = table.copy()
    model = estimator(3, random_state=0).fit(table)
    assert_array_equal(model.predict(table.iloc[:, ::-1]), model.labels_)
    singly = [model.predict(pd.DataFrame([row]))[0] for row in table[:30].to_dict("records")]
    assert_array_equal(singly, model.labels_[:30])
    pd.testing.assert_frame_equal(table, before)


@both
def test_an_unseen_category_is_reported_and_favours_no_cluster(estimator):
    model = estimator(2, random_state=0).fit(pd.DataFrame({"x": [0, 1, 9, 10], "c": list("aabb")}))
    with pytest.warns(UserWarning, match=r"Column 'c'.*never saw.*'z'"):
        labels = model.predict(pd.DataFrame({"x": [2, 8], "c": "z"}))
    assert_array_equal(labels, model.labels_[[0, 3]])


@both
def test_two_hundred_columns_and_a_category_of_five_thousand_values(estimator):
    rng = np.random.default_rng(0)
    groups = np.arange(1000) % 4
    table = pd.DataFrame(rng.normal(size=(4, 200))[groups] + rng.normal(size=(1000, 200))).add_prefix("x")
    table["postcode"] = pd.Categorical(rng.integers(5000, size=1000), range(5000))
    assert adjusted_rand_score(groups, estimator(4, random_state=0).fit_predict(table)) == 1
