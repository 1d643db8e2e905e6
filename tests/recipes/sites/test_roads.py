import numpy as np
import pandas as pd
import pytest

import segmentr as sg
from tests.places import km_between, northwards

# By straight lines X is best. By road, Y is.
DEMAND = northwards(0, 1, 9).assign(zone=["007", "07", "7"], spend=[5, 4, 3])
SPOTS = northwards(0.5, 20).assign(name=["X", "Y"]).set_axis(["first", "second"])
STORE = northwards(30).assign(name=["S"])
KM = np.array([[9.0, 1, 8], [9, 2, 1], [1, 2, 7]])
WIDE = pd.DataFrame(KM, DEMAND["zone"].tolist(), ["X", "Y", "S"])
LONG = WIDE.stack().rename_axis(["a", "b"]).reset_index(name="distance").sample(frac=1, random_state=0)


def study(distances, demand=DEMAND, **options):
    options = {"candidates": SPOTS, "existing": STORE, "weight": "spend"} | options
    return sg.sites(demand, 1, 3, distances=distances, **options)


@pytest.mark.parametrize(
    "distances",
    [
        KM,
        KM.tolist(),
        pd.DataFrame(KM),
        WIDE,
        WIDE.iloc[::-1, ::-1].reset_index(),
        WIDE.T,
        LONG,
        LONG.iloc[:, ::-1],
    ],
)
def test_every_layout_gives_the_same_answer(distances):
    result = study(distances)
    assert result.sites.loc[1, ["name", "candidate", "demand", "new_demand"]].tolist() == [
        "Y",
        "second",
        12,
        8,
    ]
    assert (result.coverage_before, result.by_road) == (4 / 12, True)


def test_a_file_in_metres_is_never_overwritten(tmp_path):
    LONG.assign(distance=LONG["distance"] * 1000).to_csv(path := tmp_path / "roads.csv", index=False)
    result = study(path, distance_unit="m", id="zone")
    assert result.sites.loc[1, "new_demand"] == 8
    assert path in result.paths


def test_an_array_stays_in_line_with_rows_that_are_set_aside():
    demand = pd.concat([DEMAND[:1].assign(lat=np.nan), DEMAND])
    assert study(np.vstack([[0, 9, 9], KM]), demand).sites.loc[1, "new_demand"] == 8


def test_row_numbers_as_ids_are_told_apart_by_the_headers():
    long = (
        pd.DataFrame(KM).stack().rename_axis(["customer", "site"]).reset_index(name="km").iloc[:, [1, 0, 2]]
    )
    result = study(long, candidates=northwards(0, 1, 2), existing=None)
    assert result.sites.loc[1, ["candidate", "demand"]].tolist() == [1, 12]


def test_a_missing_pair_is_out_of_reach():
    result = study(LONG.query("not (a == '7' and b == 'Y')"))
    assert result.sites.loc[1, "new_demand"] == 5
    assert "One pair of demand and site has no distance" in str(result.receipt)


@pytest.mark.parametrize(
    ("distances", "options", "words"),
    [
        (KM[:, :2], {}, r"existing= \(1\)"),
        (WIDE[["X", "Y"]], {}, "rows of existing"),
        (LONG.query("b != 'S'"), {}, "never mixed with straight lines"),
        (LONG.query("a != '07'"), {}, "such as '07'"),
        (LONG[1:], {"objective": "distance"}, "lacks 1 of the 9 pairs"),
        (pd.concat([LONG, LONG.assign(distance=50)]), {}, "two different distances"),
        (-KM, {}, "negative"),
        (LONG[["a"]], {}, "three columns"),
        (KM, {"distance_unit": "feet"}, "distance_unit"),
        (1300 * km_between(DEMAND, pd.concat([SPOTS, STORE])), {}, "seem to be in metres"),
    ],
)
def test_refusals(distances, options, words):
    with pytest.raises(sg.InputError, match=words):
        study(distances, **options)


def test_san_francisco_has_its_published_optima(data):
    folder = data / "places/sf_facility"
    demand, roads, stores = (next(folder.glob(f"SF_{name}*")) for name in ("demand", "network", "store"))
    options = {"weight": "POP2000", "candidates": stores, "distances": roads, "distance_unit": "m"}
    cover, median = (sg.sites(demand, 4, 5, objective=each, **options) for each in ("coverage", "distance"))
    assert cover.sites["new_demand"].sum() == 875_247
    assert median.returns.loc[4, "mean_km"] * median.total_demand * 1000 == pytest.approx(2_848_268_129.71)
    assert cover.method == median.method == "exact"
