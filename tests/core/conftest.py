import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs


@pytest.fixture(scope="session")
def blobs():
    """Three clear groups of 100 points, and each point's group."""
    return make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], cluster_std=0.6, random_state=0)


@pytest.fixture(scope="session")
def mixed_blobs(blobs):
    """The same groups, with a category, an ordered band and some missing cells."""
    points, groups = blobs
    frame = pd.DataFrame(points / 4, columns=["x", "y"]).assign(
        shop=np.array(["web", "store", "app"])[groups],
        band=pd.Categorical.from_codes(groups, ["low", "mid", "high"], ordered=True),
    )
    frame.loc[::29, "x"] = np.nan
    frame.loc[5::31, "shop"] = None
    return frame, groups


@pytest.fixture(autouse=True)
def every_estimator_check(request, monkeypatch):
    """Without this variable, scikit-learn skips its array API check."""
    if "check" in request.fixturenames:
        monkeypatch.setenv("SCIPY_ARRAY_API", "1")
