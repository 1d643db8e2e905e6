import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import segmentr as sg
from segmentr.core import ALGORITHMS

POINTS, GROUPS = make_blobs(240, centers=[[0, 0], [9, 0], [0, 9]], cluster_std=0.6, random_state=0)
TABLE = pd.DataFrame(POINTS, columns=["x", "y"])


def test_clear_groups_are_found_by_all_and_shared():
    found = sg.compare(TABLE.assign(truth=GROUPS), labels="truth")
    assert found.k == 3
    assert found.scores["adjusted_rand"].min() > 0.95
    assert found.segments["customers"].tolist() == [80, 80, 80]
    assert "agree on 3 groups" in found.summary()


def test_every_method_runs_by_name_and_agreement_is_scikit_learns():
    found = sg.compare(TABLE, "all", 3)
    assert set(found.labels) == set(ALGORITHMS)
    assert found.agreement.loc["kmodes", "ward"] == adjusted_rand_score(
        found.labels["kmodes"], found.labels["ward"]
    )


def test_a_shared_group_is_split_by_no_method():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3))).add_prefix("x")
    found = sg.compare(table, ["kmeans", "ward", "kmedoids"], 4)
    shared = found.customers[found.customers["segment"] != "Unassigned"]
    assert (shared.groupby("segment", observed=True)[list(found.labels)].nunique() == 1).all(axis=None)
    assert "The methods agree" not in found.summary()


def test_any_clusterer_and_any_preparation():
    table = TABLE.mask(np.arange(480).reshape(240, 2) % 50 == 0)
    methods = {"spectral": SpectralClustering(3, random_state=0), "means": "kmeans"}
    found = sg.compare(table, methods, 3, scale="robust", missing="drop", pca=2)
    assert [(each.key, each.rows) for each in found.receipt.set_aside] == [("missing", 10)]
    assert found.labels["spectral"].isna().sum() == 10
    assert found.agreement.loc["spectral", "means"] == 1
    assert list(found.view(3).columns[-3:]) == ["x", "y", "z"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"algorithms": ["kmeans"]}, "at least two"),
        ({"algorithms": ["kmeans", "wart"]}, "Did you mean 'ward'"),
        ({"algorithms": ["ward", "average"], "distance": "cosine"}, "makes no sense"),
        ({"scale": "z"}, "no scale"),
        ({"pca": 7}, "from 1 to 2"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(sg.InputError, match=cause):
        sg.compare(TABLE, **options)
